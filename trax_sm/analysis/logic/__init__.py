"""Formulas over booleans and numbers, and the solver that decides them. Nothing here knows the IR.

`terms` builds formulas, and `solver.solve` asks Z3 whether one can be true. Z3 is never given a
quantifier, since it is slow and erratic with them. Instead, each unknown function carries a *law*,
and `facts` states that law for just the applications that a question contains. `aggregates` uses
this to search and sum lists of any length.

Only true facts are ever added. So leaving some out can lose a proof, but cannot make a false one.
"""
