"""Lists the pydantic settings of a model or a field that are supported, and refuses any other."""

from collections.abc import Mapping
from typing import Any

from pydantic.fields import FieldInfo

from trax_sm.ir.errors import DefinitionError

_HONOURED = {
    *("str_strip_whitespace", "str_to_lower", "str_to_upper", "str_min_length", "str_max_length"),
    *("alias_generator", "populate_by_name", "validate_by_name", "validate_default"),
    *("regex_engine", "title", "field_title_generator", "use_attribute_docstrings"),
}
# These change how instances behave in Python, and not which JSON is valid or what it means.
_FOR_PYTHON_ALONE = {
    *("frozen", "validate_assignment", "revalidate_instances", "from_attributes", "strict"),
    *("arbitrary_types_allowed", "ignored_types", "protected_namespaces", "defer_build"),
    *("loc_by_alias", "hide_input_in_errors", "validation_error_cause", "cache_strings"),
    *("serialize_by_alias", "polymorphic_serialization", "validate_return", "allow_inf_nan"),
    *("json_schema_extra", "json_schema_mode_override", "model_title_generator"),
    "json_schema_serialization_defaults_required",
    # No field has a type that these apply to.
    *("ser_json_timedelta", "ser_json_bytes", "val_json_bytes", "ser_json_inf_nan"),
}
_ONE_SPELLING = "Remove it. Each type has one spelling in JSON."
# Settings that may have just one value, each with that value and the remedy for any other.
_ONE_VALUE_ONLY: dict[str, tuple[object, str]] = {
    "extra": (
        "forbid",
        "Every object is closed, and parse_form leaves out what a form adds. "
        "Remove it, or hold the rest in a field of type dict[str, JsonValue].",
    ),
    "validate_by_alias": (True, "Remove it, or remove the aliases."),
    "coerce_numbers_to_str": (False, "Send the value as text."),
    "use_enum_values": (False, "Remove it, or use a Literal. The wire holds the value either way."),
    "json_encoders": ({}, _ONE_SPELLING),
    "ser_json_temporal": ("iso8601", _ONE_SPELLING),
    "url_preserve_empty_path": (False, _ONE_SPELLING),
}
_FIELD_SETTINGS = {
    *("annotation", "required", "default", "default_factory", "validate_default", "metadata"),
    *("alias", "alias_priority", "validation_alias", "serialization_alias", "discriminator"),
    *("title", "field_title_generator", "description", "examples", "json_schema_extra"),
    *("deprecated", "frozen", "repr", "init", "init_var", "kw_only"),
}
_UNKNOWN = "Remove it. State a rule in an @invariant instead."


def check_settings(config: Mapping[str, Any]) -> None:
    """Raises DefinitionError, with no location, for an unsupported `model_config` entry."""
    for name, value in config.items():
        honoured, remedy = _ONE_VALUE_ONLY.get(name, (None, _UNKNOWN))
        if name not in _HONOURED | _FOR_PYTHON_ALONE and value not in (None, honoured):
            problem = f"it sets {name}={value!r}, which the browser would not apply."
            raise DefinitionError(problem, remedy)


def check_field_settings(info: FieldInfo, name: str, wire: str) -> None:
    """Raises DefinitionError, with no location, for an unsupported `Field(...)` argument."""
    if (info.validation_alias or name) != wire:
        problem = "it has one name for reading and another for writing."
        raise DefinitionError(problem, 'Give it a single name, with Field(alias="...").')
    for setting in (
        key for key, value in info.__repr_args__() if value and key not in _FIELD_SETTINGS
    ):
        if setting in ("exclude", "exclude_if"):
            problem = "it is excluded, but a snapshot holds every field."
            raise DefinitionError(problem, "Remove exclude, or keep the value elsewhere.")
        raise DefinitionError(f"it sets {setting}, which the browser would not apply.", _UNKNOWN)
