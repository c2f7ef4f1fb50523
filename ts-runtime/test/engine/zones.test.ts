/** tests/engine/test_zones.py has the same cases. */

import { expect, test } from "vitest";
import { instantsAt, localTime } from "../../src/engine/zones.js";

const DENVER = "America/Denver";

test.each([
  ["2026-03-08T01:59:59", DENVER, ["2026-03-08T01:59:59-07:00"]],
  ["2026-03-08T02:30:00", DENVER, []],
  ["2026-11-01T01:30:00", DENVER, ["2026-11-01T01:30:00-06:00", "2026-11-01T01:30:00-07:00"]],
  ["2011-12-30T12:00:00", "Pacific/Apia", []],
  ["2026-01-01T00:00:00", "Asia/Kolkata", ["2026-01-01T00:00:00+05:30"]],
  ["2026-01-01T00:00:00", "UTC", ["2026-01-01T00:00:00+00:00"]],
  ["1800-01-01T00:00:00", DENVER, ["1800-01-01T06:59:56+00:00"]],
])("%s in %s names no instant, or one or two", (local, zone, instants: string[]) => {
  expect(instantsAt(local, zone)).toEqual(instants);
  expect(instants.map((each) => localTime(each, zone))).toEqual(instants.map(() => local));
});

test("a time beyond the calendar throws", () => {
  expect(() => instantsAt("9999-12-31T23:00:00", DENVER)).toThrow();
});
