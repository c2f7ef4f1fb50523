"""Draws small systems at random, as source that an author might write, and acts to commit."""

import linecache
import random
from typing import NamedTuple

from tests.commits.proofs.disguises import Disguiser, indented
from tests.commits.proofs.random_shapes import NAMES, SHAPES, Ask, Box, Item, Poke
from trax_sm.commits import SystemBuilder

_LINE = "[i for i in x.box.items if not i.on]"

# Each `#` becomes a small number, and each `?` True or False.
TESTS = {
    "Poke": ["x.n < #", "x.box.on", "x.box.n == #", "x.box == x.other", "not x.box.marks"],
    "Box": [
        *["x.on", "not x.done", "x.on and not x.done", "x.n > #", "x.n == #", "x.n > # and x.on"],
        *["not x.marks", "x.on and not x.marks", "len(x.marks) == #", "all(i.on for i in x.items)"],
        *["sum(m.n for m in x.marks) > #", "any(i.n == x.n for i in x.items)", "x.total < #"],
        *["x.marks and x.marks[-1].n == #", "sum(i.on for i in x.items) > #", "is_big(x)"],
        *["any(m.n == # for m in x.marks)", "any(t.n == x.n for t in every(Tag))"],
        *["any(t.item.box == x for t in every(Tag))", "sum(i.n for i in x.items if i.on) > #"],
    ],
    "Item": [
        *["True", "x.on", "x.n > #", "not x.tags", "x.box is None"],
        *["x.box is not None and x.box.on", "x.box is not None and x.box.n > x.n and not x.on"],
        f"x.box is not None and x.box.on and not x.on and {_LINE}[0] == x",
        f"x.box is not None and x.box.n > # and {_LINE} and {_LINE}[-1] == x",
        "x.box is not None and x == next((i for i in x.box.items if i.n > #), None)",
    ],
    "Mark": ["True", "True", "x.n > #", "x.box.on", "x.n == x.box.n", "x.box.marks[0] == x"],
    "Tag": ["True", "True", "x.n > #", "x.item.on"],
}
STEPS = {
    "Poke": [
        *["x.box.on = ?", "x.box.on = True", "x.box.n = x.n", "x.box.n += 1", "x.other.n = #"],
        *["x.other.on = not x.box.on", "x.box.done = ?", "Mark(box=x.box, n=x.n)"],
        *["Mark(box=x.other, n=-x.n)", "Item(box=x.box, n=x.n)", "Log(n=x.box.n)", "delete(x.box)"],
        *["if x.box.items: x.box.items[0].box = x.other", "if x.box.items: x.box.items[-1].on = ?"],
    ],
    "Box": [
        *["x.done = True", "x.done = ?", "x.on = ?", "x.n = #", "x.n += 1", "Mark(box=x, n=#)"],
        *["Mark(box=x, n=x.n)", "Item(box=x, n=#)", "Box(n=#, on=?)", "Log(n=x.n)", "Log(n=#)"],
        *["Log(n=len(x.marks))", "if x.marks: Log(n=x.marks[-1].n)", "delete(x)", "x.n -= 1"],
    ],
    "Item": [
        *["x.on = True", "x.on = ?", "x.n = #", "Tag(item=x, n=x.n)", "Tag(item=x)", "Log(n=x.n)"],
        *["if x.box: x.box.n = x.n", "if x.box: Mark(box=x.box, n=x.n)", "x.box = None"],
        *["Log(n=len(every(Log)))", "delete(x)"],
    ],
    "Mark": [
        *["x.box.n += x.n", "x.box.on = ?", "x.box.done = ?", "x.n = #", "Log(n=x.box.n)"],
        *["Log(n=x.n)", "Item(box=x.box, n=x.n)", "Mark(box=x.box, n=#)", "delete(x)"],
    ],
    "Tag": ["x.item.on = ?", "x.item.n = #", "Log(n=x.item.n)", "Log(n=x.n)", "delete(x)"],
}
# Conditions and steps for a rule that may or may not move toward a bound.
BOUNDS = ["x.n < 3", "x.n > #", "x.n != 3", "x.due <= today()", "len(x.marks) < 3"]
BOUNDS += ["x.n < 3 and x.due < today()", "x.n < 2 or not x.on", "x.n < 3 and not x.done"]
MOVES = ["x.n += 1", "x.n += 1", "x.n -= 1", "x.n += #", "x.due += timedelta(days=#)", "x.on = ?"]
MOVES += ["x.due = add_months(x.due, 1)", "Mark(box=x, n=#)", "if x.on: x.n += 1", "x.done = ?"]
# For a kept act: the steps of a rule that grants it, and conditions for a rule that refuses it.
GRANTS = ["x.box.n -= x.n", "x.box.n -= x.n", "Mark(box=x.box, n=x.n)", "x.box.on = ?"]
REFUSALS = ["x.n > x.box.n", "x.n > x.box.n", "x.n > x.box.n + #", "x.n >= x.box.n"]
LIMITS = [
    "system.never(Box, lambda x: x.n > 3, 'No.')",
    "system.never(Mark, lambda x: x.n < 0, 'No.')",
    "system.never(Item, lambda x: x.n == 2, 'No.')",
    "system.never(Poke, lambda x: x.box == x.other, 'No.')",
    "system.never(Box, lambda x: x.on and x.total > 2, 'No.')",
    "system.frozen(is_big, 'on', 'total')",
    "system.frozen(system.refinement(Box, lambda x: x.on), 'n', 'items')",
    "system.frozen(system.refinement(Mark, lambda x: x.box.on))",
]
KINDS = [
    *[("when", "")] * 12,
    *[("when_leaving", "")] * 2,
    *[("when_deleted", ""), ("when", ", after_commit=True"), ("when", ", on=['commit', 'daily']")],
]
RISKY = ["delete", "every", "if x.box: x.box.n", "Box(", "Item(box=x,", "x.item.", "x.box.items"]
# For words in a step, the words that mark a condition which that step may make true.
FOLLOWERS = {
    "Mark(": ["Mark:", "marks", "total"],
    "Item(": ["Item: True", "tags", "items"],
    "Tag(": ["Tag"],
    ".on = ": [".on"],
    ".n = ": [".n >", ".n ==", "is_big"],
    ".n += ": [".n >", ".n ==", "is_big"],
    ".box = ": ["items"],
}


class Drawn(NamedTuple):
    shape: str
    test: str
    steps: list[str]
    decorator: str = "when"
    timing: str = ""


def draw(seed):
    """Draws the rules and the limits. Later rules are likely to be fired by earlier ones."""
    chance, rules, cues = random.Random(seed), [], []

    def filled(text):
        for hole, values in (("#", "012"), ("?", ["True", "False"])):
            while hole in text:
                text = text.replace(hole, chance.choice(values), 1)
        return text

    def add(shape, test, kind=("when", ""), steps=None):
        if steps is None:
            weights = [1 if any(word in step for word in RISKY) else 5 for step in STEPS[shape]]
            steps = chance.choices(STEPS[shape], weights, k=chance.choice([1, 1, 2]))
        rules.append(Drawn(shape, filled(test), list(map(filled, steps)), *kind))
        cues.extend(c for word in FOLLOWERS if word in str(steps) for c in FOLLOWERS[word])

    split = filled(chance.choice(TESTS["Poke"]))
    complete = [["True"], ["True"], [split, f"not ({split})"]]
    for test in chance.choice([*complete * 8, ["True", split], [split]]):
        add("Poke", test)
    extra = chance.random()
    if extra < 0.25:
        timing = chance.choice([", on='daily'"] * 3 + ["", ", after_commit=True"])
        add("Box", chance.choice(BOUNDS), ("when", timing), chance.sample(MOVES, 2))
    elif extra < 0.35:
        grant = ["Answer(ask=x, n=1)", chance.choice(GRANTS)]
        add("Ask", "not x.answers and x.n <= x.box.n", steps=grant)
        add("Ask", f"not x.answers and {chance.choice(REFUSALS)}", steps=["Answer(ask=x)"])
    else:
        add("Item", chance.choice(TESTS["Item"]))
    watched = [f"{shape}: {test}" for shape in TESTS if shape != "Poke" for test in TESTS[shape]]
    for _ in range(chance.randint(1, 2)):
        likely = [each for each in watched if any(cue in each for cue in cues)]
        add(*chance.choice(likely or watched).split(": "), chance.choice(KINDS))
    return rules, chance.sample(LIMITS, chance.randint(0, 1))


def source_of(seed, *, disguised=False):
    (rules, limits), chance = draw(seed), random.Random(-seed)
    rate = chance.choice([0.05, 0.1, 0.25]) if disguised else 0
    is_big = Disguiser("Box", chance, rate).test("x.n > 1")
    lines = [f"is_big = system.refinement(Box, lambda x: {is_big})"]
    for number, rule in enumerate(rules):
        disguiser = Disguiser(rule.shape, chance, rate)
        test, body = disguiser.test(rule.test), list(map(disguiser.statement, rule.steps))
        lines += [
            *disguiser.helpers,
            f"@system.{rule.decorator}({rule.shape}, lambda x: {test}{rule.timing})",
            f"def rule{number}(x):",
            *map(indented, body),
        ]
    for limit in limits:
        lines.append(_disguised_limit(limit, chance, rate))
    return "".join(f"{line}\n" for line in lines)


def _disguised_limit(limit, chance, rate):
    declaration, has_test, _ = limit.partition(", lambda")
    return (
        Disguiser(declaration.rpartition("(")[2], chance, rate).test(limit) if has_test else limit
    )


def builder_of(seed, *, disguised=False):
    source, file = source_of(seed, disguised=disguised), f"<system {seed} {disguised}>"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    system = SystemBuilder("random", SHAPES, zone="Europe/London" if seed % 2 else "UTC")
    exec(compile(source, file, "exec"), NAMES | {"system": system})
    return system


def random_act(chance, boxes):
    """Draws an act. `boxes` are references to the stored boxes, oldest first."""
    if len(boxes) < 2 or chance.random() < 0.2:
        items = [
            Item(n=chance.randrange(4), on=chance.random() < 0.3)
            for _ in range(chance.randrange(5))
        ]
        return Box(n=chance.randrange(3), on=chance.random() < 0.3, items=items)
    box, other = chance.choice(boxes), chance.choice(boxes)
    if chance.random() < 0.2:
        return Ask(box=box, n=chance.randrange(4))
    return Poke(box=box, other=other, n=chance.randrange(-1, 4))
