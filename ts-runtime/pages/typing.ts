/** Saves a page's typing through the client, and shows typing that arrives from elsewhere. */

import { createController, type Flow } from "../src/client/index.js";
import { equal } from "../src/engine/operators.js";
import { describeForm } from "../src/index.js";
import type { JsonObject, Value } from "../src/ir/values.js";
import { writeChanges } from "./boxes.js";
import { showClashes } from "./clashes.js";
import { showCounts } from "./counts.js";
import { notationOf } from "./notation.js";
import { showSummary } from "./problems.js";
import type { Question, Site } from "./site.js";

const LONGEST_WAIT_MS = 3000;

export interface Typing {
  flow(): Flow;
  /** Resolves once nothing is on its way to the server, or it has taken too long. */
  settled(): Promise<void>;
  /** The page is being posted, so from here on the server decides what its form holds. */
  leave(): void;
}

export function keepTyping(
  site: Site,
  form: HTMLFormElement,
  { page, boxes: drawn, kept, draft }: Question & { draft: object },
  readInputs: () => JsonObject,
): Typing {
  const controller = createController(site.machine, draft);
  // Boxes here have English separators, as stored. Only the inputs have the page's own.
  const { asKept, asShown } = notationOf(describeForm(site.machine, page), site.locale);
  const read = () => asKept(readInputs());
  const boxes = asKept(drawn);
  let held: Value = boxes; // What the inputs held when they were last read or written.
  let shown: Value = kept ?? boxes; // The stored typing that the inputs last matched.
  let clashes: Flow["clashes"] = [];
  let hasTyped = false;
  let lastProblem: Flow["problem"];
  let phase: "following" | "outgrown" | "leaving" = "following";

  function keep(): void {
    const before = held;
    held = read();
    if (equal(before, held)) return;
    shown = held;
    hasTyped = true;
    controller.current().keepForm(page, held, before);
  }

  function follow(): void {
    const flow = controller.current();
    showStatus(site, flow, page);
    if (!flow.loaded || phase === "leaving") return;
    rescue(flow);
    takeIn(flow.forms[page]);
    const own = flow.clashes.filter(({ trigger }) => trigger === page);
    if (!equal(own, clashes)) showClashes(form, own, flow.choose, asShown);
    clashes = own;
    // "outgrown" means that the typing needs other rows, which only the server can draw. A reload
    // loses nothing, since all that was typed is stored.
    if (phase === "outgrown" && flow.status === "saved" && !hasFiles(form)) {
      phase = "leaving";
      location.reload();
    }
  }

  function takeIn(latest: Value): void {
    if (latest === undefined || equal(latest, shown)) return;
    if (!writeChanges(form, asShown(shown), asShown(latest))) phase = "outgrown";
    shown = latest;
    held = read();
    showCounts(site);
  }

  /**
   * Someone's answer has withdrawn typing that they never saw. What is in this page's boxes is kept
   * again. What a closed tab left is shown for copying, as it may be older than that answer.
   */
  function rescue({ problem, keepForm }: Flow): void {
    // A new problem repeats the entries of the last one, if that was very recent.
    const undone = problem?.undone.filter((each) => !lastProblem?.undone.includes(each)) ?? [];
    lastProblem = problem;
    const own = hasTyped ? undone.filter(({ trigger }) => trigger === page).at(-1) : undefined;
    // A submitted draft would refuse the typing again, and the boxes still hold it for the post.
    if (own && problem?.code === "conflict") keepForm(page, held, boxes);
    const texts = undone.filter((each) => each !== own).flatMap(({ input }) => textsIn(input));
    if (texts.length) showSummary(site, [site.say("unsaved.advice"), ...texts]);
  }

  function settled(): Promise<void> {
    return new Promise((resolve) => {
      const stop = controller.subscribe(check);
      const timer = setTimeout(finish, LONGEST_WAIT_MS);
      function finish(): void {
        clearTimeout(timer);
        stop();
        resolve();
      }
      function check(): void {
        if (!["loading", "saving"].includes(controller.current().status)) finish();
      }
      controller.current().saveNow();
      check();
    });
  }

  controller.subscribe(follow);
  form.addEventListener("input", () => {
    if (phase === "leaving") phase = "following"; // The post was stopped, or Back came here.
    keep();
  });
  keep(); // Saves whatever was typed before this script loaded.
  return {
    flow: controller.current,
    settled,
    leave() {
      phase = "leaving";
    },
  };
}

function textsIn(form: Value): string[] {
  if (form && typeof form === "object") return Object.values(form).flatMap(textsIn);
  return typeof form === "string" && form ? [form] : [];
}

export function hasFiles(form: HTMLFormElement): boolean {
  const inputs = form.querySelectorAll<HTMLInputElement>("[type=file]");
  return [...inputs].some(({ files }) => files?.length);
}

function showStatus({ say }: Site, { status, forms }: Flow, page: string): void {
  const key = status === "saved" || status === "saving" ? status : "unsaved";
  const hasTyping = forms[page] !== undefined && status !== "loading";
  document.getElementById("typing")?.replaceChildren(hasTyping ? say(`typing.${key}`) : "");
}
