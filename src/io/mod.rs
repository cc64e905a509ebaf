//! Text and CSV input, record columns, atomic file replacement and versioned file headers.

mod atomic;
mod columns;
mod count;
mod csv_field;
mod csv_reader;
mod file_header;
mod lines;

pub(crate) use atomic::{
    AtomicFile, FileStamp, WriteError, find_unused_path, open_lock_file, write_atomically,
};
pub(crate) use columns::{FlatRecord, get_column_names};
pub(crate) use count::{format_count, parse_count};
pub(crate) use csv_field::escape_formula;
pub(crate) use csv_reader::{CsvReader, Header, Row};
pub use file_header::HeaderError;
pub(crate) use file_header::{FileFormat, WRAPPED_SUFFIX};
pub(crate) use lines::LineReader;
pub use lines::ReadError;
