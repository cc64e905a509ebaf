//! `sos sweep`.

mod grids;
mod monitor;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use grids::GridOptions;
use monitor::Monitor;

use super::book_options::NoBookOption;
use super::error::log_stderr;
use super::options::{BudgetOptions, PlayersOption, ResourceOptions, RuleSwitches};
use super::selfplay::SelfPlayOptions;
use super::{CliError, Result, interrupt};
use crate::game::Variant;
use crate::io::WriteError;
use crate::report::{self, Contents, Format, ResultIndex, Selection};
use crate::solve::{CheckpointDirectory, CheckpointError};
use crate::study::sweep::{Event, Plan, Sweep};
use crate::study::{ResultStore, VerificationConfig};

/// Solve or estimate every grid in a range, into CSV files
///
/// Each grid is solved as far as the budget allows, into exact.csv. The grids that stay open are
/// estimated by self-play of the strongest engine that fits in about a minute, into estimates.csv.
/// With --player, --ladder, --games, --precision, --clock or --no-exact, every grid is estimated.
///
/// Rows are saved as they finish. Run it again to do only what is missing, or with a larger budget to
/// retry the grids that have only bounds.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sos sweep
  sos sweep --rows 1..8 --cols 3..8 --rules general,simple --time 10s --out run
  sos sweep --max-cells 25 --no-estimates --time 1h --verify --checkpoint saved
  sos sweep --player random,careful,engine:1000 --precision 0.01 --no-exact
  sos sweep 7x7 9x9 --players 3")]
pub(super) struct Args {
    #[command(flatten)]
    plan: PlanOptions,
    /// The directory for exact.csv and estimates.csv
    #[arg(long, value_name = "DIR", default_value = DEFAULT_DIRECTORY, help_heading = "Output")]
    pub out: PathBuf,
    /// Save unfinished searches here, so that the next sweep resumes them
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    checkpoint: Option<PathBuf>,
    #[command(flatten)]
    resources: ResourceOptions,
}

const DEFAULT_DIRECTORY: &str = "results/local";

/// The options that define a [`Plan`].
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct PlanOptions {
    #[command(flatten)]
    grids: GridOptions,
    /// Confirm each exact value: exhaustively, by certificate, by an audit of its book or by a second solve
    #[arg(long, conflicts_with = "no_exact")]
    verify: bool,
    /// Try a certificate for grids of up to N cells [default: 27 under General and Simple rules,
    /// and 21 under the others]
    #[arg(long, value_name = "N", requires = "verify")]
    certify_cells: Option<usize>,
    /// Only play games
    #[arg(long, conflicts_with = "no_estimates")]
    no_exact: bool,
    /// Only solve
    #[arg(long)]
    no_estimates: bool,
    /// Any of general, simple, reverse and misere, joined by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "general")]
    #[arg(help_heading = "Rules")]
    rules: Vec<Variant>,
    #[command(flatten)]
    switches: RuleSwitches,
    #[command(flatten)]
    players: PlayersOption,
    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    books: NoBookOption,
    #[command(flatten)]
    games: SelfPlayOptions,
}

impl PlanOptions {
    /// Whether the estimates are left to [`Plan::plan_open_grids`].
    fn estimates_open_grids(&self) -> bool {
        let has_both_parts = self.players.players == 2 && !self.no_exact && !self.no_estimates;
        has_both_parts && !self.games.specifies_games()
    }

    pub fn plan(&self) -> Result<Plan> {
        let seats = self.players.players;
        self.books.apply_to_players();
        if seats > 2 && (self.no_estimates || self.verify) {
            let cause = "a sweep solves only games of two; see `sos solve --players`";
            return Err(CliError::bad_input(format!("--players {seats}: {cause}")));
        }
        Ok(Plan {
            shapes: self.grids.shapes()?,
            rules: self.rules.iter().map(|&variant| self.switches.applied_to(variant)).collect(),
            budget: (seats == 2 && !self.no_exact).then(|| self.budget.budget()),
            uses_books: self.books.uses_builtin(),
            verify: self.verify.then_some(VerificationConfig {
                certify_cells: self.certify_cells,
                audits_books: self.books.uses_builtin(),
            }),
            players: if self.no_estimates { Vec::new() } else { self.games.players(seats)? },
            limits: self.games.clock.limits(),
            seats,
            seed: self.games.seed.seed,
            games: self.games.games,
            precision: self.games.precision,
        })
    }
}

pub(super) fn run(args: &Args) -> Result {
    let monitor = Monitor::new();
    let warn = |error| monitor.bar.suspend(|| log_stderr(format!("warning: {error}")));
    let selection = compute_rows(args, interrupt::flag(), &|event| monitor.observe(event), &warn)?;
    monitor.bar.finish_and_clear();
    print_tables(selection, &args.out)
}

/// Adds the missing rows to the files in `args.out`, and returns the selection of the sweep's rows.
pub(super) fn compute_rows(
    args: &Args,
    cancel: &AtomicBool,
    observe: &(dyn Fn(Event) + Sync),
    warn: &(dyn Fn(CheckpointError) + Sync),
) -> Result<Selection> {
    let (mut plan, settings) = (args.plan.plan()?, args.resources.settings()?);
    let estimates_open_grids = args.plan.estimates_open_grids();
    if estimates_open_grids {
        plan.players.clear();
    }
    let pool = args.resources.build_thread_pool(&plan.players, plan.seats)?;
    let mut store = open_store(&args.out)?;
    let open = |directory| CheckpointDirectory::open(directory, true, warn);
    let checkpoints = args.checkpoint.as_deref().map(open).transpose()?;
    let sweep = Sweep { plan: &plan, settings, checkpoints: checkpoints.as_ref(), cancel, observe };
    pool.install(|| sweep.run(&mut store))?;
    let mut estimate_keys = plan.estimate_keys();
    if estimates_open_grids {
        for plan in &plan.plan_open_grids(&store) {
            let pool = args.resources.build_thread_pool(&plan.players, plan.seats)?;
            pool.install(|| Sweep { plan, ..sweep }.run(&mut store))?;
            estimate_keys.extend(plan.estimate_keys());
        }
    }
    let (rules, boards) = (plan.rules.clone(), plan.grids().collect());
    Ok(Selection { rules, boards, estimate_keys, ..Selection::default() })
}

fn print_tables(selection: Selection, directory: &Path) -> Result {
    let mut index = ResultIndex::new(selection);
    index.read(directory)?;
    let tables = report::render(&index, Format::Text, Contents::default_for(Format::Text));
    io::stdout().write_all(tables.unwrap_or_default().as_bytes())?;
    let directory = directory.display();
    log_stderr(format!("\nThe rows are in exact.csv and estimates.csv, in {directory}."));
    Ok(())
}

/// Only the default directory may lack its parent: in any other path that is more likely a typo.
pub(super) fn open_store(directory: &Path) -> Result<ResultStore> {
    if directory == Path::new(DEFAULT_DIRECTORY) {
        fs::create_dir_all(directory).map_err(WriteError::at(directory))?;
    }
    Ok(ResultStore::open(directory)?)
}
