"""Uploaded files: what they are, where their bytes go, and their rows. It reads no draft."""
