"""The actions, observations and returns that the PettingZoo and OpenSpiel adapters share."""

from functools import cache

import numpy as np
import numpy.typing as npt

from ._native import Game, Position

_PLANE_SYMBOLS = np.array(list(".SO#"))


class ActionCodec:
    """Numbers the moves of a grid: action `2 * (row * cols + col)` writes S, and the next one O."""

    def __init__(self, rows: int, cols: int) -> None:
        self._moves = Position(f"{rows}x{cols}").moves()
        self._actions = {move: action for action, move in enumerate(self._moves)}

    def __len__(self) -> int:
        return len(self._moves)

    def get_move(self, action: int) -> str:
        if not 0 <= action < len(self):
            raise ValueError(f"action {action} is not in the range 0 to {len(self) - 1}")
        return self._moves[action]

    def list_legal_actions(self, game: Game) -> list[int]:
        return [self._actions[move] for move in game.moves()]


_create_codec = cache(ActionCodec)


def get_codec(position: Position) -> ActionCodec:
    return _create_codec(position.rows, position.cols)


def encode_squares(position: Position) -> npt.NDArray[np.bool_]:
    """Returns the one-hot planes empty, S, O and blocked, in the shape (rows, cols, 4)."""
    squares = np.array([list(row) for row in position.squares])
    planes: npt.NDArray[np.bool_] = squares[:, :, np.newaxis] == _PLANE_SYMBOLS
    return planes


def get_max_score(position: Position) -> int:
    """Returns a bound on any absolute score: each cell is the middle of at most four lines."""
    return 4 * position.rows * position.cols


def compute_margins(game: Game) -> list[float]:
    """Returns each seat's score minus the mean of the others' scores. They add up to zero."""
    scores = game.scores
    return [score - (sum(scores) - score) / (len(scores) - 1) for score in scores]


def format_game(game: Game) -> str:
    """Returns the board, the scores and the seat to move, which together determine the future."""
    return "\n".join([*game.position.squares, f"scores {game.scores}, to move {game.to_move}"])
