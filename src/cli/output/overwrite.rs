//! Decides whether an existing file is the unedited output of the command that would replace it.
//!
//! CSV and JSON must stay plain data, so they are checked against the record type. Every other
//! format ends with a comment that holds the CRC-32 of the bytes before it.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde_json::{Map, Value};

use super::rows::{ERROR_COLUMN, ERROR_STATUS};
use crate::cli::Result;
use crate::io::{CsvReader, FileStamp, LineReader, Row, WriteError};
use crate::study::{EstimateRecord, ExactRecord, Record};

/// The structure of a command's output.
#[derive(Clone, Copy)]
pub(super) enum Layout<'a> {
    /// Text or markup that starts with `signature`.
    Document { signature: &'a str },
    /// A header of `columns`, and rows that satisfy `is_record`.
    Csv { columns: &'a [&'a str], is_record: fn(&Row) -> bool },
    /// An array with one object on each line.
    Json { columns: &'a [&'a str] },
}

impl Layout<'_> {
    /// The reason why output with this layout must not replace `path`, if there is one.
    pub fn find_conflict(self, path: &Path) -> Result<Option<&'static str>> {
        let signature = match self {
            Self::Document { signature } => signature.to_owned(),
            Self::Csv { columns, .. } => get_stable_columns(columns).join(","),
            Self::Json { columns } => format!("[\n{{\"{}\":", columns[0]),
        };
        let conflict = check_overwrite(path, &signature)?;
        if conflict.is_some() || FileStamp::read(path).is_none() {
            return Ok(conflict);
        }
        let is_unedited = match self {
            Self::Document { signature } => has_valid_checksum(path, signature),
            Self::Csv { columns, is_record } => Ok(is_unedited_csv(path, columns, is_record)),
            Self::Json { columns } => is_unedited_json(path, columns),
        };
        let is_unedited = is_unedited.map_err(WriteError::at(path))?;
        Ok((!is_unedited).then_some("may have been edited since sos wrote it"))
    }

    pub fn checksum_syntax(self) -> Option<CommentSyntax> {
        if let Self::Document { signature } = self {
            Some(CommentSyntax::of(signature))
        } else {
            None
        }
    }
}

/// The reason why output that starts with `signature` must not replace `path`, judging only by the
/// file's name and first bytes.
pub(in crate::cli) fn check_overwrite(
    path: &Path,
    signature: &str,
) -> Result<Option<&'static str>> {
    let mut prefix = Vec::new();
    if path.is_file() {
        File::open(path)
            .and_then(|file| file.take(signature.len().max(1) as u64).read_to_end(&mut prefix))
            .map_err(WriteError::at(path))?;
    }
    Ok(if prefix.is_empty() || prefix == b"[]\n" {
        None
    } else if path.ends_with(ExactRecord::FILE) || path.ends_with(EstimateRecord::FILE) {
        Some("may hold the results of a sweep")
    } else {
        (prefix != signature.as_bytes()).then_some("holds something else")
    })
}

/// The delimiters of a one-line comment.
#[derive(Clone, Copy)]
pub(in crate::cli) struct CommentSyntax(&'static str, &'static str);

impl CommentSyntax {
    /// The syntax of the format that starts with `signature`.
    fn of(signature: &str) -> Self {
        match signature.chars().next() {
            // SVG, HTML and Markdown.
            Some('<' | '#') => Self("<!-- ", " -->"),
            Some('%') => Self("% ", ""),
            _ => Self("# ", ""),
        }
    }

    pub(super) fn format_checksum(self, checksum: u32) -> String {
        format!("\n{}sos checksum {checksum:08x}{}\n", self.0, self.1)
    }
}

fn has_valid_checksum(path: &Path, signature: &str) -> io::Result<bool> {
    let (bytes, syntax) = (fs::read(path)?, CommentSyntax::of(signature));
    let (body, trailer) =
        bytes.split_at(bytes.len().saturating_sub(syntax.format_checksum(0).len()));
    Ok(trailer == syntax.format_checksum(crc32fast::hash(body)).as_bytes())
}

/// The columns up to `version`, which every release writes. Later releases append to them.
fn get_stable_columns<'a>(columns: &'a [&'a str]) -> &'a [&'a str] {
    columns.split_inclusive(|&name| name == "version").next().unwrap_or(columns)
}

fn is_unedited_csv(path: &Path, columns: &[&str], is_record: fn(&Row) -> bool) -> bool {
    let open = || CsvReader::seek_header(LineReader::open(path)?, get_stable_columns(columns));
    let Ok(mut reader) = open() else { return false };
    let is_known = |name: &String| columns.contains(&name.as_str()) || name == ERROR_COLUMN;
    if !reader.columns().iter().all(is_known) {
        return false;
    }
    // The rows of an earlier release lack columns, so they need not parse as today's record.
    let is_current = reader.columns().len() >= columns.len();
    let is_generated = |row: &Row| {
        let version = row.get("version");
        let has_version =
            version.starts_with(|c: char| c.is_ascii_digit()) && !version.contains(' ');
        row.get("status") == ERROR_STATUS || (has_version && (!is_current || is_record(row)))
    };
    loop {
        match reader.next_row() {
            Ok(Some(row)) if is_generated(&row) => {}
            end => return matches!(end, Ok(None)),
        }
    }
}

fn is_unedited_json(path: &Path, columns: &[&str]) -> io::Result<bool> {
    let is_known = |name: &String| columns.contains(&name.as_str()) || name == ERROR_COLUMN;
    for line in BufReader::new(File::open(path)?).split(b'\n') {
        let line = line?;
        let object = line.strip_suffix(b",").unwrap_or(&line);
        let is_generated = matches!(object, b"[" | b"]" | b"[]")
            || serde_json::from_slice::<Map<String, Value>>(object)
                .is_ok_and(|object| object.contains_key("version") && object.keys().all(is_known));
        if !is_generated {
            return Ok(false);
        }
    }
    Ok(true)
}
