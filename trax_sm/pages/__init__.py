"""Serves any journey as a complete website, rendered on the server. Start with `Pages`."""

from importlib.util import find_spec

if find_spec("jinja2") is None:
    raise ImportError("Pages need Jinja: pip install 'trax-sm[pages]'", name="jinja2")

from trax_sm.pages.endpoints import Pages

__all__ = ["Pages"]
