"""What an expression gives, and when it gives nothing."""

from dataclasses import dataclass

from trax_sm.analysis.logic.terms import FALSE, SmtTerm
from trax_sm.analysis.symbolic.values import Value


@dataclass(frozen=True, slots=True)
class Evaluation:
    """`value` means nothing where there is a fault, which is of one of two kinds.

    A mistake is a zero divisor, a missing item or the like, which a guard should have ruled out. An
    accident is a number or date past its range, or a custom handler that fails.
    """

    value: Value
    mistake: SmtTerm = FALSE
    accident: SmtTerm = FALSE

    @property
    def fault(self) -> SmtTerm:
        return self.mistake | self.accident

    @property
    def holds(self) -> SmtTerm:
        """A condition is evaluated, and is true."""
        return ~self.fault & self.value.truth

    @property
    def fails(self) -> SmtTerm:
        """A condition is evaluated, and is false."""
        return ~self.fault & ~self.value.truth
