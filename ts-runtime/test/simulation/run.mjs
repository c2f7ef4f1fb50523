// Reads a list of settings as JSON, runs the simulation with each, and writes the results.
// Settings may have a `mutation`, [file, text, replacement], which breaks the client on purpose.

import { json } from "node:stream/consumers";
import { rolldown } from "rolldown";

async function bundled([file, text, replacement] = []) {
  let isApplied = !file;
  function transform(code, id) {
    if (!file || !id.endsWith(`/src/client/${file}`) || !code.includes(text)) return null;
    isApplied = true;
    return code.replace(text, replacement);
  }
  const input = `${import.meta.dirname}/main.ts`;
  const build = await rolldown({ input, plugins: [{ name: "mutation", transform }] });
  const [{ code }] = (await build.generate()).output;
  if (!isApplied) throw new Error(`${file} no longer holds: ${text}`);
  return import(`data:text/javascript;base64,${Buffer.from(code).toString("base64")}`);
}

const results = [];
for (const settings of await json(process.stdin)) {
  results.push((await bundled(settings.mutation)).run(settings));
}
process.stdout.write(JSON.stringify(results));
