/** What the server tells the script: a page's own settings, and the machine with its words. */

import { translated } from "../src/engine/wording/locales.js";
import { filled } from "../src/engine/wording/templates.js";
import { type Locale, type Machine, machineFromIr } from "../src/index.js";
import type { JsonObject, Value } from "../src/ir/values.js";
import type { Template } from "../src/ir/wording.js";

export interface Settings {
  machineUrl: string;
  schemaHash: string;
  now: string;
  question: Question | null;
  /** The draft that this page shows, if it has been submitted. */
  submitted: { url: string; machineId: string; id: string; ownerTag: string } | null;
}

export interface Question {
  page: string;
  /** What the server drew in the boxes, and the stored form that it took that from, if any. */
  boxes: JsonObject;
  kept: Value;
  /** Null if the page shows a post that could not be stored. */
  draft: { url: string; id: string; ownerTag: string; headers: Record<string, string> } | null;
}

export interface Site {
  machine: Machine;
  locale: Locale;
  /** By the server's clock. */
  now(): Date;
  /** One of the pages' own texts. `limit` picks its plural. */
  say(key: string, limit?: number): string;
}

interface MachineFile {
  ir: object;
  customHandlers: string[];
  locale: Locale;
  texts: Record<string, Template>;
}

/** Gives nothing if the machine cannot be fetched or, during a deploy, is another release's. */
export async function loadSite(settings: Settings): Promise<Site | undefined> {
  const clockOffset = Date.parse(settings.now) - Date.now();
  const reply = await fetch(settings.machineUrl).catch(() => undefined);
  if (!reply?.ok) return undefined;
  const { ir, customHandlers, locale, texts }: MachineFile = await reply.json();
  // Custom handlers are only in Python. These refuse nothing, so the server decides.
  const machine = machineFromIr(ir, {
    customGuards: Object.fromEntries(customHandlers.map((name) => [name, () => true])),
    customReducers: Object.fromEntries(customHandlers.map((name) => [name, (same) => same])),
  });
  if (machine.schemaHash !== settings.schemaHash) return undefined;
  return {
    machine,
    locale,
    now: () => new Date(Date.now() + clockOffset),
    say: (key, limit) =>
      filled(translated(texts[key] ?? key, locale, limit), { limit: String(limit) }),
  };
}
