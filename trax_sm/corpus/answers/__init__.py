"""Makes up answers for a journey, so that its goldens and its checks need no samples.

It searches by trial and error, with no solver and no randomness, so every export finds the same.
"""
