/**
 * Unsent steps and typing, in the browser's storage.
 *
 * Each controller writes only its own entry, so tabs never race for one. It holds a Web Lock of the
 * same name for as long as it looks after that work, which the browser frees if the tab dies. Any
 * other controller of the same draft and owner may take over an entry whose lock is free. If two
 * ever send the same step, its request id and its token still let it land only once.
 */

import type { Unsent } from "./core/state.js";
import { announce } from "./tabs.js";

const PREFIX = "trax-sm:";
const LIFETIME_MS = 7 * 24 * 60 * 60 * 1000;

interface Entry extends Unsent {
  writtenAt: number;
}

/** What the storage would not take. It outlives a controller, but not the page. */
const memory = new Map<string, string>();

/** Whether the action succeeded. Even reading `localStorage` throws where it is blocked. */
function onDevice(action: (storage: Storage) => void): boolean {
  try {
    action(globalThis.document.defaultView?.localStorage as Storage);
    return true;
  } catch {
    return false;
  }
}

function allKeys(): string[] {
  const keys = [...memory.keys()];
  onDevice((storage) => {
    for (let index = 0; index < storage.length; index++) keys.push(storage.key(index) ?? "");
  });
  return keys.filter((key) => key.startsWith(PREFIX));
}

function read(key: string): Entry | undefined {
  let text = memory.get(key);
  onDevice((storage) => {
    text ??= storage.getItem(key) ?? undefined;
  });
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    return undefined;
  }
}

function erase(key: string): void {
  memory.delete(key);
  onDevice((storage) => storage.removeItem(key));
}

/** Erases the unsent steps and typing of every draft, in every tab. Call it at sign-out. */
export function forgetUnsent(): void {
  for (const key of allKeys()) erase(key);
  announce({ forget: true });
}

/** Erases one person's unsent steps and typing for one draft, and has their open tabs load it. */
export function eraseUnsentOf(
  draft: Record<"url" | "machineId" | "id" | "ownerTag", string>,
): void {
  const draftKey = JSON.stringify([draft.url, draft.machineId, draft.id]);
  const prefix = `${PREFIX}${draftKey}:${draft.ownerTag}:`;
  for (const key of allKeys()) if (key.startsWith(prefix)) erase(key);
  announce({ changed: draftKey, by: "" });
}

/** The outbox of the controller `name`, for the draft that `draftKey` stands for. */
export function createOutbox(
  draftKey: string,
  name: string,
  mayUseDevice: boolean,
  now: () => number,
) {
  const locks = globalThis.navigator?.locks; // A page that is not secure has none.
  const prefixOf = (ownerTag: string) => `${PREFIX}${draftKey}:${ownerTag}:`;
  let written: string | undefined;
  let unlock: (() => void) | undefined;
  let isOnDevice: boolean | undefined;
  let isAttending = true;
  let hasLooked = false;

  function write(ownerTag: string, unsent: Unsent | undefined): void {
    const key = prefixOf(ownerTag) + name;
    written = unsent && key;
    if (!unsent) {
      erase(key);
      return;
    }
    const text = JSON.stringify({ ...unsent, writtenAt: now() });
    isOnDevice = mayUseDevice && onDevice((storage) => storage.setItem(key, text));
    if (isOnDevice) memory.delete(key);
    else {
      erase(key); // Its older typing would come back in place of the newer.
      if (globalThis.document) memory.set(key, text);
      else written = undefined; // A server's memory is shared by all of its users.
    }
  }

  /** Says whether this controller is there to look after its entry. */
  function attend(isThere: boolean): void {
    isAttending = isThere;
    if (written && isThere && locks && !unlock) {
      const held = new Promise<void>((resolve) => {
        unlock = resolve;
      });
      locks.request(written, () => held).catch(() => {}); // Refused where storage is blocked.
    } else if (!written || !isThere) {
      unlock?.();
      unlock = undefined;
    }
  }

  /** Whether the entry has been taken over or erased while this controller was away. */
  function wasTaken(): boolean {
    const isGone = !!written && !isAttending && !read(written);
    if (isGone) written = undefined;
    return isGone;
  }

  /** Gives `take` each entry of this owner that nobody looks after, oldest first. */
  async function takeOver(ownerTag: string, take: (unsent: Unsent) => void): Promise<void> {
    // With no locks an open tab's entry looks abandoned, and two tabs would pass it to and fro.
    if (!locks && hasLooked) return;
    hasLooked = true;
    const keys = allKeys().filter((key) => key.startsWith(prefixOf(ownerTag)) && key !== written);
    const ageOf = (key: string) => read(key)?.writtenAt ?? 0;
    for (const key of keys.sort((a, b) => ageOf(a) - ageOf(b))) {
      const move = () => {
        const entry = read(key);
        erase(key);
        if (entry && !hasExpired(entry, now())) take(entry);
      };
      if (!locks) move();
      else await locks.request(key, { ifAvailable: true }, (lock) => lock && move()).catch(move);
    }
  }

  function place(): "device" | "memory" {
    isOnDevice ??= mayUseDevice && onDevice(probe);
    return isOnDevice ? "device" : "memory";
  }

  return { write, attend, wasTaken, takeOver, place };
}

function probe(storage: Storage): void {
  storage.setItem(PREFIX, "");
  storage.removeItem(PREFIX);
}

/**
 * Both clocks must agree. The device's may have been put right since, and it is all that an entry
 * from before the first reply had to go by.
 */
function hasExpired(entry: Entry | undefined, serverTime: number): boolean {
  return !(entry && Math.min(serverTime, Date.now()) - entry.writtenAt < LIFETIME_MS);
}

/** Erases the expired entries of every draft and owner, since those may never return. */
export function eraseExpired(serverTime: number): void {
  for (const key of allKeys()) if (hasExpired(read(key), serverTime)) erase(key);
}
