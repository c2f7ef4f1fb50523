"""`SystemBuilder`, which collects a commit system's declarations and translates them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import time, timedelta
from typing import Any, TypeAlias, TypeVar
from zoneinfo import ZoneInfo

from trax_sm.authoring.model_schemas import ModelSchemas
from trax_sm.authoring.source.bindings import Bindings, bindings_of
from trax_sm.authoring.source.locations import blame, caller_location
from trax_sm.authoring.vocabulary.clock import zone_name
from trax_sm.commits.lowering.bodies import lower_body
from trax_sm.commits.lowering.conditions import lower_condition
from trax_sm.commits.lowering.frozen import lower_frozen
from trax_sm.commits.lowering.shapes import lower_shapes, resolve_shapes
from trax_sm.commits.migrations import MigrationStep, SystemMigration
from trax_sm.commits.model import (
    RECORD,
    Condition,
    Create,
    Event,
    Frozen,
    Never,
    Rule,
    SystemModel,
    expressions_of,
)
from trax_sm.commits.reads import plan
from trax_sm.commits.schedule_names import COMMIT, check_schedule_names, moments_of
from trax_sm.commits.shapes import Shape
from trax_sm.commits.system import System
from trax_sm.commits.timetables import Timetable, timetable_of
from trax_sm.commits.verdicts import exported_verdict, proved
from trax_sm.commits.vocabulary import Refinement, SystemTranslation, effect_shape
from trax_sm.ir.errors import DefinitionError, Location
from trax_sm.ir.expressions import Expression, free_variables

S = TypeVar("S", bound=Shape)

Subject: TypeAlias = type[S] | Refinement[S]
Test: TypeAlias = Callable[[S], object]
Decorator: TypeAlias = Callable[[Callable[[S], None]], Callable[[S], None]]

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")


@dataclass
class _DeclaredRule:
    event: Event
    subject: object
    test: object
    on: str | Sequence[str]
    after_commit: bool
    location: Location
    body: object = None


class SystemBuilder:
    """Collects the declarations of a commit system: its refinements, nevers and rules.

    The conditions and rule bodies that it is given are translated by `build`, and never called.

    Args:
        name: Names the system, and starts the names of its tables.
        shapes: Every `Shape` and `Act` class of the system.
        zone: The IANA time zone, such as `"America/Denver"`, whose date `today()` gives.
        version: Goes up by one with each record migration.
    """

    def __init__(
        self,
        name: str,
        shapes: Iterable[type[Shape]],
        *,
        zone: str | ZoneInfo | None = None,
        version: int = 1,
    ) -> None:
        location = caller_location()
        if not (isinstance(name, str) and _NAME.fullmatch(name)):
            remedy = "It starts the names of tables. Use a letter, then letters, digits, _ and -."
            raise DefinitionError(f"{name!r} cannot name a system.", remedy, location)
        if type(version) is not int or version < 1:
            raise DefinitionError(f"version={version!r} is no version.", "Count from 1.", location)
        self._name, self._version, self._location = name, version, location
        with blame(lambda: location):
            self._classes = resolve_shapes(list(shapes))
            self._zone = None if zone is None else zone_name(zone)
        self._refinements: list[Refinement[Any]] = []
        self._nevers: list[tuple[object, object, str, Location]] = []
        self._frozen: list[tuple[object, Sequence[object], object, Location]] = []
        self._rules: list[_DeclaredRule] = []
        self._effects: list[tuple[object, Location]] = []
        self._schedules: dict[str, tuple[Timetable | None, Location]] = {}
        self._migrations: dict[int, MigrationStep] = {}
        self._bindings: Bindings = {}

    def refinement(self, shape: type[S], condition: Test[S]) -> Refinement[S]:
        """Names the records of a shape that meet a condition.

        Returns:
            A `Refinement`, to use as the subject of a rule or a query, or to call in a condition.
        """
        self._note_bindings(condition)
        self._refinements.append(Refinement(shape, condition, caller_location()))
        return self._refinements[-1]

    def never(self, subject: Subject[S], condition: Test[S], message: str) -> None:
        """Refuses any commit that would leave a record of `subject` meeting the condition.

        The `Rejected` has the code `never` and this `message`.
        """
        self._note_bindings(condition)
        self._nevers.append((subject, condition, message, caller_location()))

    def frozen(self, subject: Subject[S], *fields: str, message: str | None = None) -> None:
        """Refuses any commit that would delete a record of `subject` or change these fields of it.

        Args:
            subject: A shape, or a refinement such as the invoices that are issued.
            fields: Names of stored fields, lists of records or properties. With none, every stored
                field and every list of parts is frozen.
            message: For the `Rejected`, whose code is `never`. By default it names the field.
        """
        self._frozen.append((subject, fields, message, caller_location()))

    def when(
        self,
        subject: Subject[S],
        condition: Test[S] | None = None,
        *,
        on: str | Sequence[str] = COMMIT,
        after_commit: bool = False,
    ) -> Decorator[S]:
        """Decorates a rule that fires when a record comes to meet the condition.

        Args:
            subject: A shape or a refinement. The rule's one argument is a record of it.
            condition: Narrows the subject further.
            on: `"commit"`, the name of a schedule, or a list of those. At a schedule's tick the
                rule fires for every record that meets the condition.
            after_commit: Fire from the queue, in a transaction of the rule's own.
        """
        location = caller_location()
        return self._add(_DeclaredRule("entering", subject, condition, on, after_commit, location))

    def when_leaving(
        self,
        subject: Subject[S],
        condition: Test[S] | None = None,
        *,
        on: str | Sequence[str] = COMMIT,
        after_commit: bool = False,
    ) -> Decorator[S]:
        """Decorates a rule that fires when a record met the condition and no longer does.

        A record that is deleted has not left. The arguments are those of `when`.
        """
        location = caller_location()
        return self._add(_DeclaredRule("leaving", subject, condition, on, after_commit, location))

    def when_deleted(
        self, subject: Subject[S], condition: Test[S] | None = None, *, after_commit: bool = False
    ) -> Decorator[S]:
        """Decorates a rule that fires when a record that met the condition is deleted.

        The rule can still read the record's fields. The arguments are those of `when`.
        """
        rule = _DeclaredRule("deleted", subject, condition, COMMIT, after_commit, caller_location())
        return self._add(rule)

    def effect(self, shape: type[Shape]) -> None:
        """Declares that each new record of the shape is queued for a handler.

        The handler is given to `System.open`, in `effects`. Processes without it still queue the
        record.
        """
        self._effects.append((shape, caller_location()))

    def schedule(
        self,
        name: str,
        *,
        at: time | Sequence[time] | None = None,
        weekdays: Iterable[int] = (),
        days: Iterable[int] = (),
        every: timedelta | None = None,
    ) -> None:
        """Declares a schedule, and the times at which the worker ticks it.

        With no times, only `Books.tick` ticks it. Once a system declares one schedule, it must
        declare every schedule that its rules name, so that a misspelt name is refused.

        Args:
            name: What rules give as `on=`.
            at: One or more times of day, in the system's zone.
            weekdays: Limits `at` to these days of the week, from 1 for Monday to 7.
            days: Limits `at` to these days of the month. In a shorter month, 31 is its last day.
            every: An interval of whole seconds, in place of `at`.

        Raises:
            DefinitionError: If the times are not valid, or the schedule is already declared.
        """
        location = caller_location()
        with blame(lambda: location):
            if name in self._schedules:
                raise DefinitionError(f"{name!r} is already declared.", "Give at= a list of times.")
            has_times = at is not None or every is not None or weekdays or days
            timetable = timetable_of(at, every, weekdays, days, self._zone) if has_times else None
            self._schedules[name] = timetable, location

    def migration(self, *, from_version: int) -> SystemMigration:
        """Declares the record migration from `from_version` to the version after it.

        Returns:
            The step, to add its renames, drops and computed fields to. `System.open` runs it.
        """
        if from_version not in range(1, self._version):
            problem = f"Version {self._version} has no step from version {from_version!r}."
            remedy = "Give SystemBuilder the version that the last step leads to."
            raise DefinitionError(problem, remedy, caller_location())
        return SystemMigration(
            self._migrations.setdefault(from_version, MigrationStep(from_version))
        )

    def build(self) -> System:
        """Translates the declarations and proves that the rules cannot conflict or run for ever.

        The proofs need Z3, which `trax-sm[check]` installs. They are skipped if `trax-sm export`
        has written the verdict on exactly this system.

        Raises:
            DefinitionError: Says where the system is wrong, and what to write instead.
        """
        model = lower(self)
        if verdict := exported_verdict(model):
            return System(model, verdict, is_proved_here=False)
        return System(model, proved(model))

    def _note_bindings(self, *functions: object) -> None:
        """Records what the functions' outer names mean now.

        `build` refuses a name that has changed since then, as a loop's variable does.
        """
        self._bindings = {**bindings_of(functions), **self._bindings}

    def _add(self, rule: _DeclaredRule) -> Decorator[Any]:
        def decorate(body: Callable[[S], None]) -> Callable[[S], None]:
            rule.body = body
            self._note_bindings(rule.test, body)
            return body

        self._rules.append(rule)
        return decorate


def lower(builder: SystemBuilder) -> SystemModel:
    """Translates the builder's declarations into the system's IR. It proves nothing."""
    schemas = ModelSchemas(builder._zone)
    shapes = lower_shapes(builder._classes, schemas)
    translation = SystemTranslation(shapes=shapes, bindings=builder._bindings, zone=builder._zone)

    def check(
        expression: Expression, shape: str, location: Location, made: Mapping[str, str] = {}
    ) -> None:
        """Refuses an expression that names one stored record, or whose reads cannot be traced."""
        if RECORD in free_variables(expression):
            remedy = "Reach it through a reference, or pick it out of every(Shape) by a field."
            raise DefinitionError("A system cannot name one stored record.", remedy, location)
        with blame(lambda: location):
            plan(expression, shape, shapes, made)

    def condition(subject: object, test: object, location: Location) -> Condition:
        lowered = lower_condition(subject, test, location, translation.again())
        check(lowered.test, lowered.shape, location)
        return lowered

    def never(subject: object, test: object, message: str, location: Location) -> Never:
        if not isinstance(message, str):
            remedy = 'Write never(Shape, condition, "What the person should know.").'
            raise DefinitionError("A never needs a message.", remedy, location)
        return Never(condition(subject, test, location), message)

    def frozen(
        subject: object, names: Sequence[object], message: object, location: Location
    ) -> Frozen:
        with blame(lambda: location):
            lowered = lower_frozen(condition(subject, None, location), names, message, translation)
        check(["object", lowered.values], lowered.condition.shape, location)
        return lowered

    uses: Counter[str] = Counter()

    def rule(declared: _DeclaredRule) -> Rule:
        location = declared.location
        watched = condition(declared.subject, declared.test, location)
        with blame(lambda: location):
            if declared.body is None:
                raise DefinitionError("This rule has no body.", "Put it above a def, after an @.")
            body = lower_body(declared.body, shapes[watched.shape], translation.again())
            moments = moments_of(declared.on)
        made = {step.name: step.shape for step in body if isinstance(step, Create)}
        for step in body:
            check(["list", *expressions_of(step)], watched.shape, step.location, made)
        name = getattr(declared.body, "__name__", "")
        uses[name] += 1
        return Rule(
            name=name if uses[name] == 1 else f"{name}#{uses[name]}",
            event=declared.event,
            condition=watched,
            on_commit=COMMIT in moments and not declared.after_commit,
            after_commit=declared.after_commit,
            schedules=tuple(moment for moment in moments if moment != COMMIT),
            body=body,
            location=location,
        )

    def effect(shape: object, location: Location) -> str:
        with blame(lambda: location):
            return effect_shape(shape, shapes)

    rules = tuple(map(rule, builder._rules))
    check_schedule_names(rules, {name: at for name, (_, at) in builder._schedules.items()})
    return SystemModel(
        name=builder._name,
        shapes=shapes,
        definitions=schemas.definitions,
        refinements=tuple(condition(each, None, each._location) for each in builder._refinements),
        nevers=tuple(never(*declared) for declared in builder._nevers),
        rules=rules,
        zone=builder._zone,
        frozen=tuple(frozen(*declared) for declared in builder._frozen),
        version=builder._version,
        migrations=tuple(builder._migrations.values()),
        effects=tuple(effect(*declared) for declared in builder._effects),
        timetables={name: times for name, (times, _) in builder._schedules.items() if times},
        location=builder._location,
    )
