"""Checks and rewrites that `build()` applies to the whole IR, after the declarations."""
