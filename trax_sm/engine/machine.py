"""`Machine`, the class through which applications run a flow. It returns refusals as values."""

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
    """What a machine that was built from Python classes knows beyond its IR."""

    # By state, a function from a context to an instance of the state's class.
    readers: Mapping[str, Callable[[JsonObject], State]] = field(default_factory=dict)
    # By a path in the IR, the place in the source that declared that part.
    origins: Mapping[Path, Location] = field(default_factory=dict)
    # By the position of an effect edge, a function from its request to an instance of the model.
    requests: Mapping[int, Callable[[JsonObject], object]] = field(default_factory=dict)
    states: Mapping[str, type[State]] = field(default_factory=dict)
    translations: FilePath | None = None  # The folder of its gettext catalogues.


def program_of(machine: "Machine") -> Program:
    """The machine's compiled form, which the rest of the package uses and applications do not."""
    return machine._program


def authored_of(machine: "Machine") -> Authored:
    """The machine's link to its Python source, which is empty if it was read from an IR."""
    return machine._authored


class Machine(FormMethods):
    """The definition of a flow: its states, and the edges between them.

    Make one with `MachineBuilder.build` or `Machine.from_ir`. A machine holds no running state, so
    one instance serves every thread. Its methods take a `Snapshot`, and never change it.

    The methods about forms and words take the name of a `locale`, which by default is the language
    that the machine was written in. They raise ValueError for a name that is not among `locales`,
    and is not a regional variant of one of them.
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
        """Builds a machine from an IR document, in our format or that of the C# Trax project.

        Args:
            document: The IR, as JSON text or already parsed.
            custom_guards: A function for each custom guard that the IR names.
            custom_reducers: A function for each custom reducer that the IR names.
            locales: The parsed files that `trax-sm export` wrote for its translations.

        Raises:
            DefinitionError: The IR is broken, or a handler is missing. The error gives the path
                of the fault.
        """
        with loaded(document) as ours:
            return cls(ours, Compiler(custom_guards, custom_reducers), Authored(), locales)

    def _check_position(self, position: Position, path: Path) -> Snapshot:
        """Validates the initial context or a seed, and reports a fault at its place in the IR."""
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
            if not is_date_time(clock) or clock[17:19] == "60":  # A leap second.
                raise IrError(path, f"{clock!r} is not a time that a clock can show.")

    def __repr__(self) -> str:
        return f"<Machine {self.id!r}, version {self.version}>"

    @property
    def id(self) -> str:
        """The machine's name, which every one of its snapshots carries."""
        return self._program.id

    @property
    def version(self) -> int:
        """The version of the snapshots that it makes. `rehydrate` migrates older ones."""
        return self._program.version

    @property
    def schema_hash(self) -> str:
        """A SHA-256 of all that affects behaviour. Samples, seeds and wording do not change it."""
        return self._schema_hash

    @property
    def ir(self) -> dict[str, Any]:
        """A copy of the machine's IR. It is in our format, even if it was read from C# Trax's."""
        return cast(dict[str, Any], deepcopy(self._written))

    def initial(self) -> Snapshot:
        """A new copy of the snapshot that every flow starts from."""
        context = adopt(self._initial.context, MAX_DEPTH)
        return Snapshot(self.id, self.version, self._initial.state, context)

    def advance(
        self,
        snapshot: Snapshot,
        trigger: str | Trigger,
        input: object = None,
        now: datetime | None = None,
    ) -> Transitioned | Rejected:
        """Takes one step: the first edge for this state and trigger whose guards all hold.

        It never raises, and changes nothing that it is given.

        Args:
            snapshot: Where the flow stands.
            trigger: The name of a trigger or of a journey's page, or a `Trigger` instance.
            input: The input, as JSON data or a model. Give none with a `Trigger` instance.
            now: The time that guards and reducers see, as an aware datetime. By default it is
                the present.

        Returns:
            `Transitioned`, with the new snapshot, or `Rejected`. Test `.ok` to tell which.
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
        """Whether `advance` would succeed with these arguments."""
        return self.advance(snapshot, trigger, input, now).ok

    def triggers(self, snapshot: Snapshot) -> list[str]:
        """The names of the pages and triggers that have an edge out of the snapshot's state.

        They are in declared order, and no guard is run. The list is empty for a snapshot of another
        machine or version.
        """
        try:
            return list(routes_from(self._program, snapshot))
        except Refusal:
            return []

    def progress(self, snapshot: Snapshot, now: datetime | None = None) -> Progress:
        """Works out the path through a journey, and which of its pages still need an answer.

        A state that is not a journey has no pages, and is complete if it is committed. `now` is the
        time that the pages' checks see, by default the present.

        Raises:
            ValueError: `advance` would refuse the snapshot or the clock.
        """
        try:
            return progress_of(self._program, snapshot, now)
        except Exception as error:
            raise ValueError(internal_error(error).rejected.message) from None

    def rehydrate(self, text: str | bytes) -> Rehydrated | Rejected:
        """Reads a snapshot from the text that `serialize` wrote, and validates it.

        A snapshot of an older version is migrated to the current one. This never raises.

        Returns:
            `Rehydrated`, with the snapshot, or `Rejected`. Test `.ok` to tell which.
        """
        try:
            return rehydrate(self._program, text)
        except Refusal as refusal:
            return refusal.rejected

    def serialize(self, snapshot: Snapshot) -> str:
        """Writes a snapshot as canonical JSON (RFC 8785), with the same bytes in every engine."""
        program = self._program
        opening = self._openings.get(snapshot.state)
        if opening is None or snapshot.machine != program.id or snapshot.version != program.version:
            opening = _opening(snapshot.machine, snapshot.version, snapshot.state)
        return f"{opening}{write_context(snapshot.context)}}}"

    def read(self, snapshot: Snapshot) -> State:
        """Gives the snapshot as an instance of its `State` class, without validating it again.

        Raises:
            TypeError: The machine was made by `from_ir`, and so has no classes.
            ValueError: The snapshot's state is not one of this machine's.
        """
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
    """The serialized snapshot up to its context. The envelope's keys are in a fixed order."""
    machine, number, state = map(canonical_json, (machine, version, state))
    return f'{{"machine":{machine},"version":{number},"state":{state},"context":'
