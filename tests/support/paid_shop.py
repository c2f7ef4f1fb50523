"""The triggers of a shop whose price changes, and its Paid state as version 1 stored it."""

from pydantic import BaseModel

from trax_sm import State, Trigger


class Pay(Trigger): ...


class Free(Trigger): ...


class Back(Trigger): ...


class LineV1(BaseModel):
    count: int
    cents: int


class PaidV1(State, name="Paid"):
    lines: list[LineV1]
    note: str
    total: int
