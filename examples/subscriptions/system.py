"""The current release of the business, with the record migration from its first release."""

from examples.subscriptions.billing import SHAPES, Charged, Invoice, add_billing
from trax_sm.commits import Shape, SystemBuilder


class Payment(Shape):
    invoice: Invoice
    pence: int
    receipt: str


builder = SystemBuilder("subscriptions", [*SHAPES, Payment], zone="Europe/London", version=2)
add_billing(builder)
builder.frozen(Payment)


@builder.when(Charged)
def record_payment(act: Charged) -> None:
    if act.receipt is not None:
        Payment(invoice=act.charge.invoice, pence=act.charge.pence, receipt=act.receipt)


step = builder.migration(from_version=1)
step.rename("Takings", "Payment").rename("Takings.ref_no", "receipt")
step.compute("Payment.pence", lambda old: round(old.pounds * 100)).drop("Takings.pounds")

subscriptions = builder.build()
