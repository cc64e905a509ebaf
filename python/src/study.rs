//! `analyze`, `estimate`, `sweep` and `read_results`.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PyList};
use sos_solver::cli::embedded::{self, AnalysisOutput, SweepResults};

use crate::arguments::{format_board, format_options};
use crate::interrupt::run_interruptibly;
use crate::{to_exception, to_rows};

/// Finds the value of every move of `board`. The options are those of `sos analyze`.
#[pyfunction]
#[pyo3(signature = (board, *, progress = None, **options))]
pub fn analyze(
    board: &Bound<PyAny>,
    progress: Option<&Bound<PyAny>>,
    options: Option<&Bound<PyDict>>,
) -> PyResult<Analysis> {
    let (py, board, arguments) = (board.py(), format_board(board)?, format_options(options)?);
    let convert = |output: AnalysisOutput| {
        let moves = PyList::new(py, to_rows(py, &output.list_records())?)?.unbind();
        Ok(Analysis { output, moves })
    };
    run_interruptibly(
        py,
        progress,
        |monitor| embedded::analyze(&board, &arguments, monitor),
        convert,
    )
}

/// Estimates each seat's advantage on `board` by self-play, which is no proof.
///
/// The options are those of `sos estimate`. Returns rows with the columns of `estimates.csv`.
#[pyfunction]
#[pyo3(signature = (board, *, progress = None, **options))]
pub fn estimate<'py>(
    board: &Bound<'py, PyAny>,
    progress: Option<&Bound<PyAny>>,
    options: Option<&Bound<PyDict>>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let (py, board, arguments) = (board.py(), format_board(board)?, format_options(options)?);
    let convert = |records: Vec<_>| to_rows(py, &records);
    run_interruptibly(
        py,
        progress,
        |monitor| embedded::estimate(&board, &arguments, monitor),
        convert,
    )
}

/// Solves or estimates the grids `sizes`, or those in `rows` and `cols`, and returns their rows.
///
/// The options are those of `sos sweep`. Rows are saved in the directory `out` as they finish, and a
/// later sweep only computes what is missing.
#[pyfunction]
#[pyo3(signature = (*sizes, progress = None, **options))]
pub fn sweep(
    py: Python,
    sizes: Vec<String>,
    progress: Option<&Bound<PyAny>>,
    options: Option<&Bound<PyDict>>,
) -> PyResult<Results> {
    let arguments = [format_options(options)?, vec!["--".into()], sizes].concat();
    run_interruptibly(
        py,
        progress,
        |monitor| embedded::sweep(&arguments, monitor),
        |it| Ok(Results(it)),
    )
}

/// Reads the directory of a sweep, or one CSV file of exact values or of estimates.
#[pyfunction]
pub fn read_results(py: Python, path: PathBuf) -> PyResult<Results> {
    py.detach(|| embedded::read_results(&path)).map(Results).map_err(to_exception)
}

/// The values of all the moves of a position. It is also a sequence of its rows, `moves`.
#[pyclass(module = "sos_solver", frozen, sequence)]
pub struct Analysis {
    output: AnalysisOutput,
    /// One row for each move, with the columns of `sos analyze --format csv`.
    #[pyo3(get)]
    moves: Py<PyList>,
}

#[pymethods]
impl Analysis {
    /// The value of the position, or `None` if only bounds are proven.
    #[getter]
    fn value(&self) -> Option<i32> {
        self.output.analysis.value().exact()
    }

    /// The value is at least this.
    #[getter]
    fn lower(&self) -> i32 {
        self.output.analysis.value().bounds().lower
    }

    /// The value is at most this.
    #[getter]
    fn upper(&self) -> i32 {
        self.output.analysis.value().bounds().upper
    }

    /// The moves that are proven optimal.
    #[getter]
    fn best_moves(&self) -> Vec<String> {
        let analysis = &self.output.analysis;
        let optimal = analysis.moves.iter().filter(|it| analysis.is_optimal(it) == Some(true));
        optimal.map(|move_value| move_value.play.to_string()).collect()
    }

    fn __getitem__<'py>(&self, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.moves.bind(index.py()).as_any().get_item(index)
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        self.moves.bind(py).try_iter()
    }

    fn __len__(&self, py: Python) -> usize {
        self.moves.bind(py).len()
    }

    fn __repr__(&self) -> String {
        let analysis = &self.output.analysis;
        format!("<Analysis of {} moves: value {}>", analysis.moves.len(), analysis.value())
    }

    fn _repr_svg_(&self) -> String {
        self.output.render_svg()
    }
}

/// The rows of a sweep. Jupyter shows their advantage map, and `str` gives their tables.
#[pyclass(module = "sos_solver", frozen)]
pub struct Results(SweepResults);

#[pymethods]
impl Results {
    /// The rows of `exact.csv`.
    #[getter]
    fn exact<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        to_rows(py, &self.0.exact)
    }

    /// The rows of `estimates.csv`.
    #[getter]
    fn estimates<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        to_rows(py, &self.0.estimates)
    }

    fn __str__(&self) -> String {
        self.0.render_tables().unwrap_or_else(|| self.__repr__())
    }

    fn __repr__(&self) -> String {
        format!(
            "<Results: {} exact rows, {} estimates>",
            self.0.exact.len(),
            self.0.estimates.len()
        )
    }

    fn _repr_svg_(&self) -> Option<String> {
        self.0.render_map()
    }
}
