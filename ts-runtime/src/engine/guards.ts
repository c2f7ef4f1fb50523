/** A compiled guard: its test, and the issue that is reported when the test is false. */

import type { Rule } from "../ir/document.js";
import {
  type Callables,
  compile,
  EDGE_VARIABLES,
  type Evaluate,
  INPUT_SLOT,
} from "./expressions.js";
import type { Issue } from "./results.js";

export interface Guard extends Rule {
  holds: Evaluate;
  readsInput: boolean;
}

export function compileGuard(rule: Rule, callables: Callables): Guard {
  const reads = new Set<number>();
  const holds = compile(rule.test, EDGE_VARIABLES, callables, reads);
  return { holds, readsInput: reads.has(INPUT_SLOT), ...rule };
}

export function issueOf({ at = [], message }: Guard): Issue {
  return { path: [...at], code: "guard", message };
}
