"""Runs a commit system on a store.

Whatever needs the database is an operation: a generator that yields queries and does no I/O itself.
Start at `commands.py` and `queries.py`, which have the operations behind each call on the books,
and then read `cascade.py`, which runs one transaction.
"""
