//! Rewrites the game's file after every turn, so that an interruption loses no move.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::cli::Result;
use crate::cli::game_files::{create_numbered_file, ensure_file_unused};
use crate::io::{AtomicFile, write_atomically};
use crate::play::record::GameRecord;

/// The game's file, and the copies that the player has asked for.
pub(super) struct Autosave {
    /// Chosen at the first save, unless the user named it.
    path: Option<PathBuf>,
    copies: Vec<PathBuf>,
}

impl Autosave {
    /// Saves to `named` if there is one. A `resumed` file is used only if it holds `record` and
    /// nothing more, since saving would drop a user's comments or a log's other games.
    pub fn new(named: Option<&Path>, resumed: Option<&Path>, record: &GameRecord) -> Result<Self> {
        let text = record.to_string();
        let holds_only_the_game = |path: &&Path| {
            path.metadata().is_ok_and(|file| file.len() == text.len() as u64)
                && fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes())
        };
        if let Some(path) = named {
            if !holds_only_the_game(&path) {
                ensure_file_unused(path)?;
            }
            AtomicFile::create(path)?;
        }
        let path = named.or(resumed.filter(holds_only_the_game));
        Ok(Self { path: path.map(Path::to_owned), copies: Vec::new() })
    }

    /// Writes `record` to the game's file, and returns its path.
    pub fn save(&mut self, record: &GameRecord) -> Result<&Path> {
        let path = match self.path {
            Some(ref path) => path,
            None => self.path.insert(create_numbered_file("game")?),
        };
        write_record(path, record)?;
        Ok(path)
    }

    /// Writes `record` to a new file, or to one that this game has written before.
    pub fn copy_to(&mut self, path: &Path, record: &GameRecord) -> Result {
        if !self.copies.iter().chain(&self.path).any(|own| own == path) {
            ensure_file_unused(path)?;
        }
        write_record(path, record)?;
        self.copies.push(path.to_owned());
        Ok(())
    }
}

fn write_record(path: &Path, record: &GameRecord) -> Result {
    Ok(write_atomically(path, |file| write!(file, "{record}"))?)
}
