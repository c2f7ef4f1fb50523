"""Exactly-once effects: their claims, the attempts at them, and their outcomes."""
