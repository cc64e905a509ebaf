//! The query string of a request.

use std::fmt::Display;
use std::time::Duration;

use serde::Deserialize;

use super::HttpError;
use crate::game::{Move, Position, Rules, Shape, Variant};
use crate::play::{Action, Game, Player};

/// The time limit of one request's search. The page repeats the request to continue.
const MAX_MILLIS: u64 = 2000;
const MAX_ENGINE_NODES: u64 = 1_000_000;

#[derive(Deserialize)]
#[serde(default)]
pub(super) struct Query {
    board: String,
    rules: Variant,
    bonus: bool,
    diagonals: bool,
    wrap: bool,
    /// The moves from `board`, separated by commas.
    moves: String,
    /// How many of `moves` are on the board. If set, an invalid move truncates `moves`.
    at: Option<usize>,
    millis: u64,
    nodes: u64,
    /// Whether the engine's move must preserve what the solver has proven.
    pub proofs: bool,
}

impl Default for Query {
    fn default() -> Self {
        Self {
            board: String::new(),
            rules: Variant::default(),
            bonus: true,
            diagonals: true,
            wrap: false,
            moves: String::new(),
            at: None,
            millis: MAX_MILLIS,
            nodes: Player::DEFAULT_NODES,
            proofs: true,
        }
    }
}

/// The result of playing the moves of a query.
pub(super) struct Replay {
    /// The game after the first `at` valid moves.
    pub game: Game,
    /// The longest valid prefix of the moves.
    pub valid_moves: Vec<Move>,
    /// Why the move after that prefix is invalid.
    pub error: Option<String>,
}

impl Query {
    pub fn parse(text: &str) -> Result<Self, HttpError> {
        serde_urlencoded::from_str(text)
            .map_err(|cause| HttpError::bad_request(format!("The link is not valid: {cause}")))
    }

    /// The relative URL of the page for an empty grid.
    pub fn format_link(shape: Shape, rules: Rules) -> String {
        let default = Rules::new(rules.variant());
        let bonus = if rules.bonus() == default.bonus() { "" } else { "&bonus=false" };
        let diagonals = if rules.diagonals() { "" } else { "&diagonals=false" };
        let wrap = if rules.wrap() { "&wrap=true" } else { "" };
        format!("?board={shape}&rules={}{bonus}{diagonals}{wrap}", rules.variant())
    }

    pub const fn rules(&self) -> Rules {
        Rules::new(self.rules)
            .with_bonus(self.bonus)
            .with_diagonals(self.diagonals)
            .with_wrap(self.wrap)
    }

    pub fn replay_moves(&self) -> Result<Replay, HttpError> {
        let mut last = Game::new(self.parse_board()?, self.rules(), 2);
        let (mut shown, mut valid_moves, mut error) = (None, Vec::new(), None);
        for (index, text) in self.moves.split_terminator(',').enumerate() {
            if self.at == Some(index) {
                shown = Some(last.clone());
            }
            match play_move(&mut last, text) {
                Ok(mv) => valid_moves.push(mv),
                Err(cause) => {
                    error = Some(format!("Cannot play move {}, {text}: {cause}", index + 1));
                    break;
                }
            }
        }
        match (error, self.at) {
            (Some(message), None) => Err(HttpError::bad_request(message)),
            (error, _) => Ok(Replay { game: shown.unwrap_or(last), valid_moves, error }),
        }
    }

    fn parse_board(&self) -> Result<Position, HttpError> {
        let reject = |cause: &dyn Display| {
            HttpError::bad_request(format!("That board cannot be used: {cause}"))
        };
        let start: Position = self.board.parse().map_err(|cause| reject(&cause))?;
        if start.is_decided(self.rules()) {
            return Err(reject(&"it holds an SOS, so under these rules the game is over"));
        }
        Ok(start)
    }

    /// The time limit of a search for values.
    pub fn get_time_limit(&self) -> Result<Duration, HttpError> {
        validate_range("millis", self.millis, MAX_MILLIS).map(Duration::from_millis)
    }

    /// The engine's budget for one move.
    pub fn get_engine_nodes(&self) -> Result<u64, HttpError> {
        validate_range("nodes", self.nodes, MAX_ENGINE_NODES)
    }
}

fn play_move(game: &mut Game, text: &str) -> Result<Move, Box<dyn std::error::Error>> {
    let mv = text.parse()?;
    game.act(Action::Move(mv))?;
    Ok(mv)
}

fn validate_range(name: &str, value: u64, max: u64) -> Result<u64, HttpError> {
    if (1..=max).contains(&value) {
        Ok(value)
    } else {
        Err(HttpError::bad_request(format!("{name} must be from 1 to {max}")))
    }
}
