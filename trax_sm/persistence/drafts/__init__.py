"""Stored drafts: a pure function decides a change, and one operation applies it.

`rows` reads a draft, `changes` and `steps` decide, `applying` writes, and `writing` repeats the
three until a change lands.
"""
