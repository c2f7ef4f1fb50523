/** Reads a journey in the IR: the schema of each page, and the edge that the page stands for. */

import type { Document, EdgeIr, PageIr, Schema, SectionIr } from "./document.js";
import { resolve } from "./schemas.js";
import type { Value } from "./values.js";

const OFF_PATH_MESSAGE = "This page is not needed, given the earlier answers.";

/** The schema of a page's answer: its field in the state, without the null that means "unanswered". */
export function pageSchema(document: Document, state: string, page: string): Schema {
  const { properties }: Value = resolve(document.states[state] as Schema, document.$defs);
  return properties[page].anyOf[0];
}

/** The edge that answering a page amounts to. It is never written to a document. */
export function pageEdge(state: string, section: SectionIr, page: PageIr): EdgeIr {
  const onPath = [section.when, page.when]
    .filter((condition) => condition !== undefined)
    .map((test) => ({ test, message: OFF_PATH_MESSAGE, decisive: true }));
  return {
    from: state,
    trigger: page.name,
    to: state,
    guards: [...onPath, ...(page.checks ?? [])],
    context: ["merge", ["var", "context"], ["object", { [page.name]: ["var", "input"] }]],
  };
}
