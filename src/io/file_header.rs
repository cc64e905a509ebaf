//! The two lines that open a certificate, a checkpoint and a cluster's files: the kind of file with
//! its version, and then one JSON object.
//!
//! Release 0.1.0 ignores unknown fields, and would take a wrapped game for a flat one. So the version
//! of a file with the rule `wrap` anywhere in its object ends in `-wrapped`, which that release
//! refuses. Any other file leaves the rule out.

use std::io::{self, BufRead, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Follows the version number of a file about a wrapped board.
pub(crate) const WRAPPED_SUFFIX: &str = "-wrapped";

// A quotation mark in a JSON string is escaped, so these match only a field.
const WRAPPED_FIELD: &str = r#","wrap":true"#;
const FLAT_FIELD: &str = r#","wrap":false"#;

/// A kind of file, and the version of it that this program reads and writes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FileFormat {
    pub name: &'static str,
    pub version: u32,
    /// The maximum length of the JSON line.
    pub max_header_bytes: u64,
}

/// An invalid or unreadable file header.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HeaderError {
    /// It is some other kind of file.
    #[error("it does not start with 'sos {0}', so it is not a {0}")]
    OtherKind(&'static str),
    /// It was written in another version of the format.
    #[error("it is in format {found:?}, and this version of sos reads format {known}")]
    OtherVersion {
        /// The file's version.
        found: String,
        /// The version that can be read.
        known: u32,
    },
    /// The second line is cut short, too long, or not what the format says.
    #[error("line 2 is damaged: {0}")]
    Damaged(String),
    /// It cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl FileFormat {
    pub fn write(self, mut out: impl Write, fields: &impl Serialize) -> io::Result<()> {
        let json = serde_json::to_string(fields)?.replace(FLAT_FIELD, "");
        let suffix = if json.contains(WRAPPED_FIELD) { WRAPPED_SUFFIX } else { "" };
        writeln!(out, "sos {} {}{suffix}\n{json}", self.name, self.version)
    }

    pub fn read<T: Serialize + DeserializeOwned>(
        self,
        mut input: impl BufRead,
    ) -> Result<T, HeaderError> {
        let mut line = |limit| {
            let mut bytes = Vec::new();
            (&mut input).take(limit).read_until(b'\n', &mut bytes).map(|_| bytes)
        };
        let first = String::from_utf8_lossy(&line(64)?).into_owned();
        let found = first.strip_prefix(&format!("sos {} ", self.name));
        let found = found.ok_or(HeaderError::OtherKind(self.name))?.trim();
        let number = found.strip_suffix(WRAPPED_SUFFIX).unwrap_or(found);
        if number != self.version.to_string() {
            return Err(HeaderError::OtherVersion { found: found.into(), known: self.version });
        }
        let json = line(self.max_header_bytes)?;
        let fields = serde_json::from_slice(&json).map_err(|error| {
            HeaderError::Damaged(error.to_string().replace(" at line 1 column", " at column"))
        })?;
        // The object may have been edited, so the rule is looked for as this program writes it.
        let is_wrapped = String::from_utf8_lossy(&json).contains("wrap")
            && serde_json::to_string(&fields).map_err(io::Error::from)?.contains(WRAPPED_FIELD);
        if is_wrapped != (number != found) {
            let cause =
                format!("its rule `wrap` is {is_wrapped}, which does not fit format {found:?}");
            return Err(HeaderError::Damaged(cause));
        }
        Ok(fields)
    }
}
