"""Writes the JSON schema of one field, from its annotation and its constraints."""
