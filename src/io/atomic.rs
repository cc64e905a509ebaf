//! Atomic file replacement: a reader, or a crash, sees either the old contents or the new.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::{Builder, TempPath};

/// Why a file could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub(crate) struct WriteError {
    pub path: PathBuf,
    pub cause: io::Error,
}

impl WriteError {
    /// Returns a `map_err` adapter that attaches `path` to an I/O error.
    pub fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self { path: path.to_owned(), cause }
    }
}

/// New contents for a file, written to a temporary file in the same directory. Dropping it without
/// [`AtomicFile::commit`] leaves the target unchanged.
pub(crate) struct AtomicFile {
    path: PathBuf,
    file: BufWriter<File>,
    /// `None` for devices and pipes, which cannot be replaced and are written directly.
    temp_path: Option<TempPath>,
}

impl AtomicFile {
    /// Creates the temporary file. Call it before long work, to fail early if `path` is unwritable.
    pub fn create(path: &Path) -> Result<Self, WriteError> {
        Self::create_temp_file(path).map_err(WriteError::at(path))
    }

    fn create_temp_file(path: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(path).ok();
        if metadata.is_some() {
            // Opening the target also rejects a directory or a write-protected file.
            let file = File::options().append(true).open(path)?;
            if !file.metadata()?.is_file() {
                return Ok(Self { path: path.into(), file: BufWriter::new(file), temp_path: None });
            }
        }
        // Replace the target of a symbolic link, not the link.
        let path = if metadata.is_some() { path.canonicalize()? } else { path.to_owned() };
        let (file, temp_path) = Builder::new()
            .prefix(&get_temp_prefix(&path))
            .make_in(get_parent_directory(&path), |temp_path| File::create_new(temp_path))
            .map_err(|error| match error.kind() {
                ErrorKind::NotFound => io::Error::new(error.kind(), "its directory does not exist"),
                _ => error,
            })?
            .into_parts();
        if let Some(metadata) = metadata {
            file.set_permissions(metadata.permissions())?;
        }
        Ok(Self { path, file: BufWriter::new(file), temp_path: Some(temp_path) })
    }

    /// Whether the target is a regular file, and not a device or a pipe.
    pub const fn is_regular_file(&self) -> bool {
        self.temp_path.is_some()
    }

    /// Flushes the new contents to disk.
    pub fn sync(&mut self) -> io::Result<()> {
        self.file.flush()?;
        if self.is_regular_file() { self.file.get_ref().sync_all() } else { Ok(()) }
    }

    /// The stamp of the synced contents, which a commit does not change. Reading the target's stamp
    /// after the commit could instead see another program's write.
    pub fn read_stamp(&self) -> Option<FileStamp> {
        FileStamp::read(self.temp_path.as_deref()?)
    }

    /// Flushes the temporary file to disk and renames it over the target.
    pub fn commit(self) -> Result<(), WriteError> {
        let path = self.path.clone();
        self.commit_as(&path)
    }

    /// As [`AtomicFile::commit`], but renames it to `path`, which is in the target's directory.
    pub fn commit_as(mut self, path: &Path) -> Result<(), WriteError> {
        self.sync().map_err(WriteError::at(path))?;
        let renamed = self.temp_path.map_or(Ok(()), |temp_path| temp_path.persist(path));
        renamed.map_err(|error| WriteError::at(path)(error.into()))
    }

    /// The file that a commit replaces, with symbolic links resolved.
    pub fn target(&self) -> &Path {
        &self.path
    }

    /// Deletes the temporary files of `path` that killed processes left. The caller must be its
    /// only writer.
    pub fn remove_temp_files(path: &Path) -> io::Result<()> {
        let prefix = get_temp_prefix(path);
        for entry in fs::read_dir(get_parent_directory(path))? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(&prefix) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Replaces `path` with the output of `write`. On an error the file is unchanged.
pub(crate) fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut AtomicFile) -> io::Result<()>,
) -> Result<(), WriteError> {
    let mut file = AtomicFile::create(path)?;
    write(&mut file).map_err(WriteError::at(path))?;
    file.commit()
}

/// The length and modification time of a file, to detect writes by other programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FileStamp {
    length: u64,
    modified: Option<SystemTime>,
}

impl FileStamp {
    /// The stamp of `path`, or `None` unless it is a regular file with contents.
    pub fn read(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok().filter(|it| it.is_file() && it.len() > 0)?;
        Some(Self { length: metadata.len(), modified: metadata.modified().ok() })
    }
}

/// The first of `STEM.LABEL-1.EXT`, `STEM.LABEL-2.EXT` and so on that does not exist, where `path`
/// is `STEM.EXT`.
pub(crate) fn find_unused_path(path: &Path, label: &str) -> PathBuf {
    let extension = path.extension().map(|it| format!(".{}", it.display())).unwrap_or_default();
    let mut candidates =
        (1..).map(|index| path.with_extension(format!("{label}-{index}{extension}")));
    candidates.find(|path| path.symlink_metadata().is_err()).expect("the range is unbounded")
}

/// Opens or creates a file for [`File::try_lock`]. Windows cannot lock an append-only handle.
pub(crate) fn open_lock_file(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

fn get_parent_directory(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn get_temp_prefix(path: &Path) -> String {
    format!(".{}.draft-", path.file_name().unwrap_or_default().display())
}
