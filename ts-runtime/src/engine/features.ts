/**
 * The optional parts of the engine, which a bundler leaves out of a page that does not use them.
 *
 * The core imports only their types. It is handed their code when a machine is built, and throws
 * then if the IR uses one that is missing. `src/features/index.ts` has the features themselves.
 */

import type { storedSchema, targetSchema } from "../ir/committed.js";
import type { asksForMoney, inputAsBoxes } from "./forms/amounts.js";
import type { wordContextIssue, wordInputIssue } from "./forms/form.js";
import type { bindHandler } from "./handlers.js";
import type { compileJourney } from "./journeys.js";
import { KEYWORDS } from "./keywords.js";
import type { compileMigrations } from "./migrations.js";
import { OPERATORS } from "./operators.js";
import type { SchemaFeatures } from "./validators.js";

/** All that one machine can do: the core's operators and keywords, and what its features add. */
export interface Features extends SchemaFeatures {
  bindHandler?: typeof bindHandler;
  compileJourney?: typeof compileJourney;
  migrations?: {
    compileMigrations: typeof compileMigrations;
    storedSchema: typeof storedSchema;
    targetSchema: typeof targetSchema;
  };
  wording?: { wordInputIssue: typeof wordInputIssue; wordContextIssue: typeof wordContextIssue };
  money?: { asksForMoney: typeof asksForMoney; inputAsBoxes: typeof inputAsBoxes };
}

/** Adds each feature's parts to the core's. */
export function combineFeatures(features: readonly Partial<Features>[]): Features {
  let combined: Features = { operators: OPERATORS, keywords: KEYWORDS, formats: {} };
  for (const feature of features) {
    combined = {
      ...combined,
      ...feature,
      operators: { ...combined.operators, ...feature.operators },
      keywords: { ...combined.keywords, ...feature.keywords },
      formats: { ...combined.formats, ...feature.formats },
    };
  }
  return combined;
}
