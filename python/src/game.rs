//! `Position` and `Game`.

use std::fmt;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use sos_solver::cli::embedded;
use sos_solver::game::{self, Move, Rules};
use sos_solver::play::{self, Action};

use crate::arguments::{format_board, format_options};
use crate::to_exception;

/// An immutable board, such as `Position("4x4")` or `Position("S../.O./...")`.
#[pyclass(module = "sos_solver", frozen, eq, hash, str)]
#[derive(PartialEq, Hash)]
pub struct Position(game::Position);

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[pymethods]
impl Position {
    #[new]
    fn new(board: &Bound<PyAny>) -> PyResult<Self> {
        format_board(board)?.parse().map(Self).map_err(to_value_error)
    }

    /// The number of rows.
    #[getter]
    fn rows(&self) -> usize {
        self.0.shape().rows()
    }

    /// The number of columns.
    #[getter]
    fn cols(&self) -> usize {
        self.0.shape().cols()
    }

    /// One string for each row, of `S`, `O`, `.` for an empty cell and `#` for a blocked one.
    #[getter]
    fn squares(&self) -> Vec<String> {
        format!("{:#}", self.0).split('/').map(String::from).collect()
    }

    /// Both letters in every empty cell, row by row, such as `"S@r1c2"`.
    fn moves(&self) -> Vec<String> {
        self.0.moves().map(|mv| mv.to_string()).collect()
    }

    /// The position after `move`. `Game` also keeps the scores and the turn.
    fn play(&self, r#move: &str) -> PyResult<Self> {
        let mut next = self.0.clone();
        next.play(parse_move(r#move)?, Rules::default()).map_err(to_value_error)?;
        Ok(Self(next))
    }

    fn __repr__(&self) -> String {
        format!("Position('{self}')")
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.to_string(),)
    }

    fn _repr_svg_(&self) -> String {
        embedded::render_position(&self.0, None)
    }
}

/// A game from `board`, with the options `rules`, `bonus`, `diagonals`, `wrap` and `players`.
#[pyclass(module = "sos_solver")]
pub struct Game {
    game: play::Game,
    /// The constructor's arguments, for `pickle`.
    board: String,
    options: Py<PyDict>,
}

#[pymethods]
impl Game {
    #[new]
    #[pyo3(signature = (board, **options))]
    fn new(board: &Bound<PyAny>, options: Option<Bound<PyDict>>) -> PyResult<Self> {
        let (options, board) =
            (options.unwrap_or_else(|| PyDict::new(board.py())), format_board(board)?);
        let game = embedded::create_game(&board, &format_options(Some(&options))?);
        Ok(Self { game: game.map_err(to_exception)?, board, options: options.unbind() })
    }

    /// The current position.
    #[getter]
    fn position(&self) -> Position {
        Position(self.game.position().clone())
    }

    /// The points of each seat. A line counts -1 under Reverse and Misère rules.
    #[getter]
    fn scores(&self) -> Vec<i32> {
        self.game.scores().to_vec()
    }

    /// The seat to move, counted from 0, or `None` if the game is over.
    #[getter]
    fn to_move(&self) -> Option<usize> {
        self.game.to_move()
    }

    /// The seats that share the best score, or `None` until the game is over.
    #[getter]
    fn winners(&self) -> Option<Vec<usize>> {
        self.game.winners()
    }

    /// The moves so far.
    #[getter]
    fn history(&self) -> Vec<String> {
        self.game.plies().iter().filter_map(|ply| format_move(&ply.action)).collect()
    }

    /// The legal moves, row by row. There are none once the game is over.
    fn moves(&self) -> Vec<String> {
        self.to_move().map(|_| self.position().moves()).unwrap_or_default()
    }

    /// Plays `move`, and returns the change in the mover's score.
    fn play(&mut self, r#move: &str) -> PyResult<i32> {
        Ok(self.game.act(Action::Move(parse_move(r#move)?)).map_err(to_value_error)?.gain)
    }

    /// Takes back the last move and returns it, or returns `None` at the start.
    fn undo(&mut self) -> Option<String> {
        format_move(&self.game.undo()?.action)
    }

    fn __copy__(&self, py: Python) -> Self {
        let (game, board) = (self.game.clone(), self.board.clone());
        Self { game, board, options: self.options.clone_ref(py) }
    }

    fn __deepcopy__(&self, memo: &Bound<PyAny>) -> Self {
        self.__copy__(memo.py())
    }

    fn __getnewargs_ex__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        ((&self.board,), &self.options).into_pyobject(py)
    }

    fn __getstate__(&self) -> Vec<String> {
        self.history()
    }

    fn __setstate__(&mut self, history: Vec<String>) -> PyResult<()> {
        history.iter().try_for_each(|mv| self.play(mv).map(drop))
    }

    fn __repr__(&self) -> String {
        let (position, rules) = (self.game.position(), self.game.rules());
        format!("<Game {position} ({rules}), scores {:?}>", self.game.scores())
    }

    fn _repr_svg_(&self) -> String {
        embedded::render_position(self.game.position(), Some(self.game.rules()))
    }
}

fn parse_move(text: &str) -> PyResult<Move> {
    text.parse().map_err(to_value_error)
}

fn format_move(action: &Action) -> Option<String> {
    if let Action::Move(mv) = action { Some(mv.to_string()) } else { None }
}

fn to_value_error(error: impl fmt::Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}
