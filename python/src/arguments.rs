//! Converts Python arguments to the text that the command line takes.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyString};

use crate::game::Position;

/// The options that are on by default, so that `False` stands for `--no-NAME`.
const NEGATED_SWITCHES: [&str; 5] = ["bonus", "book", "diagonals", "estimates", "exact"];

/// The options for which a number is in seconds.
const DURATIONS: [&str; 4] = ["clock", "startup", "time", "timeout"];

/// The limit on the items of an iterable, such as `rows=range(1, 10)`, which may be infinite.
const MAX_ITEMS: usize = 1024;

/// The notation of `board`, which is a `str` or a `Position`.
pub fn format_board(board: &Bound<PyAny>) -> PyResult<String> {
    if let Ok(position) = board.cast::<Position>() {
        Ok(position.get().to_string())
    } else if let Ok(text) = board.cast::<PyString>() {
        Ok(text.to_str()?.to_owned())
    } else {
        let name = board.get_type().name()?;
        Err(PyTypeError::new_err(format!("a board must be a str or a Position, not {name}")))
    }
}

/// The command-line arguments for the keyword arguments `options`. `None` selects the default.
pub fn format_options(options: Option<&Bound<PyDict>>) -> PyResult<Vec<String>> {
    let mut arguments = Vec::new();
    for (name, value) in options.into_iter().flatten().filter(|(_, value)| !value.is_none()) {
        let name = name.cast::<PyString>()?.to_str()?.replace('_', "-");
        if let Some(is_on) = extract_bool(&value)? {
            match (NEGATED_SWITCHES.contains(&&*name), is_on) {
                (true, false) => arguments.push(format!("--no-{name}")),
                (false, true) => arguments.push(format!("--{name}")),
                _ => {}
            }
        } else if DURATIONS.contains(&&*name) && !value.is_instance_of::<PyString>() {
            arguments.push(format!("--{name}={:.9}s", value.extract::<f64>()?));
        } else {
            arguments.push(format!("--{name}={}", format_value(&value)?));
        }
    }
    Ok(arguments)
}

/// Accepts NumPy's booleans too, which the cells of a data frame are.
fn extract_bool(value: &Bound<PyAny>) -> PyResult<Option<bool>> {
    let is_bool = value.is_instance_of::<PyBool>()
        || (!value.is_instance_of::<PyString>() && value.get_type().name()? == "bool");
    is_bool.then(|| value.is_truthy()).transpose()
}

/// Joins the items of an iterable with commas, and writes a whole `float` such as `1e6` as an integer.
fn format_value(value: &Bound<PyAny>) -> PyResult<String> {
    if let Ok(text) = value.cast::<PyString>() {
        Ok(text.to_str()?.to_owned())
    } else if let Ok(number) = value.cast::<PyFloat>() {
        Ok(number.value().to_string())
    } else if value.is_instance_of::<PyInt>() || !value.hasattr("__iter__")? {
        Ok(value.str()?.to_str()?.to_owned())
    } else {
        let items = value.try_iter()?.take(MAX_ITEMS + 1).map(|item| item?.str()?.extract());
        let items: Vec<String> = items.collect::<PyResult<_>>()?;
        if items.len() > MAX_ITEMS {
            let message = format!("an option can have at most {MAX_ITEMS} items");
            return Err(PyValueError::new_err(message));
        }
        Ok(items.join(","))
    }
}
