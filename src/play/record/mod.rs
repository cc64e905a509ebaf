//! Games as text. `docs/playing.md` describes the format.

mod reader;
#[cfg(test)]
mod tests;

use std::fmt;
use std::time::Duration;

pub(crate) use reader::{GameRecordReader, parse_action};

use super::{Action, Game};
use crate::game::{Position, Rules};
use crate::io::WRAPPED_SUFFIX;

/// The first word of every record.
pub(crate) const MAGIC: &str = "sos-game";
const VERSION: &str = "1";

/// The settings of a game, which a record lists before its moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct GameHeader {
    pub start: Position,
    pub rules: Rules,
    /// Who sits in each seat. A name is any text, and reading it runs nothing.
    pub names: Vec<String>,
    pub clock: Option<Duration>,
}

impl GameHeader {
    pub fn new_game(&self) -> Game {
        Game::new(self.start.clone(), self.rules, self.names.len())
    }
}

impl fmt::Display for GameHeader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { start, rules, names, clock } = self;
        let suffix = if rules.wrap() { WRAPPED_SUFFIX } else { "" };
        writeln!(f, "{MAGIC} {VERSION}{suffix}\nboard {start}\nrules {}", rules.variant())?;
        writeln!(f, "bonus {}\ndiagonals {}", rules.bonus(), rules.diagonals())?;
        if rules.wrap() {
            writeln!(f, "wrap true")?;
        }
        names.iter().try_for_each(|name| writeln!(f, "player {}", sanitize_text(name)))?;
        clock
            .iter()
            .try_for_each(|&clock| writeln!(f, "clock {}", humantime::format_duration(clock)))
    }
}

/// Writes the action as its line of a record.
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Move(mv) => mv.fmt(f),
            Self::Skip => f.write_str("skip"),
            Self::Forfeit(reason) => write!(f, "forfeit {}", sanitize_text(reason)),
        }
    }
}

/// `text` without control characters, so that it cannot add a line or an escape sequence.
pub(crate) fn sanitize_text(text: &str) -> String {
    text.replace(char::is_control, " ").trim().to_owned()
}

/// A game, finished or not, with its header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct GameRecord {
    pub header: GameHeader,
    pub game: Game,
}

impl fmt::Display for GameRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.header.fmt(f)?;
        self.game.plies().iter().try_for_each(|ply| writeln!(f, "{}", ply.action))
    }
}
