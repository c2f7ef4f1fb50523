// The client's simulation: plays seeded schedules, and reports what happened. run.mjs bundles it.

import fc from "fast-check";
import { type Machine, machineFromIr } from "../../src/index.js";
import { rareSchedules } from "./rare.js";
import { type Move, play, schedules } from "./schedule.js";

export interface Settings {
  /** The IR of the machine before and after a deploy. */
  releases: [object, object];
  schedules: number;
  seed: number;
  /** How many schedules' exchanges with the router to give back. */
  transcripts?: number;
  /** Whether to look for a shorter schedule that breaks a promise too. */
  shrinks?: boolean;
}

export function run(settings: Settings) {
  const [before, after] = settings.releases;
  const machines: [Machine, Machine] = [machineFromIr(before), machineFromIr(after)];
  const transcripts: unknown[] = [];
  const answers: Record<string, number> = {};
  const property = fc.property(schedules, (moves) => {
    const { transcript } = play(machines, moves);
    if (transcripts.length < (settings.transcripts ?? 0)) transcripts.push(transcript);
    for (const { asked, answer } of transcript.filter((entry) => entry.asked)) {
      const kind = `${asked.path[0] ?? asked.method} ${answer.code ?? "ok"}`;
      answers[kind] = (answers[kind] ?? 0) + 1;
    }
  });
  const { seed, shrinks = true } = settings;
  const examples = rareSchedules.map((moves): [Move[]] => [moves]);
  const result = fc.check(property, {
    seed,
    examples,
    numRuns: settings.schedules,
    endOnFailure: !shrinks,
  });
  return {
    played: result.numRuns,
    violation: result.failed ? String(result.errorInstance) : null,
    moves: result.counterexample?.[0].map((move) => move.join(" ")) ?? [],
    answers,
    transcripts,
  };
}
