/** The settings that the server embeds in a page, and loading the machine that they name. */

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
  /** What the server drew in the boxes. */
  boxes: JsonObject;
  /** The stored unfinished typing that the boxes came from, if any. */
  kept: Value;
  /** Null if the page shows a post that could not be stored. */
  draft: { url: string; id: string; ownerTag: string; headers: Record<string, string> } | null;
}

export interface Site {
  machine: Machine;
  locale: Locale;
  /** The time by the server's clock. */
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

/** Returns nothing if the machine cannot be fetched or, during a deploy, is another release's. */
export async function loadSite(settings: Settings): Promise<Site | undefined> {
  const clockOffset = Date.parse(settings.now) - Date.now();
  const reply = await fetch(settings.machineUrl).catch(() => undefined);
  if (!reply?.ok) return undefined;
  const { ir, customHandlers, locale, texts }: MachineFile = await reply.json();
  // Custom handlers exist only in Python. These stand-ins refuse nothing, so the server decides.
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
