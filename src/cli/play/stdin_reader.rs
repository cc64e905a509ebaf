//! Commands from standard input, with a deadline.

use std::io;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::cli::{Result, interrupt};
use crate::game::{Move, NotationError};
use crate::io::{LineReader, ReadError};

/// The interval at which a wait checks for Ctrl-C.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// One line of input from a human player.
pub(super) enum UserCommand {
    Move(Move),
    Hint,
    Undo,
    Save(Option<PathBuf>),
    Show,
    Help,
    Quit,
}

impl FromStr for UserCommand {
    type Err = NotationError;

    fn from_str(line: &str) -> std::result::Result<Self, NotationError> {
        let line = line.trim();
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        Ok(match (word.to_lowercase().as_str(), rest.trim().trim_matches(['"', '\''])) {
            ("hint", "") => Self::Hint,
            ("undo" | "u", "") => Self::Undo,
            ("save", "") => Self::Save(None),
            ("save", path) => Self::Save(Some(path.into())),
            ("" | "board" | "score", "") => Self::Show,
            ("help" | "?", "") => Self::Help,
            ("quit" | "exit" | "q", "") => Self::Quit,
            _ => Self::Move(line.parse()?),
        })
    }
}

/// How a wait for a line ended.
pub(super) enum InputEvent {
    Line(String),
    Timeout,
    /// The input has ended, or Ctrl-C was pressed.
    Closed,
}

/// Standard input, read on a thread of its own so that a wait can time out.
pub(super) struct StdinReader(Receiver<std::result::Result<String, ReadError>>);

impl StdinReader {
    pub fn spawn() -> Self {
        let (sender, receiver) = mpsc::sync_channel(0);
        thread::spawn(move || {
            let mut lines = LineReader::new("standard input", io::stdin());
            std::iter::from_fn(|| lines.next_line().transpose())
                .all(|line| sender.send(line).is_ok())
        });
        Self(receiver)
    }

    pub fn wait_for_line(&self, deadline: Option<Instant>) -> Result<InputEvent> {
        while interrupt::check().is_ok() {
            let remaining = deadline
                .map_or(Some(POLL_INTERVAL), |end| end.checked_duration_since(Instant::now()));
            let Some(remaining) = remaining else { return Ok(InputEvent::Timeout) };
            match self.0.recv_timeout(remaining.min(POLL_INTERVAL)) {
                Ok(line) => return Ok(InputEvent::Line(line?)),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Ok(InputEvent::Closed)
    }
}
