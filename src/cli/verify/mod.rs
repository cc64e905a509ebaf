//! `sos verify`.

mod book;
mod certificate;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub(super) use book::CoverageOptions;

use super::options::{self, ResourceOptions};
use super::{CliError, Result, interrupt};
use crate::check::{Flaw, Limits};
use crate::game::{GameSpec, Position};
use crate::solve::{Book, Bounds, Value, open_proof};

/// Check a certificate or a book, with code that shares nothing with the search
///
/// Every entry of a book is checked against its children, and a sample of its leaves is proven.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sos solve 4x4 --certificate 4x4.proof
  sos verify 4x4.proof
  gzip -dc 5x5.proof.gz | sos verify - --board 5x5
  sos verify 5x5.book --all --checkpoint saved

Exit status: 0 verified or audited, 1 not proven, 2 not a certificate or a book.")]
pub(super) struct Args {
    /// A file from `sos solve --certificate` or `--save-book`, or - for standard input
    file: PathBuf,
    /// Refuse a proof that is about any other board
    #[arg(long, allow_hyphen_values = true)]
    board: Option<Position>,
    /// Stop after this long, such as 90s or 2h
    #[arg(long, value_name = "TIME", value_parser = options::parse_duration)]
    time: Option<Duration>,
    #[command(flatten)]
    audit: book::AuditOptions,
    #[command(flatten)]
    resources: ResourceOptions,
}

pub(super) fn run(args: &Args) -> Result {
    let settings = args.resources.settings()?;
    let mut limits = Limits::new(settings.memory);
    limits.threads = settings.threads;
    limits.deadline = args.time.map(|timeout| Instant::now() + timeout);
    // A read from a pipe can block, so a signal must keep its default action there.
    limits.cancel = args.file.is_file().then(interrupt::flag);
    let (first_line, input) =
        open_proof(&args.file).map_err(|error| args.describe_unreadable(error))?;
    if first_line.starts_with(Book::SIGNATURE) {
        book::verify(args, input, &limits)
    } else {
        certificate::verify(args, input, limits)
    }
}

impl Args {
    /// States the claim of the file. Fails if it is about another board than `--board`.
    fn format_claim(&self, spec: &GameSpec, bounds: Bounds) -> Result<String> {
        match self.board.as_ref().filter(|&expected| *expected != spec.position) {
            None => Ok(format!("{spec} has the value {}", Value::from(bounds))),
            Some(expected) => Err(CliError::failed(format!(
                "{} is about {}, not {expected}",
                self.file.display(),
                spec.position
            ))),
        }
    }

    fn describe_unreadable(&self, cause: impl std::fmt::Display) -> CliError {
        CliError::bad_input(format!("cannot read {}: {cause}", self.file.display()))
    }

    fn describe_rejection(&self, claim: &str, cause: impl std::fmt::Display) -> CliError {
        CliError::failed(format!("{} does not prove that {claim}: {cause}", self.file.display()))
    }

    /// Distinguishes a check that reached a limit from a proof that is wrong.
    fn describe_flaw(&self, claim: &str, flaw: &Flaw) -> CliError {
        let name = self.file.display();
        match flaw {
            Flaw::Stopped => interrupt::check().err().unwrap_or_else(|| {
                CliError::failed(format!("{name} is not verified: the time ran out; raise --time"))
            }),
            Flaw::OutOfMemory(_) => CliError::failed(format!("{name}: {flaw}; raise --memory")),
            _ => self.describe_rejection(claim, flaw),
        }
    }
}
