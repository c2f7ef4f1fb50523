"""Turns a builder's `language` and `translations` arguments into the machine's locales."""

from dataclasses import dataclass
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Self

from trax_sm.engine.wording.locales import ENGLISH
from trax_sm.ir.document import Document
from trax_sm.ir.errors import DefinitionError, Location
from trax_sm.ir.schemas import reachable
from trax_sm.ir.sites import root_schema_sites
from trax_sm.ir.wording import Locale


@dataclass(frozen=True, slots=True)
class Languages:
    """The language that the author writes in, and the folder of the catalogues, if any."""

    source: str
    folder: Path | None

    @classmethod
    def declared(cls, language: str, folder: str | PathLike[str] | None, at: Location) -> Self:
        """Checks the arguments. A relative folder starts at the file that `at` points to."""
        if not isinstance(language, str):
            raise DefinitionError(f"{language!r} is not a locale.", 'Write language="cy".', at)
        beside = Path(at.file).absolute().parent
        return cls(language.replace("_", "-"), None if folder is None else beside / folder)

    def locales(self, document: Document) -> list[Locale]:
        """Builds each locale, the source language's first. English alone needs no Babel."""
        if self.source == ENGLISH["name"] and self.folder is None:
            return [ENGLISH]
        if not find_spec("babel"):
            remedy = 'Install it with pip install "trax-sm[languages]".'
            raise DefinitionError("language= and translations= need Babel.", remedy)
        from trax_sm.authoring.languages.catalogues import catalogue_paths
        from trax_sm.authoring.languages.locales import make_locale

        paths = catalogue_paths(self.folder, document["id"]) if self.folder else {}
        currencies = _currencies_of(document)
        return [
            ENGLISH
            if name == ENGLISH["name"] and name not in paths
            else make_locale(name, paths.get(name), currencies)
            for name in dict.fromkeys([self.source, *paths])
        ]


def _currencies_of(document: Document) -> set[str]:
    return {
        schema["money"]["currency"]
        for site in root_schema_sites(document)
        for schema in reachable(site.value, document["$defs"])
        if "money" in schema
    }
