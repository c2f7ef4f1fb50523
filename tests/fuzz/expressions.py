"""Random well-typed expressions. A scope is a list of (expression, shape) that may be read."""

from tests.fuzz import values
from tests.fuzz.shapes import Shape
from trax_sm.ir.values import TYPE_NAMES

BOOLEAN, INTEGER, NUMBER, STRING, DATE, MOMENT, UUID, ANY = map(
    Shape, ["boolean", "integer", "number", "string", "date", "date-time", "uuid", "any"]
)
_ORDERS = "lt le gt ge"


def list_of(shape):
    return Shape("list", shape)


def dict_of(shape):
    return Shape("dict", shape)


def _among(*integers):
    return Shape("integer", samples=list(integers))


_TIME = Shape("time", samples=values.TYPED["time"][0])
_MOST = _among(-1, -1, -1, 0, 1, 2)
_ZONES = ["UTC", "America/Denver", "Asia/Kolkata", "Australia/Lord_Howe", "Pacific/Apia"]

# For each kind of result: operators, then the shapes of their operands.
_SIGNATURES = {
    "boolean": [
        ("and or", BOOLEAN, BOOLEAN),
        ("and or", BOOLEAN, BOOLEAN, BOOLEAN),
        ("not", BOOLEAN),
        ("eq ne", ANY, ANY),
        (f"eq ne {_ORDERS}", NUMBER, NUMBER),
        (f"eq ne {_ORDERS}", INTEGER, INTEGER),
        (f"eq {_ORDERS}", DATE, DATE),
        ("eq contains startsWith endsWith", STRING, STRING),
        ("contains", list_of(ANY), ANY),
        ("contains", dict_of(ANY), STRING),
    ],
    "integer": [
        ("add sub mul floorDiv mod", INTEGER, INTEGER),
        ("neg abs", INTEGER),
        ("round", NUMBER),
        ("sum min max", list_of(INTEGER)),
        ("len utf16Length", STRING),
        ("len", list_of(ANY)),
        ("len", dict_of(ANY)),
        ("year month day", DATE),
        ("year month day", MOMENT),
        ("sinceMidnight", _TIME),
        ("daysBetween yearsBetween", DATE, DATE),
    ],
    "number": [
        ("fadd fsub fmul div", NUMBER, NUMBER),
        ("floorDiv mod", NUMBER, NUMBER),
        ("neg abs", NUMBER),
        ("roundTo", NUMBER, _among(0, 1, 2, 2, 3, 10, 17, 20, 21)),
        ("fsum min max", list_of(NUMBER)),
    ],
    "string": [
        ("strip lower upper", STRING),
        ("lower upper", STRING),
        ("index", STRING, INTEGER),
        ("replace", STRING, STRING, STRING, _MOST),
        ("join", STRING, list_of(STRING)),
        ("decimal", INTEGER),
    ],
    "date": [
        ("addDays addMonths", DATE, INTEGER),
        ("dateOf", MOMENT),
        ("min max", list_of(DATE)),
        ("makeDate", _among(1, 1900, 2024, 9999), _among(1, 2, 2, 12), _among(1, 28, 29, 31)),
    ],
    "date-time": [("addDays addSeconds addMonths", MOMENT, INTEGER)],
    "uuid": [("uuid", UUID)],
}
_BOUND = Shape("optional", INTEGER)
_SIZES = [0, 1, 1, 2, 2, 3, 3]
_PLAIN = [BOOLEAN, INTEGER, INTEGER, NUMBER, NUMBER, STRING, DATE, MOMENT, UUID]


class Writer:
    def __init__(self, random):
        self.random = random
        self.has_handlers = random.random() < 0.3

    def scope(self, clock, /, **variables):
        places = [place for name in variables for place in _places(["var", name], variables[name])]
        return [*places, (["var", "now"], MOMENT)] if clock else places

    def fields(self, variable, shape):
        """The places inside a variable, without the variable as a whole."""
        return _places(["var", variable], shape)[1:]

    def rules(self, scope, count):
        """Rules that hold more often than not, so that what follows them is reached."""
        return [
            {
                "test": ["or", self.write(BOOLEAN, scope, 2), self.write(BOOLEAN, scope, 2)],
                "message": "No.",
                "at": self.random.choice([[], [position], ["a", position]]),
            }
            for position in range(count)
        ]

    def some_shape(self, scope):
        if scope and self.random.random() < 0.4:
            return self.random.choice(scope)[1]
        shape = self.random.choice(_PLAIN)
        return self.random.choice([shape, shape, shape, list_of(shape), dict_of(shape)])

    def write(self, shape, scope, depth):
        random = self.random
        if depth <= 0 or random.random() < (0.8 if shape.samples else 0.12):
            return self._leaf(shape, scope)
        if random.random() < 0.2:
            return random.choice([self._if, self._let, self._narrow, self._pick])(
                shape, scope, depth - 1
            )
        return self._operation(shape, scope, depth - 1)

    def record(self, shape, scope, depth, derived=True):
        names = [name for name in shape.fields if derived or name not in shape.derived]
        return ["object", {name: self.write(shape.fields[name], scope, depth) for name in names}]

    def _leaf(self, shape, scope):
        fitting = [place for place, have in scope if have.fits(shape)]
        if fitting and self.random.random() < (0.2 if shape.samples else 0.8):
            return self.random.choice(fitting)
        value = shape.value(self.random)
        return ["const", value] if isinstance(value, dict | list) else value

    def _operation(self, shape, scope, depth):
        random = self.random
        match shape.kind:
            case "any":
                return self._any(scope, depth)
            case "optional":
                return self.write(shape.inner, scope, depth) if random.random() < 0.7 else None
            case "union":
                branch = random.choice(shape.branches)
                fields = self.record(branch, scope, depth)[1]
                return ["object", {**fields, "kind": branch.fields["kind"].value(random)}]
            case "record":
                return self.record(shape, scope, depth)
            case "list":
                return self._list(shape, scope, depth)
            case "dict":
                return self._dict(shape, scope, depth)
            case "string" if random.random() < 0.4:
                return self._sequence(STRING, scope, depth)
            case "boolean" if random.random() < 0.3:
                return self._test(scope, depth)
            case "date" if random.random() < 0.2:
                return ["dateIn", self.write(MOMENT, scope, depth), random.choice(_ZONES)]
            case "email" | "time":
                return self._leaf(shape, scope)
            case "integer" if random.random() < 0.15:
                return self._whole(scope, depth)
        operators, *operands = random.choice(_SIGNATURES[shape.kind])
        return [random.choice(operators.split()), *self._each(operands, scope, depth)]

    def _each(self, shapes, scope, depth):
        return [self.write(shape, scope, depth) for shape in shapes]

    def _bind(self, shape, scope):
        """A name, which may shadow another, and the scope in which it has this shape."""
        name = self.random.choice(["x", "y", "__proto__", "input", "not a name"])
        visible = [(place, have) for place, have in scope if _root(place) != name]
        return name, visible + _places(["var", name], shape) * 3

    def _if(self, shape, scope, depth):
        return ["if", *self._each([BOOLEAN, shape, shape], scope, depth)]

    def _let(self, shape, scope, depth):
        bound = self.some_shape(scope)
        name, inner = self._bind(bound, scope)
        return ["let", name, self.write(bound, scope, depth), self.write(shape, inner, depth)]

    def _narrow(self, shape, scope, depth):
        """Tests an optional, a union or a free value, and reads it as what it turned out to be."""
        wide = [pair for pair in scope if pair[1].kind in ("optional", "union", "any")]
        if not wide:
            return self._if(shape, scope, depth)
        place, have = self.random.choice(wide)
        if have.kind == "optional":
            test, known = ["ne", place, None], have.inner
        elif have.kind == "union":
            known = self.random.choice(have.branches)
            test = ["contains", ["const", known.fields["kind"].samples], ["get", place, "kind"]]
        else:
            known = self.random.choice([BOOLEAN, INTEGER, NUMBER, STRING])
            test = ["isType", place, known.kind]
        narrowed = self.write(shape, scope + _places(place, known) * 3, depth)
        return ["if", test, narrowed, self.write(shape, scope, depth)]

    def _whole(self, scope, depth):
        """An integer that comes out of floating-point arithmetic."""
        number = ["var", "n"]
        whole = ["if", ["isType", number, "integer"], number, 1]
        return ["let", "n", self._operation(NUMBER, scope, depth), whole]

    def _pick(self, shape, scope, depth):
        if self.random.random() < 0.6:
            position = self.random.choice([0, -1, self.write(INTEGER, scope, 0)])
            return ["index", self.write(list_of(shape), scope, depth), position]
        if self.random.random() < 0.25:
            return ["index", *self._each([dict_of(shape), STRING], scope, depth)]
        return self._echo("customReducer", shape, scope, depth)

    def _echo(self, operator, shape, scope, depth):
        if not self.has_handlers:
            return self.write(shape, scope, depth)
        given = ["object", {"value": self.write(shape, scope, depth)}]
        return [operator, "echo", ["object", {}], given]

    def _any(self, scope, depth):
        match self.random.randrange(8):
            case 0:
                return ["enumerate", self.write(list_of(ANY), scope, depth)]
            case 1:
                return ["entries", self.write(dict_of(ANY), scope, depth)]
        return self.write(self.some_shape(scope), scope, depth)

    def _test(self, scope, depth):
        random = self.random
        match random.randrange(6):
            case 0:
                return ["isType", self._any(scope, depth + 1), random.choice(TYPE_NAMES)]
            case 1:
                instants = [["instant", e] for e in self._each([MOMENT, MOMENT], scope, depth)]
                return [random.choice(f"eq ne {_ORDERS}".split()), *instants]
            case 2:
                return self._echo("customGuard", BOOLEAN, scope, depth)
            case 3:
                return ["eq", *self._each([self.some_shape(scope)] * 2, scope, depth)]
        operator = random.choice(["any", "all"])
        return self._loop(operator, self._item(scope), BOOLEAN, scope, depth)

    def _item(self, scope):
        items = [have.inner for _, have in scope if have.kind == "list"]
        return self.random.choice([*items, *items, self.random.choice(_PLAIN)])

    def _loop(self, operator, item, body, scope, depth):
        name, inner = self._bind(item, scope)
        items = self.write(list_of(item), scope, depth)
        return [operator, name, items, self.write(body, inner, depth)]

    def _sequence(self, shape, scope, depth):
        operator, *operands = self.random.choice(
            [
                ("concat", shape, shape),
                ("concat", shape, shape, shape),
                ("slice", shape, _BOUND, _BOUND),
                ("step", shape, INTEGER),
            ]
        )
        return [operator, *self._each(operands, scope, depth)]

    def _list(self, shape, scope, depth):
        match self.random.randrange(9):
            case 0 | 1:
                return self._loop("map", self._item(scope), shape.inner, scope, depth)
            case 2:
                return self._loop("filter", shape.inner, BOOLEAN, scope, depth)
            case 3:
                return ["flatten", self.write(list_of(shape), scope, depth)]
            case 4:
                return self._sequence(shape, scope, depth)
            case 5 | 6 if shape.inner.kind in ("integer", "number", "date"):
                return ["sorted", self.write(shape, scope, depth)]
            case 5 | 6 if shape.inner.kind == "string":
                operands = [STRING, Shape("optional", STRING), _MOST]
                return ["split", *self._each(operands, scope, depth)]
        return ["list", *self._each([shape.inner] * self.random.choice(_SIZES), scope, depth)]

    def _dict(self, shape, scope, depth):
        size = self.random.choice(_SIZES)
        match self.random.randrange(4):
            case 0:
                return ["merge", *self._each([shape, shape], scope, depth)]
            case 1:
                return ["fromEntries", ["entries", self.write(shape, scope, depth)]]
            case 2:
                pairs = (self._each([STRING, shape.inner], scope, depth) for _ in range(size))
                return ["fromEntries", ["list", *(["list", *pair] for pair in pairs)]]
        keys = self.random.sample(values.KEYS, size)
        return ["object", {key: self.write(shape.inner, scope, depth) for key in keys}]


def _places(expression, shape):
    inside = (_places(["get", expression, name], field) for name, field in shape.fields.items())
    return [(expression, shape), *(place for places in inside for place in places)]


def _root(place):
    return place[1] if place[0] == "var" else _root(place[1])
