"""The IR: the JSON document that describes a machine, and that both engines run.

`document`, `schemas` and `expressions` give its shape. `loading` reads one, `expansion` writes out
its shared parts, and `checks` decides whether it is valid. docs/ir.md is the specification.
"""
