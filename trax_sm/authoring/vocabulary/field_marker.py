"""The base class of the markers that go inside `Annotated`, such as `Money` and `Labels`."""

from collections.abc import Callable
from typing import Any, ClassVar, NoReturn

from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema

from trax_sm.authoring.source.locations import author_location
from trax_sm.ir.errors import DefinitionError


class _MarkerClass(type):
    """Answers pydantic when it is given a marker's class, as in `Annotated[str, MaxWords]`."""

    example: str

    @property
    def __get_pydantic_core_schema__(cls) -> Callable[..., NoReturn]:
        def refuse(*_: object) -> NoReturn:
            problem = f"{cls.__name__} is not called here, so it has no settings."
            raise DefinitionError(problem, f"Write {cls.example}.", author_location())

        return refuse


class FieldMarker(metaclass=_MarkerClass):
    """Says something about a field from inside `Annotated`, and is refused in any other place."""

    example: ClassVar[str]  # A whole annotation that uses the marker rightly, for error messages.

    def __get_pydantic_core_schema__(self, type_: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        if type_ is self:
            problem = f"{type(self).__name__} is not a type. It goes inside Annotated."
            raise DefinitionError(problem, f"Write {self.example}.", author_location())
        return self._core_schema(handler(type_))

    def _core_schema(self, of_type: CoreSchema) -> CoreSchema:
        """A marker that limits or tidies values adds its pydantic validator here."""
        return of_type
