//! The start positions and record files of the commands that run games.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{CliError, Result};
use crate::game::{Position, Rules};
use crate::io::WriteError;

/// Rejects a `board` on which no move is left.
pub(super) fn ensure_not_over(board: &Position, rules: Rules) -> Result {
    if board.is_over(rules) {
        return Err(CliError::bad_input(format!("{board}: the game is over under {rules} rules")));
    }
    Ok(())
}

/// Creates the first of `STEM-1.sos`, `STEM-2.sos` and so on that does not exist.
pub(super) fn create_numbered_file(stem: &str) -> std::result::Result<PathBuf, WriteError> {
    let mut number = 1;
    loop {
        let path = PathBuf::from(format!("{stem}-{number}.sos"));
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            Err(error) => return Err(WriteError::at(&path)(error)),
            Ok(_) => return Ok(path),
        }
    }
}

/// Rejects a `path` that names a non-empty file, because a game cannot be recomputed.
pub(super) fn ensure_file_unused(path: &Path) -> Result {
    if path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
        return Err(CliError::bad_input(format!("{} exists; name a new file", path.display())));
    }
    Ok(())
}

/// `path` as one word of a shell command, which no command takes for an option.
pub(super) fn quote_path(path: &Path) -> String {
    let text = path.to_string_lossy();
    let text = if text.starts_with('-') { format!("./{text}") } else { text.into_owned() };
    shlex::try_quote(&text).map(String::from).unwrap_or(text.clone())
}
