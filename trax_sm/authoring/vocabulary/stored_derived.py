"""Lets a model that was read from a snapshot give its derived fields as they were stored.

A paid order keeps its total after a price has changed, so today's formula would give a wrong one.
"""

from collections.abc import Mapping
from typing import NamedTuple

from pydantic import BaseModel

from trax_sm.engine.models import to_json
from trax_sm.ir.values import Json

# The values go in the instance's `__dict__` under this key. As with a cached property, pydantic
# leaves them out of comparisons and dumps.
_KEY = "__stored__"


class _StoredValues(NamedTuple):
    fields: Json
    derived: Mapping[str, object]


def remember_derived(model: BaseModel, derived: Mapping[str, object]) -> None:
    """Attaches the stored values of its derived fields to an instance that was just read."""
    if derived:
        vars(model)[_KEY] = _StoredValues(to_json(model), derived)


def stored_derived(model: BaseModel) -> Mapping[str, object]:
    """Returns those stored values, or none if the instance's other fields have since changed."""
    stored: _StoredValues | None = vars(model).get(_KEY)
    return stored.derived if stored and stored.fields == to_json(model) else {}
