"""Rules come to rest, and a guard that is meant to stop a second firing does so.

A rule on a cycle fires only so often if it closes a guard of its own that nothing on or below a
cycle opens again, for an old record or a new one. Each firing then uses up one of the records.
So does one that shortens a distance of its own that nothing there lengthens.
An after-commit firing has a later clock, so in a cycle with one, time must not open it either.
"""

from collections.abc import Iterator

from trax_sm.analysis.findings import Finding
from trax_sm.commits.model import Assign, Rule
from trax_sm.commits.proofs.cascades import Cascades
from trax_sm.commits.proofs.examples import example_of
from trax_sm.commits.proofs.firings import SymbolicFiring, ask, cite, is_due, possible
from trax_sm.commits.proofs.latches import latches_of
from trax_sm.commits.proofs.places import place_of, written
from trax_sm.commits.proofs.rankings import advances, rankings_of

_GUARD = (
    "Let the body set a flag that the condition tests, or move a counter or a date toward a bound "
    "that it tests. Or let it create a record that refers to the subject, and require in the "
    "condition that there is none yet."
)


def check(cascades: Cascades) -> Iterator[Finding]:
    for rule in cascades.model.rules:
        if rule.event == "entering" and not cascades.is_transient(rule.condition.shape):
            yield from _open_guard(rule, cascades)
    yield from _endless(cascades)


def _open_guard(rule: Rule, cascades: Cascades) -> Iterator[Finding]:
    if rule.condition.test is True:
        return
    firing = cascades.due(rule)
    after = firing.state.after(firing.writes)
    stays = is_due(rule, firing.subject, after)
    for write in firing.writes:
        place = place_of(write.step)
        if (
            isinstance(write.step, Assign)
            and place in cascades.watches[rule.name]
            and not possible(after, write.happens, ~firing.keeps(write))
            and not possible(after, ~stays)
            and possible(after, write.happens)
        ):
            yield Finding(
                "quiescence",
                "error",
                f"{rule.name} sets {place} to the value that its condition already requires, so "
                "it never makes its guard false.",
                (cite(rule, write.step),),
                example_of(firing.state, after.given & write.happens, firing),
                f"Set {place.field} to a value that fails the condition.",
            )
            return
    if (rule.after_commit or rule.schedules) and possible(after, stays) and not advances(firing):
        again = "at every tick" if rule.schedules else "as often as it is queued"
        yield Finding(
            "quiescence",
            "error",
            f"The body of {rule.name} is not proved to make its condition false, so it can fire "
            f"for the same {rule.condition.shape} {again}.",
            (cite(rule),),
            example_of(firing.state, after.given & stays, firing),
            _GUARD,
        )
    elif not rule.schedules and written([rule]) & cascades.watches[rule.name]:
        yield from _unfinished(firing)


def _unfinished(firing: SymbolicFiring) -> Iterator[Finding]:
    """A body that can end its subject's membership is meant to. Others just mark its start."""
    rule, shape = firing.rule, firing.rule.condition.shape
    after = firing.state.after(firing.writes)
    stays = is_due(rule, firing.subject, after)
    if (
        ask(after, stays).solution
        and ask(after, after.alive(shape, firing.subject), ~stays).solution
    ):
        moments = '"daily"' if rule.after_commit else '["commit", "daily"]'
        yield Finding(
            "quiescence",
            "warning",
            f"The body of {rule.name} makes its condition false only sometimes. A {shape} that "
            "stays a member does not enter again, so the rule never fires for it again.",
            (cite(rule),),
            example_of(firing.state, after.given & stays, firing),
            "Do all of the work in one firing, so that the condition ends up false. Or, if each "
            f"firing moves a counter or a date toward its bound, add on={moments} to do the rest "
            "at later ticks.",
        )


def _endless(cascades: Cascades) -> Iterator[Finding]:
    rules = {rule.name: rule for rule in cascades.model.rules}
    edges = {name: [r.name for r in cascades.causes(cascades.of(rules[name]))] for name in rules}

    def below(name: str) -> list[str]:
        found = [each for each in edges[name] if each in edges]
        for each in found:
            found += [later for later in edges[each] if later in edges and later not in found]
        return found

    def is_bounded(rule: Rule, endless: list[str]) -> bool:
        time_passes = any(rules[name].after_commit for name in cyclic)
        own, others = cascades.of(rule), [cascades.of(rules[name]) for name in endless]
        return any(
            (rule.event == "deleted" or latch.is_closed_by(own))
            and not (time_passes and latch.is_opened_by_time(cascades.start))
            and not any(map(latch.is_opened_by, others))
            for latch in latches_of(rule)
        ) or any(
            ranking.is_lowered_by(own)
            and not (time_passes and ranking.is_raised_by_time(cascades.start))
            and not any(map(ranking.is_raised_by, others))
            for ranking in rankings_of(rule)
        )

    while cyclic := [name for name in edges if name in below(name)]:
        endless = list(dict.fromkeys(name for each in cyclic for name in below(each)))
        if not (bounded := [name for name in cyclic if is_bounded(rules[name], endless)]):
            break
        edges = {name: edges[name] for name in edges if name not in bounded}

    while cyclic:
        cycle = [name for name in cyclic if name in below(cyclic[0]) and cyclic[0] in below(name)]
        cyclic = [name for name in cyclic if name not in cycle]
        who = f"{' and '.join(cycle)} can fire {'each other' if cycle[1:] else 'itself'}"
        yield Finding(
            "quiescence",
            "error",
            f"{who} without end: no guard is proved to break the cycle.",
            tuple(cite(rules[name]) for name in cycle),
            remedy=f"{_GUARD} Neither the cycle nor the clock may undo that, and no new subject "
            "may start without it.",
        )
