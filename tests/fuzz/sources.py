"""Random well-typed Python, from the table in docs/authoring.md, over the models of subjects.py.

In a template, `<int>` is an expression of that kind, and `<int x:str>` one that may also read `x`.
`$a` and `$b` are names, which may shadow others. `{a|b}` is one of those words.
"""

import ast
import itertools
import re

_ORDER = "{<|<=|>|>=|==|!=}"

# What can be written without going deeper. `s` is the state and `t` the trigger.
_LEAVES = {
    "bool": "s.yes; t.yes; True; False",
    "int": "s.n; s.m; t.n; s.months; s.line.quantity; s.line.doubled; LIMIT; {0|1|2|3|7|-1|-2}",
    "float": "s.x; t.x; s.n; {0.5|2.0|0.1|-1.5|2.675|1e+16|3}",
    "str": "s.text; t.text; s.line.sku; {''|'a'|' b'|'😀'|'ab'|'ΣßΣ'}",
    "date": "s.day; t.day; today(); EPOCH; today(DENVER)",
    "moment": "s.moment; t.moment; now()",
    "span": "SHIFT; WAITS[s.size]; timedelta({days|hours|minutes}={1|-1|25|90})",
    "size": "s.size; t.size; Size.{SMALL|LARGE}",
    "maybe": "s.maybe; t.maybe; s.line.discount",
    "line": "s.line; t.line; FREE_LINE",
    "ints": "s.ints; t.ints; PRIMES",
    "floats": "s.floats",
    "strs": "s.strs; list(s.stock); list(PRICES)",
    "lines": "s.lines",
    "dict": "s.stock; t.stock; PRICES",
}
_KINDS = list(_LEAVES)

_SEQUENCE = ["<@> + <@>", "<@>[<int>:]", "<@>[<maybe>:<maybe>]", "<@>[::{-1|2|-2}]", "<@> or <@>"]
_ANY_KIND = [
    "<@> if <test> else <@>",
    "<@ s.maybe:int> if s.maybe is not None else <@>",
    "<@> if {not t.maybe|t.maybe is None} else <@ t.maybe:int>",
    "<@ s.pay.fee:int> if {isinstance(s.pay, Card)|s.pay.kind == 'card'} else <@ s.pay.iban:str>",
    "<@ s.either:int> if isinstance(s.either, int) else <@ s.either:str>",
    "[<@>, <@>][<int>]",
]
_TEMPLATES = {
    "test": [
        *["<bool>"] * 3,
        "<{int|float|str|ints|lines|dict|maybe|span}>",
        "<{bool|str|maybe}> {and|or} <{bool|int|ints}>",
        "s.maybe {is not None|!= None} and <bool s.maybe:int>",
        "not t.maybe or <{bool|int} t.maybe:int>",
    ],
    "bool": [
        f"<int> {_ORDER} <int>",
        f"<float> {_ORDER} <float>",
        f"<int> {_ORDER} <float> {_ORDER} <int>",
        f"<date> {_ORDER} <date>",
        f"<moment> {_ORDER} <moment>",
        f"<span> {_ORDER} <span>",
        *(f"<{kind}> {{==|!=}} <{kind}>" for kind in _KINDS),
        "<bool> {and|or} <bool>",
        "{not |bool}(<test>)",
        "<maybe> {is|is not} None",
        "<size> {is|is not} Size.SMALL",
        "<bool> {is|is not} {True|False}",
        "<{int|maybe}> {in|not in} <ints>",
        "<int> in (<int>, <int>)",
        "<str> {in|not in} <{str|strs|dict}>",
        "<line> in <lines>",
        "<moment> in [<moment>, <moment>]",
        "<str>.{startswith|endswith}(<str>)",
        "<str>.{startswith|endswith}((<str>, <str>))",
        "<line>.is_bulk",
        "{any|all}(<ints>)",
        "{any|all}([<test $a:int> for $a in <ints>])",
        "{any|all}(<test $a:line> for $a in <lines>)",
        "{any|all}(<test $a:int> for $a in <ints> if <test $a:int>)",
        "{any|all}(<test $a:int $b:int> for $a in <ints> for $b in <ints $a:int>)",
    ],
    "int": [
        *["<int> {+|-|*|//|%} <int>"] * 4,
        "<int> {+|-|*} <bool>",
        "{-|+|abs|round}(<int>)",
        "{round|int|math.floor|math.ceil}(<float>)",
        "int(<bool>)",
        "next((<int $a:int> for $a in <ints> if <test $a:int>), <int>)",
        "len(<{str|ints|lines|dict}>)",
        "<{int|maybe}> or <int>",
        "<int> and <int>",
        "{min|max}(<int>, <int>)",
        "{min|max|sum}(<ints>)",
        "{min|max}(<ints>, default=<int>)",
        "sum(<ints>, <int>)",
        "sum(<dict>.values())",
        "sum(<bool $a:int> for $a in <ints>)",
        "{min|max|sum}(<int $a:line> for $a in <lines> if <test $a:line>)",
        "<ints>[<int>]",
        "<dict>[<str>]",
        "<dict>.get(<str>, <int>)",
        "WEIGHTS[<size>]",
        "<line>.{quantity|doubled|cost()}",
        "<line>.cost(cents=<int>)",
        "<{date|moment}>.{year|month|day}",
        "(<date> - <date>).days",
        "<span>.{days|seconds}",
        "years_between(<date>, <date>)",
    ],
    "float": [
        *["<float> {+|-|*|/|//|%} <float>"] * 4,
        "<int> / <int>",
        "{-|abs|float}(<float>)",
        "round(<float>, {0|1|2|5})",
        "{min|max}(<float>, <float>)",
        "{min|max|sum}(<floats>)",
        "<float> {and|or} <float>",
        "RATES[s.months]",
        "<span>.total_seconds()",
    ],
    "str": [
        *_SEQUENCE,
        "<{str|strs}>[<int>]",
        "<str>.{strip|lower|upper}()",
        "<str>.replace(<str>, <str>{|, 1})",
        "<str>.join(<strs>)",
        "'-'.join(str($a) for $a in <ints>)",
        "str(<{int|bool|str|date|size}>)",
        "label(<{int|bool|str|date|size}>, <int>)",
        "f'{s.text}:{t.n:03}{s.size!s}'",
        "<str> and <str>",
        "<line>.sku",
        "<size>.{value|name}",
    ],
    "date": [
        "<date> {+|-} timedelta(days=<int>)",
        "<date> {+|-} <span>",
        "add_months(<date>, <int>)",
        "date(<date>.year, <int> % 13, {1|29|31})",
        "<date>.replace({day|month}=<int>)",
        "<moment>.date()",
        "<moment>.astimezone(DENVER).date()",
        "{min|max}(<date>, <date>)",
    ],
    "moment": [
        "<moment> {+|-} timedelta(days=<int>)",
        "<moment> {+|-} <span>",
        "<span> + <moment>",
        "add_months(<moment>, <int>)",
    ],
    "span": [
        "timedelta({weeks|days|hours|minutes|seconds}=<int> % 1000)",
        "timedelta(<int> % 9, minutes=<int> % 1000)",
        "<span> {+|-} <span>",
        "<span> * (<int> % 5)",
        "{-|abs}(<span>)",
        "{min|max}(<span>, <span>)",
        "<date> - <date>",
    ],
    "size": [],
    "maybe": [
        "<int> if <test> else None",
        "<maybe> {and|or} <maybe>",
        "<dict>.get(<str>)",
        "max(<ints>, default=None)",
        "<line>.discount",
    ],
    "line": [
        "Line(sku=<str>)",
        "Line(quantity=<int>, sku=<str>, discount=<maybe>)",
        "<line>.model_copy(update={'quantity': <int>})",
        "<line>.model_copy(update={'sku': <str>, 'discount': <maybe>})",
        "<lines>[<int>]",
        "next(($a for $a in <lines> if <test $a:line>), <line>)",
    ],
    "ints": [
        *_SEQUENCE,
        "[<int>, <int>]",
        "sorted(<ints>{|, reverse=True|, reverse=s.yes})",
        "[*<ints>, <int>, *<ints>]",
        "[<int $a:line> for $a in <lines>]",
        "[<int $a:int> for $a in <ints> if <test $a:int>]",
        "[<int $a:int $b:str> for $a in <ints> for $b in <strs $a:int> if <test $a:int $b:str>]",
        "[<int $a:int $b:line> for $a, $b in enumerate(<lines>)]",
        "[<int $a:str $b:int> for $a, $b in {s.stock|PRICES}.items()]",
        "[<int $a:int> for $a in s.maybes if $a is not None]",
        "list({s.stock|PRICES}.values())",
    ],
    "floats": [
        *_SEQUENCE,
        "[<float>, <float>]",
        "sorted(<floats>)",
        "[<float $a:float> for $a in <floats>]",
    ],
    "strs": [
        *_SEQUENCE,
        "[<str>, *<strs>]",
        "<str>.split({|None, 1|maxsplit=0})",
        "<str>.split(<str>{|, 1})",
        "[<str $a:str> for $a in <strs> if <test $a:str>]",
    ],
    "lines": [
        *_SEQUENCE,
        "[*<lines>, <line>]",
        "[<line $a:line> for $a in <lines> if <test $a:line>]",
    ],
    "dict": [
        "{'a': <int>, <str>: <int>}",
        "{**<dict>, <str>: <int>, **<dict>}",
        "{<str $a:line>: <int $a:line> for $a in <lines>}",
        "{$a: <int $a:str $b:int> for $a, $b in <dict>.items() if <test $a:str $b:int>}",
    ],
}
# Each is a subject, then patterns to choose among. After a `;` come the kinds of what one captures.
_MATCHES = [
    ("<int>", "0", "1 | -1", "2 | 3 as $a; $a:int", "$a if <test $a:int>; $a:int"),
    ("<str>", "''", "'a' | 'ab'", "str($a) if <test $a:str>; $a:str"),
    ("<bool>", "True", "False", "True if <test>"),
    ("<size>", "Size.SMALL", "Size.LARGE if <test>"),
    ("<maybe>", "None", "0", "int($a); $a:int"),
    ("s.either", "int($a); $a:int", "str($a); $a:str"),
    ("s.pay", "Card(fee=0)", "Card(fee=$a); $a:int", "Bank(kind='wire', iban=$a); $a:str"),
    ("<ints>", "[]", "[$a]; $a:int", "[0, *$a]; $a:ints", "[*_, $a, $b]; $a:int $b:int"),
    ("<lines>", "[Line(quantity=1 | 2, sku=$a), *_]; $a:str", "[_, _ as $a]; $a:line"),
    ("(s.yes, t.n)", "(True, 0 | 1)", "(False, $a); $a:int", "[_, *$a] if t.yes"),
]
_NAMES = ["a", "b", "context", "input", "self", "item"]
_CHOICE = re.compile(r"\{([^{}]*\|[^{}]*)\}")
_HOLE = re.compile(r"<([a-z]+)((?: [\w.]+:[a-z]+)*)>")


class SourceWriter:
    """Writes one module. A scope maps each place that may be read to its kind."""

    def __init__(self, random):
        self.random = random
        self.captures = itertools.count()
        self.helpers = []  # Each one's kind, and the template of a call to it.

    def module(self, kind):
        """Source that defines `function(s, t)`, and the helpers that it may call."""
        lines = []
        for number in range(self.random.choice([0, 0, 1, 2])):
            result, first, second = kind, *self.random.choices(_KINDS, k=2)
            body = self._block(result, {"a": first, "b": second}, 1)
            lines += [f"def helper{number}(s, t, a, b):", *_indent(body)]
            self.helpers.append((result, f"helper{number}(s, t, <{first}>, b=<{second}>)"))
        if self.random.random() < 0.5:
            lines.append(f"function = lambda s, t: {self.expression(kind, {}, 3)}")
        else:
            lines += ["def function(s, t):", *_indent(self._block(kind, {}, 2))]
        return ast.unparse(ast.parse("\n".join(lines))) + "\n"

    def _block(self, kind, scope, depth):
        lines, scope = [], dict(scope)
        for _ in range(self.random.randint(0, 3)):
            if depth and self.random.random() < 0.25:
                test = self.expression("test", scope, 1)
                lines += [f"if {test}:", *_indent(self._block(kind, scope, depth - 1))]
            elif depth and self.random.random() < 0.15:
                lines += self._match(kind, scope, depth)
            elif scope and self.random.random() < 0.5:
                lines += self._change(scope, depth)
            else:
                name, held = f"v{len(scope)}", self.random.choice([kind, *_KINDS])
                lines.append(f"{name} = {self.expression(held, scope, depth)}")
                scope[name] = held
        return [*lines, f"return {self.expression(kind, scope, 2)}"]

    def _match(self, kind, scope, depth):
        """Its cases return, or change local names."""
        random = self.random
        subject, *patterns = random.choice(_MATCHES)
        lines = [f"match {self._fill(subject, kind, scope, 2)}:"]
        for case in [*random.sample(patterns, 2), *random.choice([[], ["_"]])]:
            for mark in ("$a", "$b"):
                case = case.replace(mark, f"c{next(self.captures)}")
            pattern, _, captured = case.partition("; ")
            inner = {**scope, **dict(pair.split(":") for pair in captured.split())}
            changes = scope and random.random() < 0.5
            body = self._change(inner, 0) if changes else self._block(kind, inner, depth - 1)
            lines += _indent([f"case {self._fill(pattern, kind, scope, 1)}:", *_indent(body)])
        return lines

    def _change(self, scope, depth):
        """Statements that give a local name another value of its kind."""
        random = self.random
        if depth and random.random() < 0.6:
            lines = [f"if {self.expression('test', scope, 1)}:"]
            lines += _indent(self._change(scope, depth - 1) + self._change(scope, 0))
            if random.random() < 0.5:
                lines += ["else:", *_indent(self._change(scope, depth - 1))]
            return lines
        name, other = random.choices(list(scope), k=2)
        value = self.expression(scope[name], scope, 1)
        if name != other and random.random() < 0.5:
            return [f"{name}, {other} = {value}, {self.expression(scope[other], scope, 1)}"]
        adds = scope[name] in ("int", "float", "str") and random.random() < 0.5
        return [f"{name} {'+=' if adds else '='} {value}"]

    def expression(self, kind, scope, depth):
        random = self.random
        if kind == "test" and depth <= 0:
            kind = "bool"
        if kind != "test" and (depth <= 0 or random.random() < 0.15):
            places = [place for place in scope if scope[place] == kind]
            leaves = places if places and random.random() < 0.8 else _LEAVES[kind].split("; ")
            return f"({self._choose(random.choice(leaves))})"
        calls = [call for result, call in self.helpers if result == kind]
        templates = _TEMPLATES[kind]
        if kind != "test" and (not templates or random.random() < 0.25):
            templates = _ANY_KIND + calls * 6
        return f"({self._fill(random.choice(templates), kind, scope, depth)})"

    def _fill(self, template, kind, scope, depth):
        # A comprehension's own names hide outer ones from all of it but its first iterable.
        names = dict(zip(("$a", "$b"), self.random.sample(_NAMES, 2), strict=True))
        hidden = {name for mark, name in names.items() if mark in template}
        text = self._choose(template).replace("@", kind)
        for mark, name in names.items():
            text = text.replace(mark, name)

        def hole(match):
            bound = dict(pair.split(":") for pair in match[2].split())
            seen = {place: scope[place] for place in scope if not (bound and place in hidden)}
            return self.expression(match[1], {**seen, **bound}, depth - (kind != "test"))

        return _HOLE.sub(hole, text)

    def _choose(self, text):
        return _CHOICE.sub(lambda match: self.random.choice(match[1].split("|")), text)


def _indent(lines):
    return [f"    {line}" for line in lines]
