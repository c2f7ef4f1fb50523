"""Reads pydantic models: their fields, the fields' static types, and what must be refused.

A new field type starts here. Give it a static type in `types` and `annotations`, and a way back
from JSON in `instances`. Its schema belongs in `field_schemas.writer`.
"""
