"""The decorators, markers and functions that an author writes in models and rules.

Each also works as plain Python, so a model can be used with pydantic alone. A new marker such as
`Money` is declared in `field_types`, and becomes schema keywords in `field_schemas.constraints`.
"""
