// What the conformance cases, being JSON, cannot state about forms and words.

import { expect, test } from "vitest";
import { createPermitMachine } from "../../../machines/permit/permit.g.js";
import { describeForm, parseForm, translate } from "../../src/index.js";
import { edge, free, type Json, machineWith, record } from "../support/cases.js";
import { asking, german } from "../support/forms.js";

const text = { type: "string" };
const codesOf = (result: Json) => result.issues.map((issue: Json) => issue.code);

test("FormData and URLSearchParams give every value of a name", () => {
  const machine = asking({ schema: { type: "array", items: text } });
  const query = new URLSearchParams("value=a&value=b");
  const form = new FormData();
  for (const [name, value] of query) form.append(name, value);
  for (const typed of [query, form]) {
    expect(parseForm(machine, "Go", typed)).toEqual({ ok: true, input: { value: ["a", "b"] } });
  }
});

test.each([
  ["NaN", Number.NaN, "required"],
  ["undefined", undefined, "required"],
  ["Infinity", Number.POSITIVE_INFINITY, "type"],
  ["a Date, whose day depends on a zone", new Date(), "type"],
])("a box that holds %s has an issue of its own", (_, value, code) => {
  const result = parseForm(asking({ schema: { type: "integer" } }), "Go", { value });
  expect(result).toMatchObject({ issues: [{ path: ["value"], code }] });
});

test("what is no form is refused, and nothing is thrown", () => {
  const machine = asking({ schema: text });
  const cycle: Json = {};
  cycle.value = cycle;
  for (const typed of [3, "value=a", [1], cycle]) {
    expect(parseForm(machine, "Go", typed)).toMatchObject({ code: "malformed" });
  }
  expect(parseForm(machine, "Nowhere", {})).toMatchObject({ code: "no-transition" });
  expect(() => describeForm(machine, "Nowhere")).toThrow("'Nowhere' is not a trigger");
});

test("reading changes nothing that it is given, and pollutes no prototype", () => {
  const rows = Object.freeze(["a"]);
  const machine = asking({ schema: { type: "array", items: text } });
  const pairs = [
    ["value", rows],
    ["value", ""],
    ["__proto__.polluted", "yes"],
    ["constructor.prototype.polluted", "yes"],
  ];
  expect(parseForm(machine, "Go", pairs)).toEqual({ ok: true, input: { value: ["a"] } });
  expect(({} as Json).polluted).toBeUndefined();
});

test("a date that must be past goes by the clock that is given", () => {
  const machine = asking({ schema: { ...text, format: "date", input: { past: "UTC" } } });
  const readOn = (now: string) =>
    parseForm(machine, "Go", { value: "2030-01-01" }, { now: new Date(now) });
  expect(codesOf(readOn("2030-01-01"))).toEqual(["past"]);
  expect(readOn("2030-01-02").ok).toBe(true);
});

test("an issue of advance names its field, and is translated after a trip as JSON", () => {
  const machine = asking({ schema: { ...text, maxLength: 1 }, words: { title: "Cost" } });
  const refused: Json = machine.advance(machine.initial(), "Go", { value: "ab" });
  expect(refused.message).toBe("Cost: Enter at most 1 character.");
  const translated = translate(machine, JSON.parse(JSON.stringify(refused)), { locale: german });
  expect(translated.message).toBe("Kosten: Enter at most 1 character.");
  expect(translate(machine, translated)).toEqual(refused);
});

test("an issue of a context has the words of its state", () => {
  const cost = { type: "integer", money: { currency: "GBP", digits: 2 }, maximum: 500 };
  const machine = machineWith({
    states: { Free: free, Offered: record({ cost }) },
    triggers: { Go: free },
    edges: [edge("Go", ["var", "input"], "Offered")],
    wording: { forms: {}, states: { Offered: { fields: { cost: { title: "Cost" } } } } },
  });
  expect(machine.advance(machine.initial(), "Go", { cost: 501 })).toMatchObject({
    code: "invalid-context",
    message: "Cost: Enter at most £5.",
  });
});

test("a refusal with no issues has the locale's message for its code", () => {
  const machine = asking({ schema: text });
  const locale = { ...german, refusals: { "no-transition": "Nicht jetzt." } };
  const refused: Json = machine.advance(machine.initial(), "Nowhere");
  expect(translate(machine, refused, { locale }).message).toBe("Nicht jetzt.");
});

test("progress is translated, and still finds its way", () => {
  const permit = createPermitMachine();
  const progress = permit.progress(permit.initial());
  const [first, second] = progress.path as Json;
  const titles = [progress.sections[0]?.title, (progress.pages as Json)[first].title];
  const locale = { ...german, messages: Object.fromEntries(titles.map((t) => [t, `(${t})`])) };
  const { sections, pages, after }: Json = translate(permit, progress, { locale });
  expect([sections[0].title, pages[first].title]).toEqual(titles.map((title) => `(${title})`));
  expect(after(first)).toBe(second);
});
