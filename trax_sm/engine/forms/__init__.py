"""Converts between a trigger's input and the boxes that a person types into.

`fields` sees a schema as questions. `parsing` reads the boxes, `formatting` fills them, and
`descriptions` and `summaries` say what a page should show. docs/ir-forms.md is the specification.
"""
