//! Built-in players and outside bots, by name.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Player, PlayerError};

/// Any program that can take a seat.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Entrant {
    /// One of this library's players.
    BuiltIn(Player),
    /// A shell command that speaks the bot protocol, written `cmd:COMMAND`.
    Command(String),
}

impl Entrant {
    /// The player, unless it is an outside bot.
    pub const fn built_in(&self) -> Option<Player> {
        if let Self::BuiltIn(player) = *self { Some(player) } else { None }
    }

    /// Checks that the entrant can take part in a game of `seats` seats.
    ///
    /// # Errors
    /// As [`Player::check_seats`].
    pub fn check_seats(&self, seats: usize) -> Result<(), PlayerError> {
        self.built_in().unwrap_or(Player::Random).check_seats(seats)
    }
}

impl From<Player> for Entrant {
    fn from(player: Player) -> Self {
        Self::BuiltIn(player)
    }
}

impl FromStr for Entrant {
    type Err = PlayerError;

    fn from_str(text: &str) -> Result<Self, PlayerError> {
        match text.split_once(':').map(|(kind, command)| (kind.trim(), command.trim())) {
            Some((kind, command)) if kind.eq_ignore_ascii_case("cmd") && !command.is_empty() => {
                Ok(Self::Command(command.to_owned()))
            }
            _ => text.parse().map(Self::BuiltIn).map_err(|cause| match cause {
                PlayerError::Unknown(name) => PlayerError::UnknownEntrant(name),
                cause => cause,
            }),
        }
    }
}

impl fmt::Display for Entrant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn(player) => player.fmt(f),
            Self::Command(command) => f.pad(&format!("cmd:{command}")),
        }
    }
}
