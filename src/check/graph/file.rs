//! The entries of a graph as text: a line for each, and then the word `end`.
//!
//! A line is the three hexadecimal fields of a [`Key`], the lower bound and the upper bound, with
//! `*` for a bound that is not claimed.

use std::io::{self, BufRead, Read, Write};

use super::ProofGraph;
use super::geometry::{CellSet, get_span};
use super::key::Key;
use super::table::Entry;
use crate::check::{Flaw, Refusal};

/// Two sets of 1,025 cells in hexadecimal, and the other fields.
const MAX_LINE_BYTES: u64 = 1024;
/// No value exceeds the number of lines, which is below this.
const MAX_VALUE: u16 = 4096;
const HEADER_LINE_COUNT: usize = 2;

impl<B: CellSet> ProofGraph<'_, B> {
    pub fn write_entries<E: From<Flaw> + From<io::Error>>(
        &self,
        mut out: impl Write,
    ) -> Result<(), E> {
        for shard in &self.table.shards {
            let (entries, mut text) = (shard.list_entries(), Vec::new());
            if !entries.is_empty() {
                self.limits.poll()?;
            }
            for (key, Entry { lower, upper }) in entries {
                match (lower, upper) {
                    (i16::MIN, _) => writeln!(text, "{key} * {upper}")?,
                    (_, i16::MAX) => writeln!(text, "{key} {lower} *")?,
                    _ => writeln!(text, "{key} {lower} {upper}")?,
                }
            }
            out.write_all(&text)?;
        }
        out.write_all(b"end\n")?;
        Ok(out.flush()?)
    }

    /// Adds the entries in `input` without checking them, and counts their lower bounds.
    pub fn read_entries(
        &self,
        mut input: impl BufRead,
        lower_bound_count: &mut u64,
    ) -> Result<(), Refusal> {
        let (mut line, mut has_ended) = (Vec::new(), false);
        for line_number in HEADER_LINE_COUNT + 1.. {
            if line_number % 1024 == 0 {
                self.limits.poll()?;
            }
            line.clear();
            let length = (&mut input).take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
            match line.trim_ascii() {
                _ if length == 0 => break,
                b"" => {}
                _ if has_ended => return Err(Refusal::InvalidLine(line_number)),
                b"end" => has_ended = true,
                _ if !line.ends_with(b"\n") && (length as u64) < MAX_LINE_BYTES => break,
                text => {
                    let (key, entry) =
                        self.parse_entry(text).ok_or(Refusal::InvalidLine(line_number))?;
                    *lower_bound_count += u64::from(entry.lower > i16::MIN);
                    self.table.insert(key, entry)?;
                }
            }
        }
        if has_ended { Ok(()) } else { Err(Refusal::Cut) }
    }

    fn parse_entry(&self, line: &[u8]) -> Option<(Key<B>, Entry)> {
        let mut fields = str::from_utf8(line).ok()?.split_ascii_whitespace();
        let span = get_span(self.geometry.shape);
        let mut parse_set =
            || B::from_str_radix(fields.next()?, 16).ok().filter(|&set| !(set >> span).any());
        let sets = [parse_set()?, parse_set()?];
        let extras = u8::from_str_radix(fields.next()?, 16).ok()?;
        let mut parse_bound = |missing| match fields.next()? {
            "*" => Some(missing),
            text => text.parse().ok().filter(|bound: &i16| bound.unsigned_abs() <= MAX_VALUE),
        };
        let entry = Entry { lower: parse_bound(i16::MIN)?, upper: parse_bound(i16::MAX)? };
        fields.next().is_none().then_some((Key { sets, extras }, entry))
    }
}
