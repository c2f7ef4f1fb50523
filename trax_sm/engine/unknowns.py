"""Refuses a machine migration that would set an answer aside where no question can show it.

A page that is asked again is filled in from its set-aside answer, by the names of its questions. So
a field that was renamed or removed with no line in the migration step would vanish unnoticed.
"""

from trax_sm.engine.keywords import is_among
from trax_sm.engine.results import Refusal
from trax_sm.engine.validation import MAX_ISSUES
from trax_sm.engine.wording.messages import new_issue
from trax_sm.ir.schemas import Definitions, Schema, fields_of, resolve, tags_of, types_of
from trax_sm.ir.values import Json, JsonObject, Path, is_type, wire_order


def refuse_unknown_fields(set_aside: JsonObject, state: Schema, definitions: Definitions) -> None:
    """Raises Refusal if an answer holds a field, at any depth, that the journey's state lacks."""
    refuse_unknown_paths(unknown_fields(set_aside, state, definitions))


def refuse_unknown_paths(paths: list[Path]) -> None:
    """Raises Refusal if there is any path, and tells the author which line the migration lacks."""
    if paths:
        name = ".".join(part for part in paths[0] if isinstance(part, str))
        raise Refusal(
            "invalid-context",
            f"The journey has no {name}. Add step.rename or step.drop for it to the migration.",
            tuple(new_issue(path, "additionalProperties") for path in paths[:MAX_ISSUES]),
        )


def unknown_fields(
    value: Json, schema: Schema, definitions: Definitions, at: Path = ()
) -> list[Path]:
    """Validation would not do here, since it may stop early, at a fault or at MAX_ISSUES."""
    schema = resolve(schema, definitions)
    if "anyOf" in schema:
        branches = (resolve(branch, definitions) for branch in schema["anyOf"])
        by_branch = (
            unknown_fields(value, branch, definitions, at)
            for branch in branches
            if may_belong(value, branch, schema.get("discriminator"))
        )
        return min(by_branch, key=len, default=[])
    found: list[Path] = []
    if isinstance(value, list) and "items" in schema:
        for position, item in enumerate(value):
            found += unknown_fields(item, schema["items"], definitions, (*at, position))
    elif isinstance(value, dict):
        fields = fields_of(schema)
        for name in wire_order(value):
            field: Json = fields.get(name, schema.get("additionalProperties"))
            if field is False:
                found.append((*at, name))
            elif field:
                found += unknown_fields(value[name], field, definitions, (*at, name))
    return found


def may_belong(value: Json, branch: Schema, tag: str | None) -> bool:
    """An object with no tag may belong to any branch, since the tag itself may be renamed."""
    if not any(is_type(value, name) for name in types_of(branch)):
        return False
    is_tagged = isinstance(value, dict) and tag in value
    return not is_tagged or is_among(value[tag], tags_of(branch, tag))
