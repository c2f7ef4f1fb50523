"""The full validator, which checks a value against a schema and lists every issue.

It works in place, on a value that `adopt` has normalized. docs/ir.md specifies the order of the
issues. `fastpath` must accept only what this accepts.
"""

from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from trax_sm.engine.expressions import Compiler
from trax_sm.engine.inputs import broken_rules, in_case, tidied
from trax_sm.engine.keywords import constraints_of, is_among
from trax_sm.engine.results import Issue
from trax_sm.engine.wording.messages import schema_issue
from trax_sm.ir.committed import KEPT_FORMULA
from trax_sm.ir.schemas import Definitions, Schema, fields_of, resolve, tags_of, types_of
from trax_sm.ir.values import MAX_DEPTH, Json, JsonObject, Path, adopt, is_type, wire_order

MAX_ISSUES = 100
CONTEXT_ROOM = MAX_DEPTH - 1  # How deep a context may nest. The snapshot itself takes one level.


class Mode(Enum):
    """Where a value comes from, which decides what is filled in as it is checked."""

    STORED = auto()  # From storage. Nothing is filled in, and derived fields are verified.
    FRESH = auto()  # From a reducer. Derived fields are worked out.
    MIGRATED = auto()  # From an older version. As FRESH, and a missing field takes its default.
    INPUT = auto()  # From a caller. As MIGRATED, and the `input` keyword applies.


class _EnoughIssues(Exception):
    """Ends a validation that has found MAX_ISSUES."""


class ValidationRun:
    """The state of one validation: its mode, its clock, and the issues found so far."""

    def __init__(self, mode: Mode, now: str | None) -> None:
        self.mode = mode
        self.now = now
        self.fills_defaults = mode in (Mode.MIGRATED, Mode.INPUT)
        self.issues: list[Issue] = []

    def report(self, path: Path, code: str, schema: Schema | None = None) -> None:
        """Reports that a value fails the keyword `code` of that schema."""
        self.add(schema_issue(path, code, schema or {}))

    def add(self, issue: Issue) -> None:
        self.issues.append(issue)
        if len(self.issues) == MAX_ISSUES:
            raise _EnoughIssues

    def check_made(self, check: "FullCheck", value: Json, path: Path) -> None:
        """Checks a default or a derived value. Nobody typed it, so no rule for input applies."""
        mode = self.mode
        self.mode = Mode.MIGRATED if mode is Mode.INPUT else mode
        check(value, path, self)
        self.mode = mode


# A check reports its issues to the run. If it tidies a text or a set it returns the new value, and
# otherwise it returns None.
FullCheck: TypeAlias = Callable[[Json, Path, ValidationRun], Json]
_Invariant: TypeAlias = tuple[Callable[[Json, str | None], object], Json]


class _UnionBranch(NamedTuple):
    types: list[str]
    tags: list[Json]  # The values of the discriminator that choose it.
    check: FullCheck


def validate(
    check: FullCheck, value: Json, mode: Mode, now: str | None, at: Path = ()
) -> list[Issue]:
    """Lists the issues of `value`, and fills in its defaults and derived fields in place."""
    run = ValidationRun(mode, now)
    with suppress(_EnoughIssues):
        check(value, at, run)
    return run.issues


class SchemaCompiler:
    """Compiles the schemas of one document to full checks, each schema once."""

    def __init__(self, definitions: Definitions, compiler: Compiler) -> None:
        self.definitions = definitions
        self.compiler = compiler
        # By the schema's id. The schema is kept alive too, so that its id is never reused.
        self._compiled: dict[int, tuple[Schema, FullCheck]] = {}

    def compile(self, schema: Schema) -> FullCheck:
        schema = resolve(schema, self.definitions)
        if id(schema) not in self._compiled:
            check = self._union(schema) if "anyOf" in schema else self._value(schema)
            self._compiled[id(schema)] = schema, check
        return self._compiled[id(schema)][1]

    def adopt(self, value: Json, room: int) -> Json:
        """Normalizes a formula's value. A rehearsal overrides this to allow unknown values."""
        return adopt(value, room)

    def _value(self, schema: Schema) -> FullCheck:
        types = types_of(schema)
        constraints = list(constraints_of(schema))
        check_item = self.compile(schema["items"]) if "items" in schema else None
        check_object = self._object(schema)

        def check(value: Json, path: Path, run: ValidationRun) -> None:
            if types and not any(is_type(value, name) for name in types):
                run.report(path, "type", schema)
                return
            for keyword, applies_to, holds in constraints:
                if (applies_to is None or is_type(value, applies_to)) and not holds(value):
                    run.report(path, keyword, schema)
            if isinstance(value, dict):
                check_object(value, path, run)
            elif check_item and isinstance(value, list):
                for position in range(len(value)):
                    _check_at(check_item, value, position, path, run)

        return _with_input_rules(schema, check) if "input" in schema else check

    def _object(self, schema: Schema) -> FullCheck:
        fields = fields_of(schema)
        required = set(schema.get("required", ()))
        given = [(n, f, self.compile(f)) for n, f in fields.items() if not has_formula(f)]
        derived = {n: self._derived(n, f) for n, f in fields.items() if has_formula(f)}
        other_names = schema.get("inputNames", {})
        extra = schema.get("additionalProperties")
        check_extra = self.compile(extra) if isinstance(extra, dict) else None
        invariants = [
            (self.compiler.compile(rule["test"], ("self", "now")), rule)
            for rule in schema.get("invariants", ())
        ]

        def check_object(value: JsonObject, path: Path, run: ValidationRun) -> None:
            before = len(run.issues)
            for name, other in other_names.items() if run.mode is Mode.INPUT else ():
                if name not in value and other in value:
                    value[name] = value.pop(other)
            for name, field, check_field in given:
                if name in value:
                    _check_at(check_field, value, name, path, run)
                elif run.fills_defaults and "default" in field:
                    value[name] = adopt(field["default"], _room(path))
                    run.check_made(check_field, value[name], (*path, name))
                elif name in required:
                    run.report((*path, name), "required")
            computable = len(run.issues) == before
            for check_derived in derived.values():
                check_derived(value, path, run, computable)
            if extra is not None:
                for name in wire_order(value.keys() - fields.keys()):
                    if check_extra:
                        _check_at(check_extra, value, name, path, run)
                    else:
                        run.report((*path, name), "additionalProperties")
            if invariants:
                invalid = {issue.path[len(path)] for issue in run.issues[before:]}
                invalid.update(() if computable else derived)
                _check_invariants(invariants, value, invalid, path, run)

        return check_object

    def _derived(
        self, name: str, field: Schema
    ) -> Callable[[JsonObject, Path, ValidationRun, bool], None]:
        """The check of one derived field, which works its value out or verifies the stored one.

        A formula runs only if the object is `computable`, which means that its other fields are
        valid.
        """
        is_kept = KEPT_FORMULA in field
        formula = self.compiler.compile(field[KEPT_FORMULA if is_kept else "derived"], ("self",))
        check_field = self.compile(field)

        def check_derived(
            owner: JsonObject, path: Path, run: ValidationRun, computable: bool
        ) -> None:
            at = (*path, name)
            if is_kept:
                is_worked_out = run.fills_defaults and name not in owner
            else:
                is_worked_out = run.mode is not Mode.STORED
            if is_worked_out:
                if computable:
                    owner[name] = self.adopt(formula(owner), _room(path))
                    run.check_made(check_field, owner[name], at)
                return
            if name not in owner:
                run.report(at, "required")
                return
            before = len(run.issues)
            check_field(owner[name], at, run)
            if computable and not is_kept and len(run.issues) == before:
                expected = adopt(formula(owner), _room(path))
                if validate(check_field, expected, Mode.FRESH, None, at) or expected != owner[name]:
                    run.report(at, "derived")

        return check_derived

    def _union(self, schema: Schema) -> FullCheck:
        tag = schema.get("discriminator")
        branches = [
            _UnionBranch(types_of(branch), tags_of(branch, tag), self.compile(branch))
            for branch in (resolve(written, self.definitions) for written in schema["anyOf"])
        ]
        all_types = list(dict.fromkeys(name for branch in branches for name in branch.types))
        all_tags = [value for branch in branches for value in branch.tags]

        def check_union(value: Json, path: Path, run: ValidationRun) -> Json:
            fitting = [b for b in branches if any(is_type(value, name) for name in b.types)]
            if not fitting:
                run.report(path, "type", {"type": all_types})
            elif tag is None or not isinstance(value, dict):
                return fitting[0].check(value, path, run)
            elif tag not in value:
                run.report((*path, tag), "required")
            elif tagged := [b for b in fitting if is_among(value[tag], b.tags)]:
                tagged[0].check(value, path, run)
            else:
                run.report((*path, tag), "enum", {"enum": all_tags})
            return None

        return check_union


def _check_at(
    check: FullCheck, owner: Json, key: str | int, path: Path, run: ValidationRun
) -> None:
    """Checks one item of a container, and replaces it if the check tidied it."""
    if (tidy := check(owner[key], (*path, key), run)) is not None:
        owner[key] = tidy


def _with_input_rules(schema: Schema, check: FullCheck) -> FullCheck:
    """Adds to a check the steps of the `input` keyword, in the order that docs/ir.md gives."""

    def check_entered(value: Json, path: Path, run: ValidationRun) -> Json:
        if run.mode is not Mode.INPUT or not is_type(value, schema["type"]):
            return check(value, path, run)
        if (value := tidied(schema, value)) is None:
            run.report(path, "format", schema)
            return None
        before = len(run.issues)
        check(value, path, run)
        if not isinstance(value, str) or len(run.issues) > before:
            return value
        for code in broken_rules(schema, value, run.now):
            run.report(path, code, schema["input"])
        if (cased := in_case(schema, value)) != value and len(run.issues) == before:
            check(cased, path, run)  # It may have grown too long to store: ß becomes SS.
        return cased

    return check_entered


def _check_invariants(
    invariants: list[_Invariant],
    value: JsonObject,
    invalid: set[Json],
    path: Path,
    run: ValidationRun,
) -> None:
    """Reports the false invariants, but skips any that reads one of the `invalid` fields."""
    for holds, rule in invariants:
        if invalid and not invalid.isdisjoint(rule.get("reads", invalid)):
            continue
        try:
            is_broken = not holds(value, run.now)
        except Exception:
            if not invalid:
                raise
            continue  # The object is refused anyway, and its issues say more than a fault would.
        if is_broken:
            run.add(Issue((*path, *rule.get("at", ())), "invariant", rule["message"]))


def has_formula(field: Schema) -> bool:
    """Whether the field is derived, even if a committed state keeps its stored value."""
    return "derived" in field or KEPT_FORMULA in field


def _room(path: Path) -> int:
    """How deep a field of the object at `path` may nest."""
    return CONTEXT_ROOM - len(path) - 1
