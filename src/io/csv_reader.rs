//! CSV as spreadsheets save it: any common separator, a title above the header, empty rows.

use std::borrow::Cow;
use std::fmt::Display;

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use serde::de::DeserializeOwned;

use super::csv_field::deserialize_fields;
use super::lines::{LineReader, MAX_LINE_BYTES, ReadError};

const SEPARATORS: [u8; 4] = *b",;\t|";

/// The column names of a file, and its separator.
pub(crate) struct Header {
    separator: u8,
    /// The names in lower case, with `_` for spaces and hyphens.
    names: Vec<String>,
    /// The names as they stand in the file.
    raw_names: csv::ByteRecord,
}

impl Header {
    /// The maximum number of lines above a header.
    pub const MAX_TITLE_LINES: u64 = 100;

    /// Parses `line` as a header. Returns `None` unless it names all `required` columns.
    pub fn try_parse(line: &[u8], required: &[&str]) -> Option<Self> {
        SEPARATORS.into_iter().find_map(|separator| {
            let mut reader = csv::ReaderBuilder::new().delimiter(separator).from_reader(line);
            let raw_names = reader.byte_headers().ok()?.clone();
            let normalize = |name| decode_cell(name).to_lowercase().replace([' ', '-'], "_");
            let names = raw_names.iter().map(normalize).collect();
            let header = Self { separator, names, raw_names };
            required.iter().all(|name| header.find_column(name).is_some()).then_some(header)
        })
    }

    fn find_column(&self, column: &str) -> Option<usize> {
        self.names.iter().position(|name| name == column)
    }
}

/// Decodes a cell as UTF-8, with U+FFFD for invalid bytes, and trims it.
fn decode_cell(bytes: &[u8]) -> Cow<'_, str> {
    match String::from_utf8_lossy(bytes) {
        Cow::Borrowed(text) => text.trim().into(),
        Cow::Owned(text) => text.trim().to_owned().into(),
    }
}

/// Reads the rows under a header, one at a time.
pub(crate) struct CsvReader {
    lines: LineReader,
    header: Header,
    title: Vec<u8>,
    parser: Reader,
    /// The unquoted cells of the current row, concatenated.
    buffer: Vec<u8>,
    /// The offset in `buffer` at which each cell ends.
    cell_ends: Vec<usize>,
}

impl CsvReader {
    /// Skips to the first line that names all `required` columns.
    pub fn seek_header(mut lines: LineReader, required: &[&str]) -> Result<Self, ReadError> {
        let mut title = Vec::new();
        while lines.line_number() <= Header::MAX_TITLE_LINES
            && let Some(line) = lines.next_raw_line()?
        {
            if let Some(header) = Header::try_parse(&line, required) {
                return Ok(Self { title, ..Self::with_header(header, lines) });
            } else if line.trim_ascii().iter().any(|byte| !SEPARATORS.contains(byte)) {
                title.extend(line);
                title.push(b'\n');
            }
        }
        let cause = format!("found no header row with the columns {}", required.join(", "));
        Err(lines.error_at(None, cause))
    }

    /// Reads the rows after `header`, which was the last line read from `lines`.
    pub fn with_header(header: Header, lines: LineReader) -> Self {
        let parser = ReaderBuilder::new().delimiter(header.separator).build();
        let (buffer, cell_ends) = (vec![0; MAX_LINE_BYTES + 1], vec![0; MAX_LINE_BYTES + 1]);
        Self { lines, header, title: Vec::new(), parser, buffer, cell_ends }
    }

    /// The normalized column names.
    pub fn columns(&self) -> &[String] {
        &self.header.names
    }

    /// The name of the column at `index`, byte for byte.
    pub fn raw_column(&self, index: usize) -> &[u8] {
        &self.header.raw_names[index]
    }

    /// The non-empty lines above the header, byte for byte.
    pub fn title(&self) -> &[u8] {
        &self.title
    }

    /// The next non-empty row. It is an error if it has more cells than the header.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, ReadError> {
        let row = self.next_ragged_row()?;
        row.as_ref().map_or(Ok(()), Row::check_length)?;
        Ok(row)
    }

    /// The next non-empty row, of any length. Concatenated files repeat the header, which is skipped.
    pub fn next_ragged_row(&mut self) -> Result<Option<Row<'_>>, ReadError> {
        while let Some((line_number, cell_count)) = self.parse_next_record()? {
            if !(Row { reader: self, line_number, cell_count }).is_blank_or_header() {
                return Ok(Some(Row { reader: self, line_number, cell_count }));
            }
        }
        Ok(None)
    }

    /// Parses one record into `buffer`, and returns its first line number and its cell count. A
    /// quoted cell may span several lines.
    fn parse_next_record(&mut self) -> Result<Option<(u64, usize)>, ReadError> {
        let (mut first_line, mut byte_count, mut cell_count) = (None, 0, 0);
        while let Some(mut line) = self.lines.next_raw_line()? {
            if first_line.is_none() && line.is_empty() {
                continue;
            }
            let first_line = *first_line.get_or_insert(self.lines.line_number());
            line.push(b'\n');
            let (buffer, ends) =
                (&mut self.buffer[byte_count..], &mut self.cell_ends[cell_count..]);
            let (result, _, new_bytes, new_cells) = self.parser.read_record(&line, buffer, ends);
            (byte_count, cell_count) = (byte_count + new_bytes, cell_count + new_cells);
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::Record => return Ok(Some((first_line, cell_count))),
                _ => break,
            }
        }
        first_line.map_or(Ok(None), |_| Err(self.lines.error_at(first_line, "unclosed quote")))
    }
}

/// The current row of a [`CsvReader`].
pub(crate) struct Row<'a> {
    reader: &'a CsvReader,
    line_number: u64,
    cell_count: usize,
}

impl<'a> Row<'a> {
    /// The number of the line on which the row starts.
    pub const fn line_number(&self) -> u64 {
        self.line_number
    }

    /// The trimmed cell in `column`. It is empty if there is no such column.
    pub fn get(&self, column: &str) -> Cow<'a, str> {
        self.reader.header.find_column(column).map(|index| self.cell(index)).unwrap_or_default()
    }

    fn cell(&self, index: usize) -> Cow<'a, str> {
        decode_cell(self.raw_cell(index))
    }

    /// The cell at `index`, unquoted but otherwise byte for byte. It is empty past the row's end.
    pub fn raw_cell(&self, index: usize) -> &'a [u8] {
        let CsvReader { buffer, cell_ends, .. } = self.reader;
        let start = index.checked_sub(1).and_then(|previous| cell_ends.get(previous));
        if index < self.cell_count { &buffer[*start.unwrap_or(&0)..cell_ends[index]] } else { &[] }
    }

    /// Deserializes the row by column name. Empty cells count as absent.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, ReadError> {
        let columns = self.reader.columns().iter().enumerate();
        let cells = columns.map(|(index, column)| (column.as_str(), self.cell(index)));
        let cells: Vec<_> = cells.filter(|(_, text)| !text.is_empty()).collect();
        deserialize_fields(&cells).map_err(|cause| self.error(cause))
    }

    /// Checks that every cell past the last column is empty.
    pub fn check_length(&self) -> Result<(), ReadError> {
        let column_count = self.reader.columns().len();
        if (column_count..self.cell_count).all(|index| self.cell(index).is_empty()) {
            return Ok(());
        }
        Err(self.error(format!("{} cells under a header of {column_count}", self.cell_count)))
    }

    /// An error that names the file and this row's line.
    pub fn error(&self, cause: impl Display) -> ReadError {
        self.reader.lines.error_at(Some(self.line_number), cause)
    }

    fn is_blank_or_header(&self) -> bool {
        let Header { names, raw_names, .. } = &self.reader.header;
        let is_name = |index| {
            self.raw_cell(index) == &raw_names[index]
                || self.cell(index).eq_ignore_ascii_case(&names[index])
        };
        (0..self.cell_count).all(|index| self.cell(index).is_empty())
            || (self.cell_count == names.len() && (0..names.len()).all(is_name))
    }
}
