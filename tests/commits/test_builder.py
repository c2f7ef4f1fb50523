"""What cannot be lowered is refused with its place and its remedy."""

import runpy
from datetime import date

import pytest
from pydantic import BaseModel, Field, create_model, field_validator

from trax_sm import DefinitionError
from trax_sm.commits import Act, Shape, SystemBuilder, delete, every, inverse
from trax_sm.commits.builder import lower
from trax_sm.commits.model import Assign, Create


class Loan(Shape):
    cents: int
    parent: "Loan | None" = None
    notes: list["Note"] = inverse("loan")


class Note(Shape):
    loan: Loan
    text: str = ""


class Stranger(Shape):
    cents: int
    parent: Loan | None = None


class Holder(BaseModel):
    loan: Loan


STORED = Loan.ref("1")


def loops(loan):
    for note in loan.notes:
        delete(note)


def assigns_an_inverse(loan):
    loan.notes = []


def assigns_another_type(loan):
    loan.cents = date(2026, 1, 1)


def reads_through_an_optional(loan):
    loan.parent.cents = 1


def returns_a_record(loan):
    return Note(loan=loan)


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (loops, "A body has no loops"),
        (assigns_an_inverse, "Set the loan of a Note instead"),
        (assigns_another_type, "Loan.cents holds int"),
        (reads_through_an_optional, "may be None here"),
        (returns_a_record, "Nothing uses the value"),
        (lambda loan: Note(), "lacks loan"),
        (lambda loan: Note(loan=loan, txet=""), "Did you mean text"),
        (lambda loan: Stranger(cents=1), "Stranger is not a shape of this system"),
        (lambda loan: print(loan), "changes no record"),
        (lambda loan: delete(loan.cents), "not a record"),
        (lambda loan: Note(loan=Loan.ref(loan.notes[0].text)), "may name no record"),
        (lambda loan: Note(loan=Loan.ref("1")), "cannot name one stored record"),
        (lambda loan: Note(loan=STORED), "cannot name one stored record"),
        (lambda loan: Note(loan=loan.model_copy()), "no method model_copy"),
        (lambda: None, "too many positional arguments"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_body_that_does_not_translate_is_refused_at_its_line(body, said):
    builder = SystemBuilder("s", [Loan, Note])
    builder.when(Loan)(body)
    with pytest.raises(DefinitionError, match=said) as raised:
        builder.build()
    assert raised.value.location.file == __file__
    assert raised.value.location.line - body.__code__.co_firstlineno in (0, 1)


@pytest.mark.parametrize(
    ("declare", "said"),
    [
        (lambda b: b.never(Loan, lambda x: every(Stranger), "m"), "Stranger is not a shape"),
        (lambda b: b.never(Loan, lambda x: Note(loan=x).text, "m"), "middle of an expression"),
        (lambda b: b.never(Loan, lambda x: x.notes[0] == x, "m"), "never equal"),
        (lambda b: b.never(Loan, lambda x: x.cents, None), "needs a message"),
        (lambda b: b.refinement(Loan, lambda x: x.cnets), "Did you mean cents"),
        (lambda b: b.when(Loan), "has no body"),
        (lambda b: b.when(Loan, on=[])(lambda x: delete(x)), "names no moment"),
        (lambda b: b.when(Stranger)(lambda x: delete(x)), "Stranger is not a shape"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_declaration_is_refused(declare, said):
    builder = SystemBuilder("s", [Loan, Note])
    declare(builder)
    with pytest.raises(DefinitionError, match=said):
        builder.build()


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"xmin": int}, "already has that name"),
        ({"é" * 32: int}, "at most 63 bytes"),
        ({"x": int, "X": int}, "differs from x only in case"),
        ({"ID": int}, "differs from id only in case"),
        ({"loans": list[Loan]}, "use inverse"),
        ({"either": Loan | Note}, "only one record of one shape"),
        ({"holder": Holder}, "only one record of one shape"),
        ({"other": Stranger}, "Stranger is not a shape"),
        ({"notes": (list[Note], inverse("loan"))}, "Note has no reference loan to Odd"),
        ({"notes": (list[int], inverse("loan"))}, "not a list of records"),
        ({"n": (int, Field(alias="N"))}, "no alias"),
        ({"n": int, "__validators__": {"v": field_validator("n")(lambda v: v)}}, "would not run"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_field_that_cannot_be_kept_is_refused(fields, said):
    with pytest.raises(DefinitionError, match=said):
        SystemBuilder("s", [Loan, Note, create_model("Odd", __base__=Act, **fields)]).build()


@pytest.mark.parametrize("where", ["refinement", "never", "condition", "body"])
def test_a_loop_variable_that_would_be_read_too_late_is_refused(where):
    builder = SystemBuilder("s", [Loan, Note])
    for text in ("first", "last"):
        test, body = lambda note: note.text == text, lambda loan: Note(loan=loan, text=text)  # noqa: B023
        if where == "refinement":
            builder.refinement(Note, test)
        elif where == "never":
            builder.never(Note, test, "No.")
        elif where == "condition":
            builder.when(Note, test)(lambda note: delete(note))
        else:
            builder.when(Loan)(body)
    with pytest.raises(DefinitionError, match="text"):
        lower(builder)


def test_a_property_cannot_take_the_place_of_the_id():
    class Odd(Act):
        @property
        def id(self):
            return "mine"

    with pytest.raises(DefinitionError, match="already has that name"):
        SystemBuilder("s", [Odd]).build()


def test_a_body_with_a_billion_ways_through_it_is_refused_at_once(tmp_path):
    tests = "".join(f"    if loan.cents > {n}:\n        fee = {n}\n" for n in range(30))
    source = tmp_path / "fees.py"
    source.write_text(f"def body(loan):\n    fee = 0\n{tests}    loan.cents = fee\n")
    builder = SystemBuilder("s", [Loan, Note])
    builder.when(Loan)(runpy.run_path(str(source))["body"])
    with pytest.raises(DefinitionError, match="over 100 ways through"):
        builder.build()


def test_a_body_is_lowered_to_guarded_steps():
    builder = SystemBuilder("s", [Loan, Note])

    @builder.when(Loan, on=["commit", "daily"], after_commit=True)
    def rule(loan):
        if loan.parent is None:
            return
        Note(loan=loan.parent)
        loan.parent.cents += 1

    [lowered] = lower(builder).rules
    assert (lowered.on_commit, lowered.after_commit, lowered.schedules) == (False, True, ("daily",))
    parent = ["get", ["var", "self"], "parent"]
    create, assign = lowered.body
    guard, more = ["ne", parent, None], ["add", ["get", parent, "cents"], 1]
    assert create == Create(guard, "Note", {"loan": parent, "text": ""}, "$new0", create.location)
    assert assign == Assign(guard, "Loan", parent, "cents", more, assign.location)
