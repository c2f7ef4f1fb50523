"""A small form as source text, which tests vary by replacing a part."""

import textwrap

PRELUDE = """\
from datetime import *
from typing import *
from pydantic import *
from trax_sm import *
"""

MODELS = """
class Organisation(BaseModel):
    name: str
    kind: Literal["charity", "club", "company"]
    note: str | None = None

class Charity(BaseModel):
    number: int = Field(ge=1, le=999)

class Item(BaseModel):
    pence: int = Field(ge=0)

class Costs(BaseModel):
    items: list[Item]

class Applying(State):
    organisation: Organisation | None = None
    charity: Charity | None = None
    costs: Costs | None = None

class Review(Applying): ...
class Submitted(Applying): ...
class Approved(Applying): ...
class Submit(Trigger): ...
class Approve(Trigger): ...
class Reopen(Trigger): ...

flow = MachineBuilder("fund", version=1, initial=Applying(), committed=[Submitted, Approved])
form = flow.journey(Applying)
about = form.section("about", "About you")
about.page("organisation", "Organisation")
about.page("charity", "Charity", when=lambda a: a.organisation and a.organisation.kind == "charity")
costs = form.section("money", "Money").page("costs", "Costs")
flow.on(Applying, Submit).when_complete().to(Submitted)
flow.on(Submitted, Approve).server_only().to(Approved)
flow.on(Submitted, Reopen).server_only().to(Applying)
"""

ANSWERS = {
    "organisation": {"name": "A", "kind": "charity", "note": None},
    "charity": {"number": 7},
    "costs": {"items": [{"pence": 100}, {"pence": 250}]},
}
WITH_REVIEW = {
    "when_complete().to(Submitted)": (
        "when_complete().to(Review)\nflow.on(Review, Submit).to(Submitted)"
    )
}


def source(changes=None, then="", step=None):
    """With `step`, it is version 2, and that line follows the declaration of its migration."""
    text = MODELS
    for old, new in (changes or {}).items():
        assert old in text, old
        text = text.replace(old, new)
    if step is not None:
        text = (
            text.replace("version=1", "version=2")
            + f"step = flow.migration(from_version=1)\n{step}\n"
        )
    return f"{PRELUDE}{text}{textwrap.dedent(then)}\nfund = flow.build()\n"


def answered(machine, *triggers, answers=ANSWERS):
    """The snapshot after every page, and then these triggers."""
    snapshot = machine.initial()
    for trigger, input in [*answers.items(), *((trigger, None) for trigger in triggers)]:
        snapshot = machine.advance(snapshot, trigger, input).snapshot
    return snapshot
