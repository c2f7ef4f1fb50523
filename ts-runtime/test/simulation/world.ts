// Tabs that run the real reducer, a stand-in for the router, and a network that does its worst.
// Nothing happens by itself: each delivery and each timer is a move in the schedule.

import { createClock } from "../../src/client/clock.js";
import type { Event, Timer } from "../../src/client/core/events.js";
import { reduce } from "../../src/client/core/reducer.js";
import { OFFLINE } from "../../src/client/core/refusals.js";
import { hasViewChanged, unsentOf, viewOf } from "../../src/client/core/selectors.js";
import { initialState, type Request } from "../../src/client/core/state.js";
import { type Client, clientOver } from "../../src/client/http.js";
import { sendRequest } from "../../src/client/routes.js";
import { programOf } from "../../src/engine/program.js";
import { rejected } from "../../src/engine/results.js";
import type { Machine } from "../../src/index.js";
import type { Value } from "../../src/ir/values.js";
import { type Answer, Router } from "../support/router.js";
import type { Browser, Message, Owner, Tab } from "./parts.js";
import { Promises } from "./promises.js";

export class World {
  /** The server's time. Every device's clock is three days behind it. */
  time = Date.UTC(2030, 0, 1);
  readonly routers: Record<Owner, Router>;
  readonly browsers: [Browser, Browser] = [newBrowser(), newBrowser()];
  readonly tabs: Tab[] = [];
  readonly network: Message[] = [];
  readonly promises = new Promises(this);
  /** What the routers were asked, and what they answered. */
  readonly transcript: Value[] = [];
  /** The release that is live. */
  machine: Machine;
  readonly #nextRelease: Machine;

  constructor([machine, nextRelease]: [Machine, Machine]) {
    this.machine = machine;
    this.#nextRelease = nextRelease;
    this.routers = { ada: new Router(machine, "ada"), bo: new Router(machine, "bo") };
    for (const router of Object.values(this.routers)) {
      router.now = () => this.time;
      router.effect = {};
    }
  }

  open(browser: Browser): Tab {
    const state = initialState(programOf(this.machine), { isLocal: false });
    const tab: Tab = {
      life: "mounted",
      browser,
      machine: this.machine,
      openedBy: browser.signedIn,
      state,
      view: viewOf(state),
      clock: createClock(),
      timeHeard: 0,
      timers: new Set(),
      isInOutbox: false,
    };
    this.tabs.push(tab);
    this.dispatch(tab, { type: "subscribed" });
    return tab;
  }

  dispatch(tab: Tab, event: Event): void {
    if (tab.life === "closed") return;
    const { storage } = tab.browser;
    if (tab.isInOutbox && !storage.has(tab)) {
      tab.isInOutbox = false;
      this.dispatch(tab, { type: "work-removed" });
    }
    const { state: before, view } = tab;
    const [state, commands] = reduce(before, event);
    tab.state = state;
    if (hasViewChanged(before, state)) tab.view = viewOf(state);

    const { ownerTag } = state;
    const unsent = ownerTag === undefined ? undefined : unsentOf(state);
    tab.isInOutbox = !!unsent;
    if (unsent && ownerTag) storage.set(tab, { ownerTag, unsent });
    else storage.delete(tab);

    this.promises.afterEvent(tab, event, commands, view);
    for (const command of commands) {
      if (command.type === "timer") tab.timers.add(command.timer);
      else if (command.type === "request") this.#post(tab, command.request, true);
      else if (command.type === "flush") this.#post(tab, command.request, false);
      else if (command.type === "announce") {
        for (const other of this.mounted(tab.browser)) {
          if (other !== tab) this.dispatch(other, { type: "changed-elsewhere" });
        }
      }
    }
  }

  mounted(browser?: Browser): Tab[] {
    return this.tabs.filter(
      (tab) => tab.life === "mounted" && (browser ?? tab.browser) === tab.browser,
    );
  }

  ring(tab: Tab, timer: Timer): void {
    if (tab.timers.delete(timer)) this.dispatch(tab, { type: "timer", timer });
  }

  #post(tab: Tab, request: Request, isAwaited: boolean): void {
    const client: Client = clientOver((method, [, ...path], content = {}): Value => {
      const query = { ...content.query, ownerTag: tab.state.ownerTag };
      const schemaHash = content.isForAnyRelease ? undefined : tab.machine.schemaHash;
      const asked = { method, path, query, body: content.json, schemaHash };
      this.network.push({ tab, request, asked, cookie: tab.browser.signedIn, isAwaited });
    });
    sendRequest(client, "draft", request);
  }

  /** The request reaches the server. */
  serve(message: Message): void {
    const { cookie, asked } = message;
    let answer: Answer = { code: "unauthenticated" };
    if (cookie) {
      const router = this.routers[cookie];
      const before = router.draft;
      const { effect } = router;
      answer = router.serve(asked);
      this.transcript.push({ owner: cookie, time: this.time, effect, asked, answer });
      this.promises.afterServing(message, cookie, before, router.draft, answer);
    }
    const { code, issues, draft } = answer;
    const current = draft ? { ...draft, ok: true } : null;
    const body = code ? { ...rejected(code, "From the server.", issues), current } : current;
    message.reply = { body, time: this.time };
  }

  /** The reply reaches the tab, if that still waits for it. */
  answer(message: Message): void {
    const { tab, reply, request, isAwaited, cookie } = message;
    this.drop(message);
    if (!isAwaited || !reply || tab.life === "closed") return;
    const { body, time } = reply;
    tab.clock.set(time);
    tab.timeHeard = time;
    if (body.ok && cookie) tab.owner ??= cookie;
    if (body.ok && (request.type === "start" || request.type === "load")) {
      this.#takeOver(tab, body.ownerTag);
    }
    this.dispatch(tab, { type: "reply", reply: body });
  }

  /** The tab gives up on a request, which may be anywhere on its way. */
  giveUp(message: Message): void {
    if (!message.isAwaited) return;
    message.isAwaited = false;
    this.dispatch(message.tab, { type: "reply", reply: { ...OFFLINE, current: null } });
  }

  drop(message: Message): void {
    this.network.splice(this.network.indexOf(message), 1);
  }

  #takeOver(tab: Tab, ownerTag: string): void {
    const { storage } = tab.browser;
    for (const [other, entry] of [...storage]) {
      if (other === tab || other.life === "mounted" || entry.ownerTag !== ownerTag) continue;
      if (entry.unsent.version > tab.machine.version) continue;
      storage.delete(other);
      const unsent = JSON.parse(JSON.stringify(entry.unsent));
      this.dispatch(tab, { type: "work-found", ownerTag, unsent });
    }
  }

  /** Makes the second release live. Tabs that are open go on running the first. */
  deploy(): void {
    const routers = Object.values(this.routers);
    if (this.machine === this.#nextRelease || routers.some(({ draft }) => draft?.pending)) return;
    this.machine = this.#nextRelease;
    for (const router of routers) router.deploy(this.machine);
    this.transcript.push({ deploys: true });
  }

  /** Records the outcome of the owner's pending effect, as a webhook or the worker does. */
  settle(owner: Owner, outcome: object | "declined"): void {
    const router = this.routers[owner];
    if (!router.draft?.pending) return;
    const before = router.draft;
    router.settle(outcome);
    this.transcript.push({ owner, time: this.time, outcome });
    this.promises.afterOutcome(before, router.draft);
  }
}

function newBrowser(): Browser {
  return { signedIn: "ada", storage: new Map() };
}
