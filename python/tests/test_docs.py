"""The examples of `docs/python.md` and of the package's docstring."""

import doctest
import re
from pathlib import Path

import pytest

import sos_solver


def test_worked_example(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    source = "\n".join(re.findall(r"```pycon\n(.*?)```", page, re.DOTALL))
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(source, {}, "python.md", None, None)
    results = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert results.attempted > 10
    assert results.failed == 0


def test_docstring_example() -> None:
    assert doctest.testmod(sos_solver) == (0, 2)
