/** The server's time as this device knows it, and the timers that a controller starts by name. */

export function createClock() {
  const timers = new Map<string, ReturnType<typeof setTimeout>>();
  let offset = 0;

  return {
    now: () => Date.now() + offset,
    /** Sets the clock from a reply. It is then slow by the time that the reply took to arrive. */
    set(serverTime: number): void {
      offset = serverTime - Date.now();
    },
    /** Starts a timer, in place of any running timer of the same name. */
    startTimer(name: string, milliseconds: number, onExpiry: () => void): void {
      clearTimeout(timers.get(name));
      timers.set(name, setTimeout(onExpiry, milliseconds));
    },
  };
}
