// api.txt holds each entry point's names, and every declaration that they reach.
// To add to it, run `vitest -u`. Any other change breaks users.

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { COMPILE_TIMEOUT_MS, inCheckout, temporaryProject, tsc } from "./support/project.js";

const project = temporaryProject();
vi.setConfig({ testTimeout: COMPILE_TIMEOUT_MS });

beforeAll(
  () => tsc("-p", inCheckout("ts-runtime"), "--outDir", join(project, "dist")),
  COMPILE_TIMEOUT_MS,
);

/** The top-level statements of a .d.ts file, each with the comment just above it. */
function statements(file: string) {
  const text = readFileSync(file, "utf8");
  return [...text.matchAll(/^(\/\*\*(?:[^*]|\*(?!\/))*\*\/\n)?(\w.*(?:\n[ }\])].*)*)/gm)].map(
    ([, comment, code = ""]) => ({
      file,
      comment,
      code: code.replace(/^ *\/\*\*.*?\*\/\n/gms, "").replace(/^(export )?(declare )?/, ""),
      isExported: code.startsWith("export"),
      names: (
        /^\w+ (?:type )?\{(.*)\}/.exec(code)?.[1]?.match(/(?!type )\b\w+/g) ??
        /\b(?:function|interface|type|const|class) (\w+)/.exec(code)?.slice(1) ??
        []
      ).map(String),
      from: /from "(.*)\.js";$/.exec(code)?.[1],
    }),
  );
}

/** Follows a name through imports to its declaration, if that is in this package. */
function declaration(file: string, name: string): ReturnType<typeof statements>[0] | undefined {
  const found = statements(file).find(({ names }) => names.includes(name));
  return found?.from ? declaration(join(dirname(file), `${found.from}.d.ts`), name) : found;
}

function entryPoints() {
  return Object.entries(manifest.exports).map(([path, { types }]) => {
    const file = join(project, types);
    const names = statements(file).flatMap((each) => (each.isExported ? each.names : []));
    return { specifier: manifest.name + path.slice(1), file, names: names.sort() };
  });
}

test("the names and signatures are those of api.txt", async () => {
  const reached = new Map<string, string>();
  function reach(file: string, name: string) {
    const found = declaration(file, name);
    if (!found || reached.has(found.code)) return;
    reached.set(found.code, name);
    for (const word of found.code.match(/\b[A-Z]\w*/g) ?? []) reach(found.file, word);
  }
  const lists = entryPoints().map(({ specifier, file, names }) => {
    for (const name of names) reach(file, name);
    return `${specifier}: ${names.join(", ")}`;
  });
  const text = [lists.join("\n"), ...[...reached.keys()].sort()].join("\n\n");
  await expect(`${text}\n`).toMatchFileSnapshot("api.txt");
});

test("each name has a doc comment", () => {
  const bare = entryPoints().flatMap(({ file, names }) =>
    names.filter((name) => !declaration(file, name)?.comment),
  );
  expect(bare).toEqual([]);
});

test("each entry point exports just the functions and constants that it declares", async () => {
  for (const { specifier, file, names } of entryPoints()) {
    const values = names.filter((name) =>
      /^(function|const)/.test(declaration(file, name)?.code ?? ""),
    );
    expect(Object.keys(await import(file.replace(".d.ts", ".js"))).sort(), specifier).toEqual(
      values,
    );
  }
});
