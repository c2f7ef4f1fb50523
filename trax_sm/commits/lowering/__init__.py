"""Lowers an author's classes and functions to the plain data of `commits.model`. It does no I/O.

`builder.lower` calls one module for each kind of declaration: `shapes` for the classes,
`conditions` for the functions that pick records out, `bodies` for what a rule does, and `frozen`
for the values that may not change. Python is turned into expressions by the same translator that
machines use, in `authoring.translation`. Whatever cannot be lowered raises DefinitionError.
"""
