"""Gettext catalogues: what goes into them, and the locales that are made from them.

`catalogues` and `locales` import Babel, so they are imported only when they are needed.
"""
