"""Reads the author's source code: syntax trees, outer names, and locations for errors."""
