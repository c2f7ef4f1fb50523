/** The server's time, and the timers that a controller asks for by name. */

export function createClock() {
  const timers = new Map<string, ReturnType<typeof setTimeout>>();
  let offset = 0;

  return {
    now: () => Date.now() + offset,
    /** Sets the clock by a reply. It is then behind by the time that the reply took to arrive. */
    set(serverTime: number): void {
      offset = serverTime - Date.now();
    },
    /** Replaces any running timer of the same name. */
    start(name: string, milliseconds: number, ring: () => void): void {
      clearTimeout(timers.get(name));
      timers.set(name, setTimeout(ring, milliseconds));
    },
  };
}
