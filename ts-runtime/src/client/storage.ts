/** This package's entries in `localStorage`, or in memory where that is blocked or full. */

export const PREFIX = "trax-sm:";

/** Where an entry is kept. One in `memory` outlives a controller, but not the page. */
export type StoragePlace = "device" | "memory";

const memory = new Map<string, string>();

/** Says whether the action succeeded. Even reading `localStorage` throws where it is blocked. */
function tryOnDevice(action: (storage: Storage) => void): boolean {
  try {
    action(globalThis.document.defaultView?.localStorage as Storage);
    return true;
  } catch {
    return false;
  }
}

export function isDeviceUsable(): boolean {
  return tryOnDevice((storage) => {
    storage.setItem(PREFIX, "");
    storage.removeItem(PREFIX);
  });
}

export function keysStartingWith(prefix: string): string[] {
  const keys = [...memory.keys()];
  tryOnDevice((storage) => {
    for (let index = 0; index < storage.length; index++) keys.push(storage.key(index) ?? "");
  });
  return keys.filter((key) => key.startsWith(prefix));
}

/** An entry that is not JSON reads as missing. */
export function read<Entry>(key: string): Entry | undefined {
  let text = memory.get(key);
  tryOnDevice((storage) => {
    text ??= storage.getItem(key) ?? undefined;
  });
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Stores an entry in the preferred place or else in memory, and says where, if anywhere, it went. */
export function write(
  key: string,
  entry: object,
  preferred: StoragePlace,
): StoragePlace | undefined {
  const text = JSON.stringify(entry);
  if (preferred === "device" && tryOnDevice((storage) => storage.setItem(key, text))) {
    memory.delete(key);
    return "device";
  }
  erase(key); // Otherwise the device's older entry would come back after a reload.
  if (!globalThis.document) return undefined; // A server's memory is shared by all of its users.
  memory.set(key, text);
  return "memory";
}

export function erase(key: string): void {
  memory.delete(key);
  tryOnDevice((storage) => storage.removeItem(key));
}
