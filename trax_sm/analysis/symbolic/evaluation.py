"""The result of evaluating an expression symbolically: its value, and when it has a fault."""

from dataclasses import dataclass

from trax_sm.analysis.logic.terms import FALSE, SmtTerm
from trax_sm.analysis.symbolic.values import Value


@dataclass(frozen=True, slots=True)
class Evaluation:
    """A value, and the conditions under which the engine would fail instead of giving it.

    There are two kinds of fault, and `value` means nothing where there is either:

    - A `mistake` is one that the author should have ruled out, such as a zero divisor or a missing
      item. The checks report these.
    - An `accident` is a number or a date past its range, or a custom handler that raises. The
      checks do not report these, since nearly every counter could overflow in theory.
    """

    value: Value
    mistake: SmtTerm = FALSE
    accident: SmtTerm = FALSE

    @property
    def fault(self) -> SmtTerm:
        """Whether there is a fault of either kind."""
        return self.mistake | self.accident

    @property
    def holds(self) -> SmtTerm:
        """Whether a condition has no fault, and is true."""
        return ~self.fault & self.value.truth

    @property
    def fails(self) -> SmtTerm:
        """Whether a condition has no fault, and is false."""
        return ~self.fault & ~self.value.truth
