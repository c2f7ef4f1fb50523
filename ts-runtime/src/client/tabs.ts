/** News between the controllers of one browser, in this tab and in others. It holds no answers. */

const CHANNEL = "trax-sm";

/** A draft has changed, or else all unsent work is to be forgotten. */
export type News = { changed: string; by: string } | { forget: true };

const listeners = new Set<(news: News) => void>();
let channel: BroadcastChannel | undefined;

/** Outside a browser there are no tabs, and an open channel would keep the process alive. */
function openChannel(): BroadcastChannel | undefined {
  const hasTabs = globalThis.document && globalThis.BroadcastChannel;
  return hasTabs ? new BroadcastChannel(CHANNEL) : undefined;
}

function tellListeners(news: News): void {
  for (const listener of [...listeners]) listener(news);
}

export function announce(news: News): void {
  const sender = channel ?? openChannel();
  sender?.postMessage(news);
  if (sender !== channel) sender?.close();
  tellListeners(news);
}

/** Gives the undo. */
export function watchTabs(listener: (news: News) => void): () => void {
  listeners.add(listener);
  channel ??= openChannel();
  if (channel) channel.onmessage = ({ data }) => tellListeners(data);
  return () => {
    listeners.delete(listener);
    if (listeners.size) return;
    channel?.close();
    channel = undefined;
  };
}
