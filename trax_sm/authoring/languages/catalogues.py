"""Finds, reads and updates `.po` files."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import babel
from babel.messages.catalog import Catalog, Message
from babel.messages.pofile import PoFileError, read_po, write_po

from trax_sm.engine.forms.texts import SourceText
from trax_sm.engine.wording.locales import CONTEXT_MARK
from trax_sm.ir.errors import DefinitionError, Location

KEEP_FLAG = "keep"  # On an entry that is in no machine, such as the reason for a decline.

# Babel sets these for any "%" or brace, and tools would then refuse a plural with no {limit}.
_GUESSED_FLAGS = {"python-format", "python-brace-format"}
_OURS = Path(__file__).parent
# Babel fills these with the time of writing or with a dummy, so the file would never be current.
_UNFILLED_HEADER = re.compile(
    r'^"(POT-Creation-Date: |Generated-By: |.*(EMAIL@ADDRESS|YEAR-MO-DA|LL@li.org)).*\n',
    re.MULTILINE,
)


def cldr_locale(name: str) -> babel.Locale:
    try:
        return babel.Locale.parse(name.replace("-", "_"))
    except (ValueError, babel.UnknownLocaleError):
        remedy = 'Name a language, with its region if that matters: "cy" or "pt-BR".'
        raise DefinitionError(f"{name!r} is not a known locale.", remedy) from None


def catalogue_path(folder: Path, name: str, machine_id: str) -> Path:
    return folder / str(cldr_locale(name)) / "LC_MESSAGES" / f"{machine_id}.po"


def catalogue_paths(folder: Path, machine_id: str) -> dict[str, Path]:
    """A machine's catalogues, by the name of their locale."""
    paths = sorted(path for path in folder.glob("*/LC_MESSAGES/*.po") if path.stem == machine_id)
    return {path.parents[1].name.replace("_", "-"): path for path in paths}


def read_catalogue(path: Path | None, name: str) -> Catalog:
    """An empty one if there is no such file."""
    locale = cldr_locale(name)
    if path is None or not path.exists():
        return Catalog(locale, fuzzy=False, header_comment="")
    try:
        text = io.BytesIO(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
        return read_po(text, locale, abort_invalid=True)
    except (PoFileError, ValueError, LookupError) as error:
        where = Location(str(path), getattr(error, "lineno", 0) + 1)
        raise DefinitionError(f"This is not a gettext catalogue: {error}.", "", where) from None


def our_catalogue(name: str) -> Catalog:
    language = cldr_locale(name).language
    return read_catalogue(_OURS / f"{language}.po", language)


def key_of(message: Message) -> str:
    text = message.id if isinstance(message.id, str) else message.id[0]
    return message.context + CONTEXT_MARK + text if message.context else text


def translations_in(catalogue: Catalog) -> dict[str, Message]:
    """The entries that are whole, and that nobody has marked as doubtful."""
    return {
        key_of(message): message
        for message in catalogue
        if message.id and not message.fuzzy and all(forms_of(message))
    }


def forms_of(message: Message) -> list[str]:
    text = message.string or ""
    return [text] if isinstance(text, str) else list(text)


def updated_text(catalogue: Catalog, wanted: Iterable[SourceText], usable: set[str]) -> str:
    """The file with an entry for each wanted text. No translation is ever deleted.

    An entry stays if its text is in `usable`. Any other is commented out, until its text is back.
    """
    old = {key_of(each): each for each in (*catalogue.obsolete.values(), *catalogue) if each.id}
    for message in [each for each in catalogue if each.id]:
        catalogue.delete(message.id, message.context)
    sources, notes = {}, defaultdict[str, list[str]](list)
    for source in wanted:
        sources[source.key] = source
        notes[source.key].append(source.note)
    for key, source in sources.items():
        message = _entry(source, old.pop(key, None))
        message.auto_comments = list(dict.fromkeys(notes[key]))[:3]
        catalogue[message.id] = message
    catalogue.obsolete.clear()
    for key, message in old.items():
        if key.rpartition(CONTEXT_MARK)[2] in usable or KEEP_FLAG in message.flags:
            catalogue[message.id] = message
        elif any(forms_of(message)):
            catalogue.obsolete[key] = message
    catalogue.charset = "utf-8"
    written = io.BytesIO()
    write_po(written, catalogue, width=100, no_location=True)
    return _UNFILLED_HEADER.sub("", written.getvalue().decode()).strip() + "\n"


def _entry(source: SourceText, old: Message | None) -> Message:
    template = source.template
    is_plural = not isinstance(template, str)
    message = Message(template if isinstance(template, str) else tuple(template))
    message.flags = set()
    if old:
        message.flags, message.user_comments = old.flags - _GUESSED_FLAGS, old.user_comments
        message.string = old.string
        if old.pluralizable != is_plural:
            message.string = (forms_of(old)[0],) if is_plural else forms_of(old)[0]
            message.flags.add("fuzzy")
    return message
