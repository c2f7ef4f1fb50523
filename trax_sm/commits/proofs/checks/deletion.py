"""Proves that no rule deletes a record which something else still relies on.

Three things can rely on a record:

- A required reference, which would be left dangling.
- A latch such as "there is no reminder yet". Deleting the reminder, its *witness*, would open the
  latch, and the rule would fire a second time.
- A never that the deletion would break, such as one that forbids an account with no owners.

For the last two, each deleting step is judged by comparing the state after its commit with the
state after the same commit without that step. Any harm that only the first shows is due to the
deletion. A reference can also dangle by being written after its target was deleted, so each step
that writes one is checked as well.
"""

from collections.abc import Iterator

from trax_sm.analysis.findings import Finding, Subject
from trax_sm.analysis.logic.terms import SmtTerm, all_of
from trax_sm.analysis.symbolic import dates
from trax_sm.commits.model import Assign, Condition, Create, Delete, Field, Never, Rule, SystemModel
from trax_sm.commits.proofs.cascades import Cascades
from trax_sm.commits.proofs.examples import with_example
from trax_sm.commits.proofs.firings import SymbolicFiring
from trax_sm.commits.proofs.latches import Latch, parts_of
from trax_sm.commits.proofs.later_states import AfterWrites
from trax_sm.commits.proofs.places import CREATED, DELETED, Place, read, written
from trax_sm.commits.proofs.reporting import cite
from trax_sm.commits.proofs.solving import ask, possible
from trax_sm.commits.proofs.states import SymbolicWrite, some_record
from trax_sm.commits.reads import plan


def check(cascades: Cascades) -> Iterator[Finding]:
    """Yields an error for each way in which a deletion can do such harm."""
    for rule in cascades.model.rules:
        firing = cascades.any_firing(rule)
        for write in firing.writes:
            if isinstance(write.step, Delete):
                deletion = _Deletion(cascades, firing, write)
                yield from deletion.references()
                yield from deletion.latches()
                yield from deletion.nevers()
        yield from _new_references(firing, cascades)


class _Deletion:
    """One deleting step, with the state after its commit and the state had it been skipped."""

    def __init__(self, cascades: Cascades, firing: SymbolicFiring, write: SymbolicWrite) -> None:
        self._cascades, self._firing, self._write = cascades, firing, write
        self._model, self._shape = cascades.model, write.step.shape
        commit = cascades.landing(firing)
        self._spared = AfterWrites(
            commit.before, (each for each in firing.writes if each is not write)
        )
        self._after = commit.after.assuming(write.happens, self._spared.given)

    def references(self) -> Iterator[Finding]:
        """Finds the required references that can still lead to the deleted record."""
        after, record = self._after, some_record()
        for place, field in _required_references(self._model):
            if field.target == self._shape:
                refers = after.stored(place, record).whole.eq(self._write.target)
                yield from self._refuse(
                    after.alive(place.shape, record) & refers,
                    f"that {place} still refers to",
                    Subject(str(place), field.location),
                    f"Make {place} optional. Or delete each {place.shape} first, by a rule of its "
                    "own, and require in this rule's condition that none is left.",
                )

    def latches(self) -> Iterator[Finding]:
        """Finds the rules that the deletion could let fire a second time.

        A latch is next tested at some time after the deletion, so both states are read at an
        unknown later time. That lets a rule delete a witness which is too old for the latch to see.
        """
        later = dates.clock()
        after, spared = self._after.at_time(later), self._spared.at_time(later)
        record = some_record()
        for rule in self._model.rules:
            parts = list(self._parts(rule))
            for owner, latch in parts:
                if not self._is_run_once(latch, rule):
                    continue
                lasting = [each for _, each in parts if each.stays_closed(self._cascades)]
                is_open = all_of(each.is_open(record, after) for each in (latch, *lasting))
                remedy = "Delete only what that condition no longer reads, or let it test a flag."
                if self._cascades.is_transient(rule.condition.shape):
                    remedy = (
                        f"Mark the {self._shape} with a flag instead. If a key may be used again, "
                        f"refuse duplicates with a never over {self._shape} itself."
                    )
                reopens = after.given & is_open & ~spared.passes(latch.condition, record)
                what = f"that keeps {rule.name} from firing again"
                yield from self._refuse(reopens, what, cite(owner), remedy)

    def nevers(self) -> Iterator[Finding]:
        """Finds the nevers over kept records that hold only while the record exists."""
        record = some_record()
        for never in self._model.nevers:
            condition = never.condition
            if not self._cascades.is_transient(condition.shape) and self._reads(condition, DELETED):
                yield from self._refuse(
                    self._after.member(condition, record) & ~self._spared.member(condition, record),
                    f"that {cite(never).name} relies on",
                    cite(never),
                    "Rule that case out in this rule's condition, or by a never over its act.",
                )

    def _reads(self, condition: Condition, what: str) -> bool:
        return Place(self._shape, what) in read(condition.test, condition.shape, self._model)

    def _parts(self, rule: Rule) -> Iterator[tuple[Rule | Never, Latch]]:
        """The latches that must all be open for the rule to fire, each with its declaration.

        A rule on a transient act also needs each never over that act not to refuse it.
        """
        shape = rule.condition.shape
        if rule.event == "entering":
            yield from ((rule, part) for part in parts_of(rule.condition))
        for never in self._model.nevers:
            if never.condition.shape == shape and self._cascades.is_transient(shape):
                yield from ((never, part) for part in parts_of(never.condition, truth=False))

    def _is_run_once(self, latch: Latch, rule: Rule) -> bool:
        """Whether the latch looks for a witness of the deleted shape that the rule creates."""
        cascades, condition = self._cascades, latch.condition
        is_created_by_rule = Place(self._shape, CREATED) in written(cascades.cascade(rule))
        if not (is_created_by_rule and self._reads(condition, CREATED)):
            return False
        if cascades.is_transient(condition.shape) and not self._is_by_key(condition):
            return False
        match condition.test:
            case ["not", ["any", *_]]:
                return True
        return latch.is_closed_by(cascades.commit_of(rule))

    def _is_by_key(self, condition: Condition) -> bool:
        """Whether a transient act's condition searches for a value, such as a request's key.

        Such a search is there to find repeats of the act. A search by a reference only asks about
        the present state of a record, such as whether a slot is free, and a deletion may change
        that.
        """
        values = {n for n, f in self._model.shapes[self._shape].fields.items() if not f.target}
        routes = plan(condition.test, condition.shape, self._model.shapes).reads
        return any(r.shape == self._shape and r.parent and values >= set(r.fields) for r in routes)

    def _refuse(self, claim: SmtTerm, what: str, other: Subject, remedy: str) -> Iterator[Finding]:
        """Yields a finding, unless the solver proves the claim impossible after the deletion."""
        if not (result := ask(self._after, claim)).impossible:
            firing, rule = self._firing, self._firing.rule
            problem = f"{rule.name} can delete the {self._shape} {what}."
            subjects = cite(rule, self._write.step), other
            finding = Finding("deletion", "error", problem, subjects, remedy=remedy)
            yield with_example(finding, result, firing.state, self._after.given & claim, firing)


def _required_references(model: SystemModel) -> Iterator[tuple[Place, Field]]:
    """The required references of kept shapes to shapes that some rule deletes."""
    writes = written(model.rules)
    for shape in model.shapes.values():
        for field in shape.fields.values():
            is_required = not (field.optional or shape.transient)
            if field.target and is_required and Place(field.target, DELETED) in writes:
                yield Place(shape.name, field.name), field


def _new_references(due: SymbolicFiring, cascades: Cascades) -> Iterator[Finding]:
    """Finds the steps that can point a required reference at an already deleted record."""
    rule, firings = due.rule, [due]
    if rule.event == "deleted" and rule.on_commit:
        # Its subject is gone, so nothing is known of what the subject refers to. The commit that
        # deleted it shows which of those records are still alive.
        causes = (kind for kind in cascades.commit_kinds if rule in cascades.causes(kind))
        firings = [kind.commit.firing(rule, some_record()) for kind in causes]

    def dangles(firing: SymbolicFiring, at: int, field: Field) -> bool:
        write, commit = firing.writes[at], cascades.landing(firing)
        record = write.values[field.name].whole
        is_gone = (~s.alive(field.target or "", record) for s in (commit.before, commit.after))
        stays = commit.after.alive(write.step.shape, write.target)
        return possible(commit.after, write.happens, stays, *is_gone)

    for place, field in _required_references(cascades.model):
        for at, step in enumerate(rule.body):
            sets = isinstance(step, Create) or (
                isinstance(step, Assign) and step.field == field.name
            )
            if sets and step.shape == place.shape and any(dangles(f, at, field) for f in firings):
                yield Finding(
                    "deletion",
                    "error",
                    f"{rule.name} can make {place} refer to a deleted {field.target}.",
                    (cite(rule, step), Subject(str(place), field.location)),
                    remedy=f"Make {place} optional, or copy the fields that are needed instead.",
                )
