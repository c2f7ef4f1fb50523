// The runtime as a user's bundler and compiler see it.

import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { rolldown } from "rolldown";
import { describe, expect, test, vi } from "vitest";
import { COMPILE_TIMEOUT_MS, inCheckout, temporaryProject, tsc } from "./support/project.js";

// A copy of the sources, as `export --with-runtime` writes it. It is the harder case for a bundler,
// since no package.json says that its modules have no side effects.
const project = temporaryProject();
cpSync(inCheckout("ts-runtime/src"), join(project, "runtime"), { recursive: true });
vi.setConfig({ testTimeout: COMPILE_TIMEOUT_MS });

/** A page with these exports, minified as Vite does it. React is left out. */
async function bundle(...exports: string[]): Promise<string> {
  const input = join(project, "entry.js");
  writeFileSync(input, exports.join("\n"));
  const build = await rolldown({ input, external: ["react"] });
  return (await build.generate({ minify: true, comments: false })).output[0].code;
}

const all = (entry: string) => `export * from "./runtime/${entry}";`;
const HOOK = 'export { useMachine } from "./runtime/react/index.ts";';
const FORM_VALIDATOR = 'export { formValidator } from "./runtime/react/index.ts";';
const EVERYTHING = ["index.ts", "client/index.ts", "react/index.ts"].map(all);

/** The generated module of an example machine, less its IR, which is the app's own data. */
function generated(id: string): string {
  const module = readFileSync(inCheckout(`machines/${id}/${id}.g.ts`), "utf8")
    .replace(/@trax-sm\/runtime([^"]*)/g, "./runtime$1/index.ts")
    .replace(/^const ir =\n.*/m, "declare const ir: string;");
  writeFileSync(join(project, `${id}.g.ts`), module);
  return `export * from "./${id}.g.ts";`;
}

/** For each part that a page may do without, some text that only its code has. */
const MARKS = {
  hook: "useSyncExternalStore",
  arithmetic: "floorDiv",
  collections: "fromEntries:",
  customHandlers: "has no handler for it",
  dates: "yearsBetween",
  emails: "onion",
  inputRules: "White_Space",
  journeys: "This page is not needed",
  migrations: "reopens",
  money: "asksForMoney:",
  patterns: "makeNext",
  text: "utf16Length",
  textFormats: "hostname",
  wording: "optionsByText",
  zones: "dateIn:",
  parsing: "That could be two different dates",
  formatting: "plainHtml",
  describing: "inputmode",
  summaries: "parts:",
};
const PERMIT = ["dates", "journeys", "patterns", "wording"];

describe("a page carries only what it uses, and is small when minified and gzipped", () => {
  test.each([
    { page: "checkout", exports: [generated("checkout")], parts: [], bytes: 8_900 },
    {
      page: "checkout with the hook",
      exports: [generated("checkout"), HOOK],
      parts: ["hook"],
      bytes: 24_100,
    },
    {
      page: "order with the hook",
      exports: [generated("order"), HOOK],
      parts: ["hook", "migrations", "wording"],
      bytes: 29_300,
    },
    { page: "permit", exports: [generated("permit")], parts: PERMIT, bytes: 14_600 },
    {
      page: "permit with the hook and form parsing",
      exports: [generated("permit"), HOOK, FORM_VALIDATOR],
      parts: ["hook", ...PERMIT, "parsing"],
      bytes: 34_200,
    },
    { page: "everything", exports: EVERYTHING, parts: Object.keys(MARKS), bytes: 40_200 },
  ])("$page", async ({ exports, parts, bytes }) => {
    const code = await bundle(...exports);
    const found = Object.entries(MARKS).filter(([, mark]) => code.includes(mark));
    expect(found.map(([part]) => part)).toEqual(parts);
    const size = gzipSync(code, { level: 9 }).length;
    console.info(`${size} bytes`); // For the table in docs/performance.md.
    expect(size).toBeLessThanOrEqual(bytes);
  });
});

test("no pattern looks behind, which would stop the whole script in Safari 15.4", async () => {
  expect(await bundle(...EVERYTHING)).not.toMatch(/\(\?<[=!]/);
});

test("a machine runs where no code may be made from strings", async () => {
  writeFileSync(
    join(project, "bundle.mjs"),
    await bundle(all("index.ts"), all("testing/index.ts")),
  );
  const script = `
    import { readFileSync } from "node:fs";
    import { walk } from "./bundle.mjs";
    process.stdout.write(String(walk(readFileSync(process.argv[1], "utf8")).cases.length));`;
  const flags = [
    "--disallow-code-generation-from-strings",
    "--input-type=module",
    "--eval",
    script,
  ];
  const ir = inCheckout("machines/checkout/checkout.ir.json");
  expect(execFileSync(process.execPath, [...flags, ir], { cwd: project }).toString()).toBe("30");
});

test("the sources compile when copied into a strict Vite project", () => {
  const compilerOptions = {
    target: "es2022",
    lib: ["es2022", "dom"],
    module: "esnext",
    moduleResolution: "bundler",
    types: [],
    strict: true,
    noUnusedLocals: true,
    noUnusedParameters: true,
    noImplicitReturns: true,
    erasableSyntaxOnly: true,
    verbatimModuleSyntax: true,
    skipLibCheck: true,
    noEmit: true,
  };
  const config = { compilerOptions, include: ["runtime"] };
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify(config));
  expect(() => tsc("-p", project)).not.toThrow();
});
