/** The page is in the URL, as in `#loan/first/address`, so the browser's Back and a reload work. */

import { useSyncExternalStore } from "react";

function watchHash(listener: () => void) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

export type Route = (string | undefined)[];

/** The parts of the URL's hash. Only the root calls this, so no page sees another page's route. */
export function useRoute(): Route {
  const hash = useSyncExternalStore(watchHash, () => location.hash);
  return hash.slice(1).split("/");
}

/** Ids, pages and cursors are all safe in a URL as they are. */
export function hrefOf(...parts: string[]): string {
  return `#${parts.join("/")}`;
}
