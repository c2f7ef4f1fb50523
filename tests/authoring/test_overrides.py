"""A class that changes what an operator does is refused, and one that does not is taken."""

import pytest

from tests.authoring.mistakes import check_error, field, guard


def constant(base, method, value, test):
    return f"class Odd({base}):\n    def {method}(self, *_): ...\nODD = Odd({value})\n{guard(test)}"


def choice(method):
    return f"class Size(enum.StrEnum):\n    S = 's'\n    def {method}(self, *_): ...\n"


CONSTANTS = [
    ("str", "__eq__", "'a'", "s.name == ODD"),
    ("str", "__bool__", "'a'", "s.name == (ODD or 'b')"),
    ("str", "lower", "'a'", "s.name == ODD.lower()"),
    ("str", "__str__", "'a'", "s.name == f'{ODD}'"),
    ("int", "__radd__", "1", "s.n + ODD"),
    ("float", "__gt__", "1", "s.n < ODD"),
    ("date", "__sub__", "2024, 1, 1", "(ODD - s.day).days"),
    ("frozenset", "__contains__", "'a'", "s.name in ODD"),
    ("list", "__len__", "'a'", "s.n == len(ODD)"),
    ("tuple", "__iter__", "'a'", "any(s.name == x for x in ODD)"),
    ("dict", "get", "a=1", "ODD.get(s.name)"),
    ("Line", "__eq__", "sku='a'", "ODD in [ODD]"),
]
REFUSED = {
    **{f"{each[0]}.{each[1]}": (constant(*each), f"defines {each[1]}", "") for each in CONSTANTS},
    "inside a table": (
        constant("str", "__eq__", "'a'", "s.name in ALL") + "\nALL = [ODD]",
        "__eq__",
        "plain str",
    ),
    "behind a read-only view": (
        constant("dict", "__getitem__", "a=1", "VIEW[s.name]")
        + "\nimport types\nVIEW = types.MappingProxyType(ODD)",
        "defines __getitem__",
        "plain dict",
    ),
    "a mapping that is no dict": (
        "from collections import UserDict\nODD = UserDict(a=1)\n" + guard("ODD[s.name]"),
        "UserDict",
        "plain dict",
    ),
    "truth of a dataclass": (
        "from dataclasses import dataclass\n@dataclass\n"
        + constant("", "__bool__", "", "[ODD][s.n] or s.n"),
        "defines __bool__",
        "a field",
    ),
    "a model that is only constructed": (
        "class Odd(Line):  # here\n    def __bool__(self): ...\n" + guard("Odd(sku=s.name).sku"),
        "defines __bool__",
        "Remove it",
    ),
    "an enum field's operator": (
        choice("__contains__") + field("size: Size"),
        "__contains__",
        "property",
    ),
    "an enum's method": (choice("upper") + guard("Size.S.upper() == s.name"), "upper", ".value"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_overridden_operator_is_refused(define, name):
    check_error(define, *REFUSED[name])


def test_a_subclass_that_changes_no_operator_is_taken(define):
    source = """
        from collections import OrderedDict
        class Code(str):
            def __repr__(self): return "code"
            def shout(self): ...
        class Size(enum.StrEnum):
            S = "s"
            def __str__(self): return "small"
            def title(self): ...
        class Access(enum.IntFlag):
            READ = 1
        class Pair(NamedTuple):
            count: int
        TABLE = OrderedDict({Code("a"): Pair(Access.READ)})
        flow.on(Start, Go).to(Start, name=lambda s, _: f"{Size.S}{TABLE[s.name + 'a'].count}")
    """
    machine = define(source).flow.build()
    assert machine.advance(machine.initial(), "Go").snapshot.context["name"] == "small1"
