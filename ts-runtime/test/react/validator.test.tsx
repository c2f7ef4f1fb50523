// @vitest-environment happy-dom

import { standardSchemaResolver } from "@hookform/resolvers/standard-schema";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { useForm as useTanStackForm } from "@tanstack/react-form";
import { cleanup, fireEvent, render, screen } from "@testing-library/react";
import { useForm } from "react-hook-form";
import { afterEach, expect, test } from "vitest";
import type { LoanInput } from "../../../machines/loan/loan.g.js";
import { createController } from "../../src/client/index.js";
import { useMachine } from "../../src/react/index.js";
import { loan, orderByCard } from "../support/machines.js";

afterEach(cleanup);

const applicant = { name: "A", email: "a@example.com", born: "", married: false };

function HookForm() {
  const flow = useMachine(loan);
  const form = useForm({
    resolver: standardSchemaResolver(flow.validator("EnterApplicant")),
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
    defaultValues: loan.formatForm("EnterApplicant", { applicant }),
    validators: { onSubmit: flow.validator("EnterApplicant") },
    onSubmit({ value }) {
      const parsed = loan.parseForm("EnterApplicant", value);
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
  const schema: StandardSchemaV1<unknown, LoanInput<"EnterAmount">> = createController(loan)
    .current()
    .validator("EnterAmount");
  expect(schema["~standard"].validate(3)).toEqual({ issues: [{ message: "This is not a form." }] });
});

test("an effect's validator is its request's, and fills in defaults", () => {
  const { validate } = createController(orderByCard).current().validator("Pay")["~standard"];
  expect(validate({ card: "4242" })).toEqual({ value: { card: "4242", remember: false } });
});
