"""Runs the command line, as `python -m trax_sm`."""

from trax_sm.cli import main

main()
