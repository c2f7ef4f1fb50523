// What the simulated world is made of: people, browsers, tabs and messages.

import type { createClock } from "../../src/client/clock.js";
import type { standingOf } from "../../src/client/core/standing.js";
import type { Request, State, Timer, Unsent } from "../../src/client/core/state.js";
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
  /** Who was signed in when its first draft was served. */
  owner?: Owner;
  state: State;
  view: ReturnType<typeof standingOf>;
  clock: ReturnType<typeof createClock>;
  /** The server's time in its last reply. */
  timeHeard: number;
  timers: Set<Timer>;
  isInOutbox: boolean;
}

/** A request on its way, and then its reply. With no `isAwaited`, its tab has given up on it. */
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
