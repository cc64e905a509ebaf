from collections.abc import Callable, Iterable, Iterator, Mapping
from os import PathLike
from typing import Any, Literal, Self, TypeAlias, TypedDict, Unpack, final, type_check_only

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
__version__: str

_Board: TypeAlias = str | Position
_Path: TypeAlias = str | PathLike[str]
_Row: TypeAlias = dict[str, Any]
_Variant: TypeAlias = Literal["general", "simple", "reverse", "misere"] | str
_Progress: TypeAlias = Callable[[dict[str, int]], object] | None

@type_check_only
class _RuleSwitches(TypedDict, total=False):
    bonus: bool
    diagonals: bool
    wrap: bool

@type_check_only
class _RuleOptions(_RuleSwitches, total=False):
    rules: _Variant

@type_check_only
class _GameOptions(_RuleOptions, total=False):
    players: int

@type_check_only
class _ResourceOptions(TypedDict, total=False):
    threads: int | None
    memory: int | str | None

@type_check_only
class _SearchOptions(_ResourceOptions, total=False):
    nodes: float | str | None
    time: float | str | None
    book: bool | _Path | None

@type_check_only
class _SolveOptions(_RuleOptions, _SearchOptions, total=False):
    score: tuple[int, int] | str | None

@type_check_only
class _AnalyzeOptions(_SolveOptions, total=False):
    engine_nodes: float | str | None
    estimates: bool
    seed: int

@type_check_only
class _SelfPlayOptions(TypedDict, total=False):
    player: str | Iterable[str] | None
    ladder: bool
    games: float | str | None
    precision: float | None
    seed: int
    clock: float | str | None

@type_check_only
class _EstimateOptions(_GameOptions, _SelfPlayOptions, _ResourceOptions, total=False): ...

@type_check_only
class _SweepOptions(_RuleSwitches, _SearchOptions, _SelfPlayOptions, total=False):
    rows: int | str | Iterable[int] | None
    cols: int | str | Iterable[int] | None
    max_cells: int | None
    rules: _Variant | Iterable[_Variant]
    players: int
    exact: bool
    estimates: bool
    verify: bool
    certify_cells: int | None
    out: _Path
    checkpoint: _Path | None

@final
class Position:
    def __new__(cls, board: _Board) -> Self: ...
    @property
    def rows(self) -> int: ...
    @property
    def cols(self) -> int: ...
    @property
    def squares(self) -> list[str]: ...
    def moves(self) -> list[str]: ...
    def play(self, move: str) -> Position: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    def _repr_svg_(self) -> str: ...

@final
class Game:
    def __new__(cls, board: _Board, **options: Unpack[_GameOptions]) -> Self: ...
    @property
    def position(self) -> Position: ...
    @property
    def scores(self) -> list[int]: ...
    @property
    def to_move(self) -> int | None: ...
    @property
    def winners(self) -> list[int] | None: ...
    @property
    def history(self) -> list[str]: ...
    def moves(self) -> list[str]: ...
    def play(self, move: str) -> int: ...
    def undo(self) -> str | None: ...
    def __copy__(self) -> Game: ...
    def __deepcopy__(self, memo: object) -> Game: ...
    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]: ...
    def _repr_svg_(self) -> str: ...

@final
class Solution(Mapping[str, Any]):
    @property
    def value(self) -> int | None: ...
    @property
    def lower(self) -> int: ...
    @property
    def upper(self) -> int: ...
    @property
    def best_move(self) -> str | None: ...
    @property
    def nodes(self) -> int: ...
    @property
    def source(self) -> Literal["search", "book", "theorem"]: ...
    def get(self, key: str, default: Any = None, /) -> Any: ...
    def __getitem__(self, key: str, /) -> Any: ...
    def __iter__(self) -> Iterator[str]: ...
    def __len__(self) -> int: ...

@final
class Analysis:
    @property
    def value(self) -> int | None: ...
    @property
    def lower(self) -> int: ...
    @property
    def upper(self) -> int: ...
    @property
    def best_moves(self) -> list[str]: ...
    @property
    def moves(self) -> list[_Row]: ...
    def __getitem__(self, index: int, /) -> _Row: ...
    def __iter__(self) -> Iterator[_Row]: ...
    def __len__(self) -> int: ...
    def _repr_svg_(self) -> str: ...

@final
class Results:
    @property
    def exact(self) -> list[_Row]: ...
    @property
    def estimates(self) -> list[_Row]: ...
    def _repr_svg_(self) -> str | None: ...

def solve(
    board: _Board, *, progress: _Progress = None, **options: Unpack[_SolveOptions]
) -> Solution: ...
def solve_many(
    boards: Iterable[_Board], *, progress: _Progress = None, **options: Unpack[_SolveOptions]
) -> list[Solution]: ...
def analyze(
    board: _Board, *, progress: _Progress = None, **options: Unpack[_AnalyzeOptions]
) -> Analysis: ...
def estimate(
    board: _Board, *, progress: _Progress = None, **options: Unpack[_EstimateOptions]
) -> list[_Row]: ...
def sweep(*sizes: str, progress: _Progress = None, **options: Unpack[_SweepOptions]) -> Results: ...
def read_results(path: _Path) -> Results: ...
