"""The checks of a commit system, one in each module.

Each has a function `check` that yields findings, and a section of the same name in docs/proofs.md.
`isolation` runs first and alone. To add another, list it in `proofs.CHECKS`.
"""
