"""Reads and changes stored drafts.

Every call follows one path. `rows.py` loads the draft, a pure function built on `steps.py` and
`changes.py` decides on a `DraftChange`, and `applying.py` writes that as one compare-and-swap.
`writing.py` repeats those three if another writer came first.
"""
