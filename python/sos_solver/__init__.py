"""Exact values and estimates for the pencil game SOS.

>>> import sos_solver as sos
>>> sos.solve("S.S..S").best_move
'S@r1c2'

Keyword arguments are the options of the `sos` command of the same name, and rows have the columns
of its CSV output. `sos_solver.pettingzoo` and `sos_solver.openspiel` need those optional extras.
"""

from ._native import (
    Analysis,
    Game,
    Position,
    Results,
    Solution,
    __version__,
    analyze,
    estimate,
    read_results,
    solve,
    solve_many,
    sweep,
)

__all__ = [
    "Analysis",
    "Game",
    "Position",
    "Results",
    "Solution",
    "__version__",
    "analyze",
    "estimate",
    "read_results",
    "solve",
    "solve_many",
    "sweep",
]
