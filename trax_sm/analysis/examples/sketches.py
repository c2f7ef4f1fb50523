"""Bounds the size of a symbolic value, so that the solver's solution can be read as example JSON.

A solution gives a text only as a number, and may give a list a million items. A sketch adds
constraints that keep the value small and made of known texts, and knows how to read it back. The
constraints rule out real values too, so they serve only to find examples and never in a proof.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import combinations, islice

from trax_sm.analysis.logic.aggregates import Aggregate, bodies_at
from trax_sm.analysis.logic.solver import Solution
from trax_sm.analysis.logic.terms import (
    INT,
    TRUE,
    ZERO,
    SmtTerm,
    Symbol,
    all_of,
    any_of,
    ite,
    literal,
    subterms,
)
from trax_sm.analysis.symbolic import dates, values
from trax_sm.analysis.symbolic.schemas import SymbolicSchemas
from trax_sm.analysis.symbolic.values import KINDS_OF_TYPE, Value
from trax_sm.engine.keywords import constraints_of
from trax_sm.ir.pattern_examples import matching
from trax_sm.ir.schemas import Schema, fields_of, resolve, types_of
from trax_sm.ir.values import Json, adopt_number

_LONGEST = 2000

_ANY_SCALAR: Schema = {"type": ["null", "boolean", "number", "string"]}
_FILLER = "a" * _LONGEST
_LARGEST = 10**300
_HUNDREDTHS = Symbol("hundredths", INT)


@dataclass(frozen=True, slots=True)
class Sketch:
    """The constraints `fits`, and a function that reads the value from a solution to them.

    The value that is read has no derived fields.
    """

    fits: SmtTerm
    read: Callable[[Solution], Json]


def _with_bodies(root: SmtTerm, seen: set[SmtTerm]) -> Iterator[SmtTerm]:
    """Yields each term under the root, including those in the bodies of aggregates."""
    for term in subterms([root], seen):
        seen.add(term)
        yield term
        if isinstance(term.op, Aggregate):
            for body in bodies_at(term, ZERO):
                yield from _with_bodies(body, seen)


def texts_for(claim: SmtTerm) -> list[str]:
    """Texts worth trying for a claim: those that it names, and some on each side of its tests."""
    texts = ["a", "b", "c", ""]
    for term in _with_bodies(claim, set()):
        if isinstance(term.op, Symbol):
            texts.extend(term.op.texts())
        elif term.op in ("eq", "le", "ite"):
            for known in (arg.value for arg in term.args):
                if isinstance(known, str):
                    texts.append(known)
                elif term.op == "le" and type(known) is int and 0 < known < _LONGEST:
                    texts.extend(_FILLER[:length] for length in (known - 1, known, known + 1))
    return list(dict.fromkeys(texts))


@dataclass(frozen=True, slots=True)
class Sketcher:
    """Makes sketches of one size.

    Each text is one of `texts`, since the solver knows all about those and little about others. A
    collection has at most `size` items, and a fraction has two decimals. With `loose`, a fraction
    may be any number, and an array may go on by repeating its last item.
    """

    schemas: SymbolicSchemas
    texts: Sequence[str]
    size: int
    loose: bool

    def sketch(self, schema: Schema, value: Value) -> Sketch:
        """A sketch of a value that is to pass this schema."""
        schema = resolve(schema, self.schemas.definitions)
        if "anyOf" in schema:
            branches = self.schemas.branches(schema, value)
            return _either((fits, self.sketch(branch, value)) for fits, branch in branches)
        names = types_of(schema) or KINDS_OF_TYPE
        kinds = dict.fromkeys(kind for name in names for kind in KINDS_OF_TYPE[name])
        return _either((value.is_a(kind), self._of_kind(kind, schema, value)) for kind in kinds)

    def _of_kind(self, kind: int, schema: Schema, value: Value) -> Sketch:
        match kind:
            case values.NULL:
                return Sketch(TRUE, lambda _: None)
            case values.BOOLEAN:
                return Sketch(TRUE, lambda solution: solution.holds(value.truth))
            case values.INTEGER:
                return Sketch(TRUE, lambda solution: solution.integer(value.whole))
            case values.FRACTION:
                return self._fraction(value)
            case values.TEXT:
                return self._text(schema, value)
            case values.ARRAY:
                return self._array(schema, value)
        if fields_of(schema) or schema.get("additionalProperties") is False:
            return self._record(schema, value)
        return self._mapping(schema, value)

    def _fraction(self, value: Value) -> Sketch:
        fits, hundredths = value.fraction.between(-_LARGEST, _LARGEST), _HUNDREDTHS(value.identity)
        if not self.loose:
            fits &= hundredths.eq(value.fraction * 100) & ~(hundredths % 100).eq(0)
        return Sketch(fits, lambda solution: adopt_number(float(solution.number(value.fraction))))

    def _text(self, schema: Schema, value: Value) -> Sketch:
        def known(solution: Solution) -> str | None:
            return solution.text(value.identity)

        if "const" in schema or "enum" in schema:
            return Sketch(TRUE, known)
        is_day = value.whole.between(1, dates.LAST_DAY)
        if schema.get("format") == "date":
            return Sketch(is_day, lambda m: date.fromordinal(m.integer(value.whole)).isoformat())
        if schema.get("format") == "date-time":
            in_utc = is_day & dates.time_of_day(value).between(0, dates.MICROSECONDS_A_DAY - 1)
            return Sketch(
                in_utc, lambda solution: known(solution) or _moment(solution.integer(value.instant))
            )

        tests = [each.holds for each in constraints_of(schema) if each.applies_to == "string"]

        def passes(text: str) -> bool:
            return all(test(text) for test in tests)

        own = islice(filter(passes, matching(schema["pattern"]) if "pattern" in schema else ()), 2)
        return Sketch(any_of(map(value.identity.eq, [*own, *filter(passes, self.texts)])), known)

    def _inside(self) -> "Sketcher":
        """The sketcher for a collection's items. It is smaller, or sizes would multiply."""
        return replace(self, size=max(1, self.size - 1))

    def _array(self, schema: Schema, value: Value) -> Sketch:
        item = schema.get("items", _ANY_SCALAR)
        items = [self._inside().sketch(item, value.at(literal(at))) for at in range(self.size)]
        fits = all_of((value.length > at).implies(each.fits) for at, each in enumerate(items))
        longest = (
            _LONGEST if self.loose else max(self.size, min(schema.get("minItems", 0), _LONGEST))
        )

        def read(solution: Solution) -> Json:
            length = solution.integer(value.length)
            front = [each.read(solution) for each in items[:length]]
            return front + front[-1:] * (length - len(front))

        return Sketch(fits & (value.length <= longest), read)

    def _record(self, schema: Schema, value: Value) -> Sketch:
        fields = fields_of(schema)
        present = {name: value.has(literal(name)) for name in fields}
        given = {n: self.sketch(f, value.field(n)) for n, f in fields.items() if "derived" not in f}
        no_others = value.length.eq(sum((ite(has, 1, 0) for has in present.values()), ZERO))
        return Sketch(
            no_others & all_of(present[name].implies(each.fits) for name, each in given.items()),
            lambda solution: {
                n: f.read(solution) for n, f in given.items() if solution.holds(present[n])
            },
        )

    def _mapping(self, schema: Schema, value: Value) -> Sketch:
        extra = schema.get("additionalProperties")
        keys = [value.key(literal(at)) for at in range(self.size)]
        item = extra if isinstance(extra, dict) else _ANY_SCALAR
        items = [self._inside().sketch(item, value.lookup(key)) for key in keys]
        fits = [value.length <= self.size, *(~a.eq(b) for a, b in combinations(keys, 2))]
        for at, (key, each) in enumerate(zip(keys, items, strict=True)):
            fits.append((value.length > at).implies(any_of(map(key.eq, self.texts)) & each.fits))
        for text in self.texts:
            listed = any_of((value.length > at) & key.eq(text) for at, key in enumerate(keys))
            fits.append(value.has(literal(text)).implies(listed))

        def read(solution: Solution) -> Json:
            positions = range(solution.integer(value.length))
            return {solution.text(keys[at]): items[at].read(solution) for at in positions}

        return Sketch(all_of(fits), read)


def _either(options: Iterable[tuple[SmtTerm, Sketch]]) -> Sketch:
    """A sketch that is whichever of these applies and fits."""
    cases = [(applies & sketch.fits, sketch) for applies, sketch in options]
    return Sketch(
        any_of(fits for fits, _ in cases),
        lambda solution: next(each.read(solution) for fits, each in cases if solution.holds(fits)),
    )


def _moment(microseconds: int) -> str:
    return f"{(datetime(1970, 1, 1) + timedelta(microseconds=microseconds)).isoformat()}Z"
