//! The options of self-play, which `estimate` and `sweep` share.

use clap::Args;

use super::memory::check_fits;
use super::options::{SeedOption, parse_games, parse_precision};
use super::time_options::ClockOptions;
use super::{CliError, Result};
use crate::play::{Entrant, Player, PlayerError};
use crate::study::estimate::Length;

/// The peak memory for each game: its 8-byte hash, in a growing vector and in a sorted copy.
const BYTES_PER_GAME: u64 = 32;

/// `--player`, `--ladder`, `--games`, `--precision`, `--seed` and the time limits.
#[derive(Args)]
#[command(next_help_heading = "Self-play", about = None, long_about = None)]
pub(super) struct SelfPlayOptions {
    /// Who plays: random, greedy, careful, engine:NODES, perfect or cmd:COMMAND, or several with
    /// commas (a command takes the rest of the list) [default: careful]
    #[arg(long, value_name = "PLAYERS", value_parser = parse_entrants)]
    player: Vec<Entrants>,
    /// Play random, greedy, careful, and the engine at 1,000, 10,000 and 100,000 nodes
    #[arg(long, conflicts_with = "player")]
    ladder: bool,
    /// Games for each board and player, or the most with --precision [default: 10000; for the
    /// engine 1000, or 200 above 10,000 nodes]
    #[arg(long, value_name = "N", value_parser = parse_games)]
    pub games: Option<u64>,
    /// Play until every score is known to within this much either way, such as 0.01
    #[arg(long, value_name = "RADIUS", value_parser = parse_precision)]
    pub precision: Option<f64>,
    #[command(flatten)]
    pub seed: SeedOption,
    #[command(flatten)]
    pub clock: ClockOptions,
}

/// One value of `--player`.
pub(super) type Entrants = Box<[Entrant]>;

/// Splits at commas, but not at those within a command.
pub(super) fn parse_entrants(text: &str) -> std::result::Result<Entrants, PlayerError> {
    match (text.parse(), text.split_once(',')) {
        (Err(_), Some((first, rest))) => {
            Ok([&[first.parse()?][..], &parse_entrants(rest)?].concat().into())
        }
        (entrant, _) => Ok([entrant?].into()),
    }
}

impl SelfPlayOptions {
    /// The players. Each must support `seats` seats, and their games must fit in memory.
    pub fn players(&self, seats: usize) -> Result<Vec<Entrant>> {
        let players = if self.ladder {
            Player::LADDER.map(Entrant::from).into()
        } else if self.player.is_empty() {
            vec![Player::Careful.into()]
        } else {
            self.player.concat()
        };
        players
            .iter()
            .try_for_each(|player| player.check_seats(seats))
            .map_err(CliError::bad_input)?;
        let length = Length::for_player(&Player::Random.into(), self.games, self.precision);
        check_fits(
            length.expected_max_games() * BYTES_PER_GAME,
            "lower --games or raise --precision",
        )?;
        Ok(players)
    }

    /// Whether any option says who plays, how many games, or under which clock.
    pub fn specifies_games(&self) -> bool {
        let has_length = self.games.is_some() || self.precision.is_some();
        !self.player.is_empty() || self.ladder || has_length || self.clock.limits().clock.is_some()
    }
}
