"""A newcomer's mistakes. Each error names the file, the line marked `here`, and the remedy."""

import pytest

from tests.authoring.mistakes import check_error, field, guard, helper, state
from trax_sm import DefinitionError

# Each is the source, words from the problem, and words from the remedy.
EXPRESSIONS = {
    "misspelt field": (guard("s.nmae == 'x'"), "has no field nmae", "Did you mean name?"),
    "untested optional": (guard("len(s.nickname) > 0"), "may be None", "s.nickname is not None"),
    "optional tested by or": (guard("s.nickname or s.nickname.strip()"), "may be None", "Test it"),
    "misspelt choice": (guard("s.plan == 'premium'"), "is never 'premium'", "'basic' | 'pro'"),
    "text against number": (guard("s.name == 1"), "never equal", "one type"),
    "date against text": (guard("s.day == '2024-01-01'"), "never equal", "date(...)"),
    "ordering text": (guard("s.name < 'm'"), "cannot order str and str", "numbers, dates"),
    "date against datetime": (guard("s.day < now()"), "cannot order date and datetime", ".date()"),
    "identity": (guard("s.n is t.amount"), "tests identity", "Use =="),
    "f-string": (guard("f'{s.n:,}' == s.name"), "format ','", "on the page"),
    "text plus number": (guard("s.name + s.n"), "str and int", "text only with text"),
    "date plus number": (guard("s.day + 1 > today()"), "date and int", "timedelta(days=...)"),
    "microseconds": (guard("now() + timedelta(0, 0, 1) > now()"), "timedelta", "number of seconds"),
    "power": (guard("s.n ** 2 > 4"), "`**`", "x * x"),
    "ampersand": (guard("(s.n > 1) & (s.n < 5)"), "`&`", "`and`"),
    "casefold": (guard("s.name.casefold() == 'x'"), ".casefold()", "lower()"),
    "regex": (guard("re.match('a', s.name)"), "re.match", "Field(pattern=...)"),
    "system clock": (guard("s.day < date.today()"), "date.today()", "from trax_sm"),
    "chance": (guard("random.random() < 0.5"), "random.random()", "trigger's input"),
    "sorted": (guard("sorted(s.lines)"), "sorted", "min() or max()"),
    "set of repeats": (guard("len({x.sku for x in s.lines}) == 2"), "A set", "To find repeats"),
    "range": (guard("any(i > 1 for i in range(s.n))"), "range", "enumerate"),
    "text to int": (guard("int(s.name) > 1"), "converts a str", "field as a number"),
    "model as dict": (guard("s['n'] > 1"), "has no items", "with a dot"),
    "field of a list": (guard("s.lines.quantity > 1"), "is a list[Line]", "comprehension"),
    "sum of models": (guard("sum(s.lines) > 1"), "numbers are needed", "Pick the number out"),
    "max by key": (guard("max(s.lines, key=len)"), "key=", "next(x for x in"),
    "float position": (guard("s.lines[s.n / 2].quantity"), "position is an int", "//"),
    "always true": (guard("s.day"), "always true", "Compare it"),
    "uncalled clock": (guard("s.day < today"), "`today`", "Call it"),
    "undefined name": (guard("s.n < LIMIT"), "`LIMIT` is not defined", "Define or import"),
    "Decimal constant": ("FEE = Decimal(1)\n" + guard("s.n > FEE"), "Decimal", "minor units"),
    "infinity": (guard("s.n < math.inf"), "cannot be stored", "use None"),
    "missing price": ("PRICE = {'basic': 1}\n" + guard("PRICE[s.plan] > 0"), "for 'pro'", ".get("),
    "positional fields": (guard("Line('a') in s.lines"), "does not name", "Line(field=value)"),
    "field left out": (guard("Line(quantity=2) in s.lines"), "lacks sku", "sku=..."),
    "misspelt update": (
        guard("s.lines[0].model_copy(update={'qty': 1}).quantity"),
        "takes no field qty",
        "quantity",
    ),
    "one parameter": (
        'flow.on(Start, Go).when(lambda s: s.n > 0, "No.").to(End)  # here',
        "called with the Start and the Go",
        "(start, go)",
    ),
    "a value for a guard": (
        'flow.on(Start, Go).when(True, "No.").to(End)  # here',
        "not a plain function",
        "lambda start, go",
    ),
}

STATEMENTS = {
    "for loop": (helper("for x in s.lines:  # here", "    pass"), "`for` loop", "comprehension"),
    "append": (helper("s.lines.append(1)  # here", "return True"), "not used", "[*items, item]"),
    "assignment to a field": (helper("s.n = 1  # here", "return True"), "in place", "model_copy"),
    "list grown in place": (
        helper("lines = s.lines", "lines += s.lines  # here", "return lines"),
        "changes a list in place",
        "[*items, item]",
    ),
    "raise": (helper("raise ValueError  # here"), "`raise`", "returns False"),
    "recursion": (helper("return check(s, t)  # here"), "calls itself", "comprehension"),
    "half-assigned name": (
        helper("if s.n:", "    ok = True", "return ok  # here"),
        "not assigned on every path",
        "before the `if`",
    ),
    "missing return": (
        helper("if s.n:", "    return True").replace("t):", "t):  # here"),
        "without a return",
        "every path",
    ),
    "async": ("async " + helper("return True").replace("t):", "t):  # here"), "async", "effect"),
}

MODELS = {
    "Decimal": (field("price: Decimal"), "Next.price: the type Decimal", "minor units"),
    "set": (field("tags: set[str]"), "set[str]", "Use a list"),
    "Any": (field("extra: Any"), "Any", "JsonValue"),
    "bare list": (field("tags: list"), "the type list", "list[str]"),
    "int keys": (field("counts: dict[int, int]"), "dict[int, int]", "str keys"),
    "look-alike union": (field("when: date | str"), "told apart", "two fields"),
    "None default": (field("age: int = None"), "its default is None", "| None"),
    "uuid4 default": (field("id: uuid.UUID = Field(default_factory=uuid.uuid4)"), "uuid4", "edge"),
    "today default": (field("on: date = Field(default_factory=date.today)"), "today", "today()"),
    "default from fields": (
        field("x: int = Field(default_factory=lambda data: 1)"),
        "reads other fields",
        "@derived",
    ),
    "stopped default": (
        field("on: date = date.today()"),
        "`date.today()` is read once",
        "in a rule",
    ),
    "stopped default in Field": (
        field("at: datetime = Field(default=datetime.now(UTC))"),
        "`datetime.now(UTC)` is read once",
        "in a rule",
    ),
    "date bound": (
        field("on: date = Field(gt='2020-01-01')"),
        "not a valid bound for a date",
        "date(2030",
    ),
    "cents step": (field("x: float = Field(multiple_of=0.01)"), "multiple_of", "minor units"),
    "inline flag": (field("x: str = Field(pattern='(?i)a')"), "pattern", "[A-Za-z]"),
    "upper-case email": (
        field("x: Annotated[EmailStr, StringConstraints(to_upper=True)]"),
        "constraint to_upper",
        "@invariant",
    ),
    "annotated validator": (
        field("x: Annotated[int, AfterValidator(abs)]"),
        "AfterValidator",
        "@invariant",
    ),
    "two names": (field("x: int = Field(validation_alias='y')"), "one name for", "alias="),
    "field_validator": (
        state("n: int", "@field_validator('n')  # here", "def positive(cls, n): return n"),
        "@field_validator",
        "@invariant",
    ),
    "model_validator": (
        state("@model_validator(mode='after')  # here", "def valid(self): return self"),
        "@model_validator",
        "@invariant",
    ),
    "open model": (
        state("model_config = ConfigDict(extra='allow')").replace("e):", "e):  # here"),
        "sets extra='allow'",
        "dict[str, JsonValue]",
    ),
    "tree": (
        "class Node(BaseModel):\n    children: list['Node']  # here\n" + state("root: Node"),
        "Node contains itself",
        "flat list",
    ),
    "bare invariant": (state("@invariant  # here", "def ok(self): ..."), "a message", '("What'),
    "invariant at nothing": (
        state("n: int", "@invariant('No.', at='m')  # here", "def ok(self): return self.n > 0"),
        "at='m' names no field",
        "n",
    ),
    "clock in a state": (
        state("day: date", "@invariant('No.')", "def ok(self): return self.day < today()  # here"),
        "reads the clock",
        "on the trigger",
    ),
    "clock nested in a state": (
        "class Person(BaseModel):\n    born: date\n    @invariant('No.')\n"
        "    def ok(self): return self.born < today()  # here\n"
        + state("people: list[Person] = []"),
        "state Next reads the clock",
        "on the trigger",
    ),
    "clock in a derived field": (
        state("@derived", "def on(self) -> date: return today()  # here"),
        "A derived field may not",
        "store the date",
    ),
    "untyped derived field": (
        state("@derived  # here", "def one(self): return 1"),
        "return type",
        "Annotate",
    ),
    "derived field of another type": (
        state("n: int", "@derived", "def half(self) -> int: return self.n / 2  # here"),
        "Next.half holds int",
        "// or round()",
    ),
}

EDGES = {
    "no target": ("flow.on(Start, Go)  # here", "leads nowhere", ".to(Target)"),
    "two targets": ("flow.on(Start, Go).to(End).to(Start)  # here", "already leads", "flow.on"),
    "swapped arguments": ("flow.on(Go, Start).to(End)  # here", "Go is not a State", "order"),
    "instance as target": ("flow.on(Start, Go).to(End())  # here", "instance", "class itself"),
    "class as initial": (
        "flow = MachineBuilder('m', initial=Start)  # here",
        "instance",
        "Start()",
    ),
    "version zero": (
        "flow = MachineBuilder('m', version=0, initial=Start())  # here",
        "not a version",
        "1, 2, 3",
    ),
    "invalid initial": (
        "class Bad(State):\n    n: int = Field(default=0, gt=0)\n"
        "flow = MachineBuilder('m', initial=Bad())  # here",
        "Bad.n",
        "Give it values",
    ),
    "unfilled field": (state("email: str") + "  # here", "Nothing gives Next.email", "email=..."),
    "optional carried": (state("nickname: str") + "  # here", "is str | None", "what None becomes"),
    "misspelt keyword": ("flow.on(Start, Go).to(Start, nam='x')  # here", "no field nam", "name?"),
    "first of many misspelt": (
        "flow.on(Start, Go).to(Start, z=1, a=1, m=1, q=1, b=1)  # here",
        "no field z",
        "one of",
    ),
    "number as a place": (guard("s.n").replace('."', '.", at=0'), "not a path", '["lines", 0]'),
    "None as committed": (
        "MachineBuilder('m', initial=Start(), committed=None)  # here",
        "not a list",
        "[Paid]",
    ),
    "text as autosave": (
        "MachineBuilder('m', initial=Start(), autosave='no')  # here",
        "neither a bool nor a list",
        "autosave=True",
    ),
    "handler already called": (
        "flow.on(Start, Go).when(custom_guard('g', True), 'No.').to(End)  # here",
        "not a function",
        "do not call it",
    ),
    "wrong constant": ("flow.on(Start, Go).to(Start, n='1')  # here", "holds int", "that type"),
    "stopped clock": (
        "flow.on(Start, Go).to(Start, day=today('UTC'))  # here",
        "`today('UTC')` is read once",
        "day=lambda *_: today()",
    ),
    "stopped clock in a chain": (
        "(flow.on(Start, Go)\n  .to(\n  Start,\n  day=date.today() + timedelta(3),  # here\n))",
        "`date.today()` is read once",
        "Pass a function",
    ),
    "stopped clock in a migration": (
        "flow.migration(1).state(Start).to(Start, day=date.today())  # here",
        "is read once",
        "Write the date out",
    ),
    "the clock as a reducer": (
        "flow.on(Start, Go).to(Start, day=today)  # here",
        "takes no arguments",
        "lambda *_: today()",
    ),
    "arguments read as a tuple": (
        "flow.on(Start, Go).to(Start, n=lambda *given: given[0].n)  # here",
        "reads *args",
        "Name each parameter",
    ),
    "wrong reducer": (
        "flow.on(Start, Go).to(Start, n=lambda s, _: s.n * 1.1)  # here",
        "is float",
        "round()",
    ),
    "whole-state reducer": (
        "flow.on(Start, Go).to(Start, lambda s, _: s)  # here",
        "keywords or one custom_reducer",
        "field=function",
    ),
    "guard on an effect's result": (
        guard("t.amount > 0").replace(".to(", ".effect('pay').to("),
        "result of an effect",
        "state alone",
    ),
    "way round an effect": (
        "class Other(State): ...\nflow.on(Start, Enter).effect('pay').to(End)\n"
        "flow.on(Other, Go).to(End)  # here",
        "without any effect",
        "server-only",
    ),
    "one name twice": (
        "class Copy(State, name='Start'): ...\nflow.on(Start, Go).to(Copy)  # here",
        "both the state 'Start'",
        "Rename",
    ),
    "stray sample": ("flow.samples(Go())  # here", "Go is on no edge", "Add an edge"),
    "naive clock": ("flow.samples(now=datetime(2026, 1, 1))  # here", "aware", "tzinfo=UTC"),
    "version not raised": ("flow.migration(from_version=1)  # here", "not an earlier", "to 2"),
    "clock in a migration": (
        "flow.migration(1).state(Start).to(Start, day=lambda old: today())  # here",
        "A migration must give the same result",
        "store the date",
    ),
    "migration to nowhere": (
        "flow.migration(1).state(Start).to(End)  # here",
        "End is on no edge",
        "later step",
    ),
}

MISTAKES = EXPRESSIONS | STATEMENTS | MODELS | EDGES


@pytest.mark.parametrize("name", MISTAKES)
def test_an_error_says_where_what_and_what_to_write(define, name):
    check_error(define, *MISTAKES[name])


def test_the_construct_is_underlined_by_character(define):
    with pytest.raises(DefinitionError) as caught:
        define(guard("'é😀' == s.nmae")).flow.build()
    _, line, marks, _ = str(caught.value).splitlines()
    assert line[marks.index("^") : len(marks)] == "s.nmae"
