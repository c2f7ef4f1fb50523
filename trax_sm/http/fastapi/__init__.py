"""The adapter that serves our framework-free views on FastAPI."""

from importlib.util import find_spec

if find_spec("fastapi") is None:
    raise ImportError("The router needs FastAPI: pip install 'trax-sm[http]'", name="fastapi")

from trax_sm.http.fastapi.router import drafts_router, router_for

__all__ = ["drafts_router", "router_for"]
