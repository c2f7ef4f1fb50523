"""Makes and replays a machine's goldens, and finds what a change to the machine would lose.

Goldens are the recorded cases that `trax-sm export` writes, and that both engines must reproduce.
docs/export.md describes them. Nothing here needs the solver.

- Making goldens: start at `walk`, which explores a machine from its samples. `tours` covers its
  journeys, with answers that the package `answers` makes up. `warnings` says what no case reached.
- Reading them: `cases` has the files' formats, `outcomes` runs one case, and `replay` runs them
  all.
- Comparing two versions: `history` reopens the snapshots of earlier exports, `losses` and
  `narrowing` compare a journey's questions, and `repricing` compares formulas.
"""
