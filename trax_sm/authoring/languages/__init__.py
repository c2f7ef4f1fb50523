"""Reads and writes gettext catalogues, and makes from them the locales that the engines use.

`catalogues` and `locales` import Babel, which is optional, so import them only where it is needed.
"""
