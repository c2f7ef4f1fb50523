"""Translates the source of a plain Python function into a typed expression of the IR.

`translate_test` and `translate_value` are the entry points. They inline the function, which calls
the two dispatchers in `scope` for each syntax node. The other modules register their nodes with
those dispatchers when they are imported. To translate more Python, add:

- an operator to `arithmetic` or `comparisons`;
- a built-in function to `BUILTINS` in `builtins`;
- a method to `methods`, or to `text` if it is one of `str`;
- an attribute, such as a date's `.year`, to `attributes`.

`unsupported` holds the advice for what does not translate.
"""

import ast
from collections.abc import Sequence
from types import FunctionType, MethodType

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.fields import ModelField
from trax_sm.authoring.source.locations import blame, function_location
from trax_sm.authoring.translation import arithmetic, calls, comparisons  # noqa: F401
from trax_sm.authoring.translation.constructors import check_fits, default_of
from trax_sm.authoring.translation.inlining import Returns, inline
from trax_sm.authoring.translation.scope import Scope, Translation
from trax_sm.authoring.translation.storing import stored_in
from trax_sm.authoring.translation.terms import Static, Term, Value
from trax_sm.authoring.vocabulary import clock
from trax_sm.engine.signatures import signature_of
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.expressions import Expression

__all__ = ["Translation", "default_of", "translate_test", "translate_value"]


def translate_test(
    function: object, arguments: Sequence[Term], translation: Translation
) -> Expression:
    """Translates a guard, a condition or an invariant: whether `function(*arguments)` is true."""

    def returns(scope: Scope, node: ast.expr) -> Term:
        return Term(scope.condition(node).expression, t.BOOL)

    return _translate(function, arguments, translation, returns)


def translate_value(
    function: object,
    arguments: Sequence[Term],
    wanted: t.Type,
    subject: str,
    translation: Translation,
    into: ModelField | None = None,
) -> Expression:
    """Translates `function(*arguments)`, whose result must fit the type `wanted`.

    `subject` is what errors call the result, such as `Cart.total`. If the result is stored in a
    field that pydantic would validate, pass the field as `into`, so that the result is tidied for
    it.
    """

    def returns(scope: Scope, node: ast.expr) -> Term:
        term = scope.term(node)
        check_fits(term, wanted, subject, node, scope)
        with blame(lambda: scope.locate(node), subject):
            return Term(stored_in(into, term, translation), term.type) if into else term

    return _translate(function, arguments, translation, returns)


def _translate(
    function: object, arguments: Sequence[Term], translation: Translation, returns: Returns
) -> Expression:
    values: list[Value] = list(arguments)
    if isinstance(function, MethodType):
        values.insert(0, Static(function.__self__))
        function = function.__func__
    parameters = ", ".join(str(argument.type).lower() for argument in arguments)
    if not isinstance(function, FunctionType):
        problem = f"{function!r} is not a plain function."
        remedy = f"Pass a def with no decorator, or `lambda {parameters}: ...`."
        raise DefinitionError(problem, remedy)
    if function in (clock.today, clock.now):
        problem = f"{function.__name__} takes no arguments, but would be given some."
        raise DefinitionError(problem, f"Pass `lambda *_: {function.__name__}()`.")
    with blame(lambda: function_location(function)):
        try:
            signature_of(function, unwrap=False).bind(*values)
        except TypeError:
            given = " and ".join(f"the {argument.type}" for argument in arguments)
            remedy = f"Give it the parameters ({parameters}). Name one that it does not use _."
            raise DefinitionError(f"This function cannot be called with {given}.", remedy) from None
        try:
            return inline(function, values, {}, Scope(translation, (), {}, {}), returns).expression
        except RecursionError:
            remedy = "Replace a long chain of cases with a constant dict."
            raise DefinitionError(
                "This function is too long or too deeply nested.", remedy
            ) from None
