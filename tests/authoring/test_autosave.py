"""A client cannot set a price: the fields that `autosave` may name, and what a save does."""

from datetime import timedelta

import pytest
from pydantic import BaseModel, Field

from trax_sm import (
    DefinitionError,
    Machine,
    MachineBuilder,
    Snapshot,
    State,
    Trigger,
    custom_reducer,
    derived,
    invariant,
    today,
)
from trax_sm.engine.machine import program_of
from trax_sm.engine.results import Refusal
from trax_sm.engine.transitions import apply_save

PRICES = {"book": 1200, "pen": 150}


class Line(BaseModel):
    sku: str
    cents: int


class Cart(State):
    note: str = Field(default="", alias="Note")
    quantity: int = 1
    unit_cents: int = 1200
    shipping: int | None = None
    lines: list[Line] = []

    @derived
    def total(self) -> int:
        return self.quantity * self.unit_cents

    @invariant("That costs too much.")
    def is_affordable(self) -> bool:
        return self.total < 100_000


class Review(Cart): ...


class Counted(Cart): ...


class Paid(State):
    charged: int


class Enter(Trigger):
    text: str
    number: int

    @derived
    def price(self) -> int:
        return PRICES[self.text]


class Go(Trigger): ...


def built(autosave, *declarations):
    flow = MachineBuilder("shop", initial=Cart(), committed=[Paid], autosave=autosave)
    flow.on(Review, Go).effect("charge").to(Paid, charged=lambda review, _: review.total)
    flow.on(Paid, Go).reset()
    for declare in (*declarations, lambda flow: flow.on(Cart, Go).to(Review)):
        declare(flow)
    return flow.build()


def entering(**fields):
    return lambda flow: flow.on(Cart, Enter).to(Cart, **fields)


def going(**fields):
    return lambda flow: flow.on(Cart, Go).to(Review, **fields)


def with_line(cents):
    return entering(lines=lambda cart, e: [*cart.lines, Line(sku=e.text, cents=cents(e))])


@pytest.mark.parametrize(
    "declare",
    [
        lambda edge: edge.effect("charge"),
        lambda edge: edge.server_only(),
        lambda edge: edge.after(timedelta(days=1)),
    ],
)
def test_a_machine_that_the_server_has_a_part_in_must_name_its_fields(declare):
    flow = MachineBuilder("shop", initial=Cart(), autosave=True)
    declare(flow.on(Cart, Go)).to(Review)
    with pytest.raises(DefinitionError, match=r"(?s)can set any field.*on Go.*autosave=\["):
        flow.build()


def test_an_ir_that_saves_whole_snapshots_keeps_its_meaning():
    program = program_of(Machine.from_ir({**built(False).ir, "irFormat": 1, "autosave": True}))
    anything = Snapshot("shop", 1, "Review", {})
    assert program.saved_fields is None
    assert apply_save(program, None, anything).snapshot == anything


def test_the_ir_has_the_names_on_the_wire_and_hashes_them():
    machine = built(["quantity", "note"])
    assert machine.ir["autosave"] == ["Note", "quantity"]
    assert program_of(Machine.from_ir(machine.ir)).saved_fields == {"Note", "quantity"}
    assert machine.schema_hash == built(("note", "quantity")).schema_hash
    assert machine.schema_hash != built(["note"]).schema_hash
    assert built([]).ir["autosave"] is False


@pytest.mark.parametrize(
    ("autosave", "problem"),
    [
        ("note", "neither a bool nor a list"),
        ([Cart], "neither a bool nor a list"),
        (["notes"], "(?s)no state's field.*note"),
        (["total"], "derived"),
    ],
)
def test_only_a_list_of_given_fields_can_be_named(autosave, problem):
    with pytest.raises(DefinitionError, match=problem):
        built(autosave)


def test_an_ir_names_only_fields_that_it_has():
    with pytest.raises(DefinitionError, match=r"/autosave/0.*no state's field"):
        Machine.from_ir({**built(False).ir, "autosave": ["note"]})


NAMED = ["note", "quantity", "lines"]
THE_CLIENTS_OWN = {
    "input": entering(
        note=lambda _, e: e.text.strip(), quantity=lambda c, e: c.quantity + e.number
    ),
    "a line of input": with_line(lambda e: e.number),
    "a selection": entering(lines=lambda c, e: [x for x in c.lines if x.cents < c.unit_cents][:9]),
    "an edit": entering(
        lines=lambda c, e: [
            x.model_copy(update={"cents": e.number}) if x.sku == "book" else x for x in c.lines
        ]
    ),
    "emptied, or the default": going(note="", lines=[], quantity=1),
    "carried by the server": lambda f: f.on(Cart, Enter).server_only().to(Cart, unit_cents=5),
    "a fee that does not depend on them": going(shipping=500),
    "one guard": lambda f: f.on(Cart, Enter).when(lambda c, _: c.note, "Say.").to(Cart, shipping=5),
}


@pytest.mark.parametrize("declare", THE_CLIENTS_OWN.values(), ids=THE_CLIENTS_OWN)
def test_a_field_of_the_clients_own_values_may_be_named(declare):
    assert built(NAMED, declare).ir["autosave"] == ["Note", "lines", "quantity"]


NOT_THE_CLIENTS = {
    "a constant": going(quantity=500),
    "a looked-up price inside a line": with_line(lambda e: PRICES[e.text]),
    "a fixed price inside a line": with_line(lambda e: 1200),
    "a constant line": going(lines=[Line(sku="fee", cents=5)]),
    "the trigger's derived field": with_line(lambda e: e.price),
    "a field that is not named": going(quantity=lambda cart, _: cart.unit_cents),
    "a derived field": going(quantity=lambda cart, _: cart.total),
    "one branch": entering(quantity=lambda _, e: e.number if e.text else 7),
    "the clock": going(quantity=lambda *_: today("UTC").year),
    "the server's input": lambda f: (
        f.on(Cart, Enter).server_only().to(Cart, quantity=lambda _, e: e.number)
    ),
    "an effect's result": lambda f: (
        f.on(Cart, Enter).effect("count").to(Counted, quantity=lambda _, e: e.number)
    ),
    "a custom reducer": lambda f: f.on(Cart, Enter).to(Cart, custom_reducer("any", max)),
}


@pytest.mark.parametrize("declare", NOT_THE_CLIENTS.values(), ids=NOT_THE_CLIENTS)
def test_a_field_that_an_edge_fills_with_anything_else_may_not(declare):
    with pytest.raises(DefinitionError, match=r"(?s)test_autosave.py.*other than a client's own"):
        built(NAMED, declare)


LEFT_BEHIND = {
    "worked out from it": going(shipping=lambda cart, _: 100 * cart.quantity),
    "through a derived field": going(shipping=lambda cart, _: cart.total // 10),
    "from the same input": entering(
        quantity=lambda _, e: e.number, shipping=lambda _, e: 100 * e.number
    ),
    "cleared when it changes": entering(quantity=lambda _, e: e.number, shipping=None),
    "chosen by a branch": lambda f: (
        f.on(Cart, Go).when(lambda c, _: c.quantity < 3, "Heavy.").to(Review, shipping=0)
    ),
}


@pytest.mark.parametrize("declare", LEFT_BEHIND.values(), ids=LEFT_BEHIND)
def test_nor_may_a_field_that_a_stored_price_depends_on(declare):
    with pytest.raises(DefinitionError, match="keeps 'shipping' in step with 'quantity'"):
        built(NAMED, declare)


def saving(machine, stored, state="Cart", **changes):
    saved = Snapshot(machine.id, 1, state, {**machine.initial().context, **changes})
    return apply_save(program_of(machine), stored, saved)


def test_any_other_field_keeps_its_stored_value_or_its_default():
    machine = built(NAMED, entering(unit_cents=900))
    stored = machine.advance(machine.initial(), "Enter", {"text": "pen", "number": 1}).snapshot
    for before, cents in [(None, 1200), (stored, 900)]:
        context = saving(machine, before, quantity=2, unit_cents=1, total=2).snapshot.context
        assert (context["quantity"], context["unit_cents"], context["total"]) == (
            2,
            cents,
            2 * cents,
        )


def test_the_result_of_a_save_is_checked():
    with pytest.raises(Refusal, match="invalid-context"):
        saving(built(NAMED), None, quantity=1000, unit_cents=1, total=1000)


def test_a_save_of_named_fields_cannot_change_the_state():
    machine = built(NAMED)
    for stored in (None, machine.initial()):
        with pytest.raises(Refusal, match="state-reserved"):
            saving(machine, stored, "Review")


class Pet(BaseModel):
    is_dog: bool


class Breed(BaseModel):
    name: str


class Asking(State):
    pet: Pet | None = None
    breed: Breed | None = None


def test_a_page_may_be_named_and_a_save_sets_aside_what_leaves_the_path():
    flow = MachineBuilder("pets", initial=Asking(), autosave=["pet"])
    section = flow.journey(Asking).section("pets", "Pets")
    section.page("pet", "Your pet")
    section.page("breed", "Its breed", when=lambda asking: asking.pet and asking.pet.is_dog)
    flow.on(Asking, Go).effect("register").to(Paid, charged=5)
    stored = Snapshot("pets", 1, "Asking", {"pet": {"is_dog": True}, "breed": {"name": "Pug"}})
    after = saving(flow.build(), stored, "Asking", pet={"is_dog": False})
    assert after.snapshot.context == {"pet": {"is_dog": False}, "breed": None}
    assert after.set_aside == {"breed": {"name": "Pug"}}
