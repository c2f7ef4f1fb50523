"""The languages that a builder was given, and the locales that they come to."""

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
    source: str  # The locale that the author writes in.
    folder: Path | None  # Of the catalogues.

    @classmethod
    def declared(cls, language: str, folder: str | PathLike[str] | None, at: Location) -> Self:
        if not isinstance(language, str):
            raise DefinitionError(f"{language!r} is not a locale.", 'Write language="cy".', at)
        beside = Path(at.file).absolute().parent
        return cls(language.replace("_", "-"), None if folder is None else beside / folder)

    def locales(self, document: Document) -> list[Locale]:
        """With that of the source text first. Plain English alone needs no Babel."""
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
