"""Writes an IR out as text: as JSON that is easy to review, as TypeScript, and as a diagram."""
