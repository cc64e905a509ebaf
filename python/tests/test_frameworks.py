"""The PettingZoo environment and the OpenSpiel game."""

import pickle
from functools import partial
from typing import Any

import pyspiel
import pytest
from open_spiel.python.algorithms.minimax import alpha_beta_search
from pettingzoo.test import api_test, render_test, seed_test

import sos_solver as sos
import sos_solver.openspiel
from sos_solver.pettingzoo import env

CONFIGURATIONS: list[dict[str, Any]] = [
    {"board": "4x4"},
    {"board": "3x5", "rules": "simple"},
    {"board": "S.../.#../....", "rules": "reverse", "diagonals": False, "players": 3},
]

RULE_SETS: list[dict[str, Any]] = [
    *({"rules": name} for name in ("general", "simple", "reverse", "misere")),
    *({"rules": name, "bonus": False} for name in ("general", "reverse")),
]


# PettingZoo only exempts its own board games from these two pieces of advice.
@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy|space for each agent probably)")
@pytest.mark.parametrize("options", CONFIGURATIONS)
def test_pettingzoo_conformance(options: dict[str, Any]) -> None:
    api_test(env(**options), num_cycles=100)
    seed_test(partial(env, **options), num_cycles=20)
    render_test(partial(env, **options))


def test_pettingzoo_rewards_add_up_to_the_margin() -> None:
    environment = env("S.S.S")
    environment.reset()
    with pytest.raises(ValueError, match="not empty"):
        environment.step(0)
    actions, returns = [3, 7], {"player_0": 0.0, "player_1": 0.0}
    for agent in environment.agent_iter():
        _, reward, is_over, *_ = environment.last()
        returns[agent] += reward
        assert is_over or agent == "player_0", "a point earns the bonus move"
        environment.step(None if is_over else actions.pop(0))
    assert returns == {"player_0": 2, "player_1": -2}


@pytest.mark.parametrize("options", CONFIGURATIONS)
def test_openspiel_conformance(options: dict[str, Any]) -> None:
    game = pyspiel.load_game("sos", options)
    pyspiel.random_sim_test(game, num_sims=5, serialize=True, verbose=False)
    assert str(pickle.loads(pickle.dumps(game)).new_initial_state()) == str(
        game.new_initial_state()
    )


@pytest.mark.parametrize("rules", RULE_SETS)
@pytest.mark.parametrize("board", ["1x5", "S.S.S", "S.S..S", "S..S", "S.S/.../SO.", "...S..."])
def test_openspiel_alpha_beta_agrees_with_the_solver(board: str, rules: dict[str, Any]) -> None:
    game = pyspiel.load_game("sos", {"board": board, **rules})
    assert isinstance(game, sos_solver.openspiel.SosGame)
    value, action = alpha_beta_search(game)
    analysis = sos.analyze(board, **rules)
    assert value == analysis.value
    assert game.new_initial_state().action_to_string(action) in analysis.best_moves
