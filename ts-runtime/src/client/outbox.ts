/**
 * The outbox, where unsent steps and typing wait through a reload or a closed tab.
 *
 * Each controller writes only its own entry, so tabs never race to write one. While it looks after
 * that work it holds a Web Lock of the entry's name, which the browser frees if the tab dies. Any
 * other controller of the same draft and owner may take over an entry whose lock is free. If two
 * ever send the same step, its request id and its token still let it land only once.
 */

import type { Unsent } from "./core/state.js";
import {
  erase,
  isDeviceUsable,
  keysStartingWith,
  PREFIX,
  read,
  type StoragePlace,
  write,
} from "./storage.js";
import { announce } from "./tabs.js";

const LIFETIME_MS = 7 * 24 * 60 * 60 * 1000;

interface Entry extends Unsent {
  writtenAt: number;
}

/** Names one draft among all that this browser may know. */
export function draftKeyOf(url: string, machineId: string, id: string): string {
  return JSON.stringify([url, machineId, id]);
}

function prefixOf(draftKey: string, ownerTag: string): string {
  return `${PREFIX}${draftKey}:${ownerTag}:`;
}

/** Erases the unsent steps and typing of every draft, in every tab. Call it at sign-out. */
export function forgetUnsent(): void {
  for (const key of keysStartingWith(PREFIX)) erase(key);
  announce({ forget: true });
}

/** Erases one owner's unsent work for one draft, and has the open tabs load that draft again. */
export function eraseUnsentOf(draft: Record<"url" | "machineId" | "id" | "ownerTag", string>) {
  const draftKey = draftKeyOf(draft.url, draft.machineId, draft.id);
  for (const key of keysStartingWith(prefixOf(draftKey, draft.ownerTag))) erase(key);
  announce({ changed: draftKey, by: "" });
}

/** Erases the expired entries of every draft and owner, since those may never be opened again. */
export function eraseExpired(serverTime: number): void {
  for (const key of keysStartingWith(PREFIX)) {
    if (hasExpired(read(key), serverTime)) erase(key);
  }
}

/**
 * Both clocks must agree that an entry has expired. One that was written before the first reply has
 * the device's time, and that clock may have been put right since.
 */
function hasExpired(entry: Entry | undefined, serverTime: number): boolean {
  if (!entry) return true;
  const isFresh = Math.min(serverTime, Date.now()) - entry.writtenAt < LIFETIME_MS;
  return !isFresh; // An entry with no readable time has expired too.
}

interface OutboxSettings {
  draftKey: string;
  controllerId: string;
  /** The version of the machine that this tab runs. */
  version: number;
  preferredPlace: StoragePlace;
  now(): number;
}

export function createOutbox(settings: OutboxSettings) {
  const { draftKey, controllerId, version, preferredPlace, now } = settings;
  const locks = globalThis.navigator?.locks; // A page that is not secure has none.
  /** The key of this controller's entry, while it has one. */
  let ownKey: string | undefined;
  let lastPlace: StoragePlace | undefined;
  let releaseLock: (() => void) | undefined;
  let isPresent = true;
  let hasSearched = false;

  /** Replaces this controller's entry, or erases it if there is no unsent work. */
  function store(ownerTag: string, unsent: Unsent | undefined): void {
    const key = prefixOf(draftKey, ownerTag) + controllerId;
    if (unsent) {
      const place = write(key, { ...unsent, writtenAt: now() }, preferredPlace);
      ownKey = place ? key : undefined;
      lastPlace = place ?? "memory";
    } else {
      erase(key);
      ownKey = undefined;
    }
  }

  /** Says whether this controller is there to look after its entry, and so holds or frees its lock. */
  function setPresent(present: boolean): void {
    isPresent = present;
    if (!ownKey || !present) {
      releaseLock?.();
      releaseLock = undefined;
    } else if (locks && !releaseLock) {
      const held = new Promise<void>((resolve) => {
        releaseLock = resolve;
      });
      locks.request(ownKey, () => held).catch(() => {}); // Locks are refused where storage is.
    }
  }

  /** Whether the entry was taken over or erased while this controller was away. It says so once. */
  function wasEntryRemoved(): boolean {
    const isGone = ownKey !== undefined && !isPresent && !read(ownKey);
    if (isGone) ownKey = undefined;
    return isGone;
  }

  /** Removes each entry of this owner that nobody looks after, oldest first, and passes it on. */
  async function takeOver(ownerTag: string, onFound: (unsent: Unsent) => void): Promise<void> {
    // With no locks an open tab's entry looks abandoned, and two tabs would pass it to and fro.
    if (!locks && hasSearched) return;
    hasSearched = true;

    function take(key: string): void {
      const entry = read<Entry>(key);
      if (entry && entry.version > version) return; // Only a newer release knows its questions.
      erase(key);
      if (entry && !hasExpired(entry, now())) onFound(entry);
    }

    const writtenAt = (key: string) => read<Entry>(key)?.writtenAt ?? 0;
    const keys = keysStartingWith(prefixOf(draftKey, ownerTag)).filter((key) => key !== ownKey);
    for (const key of keys.sort((a, b) => writtenAt(a) - writtenAt(b))) {
      if (!locks) take(key);
      else {
        await locks
          .request(key, { ifAvailable: true }, (lock) => lock && take(key))
          .catch(() => take(key));
      }
    }
  }

  /** Where this controller's work waits, or would wait if it had any. */
  function place(): StoragePlace {
    lastPlace ??= preferredPlace === "device" && isDeviceUsable() ? "device" : "memory";
    return lastPlace;
  }

  return { store, setPresent, wasEntryRemoved, takeOver, place };
}
