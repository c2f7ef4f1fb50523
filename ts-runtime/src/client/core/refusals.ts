/** The refusals that the client makes by itself, with no word from the server. */

import { type Rejected, rejected } from "../../engine/results.js";

export const CHANGED = rejected("conflict", "This has just changed. Check it, and try again.");
export const CLASH = rejected("conflict", "The same field was changed somewhere else.");
/** Quotes the other values, since the page may have no way to show them. With none, all is well. */
export function changedElsewhere(quotes: string[]): Rejected | undefined {
  if (!quotes.length) return undefined;
  return rejected(
    "conflict",
    `Some fields were changed somewhere else (${quotes.join(", ")}). Try again to replace them.`,
  );
}
export const ANSWERED_ELSEWHERE = rejected(
  "conflict",
  "Some typing was not saved, because that part was answered, sent or reset somewhere else.",
);
export const OUTDATED = rejected(
  "schema-mismatch",
  "This form was updated before your last steps were saved. Check them, and go on.",
);

export const BUSY = rejected(
  "effect-in-progress",
  "That was not done, because something else was being processed.",
);
export const NEEDS_EFFECT = rejected("effect-bound", "Only the server can take this step.");
export const NEEDS_SERVER = rejected("server-only", "Only the server can take this step.");

export const UNREACHABLE = rejected(
  "not-sent",
  "That was not sent, because the server cannot be reached. Try again.",
);
export const DOUBLE_CLICK = rejected(
  "not-sent",
  "That was not sent, because it followed a double click. If you meant it, try again.",
);
export const NO_OWNER = rejected(
  "not-sent",
  "What was entered before this page had loaded was not saved.",
);
export const UNMOUNTED = rejected("not-sent", "That was not sent, because the page was left.");

export const OFFLINE = rejected("transport-error", "The server cannot be reached.");
export const HANDED_OVER = rejected("transport-error", "This page no longer follows that step.");
export const UNCONFIRMED = rejected(
  "transport-error",
  "There was no answer, so that may not have gone through.",
);
export const UNFINISHED = rejected("delivery-failed", "This is still being processed.");
export const FELL_THROUGH = rejected("declined", "That did not go through.");
