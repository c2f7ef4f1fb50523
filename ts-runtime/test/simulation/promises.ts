// Judges the six promises of docs/react.md, by what people saw and by what the server did.

import type { Command, Event } from "../../src/client/core/events.js";
import type { Clash } from "../../src/client/index.js";
import { equal } from "../../src/engine/operators.js";
import type { Snapshot } from "../../src/index.js";
import type { Value } from "../../src/ir/values.js";
import type { Answer } from "../support/router.js";
import type { Browser, Message, ObservedWorld, Owner, Tab } from "./parts.js";
import { PAGES, textBoxes, textsIn } from "./texts.js";

const DECISIONS = ["Pay", "Submit", "discard"];
const COMMITTED = ["Paid", "Sent"];

/** A call of `send` or `discard`, and what has become of it. */
export interface Attempt {
  id: string;
  tab: Tab;
  trigger: string;
  input: Value;
  /** What was on screen when its press began. */
  seen: Snapshot;
  /** The state on screen when it was called. */
  from: string;
  time: number;
  /** Whether it was made by a press's handler, with no wait. */
  isInHandler: boolean;
  /** The texts in the tab's forms when it was called. */
  textsShown: string[];
  verdict?: Value;
  requests: number;
  landings: number;
  /** Whether it need not land: it was never shown, was reported as undone, or was erased. */
  isExcused: boolean;
  /** Whether the tab has lost the server since the call. */
  hasLostServer: boolean;
}

function must(holds: unknown, promise: number, what: string): void {
  if (!holds) throw new Error(`Promise ${promise}: ${what}`);
}

/** Only the server knows the stamp, so a prediction differs there. */
function alike(a: Snapshot, b: Snapshot): boolean {
  return a.state === b.state && equal({ ...a.context, stamp: 0 }, { ...b.context, stamp: 0 });
}

function textsShownBy({ forms, clashes }: Tab["view"], trigger?: string): string[] {
  const clashing = clashes.filter((clash) => clash.trigger === (trigger ?? clash.trigger));
  return textsIn([trigger ? forms[trigger] : forms, clashing]);
}

export class Promises {
  readonly #world: ObservedWorld;
  readonly #attempts = new Map<string, Attempt>();
  /** The tab in which each text was typed, and who was using it. */
  readonly #typed = new Map<string, { tab: Tab; owner: Owner | undefined }>();
  /** The texts that have to survive, since nobody has knowingly replaced them or been told. */
  readonly #owed = new Set<string>();
  readonly #warnedOf = new Set<string>();
  readonly #declinedAt = new Map<string, number>();
  readonly #lastDraftHeard = new Map<Tab, Value>();

  constructor(world: ObservedWorld) {
    this.#world = world;
  }

  onCall(
    call: Pick<Attempt, "id" | "tab" | "trigger" | "input" | "seen" | "isInHandler">,
  ): Attempt {
    const { view } = call.tab;
    const attempt: Attempt = {
      ...call,
      from: view.snapshot.state,
      time: this.#world.time,
      textsShown: textsShownBy(view, PAGES.includes(call.trigger) ? call.trigger : undefined),
      requests: 0,
      landings: 0,
      isExcused: false,
      hasLostServer: false,
    };
    this.#attempts.set(call.id, attempt);
    return attempt;
  }

  /** `before` is the view when the call was made. */
  afterCall(attempt: Attempt, before: Tab["view"], stateAtFirstClick: string | undefined): void {
    const { id, trigger, verdict, tab, input } = attempt;
    const isTaken = !verdict && before.status !== "pending";
    const isStray = stateAtFirstClick && stateAtFirstClick !== before.snapshot.state;
    must(!(isTaken && isStray), 1, "a second click took a step where the first had led");
    if (DECISIONS.includes(trigger) && before.status === "offline") {
      must(verdict || tab.state.decision?.ids[0] !== id, 3, "a decision waits offline");
    }
    must(verdict?.code !== "guard-failed", 6, "the device's clock refused a step");
    if (verdict && !attempt.isInHandler) must(tab.view.problem, 5, "a call was refused in silence");
    if (PAGES.includes(trigger)) this.#checkLeftOut(attempt, before.forms[trigger]);
    if (verdict) attempt.isExcused = true;
    else if (PAGES.includes(trigger)) this.#release(textsIn(input));
  }

  /** An answer may leave out another tab's typing only once a warning has quoted it. */
  #checkLeftOut({ tab, input, verdict }: Attempt, form: Value): void {
    const leftOut = textsIn(form).filter((text) => !textsIn(input).includes(text));
    const isOthers = (text: string) => this.#typed.get(text)?.tab.browser !== tab.browser;
    const isUnwarned = (text: string) => this.#owed.has(text) && !this.#warnedOf.has(text);
    const isSilent = !verdict && leftOut.some((text) => isOthers(text) && isUnwarned(text));
    must(!isSilent, 4, "an answer left out typing that its boxes never held");
  }

  onTyping(tab: Tab, before: Value, after: Value): void {
    const kept = textsIn(after);
    const owner = tab.owner ?? tab.openedBy;
    for (const text of kept) if (!this.#typed.has(text)) this.#typed.set(text, { tab, owner });
    this.#release(textsIn(before).filter((text) => !kept.includes(text)));
  }

  /** Typing may be turned away only before the first draft, and then the flow has to say so. */
  afterTyping(tab: Tab, trigger: string, form: Value, text: string): void {
    if (!textsIn(form).includes(text)) return;
    if (textsShownBy(tab.view, trigger).includes(text)) this.#owed.add(text);
    else must(!tab.view.loaded && tab.view.problem, 2, `the typing ${text} was ignored`);
  }

  onChoice({ mine, theirs }: Clash, side: "mine" | "theirs"): void {
    const kept = textsIn(side === "mine" ? mine : theirs);
    this.#release(textsIn([mine, theirs]).filter((text) => !kept.includes(text)));
  }

  #release(texts: string[]): void {
    for (const text of texts) this.#owed.delete(text);
  }

  #releaseTypedIn(isAffected: (tab: Tab) => boolean): void {
    for (const [text, { tab }] of this.#typed) if (isAffected(tab)) this.#owed.delete(text);
  }

  /** Work from before the first reply is in memory only, as the flow's `storage` says. */
  onLeaving(tab: Tab): void {
    if (!tab.owner) this.#releaseTypedIn((each) => each === tab);
  }

  onForgetting(browser: Browser): void {
    for (const attempt of this.#attempts.values()) {
      attempt.isExcused ||= attempt.tab.browser === browser;
    }
    this.#releaseTypedIn((tab) => tab.browser === browser);
  }

  /** `before` is the tab's view before the event. */
  afterEvent(tab: Tab, event: Event, commands: Command[], before: Tab["view"]): void {
    if (event.type === "reply") this.#afterReply(tab, event.reply);
    for (const command of commands) {
      if (command.type === "settle") this.#onVerdict(command.id, command.verdict, before);
      else if (command.type === "request" && command.request.type === "decision") {
        const attempt = this.#attempts.get(command.request.decision.ids[0]) as Attempt;
        must(++attempt.requests === 1, 3, "a decision was repeated unasked");
        must(!attempt.hasLostServer && !attempt.verdict, 3, "a decision was sent later");
        must(tab.life === "mounted" || attempt.trigger !== "Pay", 3, "an unmounted tab paid");
      }
    }
    const waiting = tab.browser.storage.get(tab)?.unsent.steps ?? [];
    must(!waiting.some(({ trigger }) => DECISIONS.includes(trigger)), 3, "a decision was stored");
    if (tab.view === before) return;

    const { status, loaded, snapshot, forms } = tab.view;
    must(loaded || status === "loading" || status === "unsaved", 5, `${status}, with no draft`);
    if (status === "saved") {
      const heard = this.#lastDraftHeard.get(tab);
      const isStored = equal(snapshot, heard.snapshot) && equal(forms, heard.forms);
      must(isStored, 5, "it says saved, and shows what the server never held");
    }
    this.#readNews(tab);
  }

  /** The flow's problem tells the person what has been undone, or would be replaced. */
  #readNews(tab: Tab): void {
    for (const [text] of tab.state.problem?.message.matchAll(/text-\d+/g) ?? []) {
      this.#warnedOf.add(text);
    }
    for (const { trigger, input } of (tab.state.problem?.undone ?? []) as Value[]) {
      const undone = [...this.#attempts.values()].filter(
        (attempt) => attempt.trigger === trigger && attempt.input?.mark === input?.mark,
      );
      for (const attempt of undone) attempt.isExcused = true;
      if (tab.life === "mounted") {
        const stillShown = textsShownBy(tab.view);
        this.#release(textsIn(input).filter((text) => !stillShown.includes(text)));
      }
    }
  }

  #afterReply(tab: Tab, reply: Value): void {
    const draft = reply.ok ? reply : reply.current;
    if (draft) {
      must(draft.ownerTag === `tag-of-${tab.owner}`, 2, "a tab was given another owner's draft");
      this.#lastDraftHeard.set(tab, draft);
    }
    if (!tab.owner) this.#releaseTypedIn((each) => each === tab); // Its first request has failed.
    const isOthers = (text: string) => this.#typed.get(text)?.owner !== tab.owner;
    const showsOthers = tab.owner && textsShownBy(tab.view).some(isOthers);
    must(!showsOthers, 2, "typing was shown to someone else");
    if (reply.code === "owner-mismatch") {
      const { loaded, forms, snapshot } = tab.view;
      const isBlank = !loaded && equal(forms, {}) && equal(snapshot, tab.machine.initial());
      must(isBlank, 2, "a draft stays on show to someone else");
    }
    if (reply.code === "transport-error") {
      for (const attempt of this.#attempts.values()) attempt.hasLostServer ||= attempt.tab === tab;
    }
  }

  #onVerdict(id: string, verdict: Value, before: Tab["view"]): void {
    const attempt = this.#attempts.get(id) as Attempt;
    attempt.verdict ??= verdict;
    // A decision clears the typing that it was made with, even if another sign-in now hides that.
    if (verdict.ok && DECISIONS.includes(attempt.trigger)) {
      this.#release([...attempt.textsShown, ...textsShownBy(before)]);
    }
    // A discard also takes with it what a closed tab had left, and this one had yet to show.
    if (verdict.ok && attempt.trigger === "discard") {
      this.#releaseTypedIn((tab) => tab === attempt.tab);
    }
  }

  /** `before` and `after` are the owner's draft on the server. */
  afterServing(message: Message, owner: Owner, before: Value, after: Value, answer: Answer): void {
    const { request, tab, asked } = message;
    if (before && after !== before) {
      must(tab.owner === owner, 2, "work landed as someone else");
      const kept = textsIn(after?.forms);
      const gone = textsIn(before.forms).filter((text) => !kept.includes(text));
      if (request.type === "step") {
        this.#onLanding(this.#attempts.get(request.step.id) as Attempt, before.snapshot);
      } else if (request.type === "decision") {
        const { seen, trigger } = this.#attempts.get(request.decision.ids[0]) as Attempt;
        must(alike(seen, before.snapshot), 1, `${trigger} acted on what was not seen`);
        if (!before.pending) this.#checkKnown(request.decision.ids[0], before.forms);
        if (after) this.afterOutcome(before, after);
      }
      if (request.type === "step" && request.step.trigger === "Restart") {
        this.#checkKnown(request.step.id, before.forms);
      }
      const isAnswer = request.type === "step" && PAGES.includes(request.step.trigger);
      if (request.type === "form" || isAnswer) {
        must(!gone.some((text) => this.#owed.has(text)), 4, "typing was overwritten unseen");
      } else {
        this.#release(gone); // A commit, a reset and a discard are meant to clear every form.
      }
    }
    if (request.type === "decision" && answer.code === "declined") {
      const { time } = this.#attempts.get(request.decision.ids[0]) as Attempt;
      const declinedAt = this.#declinedAt.get(owner + asked.body.token) as number;
      must(declinedAt >= time, 5, "an old decline was reported as new");
    }
  }

  /** A commit, a reset or a discard may clear only the typing that its tab was showing. */
  #checkKnown(id: string, forms: Value): void {
    const { trigger, textsShown } = this.#attempts.get(id) as Attempt;
    const isUnseen = (text: string) => this.#owed.has(text) && !textsShown.includes(text);
    must(!textsIn(forms).some(isUnseen), 4, `${trigger} cleared typing that was not seen`);
  }

  /** An effect has gone through or been declined, if the token has changed. */
  afterOutcome(before: Value, after: Value): void {
    if (before.token === after.token) return;
    const owner = before.ownerTag.slice("tag-of-".length);
    this.#declinedAt.set(owner + before.token, this.#world.time);
    if (COMMITTED.includes(after.snapshot.state)) this.#release(textsIn(before.forms));
  }

  #onLanding(attempt: Attempt, landedOn: Snapshot): void {
    const { trigger, seen, tab, time } = attempt;
    must(++attempt.landings === 1, 2, "a step landed twice");
    for (const later of this.#attempts.values()) {
      const isOvertaken = later.tab === tab && later.time > time && later.landings;
      must(!isOvertaken || attempt.isExcused, 2, "steps landed out of order");
    }
    const wasSeen = PAGES.includes(trigger)
      ? this.#hadSeen(attempt, landedOn.context[trigger])
      : alike(seen, landedOn);
    must(wasSeen, 4, `${trigger} landed on a change that was not seen`);
    if (PAGES.includes(trigger) || trigger === "Restart") this.#release(attempt.textsShown);
    if (trigger === "Add") this.#release(textsIn(attempt.input));
  }

  /** It also counts if the answer was hidden under one of the tab's own, which then never landed. */
  #hadSeen({ seen, trigger }: Attempt, answer: Value): boolean {
    const shown: Value = seen.context[trigger];
    const own = this.#attempts.get(shown?.mark);
    return equal(shown, answer) || (!!own && !own.landings && this.#hadSeen(own, answer));
  }

  /** Checks the whole world, once every owner has been back with a network that works. */
  checkAtRest(): void {
    const { routers, browsers, machine } = this.#world;
    for (const { trigger, landings, isExcused } of this.#attempts.values()) {
      must(landings || isExcused || DECISIONS.includes(trigger), 2, `${trigger} was lost`);
    }
    const entries = browsers.flatMap(({ storage }) => [...storage.values()]);
    const hasWork = entries.some(({ unsent }) => unsent.steps.length || unsent.typing.length);
    must(!hasWork, 2, "stored work was not erased");

    const stored = Object.values(routers).map(({ draft }) => draft?.forms);
    const kept = textsIn([stored, entries]);
    for (const text of this.#owed) must(kept.includes(text), 2, `the typing ${text} was lost`);
    const [, renamedBox] = textBoxes("who", machine.version);
    const hasOldName = renamedBox !== "b" && stored.some((forms) => forms?.who?.b !== undefined);
    must(!hasOldName, 2, "typing was stored under a name that the form no longer has");
  }

  checkTabAtRest(tab: Tab): void {
    const { snapshot, forms } = this.#world.routers[tab.owner as Owner].draft;
    const { view } = tab;
    const isInStep = equal(view.snapshot, snapshot) && equal(view.forms, forms);
    must(view.status === "saved" && isInStep, 5, "a tab never came into step");
  }
}
