"""`JourneySite`, which holds everything about a site that is the same for every request."""

from dataclasses import dataclass

from trax_sm.engine import Machine
from trax_sm.ir.wording import Locale
from trax_sm.pages.languages import Language
from trax_sm.pages.outline import Outline
from trax_sm.pages.rendering import Asset, TemplateFinder


@dataclass(frozen=True, slots=True, kw_only=True)
class JourneySite:
    """The arguments of `Pages`, and what is worked out from them at start-up."""

    machine: Machine
    outline: Outline
    find_template: TemplateFinder
    assets: dict[str, Asset]
    locales: dict[str, Locale]
    languages: dict[str, Language]
    upload_room: int  # The bytes that a post may have for files.
    several: bool
    sign_in_url: str | None
    language_cookie: str
    content_security_policy: str
