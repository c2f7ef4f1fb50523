"""Turns an author's pydantic models and Python functions into an IR.

A part may import only those that are listed before it:

- `source` finds the author's source code, and the lines that errors point at.
- `vocabulary` holds what an author writes in models and rules: `derived`, `Money`, `today`.
- `models` reads a pydantic model's fields, and gives each a static type.
- `field_schemas` writes the JSON schema of one field.
- `translation` turns a Python function into an expression.
- `model_schemas` writes the schema of a whole model, with its formulas and invariants.
- `passes` check or rewrite a whole IR, once every declaration is in it.
- `languages` reads and writes gettext catalogues.
- `builders` holds `MachineBuilder` and the builders that it hands out. Start reading there.
"""
