"""The value of a file field, and the media type that a file's extension stands for."""

from pydantic import BaseModel, ConfigDict, Field

ID_PREFIX = "trax-file-"
ID_PATTERN = f"^{ID_PREFIX}[0-9a-f]{{32}}$"
SHA256_PATTERN = "^[0-9a-f]{64}$"
MAX_NAME_LENGTH = 255


class Upload(BaseModel):
    """A reference to a file that a person has uploaded. The bytes are in the host's storage.

    The server works out everything but the name, so a client cannot misstate it.

    Attributes:
        id: Identifies the file in the storage.
        name: The file's name on the person's device.
        size: Its length in bytes.
        type: Its media type, such as `application/pdf`.
        sha256: The hash of its bytes, in hexadecimal.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    id: str = Field(pattern=ID_PATTERN)
    name: str = Field(min_length=1, max_length=MAX_NAME_LENGTH)
    size: int = Field(ge=1)
    type: str
    sha256: str = Field(pattern=SHA256_PATTERN)


_OFFICE = "application/vnd.openxmlformats-officedocument"
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument"

# Python's own table differs between versions and machines. These are part of a schema, and of
# stored answers, so an entry can be neither added nor changed.
_MEDIA_TYPES = {
    "csv": "text/csv",
    "doc": "application/msword",
    "docx": f"{_OFFICE}.wordprocessingml.document",
    "gif": "image/gif",
    "heic": "image/heic",
    "jpeg": "image/jpeg",
    "jpg": "image/jpeg",
    "json": "application/json",
    "mov": "video/quicktime",
    "mp3": "audio/mpeg",
    "mp4": "video/mp4",
    "odp": f"{_OPEN_DOCUMENT}.presentation",
    "ods": f"{_OPEN_DOCUMENT}.spreadsheet",
    "odt": f"{_OPEN_DOCUMENT}.text",
    "pdf": "application/pdf",
    "png": "image/png",
    "ppt": "application/vnd.ms-powerpoint",
    "pptx": f"{_OFFICE}.presentationml.presentation",
    "rtf": "application/rtf",
    "tif": "image/tiff",
    "tiff": "image/tiff",
    "txt": "text/plain",
    "webp": "image/webp",
    "xls": "application/vnd.ms-excel",
    "xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    "xml": "application/xml",
    "zip": "application/zip",
}


def is_extension(text: str) -> bool:
    return text.isascii() and text.isalnum() and len(text) <= 16


def media_type(extension: str) -> str:
    """The media type for a file extension. An unknown one gets a private type, as in RFC 6838."""
    if not is_extension(extension):
        return "application/octet-stream"
    return _MEDIA_TYPES.get(extension.lower(), f"application/x.{extension.lower()}")


def extensions_of(type: str) -> list[str]:
    """The file extensions that `media_type` maps to this type."""
    known = [extension for extension, each in _MEDIA_TYPES.items() if each == type]
    return known or [type.removeprefix("application/x.")]
