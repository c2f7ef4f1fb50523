// Replays and enumerates the goldens of each machine in a folder, by default machines/.
// It runs the built package, so `npm run build` comes first.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { canonicalJson, machineFromIr } from "@trax-sm/runtime";
import { replayDifferential, replayMigrations, walk } from "@trax-sm/runtime/testing";

const root = process.argv[2] ?? fileURLToPath(new URL("../../machines", import.meta.url));
const ids = existsSync(root)
  ? readdirSync(root).filter((id) => existsSync(join(root, id, `${id}.ir.json`)))
  : [];
if (!ids.length) {
  console.error(`${root} holds no exported machine. Run trax-sm export first.`);
  process.exit(2);
}

function replay(id) {
  const read = (name) => readFileSync(join(root, id, name), "utf8").trim();
  const ir = read(`${id}.ir.json`);
  const differential = read("differential.json");
  const machine = machineFromIr(ir);
  const cases = replayDifferential(machine, differential);
  const migrations = replayMigrations(machine, read("migration.json"));
  const walked = walk(ir).cases;
  if (canonicalJson(walked) !== canonicalJson(JSON.parse(differential).cases)) {
    throw new Error("TypeScript enumerates other cases than differential.json holds.");
  }
  const enumerated = `the same ${walked.length} cases enumerated`;
  return `${cases} cases and ${migrations} migrations replayed; ${enumerated}`;
}

for (const id of ids) {
  try {
    console.log(`${id}: ${replay(id)}`);
  } catch (error) {
    console.error(`${id} failed. ${error.message}`);
    process.exitCode = 1;
  }
}
