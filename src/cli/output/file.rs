//! Commits an `--out` file without destroying edits or expensive results.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::overwrite::CommentSyntax;
use crate::cli::error::log_stderr;
use crate::io::{AtomicFile, FileStamp, WriteError, find_unused_path};

/// Incomplete results that cannot replace an earlier file are saved if they took this long.
const MIN_RUN_TIME_FOR_PARTIAL_FILE: Duration = Duration::from_secs(1);

/// A replaced file is kept as a backup if it took this long to produce.
const MIN_RUN_TIME_FOR_BACKUP: Duration = Duration::from_secs(10);

/// The pending contents of an `--out` file.
pub(in crate::cli) struct OutputFile {
    file: AtomicFile,
    path: PathBuf,
    /// The stamp of the file that was there at the start, if there was one.
    initial_stamp: Option<FileStamp>,
    start: Instant,
    checksum: Option<(crc32fast::Hasher, CommentSyntax)>,
    is_forced: bool,
    /// After a failed write the contents have a gap, and must never be committed.
    has_failed: bool,
}

impl OutputFile {
    /// With a `checksum_syntax`, a regular file ends with a comment that holds its checksum.
    pub fn create(
        path: &Path,
        checksum_syntax: Option<CommentSyntax>,
        is_forced: bool,
    ) -> Result<Self, WriteError> {
        let initial_stamp = FileStamp::read(path);
        let file = AtomicFile::create(path)?;
        let checksum_syntax = checksum_syntax.filter(|_| file.is_regular_file());
        Ok(Self {
            file,
            path: path.into(),
            initial_stamp,
            start: Instant::now(),
            checksum: checksum_syntax.map(|syntax| (crc32fast::Hasher::new(), syntax)),
            is_forced,
            has_failed: false,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the target, unless that would lose an edit made during the run or would replace
    /// complete results by incomplete ones. In those cases the results go to a new file beside it.
    pub fn commit(mut self, is_complete: bool) -> Result<(), WriteError> {
        if self.has_failed {
            return Err(WriteError::at(&self.path)(io::Error::other("an earlier write failed")));
        } else if let Some((hasher, syntax)) = self.checksum.take() {
            let trailer = syntax.format_checksum(hasher.finalize());
            self.file.write_all(trailer.as_bytes()).map_err(WriteError::at(&self.path))?;
        }
        let stamp = FileStamp::read(&self.path).filter(|_| self.file.is_regular_file());
        if stamp.is_none() {
            self.file.commit()
        } else if stamp != self.initial_stamp {
            self.commit_beside("new", "was modified during the run")
        } else if is_complete {
            if self.is_forced { self.file.commit() } else { commit_with_backup(self.file) }
        } else if self.start.elapsed() >= MIN_RUN_TIME_FOR_PARTIAL_FILE {
            self.commit_beside("partial", "is only replaced by a complete run")
        } else {
            log_stderr(format!("note: {} was left unchanged", self.path.display()));
            Ok(())
        }
    }

    fn commit_beside(self, label: &str, reason: &str) -> Result<(), WriteError> {
        let new_path = find_unused_path(self.file.target(), label);
        self.file.commit_as(&new_path)?;
        let (path, new_path) = (self.path.display(), new_path.display());
        log_stderr(format!("note: {path} {reason}; these results are in {new_path}"));
        Ok(())
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.file.write(bytes).inspect_err(|_| self.has_failed = true)?;
        if let Some((hasher, _)) = &mut self.checksum {
            hasher.update(&bytes[..length]);
        }
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().inspect_err(|_| self.has_failed = true)
    }
}

/// Commits `file`. If the file that it replaces took long to produce, renames that one first.
pub(in crate::cli) fn commit_with_backup(mut file: AtomicFile) -> Result<(), WriteError> {
    let path = file.target().to_owned();
    if get_run_time(&path).is_some_and(|run_time| run_time >= MIN_RUN_TIME_FOR_BACKUP) {
        let backup = find_unused_path(&path, "backup");
        file.sync().and_then(|()| fs::rename(&path, &backup)).map_err(WriteError::at(&path))?;
        log_stderr(format!("note: the earlier results are now in {}", backup.display()));
    }
    file.commit()
}

/// How long the run that wrote `path` took. An output file is created before the work starts and
/// last written when it ends, so its timestamps give the duration in any format.
fn get_run_time(path: &Path) -> Option<Duration> {
    let metadata = fs::metadata(path).ok().filter(|it| it.is_file() && it.len() > 0)?;
    metadata.modified().ok()?.duration_since(metadata.created().ok()?).ok()
}
