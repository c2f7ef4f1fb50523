"""`autosave`, as the author gives it: a flag, or the names of fields."""

from collections.abc import Iterable
from typing import TypeAlias

from trax_sm.authoring.builders.registry import Registry
from trax_sm.authoring.models.field_paths import find_field
from trax_sm.authoring.models.fields import fields_of, suggest
from trax_sm.ir.document import EdgeIr, is_plain
from trax_sm.ir.errors import DefinitionError, Location
from trax_sm.ir.schemas import fields_at, reachable, tests_on_entry

Autosave: TypeAlias = bool | list[str]

_NAME_THEM = 'Name the fields that a save may write, as in autosave=["note", "address"].'


def read_autosave(given: object, location: Location) -> Autosave:
    if isinstance(given, bool):
        return given
    if isinstance(given, Iterable) and not isinstance(given, str):
        names = list(given)
        if all(isinstance(name, str) for name in names):
            return names or False
    problem = f"autosave={given!r} is neither a bool nor a list of names."
    raise DefinitionError(problem, f"{_NAME_THEM} Or write autosave=True.", location)


def lower_autosave(autosave: Autosave, edges: list[EdgeIr], registry: Registry) -> Autosave:
    """The fields by their names on the wire."""
    if isinstance(autosave, list):
        wires = sorted({wire for name in autosave for wire in _wire_names(name, registry)})
        for wire in wires:
            _check_saved(wire, registry)
        return wires
    if autosave and (guarded := next((edge for edge in edges if not is_plain(edge)), None)):
        kind = "an effect" if "effect" in guarded else "a server-only edge"
        raise DefinitionError(
            "With autosave=True a client can set any field, even a price, and this machine has "
            f"{kind} on {guarded['trigger']}.",
            _NAME_THEM,
        )
    return autosave


def _wire_names(name: str, registry: Registry) -> set[str]:
    states = registry.state_classes.values()
    found = {field.wire for state in states if (field := find_field(state, name))}
    if not found:
        known = dict.fromkeys(each for state in states for each in fields_of(state))
        problem = f"autosave names {name!r}, which is no state's field."
        raise DefinitionError(problem, suggest(name, known))
    return found


def _check_saved(wire: str, registry: Registry) -> None:
    """A save is checked as a stored value is, so it would pass these tests by."""
    definitions = registry.schemas.definitions
    fields = (
        field
        for state in registry.states.values()
        for field in fields_at(state, [wire], definitions)
    )
    for part in (part for field in fields for part in reachable(field, definitions)):
        if tests_on_entry(part):
            raise DefinitionError(
                f"autosave names {wire!r}, which has a test made only on a trigger's input: "
                "PastDate, FutureDate, or a pattern for text whose case is then changed.",
                "Leave it out of autosave, and set it with a trigger.",
            )
