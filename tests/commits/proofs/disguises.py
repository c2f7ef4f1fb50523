"""Rewrites a system's source into a roundabout form that means the same.

A record is passed through a model, a number through a date, a statement through a helper, and so
on, until every construct that translates is used. The oracle runs the plain source, so it cannot
share a mistake that the runtime makes about these constructs.
"""

import ast

# `$` is what is disguised, `S` its shape's name, and `v` and `w` new names.
RECORD = [
    "HeldS(it=$).it",
    "HeldS(it=$).model_copy(update={'spare': 1}).it",
    "ManyS(all=[$]).all[-1]",
    "ManyS(by_name={'a': HeldS(it=$)}).by_name['a'].it",
    "HeldS(it=$).inner",
    "[$][0]",
    "(1, $)[1]",
    "{'a': $}['a']",
    "{**{'a': $}, 'b': $}['b']",
    "[v for w, v in {'a': $}.items()][0]",
    "{w: $ for w in ['a', 'b']}['b']",
    "next(v for v in [$])",
    "($ if 'a' in {'a': 1} else $)",
    "([None, $][1] or $)",
    "itself($)",
    "unpacked(($, 0))",
    "matched(HeldS(it=$), HeldS)",
]
RECORDS = [
    "ManyS(all=$).all",
    "list($)",
    "[*$, *[]]",
    "($[:1] + $[1:])",
    "$[::-1][::-1]",
    "[v for v in $]",
    "[v for v in $ if v.n == 1 or v.n != 1]",
    "[v for w, v in enumerate($)]",
    "[v for w in [$] for v in w]",
    "[w.it for w in [HeldS(it=v) for v in $]]",
    "[v for v in every(S) if v in $]",
    "[v for v in every(S) if v.id in [w.id for w in $]]",
    "itself($)",
]
NUMBER = [
    "($ + 1 - 1)",
    "(-($ * -1))",
    "($ // 2 * 2 + $ % 2)",
    "(abs($) if $ >= 0 else -abs($))",
    "(min($, 0) + max($, 0))",
    "sum([$, 0])",
    "sorted([$, $ + 1])[0]",
    "round(($ + 0.5 - 0.5) * 2.0 / 2)",
    "round(round($ + 0.04, 1))",
    "math.floor(sum([$, 0.5]))",
    "Amount(n=$).twice // 2",
    "((DAY + timedelta(days=$)) - DAY).days",
    "((NOON + timedelta(hours=$ * 24)).astimezone(UTC).date() - DAY).days",
    "($ if NOON + timedelta(minutes=$) > NOON - timedelta(days=9000) else 0)",
    "(add_months(DAY, $ * 12).year - DAY.year)",
    "($ + date(2001, 2, $ % 9 + 1).month + date(2001, $ % 9 + 1, 3).day - 5)",
    "($ + years_between(DAY, DAY + timedelta(days=$ % 9)))",
    "($ if [f' a{v} ' for v in [$]][0].strip().upper().lower().startswith('a') else 0)",
    "($ if '-'.join(str($).replace('1', '1 ').split()).endswith('x') is False else 0)",
    "($ if (KEY if $ else OTHER_KEY) in [KEY, OTHER_KEY] else 0)",
    "next(v for v in [$, 'a'] if isinstance(v, int))",
    "($ if (time(9) if $ else time(10)) < time(11, 30) else 0)",
    "Amount(n=$).doubled() // 2",
]
TRUTH = ["(not not $)", "bool($)", "any([$])", "all(v for v in [$, True])", "($ + 0 == 1)"]
STATEMENT = [
    "if x.n > 0:\n    $\nelse:\n    $",
    "match x.n:\n case 0 | 1:\n  $\n case v if v > 1:\n  $\n case _:\n  $",
    "v, w = x.n, x.n + 1\nv += 1\nif v != w:\n    return\n$",
    "v = 0\nif x.n > 1:\n    v = 1\nif v < 2:\n    $",
]

_REFERENCES = {"box": "Box", "other": "Box", "item": "Item", "ask": "Ask"}
_LISTS = {"items": "Item", "marks": "Mark", "tags": "Tag", "answers": "Answer"}


class Disguiser(ast.NodeTransformer):
    """Disguises the condition and the statements of a rule whose subject `x` is a `shape`."""

    def __init__(self, shape, chance, rate):
        self.shape, self.chance, self.rate = shape, chance, rate
        self.helpers = []

    def test(self, source):
        return ast.unparse(self.visit(ast.parse(source)))

    def statement(self, source):
        source = self.test(source)
        if self.chance.random() < self.rate / 2:
            name = self.new_name()
            self.helpers.append(f"def {name}(x):\n{indented(source)}")
            return f"{name}(x)"
        if self.chance.random() < self.rate / 2:
            lines = self.renamed(self.chance.choice(STATEMENT)).splitlines()
            margins = [line[: line.find("HOLE")] for line in lines]
            filled = (
                indented(source, m) if "HOLE" in s else s
                for m, s in zip(margins, lines, strict=True)
            )
            return "\n".join(filled)
        return source

    def visit_Name(self, node):
        return self.disguised(node, RECORD, self.shape) if node.id == "x" else node

    def visit_Call(self, node):
        if ast.unparse(node.func) == "every":
            return self.disguised(node, RECORDS, node.args[0].id)
        if ast.unparse(node.func) == "next":  # Its `if` may not be one that could fail.
            search = node.args[0].generators[0]
            search.iter = self.visit(search.iter)
            return node
        return self.generic_visit(node)

    def visit_Attribute(self, node):
        if self.shape == "Item" and ast.unparse(node) == "x.box":
            return node  # It may be None, and a test for None narrows only an identical expression.
        is_optional = ast.unparse(node) == "t.item.box"
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            return node
        if node.attr in _REFERENCES and not is_optional:
            return self.disguised(node, RECORD, _REFERENCES[node.attr])
        if node.attr in _LISTS:
            return self.disguised(node, RECORDS, _LISTS[node.attr])
        ways = {"n": NUMBER, "on": TRUTH, "done": TRUTH}.get(node.attr)
        return self.disguised(node, ways) if ways else node

    def disguised(self, node, ways, shape=""):
        if self.chance.random() >= self.rate:
            return node
        way = self.chance.choice(ways).replace("(S)", f"({shape})")
        way = way.replace("HeldS", f"Held{shape}").replace("ManyS", f"Many{shape}")
        source = self.renamed(way).replace("HOLE", f"({ast.unparse(node)})")
        return ast.parse(source, mode="eval").body

    def renamed(self, way):
        tree, names = ast.parse(way.replace("$", "HOLE")), {n: self.new_name() for n in "vw"}
        for node in ast.walk(tree):
            if isinstance(node, ast.Name):
                node.id = names.get(node.id, node.id)
            elif isinstance(node, ast.MatchAs):
                node.name = names.get(node.name)
        return ast.unparse(tree)

    def new_name(self):
        return f"name{self.chance.randrange(10**9)}"


def indented(source, margin="    "):
    return "\n".join(margin + line for line in source.splitlines())
