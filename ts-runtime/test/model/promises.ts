// The six promises of docs/react.md, judged by what people saw and by what the server did.

import type { Command, Event } from "../../src/client/core/state.js";
import { equal } from "../../src/engine/operators.js";
import type { Snapshot } from "../../src/index.js";
import type { Value } from "../../src/ir/values.js";
import type { Answer } from "../support/router.js";
import type { Browser, Message, ObservedWorld, Owner, Tab } from "./parts.js";

export const FIELDS = ["a", "b"] as const;
export const PAGES = ["who", "where"];
export const DECISIONS = ["Pay", "Submit"];

/** A call of `send`, as its maker knows it. */
export interface Sent {
  id: string;
  tab: Tab;
  trigger: string;
  input: Value;
  /** What was on screen when its press began. */
  seen: Snapshot;
  /** The state on screen when it was called. */
  from: string;
  time: number;
  verdict?: Value;
  requests: number;
  landings: number;
  /** Whether its maker has been told that it was undone, or has had it erased. */
  isExcused: boolean;
  /** Whether the tab has lost the server since the call. */
  isLate: boolean;
}

interface Typed {
  tab: Tab;
  trigger: string;
  revision: number;
}

function must(holds: unknown, promise: number, what: string): void {
  if (!holds) throw new Error(`Promise ${promise}: ${what}`);
}

/** Only the server knows the stamp, so a prediction differs there. */
function alike(a: Snapshot, b: Snapshot): boolean {
  return a.state === b.state && equal({ ...a.context, stamp: 0 }, { ...b.context, stamp: 0 });
}

export class Promises {
  readonly #world: ObservedWorld;
  readonly #calls = new Map<string, Sent>();
  /** Each text that was typed, all of which differ, until someone who saw it replaces it. */
  readonly #typed = new Map<string, Typed>();
  readonly #declinedAt = new Map<string, number>();
  readonly #heard = new Map<Tab, Value>();

  constructor(world: ObservedWorld) {
    this.#world = world;
  }

  onCall(call: Sent): void {
    this.#calls.set(call.id, call);
  }

  /** `before` is the view when the call was made. */
  afterCall(call: Sent, before: Tab["view"], stateAtFirstClick: string | undefined): void {
    const { trigger, verdict, tab } = call;
    const isTaken = !verdict && before.status !== "pending";
    const isStray = stateAtFirstClick && stateAtFirstClick !== before.snapshot.state;
    must(!(isTaken && isStray), 1, "a second click took a step where the first had led");
    if (DECISIONS.includes(trigger) && before.status === "offline") {
      must(verdict || tab.state.decision?.ids[0] !== call.id, 3, "a decision waits offline");
    }
    must(verdict?.code !== "guard-failed", 6, "the device's clock refused a step");
    if (verdict)
      call.isExcused = true; // It was never shown as taken.
    else if (PAGES.includes(trigger)) this.#replace(call.input.a, call.input.b);
  }

  onTyping(tab: Tab, trigger: string, text: string, replaced: string): void {
    this.#typed.set(text, { tab, trigger, revision: tab.state.draft?.revision ?? 0 });
    this.#replace(replaced);
  }

  onChoice(loser: Value): void {
    this.#replace(loser);
  }

  #replace(...texts: string[]): void {
    for (const text of texts) this.#typed.delete(text);
  }

  onForgetting(browser: Browser): void {
    for (const call of this.#calls.values()) call.isExcused ||= call.tab.browser === browser;
    for (const [text, { tab }] of this.#typed) if (tab.browser === browser) this.#replace(text);
  }

  afterEvent(tab: Tab, event: Event, commands: Command[]): void {
    if (event.type === "reply") this.#afterReply(tab, event.reply);
    for (const command of commands) {
      if (command.type === "settle") this.#onVerdict(command.id, command.verdict);
      else if (command.type === "request" && command.request.type === "decision") {
        const call = this.#calls.get(command.request.decision.ids[0]) as Sent;
        must(++call.requests === 1, 3, "a decision was repeated unasked");
        must(!call.isLate && !call.verdict, 3, "a decision was sent later");
        must(tab.life === "mounted" || call.trigger !== "Pay", 3, "an unmounted tab paid");
      }
    }
    const waiting = tab.browser.storage.get(tab)?.unsent.steps ?? [];
    must(!waiting.some(({ trigger }) => DECISIONS.includes(trigger)), 3, "a decision was stored");

    const { status, loaded, snapshot, forms, problem } = tab.view;
    must(loaded || status === "loading" || status === "unsaved", 5, `${status}, with no draft`);
    if (status === "saved") {
      const heard = this.#heard.get(tab);
      const isStored = equal(snapshot, heard.snapshot) && equal(forms, heard.forms);
      must(isStored, 5, "it says saved, and shows what the server never held");
    }
    for (const { trigger, input } of problem?.undone ?? []) this.#onUndone(trigger, input);
  }

  #afterReply(tab: Tab, reply: Value): void {
    const draft = reply.ok ? reply : reply.current;
    if (draft) {
      must(draft.ownerTag === `tag-of-${tab.owner}`, 2, "a tab was given another owner's draft");
      this.#heard.set(tab, draft);
    }
    if (reply.code === "owner-mismatch") {
      const { loaded, forms, snapshot } = tab.view;
      const isBlank = !loaded && equal(forms, {}) && equal(snapshot, this.#world.machine.initial());
      must(isBlank, 2, "a draft stays on show to someone else");
    }
    if (reply.code === "transport-error") {
      for (const call of this.#calls.values()) call.isLate ||= call.tab === tab;
    }
  }

  #onVerdict(id: string, verdict: Value): void {
    const call = this.#calls.get(id) as Sent;
    call.verdict ??= verdict;
  }

  #onUndone(trigger: string, input: Value): void {
    for (const call of this.#calls.values()) {
      call.isExcused ||= call.trigger === trigger && call.input?.mark === input?.mark;
    }
  }

  afterServing(message: Message, owner: Owner, before: Value, after: Value, answer: Answer): void {
    const { request, tab, asked } = message;
    if (before && after !== before) must(tab.owner === owner, 2, "work landed as someone else");
    if (request.type === "form" && after !== before) {
      for (const field of FIELDS) {
        const [old, kept] = [before, after].map(({ forms }) => forms[request.trigger]?.[field]);
        must(old === kept || !this.#typed.has(old), 4, "typing was overwritten unseen");
      }
    } else if (request.type === "step" && after !== before) {
      this.#onLanding(this.#calls.get(request.step.id) as Sent, before.snapshot);
    } else if (request.type === "decision") {
      const call = this.#calls.get(request.decision.ids[0]) as Sent;
      if (after !== before) {
        must(alike(call.seen, before.snapshot), 1, `${call.trigger} acted on what was not seen`);
        this.afterOutcome(before, after);
      }
      if (answer.code === "declined") {
        const declinedAt = this.#declinedAt.get(owner + asked.body.token) as number;
        must(declinedAt >= call.time, 5, "an old decline was reported as new");
      }
    }
  }

  afterOutcome(before: Value, after: Value): void {
    if (before.token === after.token) return;
    const owner = before.ownerTag.slice("tag-of-".length);
    this.#declinedAt.set(owner + before.token, this.#world.time);
  }

  #onLanding(call: Sent, landedOn: Snapshot): void {
    must(++call.landings === 1, 2, "a step landed twice");
    for (const later of this.#calls.values()) {
      const isOvertaken = later.tab === call.tab && later.time > call.time && later.landings;
      must(!isOvertaken || call.isExcused, 2, "steps landed out of order");
    }
    const { trigger, seen } = call;
    const wasSeen = PAGES.includes(trigger)
      ? this.#hadSeen(call, landedOn.context[trigger])
      : alike(seen, landedOn);
    must(wasSeen, 4, `${trigger} landed on a change that was not seen`);
  }

  /** It also counts if the answer lay under one of the tab's own that then never landed. */
  #hadSeen({ seen, trigger }: Sent, answer: Value): boolean {
    const shown: Value = seen.context[trigger];
    const under = this.#calls.get(shown?.mark);
    return equal(shown, answer) || (!!under && !under.landings && this.#hadSeen(under, answer));
  }

  /** Once every owner has been back, with a network that works. */
  atRest(): void {
    const { routers, browsers } = this.#world;
    for (const { trigger, landings, isExcused } of this.#calls.values()) {
      must(landings || isExcused || DECISIONS.includes(trigger), 2, `${trigger} was lost`);
    }
    for (const [text, { tab, trigger, revision }] of this.#typed) {
      const { forms, formsCleared } = routers[tab.owner as Owner].draft;
      const isStored = FIELDS.some((field) => forms[trigger]?.[field] === text);
      must(isStored || revision < formsCleared[trigger], 2, `the typing ${text} was lost`);
    }
    must(!browsers.some(({ storage }) => storage.size), 2, "stored work was not erased");
  }

  isAtRest(tab: Tab): void {
    const { snapshot, forms } = this.#world.routers[tab.owner as Owner].draft;
    const { view } = tab;
    const isInStep = equal(view.snapshot, snapshot) && equal(view.forms, forms);
    must(view.status === "saved" && isInStep, 5, "a tab never came into step");
  }
}
