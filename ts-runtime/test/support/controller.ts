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

/** The page's button with this label. It is created when it is first asked for. */
export function button(label: string): HTMLElement {
  const found = document.getElementById(label);
  const created = Object.assign(document.createElement("button"), {
    id: label,
    textContent: label,
  });
  return found ?? document.body.appendChild(created);
}

/** Clicks with the mouse, and runs `handle` as the handler. A count of 2 is a double click's second. */
export function click<T>(handle: () => T, count = 1, on = button("Main")): Promise<T> {
  on.dispatchEvent(new PointerEvent("pointerdown", { pointerType: "mouse", bubbles: true }));
  return finishClick(handle, count, on);
}

/** The click that ends a press which has already begun. */
export async function finishClick<T>(handle: () => T, count = 1, on = button("Main")): Promise<T> {
  let result: T | undefined;
  const listener = () => {
    result = handle();
  };
  on.addEventListener("click", listener, { once: true });
  on.dispatchEvent(new MouseEvent("click", { detail: count, bubbles: true }));
  await pass();
  return result as T;
}
