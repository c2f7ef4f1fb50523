"""Writes the IR's expressions and schemas as formulas, for both machines and commit systems.

Start at `values`, which says how a JSON value is represented, and then read
`expressions.translate`.

- Values: `values` has the base class and scalars, `arrays` and `objects` have the containers that
  operators build, and `constants` makes a value from JSON.
- Operators: `expressions` has the table of them all. Their meanings are in `comparisons`,
  `numbers`, `texts`, `dates` and `containers`, and each gives an `evaluation`.
- Schemas: `schemas` says when a value is valid, with `keywords` for the tests of a single value.

The translation is sound: for every run of the engine, some solution gives each term the value that
it had in that run. So if no solution exists, no such run does. Whatever is not expressed exactly
becomes a Symbol, whose law states only what is always true. tests/analysis/test_soundness.py
compares the translation with the engine on random expressions.
"""
