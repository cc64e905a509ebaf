"""Long calls release the GIL, report progress and stop on Ctrl-C."""

import signal
import threading
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pytest

import sos_solver as sos

# None of these calls ends by itself within an hour.
LONG_CALLS = {
    "solve": partial(sos.solve, "9x9"),
    "solve_many": partial(sos.solve_many, ["1x7", "9x9"]),
    "analyze": partial(sos.analyze, "9x9", time="1h", estimates=False),
    "estimate": partial(sos.estimate, "9x9", player="engine:1000", games=1e7),
    "sweep": partial(sos.sweep, "1x7", "9x9", time="1h", estimates=False, out="sweep"),
}


@pytest.fixture(autouse=True)
def change_to_temporary_directory(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def install_sigint_handler() -> Iterator[None]:
    """Python installs none if SIGINT is ignored, as it is in a background job of a shell."""
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous_handler)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("call", LONG_CALLS.values(), ids=list(LONG_CALLS))
def test_sigint_from_another_thread_stops_the_call(
    call: Callable[..., object], threads: int
) -> None:
    has_progress = threading.Event()

    def send_sigint() -> None:
        has_progress.wait()
        signal.raise_signal(signal.SIGINT)

    # The thread only gets to run if the call releases the GIL.
    threading.Thread(target=send_sigint, daemon=True).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        call(threads=threads, progress=lambda _: has_progress.set())
    assert caught.value.partial_result is not None


def test_exception_in_the_callback_stops_the_call_and_keeps_finished_rows() -> None:
    def stop(progress: dict[str, int]) -> None:
        raise TimeoutError(progress)

    with pytest.raises(TimeoutError) as caught:
        sos.solve_many(["1x7", "9x9", "1x8"], progress=stop)
    assert caught.value.args[0] == {"finished": 1, "total": 3}
    assert caught.value.partial_result[0].value == 1
