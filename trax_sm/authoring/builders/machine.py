"""`MachineBuilder`: collects declarations, and builds the machine from them."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial
from os import PathLike
from typing import TypeVar, cast
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from trax_sm.authoring.builders.autosave import lower_autosave, read_autosave
from trax_sm.authoring.builders.edges import EdgeBuilder, EdgeDeclaration
from trax_sm.authoring.builders.journey_changes import lower_form_changes
from trax_sm.authoring.builders.journeys import JourneyBuilder, JourneyDeclaration
from trax_sm.authoring.builders.migrations import MigrationBuilder, StepDeclaration, check_chain
from trax_sm.authoring.builders.registry import Registry, check_class, check_name
from trax_sm.authoring.builders.samples import CorpusDeclaration
from trax_sm.authoring.languages.declaration import Languages
from trax_sm.authoring.models.instances import read_model
from trax_sm.authoring.passes.committed_fields import keep_committed_fields
from trax_sm.authoring.passes.form_checks import check_forms
from trax_sm.authoring.passes.inherited_edges import refuse_inherited_edges
from trax_sm.authoring.passes.shared_functions import share_functions
from trax_sm.authoring.passes.wording import add_wording, add_wording_of_states
from trax_sm.authoring.source.import_time_clock import refuse_stopped_clock
from trax_sm.authoring.source.locations import blame, caller_location
from trax_sm.authoring.vocabulary.clock import zone_name
from trax_sm.engine.expressions import Compiler
from trax_sm.engine.machine import Authored, Machine
from trax_sm.engine.models import State, Trigger
from trax_sm.ir.document import IR_FORMAT, Document, EdgeIr, Position
from trax_sm.ir.errors import DefinitionError, IrError, Location
from trax_sm.ir.loading import adopt_document
from trax_sm.ir.values import MAX_INTEGER, Path

_Source = TypeVar("_Source", bound=State)
_Trigger = TypeVar("_Trigger", bound=Trigger)


class MachineBuilder:
    """Declares a machine, whose states and triggers are those that its edges name.

    `title` is what people call it, and heads its pages.
    `committed` states are final facts, which no save may touch. `autosave` names the fields that a
    client may write with no trigger, and so with no guard. `True` is all of them, and the state.
    `zone` is the IANA time zone, such as "America/Denver", whose date `today()` gives.
    `language` is the locale of its titles and messages, and `translations` the folder of their
    gettext catalogues, which may be relative to the calling file.
    """

    def __init__(
        self,
        id: str,
        *,
        title: str | None = None,
        version: int = 1,
        initial: State,
        committed: Iterable[type[State]] = (),
        autosave: bool | Iterable[str] = False,
        zone: str | ZoneInfo | None = None,
        language: str = "en",
        translations: str | PathLike[str] | None = None,
    ) -> None:
        self._id = id
        self._title = title
        self._version = version
        self._initial = initial
        self._location = caller_location()
        if isinstance(committed, str | type | BaseModel) or not isinstance(committed, Iterable):
            problem = f"committed={committed!r} is not a list of states."
            raise DefinitionError(problem, "Write committed=[Paid].", self._location)
        self._committed = list(committed)
        self._autosave = read_autosave(autosave, self._location)
        with blame(lambda: self._location):
            self._zone = None if zone is None else zone_name(zone)
        remedy = "Leave the field empty at first, and set it from today() or now() on an edge."
        refuse_stopped_clock("initial", self._location, remedy)
        self._languages = Languages.declared(language, translations, self._location)
        self._edges: list[EdgeDeclaration] = []
        self._journeys: list[JourneyDeclaration] = []
        self._steps: list[StepDeclaration] = []
        self._corpus = CorpusDeclaration()

    def on(self, source: type[_Source], trigger: type[_Trigger]) -> EdgeBuilder[_Source, _Trigger]:
        """Begins an edge. Those for one state and trigger are tried in declared order."""
        self._edges.append(EdgeDeclaration(source, trigger, caller_location()))
        return EdgeBuilder(self._edges[-1])

    def journey(self, state: type[_Source]) -> JourneyBuilder[_Source]:
        """Makes a state a form of many pages, each of which is an optional model field of it."""
        self._journeys.append(JourneyDeclaration(state, caller_location()))
        return JourneyBuilder(self._journeys[-1])

    def migration(self, from_version: int) -> MigrationBuilder:
        """Declares the step from a version to the next. Each is declared, even an empty one."""
        self._steps.append(StepDeclaration(from_version, caller_location()))
        return MigrationBuilder(self._steps[-1])

    def samples(
        self, *samples: Trigger | tuple[type[Trigger] | str, object], now: datetime | None = None
    ) -> None:
        """Inputs for the goldens: trigger instances, or (Trigger, raw JSON) for invalid ones.

        An answer to a page is (name, answer). `now` is the clock for these samples or, given alone,
        for all other cases.
        """
        self._corpus.add_samples(samples, now, caller_location())

    def seeds(self, *states: State) -> None:
        """Further snapshots for the goldens to start from."""
        self._corpus.add_seeds(states, caller_location())

    def build(self) -> Machine:
        """Translates and checks the declarations. Raises DefinitionError at the first fault."""
        registry = Registry(self._zone)
        registry.origins[()] = self._location
        with blame(lambda: self._location):
            document = self._lower(registry)
            locales = self._languages.locales(document)
            models = self._form_models(registry)
            add_wording(document, self._title, models, registry.page_hints, locales[0])
            add_wording_of_states(document, registry.state_classes)
        readers = {name: partial(read_model, cls) for name, cls in registry.state_classes.items()}
        requests = {
            at: partial(read_model, edge.effect[1])
            for at, edge in enumerate(self._edges)
            if edge.effect and edge.effect[1]
        }
        compiler = Compiler(registry.handlers["customGuard"], registry.handlers["customReducer"])
        try:
            document = cast(Document, adopt_document(document))
            folder = self._languages.folder
            authored = Authored(readers, registry.origins, requests, registry.state_classes, folder)
            machine = Machine(document, compiler, authored, locales)
        except IrError as error:
            problem = error.fault[0].upper() + error.fault[1:]
            location = _nearest(registry.origins, error.path)
            raise DefinitionError(problem, error.remedy, location) from None
        check_forms(document, models, compiler)
        return machine

    def _lower(self, registry: Registry) -> Document:
        check_name(self._id, "a machine")
        _check_version(self._version)
        initial = self._lower_initial(registry)
        journeys = dict(journey.lower(registry) for journey in self._journeys)
        edges = self._lower_edges(registry, initial)
        migrations = []
        for at, step in enumerate(self._steps):
            registry.origins["migrations", at] = step.location
            with blame(partial(registry.origins.get, ("migrations", at))):
                _check_version(step.from_version)
            migrations.append(step.lower(registry))
            for move in step.moves:
                registry.origins["migrations", at, "states", move.old.__trax_name__] = move.location
        check_chain(self._steps, registry.state_classes)
        committed = [registry.declared(check_class(cls, State)) for cls in self._committed]
        document: Document = {
            "irFormat": IR_FORMAT,
            "id": self._id,
            "version": self._version,
            "schemaHash": "",  # Holds its place in the file; the machine works it out.
            "autosave": lower_autosave(self._autosave, edges, registry),
            "initial": initial,
            "committed": list(dict.fromkeys(committed)),
            "states": registry.states,
            "triggers": registry.triggers,
            "$defs": registry.schemas.definitions,
            "edges": edges,
            "migrations": migrations,
            "corpus": self._corpus.lower(registry),
        }
        if self._zone:
            document["zone"] = self._zone
        if journeys:
            document["journeys"] = journeys
        refuse_inherited_edges(document, registry.state_classes, registry.origins)
        self._check_reopenings(committed)
        lower_form_changes(document, {step.from_version: step.changes for step in self._steps})
        keep_committed_fields(document)
        registry.schemas.share_roots(document)
        share_functions(document, registry.schemas.uses)
        return document

    def _form_models(self, registry: Registry) -> dict[str, type[BaseModel] | None]:
        """What a person gives with each trigger: its input, or the request of its first effect."""
        effects = {e.trigger.__trax_name__: e.effect[1] for e in reversed(self._edges) if e.effect}
        return {**registry.page_models, **registry.trigger_classes, **effects}

    def _check_reopenings(self, committed: list[str]) -> None:
        for reopening in (each for step in self._steps for each in step.reopenings):
            if reopening.state_name in committed:
                raise DefinitionError(
                    f"{reopening.state_name} is committed, and so is never asked again.",
                    "Use step.absent(...) for a new question, or an edge to reopen one draft.",
                    reopening.location,
                )

    def _lower_initial(self, registry: Registry) -> Position:
        if not isinstance(self._initial, State):
            name = getattr(self._initial, "__name__", "Start")
            problem = "The initial state must be an instance of a State."
            raise DefinitionError(problem, f"Write initial={name}(), with its first values.")
        registry.state(type(self._initial), self._location)
        return registry.position(self._initial)

    def _lower_edges(self, registry: Registry, initial: Position) -> list[EdgeIr]:
        with_effect = {(id(edge.source), id(edge.trigger)) for edge in self._edges if edge.effect}
        edges = []
        for at, edge in enumerate(self._edges):
            before_effect = (id(edge.source), id(edge.trigger)) in with_effect
            edges.append(edge.lower(registry, initial, before_effect))
            registry.origins["edges", at] = edge.location
            for position, guard in enumerate(edge.guards):
                registry.origins["edges", at, "guards", position] = guard.location
        return edges


def _check_version(version: object) -> None:
    if type(version) is not int or not 1 <= version <= MAX_INTEGER:
        raise DefinitionError(
            f"{version!r} is not a version.", "Number versions 1, 2, 3 and so on."
        )


def _nearest(origins: dict[Path, Location], path: Path) -> Location:
    return origins[path] if path in origins else _nearest(origins, path[:-1])
