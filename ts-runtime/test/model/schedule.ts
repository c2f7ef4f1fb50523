// What people, the network and time can do, and how one schedule of such moves is played.

import fc from "fast-check";
import type { Machine, Snapshot } from "../../src/index.js";
import type { Value } from "../../src/ir/values.js";
import type { Behaviour } from "../support/router.js";
import { type Browser, type Message, OWNERS, type Tab } from "./parts.js";
import { FIELDS, PAGES, type Sent } from "./promises.js";
import { World } from "./world.js";

const FORMS = [...PAGES, "Add"];
const BEHAVIOURS: Behaviour[] = [{}, "declined", "declined", "delivery-failed", "awaiting"];
const [NEXT, PAY] = [3, 1]; // Their places among the triggers of their states.
const EMPTY = { a: "", b: "" };

/** How often each move is made. */
const WEIGHTS = {
  deliver: 16,
  flow: 6,
  serveOnly: 2,
  loseRequest: 1,
  loseReply: 2,
  timeOut: 2,
  duplicate: 1,
  script: 5,
  click: 4,
  doubleClick: 2,
  hold: 2,
  review: 2,
  pay: 3,
  type: 8,
  choose: 1,
  timer: 5,
  focus: 3,
  hide: 1,
  disconnect: 1,
  reload: 2,
  remount: 1,
  signIn: 1,
  settle: 1,
};

type Name = keyof typeof WEIGHTS;
/** A move, the person who makes it, and a number that picks among its options. */
export type Move = [name: Name, person: number, pick: number];

const NAMES = Object.entries(WEIGHTS).flatMap(([name, times]) =>
  Array<Name>(times).fill(name as Name),
);
const PICKS = 60;

/** Each move is drawn as one number, which is several times quicker than drawing its parts. */
export const schedules = fc.array(
  fc.noBias(fc.nat(NAMES.length * 3 * PICKS - 1)).map((drawn): Move => {
    const name = NAMES[Math.floor(drawn / (3 * PICKS))] as Name;
    return [name, drawn % 3, Math.floor(drawn / 3) % PICKS];
  }),
  { maxLength: 60, size: "max" },
);

function oneOf<T>(options: readonly T[], pick: number): T {
  return options[pick % options.length] as T;
}

/** Someone at a tab. Controlled boxes follow the flow, and others keep what they first had. */
class Person {
  tab: Tab;
  readonly #world: World;
  readonly #isControlled: boolean;
  #boxes: Record<string, Value> = {};
  /** What was on screen when the button went down, while it is down. */
  #held: Snapshot | undefined;

  constructor(world: World, browser: Browser, isControlled: boolean) {
    this.#world = world;
    this.#isControlled = isControlled;
    this.tab = world.open(browser);
  }

  leave(life: "closed" | "unmounted"): void {
    this.#world.dispatch(this.tab, { type: life === "closed" ? "hidden" : "unwatched" });
    this.tab.life = life;
    this.tab = this.#world.open(this.tab.browser);
    this.#boxes = {};
    this.#held = undefined;
  }

  #boxesOf(trigger: string): Value {
    const shown = { ...EMPTY, ...this.tab.view.forms[trigger] };
    return this.#isControlled ? shown : (this.#boxes[trigger] ?? shown);
  }

  type(pick: number): void {
    const { tab } = this;
    if (!tab.view.loaded || tab.view.snapshot.state !== "Booking") return;
    const [trigger, field] = [oneOf(FORMS, pick), oneOf(FIELDS, pick)];
    const text = `text-${this.#world.time}`;
    const before = this.#boxesOf(trigger);
    const form = { ...before, [field]: text };
    this.#boxes[trigger] = form;
    this.#world.promises.onTyping(tab, trigger, text, before[field]);
    this.#world.dispatch(tab, { type: "type", id: text, trigger, form, before });
  }

  choose(side: "mine" | "theirs"): void {
    const [clash] = this.tab.view.clashes;
    if (!clash) return;
    this.#world.promises.onChoice(side === "mine" ? clash.theirs : clash.mine);
    this.#world.dispatch(this.tab, { type: "choose", clash, side });
    delete this.#boxes[clash.trigger];
  }

  hold(): void {
    if (!this.tab.view.loaded) return;
    this.#held = this.tab.view.snapshot;
    this.#world.dispatch(this.tab, { type: "pressed" });
  }

  /** With `first`, it is the second click of a double click, whose first took that step. */
  click(pick: number, first?: Sent): Sent | undefined {
    if (!this.#held) this.hold();
    if (first) this.#world.dispatch(this.tab, { type: "repeated" });
    const sent = this.#send(pick, first);
    this.#held = undefined;
    this.#world.dispatch(this.tab, { type: "released" });
    return sent;
  }

  script(pick: number): void {
    if (!this.#held) this.#send(pick);
  }

  #send(pick: number, first?: Sent): Sent | undefined {
    const { tab } = this;
    const { view, clock, state } = tab;
    const { machine, promises } = this.#world;
    if (!view.loaded) return undefined;
    this.#world.time += 1000;
    const { time } = this.#world;
    const trigger = oneOf(machine.triggers(view.snapshot), pick);
    const id = `step-${time}`;
    let input: Value;
    if (FORMS.includes(trigger)) {
      const { a, b } = this.#boxesOf(trigger);
      input = { a, b, mark: id };
      if (trigger === "Add") input.at = new Date(tab.timeHeard).toJSON();
    }
    const seen = this.#held ?? view.snapshot;
    const counts = { requests: 0, landings: 0, isExcused: false, isLate: false };
    const call: Sent = {
      id,
      tab,
      trigger,
      input,
      seen,
      from: view.snapshot.state,
      time,
      ...counts,
    };
    promises.onCall(call);
    const made = { id, replacements: state.replacements, now: clock.now() };
    this.#world.dispatch(tab, { type: "send", ...made, trigger, input, autosave: false });
    promises.afterCall(call, view, first && !first.verdict ? first.from : undefined);
    if (!call.verdict && trigger !== "Add") this.#boxes = {}; // The next page is drawn afresh.
    return call;
  }
}

/** Plays the moves, and then lets everything come to rest. Throws if a promise is broken. */
export function play(machine: Machine, moves: Move[]): World {
  const world = new World(machine);
  Date.now = () => world.time - 3 * 86_400_000;
  const [home, work] = world.browsers;
  const people = [
    new Person(world, home, true),
    new Person(world, home, false),
    new Person(world, work, true),
  ];
  deliverAll(world);
  for (const [name, person, pick] of moves) {
    world.time += 1000;
    move(world, name, oneOf(people, person), pick);
  }
  comeToRest(world, people);
  world.promises.atRest();
  return world;
}

function move(world: World, name: Name, person: Person, pick: number): void {
  const { tab } = person;
  const message = oneOf(world.network, pick) as Message | undefined;
  const serve = (sent: Message) => {
    for (const router of Object.values(world.routers)) router.effect = oneOf(BEHAVIOURS, pick);
    if (!sent.reply) world.serve(sent);
  };
  const moves: Record<Name, () => unknown> = {
    deliver: () => message && [serve(message), world.answer(message)],
    flow: () => deliverAll(world, tab, serve),
    serveOnly: () => message && serve(message),
    loseRequest: () => message && [world.drop(message), world.giveUp(message)],
    loseReply: () => message && [serve(message), world.drop(message), world.giveUp(message)],
    timeOut: () => message && world.giveUp(message),
    duplicate() {
      if (message && !message.reply) world.network.push({ ...message, isAwaited: false });
    },
    script: () => person.script(pick),
    click: () => person.click(pick),
    doubleClick() {
      const first = person.click(pick);
      if (pick % 2) deliverAll(world, tab);
      if (first) person.click(pick >> 2, first);
    },
    hold: () => person.hold(),
    // Without these two, few schedules would get as far as a payment.
    review() {
      deliverAll(world, tab);
      if (tab.view.snapshot.state === "Booking") person.script(NEXT);
      deliverAll(world);
    },
    pay: () => tab.view.snapshot.state === "Review" && person.click(PAY),
    type: () => person.type(pick),
    choose: () => person.choose(pick % 2 ? "mine" : "theirs"),
    timer: () => world.ring(tab, oneOf([...tab.timers], pick)),
    focus: () => world.dispatch(tab, { type: "returned" }),
    hide: () => world.dispatch(tab, { type: "hidden" }),
    disconnect: () => world.dispatch(tab, { type: "disconnected" }),
    reload: () => person.leave("closed"),
    remount: () => person.leave("unmounted"),
    signIn() {
      const [home] = world.browsers;
      home.signedIn = oneOf([...OWNERS, "ada", undefined] as const, pick);
      if (pick % 5) return;
      world.promises.onForgetting(home);
      home.storage.clear();
      for (const each of world.mounted(home)) world.dispatch(each, { type: "disowned" });
    },
    settle: () => world.settle(tab.owner ?? "ada", pick % 2 ? {} : "declined"),
  };
  moves[name]();
}

function deliverAll(world: World, only?: Tab, serve = (sent: Message) => world.serve(sent)): void {
  for (let count = 0; count < 500; count++) {
    const message = world.network.find(({ tab }) => tab === (only ?? tab));
    if (!message) return;
    if (!message.reply) serve(message);
    world.answer(message);
  }
  throw new Error("The requests never end.");
}

/** Each owner comes back to each browser, until its tabs have nothing left to do. */
function comeToRest(world: World, people: Person[]): void {
  for (const router of Object.values(world.routers)) router.effect = {};
  deliverAll(world);
  const [home] = world.browsers;
  for (const owner of OWNERS) {
    if (!world.routers[owner].draft) continue;
    world.settle(owner, {});
    home.signedIn = owner;
    const here = people.filter(({ tab }) => owner === "ada" || tab.browser === home);
    for (const person of here) {
      if ((person.tab.owner ?? owner) !== owner) person.leave("closed");
    }
    for (let round = 0, isBusy = true; isBusy && round < 20; round++) {
      const revision = world.routers[owner].draft.revision;
      for (const person of here) {
        person.choose("mine");
        world.ring(person.tab, "pause");
        world.dispatch(person.tab, { type: "returned" });
        deliverAll(world);
      }
      const isUnsaved = here.some(({ tab }) => tab.view.status !== "saved");
      isBusy = isUnsaved || revision !== world.routers[owner].draft.revision;
    }
    for (const { tab } of here) world.promises.isAtRest(tab);
  }
}
