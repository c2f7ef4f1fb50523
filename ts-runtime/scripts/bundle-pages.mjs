// Writes the script of trax_sm.pages. With --check, it only says whether that file is current.
// The file is in the repository so that the Python package can be built with no Node.

import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { rolldown } from "rolldown";

const input = fileURLToPath(new URL("../pages/index.ts", import.meta.url));
const output = new URL("../../trax_sm/pages/static/pages.js", import.meta.url);

const build = await rolldown({ input, transform: { target: "safari15.4" } });
const { output: chunks } = await build.generate({ minify: true, comments: false });
const script = `// Made from ts-runtime/pages by \`make script\`.\n${chunks[0].code}\n`;

if (!process.argv.includes("--check")) {
  writeFileSync(output, script);
} else if (readFileSync(output, "utf8") !== script) {
  console.error("trax_sm/pages/static/pages.js is out of date. Run `make script`.");
  process.exitCode = 1;
}
