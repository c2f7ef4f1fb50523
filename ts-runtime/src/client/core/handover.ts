/** Unsent work that changes hands: taken over from a closed tab, erased, or left with no owner. */

import type { Rejected } from "../../engine/results.js";
import { refuseQueued } from "./decisions.js";
import { settle, type Turn } from "./events.js";
import { refreshShown } from "./optimistic.js";
import { report, reportUndone } from "./problems.js";
import { HANDED_OVER, NO_OWNER, OUTDATED } from "./refusals.js";
import { migrateUnsent } from "./renames.js";
import type { Unsent } from "./state.js";
import { undo } from "./steps.js";

/** Takes on the work that another tab of the same owner left in the outbox. */
export function takeOver(turn: Turn, ownerTag: string, found: Unsent): void {
  const { document } = turn.program;
  const { unsent, dropped } = migrateUnsent(document, found);
  const steps = notYetIn(turn.steps, unsent.steps);
  const typing = notYetIn(turn.typing, unsent.typing).map((each) => ({
    ...each,
    isLeftOver: true,
    refusal: undefined,
  }));
  turn.ownerTag ??= ownerTag;
  turn.steps = [...turn.steps, ...steps];
  turn.typing = [...typing, ...turn.typing];
  turn.queuedForms = [...notYetIn(turn.queuedForms, unsent.queuedForms), ...turn.queuedForms];

  // An input may mean something else to another release, so the person has to send it again.
  if (steps.length && found.schemaHash !== document.schemaHash) undo(turn, steps, OUTDATED);
  else refreshShown(turn, "elsewhere");
  if (dropped.length) reportUndone(turn, OUTDATED, dropped);
}

function notYetIn<Work extends { id: string }>(known: Work[], found: Work[]): Work[] {
  return found.filter((work) => !known.some(({ id }) => id === work.id));
}

/** Stops looking after the unsent work, which has been erased or is now another controller's. */
export function forgetWork(turn: Turn): void {
  dropWork(turn, HANDED_OVER);
  refuseQueued(turn, HANDED_OVER);
  turn.isStale = true;
}

/**
 * The first request has failed, so no reply will ever say who did the work that came before it.
 * Whoever the next reply names must neither see that work nor have it stored as theirs.
 */
export function withdrawOwnerlessWork(turn: Turn): void {
  if (!turn.steps.length && !turn.typing.length) return;
  dropWork(turn, NO_OWNER);
  turn.boxes = new Map();
  report(turn, NO_OWNER, undefined);
}

function dropWork(turn: Turn, verdict: Rejected): void {
  const ids = turn.steps.map(({ id }) => id);
  settle(turn, ids, verdict);
  turn.steps = [];
  turn.typing = [];
  turn.queuedForms = [];
  refreshShown(turn, "elsewhere");
}
