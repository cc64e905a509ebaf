//! The options that several commands share, and the parsers of their values.

use std::num::NonZero;
use std::ops::RangeInclusive;
use std::time::Duration;
use std::{env, thread};

use bytesize::{ByteSize, KIB};
use clap::Args;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::memory::{Memory, get_max_thread_count};
use super::{CliError, Result};
use crate::game::{Rules, Shape, Variant};
use crate::play::Entrant;
use crate::solve::{Budget, Settings};
use crate::study::estimate::Length;

const MAX_THREADS: u64 = 1024;
const MIN_MEMORY: u64 = 64 * KIB;

type Parsed<T> = std::result::Result<T, String>;

/// `--rules` and the [`RuleSwitches`].
#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Rules", about = None, long_about = None)]
pub(super) struct RuleOptions {
    /// How an SOS counts: general (a point), simple (wins), reverse (costs a point), misere (loses)
    #[arg(long, default_value_t, value_name = "NAME")]
    rules: Variant,
    #[command(flatten)]
    switches: RuleSwitches,
}

impl RuleOptions {
    pub const fn rules(self) -> Rules {
        self.switches.applied_to(self.rules)
    }
}

/// `--no-bonus`, `--no-diagonals` and `--wrap`, for a command that takes several variants.
#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Rules", about = None, long_about = None)]
pub(super) struct RuleSwitches {
    /// Completing an SOS earns no extra move
    #[arg(long)]
    no_bonus: bool,
    /// Only rows and columns count
    #[arg(long)]
    no_diagonals: bool,
    /// Each side of three or more cells wraps round, so lines cross the edges
    #[arg(long)]
    wrap: bool,
}

impl RuleSwitches {
    pub const fn applied_to(self, variant: Variant) -> Rules {
        Rules::new(variant)
            .with_bonus(!self.no_bonus)
            .with_diagonals(!self.no_diagonals)
            .with_wrap(self.wrap)
    }
}

/// `--players`.
#[derive(Args, Clone, Copy)]
#[command(about = None, long_about = None)]
pub(super) struct PlayersOption {
    /// The number of players, from 2 to 6
    #[arg(long, default_value_t = 2, value_name = "N", help_heading = "Rules")]
    #[arg(value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(2..=6))]
    pub players: usize,
}

/// `--seed`.
#[derive(Args, Clone, Copy)]
#[command(about = None, long_about = None)]
pub(super) struct SeedOption {
    /// The same seed gives the same games, on any number of threads
    #[arg(long, default_value_t = 1, value_name = "N")]
    pub seed: u64,
}

/// `--threads` and `--memory`.
#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Resources", about = None, long_about = None)]
pub(super) struct ResourceOptions {
    /// Threads to use [default: every core]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..=MAX_THREADS))]
    threads: Option<usize>,
    /// The memory limit for tables, such as 4GiB [default: half of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<u64>,
}

impl ResourceOptions {
    /// Replaces the default of `--memory` with `bytes`, if that is `Some`.
    pub fn with_default_memory(self, bytes: Option<u64>) -> Self {
        Self { memory: self.memory.or(bytes), ..self }
    }

    /// The value of `--threads`, or every core that the system and Slurm allocate.
    pub fn threads(self) -> usize {
        self.threads.unwrap_or_else(|| {
            let cores = thread::available_parallelism().map_or(1, NonZero::get);
            let granted = env::var("SLURM_CPUS_PER_TASK").ok().and_then(|cpus| cpus.parse().ok());
            granted.map_or(cores, |granted: NonZero<usize>| cores.min(granted.get()))
        })
    }

    /// A pool for games between `players`, with no more threads than there is memory for games.
    pub fn build_thread_pool(self, players: &[Entrant], seats: usize) -> Result<ThreadPool> {
        let Settings { threads, memory, .. } = self.settings()?;
        let game_bytes = players
            .iter()
            .filter_map(Entrant::built_in)
            .map(|player| player.memory() * seats as u64)
            .max()
            .unwrap_or(0);
        let max_game_count = memory.checked_div(game_bytes).unwrap_or(u64::MAX);
        if max_game_count == 0 {
            let game_bytes = ByteSize(game_bytes);
            return Err(CliError::bad_input(format!(
                "one game may need {game_bytes}; raise --memory"
            )));
        }
        let threads = max_game_count.min(threads as u64) as usize;
        ThreadPoolBuilder::new().num_threads(threads).build().map_err(CliError::failed)
    }

    /// The thread count and the table memory, within the limits of the process.
    pub fn settings(self) -> Result<Settings> {
        let memory = Memory::measure().resolve_limit(self.memory)?;
        Ok(Settings::new(self.threads().min(get_max_thread_count(memory)), memory))
    }
}

/// `--time` and `--nodes`.
#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Budget", about = None, long_about = None)]
pub(super) struct BudgetOptions {
    /// Stop each board after this long, such as 90s or 2h, with the bounds proven so far
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    time: Option<Duration>,
    /// Stop each board after this many positions, such as 5000000, 5m or 5e6
    #[arg(long, value_name = "N", value_parser = parse_count)]
    nodes: Option<u64>,
}

impl BudgetOptions {
    /// The budget that the options set, which may be unlimited.
    pub const fn budget(self) -> Budget {
        Budget { nodes: self.nodes, time: self.time }
    }

    /// The budget that the options set, or else `default`.
    pub fn or(self, default: Budget) -> Budget {
        if self.budget() == Budget::default() { default } else { self.budget() }
    }
}

/// Parses a positive integer such as `10000`, `10k` or `1e4`.
pub(super) fn parse_count(text: &str) -> Parsed<u64> {
    crate::io::parse_count(text)
        .ok_or_else(|| "expected a whole number of at least 1, such as 10000, 10k or 1e4".into())
}

/// The number of games in one estimate.
pub(super) fn parse_games(text: &str) -> Parsed<u64> {
    let games = parse_count(text)?;
    let max_games = Length::MAX_GAMES;
    if games > max_games { Err(format!("the limit is {max_games} games")) } else { Ok(games) }
}

/// The radius of a score's interval. A smaller one could take more games than the limit.
pub(super) fn parse_precision(text: &str) -> Parsed<f64> {
    let radius = text.trim().parse().ok().filter(|radius| (0.0001..=0.5).contains(radius));
    radius.ok_or_else(|| "expected a number from 0.0001 to 0.5, such as 0.01".to_owned())
}

/// A time with its unit, such as `90s` or `1h 30m`.
pub(super) fn parse_duration(text: &str) -> Parsed<Duration> {
    const CENTURY: Duration = Duration::from_hours(100 * 365 * 24);
    match humantime::parse_duration(&text.to_lowercase()) {
        Ok(time) if time.is_zero() || time > CENTURY => {
            Err("expected a time above zero and under a century".to_owned())
        }
        Ok(time) => Ok(time),
        Err(_) => Err("expected a time with its unit, such as 500ms, 90s, 10m or 2h".to_owned()),
    }
}

/// An amount of memory with its unit, such as `4GiB`.
pub(super) fn parse_size(text: &str) -> Parsed<u64> {
    match text.trim().parse() {
        Ok(ByteSize(bytes)) if bytes >= MIN_MEMORY => Ok(bytes),
        _ => Err("expected a size of at least 64KiB, with its unit, such as 512MiB or 4GiB".into()),
    }
}

/// Parses a number of cells, or an inclusive range such as `3..6` or `3-6`.
pub(super) fn parse_range(text: &str) -> Parsed<RangeInclusive<usize>> {
    let ends =
        ["..=", "...", "..", "-", "–", ":"].into_iter().find_map(|dash| text.split_once(dash));
    let (first, last) = ends.unwrap_or((text, text));
    let (first, last) = (parse_cell_count(first)?, parse_cell_count(last)?);
    if first > last {
        return Err(format!("the range runs backwards; write {last}..{first}"));
    }
    Ok(first..=last)
}

/// Parses a number from 1 to [`Shape::MAX_CELLS`].
pub(super) fn parse_cell_count(text: &str) -> Parsed<usize> {
    let number = text.trim().parse().ok().filter(|count| (1..=Shape::MAX_CELLS).contains(count));
    number.ok_or_else(|| format!("{text:?} is not a number from 1 to {}", Shape::MAX_CELLS))
}
