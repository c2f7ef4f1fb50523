"""The large form's own models, read and written by pydantic alone, with no branching."""

from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter, create_model

from benchmarks.large_form import import_large_form


def requesting(stored: bytes, page: str, answer: dict[str, Any]) -> Callable[[], bytes]:
    """A run validates the stored text and the answer, sets the page, and writes the JSON."""
    module = import_large_form()
    envelope = {"machine": str, "version": int, "state": str, "context": module.Applying}
    fields: dict[str, Any] = {name: (type_, ...) for name, type_ in envelope.items()}
    snapshot = TypeAdapter[Any](create_model("Stored", **fields))
    model = getattr(module, page.title())

    def run() -> bytes:
        read = snapshot.validate_json(stored)
        vars(read.context)[page] = model.model_validate(answer)
        return snapshot.dump_json(read)

    return run
