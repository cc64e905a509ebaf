//! One CSV file of a store, together with whatever a user has added to it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use serde::{Serialize, Serializer};

use super::StoreError;
use crate::io::{
    AtomicFile, CsvReader, FileStamp, LineReader, ReadError, WriteError, find_unused_path,
    get_column_names, write_atomically,
};
use crate::study::Record;
use crate::study::records::parse_record;

/// An edited file is reloaded once it has been unchanged for this long, so that it is complete.
const EDIT_SETTLE_TIME: Duration = Duration::from_millis(100);

/// Joins the differing added cells of rows that have the same key.
const CELL_SEPARATOR: &[u8] = b" | ";

/// A cell of an added column. It is never decoded, so it survives in any encoding.
type RawCell = Vec<u8>;

/// The records of one file, by key.
pub(crate) struct RecordFile<R: Record> {
    path: PathBuf,
    /// Each record, with its cells in the added columns.
    rows: BTreeMap<R::Key, (R, Vec<RawCell>)>,
    /// The names of columns that a user or a later version added.
    added_columns: Vec<RawCell>,
    /// The lines above the header, which a save moves to a file of their own.
    title: Vec<u8>,
    /// The file's stamp when it was last read or written.
    stamp: Option<FileStamp>,
    is_dirty: bool,
}

impl<R: Record> RecordFile<R> {
    pub(super) fn open(directory: &Path) -> Result<Self, ReadError> {
        Self::load(directory.join(R::FILE))
    }

    fn load(path: PathBuf) -> Result<Self, ReadError> {
        let (stamp, rows) = (FileStamp::read(&path), BTreeMap::new());
        let (added_columns, title) = (Vec::new(), Vec::new());
        let mut file = Self { path, rows, added_columns, title, stamp, is_dirty: stamp.is_none() };
        if stamp.is_none() {
            return Ok(file);
        }
        let mut reader = CsvReader::seek_header(LineReader::open(&file.path)?, R::SIGNATURE)?;
        let (own_columns, columns) = (get_column_names::<R>(), reader.columns().to_vec());
        let (own_indices, added_indices): (Vec<_>, Vec<_>) =
            (0..columns.len()).partition(|&index| own_columns.contains(&columns[index].as_str()));
        file.added_columns = added_indices.iter().map(|&i| reader.raw_column(i).into()).collect();
        file.title = reader.title().into();
        while let Some(row) = reader.next_row()? {
            let is_invalid = |&&index: &&usize| str::from_utf8(row.raw_cell(index)).is_err();
            if let Some(&index) = own_indices.iter().find(is_invalid) {
                return Err(row.error(format!("the column `{}` is not UTF-8", columns[index])));
            }
            let cells = added_indices.iter().map(|&index| row.raw_cell(index).into()).collect();
            file.merge_row(parse_record(&row)?, cells).map_err(|cause| row.error(cause))?;
        }
        Ok(file)
    }

    /// Writes a trial copy, to fail before any long work. Creates the file if it is missing.
    pub(super) fn check_writable(&mut self) -> Result<(), StoreError> {
        AtomicFile::remove_temp_files(&self.path).map_err(WriteError::at(&self.path))?;
        if self.is_dirty { self.save() } else { Ok(self.write_temp_file().map(drop)?) }
    }

    /// The record with this `key`.
    pub fn get(&self, key: &R::Key) -> Option<&R> {
        self.rows.get(key).map(|(record, _)| record)
    }

    /// Inserts `record`, or merges it into the row with its key. The next save writes it.
    pub fn upsert(&mut self, record: R) -> Result<(), StoreError> {
        self.is_dirty = true;
        self.merge_row(record, Vec::new())
            .map_err(|cause| StoreError::Conflict { path: self.path.clone(), cause })
    }

    fn merge_row(&mut self, record: R, mut cells: Vec<RawCell>) -> Result<(), String> {
        cells.resize(self.added_columns.len(), RawCell::new());
        let key = record.key();
        let Some((stored_record, stored_cells)) = self.rows.get_mut(&key) else {
            self.rows.insert(key, (record, cells));
            return Ok(());
        };
        *stored_record = stored_record.merged(&record)?;
        for (stored_cell, cell) in stored_cells.iter_mut().zip(cells) {
            if stored_cell.is_empty() {
                *stored_cell = cell;
            } else if !cell.is_empty() && cell != *stored_cell {
                stored_cell.extend([CELL_SEPARATOR, &cell].concat());
            }
        }
        Ok(())
    }

    /// Writes the file if it lacks rows, after merging any edit made since the last read or write.
    pub(super) fn save(&mut self) -> Result<(), StoreError> {
        while self.is_dirty || self.is_edited() {
            if self.is_edited() {
                self.reload().or_else(|cause| self.write_recovery_file(cause))?;
            }
            let temp_file = self.write_temp_file()?;
            if !self.is_edited() {
                self.move_title()?;
                let stamp = temp_file.read_stamp();
                temp_file.commit()?;
                (self.stamp, self.is_dirty) = (stamp, false);
            }
        }
        Ok(())
    }

    fn is_edited(&self) -> bool {
        FileStamp::read(&self.path) != self.stamp
    }

    /// Takes the added columns and any new rows from the edited file. Rows that it lacks are kept:
    /// a spreadsheet saves the rows that it loaded, without those written since.
    fn reload(&mut self) -> Result<(), ReadError> {
        let mut previous_stamp = self.stamp;
        while let stamp = FileStamp::read(&self.path)
            && stamp != previous_stamp
        {
            previous_stamp = stamp;
            thread::sleep(EDIT_SETTLE_TIME);
        }
        let mut edited = Self::load(self.path.clone())?;
        if edited.stamp.is_none() {
            (self.stamp, self.is_dirty) = (None, true);
            return Ok(());
        }
        for (record, _) in self.rows.values() {
            let merged = edited.merge_row(record.clone(), Vec::new());
            merged.map_err(|cause| ReadError::new(self.path.display(), None, cause))?;
        }
        *self = Self { is_dirty: true, ..edited };
        Ok(())
    }

    /// Saves the rows beside a file that an edit has made unreadable, and returns the error.
    fn write_recovery_file(&self, cause: ReadError) -> Result<(), StoreError> {
        let path = find_unused_path(&self.path, "recovered");
        write_atomically(&path, |file| self.write_csv(file))?;
        Err(StoreError::Recovered { cause, path })
    }

    /// Appends the title to `STEM.title.txt`, because the rewritten file starts with its header.
    fn move_title(&mut self) -> Result<(), WriteError> {
        if !self.title.is_empty() {
            let path = self.path.with_extension("title.txt");
            if !fs::read(&path).is_ok_and(|saved| saved.ends_with(&self.title)) {
                let file = File::options().create(true).append(true).open(&path);
                file.and_then(|mut it| it.write_all(&self.title)).map_err(WriteError::at(&path))?;
            }
            self.title.clear();
        }
        Ok(())
    }

    fn write_temp_file(&self) -> Result<AtomicFile, WriteError> {
        let mut file = AtomicFile::create(&self.path)?;
        self.write_csv(&mut file).and_then(|()| file.sync()).map_err(WriteError::at(&self.path))?;
        Ok(file)
    }

    fn write_csv(&self, output: impl Write) -> io::Result<()> {
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(output);
        get_column_names::<R>().iter().try_for_each(|name| writer.write_field(name))?;
        writer.write_record(&self.added_columns)?;
        for (record, cells) in self.rows.values() {
            let cells: Vec<_> = cells.iter().map(|cell| RawBytes(cell)).collect();
            writer.serialize((record, cells))?;
        }
        writer.flush()
    }
}

/// Serializes as one cell, where a plain byte slice would be a sequence of numbers.
struct RawBytes<'a>(&'a [u8]);

impl Serialize for RawBytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}
