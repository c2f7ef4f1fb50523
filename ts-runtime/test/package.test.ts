import { execFileSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { rolldown } from "rolldown";
import { expect, test, vi } from "vitest";
import { COMPILE_TIMEOUT_MS, inCheckout, temporaryProject, tsc } from "./support/project.js";

const project = temporaryProject();
cpSync(inCheckout("ts-runtime/src"), join(project, "runtime"), { recursive: true });
vi.setConfig({ testTimeout: COMPILE_TIMEOUT_MS });

/** All that these entry points export, minified as Vite does it. */
async function bundle(...entries: string[]) {
  const input = join(project, "entry.js");
  writeFileSync(input, entries.map((entry) => `export * from "./runtime/${entry}";`).join("\n"));
  const build = await rolldown({ input, external: ["react"] });
  return (await build.generate({ minify: true, comments: false })).output[0].code;
}

test("engine, client and hook are at most 33 kB, minified and gzipped", async () => {
  const code = await bundle("index.ts", "client/index.ts", "react/index.ts");
  expect(code).toContain("useMachine");
  expect(gzipSync(code, { level: 9 }).length).toBeLessThanOrEqual(33_000);
});

test("no pattern looks behind, which would stop the whole script in Safari 15.4", async () => {
  expect(await bundle("index.ts", "client/index.ts", "react/index.ts")).not.toMatch(/\(\?<[=!]/);
});

test("a machine runs where no code may be made from strings", async () => {
  writeFileSync(join(project, "bundle.mjs"), await bundle("index.ts", "testing/index.ts"));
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
