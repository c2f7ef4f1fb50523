"""Finds JSON values that make a claim true, and confirms them on the real engine.

Start at `decider`, which looks for either a proof or an example. `sketches` reads JSON out of the
solver's solution, and `shrinking` makes an example as plain as it can be.
"""
