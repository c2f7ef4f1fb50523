"""The public face of the engine: total operations on snapshots."""

from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path as FilePath
from typing import Any, Self, cast

from trax_sm.engine.dates import is_date_time
from trax_sm.engine.expressions import Compiler
from trax_sm.engine.forms.methods import FormMethods
from trax_sm.engine.handlers import CustomGuard, CustomReducer
from trax_sm.engine.models import State, Trigger, as_input, trigger_call
from trax_sm.engine.program import Program
from trax_sm.engine.progress import Progress
from trax_sm.engine.rehydration import rehydrate, restore
from trax_sm.engine.results import (
    Refusal,
    Rehydrated,
    Rejected,
    Snapshot,
    Transitioned,
    internal_error,
)
from trax_sm.engine.transitions import progress_of, routes_from, take_edge
from trax_sm.engine.wire import canonical_json, write_context
from trax_sm.ir.checks import check_document
from trax_sm.ir.document import Document, Position
from trax_sm.ir.errors import IrError, Location
from trax_sm.ir.expansion import expanded
from trax_sm.ir.hashing import schema_hash
from trax_sm.ir.loading import loaded
from trax_sm.ir.values import MAX_DEPTH, JsonObject, Path, adopt
from trax_sm.ir.wording import Locale


@dataclass(frozen=True, slots=True)
class Authored:
    """What a machine built from Python knows beyond its IR."""

    readers: Mapping[str, Callable[[JsonObject], State]] = field(default_factory=dict)
    origins: Mapping[Path, Location] = field(default_factory=dict)  # By path in the IR.
    requests: Mapping[int, Callable[[JsonObject], object]] = field(default_factory=dict)  # By edge.
    states: Mapping[str, type[State]] = field(default_factory=dict)
    translations: FilePath | None = None  # The folder of its catalogues.


def program_of(machine: "Machine") -> Program:
    """The machine's compiled form, which the rest of the package uses and applications do not."""
    return machine._program


def authored_of(machine: "Machine") -> Authored:
    return machine._authored


class Machine(FormMethods):
    """A flow's definition. It holds no running state, so one serves every thread.

    Make one with `MachineBuilder.build` or `Machine.from_ir`.
    """

    def __init__(
        self,
        written: Document,
        compiler: Compiler,
        authored: Authored,
        locales: Iterable[Locale] = (),
    ) -> None:
        document = expanded(written)
        check_document(document)
        document["schemaHash"] = written["schemaHash"] = self._schema_hash = schema_hash(document)
        self._written = written
        self._program = Program(document, compiler)
        super().__init__(self._program, locales)
        self._authored = authored
        self._initial = self._check_position(document["initial"], ("initial",))
        self._check_corpus(document)
        self._openings = {
            state: _opening(self.id, self.version, state) for state in document["states"]
        }

    @classmethod
    def from_ir(
        cls,
        document: str | bytes | Mapping[str, Any],
        custom_guards: Mapping[str, CustomGuard] | None = None,
        custom_reducers: Mapping[str, CustomReducer] | None = None,
        locales: Iterable[Locale] = (),
    ) -> Self:
        """A machine from an IR, ours or that of the C# Trax project, as JSON text or a dict.

        `locales` are the parsed files that export wrote for its translations.
        Raises DefinitionError, with the path of the fault, for a broken IR or a missing handler.
        """
        with loaded(document) as ours:
            return cls(ours, Compiler(custom_guards, custom_reducers), Authored(), locales)

    def _check_position(self, position: Position, path: Path) -> Snapshot:
        try:
            read = restore(self._program, {"machine": self.id, "version": self.version, **position})
        except Refusal as refusal:
            issues = refusal.rejected.issues
            at = (*path, "context", *(issues[0].path if issues else ()))
            code = issues[0].code if issues else refusal.rejected.code
            problem = f"the context is not valid ({code}). {refusal.rejected.message}"
            raise IrError(at, problem) from None
        for page in read.set_aside:
            problem = f"the page {page!r} is answered here, but it is not on the path."
            raise IrError((*path, "context", page), problem, "Leave it as None.")
        return read.snapshot

    def _check_corpus(self, document: Document) -> None:
        corpus = document["corpus"]
        for at, seed in enumerate(corpus["seeds"]):
            self._check_position(seed, ("corpus", "seeds", at))
        clocks: dict[Path, str] = {("corpus", "now"): corpus["now"]}
        for at, sample in enumerate(corpus["samples"]):
            clocks["corpus", "samples", at, "now"] = sample.get("now", corpus["now"])
        for path, clock in clocks.items():
            if not is_date_time(clock) or clock[17:19] == "60":
                raise IrError(path, f"{clock!r} is not a time that a clock can show.")

    def __repr__(self) -> str:
        return f"<Machine {self.id!r}, version {self.version}>"

    @property
    def id(self) -> str:
        """The name that its snapshots carry."""
        return self._program.id

    @property
    def version(self) -> int:
        """The version that its snapshots carry. Older ones are migrated by `rehydrate`."""
        return self._program.version

    @property
    def schema_hash(self) -> str:
        """The SHA-256 of what affects behaviour: not samples, seeds or messages."""
        return self._schema_hash

    @property
    def ir(self) -> dict[str, Any]:
        """A copy of the IR, always in our format."""
        return cast(dict[str, Any], deepcopy(self._written))

    def initial(self) -> Snapshot:
        """The snapshot that every flow starts from."""
        context = adopt(self._initial.context, MAX_DEPTH)
        return Snapshot(self.id, self.version, self._initial.state, context)

    def advance(
        self,
        snapshot: Snapshot,
        trigger: str | Trigger,
        input: object = None,
        now: datetime | None = None,
    ) -> Transitioned | Rejected:
        """Takes the first edge whose guards hold. Never raises, and changes nothing it is given.

        Give a trigger's name and its input, as JSON or a model, or give a Trigger instance. `now`
        is an aware datetime, by default the present.
        """
        try:
            if type(trigger) is not str or (input is not None and type(input) is not dict):
                trigger, input = _as_json(trigger, input)
            return take_edge(self._program, snapshot, trigger, input, now)[1]
        except Refusal as refusal:
            return refusal.rejected

    def advance_stored(
        self,
        text: str | bytes,
        trigger: str | Trigger,
        input: object = None,
        now: datetime | None = None,
    ) -> Transitioned | Rejected:
        """Does `rehydrate` and then `advance`, with the same outcome, in less time. Never raises.

        Nothing can alter the snapshot between the two, so the fields that the step leaves alone
        are checked once and not copied.

        Returns:
            The first refusal of the two calls, or else the step's result. Its `set_aside` also
            holds the answers that rehydrating set aside.
        """
        try:
            stored = rehydrate(self._program, text)
            if type(trigger) is not str or (input is not None and type(input) is not dict):
                trigger, input = _as_json(trigger, input)
            _, moved = take_edge(
                self._program, stored.snapshot, trigger, input, now, is_trusted=True
            )
        except Refusal as refusal:
            return refusal.rejected
        if stored.set_aside:
            moved.set_aside = stored.set_aside | moved.set_aside
        return moved

    def can(
        self,
        snapshot: Snapshot,
        trigger: str | Trigger,
        input: object = None,
        now: datetime | None = None,
    ) -> bool:
        """Whether `advance` would succeed."""
        return self.advance(snapshot, trigger, input, now).ok

    def triggers(self, snapshot: Snapshot) -> list[str]:
        """The names with an edge out of the snapshot's state, in declared order."""
        try:
            return list(routes_from(self._program, snapshot))
        except Refusal:
            return []

    def progress(self, snapshot: Snapshot, now: datetime | None = None) -> Progress:
        """The path through a journey, and what is left to answer. `now` is the checks' clock.

        Any other state has no pages, and is complete if it is committed. Raises ValueError for a
        snapshot that `advance` would not take.
        """
        try:
            return progress_of(self._program, snapshot, now)
        except Exception as error:
            raise ValueError(internal_error(error).rejected.message) from None

    def rehydrate(self, text: str | bytes) -> Rehydrated | Rejected:
        """Reads a stored snapshot, migrating an older one. Never raises."""
        try:
            return rehydrate(self._program, text)
        except Refusal as refusal:
            return refusal.rejected

    def serialize(self, snapshot: Snapshot) -> str:
        """The canonical wire, which is the same in every engine."""
        program = self._program
        opening = self._openings.get(snapshot.state)
        if opening is None or snapshot.machine != program.id or snapshot.version != program.version:
            opening = _opening(snapshot.machine, snapshot.version, snapshot.state)
        return f"{opening}{write_context(snapshot.context)}}}"

    def read(self, snapshot: Snapshot) -> State:
        """The snapshot as an instance of its State class. It is not validated again."""
        if not self._authored.readers:
            raise TypeError("A machine made by from_ir has no classes. Use snapshot.context.")
        if snapshot.state not in self._authored.readers:
            raise ValueError(f"{snapshot.state!r} is not a state of {self.id}.")
        return self._authored.readers[snapshot.state](snapshot.context)


def _as_json(trigger: str | Trigger, input: object) -> tuple[str, object]:
    """A typed trigger, or a name with a model as its input, as a name and JSON."""
    if not isinstance(trigger, Trigger):
        return trigger, as_input(input)
    if input is not None:
        raise Refusal("malformed", "A typed trigger holds its own input. Pass no other.")
    return trigger_call(trigger)


def _opening(machine: str, version: int, state: str) -> str:
    """The wire up to the context. The envelope's order is fixed, not sorted."""
    machine, number, state = map(canonical_json, (machine, version, state))
    return f'{{"machine":{machine},"version":{number},"state":{state},"context":'
