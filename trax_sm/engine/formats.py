"""The string formats that a schema may name, and the normal form that input is put in."""

import re
from collections.abc import Callable

from pydantic_core import SchemaValidator, ValidationError, core_schema

from trax_sm.engine.dates import is_date, is_date_time
from trax_sm.engine.emails import is_email, normal_email

_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.ASCII | re.IGNORECASE)
_TIME = re.compile(r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.(?!0{6})\d{6})?", re.ASCII)
_TYPED_TIME = re.compile(r"(\d\d:\d\d)(?:(:\d\d)(?:[.,](\d+))?)?", re.ASCII)
_PHONE = re.compile(r"\+?\d{7,15}", re.ASCII)
_PHONE_SEPARATOR = re.compile("[ ().\xa0\u2010-\u2015-]")
_URL = re.compile(r"https?://[!-~]+")
_URL_PARSER = SchemaValidator(core_schema.url_schema(allowed_schemes=["http", "https"]))
_LONGEST_URL = 2083

FORMATS: dict[str, Callable[[str], bool]] = {
    "date": is_date,
    "date-time": is_date_time,
    "email": is_email,
    "phone": lambda text: bool(_PHONE.fullmatch(text)),
    "time": lambda text: bool(_TIME.fullmatch(text)),
    "url": lambda text: len(text) <= _LONGEST_URL and bool(_URL.fullmatch(text)),
    "uuid": lambda text: bool(_UUID.fullmatch(text)),
}


def normal_form(format_: str, text: str) -> str | None:
    """The text to store for what was entered in this format, or None if it is not valid."""
    normal = _NORMALIZERS[format_](text)
    return normal if normal is not None and FORMATS[format_](normal) else None


def _normal_phone(text: str) -> str:
    """Drops the separators, and the zero of +44 (0)20, which is not dialled from abroad."""
    is_international = text.lstrip(" ").startswith("+")
    return _PHONE_SEPARATOR.sub("", text.replace("(0)", "", 1) if is_international else text)


def _normal_time(text: str) -> str | None:
    if not (parts := _TYPED_TIME.fullmatch(text)):
        return None
    microseconds = (parts[3] or "").ljust(6, "0")[:6]
    return parts[1] + (parts[2] or ":00") + (f".{microseconds}" if int(microseconds) else "")


def _normal_url(text: str) -> str | None:
    try:
        return str(_URL_PARSER.validate_python(text)) if len(text) <= _LONGEST_URL else None
    except ValidationError:
        return None


_NORMALIZERS: dict[str, Callable[[str], str | None]] = {
    "email": normal_email,
    "phone": _normal_phone,
    "time": _normal_time,
    "url": _normal_url,
}
