"""Definitions that would build and then mean something else. Each is refused."""

import pytest

from tests.authoring.mistakes import check_error, field, guard, helper, state

SIZE = "class Size(enum.Enum):\n    S = 's'\n    L = 'l'\n"
GROWN = "{s.name: 1.5, 'a': 2.5}"

# What Python would run, but not as it seems to say, or not as its JSON form would.
PITFALLS = {
    "choice misspelt after a test": (guard("s.nickname and s.plan == 'x'"), "never 'x'", "'pro'"),
    "second choice misspelt": (guard("s.plan == 'pro' or s.plan == 'x'"), "never 'x'", "'pro'"),
    "price missing after a test": (
        "PRICE = {'basic': 1}\n" + guard("s.nickname and PRICE[s.plan] > 0"),
        "for 'pro'",
        ".get(",
    ),
    "tuple as a test": (guard("(s.n > 0, s.n < 9)"), "always true", "stray comma"),
    "list as a test": (guard("[s.n > 0]"), "always true", "`and`"),
    "named tuple as a test": (
        helper("ok = s.n > 0,", "return ok  # here"),
        "always true",
        "Compare it",
    ),
    "or with text": (guard("s.plan == 'pro' or 'basic'"), "always true", "x in ("),
    "or with a member": (SIZE + guard("s.n or Size.L"), "always true", "x in ("),
    "generator as a test": (guard("(x.quantity for x in s.lines)"), "always true", "any()"),
    "generator kept": (
        helper("ns = (x.quantity for x in s.lines)  # here", "return sum(ns) == sum(ns)"),
        "used up",
        "[...]",
    ),
    "enumerate kept": (helper("ns = enumerate(s.lines)  # here", "return 1"), "used up", "list()"),
    "length of a generator": (guard("len(x for x in s.lines)"), "iterator", "[...]"),
    "view compared": (guard("{'a': s.n}.values() == {'a': 1}.values()"), "not a list", "list("),
    "view against a list": (guard("{'a': s.n}.keys() == ['a']"), "never equal", "one type"),
    "view indexed": (guard("{'a': s.n}.values()[0]"), "has no items", "only a list"),
    "view stored": (
        "flow.on(Start, Go).to(Start, lines=lambda s, _: {'a': s.lines[0]}.values())  # here",
        "view[Line]",
        "list(...)",
    ),
    "order of a set": ("NS = {8, 1}\n" + guard("[n for n in NS][0]"), "order", "list of the keys"),
    "order of a grown dict": (guard(f"list({GROWN})[0]"), "order", "list of the keys"),
    "floats in unknown order": (guard(f"sum({GROWN}.values())"), "order", "sum of ints"),
    "first in unknown order": (guard(f"next(k for k in {GROWN})"), "order", "list of the keys"),
    "dicts in two orders": (
        guard("[*({'a': 1, 'b': 1} if s.n else {'b': 1, 'a': 1})]"),
        "order",
        "list of the keys",
    ),
    "a date or text": (guard("(s.day if s.n else s.name) == s.name"), "look alike", "one type"),
    "a member and its value as keys": (
        SIZE + "BY = {Size.S: 1, 's': 2}\n" + guard("BY[s.name]"),
        "look alike",
        "one type",
    ),
    "defaultdict": (
        "from collections import Counter\nSEEN = Counter()\n" + guard("SEEN[s.name]"),
        "Counter",
        ".get(",
    ),
    "next with a test that may fail": (
        guard("next((x.sku for x in s.lines if 6 // x.quantity), '')"),
        "cannot fail",
        "found[0]",
    ),
    "any over a generator that may fail": (
        guard("any(n > 1 for n in (6 // x.quantity for x in s.lines))"),
        "would never reach",
        "one generator",
    ),
    "a tuple's slice against a list": (guard("(s.n, 2)[:1] == [s.n]"), "never equal", "one type"),
    "next of a list": (guard("next(s.lines)"), "not a generator", "items[0]"),
    "in an enum": (SIZE + guard("s.name in Size"), "whole enum", "the type `Size`"),
    "enum from a field": (SIZE + guard("Size(s.name)"), "are constants", "that enum"),
    "cached helper": (
        "from functools import cache\n@cache\ndef two(n): return 2\n" + guard("two(s.n)"),
        "two(s.n)",
        "Take off its decorator",
    ),
    "misspelt column": (
        "class Plan(NamedTuple):\n    cents: int\nPLANS = [Plan(1)]\n" + guard("PLANS[s.n].cent"),
        "no field cent",
        "cents?",
    ),
    "case left over": (
        helper("if s.plan == 'pro':", "    return True", "assert_never(s.plan)  # here"),
        "when `s.plan` is 'basic'",
        "Add a branch",
    ),
    "loop variable": ("for k in (1, 2):\n    " + guard("s.n > k"), "assigned again", "k=k"),
    "loop variable in a function": (
        "def add():\n    for k in (1, 2):\n"
        "        flow.on(Start, Go).to(Start, n=lambda s, _: k)  # here\nadd()",
        "assigned again",
        "k=k",
    ),
    "loop variable in a helper": (
        "def over(n): return n > k  # here\nfor k in (1, 2):\n"
        "    flow.on(Start, Go).when(lambda s, _: over(s.n), 'No.').to(End)",
        "assigned again",
        "k=k",
    ),
    "loop variable in a migration": (
        "for k in (1, 2):\n    flow.migration(k).state(Start).to(Start, n=lambda old: k)  # here",
        "assigned again",
        "k=k",
    ),
}

SUB = "class Free(Line):\n    @invariant('No.')\n    def ok(self): return self.quantity < 2\n"
RULE = "def ok(self): return self.n > 0"
DERIVED = "class Base(State):\n    @derived\n    def one(self) -> int: return 1\n"

# What JSON or a decorator would drop without a word.
LOSSES = {
    **{
        f"invariant under {decorator}": (
            "from functools import *\ndef hide(f): return lambda self: f(self)\n"
            + state(
                "n: int",
                f"@{decorator}  # here",
                "@invariant('No.')",
                RULE.replace("):", ") -> bool:"),
            ),
            "Next.ok is under another decorator",
            "Remove the other",
        )
        for decorator in ["property", "derived", "staticmethod", "classmethod", "cache", "hide"]
    },
    **{
        f"invariant over {decorator}": (
            state("n: int", "@invariant('No.')  # here", f"@{decorator}", RULE),
            "plain method, once",
            "Remove the other",
        )
        for decorator in ["property", "staticmethod", "invariant('Other.')"]
    },
    "derived field overridden": (
        DERIVED + "class Sub(Base):  # here\n    @property\n    def one(self): return 2\n"
        "flow.on(Start, Go).to(Sub)",
        "Sub.one overrides a derived field",
        "@derived",
    ),
    "enum with its own truth": (
        SIZE + "    def __bool__(self): return False\n" + field("size: Size"),
        "Size defines __bool__",
        "a property",
    ),
    "model_copy overridden": (
        state("def model_copy(self): ...").replace("e):", "e):  # here"),
        "defines model_copy",
        "Remove it",
    ),
    "subclass from a reducer": (
        SUB + "flow.on(Start, Go).to(Start, lines=lambda s, _: [Free(sku='a')])  # here",
        "is list[Free]",
        "does not keep a model's class",
    ),
    "subclass carried": (
        SUB + "class Add(Trigger):\n    lines: list[Free]\nflow.on(Start, Add).to(Start)  # here",
        "is list[Free]",
        "does not keep a model's class",
    ),
    "subclass as a default": (SUB + field("line: Line = Free(sku='a')"), "is Free", "the type"),
    "subclass in the initial state": (
        SUB + "flow = MachineBuilder('m', initial=Start(lines=[Free(sku='a')]))  # here",
        "not Free",
        "does not keep a model's class",
    ),
    "subclass inside a constant": (
        SUB + "FULL = [Start(lines=[Free(sku='a')])]\n" + guard("FULL[s.n].n"),
        "not Free",
        "does not keep a model's class",
    ),
}

REFUSED = PITFALLS | LOSSES


@pytest.mark.parametrize("name", REFUSED)
def test_nothing_changes_its_meaning_silently(define, name):
    check_error(define, *REFUSED[name])
