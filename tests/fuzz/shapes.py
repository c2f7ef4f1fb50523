"""Random static types, each with its schema and a way to make values that mostly pass it."""

import math
from dataclasses import dataclass, field

from tests.fuzz import values
from trax_sm.ir.matching import matcher
from trax_sm.ir.schemas import fields_of_self
from trax_sm.ir.values import MAX_INTEGER

FORMATS = ("date", "date-time", "uuid", "email")
_TENSES = ["past", "future"]
_PATTERNS = [r"^\w*$", r"^.{0,3}$", r"\S", r"^\P{Lu}*$", r"^[^\d]*$", "a|😀|^$", r"\b", "^(?!a)"]


@dataclass
class Shape:
    kind: str  # One of values.SCALARS, or list, dict, record, optional or union.
    inner: "Shape | None" = None
    fields: dict = field(default_factory=dict)  # Those that are always there.
    extras: dict = field(default_factory=dict)  # Those that may be missing.
    branches: list = field(default_factory=list)
    schema: dict = field(default_factory=dict)
    samples: list = field(default_factory=list)
    typed: list = field(default_factory=list)  # Values that only an input may hold.
    defaulted: list = field(default_factory=list)
    derived: list = field(default_factory=list)

    def fits(self, other):
        """Whether every value of this shape has the other's static type."""
        if other.kind == "any" or self is other:
            return True
        if self.kind != other.kind:
            wider = "number" if self.kind == "integer" else self.kind in FORMATS and "string"
            return other.kind == wider
        if self.inner:
            return self.inner.fits(other.inner)
        return self.kind in values.SCALARS

    def value(self, random, as_input=False):
        match self.kind:
            case "list" if "uniqueItems" in self.schema and not as_input:
                return list(dict.fromkeys(self.value(random, as_input=True)))
            case "list" | "dict":
                size = max(random.choice([0, 1, 1, 2, 2, 3, 3]), self.schema.get("minItems", 0))
                items = [self.inner.value(random, as_input) for _ in range(size)]
                if self.kind == "list":
                    return items
                return {random.choice(values.KEYS): item for item in items}
            case "optional":
                return None if random.random() < 0.3 else self.inner.value(random, as_input)
            case "union":
                return random.choice(self.branches).value(random, as_input)
            case "record":
                loose = [*self.extras, *(self.defaulted + self.derived if as_input else ())]
                others = self.schema.get("inputNames", {}) if as_input else {}
                return {
                    random.choice([name, others[name]]) if name in others else name: shape.value(
                        random, as_input
                    )
                    for name, shape in {**self.fields, **self.extras}.items()
                    if name not in loose or random.random() < 0.5
                }
        if as_input and self.typed and random.random() < 0.7:
            return random.choice(self.typed)
        if self.samples:
            return random.choice(self.samples)
        return values.SCALARS[self.kind](random)


class Shapes:
    """Makes the shapes of one machine. `writer` gives their formulas and invariants."""

    def __init__(self, random, writer):
        self.random = random
        self.writer = writer
        self.definitions = {}

    def any_shape(self, depth, clock):
        kinds = [*values.SCALARS, "integer", "integer", "number", "string", "string"]
        kinds += ["list", "list", "list", "dict", "record", "optional", "union"] * (depth > 0)
        match kind := self.random.choice(kinds):
            case "list" | "dict":
                return self._collection(kind, self.any_shape(depth - 1, clock))
            case "record" if self.random.random() < 0.1:
                return self._upload()
            case "record":
                return self._maybe_named(self.record(depth - 1, clock))
            case "optional":
                return self._optional(self.any_shape(depth - 1, clock))
            case "union":
                return self._union(depth - 1, clock)
        return self._scalar(kind)

    def record(self, depth, clock, tag=None):
        random, shape = self.random, Shape("record", fields={"kind": tag} if tag else {})
        names = random.sample(values.KEYS, 8)
        for name in names[: random.randint(1, 2 + depth)]:
            shape.fields[name] = self.any_shape(depth, clock)
        if random.random() < 0.2:
            shape.extras = {name: self.any_shape(0, clock) for name in names[4:6]}
        properties = {n: dict(s.schema) for n, s in {**shape.fields, **shape.extras}.items()}
        shape.defaulted = [
            name for name in shape.fields if name != "kind" and random.random() < 0.2
        ]
        for name in shape.defaulted:
            properties[name]["default"] = shape.fields[name].value(random, as_input=True)
        given = Shape("record", fields=dict(shape.fields))
        shape.derived = [name for name in names[6:] if random.random() < 0.2]
        for name in shape.derived:
            shape.fields[name] = result = self.any_shape(min(depth, 1), clock=False)
            formula = self.writer.write(result, self.writer.fields("self", given), 2)
            properties[name] = {**result.schema, "derived": formula}
        required = random.sample(list(shape.fields), len(shape.fields))
        shape.schema = {"type": "object", "properties": properties, "required": required}
        if random.random() < 0.1:
            shape.schema["inputNames"] = {names[0]: "other name"}
        if random.random() < 0.9:
            shape.schema["additionalProperties"] = False
        if random.random() < 0.25:
            scope = self.writer.scope(clock, self=shape)
            shape.schema["invariants"] = self.writer.rules(scope, random.randint(1, 2))
            for rule in shape.schema["invariants"]:
                if (names := fields_of_self(rule["test"])) is not None and random.random() < 0.8:
                    rule["reads"] = names
        return shape

    def _upload(self):
        fields = {name: self._scalar("string") for name in ("id", "name", "type", "sha256")}
        fields["size"] = self._scalar("integer")
        schema = {
            "type": "object",
            "properties": {name: shape.schema for name, shape in fields.items()},
            "required": list(fields),
            "upload": {"maxBytes": 1000, "extensions": ["pdf"]},
        }
        return Shape("record", fields=fields, schema=schema)

    def _maybe_named(self, shape):
        if self.random.random() < 0.5:
            name = f"D{len(self.definitions)}"
            self.definitions[name], shape.schema = shape.schema, {"$ref": f"#/$defs/{name}"}
        return shape

    def _collection(self, kind, inner):
        if kind == "list":
            schema = {"type": "array", "items": inner.schema}
            limits = {"minItems": 1, "maxItems": 3}
            if "enum" in inner.schema and not inner.inner and self.random.random() < 0.7:
                schema |= {"uniqueItems": True, "input": {"normalize": True}}
        else:
            schema = {"type": "object", "additionalProperties": inner.schema}
            limits = {"minProperties": 1, "maxProperties": 3}
        return Shape(kind, inner, schema={**schema, **self._some(limits, 0.25)})

    def _optional(self, inner):
        if inner.kind in ("any", "optional", "union"):
            return inner
        needs_one_type = inner.schema.keys() & {"input", "money"}
        if "type" in inner.schema and not needs_one_type and self.random.random() < 0.3:
            schema = {**inner.schema, "type": [inner.schema["type"], "null"]}
        else:
            schema = {"anyOf": self.random.sample([inner.schema, {"type": "null"}], 2)}
        return Shape("optional", inner, schema=schema)

    def _union(self, depth, clock):
        tags = [
            Shape("string", samples=["x"], schema={"const": "x"}),
            Shape("string", samples=["y", "z"], schema={"type": "string", "enum": ["y", "z"]}),
        ]
        branches = [self._maybe_named(self.record(depth, clock, tag)) for tag in tags]
        schema = {"anyOf": [branch.schema for branch in branches], "discriminator": "kind"}
        return Shape("union", branches=branches, schema=schema)

    def _scalar(self, kind):
        if kind == "any":
            return Shape(kind)
        if kind in FORMATS:
            return Shape(kind, schema={"type": "string", "format": kind, **self._of_format(kind)})
        if kind == "string" and self.random.random() < 0.15:
            name = self.random.choice(list(values.TYPED))
            schema = {"type": "string", "format": name, "input": {"normalize": True}}
            limits = self._some({"earliest": "09:00:00"}, 0.3) if name == "time" else {}
            normal, typed = values.TYPED[name]
            return Shape(kind, samples=normal, typed=typed, schema=schema | limits)
        if self.random.random() < 0.6:
            money = {"money": {"currency": "GBP", "digits": 2}} if kind == "integer" else {}
            return Shape(kind, schema={"type": kind, **self._some(money, 0.1)})
        samples = [values.SCALARS[kind](self.random) for _ in range(6)]
        if self.random.random() < 0.1:
            return Shape(kind, samples=samples[:1], schema={"type": kind, "const": samples[0]})
        limits = self._some({"enum": samples}, 0.2)
        if kind == "string":
            rules = {} if limits else self._input_rules()
            limits |= self._string_limits(samples) | rules
        elif kind != "boolean":
            limits |= self._number_limits(samples)
        return Shape(kind, samples=samples, schema={"type": kind, **limits})

    def _of_format(self, kind):
        zone = self.random.choice(["UTC", "Pacific/Auckland"])
        keywords = {
            "date": {"earliest": "1900-03-01", "input": {self.random.choice(_TENSES): zone}},
            "date-time": {"latest": "9000-01-01T00:00:00+05:30"},
            "email": {"input": {"normalize": True}},
        }
        return self._some(keywords.get(kind, {}), 0.2)

    def _input_rules(self):
        case, pattern = self.random.choice(["lower", "upper"]), self.random.choice(_PATTERNS)
        rules = self._some({"trim": True, "case": case, "pattern": pattern}, 0.2)
        return {"input": rules} if rules else {}

    def _string_limits(self, samples):
        pattern = self.random.choice(_PATTERNS)
        matching = list(filter(matcher(pattern), samples))
        limits = self._some({"pattern": pattern}, 0.6) if matching else {}
        samples[:] = matching if limits else samples
        lengths = {"minLength": min(map(len, samples)), "maxLength": max(map(len, samples))}
        lengths["maxWords"] = max(len(sample.split()) for sample in samples)
        return limits | self._some(lengths, 0.5)

    def _number_limits(self, samples):
        step = self.random.choice([1, 2, 3])
        multiples = [sample for sample in samples if sample % step == 0]
        limits = self._some({"multipleOf": step}, 0.3) if multiples else {}
        samples[:] = multiples if limits else samples
        low, high = min(samples), max(samples)
        bounds = {"minimum": low, "maximum": high}
        if max(-low, high) < MAX_INTEGER:
            bounds |= {"exclusiveMinimum": math.ceil(low) - 1, "exclusiveMaximum": high + 1}
        return limits | self._some(bounds, 0.4)

    def _some(self, keywords, chance):
        return {key: value for key, value in keywords.items() if self.random.random() < chance}
