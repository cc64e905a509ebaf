//! Results as text, CSV or JSON, on standard output or in the file that `--out` names.

mod file;
mod overwrite;
mod rows;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use file::OutputFile;
pub(super) use file::commit_with_backup;
use overwrite::Layout;
pub(super) use overwrite::check_overwrite;
pub(super) use rows::Rows;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::input::BoardsOption;
use super::{CliError, Result, interrupt};
use crate::io::WriteError;

/// How rows are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Text,
    Csv,
    Json,
}

/// `--format`, `--out` and `--force`.
#[derive(Args, Clone)]
#[command(next_help_heading = "Output", about = None, long_about = None)]
pub(super) struct OutputOptions {
    /// How to write the results [default: by the extension of --out, or else text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    #[command(flatten)]
    destination: Destination,
}

impl OutputOptions {
    pub fn format(&self) -> Format {
        self.format.or_else(|| self.destination.implied_format()).unwrap_or(Format::Text)
    }

    /// Whether the results go to a file, which must not contain colour codes.
    pub const fn is_file(&self) -> bool {
        self.destination.out.is_some()
    }

    /// Opens the output for rows of type `R`. The command's text format starts with `signature`.
    pub fn rows<R: Serialize + DeserializeOwned>(&self, signature: &str) -> Result<Rows<R>> {
        Rows::open(&self.destination, self.format(), signature)
    }

    /// As [`OutputOptions::rows`], for a command that streams `boards`. See [`Rows::accept`].
    pub fn rows_for_boards<R: Serialize + DeserializeOwned>(
        &self,
        boards: &BoardsOption,
        signature: &str,
    ) -> Result<Rows<R>> {
        Rows::open_for_boards(&self.destination, self.format(), signature, boards)
    }

    /// See [`Destination::check_not_input`].
    pub fn check_not_input<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Result {
        self.destination.check_not_input(inputs)
    }
}

/// `--out` and `--force`, for a command with formats of its own.
#[derive(Args, Clone)]
#[command(next_help_heading = "Output", about = None, long_about = None)]
pub(super) struct Destination {
    /// Write to this file instead of standard output
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Replace the file even if it is not the unedited output of this command
    #[arg(long, requires = "out")]
    force: bool,
}

impl Destination {
    /// The format that the extension of `--out` names.
    pub fn implied_format<F: ValueEnum>(&self) -> Option<F> {
        F::from_str(self.out.as_ref()?.extension()?.to_str()?, true).ok()
    }

    /// Opens the output for a document that starts with `signature`. Call it before long work.
    pub fn open(&self, signature: &str) -> Result<Output> {
        self.open_with_layout(Layout::Document { signature })
    }

    /// Rejects an `--out` that is one of `inputs`, under any name, unless `--force` is given.
    pub fn check_not_input<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Result {
        let Some(path) = self.path().filter(|path| path.is_file() && !self.force) else {
            return Ok(());
        };
        let get_handle = |path: &Path| match path.to_str() {
            Some("-") => same_file::Handle::stdin().ok(),
            _ => path.is_file().then(|| same_file::Handle::from_path(path).ok())?,
        };
        let output = get_handle(path);
        if output.is_some() && inputs.into_iter().any(|input| get_handle(input) == output) {
            return Err(reject_destination(path, "is also the input"));
        }
        Ok(())
    }

    fn path(&self) -> Option<&Path> {
        self.out.as_deref().filter(|&path| path != Path::new("-"))
    }

    fn open_with_layout(&self, layout: Layout) -> Result<Output> {
        let Some(path) = self.path() else {
            return Ok(Output::Standard(BufWriter::new(io::stdout())));
        };
        if !self.force
            && let Some(reason) = layout.find_conflict(path)?
        {
            return Err(reject_destination(path, reason));
        }
        Ok(Output::File(Box::new(OutputFile::create(path, layout.checksum_syntax(), self.force)?)))
    }
}

fn reject_destination(path: &Path, reason: &str) -> CliError {
    let remedy = "name another file, or add --force to replace it";
    CliError::bad_input(format!("{} {reason}; {remedy}", path.display()))
}

/// The destination of a command's results. A file changes only in [`Output::finish`].
pub(super) enum Output {
    Standard(BufWriter<io::Stdout>),
    File(Box<OutputFile>),
}

impl Output {
    /// Flushes or commits the output. After an interrupt it counts as incomplete.
    pub fn finish(self) -> Result {
        self.close(true)
    }

    fn close(mut self, is_complete: bool) -> Result {
        match self {
            Self::Standard(_) => Ok(self.flush()?),
            Self::File(file) => Ok(file.commit(is_complete && interrupt::check().is_ok())?),
        }
    }

    fn add_context(&self, cause: io::Error) -> io::Error {
        let path = match self {
            Self::Standard(_) => Path::new("to standard output"),
            Self::File(file) => file.path(),
        };
        io::Error::new(cause.kind(), WriteError::at(path)(cause))
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Standard(stdout) => stdout,
            Self::File(file) => file,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes).map_err(|cause| self.add_context(cause))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush().map_err(|cause| self.add_context(cause))
    }
}
