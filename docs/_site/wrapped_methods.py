"""A Griffe extension that shows the calls on drafts as methods in the API reference.

Each call is written once, as a generator, and a class gains it by an assignment such as
`start = _blocking(lifecycle.start)`. Griffe reads source without running it, so by itself it would
show an attribute with no signature and no docstring.
"""

from typing import Any

import griffe

LABELS_BY_WRAPPER: dict[str, set[str]] = {"_blocking": set(), "_awaitable": {"async"}}


class WrappedMethods(griffe.Extension):
    """Replaces each such attribute with the function that it wraps."""

    def on_class(self, *, cls: griffe.Class, **_: Any) -> None:
        for name, member in list(cls.members.items()):
            call = member.value if isinstance(member, griffe.Attribute) else None
            if isinstance(call, griffe.ExprCall) and str(call.function) in LABELS_BY_WRAPPER:
                cls.set_member(name, method_from(call, name, cls))


def method_from(call: griffe.ExprCall, name: str, cls: griffe.Class) -> griffe.Function:
    """The method that the wrapper makes: `self` stands for the generator's first parameter."""
    wrapped = call.arguments[0]
    assert isinstance(wrapped, griffe.Expr)
    operation = cls.modules_collection[wrapped.canonical_path]
    method = griffe.Function(
        name,
        parameters=griffe.Parameters(griffe.Parameter("self"), *list(operation.parameters)[1:]),
        returns=griffe.ExprBinOp(operation.returns.slice, "|", "DraftRejected"),
        docstring=operation.docstring,
    )
    method.labels = LABELS_BY_WRAPPER[str(call.function)]
    return method
