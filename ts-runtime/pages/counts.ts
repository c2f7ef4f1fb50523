/** Keeps each count of words or characters up to date. */

import { split } from "../src/engine/text.js";
import type { Site } from "./site.js";

const QUIET_MS = 1000; // A screen reader says the count once the typing pauses, not at each key.

export function watchCounts(site: Site): void {
  const spoken = document.body.appendChild(document.createElement("p"));
  spoken.className = "unseen";
  spoken.setAttribute("aria-live", "polite");
  let speaking: ReturnType<typeof setTimeout> | undefined;

  document.addEventListener("input", ({ target }) => {
    const count = document.getElementById(`${(target as Element).id}-count`);
    if (!count) return;
    showCounts(site);
    clearTimeout(speaking);
    speaking = setTimeout(() => spoken.replaceChildren(count.textContent), QUIET_MS);
  });
  showCounts(site);
}

export function showCounts({ say }: Site): void {
  for (const count of document.querySelectorAll<HTMLElement>(".count")) {
    const { unit, limit, box = "" } = count.dataset;
    const { value } = document.getElementById(box) as HTMLTextAreaElement;
    const used = unit === "words" ? split(value, null, -1).length : [...value.trim()].length;
    const left = Number(limit) - used;
    const key = left < 0 ? "over" : used ? "left" : "limit";
    count.textContent = say(`${unit}.${key}`, Math.abs(left));
    count.classList.toggle("over", left < 0);
  }
}
