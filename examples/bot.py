"""An SOS bot that completes the most lines it can, or the fewest where they are bad."""

import random
import sys

game = dict(word.split("=") for word in input().split()[1:])
sign = 1 if game["rules"] in ("general", "simple") else -1
steps = [(0, 1), (1, 0), (1, 1), (1, -1)][: 4 if game["diagonals"] == "true" else 2]
wraps = game.get("wrap") == "true"
random.seed(int(game["seed"]))
print("ready", flush=True)


def locate(index: int, length: int) -> int:
    """Return the row or column at the index, counted from 1, on a side that may wrap round."""
    return (index - 1) % length + 1 if wraps and length >= 3 else index


def gain(grid: dict[tuple[int, int], str], row: int, col: int, letter: str) -> int:
    """Return the points for writing the letter in the cell."""
    lines, (height, width) = 0, max(grid)
    for down, right in steps:
        cells = [(row + k * down, col + k * right) for k in range(-2, 3)]
        ray = [grid.get((locate(r, height), locate(c, width)), "#") for r, c in cells]
        ray[2] = letter
        lines += sum("".join(ray[start : start + 3]) == "SOS" for start in range(3))
    return sign * lines


for request in sys.stdin:
    rows = dict(word.split("=") for word in request.split()[1:])["board"].split("/")
    grid = {(r, c): x for r, row in enumerate(rows, 1) for c, x in enumerate(row, 1)}
    moves = [(r, c, letter) for r, c in grid if grid[r, c] == "." for letter in "SO"]
    random.shuffle(moves)
    gains = [gain(grid, *move) for move in moves]
    r, c, letter = moves[gains.index(max(gains))]
    print(f"{letter}@r{r}c{c}", flush=True)
