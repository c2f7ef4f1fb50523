"""Describes each JSON route for the OpenAPI document.

FastAPI cannot infer the descriptions, since the routes parse their own input. The schemas are
inline, so that our names cannot clash with the application's under `components`.
"""

from trax_sm.http.files import NAME_HEADER
from trax_sm.http.replies import JSON, PROBLEM, STATUS, WRONG_MEDIA_TYPE
from trax_sm.http.requests import NAME, OWNER_TAG, SCHEMA_HEADER
from trax_sm.http.routes import (
    REHYDRATES,
    JsonRoute,
    download_file,
    keep_form,
    list_drafts,
    upload_file,
)
from trax_sm.ir.values import JsonObject


def _record(title: str, /, **fields: JsonObject) -> JsonObject:
    return {
        "title": title,
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def _array(items: JsonObject) -> JsonObject:
    return {"type": "array", "items": items}


def _choice(codes: set[str]) -> JsonObject:
    return {"type": "string", "enum": sorted(codes)}


_TEXT = {"type": "string"}
_NULL = {"type": "null"}
_INTEGER = {"type": "integer"}
_OBJECT = {"type": "object", "additionalProperties": True}

_LAST_STEP = _record(
    "LastStep",
    trigger={"anyOf": [_TEXT, _NULL]},
    token={**_TEXT, "description": "The token that the draft had before this step."},
    requestId={"anyOf": [_TEXT, _NULL]},
)
_DRAFT = _record(
    "Draft",
    snapshot=_record("Snapshot", machine=_TEXT, version=_INTEGER, state=_TEXT, context=_OBJECT),
    token={**_TEXT, "description": "Opaque. It changes whenever the snapshot may have."},
    pending={"type": "boolean", "description": "An effect's outcome is not yet recorded."},
    forms={**_OBJECT, "description": "Unfinished typing, by trigger or page."},
    setAside={**_OBJECT, "description": "The answers that have left a journey's path, by page."},
    awaiting={"description": "What a pending effect's handler gave for the page, or null."},
    revision={**_INTEGER, "description": "It grows with every write, also of a form."},
    formsCleared={**_OBJECT, "description": "The revision at which a step cleared each form."},
    lastStep={"anyOf": [_LAST_STEP, _NULL], "description": "The step that made the snapshot."},
    ownerTag={**_TEXT, "description": "Opaque. It stands for the person who asked."},
)
_PAGE = _record(
    "DraftPage",
    drafts=_array(_record("ListedDraft", id=_TEXT, **_DRAFT["properties"])),
    unreadable=_array(_record("UnreadableDraft", id=_TEXT, code=_choice(REHYDRATES))),
    next={"anyOf": [_TEXT, _NULL], "description": "Pass it as `after`. Null on the last page."},
)
_ISSUE = _record(
    "Issue",
    path=_array({"anyOf": [_TEXT, _INTEGER]}),
    code=_TEXT,
    message=_TEXT,
    params={**_OBJECT, "description": "What the message is about, such as the `limit`."},
    template={"anyOf": [_TEXT, _array(_TEXT), _NULL], "description": "For translating it."},
)

_UPLOAD = _record("Upload", id=_TEXT, name=_TEXT, size=_INTEGER, type=_TEXT, sha256=_TEXT)
_BINARY = {"type": "string", "format": "binary"}
_SUCCESSES: dict[object, tuple[str, str, JsonObject]] = {
    list_drafts: ("A page.", JSON, _PAGE),
    upload_file: ("The file's reference.", JSON, _UPLOAD),
    download_file: ("The file.", "*/*", _BINARY),
}

_PATH_PARAMETERS = {
    "machine": ("The machine's id.", _TEXT),
    "id": ("The draft's id, which the client chooses.", {**_TEXT, **NAME}),
    "trigger": ("The trigger's name.", _TEXT),
    "file": ("The `id` in the file's reference.", _TEXT),
}
_WHOLE_NUMBER = {**_INTEGER, "minimum": 0, "maximum": 2**53}
_FORM_CONDITIONS: dict[str, tuple[str, JsonObject]] = {
    "revision": (
        "The `revision` that was read. If this form has changed since, it is a `conflict`.",
        _WHOLE_NUMBER,
    ),
    "token": (
        "The `token` that was read. If the draft was started again since, it is a `conflict`.",
        _TEXT,
    ),
    "version": (
        "The client's version of the machine. After a rename or a drop, it is `schema-mismatch`.",
        _WHOLE_NUMBER,
    ),
}


def describe_request(route: JsonRoute) -> JsonObject:
    """The route's parameters and request body, as part of an OpenAPI operation."""
    parameters = [
        {"name": name, "in": "path", "required": True, "description": about, "schema": schema}
        for name, (about, schema) in _PATH_PARAMETERS.items()
        if f"{{{name}}}" in route.path
    ]
    about = "The client's `schema_hash`. Any other than the server's is `schema-mismatch`."
    parameters.append(
        {"name": SCHEMA_HEADER, "in": "header", "description": about, "schema": _TEXT}
    )
    about = "The `ownerTag` of an earlier reply. Another person's is `owner-mismatch`."
    parameters.append({"name": OWNER_TAG, "in": "query", "description": about, "schema": _TEXT})
    if route.call is keep_form:
        parameters += [
            {"name": name, "in": "query", "description": about, "schema": schema}
            for name, (about, schema) in _FORM_CONDITIONS.items()
        ]
    taken: JsonObject = route.takes.model_json_schema() if route.takes else {"title": "Form"}
    if route.body == JSON:
        body = {"required": True, "content": {JSON: {"schema": taken}}}
        return {"parameters": parameters, "requestBody": body}
    for name, schema in taken.get("properties", {}).items():
        parameters.append({"name": name, "in": "query", "schema": schema})
    if route.body is None:
        return {"parameters": parameters}
    about = "The file's name, percent-encoded as UTF-8."
    parameters.append({"name": NAME_HEADER, "in": "header", "description": about, "schema": _TEXT})
    body = {"required": True, "content": {route.body: {"schema": _BINARY}}}
    return {"parameters": parameters, "requestBody": body}


def describe_replies(route: JsonRoute) -> dict[int | str, JsonObject]:
    """The route's responses by status, each listing the codes that it can carry."""
    codes: dict[int, set[str]] = {WRONG_MEDIA_TYPE: {"malformed"}} if route.body else {}
    for code in route.codes:
        codes.setdefault(STATUS[code], set()).add(code)
    about, media_type, success = _SUCCESSES.get(route.call, ("The draft.", JSON, _DRAFT))
    return {
        200: {"description": about, "content": {media_type: {"schema": success}}},
        **{status: _problem(status, codes[status]) for status in sorted(codes)},
    }


def _problem(status: int, codes: set[str]) -> JsonObject:
    schema = _record(
        "Problem",
        type=_TEXT,
        title=_TEXT,
        status={**_INTEGER, "const": status},
        detail={**_TEXT, "description": "For people. It is not contract."},
        code=_choice(codes),
        issues=_array(_ISSUE),
        current={"anyOf": [_DRAFT, _NULL]} if codes & {"conflict", "declined"} else _NULL,
    )
    about = ", ".join(f"`{code}`" for code in sorted(codes))
    return {"description": about, "content": {PROBLEM: {"schema": schema}}}
