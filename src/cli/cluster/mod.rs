//! `sos cluster`.

mod status;

use std::env;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytesize::MIB;
use clap::Subcommand;
use clap::builder::RangedU64ValueParser;
use signal_hook::consts::SIGTERM;

use super::error::log_stderr;
use super::input::ensure_not_decided;
use super::memory::Memory;
use super::options::{ResourceOptions, RuleOptions, parse_count, parse_duration, parse_size};
use super::sweep::PlanOptions;
use super::verify::CoverageOptions;
use super::{CliError, Result, interrupt};
use crate::check::Limits;
use crate::cluster::{
    Allocation, Audit, Error, Phase, Report, Run, RunConfig, Signals, Solve, State, Work,
};
use crate::cluster::{advance_run, run_task};
use crate::game::{GameSpec, Position};
use crate::solve::{Book, open_proof, plan_audit};

/// Run a sweep, one hard solve or the audit of a book on a Slurm cluster or any machines that share a directory
///
/// The work goes in rounds, which chain as Slurm jobs, so nothing stays running on the login node.
/// Results go to exact.csv and estimates.csv in the directory. The same command resumes a run.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sos cluster solve 6x6 --dir runs/6x6 --workers 16 --cpus 64 --partition long --job-time 4h
  sos cluster sweep --max-cells 30 --time 1h --dir runs/table --cpus 8 --job-memory 16GiB
  sos cluster status runs/6x6
  sos cluster cancel runs/6x6")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Start or resume the solve of one board
    #[command(after_help = "\
Examples:
  sos cluster solve 6x6 --dir 6x6 --workers 256 --account games --job-time 4h
  sos cluster solve 5x5 --dir 5x5 --workers 8 --no-slurm")]
    Solve(SolveArgs),
    /// Start or resume a sweep
    #[command(after_help = "\
Examples:
  sos cluster sweep --max-cells 30 --time 1h --games 1e6 --dir table --job-time 8h
  sos cluster sweep --dir table --dry-run")]
    Sweep {
        #[command(flatten)]
        plan: PlanOptions,
        #[command(flatten)]
        launch: LaunchOptions,
    },
    /// Start or resume the audit of a book, as `sos verify` does it on one machine
    #[command(
        after_help = "Examples:\n  sos cluster verify 5x6.book --all --dir audit --workers 100"
    )]
    Verify(VerifyArgs),
    /// Show the progress of a run, and the bounds so far
    #[command(
        after_help = "Examples:\n  sos cluster status 6x6\n  sos cluster status 6x6 --rounds"
    )]
    Status {
        /// The run's directory
        dir: PathBuf,
        /// List what each round took
        #[arg(long)]
        rounds: bool,
    },
    /// Stop a run. Starting it again resumes it
    #[command(after_help = "Examples:\n  sos cluster cancel 6x6")]
    Cancel {
        /// The run's directory
        dir: PathBuf,
    },
    /// Merge the last round and open the next. Without Slurm, this lists its task files
    #[command(after_help = "\
Examples:
  while sos cluster next 5x5 > tasks && [ -s tasks ]; do
    parallel sos cluster work --threads 1 --memory 1GiB :::: tasks
  done")]
    Next {
        /// The run's directory
        dir: PathBuf,
    },
    /// Run the units of one task file
    #[command(after_help = "Examples:\n  sos cluster work 5x5/round-001/task-0 --threads 4")]
    Work {
        /// A file that `sos cluster next` listed
        task: PathBuf,
        #[command(flatten)]
        resources: ResourceOptions,
    },
}

#[derive(clap::Args)]
struct SolveArgs {
    /// A size such as 6x6, or a position such as S../.O./...
    board: Position,
    /// Split a position further when its test takes more nodes than this, or a whole job
    #[arg(long, value_name = "N", value_parser = parse_count, default_value = "1e10")]
    unit_nodes: u64,
    /// Start no more rounds after this many nodes in all, and leave the bounds proven so far
    #[arg(long, value_name = "N", value_parser = parse_count)]
    nodes: Option<u64>,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    launch: LaunchOptions,
}

#[derive(clap::Args)]
struct VerifyArgs {
    /// A file from `sos solve --save-book`
    book: PathBuf,
    #[command(flatten)]
    coverage: CoverageOptions,
    #[command(flatten)]
    launch: LaunchOptions,
}

/// The directory of a run, and the resources of its jobs.
#[derive(clap::Args)]
#[command(next_help_heading = "Cluster", about = None, long_about = None)]
struct LaunchOptions {
    /// The run's directory, on a file system that every node sees
    #[arg(long, value_name = "DIR", alias = "out")]
    dir: PathBuf,
    /// The most tasks in a round
    #[arg(long, value_name = "N", default_value_t = 64)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=10_000))]
    workers: usize,
    /// The partition, for sbatch
    #[arg(long, value_name = "NAME")]
    partition: Option<String>,
    /// The account, for sbatch
    #[arg(long, value_name = "NAME")]
    account: Option<String>,
    /// Each worker's time limit, such as 4h
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    job_time: Option<std::time::Duration>,
    /// Each worker's memory, such as 8GiB. As in Slurm, 8G means the same
    #[arg(long, value_name = "SIZE", value_parser = parse_job_memory, aliases = ["memory", "mem"])]
    job_memory: Option<u64>,
    /// Each worker's cores
    #[arg(long, value_name = "N", default_value_t = 1, alias = "cpus-per-task")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1024))]
    cpus: u32,
    /// Any other option of sbatch, such as --sbatch=--qos=low. May be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    sbatch: Vec<String>,
    /// Print the scripts of the first round, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Submit nothing: you run `sos cluster next` and `sos cluster work`
    #[arg(long)]
    #[arg(conflicts_with_all = ["partition", "account", "job_time", "job_memory", "cpus"])]
    #[arg(conflicts_with_all = ["sbatch", "dry_run"])]
    no_slurm: bool,
}

pub(super) fn run(args: &Args) -> Result {
    match &args.command {
        Command::Solve(args) => args.launch.start(args.build_work()?),
        Command::Verify(args) => args.launch.start(args.build_work()?),
        Command::Sweep { plan, launch } => launch.start(Work::Sweep(plan.plan()?.into())),
        Command::Status { dir, rounds } => status::print_status(dir, &State::load(dir)?, *rounds),
        Command::Cancel { dir } => {
            let mut run = Run::open(dir)?;
            run.cancel()?;
            status::print_status(dir, &run.state, false)
        }
        Command::Next { dir } => plan_next_round(dir),
        Command::Work { task, resources } => {
            run_worker(task, resources.with_default_memory(get_job_table_limit()))
        }
    }
}

impl SolveArgs {
    fn build_work(&self) -> Result<Work> {
        let rules = self.rules.rules();
        let position = ensure_not_decided(self.board.clone(), rules).map_err(CliError::BadInput)?;
        let root = GameSpec { position, rules };
        Ok(Work::Solve(Box::new(Solve { root, unit_nodes: self.unit_nodes, nodes: self.nodes })))
    }
}

impl VerifyArgs {
    /// Checks every entry of the book against its children, which leaves only its leaves to workers.
    fn build_work(&self) -> Result<Work> {
        let name = self.book.display();
        let to_error =
            |cause: &dyn Display| CliError::bad_input(format!("cannot read {name}: {cause}"));
        let (_, input) = open_proof(&self.book).map_err(|cause| to_error(&cause))?;
        let book = Book::read(input).map_err(|cause| to_error(&cause))?;
        let limits = Limits::new(Memory::measure().default_limit());
        let plan = plan_audit(&book, self.coverage.coverage(), &limits)
            .map_err(|flaw| CliError::failed(format!("{name} is wrong: {flaw}")))?;
        Ok(Work::Audit(Box::new(Audit::new(plan, book.bounds()))))
    }
}

impl LaunchOptions {
    fn start(&self, work: Work) -> Result {
        let allocation = || Allocation::new(self.list_sbatch_options(), self.cpus, self.dry_run);
        let slurm = (!self.no_slurm).then(allocation).transpose()?;
        let config = RunConfig { work, workers: self.workers, slurm };
        if self.dry_run {
            let print = |job| writeln!(io::stdout(), "{job}\n");
            return Ok(config.preview_jobs(&self.dir)?.iter().try_for_each(print)?);
        }
        Run::open_or_create(&self.dir, &config)?.start(config)?;
        if !self.no_slurm {
            advance_run(&self.dir, &log_stderr)?;
        }
        status::print_status(&self.dir, &State::load(&self.dir)?, false)
    }

    fn list_sbatch_options(&self) -> Vec<String> {
        let named = [
            self.partition.as_ref().map(|name| format!("--partition={name}")),
            self.account.as_ref().map(|name| format!("--account={name}")),
            self.job_time.map(|time| format!("--time={}", time.as_secs().div_ceil(60).max(1))),
            self.job_memory.map(|bytes| format!("--mem={}M", bytes.div_ceil(MIB))),
        ];
        named.into_iter().flatten().chain(self.sbatch.iter().cloned()).collect()
    }
}

/// Parses a size as Slurm does: `G` and `GB` are binary units, like `GiB`.
fn parse_job_memory(text: &str) -> std::result::Result<u64, String> {
    let uppercase = text.trim().to_uppercase();
    match uppercase.trim_end_matches('B') {
        prefix if prefix.ends_with(['K', 'M', 'G', 'T']) => parse_size(&format!("{prefix}iB")),
        _ => parse_size(text),
    }
}

/// The memory for the tables of a worker that has a Slurm job to itself: all of the job's, less an
/// eighth and 64 MiB for the program, its stacks and its proofs. `None` outside such a job.
fn get_job_table_limit() -> Option<u64> {
    env::var_os("SLURM_MEM_PER_NODE").or_else(|| env::var_os("SLURM_MEM_PER_CPU"))?;
    let total = Memory::measure().total / MIB;
    Some((total - total / 8).saturating_sub(64).max(1) * MIB)
}

fn plan_next_round(directory: &Path) -> Result {
    let Run { directory, state, .. } = &advance_run(directory, &log_stderr)?;
    log_stderr(status::format_summary(state));
    if state.phase == Phase::Working && state.config.slurm.is_none() {
        for task_path in state.list_task_paths(directory) {
            writeln!(io::stdout(), "{}", task_path.display())?;
        }
    }
    status::ensure_not_failed(state)
}

fn run_worker(task_path: &Path, resources: ResourceOptions) -> Result {
    let (report, settings) = (Report::load_for_task(task_path)?, resources.settings()?);
    // Handlers run in the order of their registration, so `terminate` is set before `cancel`.
    let terminate = Arc::default();
    signal_hook::flag::register(SIGTERM, Arc::clone(&terminate))?;
    let signals = Signals { cancel: interrupt::flag(), terminate: &terminate };
    let run = |report| run_task(task_path, report, settings, signals, &log_stderr);
    Ok(match &report.task.work {
        Work::Sweep(plan) => {
            resources.build_thread_pool(&plan.players, plan.seats)?.install(|| run(report))
        }
        Work::Solve(_) | Work::Audit(_) => run(report),
    }?)
}

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        match error {
            Error::InvalidInput(_) => Self::bad_input(error),
            Error::Slurm(_) => Self::failed(error),
            Error::SlurmUnavailable { .. } => {
                Self::failed(format!("{error}. Without Slurm, use --no-slurm"))
            }
            Error::Inconclusive(_) => Self::failed(format!("{error}; raise the worker's memory")),
            Error::Write(error) => error.into(),
            Error::Store(error) => error.into(),
            Error::Sweep(error) => error.into(),
        }
    }
}
