import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { programOf } from "../src/engine/program.js";
import { machineFromIr } from "../src/index.js";
import { replayDifferential, replayMigrations, walk } from "../src/testing/index.js";
import { loan, order } from "./support/machines.js";

const machines = new URL("../../machines/", import.meta.url);
const read = (path: string) => readFileSync(new URL(path, machines), "utf8");
const parse = (path: string) => JSON.parse(read(path));
const ids = readdirSync(machines).filter((id) => existsSync(new URL(`${id}/${id}.py`, machines)));

describe.each(ids)("%s", (id) => {
  const ir = read(`${id}/${id}.ir.json`);

  test("replays its goldens", () => {
    const machine = machineFromIr(ir);
    const differential = parse(`${id}/differential.json`);
    const migration = parse(`${id}/migration.json`);
    const groups = [differential, ...(differential.tours ?? [])];
    expect(replayDifferential(machine, differential)).toBe(groups.flatMap((g) => g.cases).length);
    expect(replayMigrations(machine, migration)).toBe(migration.cases.length);
  });

  test("enumerates the cases that Python did", () => {
    const { tours: _, ...walked } = parse(`${id}/differential.json`);
    expect(walk(ir)).toEqual(walked);
  });
});

test("a generated machine replays, though it has no corpus to give the clock", () => {
  expect(replayDifferential(loan, read("loan/differential.json"))).toBeGreaterThan(100);
  expect(() => walk(programOf(loan).document)).toThrow("no corpus");
});

test("files with a byte order mark and CRLF read like clean ones", () => {
  const saved = (path: string) => `\ufeff${read(path).replaceAll("\n", "\r\n")}`;
  const machine = machineFromIr(saved("order/order.ir.json"));
  expect(replayDifferential(machine, saved("order/differential.json"))).toBeGreaterThan(0);
  expect(replayMigrations(machine, saved("order/migration.json"))).toBeGreaterThan(0);
});

const refusal = { given: order.initial(), when: { trigger: "Next" } };
const refused = { outcome: "rejected", reason: "guard-failed" };

test("a mismatch prints the case, the expected and the actual", () => {
  const cases = [{ ...refusal, expect: { ...refused, issues: [] } }];
  expect(() => replayDifferential(order, { cases })).toThrow(
    [
      "order: 1 of 1 cases differ.\n",
      "case 1",
      '  given    {"context":{"currency":"USD","lines":[],"total_cents":0},"machine":"order","state":"Cart","version":3}',
      '  when     {"trigger":"Next"}',
      '  expected {"issues":[],"outcome":"rejected","reason":"guard-failed"}',
      '  actual   {"issues":[{"code":"guard","path":[]}],"outcome":"rejected","reason":"guard-failed"}',
    ].join("\n"),
  );
});

test("a case without issues, or with unknown keys, is compared on the rest", () => {
  const cases = [{ ...refusal, expect: { ...refused, note: "ignored" } }];
  expect(replayDifferential(order, { cases })).toBe(1);
});

test("a changed wire is a mismatch", () => {
  const changed = read("order/differential.json").replace(
    'total_cents\\":150',
    'total_cents\\":151',
  );
  expect(() => replayDifferential(order, changed)).toThrow(/expected .*:151.*\n {2}actual .*:150/);
});

test("a stored snapshot that no longer opens is a mismatch, with the reason", () => {
  const cases = [{ name: "old", stored: "{}", expected: "{}" }];
  expect(() => replayMigrations(order, { cases })).toThrow(/case 'old'.*actual {3}malformed: /s);
});

test.each(["null", "{}", read("order/migration.json")])("another file is refused (%#)", (text) => {
  expect(() => replayDifferential(order, text)).toThrow("This is no differential.json");
});

test.each([
  ["the progress of its start", '"you": "not-started"', '"you": "complete"'],
  ["a page's status", '"page": "off-path"', '"page": "unanswered"'],
  ["a changed field", '"fee_cents": 0}, "progress"', '"fee_cents": 1}, "progress"'],
  ["a change of progress", '"pages": {"registration": null}', '"pages": {}'],
  ["what was set aside", '"setAside": {"registration"', '"setAside": {"contact"'],
  ["the golden's version", /"version": 1,/g, '"version": 2,'],
])("a tour is a mismatch if %s differs", (_, right, wrong) => {
  const changed = read("permit/differential.json").replace(right, wrong);
  const permit = machineFromIr(read("permit/permit.ir.json"));
  expect(() => replayDifferential(permit, changed)).toThrow(/tour 1/);
});

test("an answer that a migration sets aside must be the pinned one", () => {
  const wire = order.serialize(order.initial());
  const cases = [{ name: "old", stored: wire, expected: wire, setAside: { lines: [] } }];
  expect(() => replayMigrations(order, { cases })).toThrow("case 'old', set aside");
});
