"""Which firings can lead to which within a transaction, and which can be rivals.

Two firings are rivals if neither leads to the other, so that either could run first. A firing
therefore runs on a state in which its rivals may have written anything that they can write. That
state decides which rules the firing can cause, which in turn decides who has which rivals.

So `Cascades` computes both as a fixed point. It starts with no rivals, and repeats until a round
adds none. Rivals are only ever added, and there are finitely many pairs of rules, so this ends.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, islice, product

from trax_sm.analysis.logic.terms import SmtTerm, all_of
from trax_sm.commits.model import NOW, Assign, Condition, Never, Rule, SystemModel
from trax_sm.commits.proofs.acts import committable_acts, with_parts
from trax_sm.commits.proofs.firings import SymbolicCommit, SymbolicFiring, is_due
from trax_sm.commits.proofs.later_states import AfterArrival, AfterWrites, after_unknown_writes
from trax_sm.commits.proofs.places import CREATED, Place, Places, unread_creations, watched, written
from trax_sm.commits.proofs.solving import possible
from trax_sm.commits.proofs.states import OriginState, SymbolicState, some_record
from trax_sm.ir.expressions import free_variables

# How many chains of firings from one rule to another are followed one by one. If there are more,
# nothing is assumed about how the two rules' subjects are related.
_MOST_PATHS = 6


@dataclass(frozen=True, eq=False)
class CommitKind:
    """Stands for every arrival of one act, or for every firing of one rule.

    `name` is the act's or the rule's, and `places` are those that it writes. `firing` is None for
    an act.
    """

    name: str
    commit: SymbolicCommit
    places: Places
    firing: SymbolicFiring | None

    def __str__(self) -> str:
        return f"one firing of {self.name}" if self.firing else f"one {self.name}"


@dataclass(frozen=True, eq=False)
class RivalPair:
    """Two rivals that both descend from one commit, and a state in which both wait to run."""

    cause: CommitKind
    one: SymbolicFiring
    other: SymbolicFiring
    state: SymbolicState


class Cascades:
    """What the checks know about how a system's rules set each other off.

    `undecided` holds the conditions of any `Decision`s. No record meets one of them between
    transactions, and within a transaction at most one record does: the act that began it.
    """

    def __init__(self, model: SystemModel, undecided: Sequence[Condition] = ()) -> None:
        self.model = model
        self.origin = OriginState(model)
        self._between_transactions = self.origin.without(undecided)
        self._within_transaction = self.origin.without(undecided, but=some_record())
        self.watches = {rule.name: watched(rule.condition, model) for rule in model.rules}
        self._rivals: dict[str, set[str]] = defaultdict(set)  # By the names of the rules.
        # The rules whose condition a rival can make false again while their firing waits to run.
        self._undoable: set[str] = set()
        self._causes: dict[CommitKind, list[Rule]] = {}
        self._siblings: dict[tuple[CommitKind, str, str], bool] = {}
        self._unread_creations = unread_creations(model)
        self._rules: dict[str, CommitKind] = {}
        self._arrivals = [self._arrival(act) for act in committable_acts(model)]
        unsettled = list(model.rules)
        while unsettled:
            self._rules |= {rule.name: self._rule_commit(rule) for rule in unsettled}
            unsettled = self._find_rivals()

    @property
    def commit_kinds(self) -> list[CommitKind]:
        """Every kind of commit: one for each act, and then one for each rule."""
        return [*self._arrivals, *self._rules.values()]

    def commit_of(self, rule: Rule) -> CommitKind:
        """The commit that any firing of the rule makes."""
        return self._rules[rule.name]

    def is_transient(self, shape: str) -> bool:
        """Whether the shape's records are gone when their transaction closes."""
        return self.model.shapes[shape].transient

    def causes(self, kind: CommitKind) -> list[Rule]:
        """The rules that such a commit can fire, in its transaction or after commit."""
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
        """These rules, and every rule that they can lead to within their transaction."""
        found = {rule.name: rule for rule in rules}
        for rule in (waiting := list(rules)):
            new = [each for each in self.children(rule) if each.name not in found]
            found |= {each.name: each for each in new}
            waiting += new
        return list(found.values())

    def children(self, rule: Rule) -> list[Rule]:
        """The rules that a firing of this one can fire directly, within its transaction."""
        return [each for each in self.causes(self.commit_of(rule)) if each.on_commit]

    def any_firing(self, rule: Rule) -> SymbolicFiring:
        """A firing of the rule for an unknown subject, which stands for all its firings."""
        subject, shape = some_record(), rule.condition.shape
        nevers = self.nevers_of(shape) if self.is_transient(shape) else []
        state = (
            self._within_transaction
            if rule.on_commit and not self.is_transient(shape)
            else self._between_transactions
        )
        return SymbolicFiring(
            rule, subject, state.obeying(nevers).assuming(is_due(rule, subject, state))
        )

    def nevers_of(self, shape: str) -> list[Never]:
        """The nevers over a transient shape, and over those that can arrive with it."""
        families = (with_parts(act, self.model) for act in committable_acts(self.model))
        shapes = {each for members in families if shape in members for each in members}
        return [never for never in self.model.nevers if never.condition.shape in shapes]

    def checked_on_arrival(self, act: str) -> list[Never]:
        """The nevers over a kept act that are known to hold when its rules fire.

        These are the nevers that read neither the clock nor anything that a rule writes within the
        transaction. Their answer cannot change, so they are checked as the act arrives.
        """
        by_rules = written(rule for rule in self.model.rules if rule.on_commit)
        return [
            never
            for never in self.model.nevers
            if never.condition.shape in with_parts(act, self.model)
            and NOW not in free_variables(never.condition.test)
            and not by_rules & watched(never.condition, self.model)
        ]

    def landing(self, firing: SymbolicFiring) -> SymbolicCommit:
        """The commit that a firing makes, after any of its rivals may have run first."""
        before = after_unknown_writes(firing.state, self._rival_writes(firing.rule))
        before = before.assuming(self._undisturbed(firing, before))
        return SymbolicCommit(before, AfterWrites(before, firing.writes))

    def descendants(self, firing: SymbolicFiring, goal: Rule) -> Iterator[SymbolicFiring]:
        """Firings that together stand for every firing of `goal` that this one leads to.

        The firing itself counts, if it is of `goal`. Each chain of rules is followed exactly,
        unless there is a cycle or there are too many. Then one firing for an unknown subject stands
        for all of them.
        """
        leading = [rule for rule in self.cascade(firing.rule) if goal in self.cascade(rule)]
        loops = any(rule in self.cascade(*self.children(rule)) for rule in leading)
        found = [] if loops else list(islice(self._paths(firing, goal, leading), _MOST_PATHS + 1))
        if loops or len(found) > _MOST_PATHS:
            subject = some_record()
            state = after_unknown_writes(firing.state, written(leading) | self._rival_writes(goal))
            found = [SymbolicFiring(goal, subject, state.assuming(is_due(goal, subject, state)))]
        yield from found

    def rival_pairs(self, matters: Callable[[Rule, Rule], bool]) -> Iterator[RivalPair]:
        """Pairs that together stand for every way in which two firings can be rivals.

        Any two rivals descend from two siblings, so this tries each pair of siblings. It skips the
        pairs of rules for which `matters` is false.
        """
        for kind, first, second in self._sibling_candidates():
            for rules in product(self.cascade(first), self.cascade(second)):
                if matters(*rules) and self._can_be_siblings(kind, first, second):
                    siblings = self._two_firings(kind, first, second)
                    for one, other in product(*map(self.descendants, siblings, rules)):
                        yield self._rival_pair(kind, one, other)

    def _triggers(self, rule: Rule) -> Places:
        """The places at which a write can fire the rule. A transient act only arrives."""
        shape = rule.condition.shape
        if self.is_transient(shape):
            return frozenset({Place(shape, CREATED)})
        return self.watches[rule.name]

    def _paths(
        self, firing: SymbolicFiring, goal: Rule, leading: list[Rule]
    ) -> Iterator[SymbolicFiring]:
        """A firing of `goal` for each chain of `leading` rules that starts at `firing`."""
        if firing.rule is goal:
            yield firing
        for rule in self.children(firing.rule):
            if rule in leading:
                child = self.landing(firing).firing(rule, some_record())
                yield from self._paths(child, goal, leading)

    def _rival_pair(
        self, kind: CommitKind, one: SymbolicFiring, other: SymbolicFiring
    ) -> RivalPair:
        state = after_unknown_writes(
            kind.commit.after, self._rival_writes(one.rule) | self._rival_writes(other.rule)
        )
        facts = [
            f for each in (one, other) for f in (each.state.given, self._undisturbed(each, state))
        ]
        if one.rule is other.rule and not self._can_be_due_twice(one.rule):
            facts.append(~one.subject.eq(other.subject))
        return RivalPair(kind, one, other, state.assuming(*facts))

    def _can_be_due_twice(self, rule: Rule) -> bool:
        """Whether a subject can leave the condition and enter it again while it waits."""
        return rule.name in self._undoable and not self.is_transient(rule.condition.shape)

    def _rival_writes(self, rule: Rule) -> Places:
        """The places that may be written while a firing of the rule waits to run."""
        return written(each for each in self.model.rules if each.name in self._rivals[rule.name])

    def _undisturbed(self, firing: SymbolicFiring, state: SymbolicState) -> SmtTerm:
        """What is still true of a waiting firing in `state`, whatever its rivals did.

        The fields that it assigns are unchanged, or else `one-writer` refuses the system. Its
        subject is still due, unless the rule is undoable.
        """
        assignments = (write for write in firing.writes if isinstance(write.step, Assign))
        facts = [write.happens.implies(~firing.changes(write, state)) for write in assignments]
        if firing.rule.name not in self._undoable:
            facts.append(is_due(firing.rule, firing.subject, state))
        return all_of(facts)

    def _arrival(self, act: str) -> CommitKind:
        places = frozenset(Place(shape, CREATED) for shape in with_parts(act, self.model))
        checked = self.nevers_of(act) if self.is_transient(act) else self.checked_on_arrival(act)
        after = AfterArrival(self._between_transactions, act).obeying(checked)
        return CommitKind(act, SymbolicCommit(self._between_transactions, after), places, None)

    def _rule_commit(self, rule: Rule) -> CommitKind:
        firing = self.any_firing(rule)
        return CommitKind(rule.name, self.landing(firing), written([rule]), firing)

    def _two_firings(
        self, kind: CommitKind, first: Rule, second: Rule
    ) -> tuple[SymbolicFiring, SymbolicFiring]:
        """Two siblings. A commit fires one rule only once for each record."""
        one, other = some_record(), some_record()
        commit = kind.commit
        if first is second:
            commit = SymbolicCommit(commit.before, commit.after.assuming(~one.eq(other)))
        return commit.firing(first, one), commit.firing(second, other)

    def _sibling_candidates(self) -> Iterator[tuple[CommitKind, Rule, Rule]]:
        """Each kind of commit, with each pair of rules that it can fire at once."""
        for kind in self.commit_kinds:
            rules = [rule for rule in self.causes(kind) if rule.on_commit]
            yield from ((kind, *pair) for pair in combinations_with_replacement(rules, 2))

    def _can_be_siblings(self, kind: CommitKind, first: Rule, second: Rule) -> bool:
        key = kind, first.name, second.name
        if key not in self._siblings:
            one, other = self._two_firings(kind, first, second)
            self._siblings[key] = possible(one.state, other.state.given)
        return self._siblings[key]

    def _find_rivals(self) -> list[Rule]:
        """One round of the fixed point. It returns the rules whose assumptions changed."""
        known = {rule.name: self._assumed_of(rule) for rule in self.model.rules}
        for kind, first, second in self._sibling_candidates():
            pairs = list(product(self.cascade(first), self.cascade(second)))
            new = [
                (rule, rival)
                for rule, rival in (*pairs, *(pair[::-1] for pair in pairs))
                if rival.name not in self._rivals[rule.name]
                and written([rival]) - self._unread_creations
            ]
            if new and self._can_be_siblings(kind, first, second):
                for rule, rival in new:
                    self._rivals[rule.name].add(rival.name)
        for rule in self.model.rules:
            rivals = (each for each in self.model.rules if each.name in self._rivals[rule.name])
            if rule.name not in self._undoable and self._can_be_undone(rule, rivals):
                self._undoable.add(rule.name)
        return [rule for rule in self.model.rules if known[rule.name] != self._assumed_of(rule)]

    def _assumed_of(self, rule: Rule) -> tuple[Places, bool]:
        return self._rival_writes(rule), rule.name in self._undoable

    def _can_be_undone(self, rule: Rule, rivals: Iterable[Rule]) -> bool:
        """Whether a rival can make a waiting subject of the rule no longer due.

        The rule's own firing for the same record does not count. A record is due twice only if
        something else has undone the condition first, and that is then found by itself.
        """
        record = some_record()
        for kind in map(self.commit_of, rivals):
            before, after = kind.commit.before, kind.commit.after
            if rule.event != "deleted" and kind.places & self.watches[rule.name]:
                claims = [is_due(rule, record, before), ~is_due(rule, record, after)]
                if kind.firing and kind.firing.rule is rule:
                    claims.append(~record.eq(kind.firing.subject))
                if possible(after, *claims):
                    return True
        return False
