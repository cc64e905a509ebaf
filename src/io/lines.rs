//! Reads text files line by line, in constant memory.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// The maximum length of a line, and of a CSV row that spans several lines.
pub(super) const MAX_LINE_BYTES: usize = 64 * 1024;

/// Why a file could not be read. Its text names the file, the line and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name}{}: {cause}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct ReadError {
    name: String,
    line: Option<u64>,
    cause: String,
}

impl ReadError {
    /// An error in the file `name`, at `line` if there is one.
    pub(crate) fn new(name: impl Display, line: Option<u64>, cause: impl Display) -> Self {
        Self { name: name.to_string(), line, cause: cause.to_string() }
    }
}

/// The lines of UTF-8 or UTF-16 text, terminated by LF, CRLF or CR.
pub(crate) struct LineReader {
    name: String,
    reader: BufReader<Box<dyn Read + Send>>,
    line_number: u64,
    after_carriage_return: bool,
}

impl LineReader {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        if path == Path::new("-") {
            return Ok(Self::new("standard input", io::stdin()));
        }
        let file = File::open(path).map_err(|cause| ReadError::new(path.display(), None, cause))?;
        Ok(Self::new(path.display(), file))
    }

    /// Reads from `source`, which error messages refer to as `name`.
    pub fn new(name: impl Display, source: impl Read + Send + 'static) -> Self {
        let text =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        let reader = BufReader::new(Box::new(text) as _);
        Self { name: name.to_string(), reader, line_number: 0, after_carriage_return: false }
    }

    /// The number of the line last read, counted from 1.
    pub const fn line_number(&self) -> u64 {
        self.line_number
    }

    /// An error in the line last read.
    pub fn error(&self, cause: impl Display) -> ReadError {
        self.error_at(Some(self.line_number), cause)
    }

    /// An error at `line`, or in the file as a whole.
    pub fn error_at(&self, line: Option<u64>, cause: impl Display) -> ReadError {
        ReadError::new(&self.name, line, cause)
    }

    /// Whether input that has already arrived is waiting to be read.
    pub fn has_buffered_input(&self) -> bool {
        !self.reader.buffer().trim_ascii().is_empty()
    }

    /// The next line without its terminator. Invalid UTF-8 becomes U+FFFD.
    pub fn next_line(&mut self) -> Result<Option<String>, ReadError> {
        Ok(self.next_raw_line()?.map(|line| String::from_utf8_lossy(&line).into_owned()))
    }

    /// The bytes of the next line without its terminator. Only UTF-16 is transcoded.
    pub fn next_raw_line(&mut self) -> Result<Option<Vec<u8>>, ReadError> {
        let mut line = Vec::new();
        let is_terminated =
            self.read_into(&mut line).map_err(|cause| self.error_at(None, cause))?;
        if !is_terminated && line.is_empty() {
            return Ok(None);
        }
        self.line_number += 1;
        if line.len() > MAX_LINE_BYTES {
            return Err(self.error(format!("a line can have at most {MAX_LINE_BYTES} bytes")));
        } else if line.contains(&0) {
            return Err(self.error("this is not a text file; save it as CSV or text, in UTF-8"));
        }
        Ok(Some(line))
    }

    /// Appends to `line` until a terminator, the end of input or [`MAX_LINE_BYTES`] is passed.
    /// Returns whether it found a terminator.
    fn read_into(&mut self, line: &mut Vec<u8>) -> io::Result<bool> {
        if self.after_carriage_return && self.reader.fill_buf()?.starts_with(b"\n") {
            self.reader.consume(1);
        }
        loop {
            let bytes = self.reader.fill_buf()?;
            let terminator = bytes.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let length = terminator.unwrap_or(bytes.len());
            line.extend_from_slice(&bytes[..length]);
            self.after_carriage_return = bytes.get(length) == Some(&b'\r');
            self.reader.consume(length + usize::from(terminator.is_some()));
            if terminator.is_some() || length == 0 || line.len() > MAX_LINE_BYTES {
                return Ok(terminator.is_some());
            }
        }
    }
}
