"""A random well-typed machine, and valid and nearly valid calls for it."""

import json
from functools import cached_property

from tests.conformance.runner import FREE, document, edge, handlers_for
from tests.fuzz import values
from tests.fuzz.expressions import ANY, MOMENT, Writer, list_of
from tests.fuzz.node import in_python
from tests.fuzz.shapes import Shape, Shapes
from trax_sm import Machine

_NAMES = ["A", "B", "constructor", "__proto__", "7", 'é "😀"']
_CLOCKS = ["2024-02-29T23:59:59.999Z", "0001-01-01T00:00:00Z", "2026-01-01T00:30:00.1234+05:30"]
_TIMER_TRIGGERS = ["Lapse", "Close"]
_DELAYS = [1, 1000, 900_000, 86_400_000, 36_500 * 86_400_000]
_LONGEST_START = 2000  # An edge may square a list, and a few such steps would fill the memory.
_START = '{"machine":"m","version":%d,"state":"Free","context":{}}'


class RandomMachine:
    """The state Free takes any object. Edges from it set up the others; edges to it show values."""

    def __init__(self, random):
        self.random = random
        self.writer = Writer(random)
        shapes = Shapes(random, self.writer)
        self.states = {name: shapes.record(2, clock=False) for name in random.sample(_NAMES, 3)}
        self.triggers = {name: shapes.record(1, clock=True) for name in random.sample(_NAMES, 3)}
        self.version = random.randint(1, 4)
        self.moves = []  # (version, old name, the state whose shape it had)
        self.ir = document(
            version=self.version,
            states={"Free": FREE, **{name: shape.schema for name, shape in self.states.items()}},
            triggers={
                **{f"Set {name}": FREE for name in self.states},
                **{name: shape.schema for name, shape in self.triggers.items()},
            },
            edges=[
                *(
                    edge(f"Set {name}", ["var", "input"], name, serverOnly=True)
                    for name in self.states
                ),
                *(
                    self._edge(state, trigger)
                    for state in self.states
                    for trigger in self.triggers
                    for _ in range(random.choice([0, 1, 1, 1, 1, 2, 2, 3]))
                ),
            ],
            migrations=[self._step(v) for v in range(1, self.version) if random.random() < 0.93],
            **{"$defs": shapes.definitions},
        )
        self.inputs = self.triggers | dict.fromkeys(_TIMER_TRIGGERS, Shape("record"))
        self.ir["triggers"] |= dict.fromkeys(_TIMER_TRIGGERS, FREE)
        for state in self.states:
            for trigger in random.sample(_TIMER_TRIGGERS, random.choice([0, 1, 1, 2])):
                self.ir["edges"] += self._timer_edges(state, trigger)
        self.handlers = handlers_for(json.dumps(self.ir))

    @cached_property
    def machine(self):
        return Machine.from_ir(self.ir, *self.handlers)

    def _edge(self, state, trigger):
        scope = self.writer.scope(True, context=self.states[state], input=self.triggers[trigger])
        to, context = self._reducer(scope)
        guards = self.writer.rules(scope, self.random.randint(0, 2))
        flags = self.random.choice([{}, {"serverOnly": True}, {"effect": {"name": "e"}}])
        # A plain edge may not enter an effect's target, and any state may be one.
        flags = {"serverOnly": to != state, **flags}
        return {**edge(trigger, context, to, guards, **flags), "from": state}

    def _timer_edges(self, state, trigger):
        """One timer, with one or two branches."""
        random, writer, source = self.random, self.writer, self.states[state]
        at = writer.write(Shape("optional", MOMENT), writer.scope(False, context=source), 3)
        timer = random.choice([{"after": random.choice(_DELAYS)}, {"at": at}])
        scope = writer.scope(True, context=source)
        for _ in range(random.choice([1, 1, 2])):
            to = random.choice([name for name in self.states if name != state])
            # A context of constants is valid more often, so one timer leads to another.
            context = writer.record(self.states[to], random.choice([scope, [], []]), 0, False)
            guards = writer.rules(scope, random.randint(0, 1))
            yield {
                **edge(trigger, context, to, guards, serverOnly=True, timer=timer),
                "from": state,
            }

    def _reducer(self, scope):
        if self.random.random() < 0.6:
            shapes = [self.writer.some_shape(scope), self.random.choice([ANY, list_of(ANY)])]
            shown = [self.writer.write(shape, scope, self.random.randint(1, 4)) for shape in shapes]
            return "Free", ["object", {"shown": ["list", *shown]}]
        to = self.random.choice(list(self.states))
        return to, self.writer.record(self.states[to], scope, 2, derived=False)

    def _step(self, version):
        states = {}
        for like in self.random.sample(list(self.states), self.random.randint(0, 2)):
            name = self.random.choice([like, f"Old {like}"])
            to, context = self._reducer(self.writer.scope(False, context=self.states[like]))
            states[name] = {"schema": self.states[like].schema, "to": to, "context": context}
            self.moves.append((version, name, like))
        return {"from": version, "states": states}

    def calls(self, count):
        """Each call with its outcome in Python. Later calls start from earlier results."""
        reached = []
        for _ in range(count):
            chance = self.random.random()
            if not reached or chance < 0.2:
                call = self._set()
            else:
                wire = self.random.choice(reached[-30:])
                call = self._advance(wire) if chance < 0.72 else self._rehydrate(wire)
            outcome = in_python(self.machine, call)
            result = outcome.get("wire", "")
            if 0 < len(result) <= _LONGEST_START and '"state":"Free"' not in result:
                reached.append(result)
            yield call, outcome

    def _set(self):
        state = self.random.choice(list(self.states))
        return self._call(_START % self.version, f"Set {state}", self.states[state])

    def _advance(self, wire):
        trigger = self.random.choice([*self.triggers, *self.triggers, *self.inputs])
        if self.random.random() < 0.05:
            key = self.random.choice(["machine", "version", "state"])
            wire = json.dumps({**json.loads(wire), key: self.random.choice(["Z", 9, None, 1.5])})
        return self._call(wire, trigger, self.inputs[trigger])

    def _call(self, wire, trigger, shape):
        input = values.written(self.random, self._worn(shape.value(self.random, True), 0.2))
        now = self.random.choice(_CLOCKS)
        return {"snapshot": wire, "trigger": trigger, "input": input, "now": now}

    def _rehydrate(self, wire):
        random, stored = self.random, json.loads(wire)
        if random.random() < 0.5:
            olds = [(v, name) for v, name, like in self.moves if like == stored["state"]]
            anywhere = random.randint(1, self.version), stored["state"]
            stored["version"], stored["state"] = random.choice([*olds, *olds, anywhere])
        stored["context"] = self._worn(stored["context"], 0.4)
        text = values.written(random, self._worn(stored, 0.1))
        if random.random() < 0.05:
            text = values.damaged_text(random, text, ' \n,:"\\[]{}0e.-')
        return {"rehydrate": text}

    def _worn(self, value, chance):
        while self.random.random() < chance:
            value = values.damaged(self.random, value)
        return value
