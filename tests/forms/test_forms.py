"""Forms through the public methods. conformance/forms.json has the rules of reading, one by one."""

from copy import deepcopy

import pytest
from starlette.datastructures import FormData

from tests.forms.fair import ANSWER, POSTED, build
from trax_sm import Summary, nest_form

fair = build()


def posted(**changes):
    return dict(POSTED) | {name.replace("__", "."): value for name, value in changes.items()}


def problems(result):
    return [(issue.path, issue.code, issue.message) for issue in result.issues]


class QueryDict(dict):
    """As Django's and Werkzeug's, it gives all the values of a name only through getlist."""

    def getlist(self, name):
        return [value for each, value in POSTED if each == name]


@pytest.mark.parametrize("holder", [list, dict, FormData, QueryDict, nest_form])
def test_a_posted_form_becomes_input_that_advance_takes(holder):
    parsed = fair.parse_form("about", holder(POSTED))
    assert parsed.input == ANSWER
    assert fair.advance(fair.initial(), "about", parsed.input).snapshot.context["about"] == ANSWER


def test_every_issue_is_at_its_box_and_names_its_field():
    typed = posted(
        name="",
        born__month="Feb",
        born__day="31",
        is_member="",
        days="",
        address__postcode="?",
        stalls__1__trader="Far too long a name",
    )
    assert problems(fair.parse_form("about", typed)) == [
        (("name",), "required", "Your name: Enter an answer."),
        (("born",), "format", "When were you born? That is not a real date. Check the day."),
        (("days",), "minItems", "Days: Choose at least 1."),
        (("is_member",), "required", "A member? Choose an answer."),
        (("address", "town"), "required", "Town: Enter an answer."),
        (("address", "postcode"), "pattern", "Enter a real postcode."),
        (("stalls", 1, "trader"), "maxLength", "Trader: Enter at most 10 characters."),
    ]


def test_a_declaration_must_be_ticked():
    assert problems(fair.parse_form("Submit", {})) == [
        (("agrees",), "const", "I agree: Tick this to continue.")
    ]
    assert fair.parse_form("Submit", {"agrees": "on"}).input == {"agrees": True}


def test_parsing_changes_nothing_that_it_is_given():
    typed = fair.format_form("about", ANSWER, plain_html=True)
    before = deepcopy(typed)
    assert fair.parse_form("about", typed).input == ANSWER
    assert typed == before


def test_what_is_no_form_is_refused_and_does_not_raise():
    endless = {}
    endless["town"] = endless
    assert fair.parse_form("nowhere", {}).code == "no-transition"
    assert fair.parse_form("about", posted(born="2000-01-01")).code == "malformed"
    for typed in (3, "name=x", {"address": endless}, {3: 4}):
        assert fair.parse_form("about", typed).code == "malformed"


def test_a_new_form_holds_the_defaults():
    assert fair.format_form("about") == {
        **dict.fromkeys(["name", "email", "born", "arrives", "pitch", "is_member"], ""),
        "height": "1.5",
        "days": [],
        "wants_news": True,
        "address": {"town": "", "postcode": "", "country": ""},
        "stalls": [],
        "payment": {"kind": ""},
    }


def test_a_form_is_described_field_by_field():
    form = fair.describe("about")
    fields = {field.name: field for field in form.fields}
    assert form.label == "Your details"
    assert [(field.kind, field.label, field.required) for field in form.fields] == [
        ("text", "Your name", True),
        ("email", "Email", False),
        ("date", "When were you born?", True),
        ("date-time", "Arrives", False),
        ("number", "Height", False),
        ("choice", "Pitch", True),
        ("choices", "Days", True),
        ("choice", "A member?", True),
        ("boolean", "Wants news", False),
        ("group", "Address", False),
        ("list", "Stalls", False),
        ("union", "How to pay", True),
    ]
    name = fields["name"]
    assert (name.hint, name.limits) == ("As on your passport", {"maxLength": 20})
    assert (name.autocomplete, fields["height"].inputmode) == ("name", "decimal")
    assert [box.autocomplete for box in fields["born"].fields] == [
        "bday-day",
        "bday-month",
        "bday-year",
    ]
    assert [each.label for each in fields["days"].choices] == ["Saturday", "sun"]
    assert [each.name for each in fields["stalls"].item.fields] == [
        "trader",
        "tables",
        "sells_food",
    ]
    assert [(c.value, c.label, c.fields[0].label) for c in fields["payment"].choices] == [
        ("card", "By card", "Card number"),
        ("bank", "bank", "Account number"),
    ]


def test_an_answer_is_given_in_words():
    lines = {line.name: line for line in fair.summarize("about", ANSWER)}
    assert [lines[name].text for name in ("born", "arrives", "pitch", "is_member", "address")] == [
        "7 March 1990",
        "1 July 2027 09:30",
        "Large pitch",
        "No",
        "",
    ]
    assert lines["days"].parts == [Summary("0", "Days", "Saturday")]
    assert [part.text for part in lines["stalls"].parts[0].parts] == ["Bara", "1", "Yes"]
    assert lines["payment"].parts == [Summary("number", "Account number", "12345")]


def test_an_older_answer_is_given_as_it_was_stored():
    old = {"pitch": "medium", "born": {"year": 1990}, "payment": {"kind": "cash"}, "gone": 1}
    assert [line.text for line in fair.summarize("about", old)] == [
        '{"year":1990}',
        "medium",
        "cash",
    ]


def test_an_unknown_trigger_or_locale_is_named():
    with pytest.raises(ValueError, match="'nowhere' is not a trigger"):
        fair.describe("nowhere")
    with pytest.raises(ValueError, match="no locale 'cy', only en"):
        fair.describe("about", locale="cy")


def test_half_of_a_character_is_replaced_and_the_rest_is_kept():
    assert fair.parse_form("about", posted(name="Zo\ud83d")).input["name"] == "Zo\ufffd"
