/** Stores unfinished typing on the server: what is left to send, and what each reply means. */

import { equal } from "../../engine/operators.js";
import { own, type Value } from "../../ir/values.js";
import type { Draft, Reply } from "../http.js";
import type { Turn } from "./events.js";
import { merge, settledBase } from "./merging.js";
import { receiveDraft } from "./optimistic.js";
import { reportUndone } from "./problems.js";
import type { Request, State, Typing } from "./state.js";
import { isAboutToBeCleared, shownForm, storedForm, updateTyping } from "./typing.js";

/** The server will never take the form: the draft was submitted, or a deploy removed the form. */
const FINAL_REFUSALS = ["draft-committed", "no-transition"];

/** Where a field clashes, the server keeps the other value and this device keeps its own. */
function formToStore(state: State, typing: Typing, form = typing.form): Value {
  return merge({ ...typing, form }, storedForm(state, typing.trigger), ({ theirs }) => theirs);
}

function needsSaving(state: State, typing: Typing): boolean {
  // A save that got no reply may still land, and only a newer write makes the server refuse it.
  if (typing.sent.length > 0) return true;
  return !equal(formToStore(state, typing), storedForm(state, typing.trigger));
}

export function typingToSave(state: State): Typing[] {
  return state.typing.filter((typing) => !typing.refusal && needsSaving(state, typing));
}

/** The request that stores this value of the typing's form, which from now on counts as sent. */
export function saveRequest(turn: Turn, typing: Typing, value: Value, draft: Draft): Request {
  const { id, trigger, sent } = typing;
  if (!sent.some((each) => equal(each, value))) updateTyping(turn, id, { sent: [...sent, value] });
  const { version } = turn.program.document;
  const readAt = { revision: draft.revision, token: turn.latestToken, version };
  const form = formToStore(turn, typing, value) ?? null;
  return { type: "form", trigger, form, readAt, typingId: id };
}

/** Sends the latest typing without waiting for other requests, since the page may be closing. */
export function flushTyping(turn: Turn): void {
  const { draft, connection } = turn;
  if (!draft || connection.phase === "denied" || connection.phase === "other-owner") return;
  for (const typing of typingToSave(turn)) {
    const isOnItsWay = typing.sent.some((each) => equal(each, typing.form));
    if (isOnItsWay || isAboutToBeCleared(turn, typing.trigger)) continue;
    turn.commands.push({ type: "flush", request: saveRequest(turn, typing, typing.form, draft) });
  }
}

export function onFormReply(turn: Turn, request: Request & { type: "form" }, reply: Reply): void {
  const { trigger, typingId } = request;
  const typing = turn.typing.find(({ id }) => id === typingId);
  if (reply.ok) {
    acknowledge(turn, typing, request.form ?? undefined);
    receiveDraft(turn, reply, "elsewhere");
    turn.commands.push({ type: "announce" });
    return;
  }

  if (reply.current) {
    acknowledge(turn, typing, own(reply.current.forms, trigger));
    receiveDraft(turn, reply.current, "elsewhere");
  } else if (reply.code === "effect-in-progress") {
    turn.draft &&= { ...turn.draft, pending: true };
    turn.isStale = true;
  } else if (FINAL_REFUSALS.includes(reply.code) && turn.subscription !== "ended") {
    turn.typing = turn.typing.filter((each) => each !== typing);
    turn.queuedForms = turn.queuedForms.filter((queued) => queued.trigger !== trigger);
    turn.isStale = true;
    if (typing?.form) reportUndone(turn, reply, [{ trigger, input: typing.form }]);
  } else if (typing) {
    // The refused value leaves `sent`, or it would be retried in place of newer typing.
    updateTyping(turn, typingId, { refusal: reply, sent: typing.sent.slice(0, -1) });
    if (reply.code === "not-found") turn.isStale = true;
  }
  if (turn.saving === "idle") turn.saving = "due";
}

/** The server holds `stored`, at a revision that makes it refuse every earlier save. */
function acknowledge(turn: Turn, typing: Typing | undefined, stored: Value): void {
  if (typing) updateTyping(turn, typing.id, { base: settledBase(typing, stored), sent: [] });
}

/** Forgets the typing that the server holds in full. */
export function dropStoredTyping(turn: Turn): void {
  if (!turn.draft) return;
  const isNeeded = (typing: Typing, position: number) =>
    needsSaving(turn, typing) ||
    // It may undo an earlier entry for the same form, which has yet to be stored.
    turn.typing.slice(0, position).some(({ trigger }) => trigger === typing.trigger) ||
    shownForm({ ...turn, typing: [typing] }, typing.trigger).clashes.length > 0;
  while (!turn.typing.every(isNeeded)) turn.typing = turn.typing.filter(isNeeded);
}
