import { onTestFinished } from "vitest";
import { type Controller, createController } from "../../src/client/index.js";
import type { Machine, Spec } from "../../src/index.js";
import { book, order } from "./machines.js";
import { pass, serve } from "./server.js";

export function watch<S extends Spec>(controller: Controller<S>) {
  const unsubscribe = controller.subscribe(() => {});
  onTestFinished(unsubscribe);
  return { flow: controller.current, unsubscribe };
}

/** A watched controller whose draft has arrived. The server's list of calls starts empty. */
export async function loaded<S extends Spec>(machine: Machine<S>, autosave = false) {
  const { server, options } = serve(machine);
  const watched = watch(createController(machine, { ...options, autosave }));
  await pass();
  server.calls.length = 0;
  return { server, ...watched };
}

/** The same, with a book in the order and only Pay to go. */
export async function inReview(machine: object = order, autosave = false) {
  const setting = await loaded(machine as typeof order, autosave);
  await setting.flow().send("Add", book);
  await setting.flow().send("Next");
  await pass();
  setting.server.calls.length = 0;
  return setting;
}

export const focus = () => window.dispatchEvent(new Event("focus"));

/** A click of the mouse, whose handler is `handle`. With a count of 2 it is a double click's second. */
export async function click<T>(handle: () => T, count = 1, on: EventTarget = window): Promise<T> {
  window.dispatchEvent(new PointerEvent("pointerdown", { pointerType: "mouse" }));
  on.dispatchEvent(new MouseEvent("click", { detail: count, bubbles: true }));
  const result = handle();
  await pass();
  return result;
}
