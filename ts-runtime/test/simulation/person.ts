// Someone at a tab, who types, presses buttons and comes and goes.

import type { Call } from "../../src/client/core/events.js";
import type { Snapshot } from "../../src/index.js";
import type { Value } from "../../src/ir/values.js";
import type { Browser, Tab } from "./parts.js";
import type { Attempt } from "./promises.js";
import { FORMS, newText, textBoxes } from "./texts.js";
import type { World } from "./world.js";

const BUTTON = { id: 1, isButton: true };
const OTHER_BUTTON = { id: 2, isButton: true };
const TILE = { id: 3, isButton: false };

export function oneOf<T>(options: readonly T[], pick: number): T {
  return options[pick % options.length] as T;
}

/** A press whose handler has yet to call, with what it holds from the time of that press. */
interface WaitingHandler {
  seen: Snapshot;
  replacements: number;
  /** The time of the tab's last step before the press. */
  lastStepAt: number;
}

export class Person {
  tab: Tab;
  /** Whether this person's app saves whole snapshots in place of sending triggers. */
  usesAutosave = false;
  readonly #world: World;
  /** Controlled boxes follow the flow's forms. Others keep what was last typed in them. */
  readonly #hasControlledBoxes: boolean;
  #boxes: Record<string, Value> = {};
  /** What was on screen when the button went down, while it is down. */
  #seenAtPress: Snapshot | undefined;
  #waitingHandler: WaitingHandler | undefined;
  #lastStepAt = 0;

  constructor(world: World, browser: Browser, hasControlledBoxes: boolean) {
    this.#world = world;
    this.#hasControlledBoxes = hasControlledBoxes;
    this.tab = world.open(browser);
  }

  /** Ends this tab's controller, and opens another in the same browser. */
  leave(life: "closed" | "unmounted"): void {
    this.#world.dispatch(this.tab, { type: life === "closed" ? "hidden" : "unsubscribed" });
    this.tab.life = life;
    this.#world.promises.onLeaving(this.tab);
    this.tab = this.#world.open(this.tab.browser);
    this.#boxes = {};
    this.#seenAtPress = undefined;
    this.#waitingHandler = undefined;
  }

  #boxesOf(trigger: string): Value {
    const [first, second] = textBoxes(trigger, this.tab.machine.version);
    const shown = { [first]: "", [second]: "", rows: [], ...this.tab.view.forms[trigger] };
    return this.#hasControlledBoxes ? shown : (this.#boxes[trigger] ?? shown);
  }

  type(pick: number): void {
    const trigger = oneOf(FORMS, pick);
    const box = oneOf(textBoxes(trigger, this.tab.machine.version), pick);
    this.#edit(trigger, (_, text) => ({ [box]: text }));
  }

  /** Adds a row to a list, rewrites its last row, or removes its first. */
  editList(pick: number): void {
    const edits = [
      (rows: string[], text: string) => [...rows, text],
      (rows: string[], text: string) => [...rows, text],
      (rows: string[], text: string) => [...rows.slice(0, -1), text],
      (rows: string[]) => rows.slice(1),
    ];
    this.#edit(oneOf(FORMS, pick), ({ rows }, text) => ({ rows: oneOf(edits, pick)(rows, text) }));
  }

  #edit(trigger: string, changes: (boxes: Value, text: string) => object): void {
    const { tab } = this;
    // This app draws its boxes even before the first draft has arrived.
    const hasBoxes = tab.view.loaded || tab.state.ownerTag === undefined;
    if (!hasBoxes || tab.view.snapshot.state !== "Booking") return;
    const id = newText(this.#world.time);
    const before = this.#boxesOf(trigger);
    const form = { ...before, ...changes(before, id) };
    if (tab.view.loaded) this.#boxes[trigger] = form;
    this.#world.promises.onTyping(tab, before, form);
    this.#world.dispatch(tab, { type: "keep-form", id, trigger, form, before, isInHandler: false });
    this.#world.promises.afterTyping(tab, trigger, form, id);
  }

  choose(side: "mine" | "theirs", keepsBothLists = false): void {
    const [clash] = this.tab.view.clashes;
    if (!clash) return;
    const isBoth = keepsBothLists && Array.isArray(clash.mine) && Array.isArray(clash.theirs);
    if (!isBoth) this.#world.promises.onChoice(clash, side);
    this.#world.dispatch(this.tab, { type: "choose", clash, side: isBoth ? "both" : side });
    delete this.#boxes[clash.trigger];
  }

  /** Puts the mouse button down, and leaves it there. */
  hold(control = BUTTON): void {
    if (!this.tab.view.loaded) return;
    this.#seenAtPress = this.tab.view.snapshot;
    this.#world.dispatch(this.tab, { type: "pressed", control });
  }

  /** With `first`, this is the second click of a double click, whose first made that attempt. */
  click(pick: number, first?: Attempt): Attempt | undefined {
    return this.#press(first !== undefined, () => this.#send(pick, { first }));
  }

  discard(): void {
    this.#press(false, () => {
      if (!this.tab.view.loaded) return;
      const [, call] = this.#begin("discard", {});
      this.#world.dispatch(this.tab, { type: "discard", ...call });
    });
  }

  script(pick: number): void {
    if (!this.#seenAtPress) this.#send(pick);
  }

  /** Clicks a button that has nothing to do with the flow. */
  clickElsewhere(): void {
    if (this.#seenAtPress) return;
    this.#world.dispatch(this.tab, { type: "pressed", control: OTHER_BUTTON });
    this.#world.dispatch(this.tab, { type: "released" });
  }

  /** Clicks something whose handler waits, as for a card's token, until `resumeHandler`. */
  clickAndWait(isButton: boolean): void {
    if (this.#seenAtPress || this.#waitingHandler || !this.tab.view.loaded) return;
    const { view, state } = this.tab;
    const lastStepAt = this.#lastStepAt;
    this.#waitingHandler = { seen: view.snapshot, replacements: state.replacements, lastStepAt };
    this.hold(isButton ? BUTTON : TILE);
    this.#press(false, () => {});
  }

  /** The waiting handler pays: on the flow that it began with, by a bare `send`, or on the latest. */
  resumeHandler(pick: number, way: number): void {
    const handler = this.#waitingHandler;
    this.#waitingHandler = undefined;
    // The promise is about changes from elsewhere, and not about this person's own later calls.
    if (handler?.lastStepAt !== this.#lastStepAt || this.tab.view.snapshot.state !== "Review")
      return;
    const replacements = oneOf([handler.replacements, undefined, this.tab.state.replacements], way);
    this.#send(pick, { late: { seen: handler.seen, replacements } });
  }

  #press<T>(isRepeat: boolean, handle: () => T): T {
    if (!this.#seenAtPress) this.hold();
    if (isRepeat) this.#world.dispatch(this.tab, { type: "repeated" });
    const result = handle();
    this.#seenAtPress = undefined;
    this.#world.dispatch(this.tab, { type: "released" });
    return result;
  }

  #send(pick: number, how: HowCalled = {}): Attempt | undefined {
    const { tab } = this;
    const { view, machine } = tab;
    if (!view.loaded) return undefined;
    const trigger = oneOf(machine.triggers(view.snapshot), pick);
    const [attempt, call] = this.#begin(trigger, how);
    const { input } = attempt;
    const autosave = this.usesAutosave;
    this.#world.dispatch(tab, { type: "send", ...call, trigger, input, autosave });

    const { first } = how;
    this.#world.promises.afterCall(attempt, view, first && !first.verdict ? first.from : undefined);
    if (!attempt.verdict && trigger !== "Add") this.#boxes = {}; // The next page is drawn afresh.
    return attempt;
  }

  /** Tells the judge of a call that is about to be made, and gives what the client is told of it. */
  #begin(trigger: string, { late }: HowCalled): [Attempt, Call] {
    const { tab } = this;
    this.#world.time += 1000;
    this.#lastStepAt = this.#world.time;
    const id = `step-${this.#world.time}`;
    const seen = late?.seen ?? this.#seenAtPress ?? tab.view.snapshot;
    const input = FORMS.includes(trigger) ? this.#inputOf(trigger, id) : undefined;
    const call = {
      id,
      now: tab.clock.now(),
      isInHandler: !late && this.#seenAtPress !== undefined,
      replacements: late ? late.replacements : tab.state.replacements,
    };
    const { isInHandler } = call;
    return [this.#world.promises.onCall({ id, tab, trigger, input, seen, isInHandler }), call];
  }

  #inputOf(trigger: string, mark: string): Value {
    const boxes = this.#boxesOf(trigger);
    const names = [...textBoxes(trigger, this.tab.machine.version), "rows"];
    const input = { ...Object.fromEntries(names.map((name) => [name, boxes[name]])), mark };
    return trigger === "Add" ? { ...input, at: new Date(this.tab.timeHeard).toJSON() } : input;
  }
}

interface HowCalled {
  /** The attempt that the first click made, if this is the second click of a double click. */
  first?: Attempt | undefined;
  /** What a handler that has waited saw at its press, and the flow that it calls. */
  late?: { seen: Snapshot; replacements: number | undefined };
}
