//! The time limits of the commands that run games.

use std::time::Duration;

use clap::Args;

use super::options::parse_duration;
use crate::play::TimeLimits;

/// `--clock`, `--timeout` and `--startup`.
#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Time limits", about = None, long_about = None)]
pub(super) struct ClockOptions {
    /// Skip a player who takes longer over a move, such as 10s. A full round of skips ends the game
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    clock: Option<Duration>,
    /// A cmd: player forfeits if a move takes this long, on top of any clock [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,
    /// A cmd: player forfeits if it takes this long to start [default: 20s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    startup: Option<Duration>,
}

impl ClockOptions {
    pub fn limits(self) -> TimeLimits {
        let default = TimeLimits::default();
        TimeLimits {
            clock: self.clock,
            timeout: self.timeout.unwrap_or(default.timeout),
            startup: self.startup.unwrap_or(default.startup),
        }
    }
}
