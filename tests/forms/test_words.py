"""Titles, labels and messages: how they are written, and what an issue makes of them."""

import json
import re
from enum import Enum
from pathlib import Path
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field, create_model

from tests.forms import fair
from trax_sm import (
    DefinitionError,
    Labels,
    Machine,
    MachineBuilder,
    MaxWords,
    Messages,
    Money,
    State,
    Trigger,
)
from trax_sm.authoring.languages.catalogues import built_in_catalogue, translations_in
from trax_sm.authoring.languages.locales import make_locale
from trax_sm.authoring.languages.page_texts import built_in_texts
from trax_sm.authoring.passes.wording import placeholders
from trax_sm.engine.forms.texts import machine_texts
from trax_sm.engine.wording.messages import MESSAGES

ROOT = Path(__file__).parents[2]


class Open(State): ...


def asking(annotation, **options):
    go = create_model("Go", __base__=Trigger, value=(annotation, ...))
    flow = MachineBuilder("m", initial=Open(), **options)
    flow.on(Open, go).to(Open)
    return flow.build()


def issue_of(machine, value):
    [issue] = machine.advance(machine.initial(), "Go", {"value": value}).issues
    return issue


def test_an_issue_of_advance_names_its_field_and_has_its_params():
    issue = issue_of(
        asking(Annotated[int, Money("GBP"), Field(title="Cost", le=1_500_50)]), 2_000_00
    )
    assert issue.message == "Cost: Enter at most £1,500.50."
    assert issue.params == {"limit": 1_500_50, "field": "Cost", "currency": "GBP", "decimals": 2}


def test_a_field_has_its_own_message_wherever_it_stands():
    postcode = Annotated[str, Field(pattern="^[A-Z]"), Messages(pattern="Enter a real postcode.")]
    for annotation, value in [(postcode, "?"), (postcode | None, "?"), (list[postcode], ["?"])]:
        assert issue_of(asking(annotation), value).message == "Enter a real postcode."


def test_an_issue_of_a_context_has_the_words_of_its_state():
    class Offer(Trigger):
        cost: int

    class Offered(State):
        cost: Annotated[int, Money("GBP")] = Field(title="Cost", description="Ours", le=5_00)

    flow = MachineBuilder("m", initial=Open())
    flow.on(Open, Offer).to(Offered)
    machine = flow.build()
    refused = machine.advance(machine.initial(), "Offer", {"cost": 5_01})
    assert (refused.code, refused.message) == ("invalid-context", "Cost: Enter at most £5.")
    assert "Ours" not in json.dumps(machine.ir)
    assert "Cost" in [source.key for source in machine_texts(machine.ir)]


def test_an_effect_has_the_words_of_its_request():
    class Card(BaseModel):
        number: str = Field(title="Card number", max_length=4)

    class Pay(Trigger):
        number: int

    class Paid(State): ...

    flow = MachineBuilder("m", initial=Open(), committed=[Paid])
    flow.on(Open, Pay).effect("charge", Card).to(Paid)
    machine = flow.build()
    refused = machine.parse_form("Pay", {"number": "42424"})
    assert refused.message == "Card number: Enter at most 4 characters."
    assert machine.advance(machine.initial(), "Pay", {}).message == "Enter an answer."


def test_an_enum_brings_its_own_labels():
    class Size(Enum):
        SMALL = "s"

        @property
        def label(self):
            return self.name.title()

    [field] = asking(set[Size]).describe("Go").fields
    assert (field.kind, [choice.label for choice in field.choices]) == ("choices", ["Small"])


@pytest.mark.parametrize(
    ("annotation", "problem"),
    [
        (Annotated[str, Messages(max_length="Too long.")], "maxLength"),
        (Annotated[str, Messages(pattern="At most {limit}.")], "nothing to put in place of"),
        (Annotated[str, Messages(pattern="Check {field}.")], "no title"),
        (Annotated[Literal["red"], Labels({"rde": "Red"})], "not a choice here"),
        (Annotated[str, Labels({"a": "A"})], "Put Labels on a Literal or an Enum"),
    ],
)
def test_wording_that_could_never_be_shown_is_refused(annotation, problem):
    with pytest.raises(DefinitionError, match=problem):
        asking(annotation)


def test_wording_changes_no_hash():
    worded = Annotated[
        Literal["a"],
        Labels({"a": "An"}),
        Messages(const="No."),
        Field(title="Title", description="Hint"),
    ]
    machines = [asking(Literal["a"]), asking(worded), asking(worded, language="cy")]
    assert len({machine.schema_hash for machine in machines}) == 1


def test_a_machine_written_in_welsh_refuses_in_welsh():
    machine = asking(Annotated[str, MaxWords(2), Field(title="Pam?")], language="cy")
    for each in (machine, Machine.from_ir(machine.ir)):
        assert issue_of(each, "un dau tri").message == "Pam? Rhowch 2 air neu lai."


@pytest.mark.parametrize(
    ("limit", "words"), [(1, "1 gair yn unig"), (2, "2 air neu lai"), (102, "102 gair neu lai")]
)
def test_a_plural_follows_the_language(limit, words):
    ir = asking(Annotated[str, MaxWords(limit)]).ir
    machine = Machine.from_ir(ir, locales=[make_locale("cy", None, [])])
    assert machine.translate(issue_of(machine, "a " * 200), "cy-GB").message == f"Rhowch {words}."


def test_a_refusal_goes_from_any_language_into_any_other():
    locales = [make_locale(name, None, []) for name in ("cy", "de")]
    machine = Machine.from_ir(fair.build().ir, locales=locales)
    english, welsh, german = (machine.parse_form("about", {}, name) for name in ("en", "cy", "de"))
    assert len({english.message, welsh.message, german.message}) == 3
    assert (machine.translate(welsh, "de"), machine.translate(german)) == (german, english)
    assert machine.translate(
        machine.advance(machine.initial(), "Submit", {"agrees": True}), "cy"
    ).message == ("Atebwch y dudalen hon: Your details")


@pytest.mark.parametrize("language", ["cy", "de", "fr"])
def test_all_of_our_messages_ship_translated_and_say_who_wrote_them(language):
    catalogue = built_in_catalogue(language)
    translated = translations_in(catalogue)
    assert translated.keys() == {source.key for source in built_in_texts()}
    for source in built_in_texts():
        text = translated[source.key].string
        assert placeholders(text) == placeholders(source.template), source.key
    assert "written by a language model" in catalogue.header_comment


def test_both_engines_have_the_same_messages():
    source = (ROOT / "ts-runtime/src/engine/wording/messages.ts").read_text("utf-8")
    table = source[source.index("MESSAGES") : source.index("export function")]
    entries = re.findall(r'^  "?([\w.-]+)"?:\s+(".*"|\[.*\]),$', table, re.MULTILINE)
    assert {key: json.loads(template) for key, template in entries} == MESSAGES


def test_a_trigger_that_only_the_server_sends_has_only_its_written_words_translated():
    class Score(Trigger):
        risk: int = Field(title="Risk", description="Out of ten")
        model_name: str

    flow = MachineBuilder("m", initial=Open())
    flow.on(Open, Score).server_only().to(Open)
    assert [source.key for source in machine_texts(flow.build().ir)] == ["Risk", "Out of ten"]


def test_an_answer_may_be_a_model():
    class Line(BaseModel):
        cost: Annotated[int, Money("GBP")]

    class Go(Trigger):
        value: Line

    machine, answer = asking(Line), Go(value=Line(cost=1250))
    assert machine.format_form("Go", answer) == {"value": {"cost": "12.50"}}
    assert machine.summarize("Go", answer)[0].parts[0].text == "£12.50"
