//! The native module of the Python package: argument and result conversion, and nothing else.
//!
//! Keyword arguments become command-line options, which `sos_solver::cli::embedded` parses and runs,
//! so defaults and error messages are those of the program. `sos_solver/_native.pyi` has the types.

mod arguments;
mod game;
mod interrupt;
mod solve;
mod study;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyMapping;
use serde::Serialize;
use sos_solver::cli::embedded::{self, Error};

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<game::Game>()?;
    module.add_class::<game::Position>()?;
    module.add_class::<solve::Solution>()?;
    module.add_class::<study::Analysis>()?;
    module.add_class::<study::Results>()?;
    module.add_function(wrap_pyfunction!(solve::solve, module)?)?;
    module.add_function(wrap_pyfunction!(solve::solve_many, module)?)?;
    module.add_function(wrap_pyfunction!(study::analyze, module)?)?;
    module.add_function(wrap_pyfunction!(study::estimate, module)?)?;
    module.add_function(wrap_pyfunction!(study::read_results, module)?)?;
    module.add_function(wrap_pyfunction!(study::sweep, module)?)?;
    PyMapping::register::<solve::Solution>(module.py())
}

/// `ValueError` where the program would exit with status 2, and `RuntimeError` otherwise.
fn to_exception(error: Error) -> PyErr {
    match error {
        Error::InvalidInput(message) => PyValueError::new_err(message),
        Error::Failed(message) => PyRuntimeError::new_err(message),
    }
}

/// Converts a CSV record to a `dict` with the same columns.
fn to_row<'py>(py: Python<'py>, record: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    Ok(pythonize::pythonize(py, &embedded::flatten_record(record))?)
}

fn to_rows<'py>(py: Python<'py>, records: &[impl Serialize]) -> PyResult<Vec<Bound<'py, PyAny>>> {
    records.iter().map(|record| to_row(py, record)).collect()
}
