"""Records that `builder.frozen` protects from change and deletion."""

from datetime import date, timedelta

import pytest

from tests.commits.harness import created, refusal, unproved
from tests.commits.proofs.harness import accepted, refused
from trax_sm import DefinitionError, today
from trax_sm.commits import Act, Shape, SystemBuilder, delete, inverse, parts


class Customer(Act): ...


class Invoice(Act):
    customer: Customer | None = None
    issued: bool = False
    number: int = 0
    note: str = ""
    due: date = date(2026, 1, 1)
    lines: list["Line"] = parts("invoice")
    payments: list["Payment"] = inverse("invoice")

    @property
    def total(self):
        return sum(line.cents for line in self.lines)


class Line(Shape):
    invoice: Invoice
    cents: int


class Payment(Act):
    invoice: Invoice


class Edit(Act, transient=True):
    invoice: Invoice
    how: str


def issue(act):
    if act.how in ("issue", "reopen", "reopen and renumber"):
        act.invoice.issued = act.how == "issue"


def edit(act):
    invoice = act.invoice
    match act.how:
        case "renumber" | "reopen and renumber":
            invoice.number += 1
        case "keep the number":
            invoice.number += 0
        case "annotate":
            invoice.note = "Paid late."
        case "add a line":
            Line(invoice=invoice, cents=0)
        case "reprice":
            invoice.lines[0].cents += 1
        case "forget the customer" if invoice.customer:
            delete(invoice.customer)


def billing(*fields, **options):
    builder = SystemBuilder("billing", [Customer, Invoice, Line, Payment, Edit], zone="UTC")
    builder.frozen(builder.refinement(Invoice, lambda it: it.issued), *fields, **options)
    return builder


def edited(store, builder):
    """The books, and a function that edits an invoice in them and gives the refusal, if any."""
    builder.when(Edit)(issue)
    builder.when(Edit)(edit)
    books = unproved(builder).open(store)
    customer = created(books.commit(Customer()), Customer)
    invoice = created(books.commit(Invoice(customer=customer, lines=[Line(cents=5)])), Invoice)

    def attempt(how):
        result = books.commit(Edit(invoice=invoice, how=how))
        return None if result.ok else refusal(result)

    return books, attempt


def test_what_is_named_changes_only_while_the_record_is_no_member(store):
    books, attempt = edited(store, billing("number", "lines", "total", "customer"))
    frozen = {
        "renumber": "number",
        "reopen and renumber": "number",
        "add a line": "lines",
        "reprice": "total",
        "forget the customer": "customer",
    }
    assert attempt("issue") is None
    for how, field in frozen.items():
        assert attempt(how) == ("never", f"Invoice.{field} is frozen.")
    [invoice] = books.find(Invoice)
    assert (invoice.number, invoice.total, len(invoice.lines)) == (0, 5, 1) and invoice.customer
    for how in ("keep the number", "annotate", "reopen", *frozen):
        assert attempt(how) is None


def test_with_no_names_it_is_every_field_and_part(store):
    books, attempt = edited(store, billing(message="It has been issued."))
    attempt("issue")
    for how in ("reopen", "annotate", "add a line"):
        assert attempt(how) == ("never", "It has been issued.")
    assert books.commit(Payment(invoice=next(books.find(Invoice)))).ok


def test_a_frozen_list_refuses_an_act_that_would_join_it(store):
    books, attempt = edited(store, billing("payments"))
    attempt("issue")
    result = books.commit(Payment(invoice=next(books.find(Invoice))))
    assert refusal(result) == ("never", "Invoice.payments is frozen.")


def test_the_transaction_that_makes_it_a_member_may_still_finish_it(store):
    builder = billing("number")

    @builder.when(Invoice, lambda it: it.issued)
    def number(invoice):
        invoice.number = 7

    books, attempt = edited(store, builder)
    assert attempt("issue") is None
    assert [invoice.number for invoice in books.find(Invoice)] == [7]


def test_a_member_cannot_be_deleted_even_by_first_making_it_leave(store):
    builder = billing("payments")
    builder.when_leaving(Invoice, lambda it: it.issued)(lambda invoice: delete(invoice))
    _, attempt = edited(store, builder)
    attempt("issue")
    assert attempt("reopen") == ("never", "A frozen Invoice cannot be deleted.")


def test_a_member_by_what_another_record_says(store):
    builder = SystemBuilder("billing", [Customer, Invoice, Line, Payment, Edit])
    builder.frozen(builder.refinement(Line, lambda line: line.invoice.issued), "cents")
    _, attempt = edited(store, builder)
    outcomes = [attempt(how) for how in ("reprice", "issue", "reprice")]
    assert outcomes == [None, None, ("never", "Line.cents is frozen.")]


def postpone(invoice):
    invoice.due += timedelta(days=7)


def add_a_fee(invoice):
    postpone(invoice)
    Line(invoice=invoice, cents=5)


@pytest.mark.parametrize(
    ("field", "body"), [("due", postpone), ("lines", add_a_fee), ("total", add_a_fee)]
)
def test_a_scheduled_rule_must_be_proved_to_leave_it_alone(field, body):
    def system(condition):
        builder = billing(field)
        builder.when(Edit)(issue)
        builder.when(Invoice, condition, on="daily")(body)
        return builder

    finding = refused(system(lambda it: it.due < today()), "frozen")
    assert f"can change Invoice.{field} while it is frozen" in finding.problem
    accepted(system(lambda it: it.due < today() and not it.issued))


def test_so_must_a_rule_that_deletes():
    class Draft(Act):
        sent: bool

    class Discard(Act, transient=True):
        draft: Draft

    builder = SystemBuilder("mail", [Draft, Discard])
    builder.frozen(builder.refinement(Draft, lambda it: it.sent))
    builder.when(Discard)(lambda act: delete(act.draft))
    assert "can delete the Draft while it is frozen" in refused(builder, "deletion").problem
    builder.never(Discard, lambda act: act.draft.sent, "It has been sent.")
    accepted(builder)


@pytest.mark.parametrize(
    ("subject", "fields", "problem"),
    [
        (Invoice, ["nunber"], "(?s)Invoice has no field nunber.*number"),
        (Invoice, ["id"], "has no field id"),
        (Invoice, [["number", "due"]], "is not the name of a field"),
        (Edit, [], "nothing to freeze"),
        (int, [], "not a shape of this system"),
    ],
)
def test_a_mistake_in_the_declaration_is_named(subject, fields, problem):
    builder = billing("number")
    builder.frozen(subject, *fields)
    with pytest.raises(DefinitionError, match=problem) as caught:
        builder.build()
    assert caught.value.location.file == __file__
