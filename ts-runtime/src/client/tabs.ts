/** Messages between the controllers of one browser, in this tab and others. They hold no answers. */

const CHANNEL = "trax-sm";

/** The controller named `by` has changed a draft, or else all unsent work is to be forgotten. */
export type TabMessage = { changed: string; by: string } | { forget: true };

const listeners = new Set<(message: TabMessage) => void>();
let channel: BroadcastChannel | undefined;

/** Outside a browser there are no tabs, and an open channel would keep the process alive. */
function openChannel(): BroadcastChannel | undefined {
  const hasTabs = globalThis.document && globalThis.BroadcastChannel;
  return hasTabs ? new BroadcastChannel(CHANNEL) : undefined;
}

function notifyListeners(message: TabMessage): void {
  for (const listener of [...listeners]) listener(message);
}

export function announce(message: TabMessage): void {
  const sender = channel ?? openChannel();
  sender?.postMessage(message);
  if (sender !== channel) sender?.close();
  notifyListeners(message); // A channel does not deliver to the tab that posted on it.
}

/** Returns a function that stops watching. */
export function watchTabs(listener: (message: TabMessage) => void): () => void {
  listeners.add(listener);
  channel ??= openChannel();
  if (channel) channel.onmessage = ({ data }) => notifyListeners(data);
  return () => {
    listeners.delete(listener);
    if (listeners.size) return;
    channel?.close();
    channel = undefined;
  };
}
