//! Players and games: the heuristic players, the engine, outside bots, analysis and review.

mod agent;
mod analysis;
mod book_player;
mod bot_process;
mod engine;
mod entrant;
mod game;
mod heuristic;
mod player;
pub(crate) mod protocol;
pub(crate) mod record;
mod referee;
pub(crate) mod review;
mod rng;
mod series;

use std::sync::atomic::{AtomicBool, Ordering};

pub use agent::{Agent, MAX_SEATS, Situation};
pub use analysis::{
    Advice, AdviceBasis, Analysis, AnalysisControl, MoveValue, analyze, analyze_situation,
    analyze_with_books, get_default_engine_nodes,
};
pub use book_player::set_perfect_player_books;
pub use engine::ENGINE_VERSION;
#[doc(hidden)]
pub use engine::training;
pub(crate) use engine::{EngineLimits, Horizons};
pub use entrant::Entrant;
pub use game::{Action, Game, Ply};
pub use player::{Player, PlayerError};
pub use referee::TimeLimits;
pub(crate) use referee::{Referee, START_FAILURE, SeatStats};
use review::is_move_at_least;
pub(crate) use rng::derive_seed;
pub(crate) use series::{GameResult, PlayedGame, Series, Turns};

fn is_cancelled(cancel: Option<&AtomicBool>) -> bool {
    cancel.is_some_and(|flag| flag.load(Ordering::Relaxed))
}
