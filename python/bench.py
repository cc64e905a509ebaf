"""Times the Python package against the program.

    python python/bench.py target/release/sos

It solves a million seeded 4x4 positions with 6 empty cells, and prints the best of three CPU times.
"""

import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import sos_solver as sos

POSITION_COUNT = 1_000_000


def generate_boards() -> list[str]:
    rng, boards = random.Random(1), []
    for _ in range(POSITION_COUNT):
        squares = ["."] * 6 + rng.choices("SO", k=10)
        rng.shuffle(squares)
        boards.append("/".join("".join(squares[start : start + 4]) for start in range(0, 16, 4)))
    return boards


def get_cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def time_call(call: Callable[[], object]) -> float:
    start = get_cpu_seconds()
    call()
    return get_cpu_seconds() - start


def main() -> None:
    boards = generate_boards()
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "boards.csv"
        path.write_text("\n".join(["board", *boards]))
        command = [sys.argv[1], "solve", "--file", str(path), "--format", "csv"]
        calls: dict[str, Callable[[], object]] = {
            "sos solve --file": lambda: subprocess.run(
                command, stdout=subprocess.DEVNULL, check=True
            ),
            "solve_many": lambda: sos.solve_many(boards),
            "solve in a loop": lambda: [sos.solve(board) for board in boards],
        }
        for name, call in calls.items():
            seconds = min(time_call(call) for _ in range(3))
            print(f"{name:18}{seconds / POSITION_COUNT * 1e6:6.2f} microseconds a position")


if __name__ == "__main__":
    main()
