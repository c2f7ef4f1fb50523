"""Examines uploaded files, stores their bytes, and reads their rows. It knows nothing of drafts."""
