// @vitest-environment happy-dom

import { standardSchemaResolver } from "@hookform/resolvers/standard-schema";
import { cleanup, fireEvent, render, screen, waitFor } from "@testing-library/react";
import { useForm } from "react-hook-form";
import { afterEach, expect, test, vi } from "vitest";
import { formatForm, type Locale } from "../../src/index.js";
import { formValidator, useMachine } from "../../src/react/index.js";
import { type Json, record } from "../support/cases.js";
import { asking, german } from "../support/forms.js";

afterEach(cleanup);

const text = { type: "string" };
const machine = asking({
  schema: record({
    count: { type: "integer" },
    cost: { type: "integer", money: { currency: "EUR", digits: 2 } },
    email: { anyOf: [{ ...text, format: "email" }, { type: "null" }] },
    days: { type: "array", items: { enum: ["sat", "sun"] } },
    pay: {
      discriminator: "by",
      anyOf: [record({ by: { const: "card" }, card: text }), record({ by: { const: "cash" } })],
    },
  }),
  words: { fields: { cost: { title: "Cost" } } },
});
const answer = { count: 2, cost: 1250, email: null, days: [], pay: { by: "card", card: "42" } };

function Form({ onInput, locale }: { onInput: (input: Json) => void; locale?: Locale }) {
  const { register, handleSubmit, formState } = useForm<Json>({
    resolver: standardSchemaResolver(formValidator(useMachine(machine), "Go", { locale })),
    defaultValues: formatForm(machine, "Go", { value: answer }, { locale }),
  });
  const errors: Json = formState.errors.value ?? {};
  return (
    <form onSubmit={handleSubmit(({ value }) => onInput(value))}>
      <input aria-label="count" {...register("value.count", { valueAsNumber: true })} />
      {["cost", "email", "pay.by", "pay.card"].map((name) => (
        <input key={name} aria-label={name} {...register(`value.${name}`)} />
      ))}
      {["sat", "sun"].map((day) => (
        <input key={day} aria-label={day} type="checkbox" value={day} {...register("value.days")} />
      ))}
      {Object.keys(errors).map((name) => (
        <p key={name} role="alert">{`${name} ${errors[name].message}`}</p>
      ))}
      <button type="submit">Send</button>
    </form>
  );
}

function submit(typed: Record<string, string>) {
  for (const [name, value] of Object.entries(typed)) {
    fireEvent.change(screen.getByLabelText(name), { target: { value } });
  }
  fireEvent.click(screen.getByText("Send"));
}

test("react-hook-form gives back the answer that filled it", async () => {
  const onInput = vi.fn();
  render(<Form onInput={onInput} />);
  submit({});
  await waitFor(() => expect(onInput).toHaveBeenCalledWith(answer));
});

test("money, one ticked box and a change of branch need no glue", async () => {
  const onInput = vi.fn();
  render(<Form onInput={onInput} locale={german} />);
  fireEvent.click(screen.getByLabelText("sun"));
  submit({ cost: "1.200,50 €", "pay.by": "cash" });
  const input = { ...answer, cost: 120050, days: ["sun"], pay: { by: "cash" } };
  await waitFor(() => expect(onInput).toHaveBeenCalledWith(input));
});

test("a cleared number hides no other field's issue", async () => {
  render(<Form onInput={vi.fn()} locale={german} />);
  submit({ count: "", cost: "$5" });
  expect((await screen.findAllByRole("alert")).map((each) => each.textContent)).toEqual([
    "count Enter an answer.",
    "cost Kosten: Enter an amount in EUR, in digits.",
  ]);
});
