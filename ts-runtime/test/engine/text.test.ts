import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { lower, upper } from "../../src/engine/text.js";

// tests/engine/test_text.py expects the same digest.
const DIGEST = "ca834216a758e0ec41060ebd14bdbddb70565572ea0201e62f52fc4bc72be84f";

test("case does not depend on the host's Unicode tables", { timeout: 60_000 }, () => {
  const characters = Array.from({ length: 0x10ffff }, (_, at) => at + 1)
    .filter((code) => code < 0xd800 || code > 0xdfff)
    .map((code) => String.fromCodePoint(code));
  const text = characters.map((each) => `aΣ${each} aΣ${each}a`).join(" ");
  const converted = lower(text) + upper(characters.join(""));
  expect(createHash("sha256").update(converted).digest("hex")).toBe(DIGEST);
});
