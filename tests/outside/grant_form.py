"""Writes the public grant form as the Python source of a journey, and makes up answers to it."""

from datetime import date, timedelta

from tests.outside.grant_definitions import plain, questions, uploads, wanted_value

_OPENING = """\
from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, EmailStr, Field, HttpUrl

from trax_sm import Box, Labels, MachineBuilder, MaxWords, Money, PhoneNumber, State, Trigger
from trax_sm import Accept, Upload


class Address(BaseModel):
    line_1: str = Field(title="Address line 1", min_length=1)
    line_2: str | None = Field(title="Address line 2", default=None)
    town: str = Field(title="Town or city", min_length=1)
    postcode: str = Field(title="Postcode", min_length=5, max_length=8)
"""
_FLOW = """
class Submitted(Applying): ...
class Submit(Trigger): ...

flow = MachineBuilder("grant", initial=Applying(), committed=[Submitted], translations="locale")
form = flow.journey(Applying)"""
_TYPES = {
    "TextField": "Annotated[str, Field(min_length=1)]",
    "YesNoField": 'Annotated[bool, Labels({True: "Yes", False: "No"})]',
    "WebsiteField": "HttpUrl",
    "TelephoneNumberField": "PhoneNumber",
    "DatePartsField": "date",
    "EmailAddressField": "EmailStr",
    "UkAddressField": "Address",
    "ClientSideFileUploadField": "Annotated[Upload, Accept(max_bytes=10_000_000)]",
}


def source_of(sections, with_uploads=False):
    lines, fields = [_OPENING], []
    for section in sections:
        for path, page in section.pages.items():
            fields.append(name := section.field(path))
            asked = questions(page) + (uploads(page) if with_uploads else [])
            lines += _model(f"Page_{name}", asked, section)
    lines += [
        "class Applying(State):",
        *(f"    {n}: Page_{n} | None = None" for n in fields),
        _FLOW,
    ]
    for section in sections:
        lines.append(f"section = form.section({section.name!r}, {section.title!r})")
        for path, page in section.pages.items():
            when = f", when=lambda a: {_condition(section, path)}" * section.is_conditional(path)
            lines.append(f"section.page({section.field(path)!r}, {plain(page['title'])!r}{when})")
    lines += ["flow.on(Applying, Submit).when_complete().to(Submitted)", "grant = flow.build()"]
    return "\n".join(lines) + "\n"


def _model(name, asked, section):
    rows = [q for q in asked if q["type"] == "MultiInputField"]
    lines = [line for q in rows for line in _model(f"Row_{q['name']}", q["children"], section)]
    lines.append(f"class {name}(BaseModel):")
    for question in asked:
        type_, settings = _type(question, section), f"title={plain(question['title'])!r}"
        if hint := plain(question.get("hint", "")):
            settings += f", description={hint!r}"
        if _is_optional(question):
            type_, settings = f"{type_} | None", f"{settings}, default=None"
        lines.append(f"    {question['name']}: {type_} = Field({settings})")
    return [*lines, "" if asked else "    ..."]


def _is_optional(question):
    options = question.get("options", {})
    return options.get("required") is False or options.get("minimumRequiredFiles") == 0


def _choices(question, section):
    return [item["value"] for item in section.lists[question["list"]]]


def _choice_type(question, section):
    labels = {item["value"]: plain(item["text"]) for item in section.lists[question["list"]]}
    return f"Annotated[Literal{list(labels)!r}, Labels({labels!r})]"


def _type(question, section):
    options = question["options"]
    match question["type"]:
        case "FreeTextField":
            limit = f", MaxWords({options['maxWords']})" if "maxWords" in options else ""
            return f"Annotated[str, Field(min_length=1), Box(multiline=True){limit}]"
        case "NumberField":
            return 'Annotated[int, Money("GBP")]' if options.get("prefix") == "£" else "int"
        case "RadiosField":
            return _choice_type(question, section)
        case "CheckboxesField":
            return f"Annotated[list[{_choice_type(question, section)}], Field(min_length=1)]"
        case "MultiInputField":
            return f"Annotated[list[Row_{question['name']}], Field(min_length=1)]"
    return _TYPES[question["type"]]


def _condition(section, to):
    """Some page before it is on the path, and the first of its links that holds leads here."""
    ways = []
    for path in section.pages:
        passed_over = []
        for link in section.links(path):
            tests = [_link_test(section, link)] if "condition" in link else []
            if link["path"] == to:
                # A page that asks which way to go must be answered. Any other need only be there.
                branches = passed_over or tests
                reached = f"a.{section.field(path)}" if branches else _condition(section, path)
                ways.append(" and ".join([f"({reached})", *passed_over, *tests]))
            passed_over += [f"not {test}" for test in tests]
    return " or ".join(f"({way})" for way in ways) if section.is_conditional(to) else "True"


def _link_test(section, link):
    tests = []
    for test in section.conditions[link["condition"]]:
        name = test["field"]["name"]
        [path] = (
            p for p, page in section.pages.items() if name in [q["name"] for q in questions(page)]
        )
        page, value = f"a.{section.field(path)}", wanted_value(test)
        is_list = test["operator"] == "contains"
        check = f"{value!r} in {page}.{name}" if is_list else f"{page}.{name} == {value!r}"
        tests.append(f"{page} is not None and {check}")
    return f"({' or '.join(tests)})"


def random_answers(sections, random):
    """One for every page, whether or not it will be asked."""
    return {
        section.field(path): _answers(questions(page), section, random)
        for section in sections
        for path, page in section.pages.items()
    }


def _answers(asked, section, random):
    return {
        question["name"]: None
        if _is_optional(question) and random.random() < 0.5
        else _answer(question, section, random)
        for question in asked
    }


def _answer(question, section, random):
    match question["type"]:
        case "YesNoField":
            return random.random() < 0.5
        case "NumberField":
            return random.randrange(1, 250_000)
        case "DatePartsField":
            return (date(2026, 1, 1) + timedelta(random.randrange(900))).isoformat()
        case "EmailAddressField":
            return "applicant@example.org"
        case "WebsiteField":
            return "https://example.org/neuadd"
        case "TelephoneNumberField":
            return "+441632960000"
        case "UkAddressField":
            return {"line_1": "1 Stryd Fawr", "line_2": None, "town": "Tŷ", "postcode": "LL1 1AA"}
        case "RadiosField":
            return random.choice(_choices(question, section))
        case "CheckboxesField":
            choices = _choices(question, section)
            return random.sample(choices, random.randint(1, len(choices)))
        case "MultiInputField":
            return [
                _answers(question["children"], section, random) for _ in range(random.randint(1, 3))
            ]
    return " ".join(random.choices(["hall", "café", "roof", "village"], k=random.randint(1, 12)))
