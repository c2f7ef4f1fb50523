"""The models of what each JSON route accepts, and the functions that read those from a request."""

import re
from typing import Annotated, Any, TypeVar

import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from trax_sm.engine.results import Refusal
from trax_sm.http.messages import Request, check_declared_size
from trax_sm.ir.values import Json
from trax_sm.persistence.names import MAX_NAME, digest_of

Model = TypeVar("Model", bound=BaseModel)

SCHEMA_HEADER = "Trax-Schema"
OWNER_TAG = "ownerTag"  # It goes in the query, since a new header would need new CORS settings.
PAGE_SIZE = 50
MAX_PAGE_SIZE = 100

# These limits are only for the OpenAPI document. The drafts enforce them, with a clearer message.
NAME = {"minLength": 1, "maxLength": MAX_NAME}
Name = Annotated[str, Field(json_schema_extra={**NAME})]


class DraftListQuery(BaseModel):
    limit: int = Field(PAGE_SIZE, ge=1, le=MAX_PAGE_SIZE)
    after: Name | None = Field(None, description="The `next` of the page before.")


class _Write(BaseModel):
    # Unknown fields are refused, so that a misspelt `token` cannot make a write unconditional.
    model_config = ConfigDict(strict=True, extra="forbid")


class Discard(_Write):
    token: str = Field(description="The token of the draft that the user saw.")
    # A query holds only text, which a strict field would refuse.
    revision: int | None = Field(None, ge=0, strict=False)


class Advance(_Write):
    trigger: str
    input: Any = None
    token: str | None = Field(None, description="Refuse if the draft has changed since.")
    request_id: Name | None = Field(None, alias="requestId", description="Fires at most once.")
    revision: int | None = Field(None, description="Refuse to clear typing that is newer.")


class Send(_Write):
    trigger: str
    token: str = Field(description="The token of the draft that the user saw.")
    request: Any = Field(None, description="For the effect's handler alone.")
    revision: int | None = Field(None, description="Refuse to clear typing that is newer.")
    fresh: bool = Field(False, description="A new try, which no earlier decline answers.")


class Save(_Write):
    snapshot: dict[str, Any] = Field(description="`{machine, version, state, context}`")
    token: str | None = Field(None, description="Without it, a save only creates.")


class FileFor(_Write):
    trigger: str = Field(description="The trigger or page whose input will name the file.")
    field: str = Field(description="The field's dotted path, such as `costs.0.receipt`.")


class WrongMediaType(Refusal):
    """A `malformed` refusal that is sent with the status 415 in place of 400."""

    def __init__(self, wanted: str) -> None:
        super().__init__("malformed", f"The Content-Type must be {wanted}.")


def check_media_type(request: Request, wanted: str) -> None:
    """Refuse any other content type. This is the JSON routes' defence against CSRF.

    A browser will not send our content types from another site's page unless CORS allows it.
    """
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != wanted:
        raise WrongMediaType(wanted)


async def read_json(request: Request, max_bytes: int) -> Json:
    """The body as JSON. Reading stops at the first chunk that passes `max_bytes`."""
    check_declared_size(request.headers, max_bytes)
    check_media_type(request, "application/json")
    body = bytearray()
    async for chunk in request.body.chunks(max_bytes):
        body += chunk
    try:
        return orjson.loads(body.decode("utf-8-sig"))
    except ValueError:
        raise Refusal("malformed", "The body is not JSON in UTF-8 that can be stored.") from None


def parse(model: type[Model], value: Json) -> Model:
    if not isinstance(value, dict):
        raise Refusal("malformed", "The body must be a JSON object.")
    try:
        return model.model_validate(value)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        field = str(first["loc"][0])[:MAX_NAME]
        raise Refusal("malformed", f"Cannot use {field!r}: {first['msg']}.") from None


def owner_tag(request: Request) -> str:
    """A hash of the owner and actor, by which a browser can tell that someone else signed in."""
    return digest_of("owner tag", request.owner, request.actor)[:32]


def check_owner_tag(request: Request) -> None:
    given = request.query.get(OWNER_TAG)
    if given is not None and given != owner_tag(request):
        raise Refusal("owner-mismatch", "Someone else has signed in. Reload to continue.")


def read_whole_number(request: Request, name: str) -> int | None:
    given = request.query.get(name)
    if given is not None and not re.fullmatch("[0-9]{1,18}", given):
        raise Refusal("malformed", f"Cannot use {name!r}: it must be a whole number.")
    return None if given is None else int(given)


def wire_of(snapshot: Json) -> bytes:
    try:
        return orjson.dumps(snapshot)
    except TypeError:  # orjson can parse deeper nesting than it can write.
        raise Refusal("malformed", "The snapshot is nested too deeply.") from None
