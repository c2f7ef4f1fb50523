"""The API with which an author declares a machine.

A builder only records a declaration and the line that made it. `MachineBuilder.build` then calls
each declaration's `lower` method, which turns it into its part of the IR.
"""
