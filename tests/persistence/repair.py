"""A journey that takes files."""

import io
from typing import Annotated

from pydantic import BaseModel, Field

from trax_sm import Accept, MachineBuilder, State, Trigger, Upload

PDF = b"%PDF-1.7\nA quote for a roof.\n"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(50)


class About(BaseModel):
    has_quote: bool


class Quote(BaseModel):
    scan: Annotated[Upload, Accept("pdf", ".JPG", "png", max_bytes=2000)] = Field(title="Quote")
    extras: list[Upload] = []


class Claiming(State):
    about: About | None = None
    quote: Quote | None = None


class Sent(Claiming): ...


class Posted(Claiming): ...


class Submit(Trigger): ...


class Post(Trigger): ...


class Restart(Trigger): ...


class Letter(BaseModel):
    cover: Upload | None = None


flow = MachineBuilder("repair", initial=Claiming(), committed=[Sent], autosave=["about", "quote"])
section = flow.journey(Claiming).section("all", "Your claim")
section.page("about", "About")
section.page("quote", "Your quote", when=lambda claim: claim.about and claim.about.has_quote)
flow.on(Claiming, Submit).when_complete().to(Sent)
flow.on(Claiming, Post).effect("post", request=Letter).to(Posted)
flow.on(Sent, Restart).reset()
repair = flow.build()


def attach(draft, content=PDF, name="quote.pdf", field="scan"):
    return draft.upload("quote", field, name, io.BytesIO(content))
