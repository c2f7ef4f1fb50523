// @vitest-environment happy-dom

// Each page's TypeScript examples are compiled and run, in order, as one module.

import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cleanup, configure, fireEvent, render, screen, waitFor } from "@testing-library/react";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { useMachine } from "../src/react/index.js";
import { order } from "./support/machines.js";
import { COMPILE_TIMEOUT_MS, inCheckout, temporaryProject, tsc } from "./support/project.js";
import { Server } from "./support/server.js";

const project = temporaryProject();
cpSync(inCheckout("machines"), join(project, "machines"), { recursive: true });
writeFileSync(join(project, "package.json"), '{"type": "module"}');

let server = new Server(order);
vi.stubGlobal("fetch", (url: string, init: RequestInit) =>
  server.fetch(url.replace("/api", ""), init),
);

/** Runs a page's examples, which may add tests of their own to this file. */
function examplesOf(page: string) {
  const text = readFileSync(inCheckout(`docs/${page}.md`), "utf8");
  const blocks = [...text.matchAll(/^```tsx?\n(.*?)^```$/gms)].map(([, code]) => code);
  writeFileSync(join(project, `${page}.tsx`), blocks.join("\n"));
  return import(join(project, `${page}.tsx`));
}

vi.stubGlobal("test", test);
vi.stubGlobal("expect", expect);
await examplesOf("export");
await examplesOf("journeys");
await examplesOf("forms");
const { Checkout, AddForm, unsubscribe } = await examplesOf("react");
await vi.waitUntil(() => document.title.includes("saved"), COMPILE_TIMEOUT_MS);
unsubscribe();

beforeEach(() => {
  server = new Server(order);
});
afterEach(cleanup);
configure({ asyncUtilTimeout: 10_000 });
vi.setConfig({ testTimeout: COMPILE_TIMEOUT_MS });

test("the examples compile", () => {
  const compilerOptions = { types: ["vitest/globals"] };
  const config = { extends: inCheckout("tsconfig.json"), compilerOptions, include: ["*.tsx"] };
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify(config));
  expect(() => tsc("-p", project)).not.toThrow();
});

test("the controller shows its flow", () => {
  expect(document.title).toBe("Cart (saved)");
});

test("the checkout ends in a receipt", async () => {
  render(<Checkout />);
  for (const name of ["Add a pen", "Review", "Pay"]) fireEvent.click(await screen.findByText(name));
  await screen.findByText("Your receipt is r-1.");
  expect(server.charges).toHaveLength(1);
});

const Page = () => <AddForm flow={useMachine(order, { url: "/api/drafts", id: "cart-1" })} />;

test("the form is kept, checked and sent", async () => {
  const { unmount } = render(<Page />);
  const submit = (value: string) => {
    fireEvent.change(screen.getByLabelText("Pens"), { target: { value } });
    fireEvent.click(screen.getByText("Add"));
  };
  submit("0");
  await screen.findByText("Enter at least 1.");
  submit("2");
  await waitFor(() => expect(server.draft.snapshot.context.total_cents).toBe(300));
  unmount();
  await waitFor(() => expect(server.draft.forms).toEqual({ Add: { sku: "pen", quantity: 2 } }));
});
