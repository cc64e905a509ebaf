//! A directory of results: `exact.csv` and `estimates.csv`, with one row for each key.
//!
//! A file is only replaced atomically, so it always loads, and a row only by a stronger one.

mod record_file;

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use record_file::RecordFile;

use super::{EstimateRecord, ExactRecord};
use crate::io::{ReadError, WriteError, open_lock_file};

/// Why a directory of results cannot be used.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("another sweep is using {}; wait for it, or choose another directory", .0.display())]
    Busy(PathBuf),
    #[error("{0}; the file was left unchanged")]
    Read(#[from] ReadError),
    #[error("{cause}; the file was left unchanged, and the results are in {}", path.display())]
    Recovered { cause: ReadError, path: PathBuf },
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("a new result contradicts {}: {cause}", path.display())]
    Conflict { path: PathBuf, cause: String },
}

/// The results in one directory, under an exclusive lock.
pub(crate) struct ResultStore {
    pub exact: RecordFile<ExactRecord>,
    pub estimates: RecordFile<EstimateRecord>,
    /// The operating system releases the lock when the process ends, even if it is killed.
    _lock: File,
}

impl ResultStore {
    /// Creates `directory` if necessary, locks it, reads it, and checks that it is writable.
    pub fn open(directory: &Path) -> Result<Self, StoreError> {
        let lock = lock_directory(directory)?;
        let (exact, estimates) = (RecordFile::open(directory)?, RecordFile::open(directory)?);
        let mut store = Self { exact, estimates, _lock: lock };
        store.exact.check_writable()?;
        store.estimates.check_writable()?;
        Ok(store)
    }

    /// Writes the files that lack rows. An error in one does not keep the other from being saved.
    pub fn save(&mut self) -> Result<(), StoreError> {
        self.exact.save().and(self.estimates.save())
    }
}

/// Creates `directory` if its parent exists, and takes its lock, which ends with the returned file.
fn lock_directory(directory: &Path) -> Result<File, StoreError> {
    let make_error = |kind, cause: &str| WriteError::at(directory)(io::Error::new(kind, cause));
    if let Err(error) = fs::create_dir(directory)
        && !directory.is_dir()
    {
        return Err(match error.kind() {
            kind @ ErrorKind::AlreadyExists => make_error(kind, "it is not a directory"),
            kind @ ErrorKind::NotFound => make_error(kind, "its parent directory does not exist"),
            _ => WriteError::at(directory)(error),
        }
        .into());
    }
    let file = open_lock_file(&directory.join(".sos-lock")).map_err(WriteError::at(directory))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(StoreError::Busy(directory.into())),
        Err(TryLockError::Error(error)) => Err(WriteError::at(directory)(error).into()),
    }
}
