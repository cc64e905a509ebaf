//! The built-in players, by name.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::engine::Engine;

/// A way to choose moves. Players are ordered by strength.
///
/// ```
/// use sos_solver::play::Player;
///
/// assert_eq!("engine:10k".parse(), Ok(Player::Engine(10_000)));
/// assert!(Player::Careful < Player::Engine(1));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum Player {
    /// Any legal move.
    Random,
    /// A move with the most points, or with the fewest lines where lines are bad.
    Greedy,
    /// As greedy, and among those moves one that leaves the next player least.
    Careful,
    /// The engine, with this many nodes for each move.
    Engine(u64),
    /// An optimal move, however long that takes to find. For games of two only.
    Perfect,
}

impl Player {
    /// The budget of a bare `engine`.
    pub const DEFAULT_NODES: u64 = 100_000;

    /// From no skill to a strong engine: the players that show how an advantage changes with skill.
    pub const LADDER: [Self; 6] = [
        Self::Random,
        Self::Greedy,
        Self::Careful,
        Self::Engine(1_000),
        Self::Engine(10_000),
        Self::Engine(100_000),
    ];

    /// The nodes for each move, if the player searches.
    pub(super) const fn budget(self) -> Option<u64> {
        match self {
            Self::Random | Self::Greedy | Self::Careful => None,
            Self::Engine(nodes) => Some(nodes),
            Self::Perfect => Some(Engine::UNLIMITED),
        }
    }

    /// The most bytes that one such player uses for its searches.
    pub(crate) fn memory(self) -> u64 {
        self.budget().map_or(0, Engine::get_max_bytes)
    }

    /// Checks that this player can take part in a game of `seats` seats.
    ///
    /// # Errors
    /// If there are not 2 to 6 seats, or more than two for the perfect player.
    pub fn check_seats(self, seats: usize) -> Result<(), PlayerError> {
        if !(2..=super::MAX_SEATS).contains(&seats) {
            Err(PlayerError::Seats(seats))
        } else if self == Self::Perfect && seats > 2 {
            Err(PlayerError::PerfectNeedsTwo)
        } else {
            Ok(())
        }
    }
}

/// Why a player cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PlayerError {
    /// No player has this name.
    #[error("{0:?} is not a player: use random, greedy, careful, engine:NODES or perfect")]
    Unknown(String),
    /// No player has this name, in a context that also accepts an outside bot.
    #[error("{}, or cmd:COMMAND for a program", Self::Unknown(.0.clone()))]
    UnknownEntrant(String),
    /// The text after `engine:` is not a budget.
    #[error("{0:?} is not a number of nodes: use 1 or more, as in engine:10000 or engine:10k")]
    Nodes(String),
    /// Too few or too many seats.
    #[error("a game has 2 to 6 players, not {0}")]
    Seats(usize),
    /// A position has no single value when three or more play.
    #[error("perfect play is defined for two players only: use engine:NODES")]
    PerfectNeedsTwo,
}

impl FromStr for Player {
    type Err = PlayerError;

    fn from_str(text: &str) -> Result<Self, PlayerError> {
        let lower = text.to_lowercase();
        match lower
            .split_once(':')
            .map_or((lower.trim(), None), |(a, b)| (a.trim(), Some(b.trim())))
        {
            ("random", None) => Ok(Self::Random),
            ("greedy", None) => Ok(Self::Greedy),
            ("careful", None) => Ok(Self::Careful),
            ("perfect", None) => Ok(Self::Perfect),
            ("engine", None) => Ok(Self::Engine(Self::DEFAULT_NODES)),
            ("engine", Some(nodes)) => crate::io::parse_count(nodes)
                .filter(|&nodes| nodes <= 10_u64.pow(15))
                .map(Self::Engine)
                .ok_or_else(|| PlayerError::Nodes(nodes.into())),
            _ => Err(PlayerError::Unknown(text.into())),
        }
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Random => f.pad("random"),
            Self::Greedy => f.pad("greedy"),
            Self::Careful => f.pad("careful"),
            Self::Engine(nodes) => f.pad(&format!("engine:{nodes}")),
            Self::Perfect => f.pad("perfect"),
        }
    }
}

impl TryFrom<String> for Player {
    type Error = PlayerError;

    fn try_from(text: String) -> Result<Self, PlayerError> {
        text.parse()
    }
}

impl From<Player> for String {
    fn from(player: Player) -> Self {
        player.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_round_trip() {
        for player in Player::LADDER.into_iter().chain([Player::Perfect]) {
            assert_eq!(player.to_string().parse(), Ok(player));
        }
    }

    #[test]
    fn budgets_accept_suffixes_and_separators() {
        for text in [" Engine: 1500", "engine:1_500", "engine:1.5K", "engine:1.5e3"] {
            assert_eq!(text.parse(), Ok(Player::Engine(1500)), "{text}");
        }
        for text in ["engine:", "engine:0", "engine:-5", "engine:1.5", "engine:nan", "careful:3"] {
            assert!(text.parse::<Player>().is_err(), "{text}");
        }
    }
}
