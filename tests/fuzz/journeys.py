"""A random journey, which may have been through some versions, and calls for it."""

import json
from functools import cached_property

from tests.conformance.runner import FREE, document, handlers_for, record
from tests.fuzz import values
from tests.fuzz.expressions import BOOLEAN, Writer
from tests.fuzz.node import in_python
from tests.fuzz.shapes import Shapes
from trax_sm import Machine

_PAGES = ["a", "b", "c", "d", "constructor", "__proto__", "7", "10", 'é "😀"']
_CLOCKS = ["2024-02-29T23:59:59.999Z", "2026-01-01T00:30:00.1234+05:30"]
_CONTEXT = ["var", "context"]


class RandomJourney:
    """Form is the journey, Review waits, and Sent and Done are committed. All hold every page."""

    def __init__(self, random):
        self.random = random
        self.writer = Writer(random)
        shapes = Shapes(random, self.writer)
        names = random.sample(_PAGES, random.randint(2, 7))
        self.models = {name: shapes.record(1, clock=False) for name in names}
        self.version = random.choice([1, 2, 3, 3])
        self.functions = {}
        # Conditions here may read a derived field, so an edge fills in only answers that have it.
        self._accepted = {name: [] for name in names}
        self.start = {"known": False, **dict.fromkeys(names)}
        held = {"$ref": "#/$defs/Held"}
        self.ir = document(
            version=self.version,
            initial={"state": "Form", "context": self.start | {"is first answered": False}},
            committed=["Sent", "Done"],
            states={"Form": held, "Review": held, "Sent": held, "Done": held, "Free": FREE},
            triggers=dict.fromkeys(["Next", "Fill", "Leave", "Restart", "Reopen"], FREE),
            journeys={"Form": self._sections()},
            functions=self.functions,
            submissions=dict.fromkeys(["Sent", "Done"], self._submission()),
            edges=self._edges(),
            migrations=[self._step(version) for version in range(1, self.version)],
            **{"$defs": {**shapes.definitions, "Held": self._state()}},
        )
        self.handlers = handlers_for(json.dumps(self.ir))

    @cached_property
    def machine(self):
        return Machine.from_ir(self.ir, *self.handlers)

    def _state(self):
        pages = {n: {"anyOf": [m.schema, {"type": "null"}]} for n, m in self.models.items()}
        formula = ["ne", ["get", ["var", "self"], next(iter(pages))], None]
        derived = {"is first answered": {"type": "boolean", "derived": formula}}
        return record({"known": {"type": "boolean", "default": False}, **pages, **derived})

    def _sections(self):
        sections, earlier = [], []
        for name, model in self.models.items():
            if not sections or self.random.random() < 0.4:
                sections.append(
                    {"name": name, "title": "", "pages": [], **self._when(earlier, 0.3)}
                )
            page = {"name": name, "title": "", **self._when(earlier, 0.6)}
            if self.random.random() < 0.4:
                page["checks"] = [
                    self._check(earlier, model) for _ in range(self.random.randint(1, 2))
                ]
            sections[-1]["pages"].append(page)
            earlier.append(name)
        return sections

    def _when(self, earlier, chance):
        if self.random.random() >= chance:
            return {}
        if not earlier or self.random.random() < 0.15:
            return {"when": ["not", ["get", _CONTEXT, "known"]]}
        page = self.random.choice(earlier)
        answer = ["get", _CONTEXT, page]
        test = self.writer.write(BOOLEAN, self.writer.fields("answer", self.models[page]), 2)
        name = f"f{len(self.functions)}"
        self.functions[name] = {"parameters": ["answer"], "body": test}
        return {"when": ["and", ["ne", answer, None], ["call", name, answer]]}

    def _check(self, earlier, model):
        [rule] = self.writer.rules(self.writer.scope(True, input=model), 1)
        if earlier and self.random.random() < 0.6:
            rule["test"] = ["or", ["not", self._when(earlier, 1)["when"]], rule["test"][1]]
        return rule

    def _path(self):
        page = self.random.choice(list(self.models))
        return [page, self.random.choice(list(self.models[page].fields))][
            : self.random.randint(1, 4)
        ]

    def _submission(self):
        return {
            "pages": list(self.models),
            "absent": [self._path()],
            "dropped": [["old"], [self._path()[0], "old"]],
        }

    def _edges(self):
        carried = ["object", {name: ["get", _CONTEXT, name] for name in self.start}]

        def edge(source, trigger, to, context=carried, **flags):
            ends = {"from": source, "trigger": trigger, "to": to}
            return {**ends, "guards": [], "context": context, **flags}

        return [
            edge("Form", "Next", self.random.choice(["Review", "Sent"]), whenComplete=True),
            edge("Form", "Fill", "Form", ["merge", _CONTEXT, ["var", "input"]], serverOnly=True),
            edge("Form", "Leave", self.random.choice(["Free", "Sent"]), ["const", self.start]),
            edge("Form", "Restart", "Form", ["const", self.start], reset=True),
            edge("Review", "Next", "Sent"),
            edge(
                "Sent", "Next", "Done", _CONTEXT, keeps=[*self.models, "is first answered", "old"]
            ),
            edge("Sent", "Reopen", "Form", serverOnly=True),
        ]

    def _step(self, version):
        """It renames "old" to one of today's names, or drops it."""
        *parent, name = self._path()
        to, states = self.random.choice([(name, ["Form", "Review", "Sent"]), (None, ["Form"])])
        step = {
            "from": version,
            "states": {},
            "edits": [{"path": [*parent, "old"], "to": to, "states": states}],
        }
        if self.random.random() < 0.3:
            step["reopens"] = {"Review": "Form"}
        if self.random.random() < 0.25:
            state = self.random.choice(["Form", "Sent"])
            step["states"][state] = {
                "schema": {"$ref": "#/$defs/Held"},
                "to": state,
                "context": _CONTEXT,
            }
        return step

    def calls(self, count):
        """Each call with its outcome in Python. Later calls mostly go on from the last result."""
        reached = [self.machine.serialize(self.machine.initial())]
        for _ in range(count):
            wire = self.random.choice(reached[-2:] if self.random.random() < 0.9 else reached)
            make = self.random.choices(
                [self._answer, self._take, self._progress, self._stored], [9, 3, 3, 5]
            )
            call = make[0](wire)
            outcome = in_python(self.machine, call)
            if "wire" in outcome and (page := call.get("trigger")) in self.models:
                self._accepted[page].append(json.loads(outcome["wire"])["context"][page])
            if '"state":"Form"' in outcome.get("wire", "") or self.random.random() < 0.3:
                reached += [outcome["wire"]] if "wire" in outcome else []
            yield call, outcome

    def _call(self, wire, trigger, input):
        text, now = values.written(self.random, input), self.random.choice(_CLOCKS)
        return {"snapshot": wire, "trigger": trigger, "input": text, "now": now}

    def _answer(self, wire):
        page = self.random.choice(list(self.models))
        return self._call(wire, page, self._worn(self.models[page].value(self.random, True), 0.1))

    def _take(self, wire):
        trigger = self.random.choice(
            ["Next"] * 6 + ["Fill"] * 3 + ["Reopen"] * 3 + ["Leave", "Restart"]
        )
        page = self.random.choice(list(self.models))
        answer = self.random.choice([None, *self._accepted[page][-2:]])
        return self._call(wire, trigger, {"known": self.random.random() < 0.3, page: answer})

    def _progress(self, wire):
        return {"progress": wire, "now": self.random.choice(_CLOCKS)}

    def _stored(self, wire):
        """As an older version might have stored it: a field is missing, or has its old name."""
        random, stored = self.random, json.loads(wire)
        stored["version"] = random.randint(1, self.version)
        stored["state"] = random.choice([stored["state"], stored["state"], "Review", "Sent"])
        steps = [step for step in self.ir["migrations"] if step["from"] >= stored["version"]]
        edit = random.choice(steps)["edits"][0] if steps and random.random() < 0.6 else None
        *parent, name = [*edit["path"][:-1], edit["to"]] if edit else self._path()
        owner = stored["context"].get(parent[0]) if parent else stored["context"]
        if isinstance(owner, dict) and random.random() < 0.7:
            removed = owner.pop(name, None)
            owner |= {"old": removed} if edit else {}
        if random.random() < 0.2:
            page = random.choice(list(self.models))
            stored["context"][page] = self.models[page].value(random)
        return {"rehydrate": values.written(random, stored)}

    def _worn(self, value, chance):
        return values.damaged(self.random, value) if self.random.random() < chance else value
