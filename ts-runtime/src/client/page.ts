/** Watches the browser for the page being hidden, closed, shown again or cut off from the network. */

import type { Value } from "../ir/values.js";

export type PageEvent = "hidden" | "closing" | "returned" | "disconnected";

export function isHidden(): boolean {
  return !!globalThis.document?.hidden;
}

/** Returns a function that stops watching. */
export function watchPage(notify: (event: PageEvent) => void): () => void {
  const onVisibility = () => notify(isHidden() ? "hidden" : "returned");
  return listenOnWindow({
    visibilitychange: onVisibility, // It is fired at the document, and bubbles.
    focus: onVisibility,
    pageshow({ persisted }: PageTransitionEvent) {
      if (persisted) notify("returned");
    },
    pagehide: () => notify("closing"),
    online: () => notify("returned"),
    offline: () => notify("disconnected"),
  });
}

/** Adds listeners by event type, if there is a window. Returns a function that removes them. */
export function listenOnWindow(
  byType: Record<string, (event: Value) => void>,
  options: EventListenerOptions = {},
): () => void {
  const listeners = Object.entries(byType);
  for (const [type, listener] of listeners) globalThis.addEventListener?.(type, listener, options);
  return () => {
    for (const [type, listener] of listeners) {
      globalThis.removeEventListener?.(type, listener, options);
    }
  };
}
