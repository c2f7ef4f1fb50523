// What people, the network and time can do, and how one schedule of such moves is played.

import fc from "fast-check";
import type { Machine } from "../../src/index.js";
import type { Behaviour } from "../support/router.js";
import { type Browser, type Message, OWNERS, type Tab } from "./parts.js";
import { oneOf, Person } from "./person.js";
import { World } from "./world.js";

const BEHAVIOURS: Behaviour[] = [{}, "declined", "declined", "delivery-failed", "awaiting"];
const [NEXT, PAY] = [3, 1]; // Their places among the triggers of their states.

/** How often each move is made. */
const WEIGHTS = {
  deliver: 16,
  deliverAllOfTab: 6,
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
  payAfterWaiting: 2,
  resumeHandler: 2,
  discard: 1,
  switchAutosave: 1,
  type: 7,
  editList: 4,
  choose: 2,
  timer: 5,
  focus: 3,
  hide: 1,
  disconnect: 1,
  reload: 2,
  remount: 1,
  signIn: 1,
  settle: 1,
  deploy: 1,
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

/** Plays the moves, and then lets everything come to rest. Throws if a promise is broken. */
export function play(releases: [Machine, Machine], moves: Move[]): World {
  const world = new World(releases);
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
  world.promises.checkAtRest();
  return world;
}

function move(world: World, name: Name, person: Person, pick: number): void {
  const { tab } = person;
  const isInReview = tab.view.snapshot.state === "Review";

  function serve(message: Message): void {
    for (const router of Object.values(world.routers)) router.effect = oneOf(BEHAVIOURS, pick);
    if (!message.reply) world.serve(message);
  }
  /** A move that acts on one of the messages that are under way, if there are any. */
  const onMessage = (act: (message: Message) => void) => () => {
    if (world.network.length) act(oneOf(world.network, pick));
  };

  const moves: Record<Name, () => unknown> = {
    deliver: onMessage((message) => {
      serve(message);
      world.answer(message);
    }),
    deliverAllOfTab: () => deliverAll(world, tab, serve),
    serveOnly: onMessage(serve),
    loseRequest: onMessage((message) => {
      world.drop(message);
      world.giveUp(message);
    }),
    loseReply: onMessage((message) => {
      serve(message);
      world.drop(message);
      world.giveUp(message);
    }),
    timeOut: onMessage((message) => world.giveUp(message)),
    duplicate: onMessage((message) => {
      if (!message.reply) world.network.push({ ...message, isAwaited: false });
    }),
    script: () => person.script(pick),
    click: () => person.click(pick),
    doubleClick() {
      const first = person.click(pick);
      if (pick % 2) deliverAll(world, tab);
      if (first) person.click(Math.floor(pick / 4), first);
    },
    hold: () => person.hold(),
    // Without these two moves, few schedules would get as far as a payment.
    review() {
      deliverAll(world, tab);
      if (tab.view.snapshot.state === "Booking") person.script(NEXT);
      deliverAll(world);
    },
    pay: () => isInReview && person.click(PAY),
    payAfterWaiting: () => isInReview && person.clickAndWait(pick % 2 === 0),
    resumeHandler() {
      if (pick % 3) person.clickElsewhere();
      person.resumeHandler(PAY, Math.floor(pick / 3));
    },
    discard: () => person.discard(),
    switchAutosave() {
      person.usesAutosave = !person.usesAutosave;
    },
    type: () => person.type(pick),
    editList: () => person.editList(pick),
    choose: () => person.choose(pick % 2 ? "mine" : "theirs", pick % 3 === 0),
    timer: () => world.ring(tab, oneOf([...tab.timers], pick)),
    focus: () => world.dispatch(tab, { type: "returned" }),
    hide: () => world.dispatch(tab, { type: "hidden" }),
    disconnect: () => world.dispatch(tab, { type: "disconnected" }),
    reload: () => person.leave("closed"),
    remount: () => person.leave("unmounted"),
    signIn() {
      const [home] = world.browsers;
      home.signedIn = oneOf([...OWNERS, "ada", undefined] as const, pick);
      if (pick % 5 === 0) forgetUnsent(world, home);
    },
    settle: () => world.settle(tab.owner ?? "ada", pick % 2 ? {} : "declined"),
    deploy: () => pick % 2 && world.deploy(),
  };
  moves[name]();
}

function forgetUnsent(world: World, browser: Browser): void {
  world.promises.onForgetting(browser);
  browser.storage.clear();
  for (const tab of world.mounted(browser)) world.dispatch(tab, { type: "work-removed" });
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
    if (!world.tabs.some((tab) => tab.owner === owner)) continue;
    world.settle(owner, {});
    home.signedIn = owner;
    const here = people.filter(({ tab }) => owner === "ada" || tab.browser === home);
    for (const person of here) {
      const { tab } = person;
      const isGone = !world.routers[owner].draft; // Only a page that is opened starts a draft.
      const needsReload = (tab.owner ?? owner) !== owner || tab.machine !== world.machine || isGone;
      if (needsReload) person.leave("closed");
    }
    deliverAll(world);
    for (let round = 0, isBusy = true; isBusy && round < 20; round++) {
      const revision = world.routers[owner].draft?.revision;
      for (const person of here) {
        person.choose("mine");
        world.ring(person.tab, "typing-paused");
        world.dispatch(person.tab, { type: "returned" });
        deliverAll(world);
      }
      const isUnsaved = here.some(({ tab }) => tab.view.status !== "saved");
      isBusy = isUnsaved || revision !== world.routers[owner].draft?.revision;
    }
    for (const { tab } of here) world.promises.checkTabAtRest(tab);
  }
}
