"""From the functions that pick records out to conditions."""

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
    """`subject` is a shape or a refinement, which `test` narrows further unless it is None."""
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
