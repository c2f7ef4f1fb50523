"""What a system means, written as simply as it can be: in memory, rescanning everything.

It shares the model and the expression compiler with the runtime, and nothing else. Acts are taken
to be well formed.
"""

from collections import Counter, defaultdict
from itertools import count

from trax_sm.commits import Shape
from trax_sm.commits.model import EVERY, NOW, SUBJECT, Assign, Create
from trax_sm.engine.dates import read_clock
from trax_sm.engine.expressions import Compiler
from trax_sm.engine.models import to_json

MAX_DEPTH = 50


class Refused(Exception):
    pass


class Unanswered(Refused):
    pass


class Ledger:
    def __init__(self):
        self.records = {}
        self.by_shape = defaultdict(list)
        self.seen = set()  # (rule, id) for each member of a scheduled leaving rule.
        self.queue = []

    def __getitem__(self, shape):
        return self.by_shape[shape]

    def sort(self):
        self.by_shape.clear()
        for record in self.records.values():
            self.by_shape[record.shape].append(record)

    def savepoint(self):
        """A function that undoes whatever happens from now on."""
        saved = dict(self.records), set(self.seen), list(self.queue)
        values = {record: dict(record.values) for record in self.records.values()}

        def undo():
            self.records, self.seen, self.queue = saved
            for record in values:
                record.values = values[record]
            self.sort()

        return undo


class Record:
    def __init__(self, ledger, shape, id, values):
        self.ledger, self.shape, self.id, self.values = ledger, shape.name, id, values
        self.inverses = {name: (i.shape, i.field) for name, i in shape.inverses.items()}

    def __getitem__(self, name):
        if name in self.inverses:
            shape, field = self.inverses[name]
            return [other for other in self.ledger[shape] if other.values[field] is self]
        return self.id if name == "id" else self.values[name]


class Oracle:
    """`arrange` may shuffle each list of sibling firings."""

    def __init__(self, model, clock, arrange=lambda _: None):
        self.model, self.clock, self.arrange = model, clock, arrange
        self.ledger = Ledger()
        self.ids = map(str, count())
        self.compiled = {}

    def commit(self, act):
        """ "ok", or the code of the refusal. A reference in the act is `Shape.ref(record.id)`."""
        self.now = read_clock(self.clock())
        return self.transaction(lambda: self.arrive(act))

    def tick(self, schedule):
        self.now = read_clock(self.clock())
        for rule in self.model.rules:
            if schedule not in rule.schedules:
                continue
            for id in [record.id for record in self.members(rule.condition)]:
                if rule.event == "entering":
                    self.transaction(lambda: self.fire_if(rule, id, member=True))  # noqa: B023
                else:
                    self.ledger.seen.add((rule.name, id))
            for id in [id for name, id in sorted(self.ledger.seen) if name == rule.name]:
                self.transaction(lambda: self.fire_if(rule, id, member=False))  # noqa: B023

    def members(self, condition):
        return [r for r in self.ledger[condition.shape] if self.value(condition.test, r)]

    def contents(self):
        """The records without their ids, comparable with `contents_of(books)`."""

        def describe(value):
            if not isinstance(value, Record):
                return repr(value)
            return value.shape, *((name, describe(v)) for name, v in sorted(value.values.items()))

        return Counter(map(describe, self.ledger.records.values()))

    def value(self, expression, subject, made=None):
        variables = {SUBJECT: subject, NOW: self.now, EVERY: self.ledger}
        variables |= made or {}
        key = id(expression), *variables
        if key not in self.compiled:
            self.compiled[key] = Compiler().compile(expression, list(variables))
        return self.compiled[key](*variables.values())

    def transaction(self, work):
        undo = self.ledger.savepoint()
        try:
            held = [
                (frozen, record, self.frozen_values(frozen, record))
                for frozen in self.model.frozen
                for record in self.members(frozen.condition)
            ]
            work()
            self.check(n for n in self.model.nevers if not self.is_transient(n.condition))
            records = self.ledger.records
            for frozen, record, values in held:
                if record.id not in records or self.frozen_values(frozen, record) != values:
                    raise Refused("never")
            for record in list(records.values()):
                if self.model.shapes[record.shape].transient:
                    del records[record.id]
            self.ledger.sort()
            for value in (value for record in records.values() for value in record.values.values()):
                if isinstance(value, Record) and value.id not in records:
                    raise Refused("internal-error")
        except (Refused, ArithmeticError, LookupError) as error:
            undo()
            return str(error) if isinstance(error, Refused) else "internal-error"
        while self.ledger.queue:
            self.ledger.queue, (name, subject) = self.ledger.queue[1:], self.ledger.queue[0]
            [rule] = [rule for rule in self.model.rules if rule.name == name]
            if rule.event == "deleted":
                self.transaction(lambda: self.fire(rule, subject))  # noqa: B023
            else:
                member = rule.event == "entering"
                self.transaction(lambda: self.fire_if(rule, subject.id, member=member))  # noqa: B023
        return "ok"

    def frozen_values(self, frozen, record):
        return [self.value(each, record) for each in frozen.values.values()]

    def is_answered(self, act, subjects):
        parts = [part for name in act.inverses for part in act[name]]
        return act in subjects or (parts and all(self.is_answered(p, subjects) for p in parts))

    def is_transient(self, condition):
        return self.model.shapes[condition.shape].transient

    def check(self, nevers):
        if any(self.members(never.condition) for never in nevers):
            raise Refused("never")

    def arrive(self, act):
        self.land(list(self.unpack(act, {})), [], [], depth=0, is_act=True)

    def unpack(self, act, owner):
        shape = self.model.shapes[type(act).__name__]
        given = {name: getattr(act, name) for name in shape.fields if name not in owner}
        values = {
            name: self.ledger.records[value.id] if isinstance(value, Shape) else to_json(value)
            for name, value in given.items()
        }
        yield (record := Record(self.ledger, shape, next(self.ids), values | owner))
        for name, inverse in shape.inverses.items():
            for part in getattr(act, name):
                yield from self.unpack(part, {inverse.field: record})

    def fire_if(self, rule, id, *, member):
        subject = self.ledger.records.get(id)
        if subject and bool(self.value(rule.condition.test, subject)) == member:
            self.ledger.seen.discard((rule.name, id))
            self.fire(rule, subject)

    def fire(self, rule, subject, depth=1):
        if depth > MAX_DEPTH:
            raise Refused("internal-error")
        made, assigned, deleted = {}, [], []
        for step in rule.body:

            def value(expression):
                return self.value(expression, subject, made)

            if not value(step.guard):
                if isinstance(step, Create):
                    made[step.name] = None
            elif isinstance(step, Create):
                values = {name: value(each) for name, each in step.values.items()}
                shape = self.model.shapes[step.shape]
                made[step.name] = Record(self.ledger, shape, next(self.ids), values)
            elif isinstance(step, Assign):
                assigned.append((value(step.target), step.field, value(step.value)))
            else:
                deleted.append(value(step.target))
        self.land([record for record in made.values() if record], assigned, deleted, depth)

    def land(self, created, assigned, deleted, depth, is_act=False):
        records, seen = self.ledger.records, self.ledger.seen
        rules = [
            rule
            for rule in self.model.rules
            if (rule.on_commit or rule.after_commit or rule.event == "leaving")
            and (is_act or not self.is_transient(rule.condition))
        ]
        before = [self.members(rule.condition) for rule in rules]
        records |= {record.id: record for record in created}
        for record, field, value in assigned:
            if record.id in records and record not in deleted:
                record.values[field] = value
        for record in deleted:
            records.pop(record.id, None)
        self.ledger.sort()
        for record in records.values() if deleted else created + [each[0] for each in assigned]:
            shape = self.model.shapes[record.shape]
            for name, value in record.values.items():
                gone = isinstance(value, Record) and value.id not in records
                if gone and shape.fields[name].optional and not shape.transient:
                    record.values[name] = None
        if is_act:
            self.check(never for never in self.model.nevers if self.is_transient(never.condition))

        firings = []
        for rule, were in zip(rules, before, strict=True):
            are = self.members(rule.condition)
            moved = {
                "entering": [r for r in are if r not in were],
                "leaving": [r for r in were if r not in are and r.id in records],
                "deleted": [r for r in were if r.id not in records],
            }
            if rule.event == "leaving" and rule.schedules:
                seen |= {(rule.name, r.id) for r in moved["entering"] + moved["leaving"]}
                if rule.on_commit or rule.after_commit:
                    seen -= {(rule.name, r.id) for r in moved["leaving"]}
            if rule.after_commit:
                self.ledger.queue += [(rule.name, subject) for subject in moved[rule.event]]
            elif rule.on_commit:
                firings += [(rule, subject) for subject in moved[rule.event]]
        must_answer = is_act and self.model.shapes[created[0].shape].transient
        if must_answer and not self.is_answered(created[0], [subject for _, subject in firings]):
            raise Unanswered("internal-error")
        self.arrange(firings)
        for rule, subject in firings:
            self.fire(rule, subject, depth + 1)


def contents_of(books, model):
    kept = [shape for shape in model.shapes.values() if not shape.transient]
    records = {record.id: record for shape in kept for record in books.find(shape.cls)}

    def describe(value):
        if not isinstance(value, Shape):
            return repr(to_json(value))
        name, record = type(value).__name__, records[value.id]
        return name, *((f, describe(getattr(record, f))) for f in sorted(model.shapes[name].fields))

    return Counter(map(describe, records.values()))
