"""Runs effects, such as charging a card, so that exactly one outcome is recorded for each.

`claims.py` has the leases and attempts. `sending.py` uses them for a draft's effect, and `once.py`
for any other action.
"""
