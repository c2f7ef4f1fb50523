"""A system as JSON, and the exported file that holds it beside the verdict of its proofs.

The JSON is made by walking the model, so whatever the model gains is in it, and changes its hash.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, fields, is_dataclass, replace
from pathlib import Path

from trax_sm.analysis.findings import Finding, Subject
from trax_sm.authoring import types as t
from trax_sm.commits.model import SystemModel
from trax_sm.ir.errors import Location
from trax_sm.ir.values import Json, JsonObject

FORMAT = 2
# Raise this with any change that could make the proofs give another verdict for some system. It
# makes every process prove its system again, until that is exported anew.
PROOFS_EDITION = 1

_PYTHON_ONLY = {"cls", "location", "migrations"}


def document_of(model: SystemModel) -> JsonObject:
    parts = _as_json(model)
    # Keys are not sorted, since the order of shapes, fields and a dict's entries has a meaning.
    digest = hashlib.sha256(json.dumps(parts).encode()).hexdigest()
    return {"format": FORMAT, "hash": digest, **parts}


def exported_path(model: SystemModel) -> Path | None:
    """Beside the source that declares the system, so that the two are deployed together."""
    source = Path(model.location.file) if model.location else None
    return source.with_name(f"{model.name}.system.json") if source and source.is_file() else None


def exported(model: SystemModel, warnings: Sequence[Finding]) -> JsonObject:
    """A warning names its places by their number in the model, so a moved line is no change."""
    numbers = {place: at for at, place in reversed(list(enumerate(_locations(model))))}
    listed = [
        asdict(replace(warning, subjects=()))
        | {"subjects": [[s.name, s.location and numbers.get(s.location)] for s in warning.subjects]}
        for warning in warnings
    ]
    return document_of(model) | {"proof": {"edition": PROOFS_EDITION, "warnings": listed}}


def exported_warnings(model: SystemModel) -> list[Finding] | None:
    """The warnings of this very system's proof. None unless its exported file holds one."""
    if (path := exported_path(model)) is None:
        return None
    try:
        document = json.loads(path.read_bytes())
        proof = document.pop("proof")
        if proof["edition"] != PROOFS_EDITION or document != document_of(model):
            return None
        places = dict(enumerate(_locations(model)))
        return [
            Finding(
                **each
                | {"subjects": tuple(Subject(n, places.get(at)) for n, at in each["subjects"])}
            )
            for each in proof["warnings"]
        ]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None  # A missing or damaged file only costs the time of a proof.


def _as_json(value: object) -> Json:
    if isinstance(value, t.Type):
        return str(value)
    if is_dataclass(value):
        names = (field.name for field in fields(value) if field.name not in _PYTHON_ONLY)
        return {name: _as_json(getattr(value, name)) for name in names}
    if isinstance(value, Mapping):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    return value


def _locations(value: object) -> Iterator[Location | None]:
    """In an order that the document decides. A place that is not known keeps its number."""
    if is_dataclass(value):
        for field in fields(value):
            if field.name == "location":
                yield getattr(value, field.name)
            elif field.name not in _PYTHON_ONLY:
                yield from _locations(getattr(value, field.name))
    elif isinstance(value, Mapping | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _locations(item)
