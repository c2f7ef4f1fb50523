"""Compares two versions of a journey, question by question, for answers that would be lost.

The goldens hold only some answers, so they can miss a loss. This compares the schemas, and so sees
every question of every page.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from trax_sm.corpus.answers.values import choices_of
from trax_sm.corpus.narrowing import is_narrower
from trax_sm.engine.keywords import is_among
from trax_sm.ir.committed import with_allowances
from trax_sm.ir.document import Document, Edit, path_after, state_after, steps_from
from trax_sm.ir.journeys import journeys_of, pages_held
from trax_sm.ir.schemas import Schema, fields_of, resolve, tags_of, types_of


@dataclass(frozen=True)
class Loss:
    """Something stored that a change would lose, with what the author should do about it."""

    problem: str
    remedy: str


def find_losses(old: Document, new: Document) -> list[Loss]:
    """The answers stored under `old` that `new` would lose or refuse.

    A state that a migration names with `step.state` is left out, since its author has said what
    becomes of each field.
    """
    if old["version"] > new["version"]:
        return []
    losses: list[Loss] = []
    for state in filter(lambda name: pages_held(old, name), old["states"]):
        if migration := automatic_migration(new, old["version"], state):
            losses += _Comparison(old, state, new, *migration).losses()
    return list(dict.fromkeys(losses))  # Several states may hold the same pages.


def automatic_migration(new: Document, version: int, state: str) -> tuple[str, list[Edit]] | None:
    """The state that a snapshot ends in, and the renames and drops on its way there.

    It returns None if a migration names the state, and so builds its new context explicitly.
    """
    edits = []
    for step in steps_from(new, version):
        if state in step["states"]:
            return None
        state = state_after(step, state)
        edits += [edit for edit in step.get("edits", ()) if state in edit["states"]]
    return state, edits


class _Comparison:
    """Compares the schema of one old state with that of the state which it opens as."""

    def __init__(
        self, old: Document, state: str, new: Document, destination: str, edits: Sequence[Edit]
    ) -> None:
        self._old, self._state, self._new, self._destination = old, state, new, destination
        self._edits = edits
        self._is_same_version = old["version"] == new["version"]
        self._is_committed = destination in new["committed"]
        self._pages = pages_held(new, destination) if destination in new["states"] else []

    def losses(self) -> Iterator[Loss]:
        if self._destination not in self._new["states"]:
            problem = f"{self._state} is no longer a state, and its answers would be lost."
            yield self._loss(problem, f'step.reopen("{self._state}", ...), or step.state(...)')
            return
        before, after = (
            with_allowances(self._old, self._state),
            with_allowances(self._new, self._destination),
        )
        yield from self._compare(before, after, [])

    def _compare(self, old: Schema, new: Schema, path: list[str]) -> Iterator[Loss]:
        """Compares the old and the new schema of one field, whose old names are `path`."""
        candidates = _branches(new, self._new)
        if not all(map(types_of, candidates)):
            return  # It takes any value, as a dropped question does in a committed state.
        for before in _branches(old, self._old):
            after = next((each for each in candidates if _takes_over(each, before, new)), None)
            if after is None or before.get("additionalProperties") is not False:
                yield from self._reshaped(before, candidates, new.get("discriminator"), path)
            if after is None:
                yield from self._retyped(path, before)
                continue
            if is_narrower(after, before):
                yield from self._narrowed(path, "takes less than it did")
            if "properties" in before or after.get("additionalProperties") is False:
                yield from self._compare_fields(before, after, path)
            for keyword in ("items", "additionalProperties"):
                if isinstance(before.get(keyword), dict) and isinstance(after.get(keyword), dict):
                    yield from self._compare(before[keyword], after[keyword], path)

    def _compare_fields(self, old: Schema, new: Schema, path: list[str]) -> Iterator[Loss]:
        """Matches each old field of a model with a new one, and reports those left over."""
        fields, filled, taken = fields_of(new), set(), set()
        removed: list[str] = []
        for name, field in fields_of(old).items():
            if (moved := self._today([*path, name])) is None:
                continue
            successor = None if moved[-1] in taken else fields.get(moved[-1])
            if successor is None:
                removed.append(name)
                continue
            taken.add(moved[-1])
            if path and "derived" in successor.keys() - field.keys():
                yield self._unmatched([*path, name], "is now worked out by a formula", [])
                filled.add(moved[-1])
                continue
            if name in old.get("required", ()):
                filled.add(moved[-1])
            yield from self._compare(field, successor, [*path, name])
        known = taken | fields_of(old).keys()
        added = [name for name in fields if name not in known and "derived" not in fields[name]]
        for name in removed:
            guesses = added if len(removed) == 1 else []
            yield self._unmatched([*path, name], "was removed or renamed", guesses)
        if removed:  # An added field may be a renamed one, so it is not yet known to lack answers.
            filled.update(added)
        for name in (name for name in new.get("required", ()) if name not in filled):
            if self._is_same_version or not fields[name].keys() & {"default", "derived"}:
                yield from self._unanswered([*(self._today(path) or ()), name])

    def _reshaped(
        self, old: Schema, branches: list[Schema], tag: str | None, path: list[str]
    ) -> Iterator[Loss]:
        """Reports the fields of an old object that the models which replace it do not have.

        An answer that holds such a field is not asked again, since `rehydrate` refuses it.
        """
        models = [each for each in branches if each.get("additionalProperties") is False]
        today = self._today(path)
        is_object = old.get("type", "object") == "object"
        if not (is_object and models and today and self._is_asked_again(today)):
            return
        if old.get("additionalProperties") is not False:
            dotted = ".".join(path)
            problem = f"{dotted} took any keys, so stored drafts may hold some that it now lacks."
            yield self._loss(problem, f'step.drop("{dotted}"), and ask it under a new name')
        elif tag in fields_of(old):
            old_tags = choices_of(fields_of(old)[tag])
            for model in models:
                if not old_tags or any(is_among(one, old_tags) for one in tags_of(model, tag)):
                    yield from self._compare_fields(old, model, path)
        else:
            yield from min(([*self._compare_fields(old, each, path)] for each in models), key=len)

    def _unmatched(self, path: list[str], how: str, new_names: list[str]) -> Loss:
        """The loss of a field with no successor. The remedy names one if only one is likely."""
        dotted = ".".join(path)
        new_name = f'"{new_names[0]}"' if len(new_names) == 1 else "..."
        line = f'step.rename("{dotted}", {new_name}) to keep them, or else step.drop("{dotted}")'
        return self._loss(f"{dotted} {how}, so its answers would be lost.", line)

    def _unanswered(self, path: list[str]) -> Iterator[Loss]:
        """Reports a newly required field, at `path` by its new names, unless it is asked for."""
        dotted = ".".join(path)
        if self._is_committed and not self._is_same_version:
            problem = f"{dotted} is required now, but what was already submitted may not have it."
            yield self._loss(problem, f'step.absent("{dotted}")')
        elif not self._is_asked_again(path):
            yield self._refused(f"{dotted} is new, so stored drafts do not have it.")

    def _retyped(self, path: list[str], old: Schema) -> Iterator[Loss]:
        """Reports a field whose old values, of the type in `old`, no longer fit it."""
        if not self._is_committed or self._is_same_version:
            yield from self._narrowed(path, "has another type")
        elif old.get("type") == "null":
            yield from self._unanswered(self._today(path) or path)
        else:
            dotted = ".".join(path)
            problem = f"{dotted} has another type, so what was already submitted does not fit it."
            yield self._loss(problem, f'step.drop("{dotted}"), and ask it under a new name')

    def _narrowed(self, path: list[str], how: str) -> Iterator[Loss]:
        """Reports a question that may refuse its stored answer, unless it is asked again.

        A field that is not on a page is left to `trax-sm check`, which can tell whether any value
        is really lost.
        """
        today = self._today(path) or path
        is_kept = self._is_committed and not self._is_same_version
        if today and today[0] in self._pages and not is_kept and not self._is_asked_again(today):
            yield self._refused(f"{'.'.join(path)} {how}, so stored drafts may not open.")

    def _is_asked_again(self, path: list[str]) -> bool:
        """Whether an invalid answer here is set aside, so that the page is asked again."""
        is_journey = self._destination in journeys_of(self._new)
        return is_journey and not self._is_same_version and path[0] in self._pages

    def _refused(self, problem: str) -> Loss:
        """A loss that would stop the stored snapshot from opening at all."""
        if self._is_same_version:
            return self._loss(problem, "")
        if self._destination in journeys_of(self._new):
            return Loss(problem, f"Give it a default, or name {self._state} with step.state(...).")
        return self._loss(problem, f"step.reopen({self._state}, ...), or step.state(...)")

    def _loss(self, problem: str, line: str) -> Loss:
        """A loss whose remedy is to add `line` to a migration, which may have to be declared."""
        version = self._old["version"]
        if not self._is_same_version:
            return Loss(problem, f"In the step from version {version}, add {line}.")
        bump = (
            f"Bump the version to {version + 1}, and declare flow.migration(from_version={version})"
        )
        return Loss(problem, f"{bump} with {line}." if line else f"{bump}.")

    def _today(self, path: list[str]) -> list[str] | None:
        """The new names of the field at this old path, or None if it was dropped."""
        return path_after(path, self._edits)


def _branches(schema: Schema, document: Document) -> list[Schema]:
    """Splits a schema into one for each JSON type that it takes, or each model of a union."""
    schema = resolve(schema, document["$defs"])
    if "anyOf" in schema:
        return [branch for each in schema["anyOf"] for branch in _branches(each, document)]
    return [{**schema, "type": name} for name in types_of(schema)] or [schema]


def _takes_over(new: Schema, old: Schema, union: Schema) -> bool:
    """Whether the old branch's values would be checked against the new one, and have its type."""
    if old.get("type") not in (new["type"], "integer" if new["type"] == "number" else new["type"]):
        return False
    if (tag := union.get("discriminator")) and new["type"] == "object":
        old_tags = [choices_of(field) for field in fields_of(old).values()]
        new_tags = choices_of(new["properties"][tag]) or []
        return any(tags and all(is_among(one, new_tags) for one in tags) for tags in old_tags)
    if "money" in old and new.get("money", old["money"]) != old["money"]:
        return False  # The same number would be another amount.
    return new.get("format") in (None, "email", "phone", old.get("format"))
