"""SOS as the OpenSpiel game `sos`. It needs the extra `sos-solver[openspiel]`.

Importing this module registers the game: `pyspiel.load_game("sos(board=1x7,rules=simple)")`.
"""

import copy
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.observation import IIGObserverForPublicInfoGame

from ._encoding import compute_margins, encode_squares, format_game, get_codec, get_max_score
from ._native import Game

_DEFAULT_PARAMETERS: dict[str, Any] = {
    "board": "4x4",
    "rules": "general",
    "bonus": True,
    "diagonals": True,
    "wrap": False,
    "players": 2,
}

_GAME_TYPE = pyspiel.GameType(
    short_name="sos",
    long_name="SOS",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.DETERMINISTIC,
    information=pyspiel.GameType.Information.PERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=6,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_DEFAULT_PARAMETERS,
)


class SosGame(pyspiel.Game):
    """A player's return is its final margin, so with two players the minimax value is ours."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        game = Game(**_DEFAULT_PARAMETERS | (params or {}))
        info = pyspiel.GameInfo(
            num_distinct_actions=len(get_codec(game.position)),
            max_chance_outcomes=0,
            num_players=len(game.scores),
            min_utility=-get_max_score(game.position),
            max_utility=get_max_score(game.position),
            utility_sum=0.0,
            max_game_length=len(game.moves()) // 2,
        )
        super().__init__(_GAME_TYPE, info, params or {})
        self._start = game

    def __reduce__(self) -> tuple[type["SosGame"], tuple[dict[str, Any]]]:
        return SosGame, (self.get_parameters(),)

    def new_initial_state(self) -> "SosState":
        return SosState(self, copy.copy(self._start))

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Any:
        if iig_obs_type is None or (iig_obs_type.public_info and not iig_obs_type.perfect_recall):
            return BoardObserver(self._start, params)
        return IIGObserverForPublicInfoGame(iig_obs_type, params)


class SosState(pyspiel.State):
    """`game` is the `sos_solver.Game` so far, whose `position` the solver accepts."""

    def __init__(self, spiel_game: SosGame, game: Game) -> None:
        super().__init__(spiel_game)
        self.game = game

    def current_player(self) -> int:
        seat = self.game.to_move
        return int(pyspiel.PlayerId.TERMINAL) if seat is None else seat

    def _legal_actions(self, player: int) -> list[int]:
        return get_codec(self.game.position).list_legal_actions(self.game)

    def _apply_action(self, action: int) -> None:
        self.game.play(get_codec(self.game.position).get_move(action))

    def _action_to_string(self, player: int, action: int) -> str:
        return get_codec(self.game.position).get_move(action)

    def is_terminal(self) -> bool:
        return self.game.to_move is None

    def returns(self) -> list[float]:
        return compute_margins(self.game) if self.is_terminal() else [0.0] * self.num_players()

    def __str__(self) -> str:
        return format_game(self.game)


class BoardObserver:
    """Observes the planes empty, S, O and blocked, the scores, and the seat to move (one-hot)."""

    def __init__(self, start: Game, params: Any) -> None:
        if params:
            raise ValueError(f"the observer takes no parameters, but got {params}")
        seat_count, planes = len(start.scores), encode_squares(start.position)
        self.tensor = np.zeros(planes.size + 2 * seat_count, np.float32)
        board, scores, to_move = np.split(self.tensor, [planes.size, planes.size + seat_count])
        self.dict = {"board": board.reshape(planes.shape), "scores": scores, "to_move": to_move}

    def set_from(self, state: SosState, player: int) -> None:
        self.dict["board"][:] = encode_squares(state.game.position)
        self.dict["scores"][:] = state.game.scores
        self.dict["to_move"][:] = [
            seat == state.game.to_move for seat in range(state.num_players())
        ]

    def string_from(self, state: SosState, player: int) -> str:
        return str(state)


pyspiel.register_game(_GAME_TYPE, SosGame)
