//! A stream of records as CSV or JSON, or a command's own text.

use std::io::{self, Write};
use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use super::overwrite::Layout;
use super::{Destination, Format, Output};
use crate::cli::error::log_stderr;
use crate::cli::input::BoardsOption;
use crate::cli::{CliError, Result};
use crate::io::{FlatRecord, escape_formula, get_column_names};

/// The last column of a command that reads boards from standard input.
pub(super) const ERROR_COLUMN: &str = "error";
/// The `status` of the row that answers an invalid line.
pub(super) const ERROR_STATUS: &str = "error";

/// Writes records of type `R`. If it is dropped without [`Rows::finish`], as when a command fails,
/// the rows written so far are saved as incomplete results.
pub(in crate::cli) struct Rows<R> {
    stream: RowStream,
    record_type: PhantomData<R>,
}

/// The part of [`Rows`] that does not depend on the record type.
struct RowStream {
    /// `None` once closed.
    sink: Option<Sink>,
    columns: Vec<&'static str>,
    has_error_column: bool,
    row_count: u64,
    error_count: u64,
}

enum Sink {
    Text(Output),
    Csv(Box<csv::Writer<Output>>),
    /// An array with one object on each line.
    Json(Output),
}

impl<R: Serialize + DeserializeOwned> Rows<R> {
    /// Opens `destination`. The command's text format starts with `signature`.
    pub fn open(destination: &Destination, format: Format, signature: &str) -> Result<Self> {
        let columns = get_column_names::<R>();
        let sink = match format {
            Format::Text => Sink::Text(destination.open(signature)?),
            Format::Csv => {
                let layout =
                    Layout::Csv { columns: &columns, is_record: |row| row.parse::<R>().is_ok() };
                let output = destination.open_with_layout(layout)?;
                Sink::Csv(csv::WriterBuilder::new().has_headers(false).from_writer(output).into())
            }
            Format::Json => {
                Sink::Json(destination.open_with_layout(Layout::Json { columns: &columns })?)
            }
        };
        let sink = Some(sink);
        let stream =
            RowStream { sink, columns, has_error_column: false, row_count: 0, error_count: 0 };
        Ok(Self { stream, record_type: PhantomData })
    }

    /// As [`Rows::open`], for a command that streams `boards`. See [`Rows::accept`].
    pub fn open_for_boards(
        destination: &Destination,
        format: Format,
        signature: &str,
        boards: &BoardsOption,
    ) -> Result<Self> {
        destination.check_not_input(boards.paths())?;
        let mut rows = Self::open(destination, format, signature)?;
        if boards.is_stdin_list() {
            rows.stream.has_error_column = true;
            rows.stream.columns.push(ERROR_COLUMN);
        }
        Ok(rows)
    }

    /// Writes `record` as CSV or JSON. In the text format it only counts the row.
    pub fn write(&mut self, record: &R) -> Result {
        let has_error_column = self.stream.has_error_column;
        match self.stream.begin_row()? {
            Sink::Text(_) => Ok(()),
            Sink::Csv(writer) if has_error_column => {
                convert_csv_error(writer.serialize((FlatRecord(record), "")))
            }
            Sink::Csv(writer) => convert_csv_error(writer.serialize(FlatRecord(record))),
            Sink::Json(output) => {
                Ok(serde_json::to_writer(output, &FlatRecord(record)).map_err(io::Error::from)?)
            }
        }
    }

    /// Unwraps `result`. An invalid board from standard input gets an error row and yields
    /// `None`, so that a co-process can continue. Any other error is returned.
    pub fn accept<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(CliError::InvalidBoard { text, message }) if self.stream.has_error_column => {
                self.stream.write_error_row(&text, &message).map(|()| None)
            }
            result => result.map(Some),
        }
    }

    /// The output, if the format is text.
    pub fn text(&mut self) -> Option<&mut Output> {
        if let Sink::Text(output) = self.stream.sink() { Some(output) } else { None }
    }

    /// Makes the rows written so far visible to the reader of a pipe.
    pub fn flush(&mut self) -> Result {
        Ok(match self.stream.sink() {
            Sink::Text(output) | Sink::Json(output) => output.flush(),
            Sink::Csv(writer) => writer.flush(),
        }?)
    }

    /// Ends the output and commits a file. Fails afterwards if there were error rows.
    pub fn finish(mut self) -> Result {
        let RowStream { row_count, error_count, .. } = self.stream;
        self.stream.close(error_count == 0)?;
        if error_count > 0 {
            return Err(CliError::bad_input(format!(
                "{error_count} of {row_count} rows are errors"
            )));
        }
        Ok(())
    }
}

impl RowStream {
    const fn sink(&mut self) -> &mut Sink {
        self.sink.as_mut().expect("only finish and drop close the stream")
    }

    /// Writes the header or the separator that precedes the next row.
    fn begin_row(&mut self) -> Result<&mut Sink> {
        self.row_count += 1;
        match (&mut self.sink, self.row_count) {
            (Some(Sink::Csv(writer)), 1) => convert_csv_error(writer.write_record(&self.columns))?,
            (Some(Sink::Json(output)), 1) => output.write_all(b"[\n")?,
            (Some(Sink::Json(output)), _) => output.write_all(b",\n")?,
            _ => {}
        }
        Ok(self.sink())
    }

    fn write_error_row(&mut self, board_text: &str, message: &str) -> Result {
        self.error_count += 1;
        let columns = self.columns.clone();
        let get_cell = |column| match column {
            "board" => Some(board_text),
            "status" => Some(ERROR_STATUS),
            "version" => Some(crate::study::VERSION),
            ERROR_COLUMN => Some(message),
            _ => None,
        };
        let cells = columns.into_iter().map(|column| (column, get_cell(column)));
        match self.begin_row()? {
            Sink::Text(output) => writeln!(output, "error: {message}")?,
            Sink::Csv(writer) => {
                let cells = cells.map(|(_, cell)| escape_formula(cell.unwrap_or_default()));
                convert_csv_error(writer.write_record(cells))?;
            }
            Sink::Json(output) => {
                serde_json::Serializer::new(output).collect_map(cells).map_err(io::Error::from)?;
            }
        }
        // Standard error is often an unread pipe, which an unbounded number of messages would fill.
        if self.error_count == 1 {
            log_stderr(format!("error: {message}"));
        }
        Ok(())
    }

    fn close(&mut self, is_complete: bool) -> Result {
        let output = match self.sink.take() {
            None => return Ok(()),
            Some(Sink::Text(output)) => output,
            Some(Sink::Csv(mut writer)) => {
                if self.row_count == 0 {
                    convert_csv_error(writer.write_record(&self.columns))?;
                }
                writer.into_inner().map_err(|error| error.into_error())?
            }
            Some(Sink::Json(mut output)) => {
                output.write_all(if self.row_count > 0 { b"\n]\n" } else { b"[]\n" })?;
                output
            }
        };
        output.close(is_complete)
    }
}

impl Drop for RowStream {
    fn drop(&mut self) {
        if self.row_count > 0 {
            // The error that ended the command is the one to report.
            let _ = self.close(false);
        }
    }
}

/// Unwraps an I/O error, whose kind distinguishes a closed pipe from a failure.
fn convert_csv_error(result: csv::Result<()>) -> Result {
    result.map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error.into(),
        other => CliError::failed(format!("{other:?}")),
    })
}
