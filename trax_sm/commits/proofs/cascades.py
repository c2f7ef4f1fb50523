"""Which firings can follow which in a transaction, and which can be due at the same time.

Two firings are rivals if neither leads to the other, so that either could land first. A firing
lands on a state in which its rivals may have written anything that they can. What it then causes
decides who has which rivals, so both are worked out together, from none until nothing is added.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, islice, product

from trax_sm.analysis.logic.terms import SmtTerm, all_of
from trax_sm.commits.model import NOW, Assign, Condition, Never, Rule, SystemModel
from trax_sm.commits.proofs.firings import SymbolicCommit, SymbolicFiring, is_due, possible
from trax_sm.commits.proofs.places import (
    CREATED,
    Place,
    Places,
    acts,
    family,
    unnoticed,
    watched,
    written,
)
from trax_sm.commits.proofs.states import SymbolicState, some_record
from trax_sm.ir.expressions import free_variables

_MOST_PATHS = 6  # From one rule to another. Past that, their subjects are taken to be unrelated.


@dataclass(frozen=True, eq=False)
class CommitKind:
    """A kind of commit: the arrival of an act, or any firing of a rule."""

    name: str
    commit: SymbolicCommit
    places: Places
    firing: SymbolicFiring | None

    def __str__(self) -> str:
        return f"one firing of {self.name}" if self.firing else f"one {self.name}"


@dataclass(frozen=True, eq=False)
class RivalPair:
    """Two rivals that descend from a commit of `kind`, and a state in which both are due."""

    kind: CommitKind
    one: SymbolicFiring
    other: SymbolicFiring
    state: SymbolicState


class Cascades:
    """No record is `undecided` between transactions, and within one, only its act can be."""

    def __init__(self, model: SystemModel, undecided: Sequence[Condition] = ()) -> None:
        self.model = model
        self.start = SymbolicState(model)
        self._at_rest = self.start.without(undecided)
        self._under_way = self.start.without(undecided, but=some_record())
        self.watches = {rule.name: watched(rule.condition, model) for rule in model.rules}
        self._rivals: dict[str, set[str]] = defaultdict(set)
        self._undoable: set[str] = (
            set()
        )  # The rules whose condition a rival can undo while they wait.
        self._causes: dict[CommitKind, list[Rule]] = {}
        self._siblings: dict[tuple[CommitKind, str, str], bool] = {}
        self._unnoticed = unnoticed(model)
        self._rules: dict[str, CommitKind] = {}
        self._arrivals = [self._arrival(act) for act in acts(model)]
        unsettled = list(model.rules)
        while unsettled:
            self._rules |= {rule.name: self._any_firing(rule) for rule in unsettled}
            unsettled = self._find_rivals()

    @property
    def commit_kinds(self) -> list[CommitKind]:
        return [*self._arrivals, *self._rules.values()]

    def of(self, rule: Rule) -> CommitKind:
        return self._rules[rule.name]

    def is_transient(self, shape: str) -> bool:
        return self.model.shapes[shape].transient

    def causes(self, kind: CommitKind) -> list[Rule]:
        """The rules that the commit can fire, at once or after commit."""
        if kind not in self._causes:
            self._causes[kind] = [
                rule
                for rule in self.model.rules
                if (rule.on_commit or rule.after_commit)
                and kind.places & self._triggers(rule)
                and possible(kind.commit.firing(rule, some_record()).state)
            ]
        return self._causes[kind]

    def cascade(self, *rules: Rule) -> list[Rule]:
        """These rules, and all that they can lead to in their transaction."""
        found = {rule.name: rule for rule in rules}
        for rule in (waiting := list(rules)):
            new = [each for each in self.children(rule) if each.name not in found]
            found |= {each.name: each for each in new}
            waiting += new
        return list(found.values())

    def children(self, rule: Rule) -> list[Rule]:
        return [each for each in self.causes(self.of(rule)) if each.on_commit]

    def due(self, rule: Rule) -> SymbolicFiring:
        """Any firing of the rule."""
        subject, shape = some_record(), rule.condition.shape
        nevers = self.nevers_of(shape) if self.is_transient(shape) else []
        state = (
            self._under_way if rule.on_commit and not self.is_transient(shape) else self._at_rest
        )
        return SymbolicFiring(
            rule, subject, state.obeying(nevers).assuming(is_due(rule, subject, state))
        )

    def nevers_of(self, shape: str) -> list[Never]:
        """Those over the transient acts that can arrive together with this one."""
        families = (family(act, self.model) for act in acts(self.model))
        shapes = {each for members in families if shape in members for each in members}
        return [never for never in self.model.nevers if never.condition.shape in shapes]

    def checked_on_arrival(self, act: str) -> list[Never]:
        """A never that no rule can affect has been checked by the time that any fires."""
        by_rules = written(rule for rule in self.model.rules if rule.on_commit)
        return [
            never
            for never in self.model.nevers
            if never.condition.shape in family(act, self.model)
            and NOW not in free_variables(never.condition.test)
            and not by_rules & watched(never.condition, self.model)
        ]

    def landing(self, firing: SymbolicFiring) -> SymbolicCommit:
        before = firing.state.drifted(self._contested(firing.rule))
        before = before.assuming(self._undisturbed(firing, before))
        return SymbolicCommit(before, before.after(firing.writes))

    def descendants(self, firing: SymbolicFiring, goal: Rule) -> Iterator[SymbolicFiring]:
        """Between them, these stand for each firing of `goal` in this one's cascade, or itself."""
        leading = [rule for rule in self.cascade(firing.rule) if goal in self.cascade(rule)]
        loops = any(rule in self.cascade(*self.children(rule)) for rule in leading)
        found = [] if loops else list(islice(self._paths(firing, goal, leading), _MOST_PATHS + 1))
        if loops or len(found) > _MOST_PATHS:
            subject = some_record()
            state = firing.state.drifted(written(leading) | self._contested(goal))
            found = [SymbolicFiring(goal, subject, state.assuming(is_due(goal, subject, state)))]
        yield from found

    def rival_pairs(self, matters: Callable[[Rule, Rule], bool]) -> Iterator[RivalPair]:
        """Every way in which two firings can be rivals, for the rules of which `matters` holds."""
        for kind, first, second in self._pairs():
            for rules in product(self.cascade(first), self.cascade(second)):
                if matters(*rules) and self._are_siblings(kind, first, second):
                    siblings = self._two_firings(kind, first, second)
                    for one, other in product(*map(self.descendants, siblings, rules)):
                        yield self._rival_pair(kind, one, other)

    def _triggers(self, rule: Rule) -> Places:
        """A transient act is looked at once, as it arrives."""
        shape = rule.condition.shape
        if self.is_transient(shape):
            return frozenset({Place(shape, CREATED)})
        return self.watches[rule.name]

    def _paths(
        self, firing: SymbolicFiring, goal: Rule, leading: list[Rule]
    ) -> Iterator[SymbolicFiring]:
        if firing.rule is goal:
            yield firing
        for rule in self.children(firing.rule):
            if rule in leading:
                child = self.landing(firing).firing(rule, some_record())
                yield from self._paths(child, goal, leading)

    def _rival_pair(
        self, kind: CommitKind, one: SymbolicFiring, other: SymbolicFiring
    ) -> RivalPair:
        state = kind.commit.after.drifted(self._contested(one.rule) | self._contested(other.rule))
        facts = [
            f for each in (one, other) for f in (each.state.given, self._undisturbed(each, state))
        ]
        if one.rule is other.rule and not self._can_be_due_twice(one.rule):
            facts.append(~one.subject.eq(other.subject))
        return RivalPair(kind, one, other, state.assuming(*facts))

    def _can_be_due_twice(self, rule: Rule) -> bool:
        return rule.name in self._undoable and not self.is_transient(rule.condition.shape)

    def _contested(self, rule: Rule) -> Places:
        return written(each for each in self.model.rules if each.name in self._rivals[rule.name])

    def _undisturbed(self, firing: SymbolicFiring, state: SymbolicState) -> SmtTerm:
        """What no rival has changed. For the fields that it assigns, `one-writer` proves that."""
        assignments = (write for write in firing.writes if isinstance(write.step, Assign))
        facts = [write.happens.implies(~firing.changes(write, state)) for write in assignments]
        if firing.rule.name not in self._undoable:
            facts.append(is_due(firing.rule, firing.subject, state))
        return all_of(facts)

    def _arrival(self, act: str) -> CommitKind:
        places = frozenset(Place(shape, CREATED) for shape in family(act, self.model))
        checked = self.nevers_of(act) if self.is_transient(act) else self.checked_on_arrival(act)
        after = self._at_rest.after_arrival(act).obeying(checked)
        return CommitKind(act, SymbolicCommit(self._at_rest, after), places, None)

    def _any_firing(self, rule: Rule) -> CommitKind:
        firing = self.due(rule)
        return CommitKind(rule.name, self.landing(firing), written([rule]), firing)

    def _two_firings(
        self, kind: CommitKind, first: Rule, second: Rule
    ) -> tuple[SymbolicFiring, SymbolicFiring]:
        one, other = some_record(), some_record()
        commit = kind.commit
        if first is second:
            commit = SymbolicCommit(commit.before, commit.after.assuming(~one.eq(other)))
        return commit.firing(first, one), commit.firing(second, other)

    def _pairs(self) -> Iterator[tuple[CommitKind, Rule, Rule]]:
        for kind in self.commit_kinds:
            rules = [rule for rule in self.causes(kind) if rule.on_commit]
            yield from ((kind, *pair) for pair in combinations_with_replacement(rules, 2))

    def _are_siblings(self, kind: CommitKind, first: Rule, second: Rule) -> bool:
        key = kind, first.name, second.name
        if key not in self._siblings:
            one, other = self._two_firings(kind, first, second)
            self._siblings[key] = possible(one.state, other.state.given)
        return self._siblings[key]

    def _find_rivals(self) -> list[Rule]:
        """Adds to what is known, and gives the rules that must be looked at again."""
        known = {rule.name: self._assumed_of(rule) for rule in self.model.rules}
        for kind, first, second in self._pairs():
            pairs = list(product(self.cascade(first), self.cascade(second)))
            new = [
                (rule, rival)
                for rule, rival in (*pairs, *(pair[::-1] for pair in pairs))
                if rival.name not in self._rivals[rule.name] and written([rival]) - self._unnoticed
            ]
            if new and self._are_siblings(kind, first, second):
                for rule, rival in new:
                    self._rivals[rule.name].add(rival.name)
        for rule in self.model.rules:
            rivals = (each for each in self.model.rules if each.name in self._rivals[rule.name])
            if rule.name not in self._undoable and self._is_undone(rule, rivals):
                self._undoable.add(rule.name)
        return [rule for rule in self.model.rules if known[rule.name] != self._assumed_of(rule)]

    def _assumed_of(self, rule: Rule) -> tuple[Places, bool]:
        return self._contested(rule), rule.name in self._undoable

    def _is_undone(self, rule: Rule, rivals: Iterable[Rule]) -> bool:
        """Its own firing for the same record is no rival, unless another has undone it first."""
        record = some_record()
        for kind in map(self.of, rivals):
            before, after = kind.commit.before, kind.commit.after
            if rule.event != "deleted" and kind.places & self.watches[rule.name]:
                claims = [is_due(rule, record, before), ~is_due(rule, record, after)]
                if kind.firing and kind.firing.rule is rule:
                    claims.append(~record.eq(kind.firing.subject))
                if possible(after, *claims):
                    return True
        return False
