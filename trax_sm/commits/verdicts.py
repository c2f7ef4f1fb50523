"""Gets the verdict on a system, from its proofs or from the file that `trax-sm export` wrote.

The file also holds the system's IR, and is used only while that equals the IR of the source. A
warning names a source location by its index in the IR, not by its line, so moving a line does not
make the file stale.
"""

import json
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path

from trax_sm.analysis.findings import Finding, Subject
from trax_sm.commits.document import document_of, locations_in
from trax_sm.commits.model import Condition, Never, SystemModel, Verdict
from trax_sm.ir.errors import DefinitionError, Location
from trax_sm.ir.values import JsonObject


def proved(model: SystemModel) -> Verdict:
    """Runs the proofs. Raises DefinitionError if they refuse the system."""
    from trax_sm.commits.proofs import prove  # Not loaded if the exported file is current.

    verdict = prove(model)
    if errors := verdict.errors:
        first = errors[0]
        raise DefinitionError(first.problem, first.remedy, first.subjects[0].location, errors)
    return verdict


def exported_path(model: SystemModel) -> Path | None:
    """Where the file belongs: beside the system's source, so that they are deployed together."""
    source = Path(model.location.file) if model.location else None
    return source.with_name(f"{model.name}.system.json") if source and source.is_file() else None


def exported(model: SystemModel, verdict: Verdict) -> JsonObject:
    """The contents of the exported file."""
    numbers = {place: at for at, place in enumerate(locations_in(model)) if place}

    def number(place: Location | None) -> int | None:
        return numbers.get(place) if place else None

    warnings = [
        asdict(each) | {"subjects": [[s.name, number(s.location)] for s in each.subjects]}
        for each in verdict.findings
    ]
    nevers = [
        asdict(each.condition)
        | {"location": number(each.condition.location), "message": each.message}
        for each in verdict.nevers
    ]
    return document_of(model) | {"proof": {"by": _prover(), "warnings": warnings, "nevers": nevers}}


def exported_verdict(model: SystemModel) -> Verdict | None:
    """The verdict in the file, or None unless this trax-sm wrote it for exactly this system."""
    if (path := exported_path(model)) is None:
        return None
    try:
        document = json.loads(path.read_bytes())
        proof = document.pop("proof")
        is_current = proof["by"] == _prover() and document == document_of(model)
        return _read_verdict(proof, model) if is_current else None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None  # A missing or damaged file only costs the time of a proof.


def _read_verdict(proof: JsonObject, model: SystemModel) -> Verdict:
    places = dict(enumerate(locations_in(model)))

    def finding(written: JsonObject) -> Finding:
        subjects = tuple(Subject(name, places.get(at)) for name, at in written["subjects"])
        return replace(Finding(**written), subjects=subjects)

    def never(written: JsonObject) -> Never:
        location = places.get(written["location"]) or model.location
        assert location
        return Never(Condition(written["shape"], written["test"], location), written["message"])

    return Verdict(tuple(map(finding, proof["warnings"])), tuple(map(never, proof["nevers"])))


def _prover() -> str:
    """Names this release. Another one may prove more, or may have mended a proof."""
    return f"trax-sm {version('trax-sm')}"
