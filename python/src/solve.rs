//! `solve`, `solve_many` and their `Solution`.

use std::cell::RefCell;
use std::sync::Arc;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyIterator, PyString};
use sos_solver::cli::embedded::{self, BoardSolver, Error, Progress, SolveConfig, Solved};

use crate::arguments::{format_board, format_options};
use crate::interrupt::run_interruptibly;
use crate::{to_exception, to_row};

thread_local! {
    /// The solver of this thread's last quick call, with the arguments that it was created from.
    /// Parsing options and measuring the free memory take longer than a small search.
    static IDLE_SOLVER: RefCell<Option<(Vec<String>, BoardSolver)>> = const { RefCell::new(None) };
}

/// Finds the exact value of `board` for the side to move, and a best move.
///
/// The options are those of `sos solve`. If `nodes` or `time` runs out, `value` is `None`, and
/// `lower` and `upper` are the bounds that were proven.
#[pyfunction]
#[pyo3(signature = (board, *, progress = None, **options))]
pub fn solve(
    board: &Bound<PyAny>,
    progress: Option<&Bound<PyAny>>,
    options: Option<&Bound<PyDict>>,
) -> PyResult<Solution> {
    let (py, board, arguments) = (board.py(), format_board(board)?, format_options(options)?);
    let mut solver = match IDLE_SOLVER.take() {
        Some((last_arguments, solver)) if last_arguments == arguments => solver,
        _ => BoardSolver::new(&arguments).map_err(to_exception)?,
    };
    let config = Arc::clone(solver.config());
    let position = config.parse_board(&board).map_err(to_exception)?;
    let build_solution = |solved| Ok(Solution::new(board, solved, config));
    // Starting a thread takes longer than a small search, so the first nodes run on this one.
    let start = py.detach(|| solver.start_solve(&position));
    if solver.is_finished(&start) {
        IDLE_SOLVER.set(Some((arguments, solver)));
        return build_solution(start);
    }
    let call =
        move |monitor: embedded::Monitor| Ok(solver.finish_solve(&position, &start, monitor));
    run_interruptibly(py, progress, call, build_solution)
}

/// Solves each of `boards` like `solve`, with one table for all of them, as `sos solve --file` does.
///
/// Every board is validated before the first search.
#[pyfunction]
#[pyo3(signature = (boards, *, progress = None, **options))]
pub fn solve_many(
    boards: &Bound<PyAny>,
    progress: Option<&Bound<PyAny>>,
    options: Option<&Bound<PyDict>>,
) -> PyResult<Vec<Solution>> {
    if boards.is_instance_of::<PyString>() {
        return Err(PyTypeError::new_err("boards must be an iterable of boards, not one str"));
    }
    let py = boards.py();
    let mut solver = BoardSolver::new(&format_options(options)?).map_err(to_exception)?;
    let extract_board =
        |board: PyResult<Bound<PyAny>>| py.check_signals().and(format_board(&board?));
    let boards: Vec<_> = boards.try_iter()?.map(extract_board).collect::<PyResult<_>>()?;
    let call = move |monitor: embedded::Monitor| {
        let (config, total) = (Arc::clone(solver.config()), boards.len());
        for (index, board) in boards.iter().enumerate() {
            let add_index = |error| Error::InvalidInput(format!("boards[{index}]: {error}"));
            config.parse_board(board).map_err(add_index)?;
        }
        let mut solutions = Vec::with_capacity(total);
        for board in boards.into_iter().take_while(|_| !monitor.is_cancelled()) {
            let quiet = embedded::Monitor { progress: &drop, ..monitor };
            let solved = solver.solve(&config.parse_board(&board)?, quiet);
            solutions.push(Solution::new(board, solved, Arc::clone(&config)));
            (monitor.progress)(Progress::Jobs { finished: solutions.len(), total });
        }
        Ok(solutions)
    };
    run_interruptibly(py, progress, call, Ok)
}

/// The result of a solve. It is also a read-only mapping with the columns of `exact.csv`.
#[pyclass(module = "sos_solver", frozen, mapping)]
pub struct Solution {
    /// Kept as text, which is a tenth of the size of a position.
    board: String,
    solved: Solved,
    config: Arc<SolveConfig>,
    /// Built on first use, because it takes longer than a small search.
    row: PyOnceLock<Py<PyDict>>,
}

impl Solution {
    fn new(board: String, solved: Solved, config: Arc<SolveConfig>) -> Self {
        Self { board, solved, config, row: PyOnceLock::new() }
    }

    fn get_row<'py>(&self, py: Python<'py>) -> PyResult<&Bound<'py, PyDict>> {
        let build_row = || {
            let position = self.config.parse_board(&self.board).map_err(to_exception)?;
            let row = to_row(py, &self.config.build_record(&position, &self.solved))?;
            PyResult::Ok(row.cast_into::<PyDict>()?.unbind())
        };
        Ok(self.row.get_or_try_init(py, build_row)?.bind(py))
    }
}

#[pymethods]
impl Solution {
    /// The value for the side to move, or `None` if only bounds are proven.
    #[getter]
    fn value(&self) -> Option<i32> {
        self.solved.solution.value.exact()
    }

    /// The value is at least this.
    #[getter]
    fn lower(&self) -> i32 {
        self.solved.solution.value.bounds().lower
    }

    /// The value is at most this.
    #[getter]
    fn upper(&self) -> i32 {
        self.solved.solution.value.bounds().upper
    }

    /// A move that is proven to reach `lower`, or `None`.
    #[getter]
    fn best_move(&self) -> Option<String> {
        self.solved.solution.best_move.map(|mv| mv.to_string())
    }

    /// The positions that the search expanded.
    #[getter]
    fn nodes(&self) -> u64 {
        self.solved.solution.nodes
    }

    /// `"search"`, `"book"` or `"theorem"`.
    #[getter]
    fn source<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.get_row(py)?.as_any().get_item("source")
    }

    fn keys<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.get_row(py)?.call_method0("keys")
    }

    fn values<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.get_row(py)?.call_method0("values")
    }

    fn items<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.get_row(py)?.call_method0("items")
    }

    #[pyo3(signature = (key, default = None, /))]
    fn get<'py>(
        &self,
        key: &Bound<'py, PyAny>,
        default: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        Ok(self.get_row(key.py())?.get_item(key)?.or(default))
    }

    fn __getitem__<'py>(&self, key: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.get_row(key.py())?.as_any().get_item(key)
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        self.get_row(py)?.try_iter()
    }

    fn __len__(&self, py: Python) -> PyResult<usize> {
        Ok(self.get_row(py)?.len())
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        let best_move = self.best_move().map(|mv| format!(", best move {mv}")).unwrap_or_default();
        let (value, source) = (self.solved.solution.value, self.source(py)?);
        Ok(format!("<Solution of {}: value {value}{best_move}, by {source}>", self.board))
    }
}
