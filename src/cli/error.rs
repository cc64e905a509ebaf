//! The errors of commands, and their exit codes.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use crate::io::{ReadError, WriteError};
use crate::solve::CheckpointError;
use crate::study::StoreError;
use crate::study::sweep::SweepError;

pub(super) type Result<T = ()> = std::result::Result<T, CliError>;

/// Why a command stopped early.
#[derive(Debug)]
pub(super) enum CliError {
    /// An invalid argument or file. The message names the location and the cause.
    BadInput(String),
    /// Bad input that affects only one board of a list, whose entry is `text`.
    InvalidBoard { text: String, message: String },
    /// Any other failure.
    Failed(String),
    /// Ctrl-C or SIGTERM.
    Interrupted,
    /// The reader closed standard output early, as `head` does.
    ClosedPipe,
}

impl CliError {
    /// Exit status 2.
    pub fn bad_input(message: impl Display) -> Self {
        Self::BadInput(message.to_string())
    }

    /// Exit status 1.
    pub fn failed(message: impl Display) -> Self {
        Self::Failed(message.to_string())
    }

    /// Prints the message to standard error, and returns the exit status.
    pub fn report(self) -> ExitCode {
        match &self {
            Self::BadInput(message)
            | Self::InvalidBoard { message, .. }
            | Self::Failed(message) => log_stderr(format!("error: {message}")),
            Self::Interrupted => log_stderr("interrupted"),
            Self::ClosedPipe => {}
        }
        ExitCode::from(match self {
            Self::ClosedPipe => 0,
            Self::Failed(_) => 1,
            Self::BadInput(_) | Self::InvalidBoard { .. } => 2,
            Self::Interrupted => 130,
        })
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if the stream is closed.
pub(super) fn log_stderr(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

impl From<io::Error> for CliError {
    fn from(error: io::Error) -> Self {
        if error.kind() == ErrorKind::BrokenPipe { Self::ClosedPipe } else { Self::failed(error) }
    }
}

impl From<ReadError> for CliError {
    fn from(error: ReadError) -> Self {
        Self::bad_input(error)
    }
}

impl From<WriteError> for CliError {
    fn from(error: WriteError) -> Self {
        use ErrorKind::{AlreadyExists, BrokenPipe, IsADirectory, NotADirectory, NotFound};
        match error.cause.kind() {
            BrokenPipe => Self::ClosedPipe,
            NotFound | AlreadyExists | IsADirectory | NotADirectory => Self::bad_input(error),
            _ => Self::failed(error),
        }
    }
}

impl From<CheckpointError> for CliError {
    fn from(error: CheckpointError) -> Self {
        match error {
            CheckpointError::Invalid { .. } => Self::bad_input(error),
            CheckpointError::Unwritable { path, cause } => WriteError { path, cause }.into(),
        }
    }
}

impl From<StoreError> for CliError {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Write(error) => error.into(),
            StoreError::Read(_) | StoreError::Recovered { .. } => Self::bad_input(error),
            StoreError::Busy(_) | StoreError::Conflict { .. } => Self::failed(error),
        }
    }
}

impl From<SweepError> for CliError {
    fn from(error: SweepError) -> Self {
        match error {
            SweepError::Store(error) => error.into(),
            SweepError::Checkpoint(error) => error.into(),
            SweepError::Verification(_) | SweepError::Forfeited(_) => Self::failed(error),
        }
    }
}
