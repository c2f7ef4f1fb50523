// Answers each line {ir, featureNames, calls} with the outcomes of those calls. node.py is the other end.

import { createInterface } from "node:readline";

const runtime = await import(process.argv[2]);
const features = await import(new URL("features/index.js", process.argv[2]));
const { canonicalJson } = runtime;

const handlers = {
  echo: (_, input) => input.value,
  pair: (context, input) => ({ context, input }),
};
console.error = () => {}; // The engine logs each handler that fails.

function outcome(machine, call) {
  if ("canonical" in call) return { wire: canonicalJson(JSON.parse(call.canonical)) };
  if ("patterns" in call) return { refusing: refusingByHost(call) };
  if ("method" in call) return formOutcome(machine, call);
  if ("progress" in call) return progressOf(machine, call);
  const result =
    "rehydrate" in call
      ? machine.rehydrate(call.rehydrate)
      : machine.advance(JSON.parse(call.snapshot), call.trigger, JSON.parse(call.input), {
          now: new Date(call.now),
        });
  if (result.ok) {
    const [wire, setAside] = [machine.serialize(result.snapshot), canonicalJson(result.setAside)];
    return setAside === "{}" ? { wire } : { wire, setAside };
  }
  const issues = result.issues.map((issue) => [issue.code, ...issue.path]);
  return issues.length > 0 ? { code: result.code, issues } : { code: result.code };
}

/** By JavaScript's own matcher, which is kept from starting inside a surrogate pair. */
function refusingByHost({ patterns, text }) {
  return patterns.filter((pattern) => !new RegExp(`^[^]*?(?:${pattern})`, "u").test(text));
}

function progressOf(machine, call) {
  const progress = machine.progress(JSON.parse(call.progress), { now: new Date(call.now) });
  return {
    next: progress.next,
    complete: progress.complete,
    sections: progress.sections.map(({ name, status, pages }) => [name, status, ...pages]),
    pages: progress.path.map((name) => {
      const { status, issue } = progress.pages[name];
      return [progress.before(name), name, progress.after(name), status, ...(issue?.path ?? [])];
    }),
  };
}

function formOutcome(machine, { method, trigger, given, locale, plainHtml, now }) {
  if (method === "describe") return runtime.describeForm(machine, trigger, { locale });
  const result = runtime[method](machine, trigger, given, {
    locale,
    plainHtml,
    now: new Date(now),
  });
  if (method !== "parseForm") return result;
  return result.ok ? { input: result.input } : { code: result.code, issues: result.issues };
}

function attempt(machine, call) {
  try {
    return outcome(machine, call);
  } catch (error) {
    return { raised: String(error) };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { ir, featureNames, calls } = JSON.parse(line);
  // As a generated module builds it, so that every run also tests export's choice of features.
  const chosen = featureNames.map((name) => features[name]);
  const machine = features.machineWithFeatures(ir, chosen, {
    customGuards: handlers,
    customReducers: handlers,
  });
  process.stdout.write(`${JSON.stringify(calls.map((call) => attempt(machine, call)))}\n`);
}
