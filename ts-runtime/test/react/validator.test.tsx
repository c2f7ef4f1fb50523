// @vitest-environment happy-dom

import { standardSchemaResolver } from "@hookform/resolvers/standard-schema";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { useForm as useTanStackForm } from "@tanstack/react-form";
import { cleanup, fireEvent, render, screen } from "@testing-library/react";
import { useForm } from "react-hook-form";
import { afterEach, expect, test, vi } from "vitest";
import type { LoanInput } from "../../../machines/loan/loan.g.js";
import { createController } from "../../src/client/index.js";
import { formatForm, parseForm } from "../../src/index.js";
import { formValidator, useMachine } from "../../src/react/index.js";
import { asking } from "../support/forms.js";
import { loan, order, orderByCard, pen } from "../support/machines.js";

afterEach(cleanup);

const applicant = { name: "A", email: "a@example.com", born: "", married: false };

function HookForm() {
  const flow = useMachine(loan);
  const form = useForm({
    resolver: standardSchemaResolver(formValidator(flow, "EnterApplicant")),
    defaultValues: { applicant },
  });
  return (
    <form onSubmit={form.handleSubmit((input) => flow.send("EnterApplicant", input))}>
      <input {...form.register("applicant.born")} />
      <p>{form.formState.errors.applicant?.born?.message}</p>
      <button type="submit">{flow.state}</button>
    </form>
  );
}

function TanStackForm() {
  const flow = useMachine(loan);
  const form = useTanStackForm({
    defaultValues: formatForm(loan, "EnterApplicant", { applicant }),
    validators: { onSubmit: formValidator(flow, "EnterApplicant") },
    onSubmit({ value }) {
      const parsed = parseForm(loan, "EnterApplicant", value);
      if (parsed.ok) flow.send("EnterApplicant", parsed.input);
    },
  });
  return (
    <>
      <form.Field name="applicant.born">
        {({ state, handleChange }) => (
          <>
            <input value={state.value} onChange={({ target }) => handleChange(target.value)} />
            <p>{state.meta.errors[0]?.message}</p>
          </>
        )}
      </form.Field>
      <button type="button" onClick={() => form.handleSubmit()}>
        {flow.state}
      </button>
    </>
  );
}

test.each([
  ["react-hook-form", HookForm],
  ["TanStack Form", TanStackForm],
])("%s shows each issue at its field, then submits", async (_, Form) => {
  render(<Form />);
  for (const [value, outcome] of [
    ["2023-02-29", "That is not a real date. Check the day."],
    ["9000-01-01", "You must be 18 or older."],
    ["1990-05-01", "AddressStep"],
  ] as const) {
    fireEvent.change(screen.getByRole("textbox"), { target: { value } });
    fireEvent.click(screen.getByRole("button"));
    expect(await screen.findByText(outcome, {}, { timeout: 4000 })).toBeDefined();
  }
});

test("what is no form is one issue", () => {
  const flow = createController(loan).current();
  const schema: StandardSchemaV1<unknown, LoanInput<"EnterAmount">> = formValidator(
    flow,
    "EnterAmount",
  );
  expect(schema["~standard"].validate(3)).toEqual({ issues: [{ message: "This is not a form." }] });
});

test("formValidator takes a copy of a flow, and nothing that only looks like one", () => {
  const flow = createController(order).current();
  const { validate } = formValidator({ ...flow }, "Add")["~standard"];
  expect(validate({ sku: "pen", quantity: " 1 " })).toEqual({ value: pen });
  expect(() => formValidator({ ...flow, send: vi.fn() }, "Add")).toThrow("not a flow");
});

test("a flow's own validator checks an input as it is, and reads no text", () => {
  const { validate } = createController(order).current().validator("Add")["~standard"];
  expect(validate(pen)).toEqual({ value: pen });
  expect(validate({ ...pen, quantity: "1" })).toMatchObject({ issues: [{ path: ["quantity"] }] });
});

test("a flow's own validator refuses a trigger that asks for money", () => {
  const price = { type: "integer", money: { currency: "GBP", digits: 2 } };
  const flow = createController(asking({ schema: { type: "array", items: price } })).current();
  expect(() => flow.validator("Go")).toThrow("formValidator");
});

test("an effect's validator is its request's, and fills in defaults", () => {
  const { validate } = createController(orderByCard).current().validator("Pay")["~standard"];
  expect(validate({ card: "4242" })).toEqual({ value: { card: "4242", remember: false } });
});
