"""`MachineBuilder`, which collects an author's declarations and builds a machine from them."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial
from os import PathLike
from typing import TypeVar, cast
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from trax_sm.authoring.builders.autosave import lower_autosave, read_autosave
from trax_sm.authoring.builders.edges import EdgeBuilder, EdgeDeclaration
from trax_sm.authoring.builders.journey_changes import lower_journey_changes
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
from trax_sm.authoring.source.import_time_clock import refuse_import_time_clock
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
    """Declares a machine. Its states and triggers are the classes that its edges name.

    ```python
    flow = MachineBuilder("order", initial=Cart(), committed=[Paid])
    flow.on(Cart, Pay).effect("charge").to(Paid)
    order = flow.build()
    ```

    Args:
        id: The machine's name in snapshots, routes and exported files.
        title: What people call the machine. It heads a journey's pages.
        version: The version that snapshots carry. Raise it, and declare a `migration`, when a
            change would make stored snapshots invalid.
        initial: The first state, as an instance with its first values.
        committed: The states that are final facts. No save may change one, and its derived fields
            keep their values through migrations.
        autosave: The fields that a client may write with no trigger, and so with no guard. `True`
            lets it write every field and the state.
        zone: The IANA time zone whose date `today()` gives, such as `"America/Denver"`.
        language: The locale in which the titles and messages are written.
        translations: The folder of the gettext catalogues. A relative path starts at the calling
            file.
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
        refuse_import_time_clock("initial", self._location, remedy)
        self._languages = Languages.declared(language, translations, self._location)
        self._edges: list[EdgeDeclaration] = []
        self._journeys: list[JourneyDeclaration] = []
        self._steps: list[StepDeclaration] = []
        self._corpus = CorpusDeclaration()

    def on(self, source: type[_Source], trigger: type[_Trigger]) -> EdgeBuilder[_Source, _Trigger]:
        """Begins an edge that leaves the state `source` when `trigger` happens.

        If several edges have the same state and trigger, they are tried in the order of their
        declarations, and the first whose guards hold is taken.

        Returns:
            A builder for the edge, which must be completed with `to` or `reset`.
        """
        self._edges.append(EdgeDeclaration(source, trigger, caller_location()))
        return EdgeBuilder(self._edges[-1])

    def journey(self, state: type[_Source]) -> JourneyBuilder[_Source]:
        """Makes `state` a journey, whose pages are its optional model fields.

        Returns:
            A builder for the journey's sections.
        """
        self._journeys.append(JourneyDeclaration(state, caller_location()))
        return JourneyBuilder(self._journeys[-1])

    def migration(self, from_version: int) -> MigrationBuilder:
        """Declares the step that brings a snapshot from `from_version` to the next version.

        Every step must be declared, even one that has nothing to change.

        Returns:
            A builder for the step's changes.
        """
        self._steps.append(StepDeclaration(from_version, caller_location()))
        return MigrationBuilder(self._steps[-1])

    def samples(
        self, *samples: Trigger | tuple[type[Trigger] | str, object], now: datetime | None = None
    ) -> None:
        """Adds inputs for `trax-sm export` to try when it writes the goldens.

        Args:
            *samples: Each is a trigger instance, a pair of a trigger class and raw JSON for an
                invalid input, or a pair of a page's name and an answer.
            now: The clock for these samples. Given with no samples, it is the clock for every case
                that has none of its own.
        """
        self._corpus.add_samples(samples, now, caller_location())

    def seeds(self, *states: State) -> None:
        """Adds state instances for the goldens to start from, beside the initial state."""
        self._corpus.add_seeds(states, caller_location())

    def build(self) -> Machine:
        """Translates and checks the declarations, and returns the machine.

        Raises:
            DefinitionError: At the first mistake. It names the line, and says what to write
                instead.
        """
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
            location = _nearest_origin(registry.origins, error.path)
            raise DefinitionError(problem, error.remedy, location) from None
        check_forms(document, models, compiler)
        return machine

    def _lower(self, registry: Registry) -> Document:
        """Turns the declarations into a document, which has no wording yet."""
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
            "schemaHash": "",  # Machine fills it in. It is set here to fix the order of the keys.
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
        lower_journey_changes(document, {step.from_version: step.changes for step in self._steps})
        keep_committed_fields(document)
        registry.schemas.share_roots(document)
        share_functions(document, registry.schemas.uses)
        return document

    def _form_models(self, registry: Registry) -> dict[str, type[BaseModel] | None]:
        """The model of each form, by trigger: the trigger's own, or its first effect's request."""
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


def _nearest_origin(origins: dict[Path, Location], path: Path) -> Location:
    """The line that declared the part of the IR at `path`, or else the nearest part around it."""
    return origins[path] if path in origins else _nearest_origin(origins, path[:-1])
