/**
 * The script of `trax_sm.pages`. Every page works without it.
 *
 * It counts words, shows errors without a request, and keeps what is typed. Answers are still
 * posted by the browser, and judged by the server. `make script` bundles it.
 */

import { eraseUnsentOf } from "../src/client/outbox.js";
import { watchCounts } from "./counts.js";
import { enhanceQuestion } from "./question.js";
import { loadSite, type Settings } from "./site.js";

const written = document.getElementById("settings")?.textContent;
const settings: Settings | null = written ? JSON.parse(written) : null;

// Typing that never reached the server is of no more use, and the computer may be a shared one.
if (settings?.submitted) eraseUnsentOf(settings.submitted);

const printButton = document.getElementById("print");
printButton?.addEventListener("click", () => print());
printButton?.removeAttribute("hidden");

const form = document.querySelector<HTMLFormElement>("form#question");
if (settings && (form || document.querySelector(".count"))) {
  const site = await loadSite(settings);
  if (site) watchCounts(site);
  if (site && form && settings.question) enhanceQuestion(site, form, settings.question);
}
