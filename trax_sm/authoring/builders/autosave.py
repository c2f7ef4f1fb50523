"""Checks the builder's `autosave` argument, and turns it into its IR."""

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
    """Checks the argument's type. An empty list means the same as `False`."""
    if isinstance(given, bool):
        return given
    if isinstance(given, Iterable) and not isinstance(given, str):
        names = list(given)
        if all(isinstance(name, str) for name in names):
            return names or False
    problem = f"autosave={given!r} is neither a bool nor a list of names."
    raise DefinitionError(problem, f"{_NAME_THEM} Or write autosave=True.", location)


def lower_autosave(autosave: Autosave, edges: list[EdgeIr], registry: Registry) -> Autosave:
    """Returns the IR's `autosave`: a flag, or the sorted wire names of the fields.

    `True` is refused if the server controls any edge, since a client could then save over what that
    edge decides.
    """
    if isinstance(autosave, list):
        wires = sorted({wire for name in autosave for wire in _wire_names(name, registry)})
        for wire in wires:
            _refuse_input_only_tests(wire, registry)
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
    """The wire names of the fields called `name`, which may differ from state to state."""
    states = registry.state_classes.values()
    found = {field.wire for state in states if (field := find_field(state, name))}
    if not found:
        known = dict.fromkeys(each for state in states for each in fields_of(state))
        problem = f"autosave names {name!r}, which is no state's field."
        raise DefinitionError(problem, suggest(name, known))
    return found


def _refuse_input_only_tests(wire: str, registry: Registry) -> None:
    """Refuses a field with a test that only input goes through, since a save would skip it."""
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
