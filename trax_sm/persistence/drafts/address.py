"""Identifies the draft that a call is about, and checks the call before the database is read."""

from dataclasses import dataclass

import orjson

from trax_sm.engine import Trigger, canonical_json
from trax_sm.engine.results import Refusal
from trax_sm.persistence.drafts.releases import DraftSettings, Release
from trax_sm.persistence.names import check_name


@dataclass(slots=True)
class DraftAddress:
    """A draft's owner, machine and id, and who is acting on it. `admit` validates them."""

    settings: DraftSettings
    owner: str
    machine: str
    id: str
    schema_hash: str | None = None
    actor: str | None = None

    @property
    def key(self) -> dict[str, str]:
        return {"owner": self.owner, "machine": self.machine, "id": self.id}

    @property
    def acting(self) -> str:
        """Who to name in the history: the actor, or else the owner."""
        return self.owner if self.actor is None else self.actor

    def admit(self, size: int = 0) -> Release:
        """Check the caller, the names and a payload of `size` bytes, and return the release."""
        release = admit_caller(self.settings, self.owner, self.machine, self.schema_hash)
        check_size(self.settings, size)
        check_name("owner", self.owner)
        check_name("id", self.id)
        if self.actor is not None:
            check_name("actor", self.actor)
        return release


def admit_caller(
    settings: DraftSettings, owner: object, name: str, schema_hash: str | None
) -> Release:
    """The machine's release, if the caller is signed in and has the same schema hash."""
    if owner is None or (isinstance(owner, str) and not owner.strip()):
        raise Refusal("unauthenticated", "Sign in first.")
    release = release_of(settings, name)
    if schema_hash is not None and schema_hash != release.machine.schema_hash:
        raise Refusal("schema-mismatch", "This flow has been updated. Reload to continue.")
    return release


def release_of(settings: DraftSettings, name: str) -> Release:
    release = settings.releases.get(name) if isinstance(name, str) else None
    if release is None:
        raise Refusal("unknown-machine", "There is no such flow.")
    return release


def check_size(settings: DraftSettings, size: int) -> None:
    if size > settings.max_bytes:
        raise Refusal("too-large", f"That is over the limit of {settings.max_bytes} bytes.")


def check_named(trigger: object) -> None:
    """Refuse a trigger's class or instance in place of its name, which would match no edge."""
    kind = trigger if isinstance(trigger, type) else type(trigger)
    if kind is not str and issubclass(kind, Trigger):
        raise Refusal("malformed", f"Give the trigger by its name, {kind.__trax_name__!r}.")


def text_size(text: object) -> int:
    if isinstance(text, str):
        return len(text) if text.isascii() else len(text.encode("utf-8", "surrogatepass"))
    return len(text) if isinstance(text, bytes | bytearray) else 0


def json_size(value: object) -> int:
    """The value's size as JSON, or 0 if it is not JSON. A later check refuses such a value."""
    return text_size(json_or_none(value))


def json_or_none(value: object) -> str | None:
    try:
        return orjson.dumps(value).decode()
    except TypeError:  # orjson also refuses integers past 64 bits, which are JSON.
        return canonical_or_none(value)


def canonical_or_none(value: object) -> str | None:
    try:
        return canonical_json(value)
    except (ValueError, RecursionError):
        return None
