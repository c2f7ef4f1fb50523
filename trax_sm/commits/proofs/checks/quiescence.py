"""Proves that rules come to rest: no cycle of them fires for ever, and none repeats its work.

**Cycles.** A rule on a cycle fires only finitely often if each firing closes one of its latches,
and no rule that may fire endlessly opens that latch, for an old record or a new one. Each firing
then uses up one of a finite number of records. The same holds if each firing lowers a ranking that
no such rule raises. A rule that is bounded in either way is taken out of the graph, and the
argument is repeated on the rest. Any cycle that remains is reported. After-commit firings read a
later clock, so while one is on a cycle, time must not undo the progress either.

**Single rules.** A scheduled or after-commit rule can fire again while its condition holds. So its
body must make the condition false, or move toward that.
"""

from collections.abc import Iterator

from trax_sm.analysis.findings import Finding
from trax_sm.commits.model import Assign, Rule
from trax_sm.commits.proofs.cascades import Cascades
from trax_sm.commits.proofs.examples import example_of
from trax_sm.commits.proofs.firings import SymbolicFiring, is_due
from trax_sm.commits.proofs.latches import latches_of
from trax_sm.commits.proofs.later_states import AfterWrites
from trax_sm.commits.proofs.places import place_of, written
from trax_sm.commits.proofs.rankings import advances, rankings_of
from trax_sm.commits.proofs.reporting import cite, daily_schedule
from trax_sm.commits.proofs.solving import ask, possible

_HOW_TO_STOP = (
    "Let the body set a flag that the condition tests, or move a counter or a date toward a bound "
    "that it tests. Or let it create a record that refers to the subject, and require in the "
    "condition that there is none yet."
)


def check(cascades: Cascades) -> Iterator[Finding]:
    """Yields a finding for each rule that does not finish its work, and each endless cycle."""
    for rule in cascades.model.rules:
        if rule.event == "entering" and not cascades.is_transient(rule.condition.shape):
            yield from _condition_stays_true(rule, cascades)
    yield from _endless(cascades)


def _condition_stays_true(rule: Rule, cascades: Cascades) -> Iterator[Finding]:
    """Yields a finding if the rule's body can leave its condition true by mistake."""
    if rule.condition.test is True:
        return
    firing = cascades.any_firing(rule)
    after = AfterWrites(firing.state, firing.writes)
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
                "the condition stays true.",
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
            _HOW_TO_STOP,
        )
    elif not rule.schedules and written([rule]) & cascades.watches[rule.name]:
        yield from _unfinished(firing)


def _unfinished(firing: SymbolicFiring) -> Iterator[Finding]:
    """Warns of a body that makes its condition false for some subjects but not for others.

    A body that can make it false is presumably meant to. A body that never does is only reacting to
    the condition's becoming true, which is fine.
    """
    rule, shape = firing.rule, firing.rule.condition.shape
    after = AfterWrites(firing.state, firing.writes)
    stays = is_due(rule, firing.subject, after)
    if (
        ask(after, stays).solution
        and ask(after, after.alive(shape, firing.subject), ~stays).solution
    ):
        yield Finding(
            "quiescence",
            "warning",
            f"The body of {rule.name} makes its condition false only sometimes. A rule fires when "
            f"its condition becomes true, so if some {shape} still meets it afterwards, the rule "
            "never fires for it again.",
            (cite(rule),),
            example_of(firing.state, after.given & stays, firing),
            "Do all of the work in one firing, so that the condition ends up false. Or, if each "
            f"firing moves a counter or a date toward its bound, add {daily_schedule(rule)} to do "
            "the rest at later ticks.",
        )


def _endless(cascades: Cascades) -> Iterator[Finding]:
    """Yields an error for each cycle of rules that no latch or ranking is proved to break."""
    rules = {rule.name: rule for rule in cascades.model.rules}
    edges = {
        name: [r.name for r in cascades.causes(cascades.commit_of(rules[name]))] for name in rules
    }

    def below(name: str) -> list[str]:
        """The rules still in the graph that this one leads to, by one firing or more."""
        found = [each for each in edges[name] if each in edges]
        for each in found:
            found += [later for later in edges[each] if later in edges and later not in found]
        return found

    def is_bounded(rule: Rule, endless: list[str]) -> bool:
        time_passes = any(rules[name].after_commit for name in cyclic)
        own, others = (
            cascades.commit_of(rule),
            [cascades.commit_of(rules[name]) for name in endless],
        )
        return any(
            (rule.event == "deleted" or latch.is_closed_by(own))
            and not (time_passes and latch.is_opened_by_time(cascades.origin))
            and not any(map(latch.is_opened_by, others))
            for latch in latches_of(rule)
        ) or any(
            ranking.is_lowered_by(own)
            and not (time_passes and ranking.is_raised_by_time(cascades.origin))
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
            f"{who} without end: nothing is proved to break the cycle.",
            tuple(cite(rules[name]) for name in cycle),
            remedy=f"{_HOW_TO_STOP} Neither the cycle nor the clock may undo that, and the cycle "
            "may not create records that meet the condition.",
        )
