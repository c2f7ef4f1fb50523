"""Writes expressions and edges as Python-like text, for diagrams and findings to show."""

from datetime import timedelta
from enum import IntEnum

from trax_sm.ir.document import EdgeIr, TimerIr
from trax_sm.ir.expressions import Expression


class _Level(IntEnum):
    """How tightly a piece of text binds, in Python's order."""

    CONDITIONAL = 0
    OR = 1
    AND = 2
    NOT = 3
    COMPARISON = 4
    SUM = 5
    PRODUCT = 6
    NEGATION = 7
    ATOM = 8


_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_INFIX = {
    "or": ("or", _Level.OR),
    "and": ("and", _Level.AND),
    **dict.fromkeys(("add", "fadd", "concat"), ("+", _Level.SUM)),
    **dict.fromkeys(("sub", "fsub"), ("-", _Level.SUM)),
    **dict.fromkeys(("mul", "fmul"), ("*", _Level.PRODUCT)),
    "div": ("/", _Level.PRODUCT),
    "floorDiv": ("//", _Level.PRODUCT),
    "mod": ("%", _Level.PRODUCT),
}
_METHODS = {
    "startsWith": "startswith",
    "endsWith": "endswith",
    **{name: name for name in ("strip", "lower", "upper", "split", "replace", "join")},
    "entries": "items",
    "dateOf": "date",
}
# Any other operator is a function of its own name.
_FUNCTIONS = {
    "fsum": "sum",
    "roundTo": "round",
    "fromEntries": "dict",
    "isType": "is_type",
    "utf16Length": "utf16_length",
    "sinceMidnight": "since_midnight",
    "addDays": "add_days",
    "addSeconds": "add_seconds",
    "addMonths": "add_months",
    "makeDate": "date",
    "dateIn": "date_in",
    "decimal": "str",
    "daysBetween": "days_between",
    "yearsBetween": "years_between",
}


def print_expression(expression: Expression) -> str:
    """One line, with no more parentheses than Python would need."""
    return _print(expression)[0]


def print_guards(edge: EdgeIr) -> str:
    """The edge's guards as one condition, or nothing if it has none."""
    tests = [guard["test"] for guard in edge["guards"]]
    if not tests:
        return ""
    return print_expression(tests[0] if len(tests) == 1 else ["and", *tests])


def print_timer(timer: TimerIr) -> str:
    if "at" in timer:
        return f"at {print_expression(timer['at'])}"
    delay = timedelta(milliseconds=timer["after"])
    minutes, seconds = divmod(delay.seconds, 60)
    seconds_and_fraction = seconds + delay.microseconds / 1e6
    counts = {"d": delay.days, "h": minutes // 60, "m": minutes % 60, "s": seconds_and_fraction}
    return "after " + " ".join(f"{count:g}{unit}" for unit, count in counts.items() if count)


def print_edge(edge: EdgeIr) -> str:
    guards = print_guards(edge)
    return f"{edge['from']} --{edge['trigger']}--> {edge['to']}{guards and f' when {guards}'}"


def _print(node: Expression) -> tuple[str, int]:
    """The text of an expression, and how tightly that text binds."""
    match node:
        case ["if", condition, a, b]:
            text = f"{_at(a, _Level.OR)} if {_at(condition, _Level.OR)} else {print_expression(b)}"
            return text, _Level.CONDITIONAL
        case ["eq", value, None]:
            return _compare(value, "is", None)
        case ["ne", value, None] | ["not", ["eq", value, None]]:
            return _compare(value, "is not", None)
        case ["contains", container, item]:
            return _compare(item, "in", container)
        case ["not", ["contains", container, item]]:
            return _compare(item, "not in", container)
        case ["not", value]:
            return f"not {_at(value, _Level.NOT)}", _Level.NOT
        case ["neg", value]:
            return f"-{_at(value, _Level.ATOM)}", _Level.NEGATION
        case ["instant" | "uuid", value]:  # Only there to make a comparison mean Python's.
            return _print(value)
        case [operator, a, b] if operator in _COMPARISONS:
            return _compare(a, _COMPARISONS[operator], b)
        case [operator, first, *others] if operator in _INFIX:
            symbol, level = _INFIX[operator]
            rest = level if operator in ("and", "or") else level + 1
            return f" {symbol} ".join([_at(first, level), *(_at(x, rest) for x in others)]), level
    text = _atom(node)
    return text, _Level.NEGATION if text.startswith("-") else _Level.ATOM


def _atom(node: Expression) -> str:
    match node:
        case ["const", value]:
            return repr(value)
        case ["var", "now"]:
            return "now()"
        case ["dateOf", ["var", "now"]]:
            return "today()"
        case ["dateIn", ["var", "now"], zone]:
            return f"today({zone!r})"
        case ["split", text, None, -1]:
            return f"{_at(text, _Level.ATOM)}.split()"
        case ["split" | "replace" as method, text, *operands, -1]:
            return f"{_at(text, _Level.ATOM)}.{method}({_arguments(operands)})"
        case ["var", name]:
            return _name(name)
        case ["get", value, key] if key.isidentifier():
            return f"{_at(value, _Level.ATOM)}.{key}"
        case ["year" | "month" | "day" as part, value]:
            return f"{_at(value, _Level.ATOM)}.{part}"
        case ["get" | "index", value, key]:
            return f"{_at(value, _Level.ATOM)}[{print_expression(key)}]"
        case ["slice", value, *ends]:
            bounds = ("" if end is None else _at(end, _Level.OR) for end in ends)
            return f"{_at(value, _Level.ATOM)}[{':'.join(bounds)}]"
        case ["step", value, step]:
            return f"{_at(value, _Level.ATOM)}[::{_at(step, _Level.OR)}]"
        case ["list", *items]:
            return f"[{_arguments(items)}]"
        case ["object", fields]:
            pairs = (f"{key!r}: {print_expression(value)}" for key, value in fields.items())
            return f"{{{', '.join(pairs)}}}"
        case ["merge", a, b]:
            return f"{{**{_at(a, _Level.SUM)}, **{_at(b, _Level.SUM)}}}"
        case ["let", name, value, body]:
            return f"({print_expression(body)} where {_name(name)} = {print_expression(value)})"
        case ["map", name, items, body]:
            return f"[{print_expression(body)} {_loop(name, items)}]"
        case ["filter", name, items, body]:
            return f"[{_name(name)} {_loop(name, items)} if {_at(body, _Level.OR)}]"
        case ["any" | "all" as function, name, items, body]:
            return f"{function}({print_expression(body)} {_loop(name, items)})"
        case ["customGuard" | "customReducer", name, *operands]:
            return f"{_name(name)}({_arguments(operands)})"
        case [operator, value, *operands] if operator in _METHODS:
            return f"{_at(value, _Level.ATOM)}.{_METHODS[operator]}({_arguments(operands)})"
        case [operator, *operands]:
            return f"{_FUNCTIONS.get(operator, operator)}({_arguments(operands)})"
    return repr(node)


def _at(node: Expression, level: int) -> str:
    """The text of an expression, in parentheses if it binds less tightly than `level`."""
    text, own_level = _print(node)
    return text if own_level >= level else f"({text})"


def _compare(a: Expression, symbol: str, b: Expression) -> tuple[str, int]:
    return f"{_at(a, _Level.SUM)} {symbol} {_at(b, _Level.SUM)}", _Level.COMPARISON


def _arguments(nodes: list[Expression]) -> str:
    return ", ".join(map(print_expression, nodes))


def _loop(name: str, items: Expression) -> str:
    return f"for {_name(name)} in {_at(items, _Level.OR)}"


def _name(name: str) -> str:
    return name if name.isprintable() else repr(name)
