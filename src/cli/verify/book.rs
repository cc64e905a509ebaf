//! `sos verify BOOK`.

use std::io::{self, BufRead, Write};
use std::path::PathBuf;

use indicatif::HumanCount;

use super::Args;
use crate::check::Limits;
use crate::cli::error::log_stderr;
use crate::cli::{CliError, Result, options, progress};
use crate::solve::{AuditError, Auditor, Book, Coverage, plan_audit};

/// The options that select the leaves of a book to prove.
#[derive(clap::Args)]
#[command(next_help_heading = "Books", about = None, long_about = None)]
pub(in crate::cli) struct CoverageOptions {
    /// Prove every leaf of the book
    #[arg(long, conflicts_with_all = ["sample", "seed"])]
    all: bool,
    /// Prove this many leaves, at least 200, drawn in proportion to their cost
    #[arg(long, value_name = "N", value_parser = parse_sample_size)]
    #[arg(default_value_t = Coverage::MIN_SAMPLE_SIZE)]
    sample: usize,
    /// The seed of the sample
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

impl CoverageOptions {
    pub const fn coverage(&self) -> Coverage {
        if self.all {
            Coverage::All
        } else {
            Coverage::Sample { size: self.sample, seed: self.seed }
        }
    }
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct AuditOptions {
    #[command(flatten)]
    coverage: CoverageOptions,
    /// Record the proven leaves here, and skip those that are recorded
    #[arg(long, value_name = "DIR", help_heading = "Books")]
    checkpoint: Option<PathBuf>,
}

fn parse_sample_size(text: &str) -> std::result::Result<usize, String> {
    let (size, min) = (options::parse_count(text)?, Coverage::MIN_SAMPLE_SIZE);
    let size = usize::try_from(size).ok().filter(|&size| size >= min);
    size.ok_or_else(|| format!("an audit takes at least {min} leaves"))
}

pub(super) fn verify(args: &Args, input: impl BufRead, limits: &Limits) -> Result {
    let book = Book::read(input).map_err(|cause| args.describe_unreadable(cause))?;
    let claim = args.format_claim(book.spec(), book.bounds())?;
    let plan = plan_audit(&book, args.audit.coverage.coverage(), limits);
    let plan = plan.map_err(|flaw| args.describe_flaw(&claim, &flaw))?;
    let convert_error = |error| match error {
        AuditError::Flaw(flaw) => args.describe_flaw(&claim, &flaw),
        AuditError::InvalidCheckpoint { .. } => CliError::bad_input(error),
        AuditError::Write(error) => error.into(),
    };
    let auditor = Auditor::new(&plan, args.audit.checkpoint.as_deref()).map_err(convert_error)?;
    let count_proven = || (plan.leaves.len() - auditor.list_pending().len()) as u64;
    let (resumed_count, bar) = (count_proven(), progress::bar(plan.leaves.len() as u64, "leaves"));
    bar.set_position(resumed_count);
    let result = auditor.run(limits, || bar.inc(1));
    bar.finish_and_clear();
    if matches!(&result, Err(AuditError::Flaw(flaw)) if flaw.is_inconclusive()) {
        log_stderr(format!(
            "{} of {} selected leaves are proven",
            count_proven(),
            plan.leaves.len()
        ));
    }
    result.map_err(convert_error)?;

    let mut out = io::stdout().lock();
    writeln!(out, "{}: {claim}", if plan.is_complete() { "verified" } else { "audited" })?;
    writeln!(out, "{}", plan.describe_coverage())?;
    if resumed_count > 0 {
        writeln!(out, "{} of them were proven in earlier runs", HumanCount(resumed_count))?;
    }
    Ok(())
}
