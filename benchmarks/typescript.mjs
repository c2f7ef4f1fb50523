/** Reads the workloads from typescript.py on stdin, and writes each contender's seconds. */

import { json } from "node:stream/consumers";
import { machineFromIr } from "@trax-sm/runtime";
import { createActor, transition } from "xstate";
import { machineBetween } from "./peers/with_xstate.mjs";
import { race } from "./timing.mjs";

/** Our step, then XState's through a running actor, then XState's through its pure function. */
function step({ ir, stored, trigger, input, advanced }) {
  const machine = machineFromIr(ir);
  const { snapshot } = machine.rehydrate(stored);
  const after = JSON.parse(advanced);
  const peer = machineBetween(JSON.parse(stored), trigger, after);
  const actor = createActor(peer).start();
  const before = actor.getSnapshot();
  const event = { type: trigger, ...input };

  function byActor() {
    actor.send(event);
    return actor.getSnapshot().context;
  }

  const runs = [
    () => machine.advance(snapshot, trigger, input).snapshot.context,
    byActor,
    () => transition(peer, before, event)[0].context,
  ];
  return race(...runs.map((run) => ({ run, expected: after.context })));
}

/** Two contenders: a whole request, and just parsing and writing its JSON. */
function requestAndFloor({ ir, stored, trigger, input, advanced }) {
  const machine = machineFromIr(ir);
  const run = () =>
    machine.serialize(machine.advance(machine.rehydrate(stored).snapshot, trigger, input).snapshot);
  return [
    { run, expected: advanced },
    { run: () => JSON.stringify(JSON.parse(stored)), expected: stored },
  ];
}

function request(workload) {
  return race(...requestAndFloor(workload));
}

/** Our request, its floor and the request of SurveyJS. Then our live step, and that of SurveyJS. */
async function form(workload) {
  const { Model } = await import("survey-core");
  const { ir, stored, trigger, input, following, survey } = workload;
  const machine = machineFromIr(ir);
  const { snapshot } = machine.rehydrate(stored);
  const storedData = JSON.stringify(survey.sectionData);

  function opened(data) {
    const model = new Model(survey.section);
    model.data = data;
    return model;
  }
  function answer(model, values) {
    model.currentPage = model.getPageByName(trigger);
    for (const [name, value] of Object.entries(values)) model.setValue(name, value);
    model.nextPage();
    return model.currentPage.name;
  }
  function surveyRequest() {
    const model = opened(JSON.parse(storedData));
    const next = answer(model, survey.answer);
    return [next, JSON.stringify(model.data).length];
  }

  // SurveyJS does nothing for a value that it already has, so the answer changes back and forth.
  const live = opened(survey.sectionData);
  const first = Object.keys(survey.answer).map((name) => [name, survey.sectionData[name]]);
  const answers = [survey.answer, Object.fromEntries(first)];
  function surveyStep() {
    const next = answer(live, answers.reverse()[0]);
    return live.getProgressInfo().questionCount > 0 && next;
  }
  const ourStep = () =>
    machine.progress(machine.advance(snapshot, trigger, input).snapshot).after(trigger);

  const written = JSON.stringify({ ...survey.sectionData, ...survey.answer });
  return [
    ...race(...requestAndFloor(workload), {
      run: surveyRequest,
      expected: [following, written.length],
    }),
    ...race({ run: ourStep, expected: following }, { run: surveyStep, expected: following }),
  ];
}

const measure = { step, request, form }[process.argv[2]];
const seconds = [];
for (const workload of await json(process.stdin)) seconds.push(await measure(workload));
console.log(JSON.stringify(seconds));
