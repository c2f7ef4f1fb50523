"""The Python source of each ordinary operator, as a template for its operands.

`expressions` handles the others, such as those that bind a variable.
"""

from collections.abc import Callable
from itertools import chain

from trax_sm.engine import dates, numbers, text, zones
from trax_sm.ir.values import PYTHON_TYPES, Json, utf16, wire_order


def _concat(*parts: Json) -> Json:
    return "".join(parts) if isinstance(parts[0], str) else list(chain(*parts))


# What a template may call, beside Python's built-ins.
HELPERS: dict[str, Callable[..., object]] = {
    "safe": numbers.safe,
    "finite": numbers.finite,
    "exact_sum": numbers.exact_sum,
    "fsum": numbers.fsum,
    "round_whole": numbers.round_whole,
    "round_to": numbers.round_to,
    "instant": dates.instant,
    "since_midnight": dates.since_midnight,
    "add_days": dates.add_days,
    "add_seconds": dates.add_seconds,
    "add_months": dates.add_months,
    "make_date": dates.make_date,
    "local_time": zones.local_time,
    "days_between": dates.days_between,
    "years_between": dates.years_between,
    "lower": text.lower,
    "upper": text.upper,
    "replace": text.replace,
    "join": text.join,
    "python_types": PYTHON_TYPES.__getitem__,
    "concat": _concat,
    "utf16_length": lambda string: len(utf16(string)) // 2,
    "flatten": lambda lists: [item for items in lists for item in items],
    "numbered": lambda items: [[position, item] for position, item in enumerate(items)],
    "entries": lambda mapping: [[key, mapping[key]] for key in wire_order(mapping)],
}

# Each template is one Python atom, so that it can stand as an operand of any other. It opens at
# most one bracket around an operand, since Python's parser allows only 200.
TEMPLATES = {
    "if": "({1} if {0} else {2})",
    "not": "(not {0})",
    "eq": "({0} == {1})",
    "ne": "({0} != {1})",
    "lt": "({0} < {1})",
    "le": "({0} <= {1})",
    "gt": "({0} > {1})",
    "ge": "({0} >= {1})",
    "add": "safe({0} + {1})",
    "sub": "safe({0} - {1})",
    "mul": "safe({0} * {1})",
    "sum": "exact_sum({0})",
    "fadd": "finite(1.0 * {0} + {1})",
    "fsub": "finite(1.0 * {0} - {1})",
    "fmul": "finite(1.0 * {0} * {1})",
    "fsum": "fsum({0})",
    "div": "finite({0} / {1})",
    "floorDiv": "finite({0} // {1})",
    "mod": "finite({0} % {1})",
    "neg": "(-{0})",
    "abs": "abs({0})",
    "round": "round_whole({0})",
    "roundTo": "round_to({0}, {1})",
    "min": "min({0})",
    "max": "max({0})",
    "sorted": "sorted({0})",
    "len": "len({0})",
    "get": "{0}[{1}]",
    "index": "{0}[{1}]",
    "slice": "{0}[{1}:{2}]",
    "step": "{0}[::{1}]",
    "concat": "({0} + {1})",
    "contains": "({1} in {0})",
    "flatten": "flatten({0})",
    "enumerate": "numbered({0})",
    "entries": "entries({0})",
    "fromEntries": "dict({0})",
    "merge": "{{**{0}, **{1}}}",
    "isType": "(type({0}) in python_types({1}))",
    "startsWith": "{0}.startswith({1})",
    "endsWith": "{0}.endswith({1})",
    "strip": "{0}.strip()",
    "lower": "lower({0})",
    "upper": "upper({0})",
    "split": "{0}.split({1}, {2})",
    "replace": "replace({0}, {1}, {2}, {3})",
    "join": "join({0}, {1})",
    "decimal": "str({0})",
    "utf16Length": "utf16_length({0})",
    "uuid": "{0}.lower()",
    "year": "int({0}[:4])",
    "month": "int({0}[5:7])",
    "day": "int({0}[8:10])",
    "dateOf": "{0}[:10]",
    "dateIn": "local_time({0}, {1})[:10]",
    "makeDate": "make_date({0}, {1}, {2})",
    "instant": "instant({0})",
    "sinceMidnight": "since_midnight({0})",
    "addDays": "add_days({0}, {1})",
    "addSeconds": "add_seconds({0}, {1})",
    "addMonths": "add_months({0}, {1})",
    "daysBetween": "days_between({0}, {1})",
    "yearsBetween": "years_between({0}, {1})",
}
