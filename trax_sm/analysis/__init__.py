"""Reasons about definitions with the Z3 solver: the checks of machines, and the base of all proofs.

Each subpackage builds on those before it:

- `logic`: formulas over booleans and numbers, and the solver that decides them.
- `symbolic`: the IR's expressions and schemas, written as such formulas.
- `examples`: turns a solution into JSON values, and tries them on the real engine.
- `machines`: the checks that `trax-sm check` runs on a machine. Start there, at `check_machine`.

`findings` holds what a check reports. The proofs of commit systems, in `commits.proofs`, build on
everything here but `machines`. Z3 is loaded by the first question that needs it, never by an
import.
"""
