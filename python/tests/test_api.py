"""The functions and classes of `sos_solver`."""

import copy
import csv
import itertools
import pickle
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import sos_solver as sos

DATA_DIRECTORY = Path(__file__).parents[2] / "tests" / "data"


def list_svg_texts(svg: str | None) -> list[str]:
    assert svg is not None
    return [text.text or "" for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_solve_gives_the_value_and_a_best_move() -> None:
    solution = sos.solve("S.S..S", threads=2)
    assert (solution.value, solution.lower, solution.upper) == (1, 1, 1)
    assert (solution.best_move, solution.source) == ("S@r1c2", "search")
    assert sos.solve(sos.Position("S.S.S"), bonus=False).value == 0
    assert sos.solve("S..S", rules="simple").value == -1
    assert sos.solve("1x7", score=(2, 3))["outcome"] == "draw"


def test_wrap_joins_the_edges() -> None:
    assert [sos.solve("3x3", wrap=wrap).value for wrap in (False, True, False)] == [0, 7, 0]
    assert sos.solve("3x3", wrap=True)["wrap"] is True
    game = pickle.loads(pickle.dumps(sos.Game("OS...", wrap=True)))
    assert game.play("S@r1c5") == 1
    assert game._repr_svg_().count("<line ") == 2


def test_solve_does_not_depend_on_earlier_calls() -> None:
    first, second = (sos.solve("3x4", book=False, threads=1) for _ in range(2))
    assert first.nodes == second.nodes > 0


@pytest.mark.parametrize("budget", [{"nodes": 1e3}, {"nodes": "50k"}, {"time": 0.05}])
def test_exhausted_budget_leaves_bounds(budget: dict[str, float]) -> None:
    solution = sos.solve("9x9", **budget)
    assert solution.value is None
    assert solution.lower < solution.upper
    assert solution["status"] == "bounded"


def test_solve_many_reproduces_the_reference_values() -> None:
    with (DATA_DIRECTORY / "positions.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["board"].count(".") <= 12]
    assert len(rows) > 500

    def get_rules(row: dict[str, str]) -> tuple[str, bool, bool]:
        return row["rules"], row["bonus"] == "true", row["diagonals"] == "true"

    for (rules, bonus, diagonals), group in itertools.groupby(
        sorted(rows, key=get_rules), get_rules
    ):
        expected = {row["board"]: int(row["value"]) for row in group}
        solutions = sos.solve_many(expected, rules=rules, bonus=bonus, diagonals=diagonals)
        assert [solution.value for solution in solutions] == list(expected.values())


def test_rows_load_into_pandas_and_its_cells_are_valid_options() -> None:
    frame = pd.DataFrame(sos.solve_many(["1x7", "S..S"], bonus=False))
    assert list(frame.columns[:4]) == ["board", "rows", "cols", "rules"]
    row = frame.iloc[1]
    again = sos.solve(row["board"], rules=row["rules"], bonus=row["bonus"], threads=np.int64(1))
    assert (again.value, again["bonus"]) == (row["value"], False)


def test_analysis_has_a_row_for_each_move() -> None:
    analysis = sos.analyze("1x7")
    assert (analysis.value, analysis.best_moves, len(analysis)) == (1, ["S@r1c4"], 14)
    values = pd.DataFrame(analysis).set_index("move")["value"]
    assert (values["S@r1c4"], values.sum()) == (1, 1)
    assert list_svg_texts(analysis._repr_svg_()).count("+1") == 1


def test_estimate_is_the_same_on_any_thread_count() -> None:
    frames = [
        pd.DataFrame(sos.estimate("5x5", player=["random", "engine:100"], games=20, threads=count))
        for count in (1, 2)
    ]
    assert list(frames[0]["player"]) == ["random", "engine:100"]
    assert list(frames[0]["games"]) == [20, 20]
    pd.testing.assert_frame_equal(*(frame.drop(columns="seconds") for frame in frames))


def test_sweep_returns_its_own_rows_and_saves_them(tmp_path: Path) -> None:
    sos.sweep("3x3", estimates=False, out=tmp_path)
    results = sos.sweep(rows=1, cols=range(6, 8), player="random", games=50, out=tmp_path)
    assert [(row["board"], row["value"]) for row in results.exact] == [("1x6", 0), ("1x7", 1)]
    assert [row["games"] for row in results.estimates] == [50, 50]
    assert "+1" in list_svg_texts(results._repr_svg_())
    assert "General rules" in str(results)
    assert len(sos.read_results(tmp_path).exact) == 3
    only_estimates = sos.read_results(tmp_path / "estimates.csv")
    assert (only_estimates.exact, only_estimates.estimates) == ([], results.estimates)


def test_position_is_an_immutable_value() -> None:
    start = sos.Position("2x3")
    position = start.play("s@R1C2")
    assert (start.squares, position.squares) == (["...", "..."], [".S.", "..."])
    assert (position.rows, position.cols, len(position.moves())) == (2, 3, 10)
    assert {position, pickle.loads(pickle.dumps(position))} == {sos.Position(".S./...")}
    assert list_svg_texts(position._repr_svg_()).count("S") == 1


def test_game_keeps_the_scores_and_the_bonus_move() -> None:
    game = sos.Game("S.S.S")
    assert (game.play("O@r1c2"), game.to_move, game.winners) == (1, 0, None)
    for clone in (copy.deepcopy(game), pickle.loads(pickle.dumps(game))):
        clone.play("O@r1c4")
        assert (clone.scores, clone.winners, clone.moves()) == ([2, 0], [0], [])
    assert (game.undo(), game.undo(), game.history) == ("O@r1c2", None, [])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sos.solve("S../.X./..."), "'X' at r2c2"),
        (lambda: sos.solve("40x40"), "at most 1024 cells"),
        (lambda: sos.solve("SOS..", rules="simple"), "the game is over"),
        (lambda: sos.solve("3x3", rules="chess"), "general, simple, reverse or misere"),
        (lambda: sos.solve("3x3", threads=0), "--threads"),
        (lambda: sos.solve("3x3", time=-1), "--time"),
        (lambda: sos.solve("3x3", nodes=float("nan")), "--nodes"),
        (lambda: sos.solve("3x3", memory="1PiB"), "is more than"),
        (lambda: sos.solve("3x3", rules="simple", score=(1, 0)), "--score cannot be used"),
        (lambda: sos.solve("3x3", colour="red"), "--colour"),
        (lambda: sos.solve_many(["3x3", "0x5"]), r"boards\[1\]"),
        (lambda: sos.analyze("SOS", rules="misere"), "the game is over"),
        (lambda: sos.estimate("3x3", games=0), "--games"),
        (lambda: sos.estimate("3x3", player="nobody"), "--player"),
        (lambda: sos.sweep(rows=itertools.count(1)), "at most 1024 items"),
        (lambda: sos.read_results("no such directory"), "no such directory"),
        (lambda: sos.Position("3x3").play("S@r4c1"), "r4c1"),
        (lambda: sos.Game("3x3", players=7), "--players"),
        (lambda: sos.Game("S..").play("O@r1c1"), "not empty"),
    ],
)
def test_invalid_input_raises_value_error(call: Callable[[], object], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        call()


def test_wrong_types_raise_type_error() -> None:
    with pytest.raises(TypeError, match="not int"):
        sos.solve(4)
    with pytest.raises(TypeError, match="not one str"):
        sos.solve_many("4x4")
