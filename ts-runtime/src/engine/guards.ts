/** A compiled guard: its test, and the issue that is reported when the test is false. */

import type { RuleIr } from "../ir/document.js";
import {
  type Callables,
  compile,
  EDGE_VARIABLES,
  type Evaluate,
  type Frame,
  INPUT_SLOT,
} from "./expressions.js";
import type { Issue } from "./results.js";
import { MAX_ISSUES } from "./validation.js";
import { ruleIssue } from "./wording/messages.js";

export interface Guard extends RuleIr {
  holds: Evaluate;
  readsInput: boolean;
}

export function compileGuard(rule: RuleIr, callables: Callables): Guard {
  const reads = new Set<number>();
  const holds = compile(rule.test, EDGE_VARIABLES, callables, reads);
  return { holds, readsInput: reads.has(INPUT_SLOT), ...rule };
}

/** The issue of each guard that is false. */
export function failures(guards: Guard[], frame: Frame): Issue[] {
  const issues: Issue[] = [];
  for (const guard of guards) {
    const holds = issues.length ? holdsAfterFailure(guard, frame) : guard.holds(frame);
    if (holds) continue;
    issues.push(issueOf(guard));
    if (guard.decisive || issues.length === MAX_ISSUES) break;
  }
  return issues;
}

/**
 * Runs a guard after an earlier one was false. A guard may rely on those before it, so if it throws
 * now, it counts as true. A custom guard is not called at all, since its Python and TypeScript
 * handlers might then fail in different ways.
 */
function holdsAfterFailure(guard: Guard, frame: Frame): boolean {
  if (guard.test?.[0] === "customGuard") return true;
  try {
    return guard.holds(frame);
  } catch {
    return true;
  }
}

export function issueOf({ at = [], message }: Guard): Issue {
  return ruleIssue([...at], "guard", message);
}
