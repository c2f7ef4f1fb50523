/** Times contenders in CPU time, in interleaved rounds, as timing.py does for Python. */

import assert from "node:assert/strict";

const IS_TINY = "TRAX_BENCHMARK_TINY" in process.env;
const ROUNDS = IS_TINY ? 1 : 41;
const TURN_SECONDS = IS_TINY ? 0.001 : 0.02;
// XState keeps getting faster for its first 200,000 steps or so.
const WARM_UP_ROUNDS = IS_TINY ? 0 : 60;

/** The seconds that each contender, a `{ run, expected }`, takes for one run. */
export function race(...contenders) {
  for (let round = 0; round < WARM_UP_ROUNDS; round++) contenders.forEach(runsThatFillATurn);
  const lanes = contenders.map((contender) => {
    return { contender, runs: runsThatFillATurn(contender), seconds: [] };
  });
  const order = [...lanes];
  for (let round = 0; round < ROUNDS; round++) {
    for (const { contender, runs, seconds } of order) seconds.push(turn(contender, runs) / runs);
    order.push(order.shift());
  }
  // Each time follows from its ratio to the first in the same round, which load disturbs least.
  const first = lanes[0].seconds;
  return lanes.map(
    ({ seconds }) => median(first) * median(seconds.map((each, at) => each / first[at])),
  );
}

function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

function runsThatFillATurn(contender) {
  for (let runs = 1; ; runs *= 2) {
    const taken = turn(contender, runs);
    if (taken >= TURN_SECONDS / 2) return Math.ceil((runs * TURN_SECONDS) / taken);
  }
}

function turn({ run, expected }, runs) {
  let output;
  const started = process.cpuUsage();
  for (let done = 0; done < runs; done++) output = run();
  const { user, system } = process.cpuUsage(started);
  assert.deepEqual(output, expected);
  return (user + system) / 1e6;
}
