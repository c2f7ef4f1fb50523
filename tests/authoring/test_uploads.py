"""What `Upload` and `Accept` mean, to pydantic and to a machine."""

from typing import Annotated, Literal

import pytest
from pydantic import ValidationError, create_model

from trax_sm import Accept, DefinitionError, MachineBuilder, State, Trigger, Upload
from trax_sm.codegen.ts_types import TypeWriter
from trax_sm.engine.forms.uploads import upload_box
from trax_sm.engine.machine import program_of

FILE = {
    "id": "trax-file-" + "0" * 32,
    "name": "a.pdf",
    "size": 100,
    "type": "application/pdf",
    "sha256": "0" * 64,
}


class Open(State):
    file: Upload | None = None


def taking(annotation):
    attach = create_model("Attach", __base__=Trigger, given=(annotation, ...))
    flow = MachineBuilder("files", initial=Open())
    flow.on(Open, attach).to(Open)
    return attach, flow.build()


@pytest.mark.parametrize(
    ("change", "is_taken"),
    [
        ({}, True),
        ({"type": "application/x.dwg"}, True),
        ({"type": "image/png"}, False),
        ({"size": 101}, False),
        ({"size": 0}, False),
        ({"id": "../a"}, False),
        ({"name": ""}, False),
        ({"name": "x" * 256}, False),
        ({"sha256": "0"}, False),
        ({"more": 1}, False),
    ],
)
def test_a_machine_takes_the_references_that_pydantic_takes(change, is_taken):
    attach, machine = taking(Annotated[Upload | None, Accept("pdf", ".DWG", max_bytes=100)])
    input = {"given": FILE | change}
    assert machine.advance(machine.initial(), "Attach", input).ok == is_taken
    if is_taken:
        assert attach(**input).given == Upload(**FILE | change)
    else:
        with pytest.raises(ValidationError):
            attach(**input)


def test_typescript_takes_any_uploaded_file_for_a_field_with_types():
    document = program_of(taking(Annotated[Upload, Accept("pdf")])[1]).document
    assert "type: string;" in TypeWriter({}, []).input(document["triggers"]["Attach"])


class Receipt(Upload): ...


@pytest.mark.parametrize(
    ("annotation", "says"),
    [
        (lambda: Annotated[Upload, Accept("image/png")], "not a file's extension"),
        (lambda: Annotated[Upload, Accept(max_bytes=0)], "not a limit"),
        (lambda: Annotated[list[Upload], Accept("pdf")], "on the Upload itself"),
        (lambda: Receipt, "extends Upload"),
    ],
)
def test_a_wrong_declaration_gets_its_remedy(annotation, says):
    with pytest.raises(DefinitionError, match=says):
        taking(annotation())


def test_a_box_is_found_through_lists_and_a_unions_branches():
    scan = create_model("Scan", kind=(Literal["scan"], ...), pages=(list[Upload], ...))
    typed = create_model("Typed", kind=(Literal["typed"], ...), pages=(list[str], ...))
    root = program_of(taking(list[typed | scan])[1]).forms["Attach"].root
    names = ["given.2.@scan.pages.0", "given.2.pages.0", "given.2.pages", "given.2.@typed.pages.0"]
    assert [(found := upload_box(root, name)) and found[1] for name in names] == [
        *[("given", 2, "pages", 0)] * 2,
        ("given", 2, "pages"),
        None,
    ]
