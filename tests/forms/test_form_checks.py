"""Forms that build() refuses, since nobody could fill them in as their models say."""

from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field, create_model

from trax_sm import DefinitionError, MachineBuilder, Money, State, Trigger

Pence = Annotated[int, Money("GBP")]


class Open(State): ...


class Line(BaseModel):
    cost: Pence


class Contact(BaseModel):
    phone: str = Field("", pattern="^0")


def asking(annotation, default=..., is_server_only=False):
    go = create_model("Go", __base__=Trigger, value=(annotation, default))
    flow = MachineBuilder("m", initial=Open())
    edge = flow.on(Open, go)
    (edge.server_only() if is_server_only else edge).to(Open)
    return flow.build()


@pytest.mark.parametrize(
    "annotation", [dict[str, Pence], dict[str, Line], Pence | Literal["all"], list[Pence | str]]
)
def test_money_that_a_form_would_not_read_is_refused(annotation):
    with pytest.raises(DefinitionError, match=r"Go\.value: it has Money in a dict"):
        asking(annotation)


def test_the_server_may_send_money_in_a_dict():
    machine = asking(dict[str, Pence], is_server_only=True)
    assert machine.advance(machine.initial(), "Go", {"value": {"roof": 1250}}).ok


@pytest.mark.parametrize(
    ("annotation", "default", "problem"),
    [
        (int, Field(0, ge=1), "it has the default 0, which fails its own minimum"),
        (list[str], Field(default_factory=list, min_length=1), "fails its own minItems"),
        (list[Contact], ..., "its field phone has the default '', which fails its own pattern"),
    ],
)
def test_a_default_that_its_field_would_refuse_is_refused(annotation, default, problem):
    with pytest.raises(DefinitionError, match=problem):
        asking(annotation, default)


def test_the_remedy_for_such_a_default_takes_an_empty_box():
    machine = asking(str | None, Field(None, pattern="^0"))
    assert machine.parse_form("Go", {"value": ""}).input == {"value": None}
