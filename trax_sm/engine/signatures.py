"""Reads signatures and annotations without evaluating the annotations that Python 3.14 defers.

Evaluating one would fail if it names a class that is defined later, or imported only for a type
checker.
"""

import inspect
import sys
from collections.abc import Callable

if sys.version_info >= (3, 14):
    from annotationlib import Format, get_annotations

    def signature_of(function: Callable[..., object], *, unwrap: bool = True) -> inspect.Signature:
        return inspect.signature(
            function, follow_wrapped=unwrap, annotation_format=Format.FORWARDREF
        )

    def annotated_names(owner: type | Callable[..., object]) -> set[str]:
        return set(get_annotations(owner, format=Format.FORWARDREF))

else:

    def signature_of(function: Callable[..., object], *, unwrap: bool = True) -> inspect.Signature:
        return inspect.signature(function, follow_wrapped=unwrap)

    def annotated_names(owner: type | Callable[..., object]) -> set[str]:
        return set(inspect.get_annotations(owner))
