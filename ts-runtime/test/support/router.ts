// A stand-in for the HTTP router, which keeps one owner's draft in memory.
// tests/browser/client/test_simulation.py checks that the real router answers as this one does.

import { renameBox } from "../../src/client/core/renames.js";
import { stepsFrom } from "../../src/engine/migrations.js";
import { equal } from "../../src/engine/operators.js";
import { programOf } from "../../src/engine/program.js";
import { internalError } from "../../src/engine/results.js";
import { routesFrom, takeEdge } from "../../src/engine/transitions.js";
import type { Machine } from "../../src/index.js";
import type { Value } from "../../src/ir/values.js";

export interface Asked {
  method: string;
  /** What follows the draft's id. */
  path: string[];
  query: Record<string, Value>;
  body: Value;
  schemaHash?: string | undefined;
}

/** What the effect does: gives its result, or else one of these. */
export type Behaviour = object | "declined" | "delivery-failed" | "effect-in-progress" | "awaiting";

export interface Answer {
  code?: string;
  issues?: Value[];
  /** The draft, or with a code, `current`. */
  draft?: Value;
}

/** One owner's draft. */
export class Router {
  draft: Value;
  schemaHash: string | undefined;
  effect: Behaviour = { receipt: "r-1" };
  now = () => Date.now();
  /** Each call of the effect's handler, and each that went through. */
  readonly attempts: Value[] = [];
  readonly charges: Value[] = [];

  #machine: Machine;
  readonly #ownerTag: string;
  /** The revision that issued each token. A reset or a new draft empties it. */
  #issued = new Map<string, number>();
  #pagesChanged: Record<string, number> = {};
  #formsChanged: Record<string, number> = {};
  #requests: string[] = [];
  #outcomes = new Map<string, "done" | "declined">();
  #claim: Value;
  #tokens = 0;

  constructor(machine: Value, owner = "owner") {
    this.#machine = machine;
    this.#ownerTag = `tag-of-${owner}`;
    this.schemaHash = machine.schemaHash;
  }

  serve({ method, path: [route, trigger], query, body, schemaHash }: Asked): Answer {
    if ((schemaHash ?? this.schemaHash) !== this.schemaHash) return { code: "schema-mismatch" };
    if ((query.ownerTag ?? this.#ownerTag) !== this.#ownerTag) return { code: "owner-mismatch" };
    if (this.#editsSince(query.version).length) return { code: "schema-mismatch" };
    if (method === "PUT" && !route && !this.draft) this.store(this.#machine.initial());
    if (!this.draft) return { code: "not-found" };
    if (!route && method !== "DELETE") return this.#answer();
    if (route === "send") return this.#send(body);
    if (route === "advance" && this.#requests.includes(body.requestId)) return this.#answer();
    if (this.draft.pending) return { code: "effect-in-progress" };
    if (route === "forms") return this.#keepForm(trigger as string, body, query);
    if (route === "advance") return this.#advance(body);
    if ((body ?? query).token !== this.draft.token) return this.#answer("conflict");
    if (this.#isCommitted()) return { code: "draft-committed" };
    if (route === "snapshot") return this.#save(body.snapshot);
    if (this.#hasNewerTyping(query.revision)) return this.#answer("conflict");
    const discarded = this.#answer();
    this.draft = undefined;
    return discarded;
  }

  /** Takes a step, as another device does, or as an effect does when it settles. */
  advance(trigger: string, input?: unknown, requestId: string | null = null) {
    const program = programOf(this.#machine);
    const before = this.draft;
    const { edge, result: moved } = takeEdge(
      program,
      before.snapshot,
      trigger,
      input,
      new Date(this.now()),
    );
    const isFinal = edge.reset || program.document.committed.includes(edge.to);
    const cleared = isFinal ? [...program.inputs.keys()] : edge.page ? [edge.page] : [];
    if (edge.reset) this.#issued.clear();
    this.#storeStep(moved.snapshot, cleared, { trigger, requestId });
    this.draft.setAside = isFinal ? {} : { ...this.draft.setAside, ...moved.setAside };
  }

  /** Replaces the machine with its next release, and migrates the draft, which is not pending. */
  deploy(next: Machine) {
    const { version } = this.#machine;
    this.#machine = next;
    this.schemaHash = next.schemaHash;
    if (!this.draft) return;

    const { snapshot }: Value = next.rehydrate(JSON.stringify(this.draft.snapshot));
    const forms = structuredClone(this.draft.forms);
    for (const edit of this.#editsSince(version)) renameBox(forms, edit);
    const isSame = equal(snapshot.context, this.draft.snapshot.context);
    const token = isSame ? this.draft.token : `${this.draft.token}.migrated`;
    this.#issued.set(token, this.#issued.get(this.draft.token) as number);
    this.draft = { ...this.draft, snapshot, forms, token };
  }

  #editsSince(version = this.#machine.version) {
    const { document } = programOf(this.#machine);
    return stepsFrom(document, Number(version)).flatMap(({ edits = [] }) => edits);
  }

  #save(snapshot: Value): Answer {
    const { context } = this.draft.snapshot;
    const answered = [...programOf(this.#machine).inputs.keys()].filter(
      (page) => snapshot.context[page] && !equal(snapshot.context[page], context[page]),
    );
    this.#storeStep(snapshot, answered, { trigger: null, requestId: null });
    return this.#answer();
  }

  #storeStep(snapshot: Value, cleared: string[], step: object) {
    const before = this.draft;
    this.store(snapshot);

    const { revision, forms, setAside, formsCleared } = this.draft;
    const without = (byName: object) =>
      Object.fromEntries(Object.entries(byName).filter(([name]) => !cleared.includes(name)));
    const clearedNow = Object.fromEntries(cleared.map((name) => [name, revision]));
    this.draft.forms = without(forms);
    this.draft.setAside = without(setAside);
    this.draft.formsCleared = { ...formsCleared, ...clearedNow };
    this.draft.lastStep = { ...step, token: before.token };
    Object.assign(this.#formsChanged, clearedNow);
    for (const name of programOf(this.#machine).inputs.keys()) {
      const isChanged = !equal(before.snapshot.context[name], snapshot.context[name]);
      if (isChanged || cleared.includes(name)) this.#pagesChanged[name] = revision;
    }
  }

  /** Keeps a form, as another device does. */
  keepForm(trigger: string, form: Value) {
    const { [trigger]: _, ...others } = this.draft.forms;
    const revision = this.draft.revision + 1;
    const forms = form === null ? others : { ...others, [trigger]: form };
    this.draft = { ...this.draft, forms, revision };
    this.#formsChanged[trigger] = revision;
  }

  /** Gives the draft this snapshot under a new token, and creates it if there is none. */
  store(snapshot: object) {
    if (!this.draft) {
      this.#issued.clear();
      this.#pagesChanged = {};
      this.#formsChanged = {};
      this.#requests = [];
    }
    const empty = { forms: {}, setAside: {}, revision: 0, formsCleared: {}, lastStep: null };
    const before = this.draft ?? { ...empty, ownerTag: this.#ownerTag };
    const [token, revision] = [`t${++this.#tokens}`, before.revision + 1];
    this.draft = { ...before, snapshot, token, revision, pending: false, awaiting: null };
    this.#issued.set(token, revision);
  }

  /** Records a pending effect's outcome, as the worker or a webhook does. */
  settle(outcome: object | "declined") {
    const { trigger, token, request } = this.#claim;
    this.#outcomes.set(token, outcome === "declined" ? outcome : "done");
    if (outcome === "declined") {
      this.store(this.draft.snapshot);
    } else {
      this.charges.push({ context: this.draft.snapshot.context, request });
      this.advance(trigger, outcome);
    }
  }

  #answer(code?: string): Answer {
    return code ? { code, draft: this.draft } : { draft: this.draft };
  }

  #isCommitted(): boolean {
    return programOf(this.#machine).document.committed.includes(this.draft.snapshot.state);
  }

  #advance({ trigger, input, token, revision, requestId }: Value): Answer {
    const { snapshot } = this.draft;
    const [edge] = routesFrom(programOf(this.#machine), snapshot)?.get(trigger) ?? [];
    const seen = this.#issued.get(token) ?? -1;
    const isGoodForPage = edge?.page && seen >= 0 && (this.#pagesChanged[trigger] ?? 0) <= seen;
    if (token !== this.draft.token && !isGoodForPage) return this.#answer("conflict");
    if (revision !== undefined && this.#hasFormChanged(trigger, revision)) {
      return this.#answer("conflict");
    }
    if (this.#clearsNewerTyping(edge, revision)) return this.#answer("conflict");
    try {
      this.advance(trigger, input, requestId);
    } catch (error) {
      const { code, issues } = internalError(error);
      return { code, issues };
    }
    this.#requests = [...this.#requests, requestId].slice(-16);
    return this.#answer();
  }

  #keepForm(trigger: string, form: Value, { revision, token }: Value): Answer {
    const isOpen = this.#machine.triggers(this.draft.snapshot).includes(trigger);
    if (this.#isCommitted() && !isOpen) return { code: "draft-committed" };
    if (token !== undefined && !this.#issued.has(token)) return this.#answer("conflict");
    if (this.#hasFormChanged(trigger, revision)) return this.#answer("conflict");
    this.keepForm(trigger, form);
    return this.#answer();
  }

  #hasFormChanged(trigger: string, revision: number): boolean {
    return (this.#formsChanged[trigger] ?? 0) > revision || revision > this.draft.revision;
  }

  #clearsNewerTyping(edge: Value, revision: number): boolean {
    const isFinal = edge?.reset || programOf(this.#machine).document.committed.includes(edge?.to);
    return isFinal && this.#hasNewerTyping(revision);
  }

  #hasNewerTyping(revision: number): boolean {
    return Object.keys(this.draft.forms).some((name) => this.#hasFormChanged(name, revision));
  }

  #send({ trigger, token, revision, request, fresh }: Value): Answer {
    const outcome = this.#outcomes.get(token);
    if (outcome === "done") return this.#answer();
    if (outcome && !fresh) return this.#answer("declined");
    if (token !== this.draft.token) {
      return this.draft.pending ? { code: "effect-in-progress" } : this.#answer("conflict");
    }
    if (this.draft.awaiting) return this.#answer();
    if (!this.draft.pending) {
      const [edge] = routesFrom(programOf(this.#machine), this.draft.snapshot)?.get(trigger) ?? [];
      if (this.#clearsNewerTyping(edge, revision)) return this.#answer("conflict");
      this.#write({ pending: true });
    }
    this.#claim = { trigger, token, request };
    this.attempts.push({ token, snapshot: this.draft.snapshot });

    const { effect } = this;
    if (effect === "delivery-failed" || effect === "effect-in-progress") return { code: effect };
    if (effect === "awaiting") this.#write({ awaiting: { url: "/confirm" } });
    else this.settle(effect);
    return this.#answer(effect === "declined" ? effect : undefined);
  }

  #write(changes: object) {
    this.draft = { ...this.draft, ...changes, revision: this.draft.revision + 1 };
  }
}
