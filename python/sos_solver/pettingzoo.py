"""SOS as a PettingZoo AEC environment. It needs the extra `sos-solver[pettingzoo]`."""

from typing import Any, ClassVar

import numpy as np
import numpy.typing as npt
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from ._encoding import compute_margins, encode_squares, format_game, get_codec, get_max_score
from ._native import Game, Position


class SosEnv(AECEnv):
    """A game between `player_0`, `player_1` and so on. An agent that scores may move again.

    An observation has the shape (rows, cols, 4 + players). Its planes are empty, S, O and blocked,
    then one constant plane for each score, starting with the observer's. Rewards are the changes in
    an agent's margin, so with two agents a return is on the scale of the solver's values.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "sos_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(
        self, board: str | Position = "4x4", render_mode: str | None = None, **options: Any
    ) -> None:
        """`options` are those of `Game`: `rules`, `bonus`, `diagonals`, `wrap` and `players`."""
        super().__init__()
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"render_mode must be 'ansi', 'human' or None, not {render_mode!r}")
        self.render_mode = render_mode
        self.game = Game(board, **options)
        if self.game.to_move is None:
            raise ValueError(f"the game is over: {board} has no empty cell")
        start, seat_count = self.game.position, len(self.game.scores)
        self._codec = get_codec(start)
        self.possible_agents = [f"player_{seat}" for seat in range(seat_count)]
        limit, shape = get_max_score(start), (start.rows, start.cols, 4 + seat_count)
        self.action_spaces = {
            agent: spaces.Discrete(len(self._codec)) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-limit, limit, shape, np.float32),
                action_mask=spaces.Box(0, 1, (len(self._codec),), np.int8),
            )
            for agent in self.possible_agents
        }

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Returns to the starting position. The game is deterministic, so `seed` is unused."""
        while self.game.undo():
            pass
        self.agents = self.possible_agents.copy()
        self.agent_selection = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> dict[str, npt.NDArray[Any]]:
        seat, squares = self.possible_agents.index(agent), encode_squares(self.game.position)
        scores = np.roll(self.game.scores, -seat)
        score_planes = np.broadcast_to(scores, (*squares.shape[:2], len(scores)))
        action_mask = np.zeros(len(self._codec), np.int8)
        if self.game.to_move == seat:
            action_mask[self._codec.list_legal_actions(self.game)] = 1
        observation = np.concatenate([squares, score_planes], axis=2, dtype=np.float32)
        return {"observation": observation, "action_mask": action_mask}

    def step(self, action: int | None) -> None:
        """Plays `action`. An illegal one raises `ValueError` and changes nothing."""
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{agent} is to move, so its action cannot be None")
        margins = compute_margins(self.game)
        self.game.play(self._codec.get_move(action))
        changes = np.subtract(compute_margins(self.game), margins).tolist()
        self.rewards = dict(zip(self.possible_agents, changes, strict=True))
        self._cumulative_rewards[agent] = 0.0
        self._accumulate_rewards()
        if self.game.to_move is None:
            self.terminations = dict.fromkeys(self.agents, True)
        else:
            self.agent_selection = self.possible_agents[self.game.to_move]
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(format_game(self.game))
        return format_game(self.game) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """Does nothing: the environment holds no resources."""


raw_env = SosEnv


def env(board: str | Position = "4x4", **options: Any) -> AECEnv:
    """Returns a `SosEnv` that rejects calls before `reset`."""
    return OrderEnforcingWrapper(SosEnv(board, **options))
