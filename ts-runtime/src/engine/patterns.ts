/**
 * Matches a pattern without backtracking, so that no text can freeze the page.
 *
 * This is Thompson's construction, which follows every way through the pattern at once. Of the ways
 * that reach one state inside a repeat such as {0,500}, only that with the fewest rounds is kept.
 * A lookaround is worked out for all positions in one pass of its own, which for a lookahead goes
 * backwards. The host's own matcher only ever sees one character, or a pattern with few ways to match.
 */

import { type Keyword, maxLength } from "./keywords.js";

/** An atom or a bracket, and its quantifier. Laziness cannot change whether a text matches. */
const TOKEN =
  /(\(\?(?:<[=!]|<.*?>|.)|\[(?:\\.|[^\]\\])*\]|\\u[dD][89abAB]..\\u....|\\(?:[pPu]\{.*?\}|u....|x..|c.|.)|.)(?:([*+?]|\{.*?\})\??)?/gsu;
const COUNTS: Record<string, string> = { "?": "{0,1}", "*": "{0,}", "+": "{1,}" };
/** A pattern with no more ways to match than this is safe for the host's own matcher. */
const MOST_WAYS = 32;

/** One text being matched, with the positions at which each lookaround's pattern is found. */
interface Subject {
  characters: string[];
  found: Map<State, Set<number>>;
}

/** One state of the automaton. */
interface State {
  /** Made on first use, so that a count costs only as many rounds as a text reaches. */
  makeNext: () => State[];
  next?: State[];
  /** The character that it takes, if it takes one. */
  takes?: RegExp;
  /** The assertion that it makes about the position, if it makes one. */
  holds?: (subject: Subject, at: number) => boolean;
  /** Gives the new count of rounds, or nothing if no round is left. */
  recount?: (rounds: number) => number | undefined;
}

/** Where a piece stands. There is one count of rounds, so repeats inside a counted one are unrolled. */
interface Place {
  backwards?: boolean;
  isCounted?: boolean;
}

/** Gives the first state of a piece of a pattern, from the state that follows the piece. */
type Piece = (then: State, place: Place) => State;

const MATCHED: State = { makeNext: () => [] };

export const PATTERN_KEYWORD: Keyword = {
  appliesTo: "string",
  compile(pattern, schema) {
    const matches = matcher(pattern);
    const fits = maxLength(schema.maxLength ?? Infinity);
    // Text that is too long is refused for that, and is not matched at all.
    return (text) => !fits(text) || matches(text);
  },
};

function matcher(pattern: string): (text: string) => boolean {
  if (waysToMatch(pattern) <= MOST_WAYS) {
    // Left to search by itself, V8 also tries a match between the halves of a surrogate pair.
    const expression = new RegExp(`^[^]*?(?:${pattern})`, "u");
    return (text) => expression.test(text);
  }
  const [whole] = parseGroup(pattern.matchAll(TOKEN));
  const start = whole(MATCHED, {});
  return (text) => matchEnds(start, { characters: [...text], found: new Map() }).size > 0;
}

/** At most how many ways a backtracking matcher tries from one position. */
function waysToMatch(pattern: string): number {
  let ways = 1;
  for (const [, atom, quantifier = "{1}"] of pattern.matchAll(TOKEN)) {
    const [least, most] = countsOf(quantifier);
    if (atom === ")" && most > 1) return Infinity; // A repeated group may backtrack without bound.
    ways *= atom === "|" ? 2 : most - least + 1;
  }
  return ways;
}

function countsOf(quantifier: string): [least: number, most: number] {
  const [least = "", most = least] = (COUNTS[quantifier] ?? quantifier).slice(1, -1).split(",");
  return [Number(least), most ? Number(most) : Infinity];
}

/** Reads up to the end of a group. Gives its branches as one piece, and the quantifier after it. */
function parseGroup(tokens: Iterator<RegExpMatchArray>): [Piece, string | undefined] {
  let branch: Piece[] = [];
  const branches = [branch];
  const either: Piece = (then, place) => ({
    makeNext: () => branches.map((pieces) => inSequence(pieces, then, place)),
  });
  for (;;) {
    const [, atom = ")", quantifier]: string[] = tokens.next().value ?? [];
    if (atom === ")") return [either, quantifier];
    if (atom === "|") {
      branch = [];
      branches.push(branch);
    } else if (atom[0] === "(") {
      const [group, count] = parseGroup(tokens);
      branch.push(/[=!]$/.test(atom) ? lookaround(atom, group) : repeated(group, count));
    } else {
      branch.push(repeated(single(atom), quantifier));
    }
  }
}

/** The first state of these pieces, one after another. It is built from the last one matched. */
function inSequence(pieces: Piece[], then: State, place: Place): State {
  const lastFirst = place.backwards ? pieces : [...pieces].reverse();
  return lastFirst.reduce((following, piece) => piece(following, place), then);
}

/** One character, one class of characters, or one assertion such as `^`. */
function single(atom: string): Piece {
  const isWord = (character = "") => /\w/.test(character);
  const assertions: Record<string, State["holds"]> = {
    "^": (_, at) => at === 0,
    $: ({ characters }, at) => at === characters.length,
    "\\b": ({ characters }, at) => isWord(characters[at - 1]) !== isWord(characters[at]),
    "\\B": ({ characters }, at) => isWord(characters[at - 1]) === isWord(characters[at]),
  };
  const holds = assertions[atom];
  const test = holds ? { holds } : { takes: new RegExp(atom, "u") };
  return (then) => ({ ...test, makeNext: () => [then] });
}

function lookaround(opening: string, group: Piece): Piece {
  const backwards = !opening.includes("<");
  const start = group(MATCHED, { backwards });
  function holds(subject: Subject, at: number): boolean {
    const found = subject.found.get(start) ?? matchEnds(start, subject, backwards);
    subject.found.set(start, found);
    return found.has(at) === opening.endsWith("=");
  }
  return (then) => ({ holds, makeNext: () => [then] });
}

function repeated(piece: Piece, quantifier: string | undefined): Piece {
  if (!quantifier) return piece;
  const [least, most] = countsOf(quantifier);
  return (then, place) => {
    /** The state in which the piece has been matched `done` times. */
    function after(done: number): State {
      if (done === most) return then;
      if (done < least) return { makeNext: () => [piece(after(done + 1), place)] };
      if (most === Infinity) {
        const loop: State = { makeNext: () => [piece(loop, place), then] };
        return loop;
      }
      if (done === least && most - least > 1 && !place.isCounted) {
        return counted(piece, most - least, then, place);
      }
      return { makeNext: () => [piece(after(done + 1), place), then] };
    }
    return after(0);
  };
}

/** A loop that may be gone round up to `most` times. */
function counted(piece: Piece, most: number, then: State, place: Place): State {
  const loop: State = { makeNext: () => [again, leave] };
  const again: State = {
    recount: (rounds) => (rounds < most ? rounds + 1 : undefined),
    makeNext: () => [piece(loop, { ...place, isCounted: true })],
  };
  const leave: State = { recount: () => 0, makeNext: () => [then] };
  return loop;
}

/** Each position at which a match ends, wherever it began. */
function matchEnds(start: State, subject: Subject, backwards?: boolean): Set<number> {
  const { characters } = subject;
  const positions = new Set<number>();
  let waiting = new Map<State, number>();
  for (let step = 0; step <= characters.length; step++) {
    const at = backwards ? characters.length - step : step;
    const character = characters[backwards ? at - 1 : at];
    const reached = waiting.set(start, 0);
    waiting = new Map();
    // Going through a map also visits what is added to it on the way.
    for (const [state, before] of reached) {
      const { takes, holds, recount } = state;
      if (takes && !(character && takes.test(character))) continue;
      if (holds && !holds(subject, at)) continue;
      const rounds = recount ? recount(before) : before;
      if (rounds === undefined) continue;
      state.next ??= state.makeNext();
      for (const next of state.next) reach(takes ? waiting : reached, next, rounds);
    }
    if (reached.has(MATCHED)) positions.add(at);
  }
  return positions;
}

/** A state that is reached in fewer rounds than before moves to the end, to be visited again. */
function reach(reached: Map<State, number>, state: State, rounds: number): void {
  if (rounds >= (reached.get(state) ?? Infinity)) return;
  reached.delete(state);
  reached.set(state, rounds);
}
