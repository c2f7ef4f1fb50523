"""Runs storage operations on SQLite or Postgres, sync or async. Start reading at `steps.py`.

This package knows nothing of machines or drafts.
"""
