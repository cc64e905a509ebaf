//! The book file: a header with the root's bounds, a line for each bound, and a checksum.
//!
//! ```text
//! sos book 1
//! {"board":"1x7","rules":"general","bonus":true,"diagonals":true,"lower":1,"upper":1}
//! 1x7 >= 1 S@r1c4 leaf 5
//! 1x7 <= 1 leaf 3
//! crc32 0a1b2c3d
//! ```

use std::io::{self, BufRead, Read, Write};

use serde::{Deserialize, Serialize};

use super::Book;
use crate::check::{BookEntry, Claim};
use crate::game::{GameSpec, Move, Position, Square};
use crate::io::FileFormat;
use crate::solve::Bounds;
use crate::solve::proofs::orientation::follows_from;

const FORMAT: FileFormat = FileFormat { name: "book", version: 1, max_header_bytes: 4096 };
/// A column of 1,024 cells with its separators, and the other fields.
const MAX_LINE_BYTES: u64 = 4096;
/// No value exceeds the number of lines, which is below this.
const MAX_VALUE: u32 = 4096;
/// Keeps sums of costs within 64 bits.
const MAX_LEAF_COST: u64 = 1 << 40;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    #[serde(flatten)]
    spec: GameSpec,
    lower: i32,
    upper: i32,
}

impl Book {
    /// The text that starts the file, in every version.
    pub const SIGNATURE: &str = "sos book ";

    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        let mut text = self.format_header();
        for BookEntry { position, claim, mv, leaf_cost } in self.list_entries() {
            match claim {
                Claim::AtLeast(value) => write!(text, "{position} >= {value}")?,
                Claim::AtMost(value) => write!(text, "{position} <= {value}")?,
            }
            mv.map_or(Ok(()), |mv| write!(text, " {mv}"))?;
            leaf_cost.map_or(Ok(()), |cost| write!(text, " leaf {cost}"))?;
            writeln!(text)?;
        }
        let mut open_boards: Vec<_> = self.open_positions.iter().map(Position::to_string).collect();
        open_boards.sort_unstable();
        open_boards.iter().try_for_each(|board| writeln!(text, "{board} open"))?;
        out.write_all(&text)?;
        writeln!(out, "{}", format_checksum(crc32fast::hash(&text)))
    }

    /// Parses a file. The error is a message that names the cause.
    pub fn read(mut input: impl BufRead) -> Result<Self, String> {
        let Header { spec, lower, upper } = FORMAT.read(&mut input).map_err(|it| it.to_string())?;
        if lower > upper || lower.unsigned_abs().max(upper.unsigned_abs()) > MAX_VALUE {
            return Err("it is damaged: the bounds on line 2 are impossible".into());
        }
        let mut book = Self::with_bounds(spec, Bounds { lower, upper });
        let (mut hasher, mut line, mut has_ended) = (crc32fast::Hasher::new(), Vec::new(), false);
        hasher.update(&book.format_header());
        for line_number in 3.. {
            line.clear();
            let length = (&mut input).take(MAX_LINE_BYTES).read_until(b'\n', &mut line);
            match line.trim_ascii() {
                _ if length.map_err(|error| error.to_string())? == 0 => break,
                b"" => {}
                _ if has_ended => return Err(format!("line {line_number} follows the checksum")),
                text if text == format_checksum(hasher.clone().finalize()).as_bytes() => {
                    has_ended = true
                }
                text if text.starts_with(b"crc32") => {
                    return Err(
                        "it is damaged: the checksum on its last line does not match".into()
                    );
                }
                text => {
                    let invalid =
                        || format!("it is damaged: line {line_number} is not a valid entry");
                    book.add_line(text).ok_or_else(invalid)?;
                    hasher.update(text);
                    hasher.update(b"\n");
                }
            }
        }
        if !has_ended {
            return Err("it is damaged: it is cut short before its checksum".into());
        }
        match book.entries.iter().find(|(_, entry)| entry.to_bounds().range().is_empty()) {
            Some((position, _)) => Err(format!("its bounds for {position} contradict each other")),
            None => Ok(book),
        }
    }

    fn format_header(&self) -> Vec<u8> {
        let (mut text, Bounds { lower, upper }) = (Vec::new(), self.bounds);
        let header = Header { spec: self.spec.clone(), lower, upper };
        FORMAT.write(&mut text, &header).expect("writing to a vector cannot fail");
        text
    }

    /// Adds the entry or the open position on `line`, if it is valid.
    fn add_line(&mut self, line: &[u8]) -> Option<()> {
        let line = str::from_utf8(line).ok()?;
        match line.strip_suffix(" open") {
            Some(board) => _ = self.open_positions.insert(board.parse().ok()?),
            None => self.insert(self.parse_entry(line)?),
        }
        Some(())
    }

    /// The entry on `line`, if its position follows from the root and its move is legal.
    fn parse_entry(&self, line: &str) -> Option<BookEntry> {
        let mut fields = line.split(' ');
        let position: Position = fields.next()?.parse().ok()?;
        let relation = fields.next()?;
        let value =
            fields.next()?.parse().ok().filter(|it: &i32| it.unsigned_abs() <= MAX_VALUE)?;
        let (claim, mv) = match relation {
            ">=" => (Claim::AtLeast(value), Some(fields.next()?.parse::<Move>().ok()?)),
            "<=" => (Claim::AtMost(value), None),
            _ => return None,
        };
        let leaf_cost = match (fields.next(), fields.next(), fields.next()) {
            (None, ..) => None,
            (Some("leaf"), Some(cost), None) => Some(cost.parse::<u64>().ok()?.min(MAX_LEAF_COST)),
            _ => return None,
        };
        let is_valid = follows_from(&position, &self.spec.position)
            && !position.is_decided(self.spec.rules)
            && mv.is_none_or(|mv| position.square(mv.cell) == Square::Empty);
        is_valid.then_some(BookEntry { position, claim, mv, leaf_cost })
    }
}

fn format_checksum(checksum: u32) -> String {
    format!("crc32 {checksum:08x}")
}
