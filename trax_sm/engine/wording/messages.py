"""The text of our own messages, and how any message is translated and filled in."""

from dataclasses import replace

from trax_sm.engine.results import Issue
from trax_sm.engine.wording.locales import (
    ENGLISH,
    as_local,
    as_text,
    filled,
    translated,
    translated_label,
    without_zero_seconds,
    write_moment,
    write_money,
    write_number,
)
from trax_sm.ir.schemas import Schema, types_of
from trax_sm.ir.values import Json, JsonObject, Path
from trax_sm.ir.wording import Locale, Template

# A key is an issue's code. A suffix after a dot marks a case that needs its own wording.
MESSAGES: dict[str, Template] = {
    "required": "Enter an answer.",
    "required.choice": "Choose an answer.",
    "required.page": "Answer this page: {field}",
    "required.upload": "Choose a file.",
    "reference.upload": "Upload this file again.",
    "additionalProperties": "Remove this field.",
    "derived": "This does not follow from the other fields.",
    "type": "Enter another kind of answer.",
    "type.null": "Leave this empty.",
    "type.boolean": "Choose yes or no.",
    "type.integer": "Enter a whole number.",
    "type.number": "Enter a number.",
    "type.string": "Enter text.",
    "type.array": "Enter a list.",
    "type.object": "Enter a group of fields.",
    "const": "Choose {choices}.",
    "const.tick": "Tick this to continue.",
    "enum": "Choose one of: {choices}.",
    "minimum": "Enter at least {limit}.",
    "exclusiveMinimum": "Enter more than {limit}.",
    "maximum": "Enter at most {limit}.",
    "exclusiveMaximum": "Enter less than {limit}.",
    "multipleOf": "Enter a multiple of {limit}.",
    "minLength": ["Enter at least {limit} character.", "Enter at least {limit} characters."],
    "maxLength": ["Enter at most {limit} character.", "Enter at most {limit} characters."],
    "maxWords": ["Enter at most {limit} word.", "Enter at most {limit} words."],
    "pattern": "Check the format.",
    "format.date": "Enter a real date, such as 2027-03-27.",
    "format.date-time": "Enter a date and time with its offset.",
    "format.email": "Enter an email address, such as name@example.com.",
    "format.uuid": "Enter a UUID.",
    "format.phone": "Enter a phone number, with its area code.",
    "format.time": "Enter a time, such as 14:30.",
    "format.url": "Enter a web address that starts with https:// or http://.",
    "earliest": "Enter {limit} or later.",
    "latest": "Enter {limit} or earlier.",
    "past": "Enter a date in the past.",
    "future": "Enter a date in the future.",
    "minItems": ["Enter at least {limit} item.", "Enter at least {limit} items."],
    "maxItems": ["Enter at most {limit} item.", "Enter at most {limit} items."],
    "minItems.choice": "Choose at least {limit}.",
    "maxItems.choice": "Choose at most {limit}.",
    "uniqueItems": "Choose each only once.",
    "minProperties": ["Enter at least {limit} item.", "Enter at least {limit} items."],
    "maxProperties": ["Enter at most {limit} item.", "Enter at most {limit} items."],
    # The rest arise only when a form is parsed.
    "required.day": "Enter the day.",
    "required.month": "Enter the month.",
    "required.year": "Enter the year.",
    "type.money": "Enter an amount in {currency}, in digits.",
    "type.size": "Enter a number with fewer digits.",
    "decimals": ["Enter at most {limit} decimal place.", "Enter at most {limit} decimal places."],
    "format.day": "That is not a real date. Check the day.",
    "format.month": "That is not a real date. Check the month.",
    "format.year": "That is not a real date. Enter the year as four digits.",
    "format.local": "Enter a date and a time, such as 2027-03-27 14:30.",
    "format.skipped": "The clocks go forward then, so there is no such time. Enter another.",
    "ambiguous.time": "The clocks go back then, so that time happens twice. Enter another.",
    "ambiguous.date": "That could be two different dates. Write the month as a word.",
    "ambiguous.number": (
        "That number could be read in two ways. "
        "Use “{decimal}” only for decimals, and nothing between thousands."
    ),
    "ambiguous.answers": "Give just one answer.",
}
# Only the server sees a file's bytes, so the browser's engine has none of these.
FILE_MESSAGES: dict[str, Template] = {
    "minimum.file": "That file is empty. Choose another.",
    "maximum.file": "Choose a file of at most {limit} MB.",
    "enum.file": "Choose a file of one of these types: {choices}.",
    "format.file": "That file is damaged, or is not of the type that its name says.",
    "guard.file": "There is no room for more files.",
}
# How a message names its field. A title that is a whole sentence needs no colon.
NAMED = "{field}: {message}"
YES, NO = "Yes", "No"


def schema_issue(path: Path, code: str, schema: Schema) -> Issue:
    """The issue for a value that fails the schema's keyword `code`."""
    match code:
        case "type":
            types = types_of(schema)
            named = [name for name in types if name != "null"] or types
            return new_issue(path, f"type.{named[0]}" if len(named) == 1 else code, types=[*types])
        case "const":
            return new_issue(path, code, choices=[schema[code]])
        case "enum":
            return new_issue(path, code, choices=[*schema[code]])
        case "format":
            return new_issue(path, f"format.{schema[code]}", format=schema[code])
    is_limit = "{limit}" in str(MESSAGES[code])
    return new_issue(path, code, limit=schema[code]) if is_limit else new_issue(path, code)


def new_issue(path: Path, key: str, /, **params: Json) -> Issue:
    """An issue in English, whose message is MESSAGES[key] and whose code is the start of `key`."""
    return in_locale(Issue(path, key.partition(".")[0], "", params, MESSAGES[key]), ENGLISH)


def in_locale(issue: Issue, locale: Locale) -> Issue:
    """The issue with its message in this locale, whichever locale it was in before."""
    if issue.template is None:  # The message of a guard or an invariant is its own template.
        message = translated(issue.message, locale)
        template = issue.message if message != issue.message else None
        return replace(issue, message=message, template=template)
    params = issue.params
    values = {name: _written(name, params, locale) for name in params}
    message = filled(translated(issue.template, locale, params.get("limit")), values)
    if (title := values.get("field")) and "{field}" not in str(issue.template):
        named = "{field} {message}" if title[-1] in ".:?!" else translated(NAMED, locale)
        message = filled(named, {"field": title, "message": message})
    return replace(issue, message=message)


def _written(name: str, params: JsonObject, locale: Locale) -> str:
    """One of an issue's params, as its message shows it."""
    value = params[name]
    if name == "field":
        return translated(value, locale)
    if name == "choices":
        labels = params.get("labels") or map(as_text, value)
        return ", ".join(translated_label(each, params.get("field", ""), locale) for each in labels)
    if name != "limit":
        return as_text(value)
    if isinstance(value, str):
        return write_moment(as_local(without_zero_seconds(value), params.get("zone")), locale)
    if "currency" in params and type(value) is int:
        return write_money(value, params["currency"], params["decimals"], locale)
    return write_number(value, locale)
