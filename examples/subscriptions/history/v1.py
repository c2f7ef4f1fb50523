"""The first release of the business, which kept payments in pounds, as floats."""

from examples.subscriptions.billing import SHAPES, Charged, Invoice, add_billing
from trax_sm.commits import Shape, SystemBuilder


class Takings(Shape):
    invoice: Invoice
    pounds: float
    ref_no: str


builder = SystemBuilder("subscriptions", [*SHAPES, Takings], zone="Europe/London")
add_billing(builder)


@builder.when(Charged)
def record_payment(act: Charged) -> None:
    if act.receipt is not None:
        Takings(invoice=act.charge.invoice, pounds=act.charge.pence / 100, ref_no=act.receipt)


subscriptions = builder.build()
