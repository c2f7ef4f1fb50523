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

KEEP_FLAG = "keep"  # Keeps an entry that no machine has, such as the reason for a decline.

# Babel sets these for any "%" or brace, and tools would then refuse a plural with no {limit}.
_GUESSED_FLAGS = {"python-format", "python-brace-format"}
_BUILT_IN_FOLDER = Path(__file__).parent
# Babel fills these with the time of writing or with a dummy, so the file would never be current.
_UNFILLED_HEADER = re.compile(
    r'^"(POT-Creation-Date: |Generated-By: |.*(EMAIL@ADDRESS|YEAR-MO-DA|LL@li.org)).*\n',
    re.MULTILINE,
)


def cldr_locale(name: str) -> babel.Locale:
    """Babel's data for a locale. Raises DefinitionError if the name is not known."""
    try:
        return babel.Locale.parse(name.replace("-", "_"))
    except (ValueError, babel.UnknownLocaleError):
        remedy = 'Name a language, with its region if that matters: "cy" or "pt-BR".'
        raise DefinitionError(f"{name!r} is not a known locale.", remedy) from None


def catalogue_path(folder: Path, name: str, machine_id: str) -> Path:
    """Where a machine's catalogue for a locale belongs, in gettext's usual layout."""
    return folder / str(cldr_locale(name)) / "LC_MESSAGES" / f"{machine_id}.po"


def catalogue_paths(folder: Path, machine_id: str) -> dict[str, Path]:
    """Finds a machine's catalogues, and returns their paths by the name of their locale."""
    paths = sorted(path for path in folder.glob("*/LC_MESSAGES/*.po") if path.stem == machine_id)
    return {path.parents[1].name.replace("_", "-"): path for path in paths}


def read_catalogue(path: Path | None, name: str) -> Catalog:
    """Parses a `.po` file. If there is no such file, returns an empty catalogue."""
    locale = cldr_locale(name)
    if path is None or not path.exists():
        return Catalog(locale, fuzzy=False, header_comment="")
    try:
        text = io.BytesIO(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
        return read_po(text, locale, abort_invalid=True)
    except (PoFileError, ValueError, LookupError) as error:
        where = Location(str(path), getattr(error, "lineno", 0) + 1)
        raise DefinitionError(f"This is not a gettext catalogue: {error}.", "", where) from None


def built_in_catalogue(name: str) -> Catalog:
    """The translations that ship with trax-sm. It is empty for a language that has none."""
    language = cldr_locale(name).language
    return read_catalogue(_BUILT_IN_FOLDER / f"{language}.po", language)


def key_of(message: Message) -> str:
    """The key of an entry in a locale's `messages`: its singular source text, after any context."""
    text = message.id if isinstance(message.id, str) else message.id[0]
    return message.context + CONTEXT_MARK + text if message.context else text


def translations_in(catalogue: Catalog) -> dict[str, Message]:
    """The entries that are fully translated and not marked as fuzzy, by their keys."""
    return {
        key_of(message): message
        for message in catalogue
        if message.id and not message.fuzzy and all(plural_forms_of(message))
    }


def plural_forms_of(message: Message) -> list[str]:
    """An entry's translations: one, or one for each plural form."""
    text = message.string or ""
    return [text] if isinstance(text, str) else list(text)


def updated_text(catalogue: Catalog, wanted: Iterable[SourceText], usable: set[str]) -> str:
    """Returns the text of the `.po` file, with an entry for each wanted text.

    No translation is ever deleted. An entry that is not wanted stays if its text is in `usable`.
    Any other is commented out, and comes back if its text does. `catalogue` is changed in place.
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
        elif any(plural_forms_of(message)):
            catalogue.obsolete[key] = message
    catalogue.charset = "utf-8"
    written = io.BytesIO()
    write_po(written, catalogue, width=100, no_location=True)
    return _UNFILLED_HEADER.sub("", written.getvalue().decode()).strip() + "\n"


def _entry(source: SourceText, old: Message | None) -> Message:
    """Makes the entry for a text, with the translation and comments of its old entry."""
    template = source.template
    is_plural = not isinstance(template, str)
    message = Message(template if isinstance(template, str) else tuple(template))
    message.flags = set()
    if old:
        message.flags, message.user_comments = old.flags - _GUESSED_FLAGS, old.user_comments
        message.string = old.string
        if old.pluralizable != is_plural:
            message.string = (plural_forms_of(old)[0],) if is_plural else plural_forms_of(old)[0]
            message.flags.add("fuzzy")
    return message
