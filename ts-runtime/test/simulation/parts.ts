// What the simulated world is made of: people, browsers, tabs and messages.

import type { createClock } from "../../src/client/clock.js";
import type { Timer } from "../../src/client/core/events.js";
import type { viewOf } from "../../src/client/core/selectors.js";
import type { Request, State, Unsent } from "../../src/client/core/state.js";
import type { Reply } from "../../src/client/http.js";
import type { Machine } from "../../src/index.js";
import type { Asked, Router } from "../support/router.js";

export const OWNERS = ["ada", "bo"] as const;
export type Owner = (typeof OWNERS)[number];

export interface Browser {
  signedIn: Owner | undefined;
  /** The outbox of each controller that has one, oldest first. */
  storage: Map<Tab, { ownerTag: string; unsent: Unsent }>;
}

/** One controller's life. An `unmounted` one goes on sending, and a `closed` one is gone. */
export interface Tab {
  life: "mounted" | "unmounted" | "closed";
  browser: Browser;
  /** The release that was live when it was opened, and who was signed in then. */
  machine: Machine;
  openedBy: Owner | undefined;
  /** Who was signed in when its first draft was served. */
  owner?: Owner;
  state: State;
  view: ReturnType<typeof viewOf>;
  clock: ReturnType<typeof createClock>;
  /** The server's time in its last reply. */
  timeHeard: number;
  timers: Set<Timer>;
  isInOutbox: boolean;
}

/** A request on its way, and then its reply. Unless it `isAwaited`, its tab has given up on it. */
export interface Message {
  tab: Tab;
  request: Request;
  asked: Asked;
  cookie: Owner | undefined;
  isAwaited: boolean;
  reply?: { body: Reply; time: number };
}

/** The part of the world that the promises are judged by. */
export interface ObservedWorld {
  readonly time: number;
  readonly machine: Machine;
  readonly routers: Record<Owner, Router>;
  readonly browsers: Browser[];
}
