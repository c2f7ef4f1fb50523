"""Checks the names that rules give as `on=`, since a rule on a misspelt one would never fire."""

from collections.abc import Mapping, Sequence
from typing import Any

from trax_sm.commits.model import Rule
from trax_sm.ir.errors import DefinitionError, Location

COMMIT = "commit"  # In `on=`, this name means "at each commit", and any other names a schedule.


def moments_of(on: object) -> list[str]:
    """The names in a rule's `on=`. Raises DefinitionError, with no location, if it has none."""
    moments: list[Any] = list(on) if isinstance(on, list | tuple) else [on]
    if not moments or not all(isinstance(moment, str) and moment for moment in moments):
        remedy = 'Write on="commit", on="daily" or on=["commit", "daily"].'
        raise DefinitionError(f"on={on!r} names no moment to fire at.", remedy)
    return list(dict.fromkeys(moments))


def check_schedule_names(rules: Sequence[Rule], declared: Mapping[str, Location]) -> None:
    """Raises DefinitionError unless the rules and `builder.schedule` name the same schedules.

    A system need not declare any, if its host calls `Books.tick`. Then there is no list to check
    against, and only a name that is another one misspelt is refused.
    """
    spellings = {_letters(COMMIT): COMMIT}
    for rule in rules:
        for name in rule.schedules:
            if name in declared:
                continue
            declare = f"declare it with builder.schedule({name!r})"
            if declared:
                remedy = f"Name one of {', '.join(map(repr, declared))}, or {declare}."
                raise DefinitionError(f"There is no schedule {name!r}.", remedy, rule.location)
            if (other := spellings.setdefault(_letters(name), name)) != name:
                problem = f"{name!r} and {other!r} look like one name, spelt in two ways."
                remedy = f"Spell them alike. If it is a schedule of its own, {declare}."
                raise DefinitionError(problem, remedy, rule.location)
    for name, location in declared.items():
        if not any(name in rule.schedules for rule in rules):
            raise DefinitionError(f"No rule fires on {name!r}.", f"Give one on={name!r}.", location)


def _letters(name: str) -> str:
    """The same for names that differ only in case, in punctuation or in the order of letters."""
    return "".join(sorted(filter(str.isalnum, name.casefold())))
