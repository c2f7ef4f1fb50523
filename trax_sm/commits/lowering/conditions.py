"""Lowers the function that picks out the records of a rule, a never or a query to a `Condition`."""

from collections.abc import Iterable
from typing import Any

from trax_sm.authoring.models import types as t
from trax_sm.authoring.source.locations import blame
from trax_sm.authoring.translation import translate_test
from trax_sm.authoring.translation.terms import joined, variable
from trax_sm.commits.model import SUBJECT, Condition
from trax_sm.commits.vocabulary import Refinement, SystemTranslation, shape_of
from trax_sm.ir.errors import Location


def lower_condition(
    subject: object, test: object, location: Location, translation: SystemTranslation
) -> Condition:
    """The condition that a record is a `subject` and passes `test`.

    `subject` is a shape or a refinement. `test` is a function of one record, a refinement, or None
    for no further test.
    """
    functions: Iterable[Any] = [test]
    if isinstance(subject, Refinement):
        subject, functions = subject._shape, [subject._test, test]
    with blame(lambda: location):
        shape = shape_of(subject, translation.shapes)
        record = variable(SUBJECT, t.Model(shape.cls))
        tests = [
            translate_test(
                each._test if isinstance(each, Refinement) else each, [record], translation
            )
            for each in functions
            if each is not None
        ]
    return Condition(shape.name, joined("and", tests or [True]), location)
