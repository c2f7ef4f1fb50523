"""Makes up answers for a journey, so that its goldens and its checks need no samples.

It searches by trial and error, with no solver and no randomness, so every export finds the same
answers. Start at `scenarios`, which finds answers that bring about a goal.

- `dependencies` picks the few fields that bear on the goal.
- `values` suggests values for those fields, and `distance` scores how nearly they meet the goal.
- `search` changes one value at a time, going on from the best score so far.
- `mistakes` makes wrong inputs from a right one.
"""
