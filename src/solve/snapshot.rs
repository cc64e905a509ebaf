//! A copy of the transposition table's most expensive entries, so that a resumed search loses little.
//!
//! After the [header](FORMAT) come blocks of little-endian numbers: a `u32` count, that many entries,
//! and the CRC-32 of the entries. An entry is the `u64` words of a key and a `u32` [`Entry`]. A block of
//! no entries ends the file. Keys mean something only in their layout, so the header names it.

use std::io::{self, BufRead, ErrorKind, Write};

use serde::{Deserialize, Serialize};

use super::context::{Lines, SearchContext};
use super::driver::SearchDriver;
use super::entry::Entry;
use super::key::{Key, Words};
use crate::game::Rules;
use crate::io::FileFormat;

const FORMAT: FileFormat = FileFormat { name: "table", version: 1, max_header_bytes: 1 << 10 };
const BLOCK_ENTRIES: usize = 1 << 14;
/// A table of up to this many entries is saved whole.
const MAX_WHOLE_ENTRIES: usize = 1 << 22;
/// Of a larger table, the cheapest entries are dropped until this share of its capacity is left. They
/// are quick to prove again, and are mostly used soon after they are stored.
const KEPT_SHARE: f64 = 0.25;
/// One bucket in this many is read to choose the cheapest entries to keep.
const SAMPLE_STRIDE: usize = 256;

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Game {
    #[serde(flatten)]
    rules: Rules,
    layout: u32,
}

#[derive(Serialize, Deserialize)]
struct Header {
    game: Game,
    /// The stores that the table had taken, from which its size follows.
    stores: u64,
}

impl Game {
    fn new<L: Lines>(context: &SearchContext<L>) -> Self {
        // The length of a wrapped layout's keys depends on the processor.
        let word_count = if L::WRAPS { L::Cells::WORD_COUNT as u32 } else { 0 };
        Self { rules: context.rules, layout: context.layout.compute_fingerprint() ^ word_count }
    }
}

/// Writes the table of `driver`, whose keys belong to `context`.
pub fn write_snapshot<L: Lines>(
    context: &SearchContext<L>,
    driver: &mut SearchDriver,
    mut out: impl Write,
) -> io::Result<()> {
    FORMAT.write(&mut out, &Header { game: Game::new(context), stores: driver.store_count() })?;
    let min_priority = choose_min_priority::<L::Cells>(driver);
    let mut entries =
        driver.table.iter::<L::Cells>(1).filter(|(_, entry)| entry.priority() >= min_priority);
    let mut block = Vec::new();
    loop {
        let mut count = 0_u32;
        for (Key(planes), entry) in entries.by_ref().take(BLOCK_ENTRIES) {
            block.extend(planes.iter().flat_map(Words::words).flat_map(|word| word.to_le_bytes()));
            block.extend(entry.0.to_le_bytes());
            count += 1;
        }
        out.write_all(&count.to_le_bytes())?;
        out.write_all(&block)?;
        out.write_all(&crc32fast::hash(&block).to_le_bytes())?;
        if count == 0 {
            return Ok(());
        }
        block.clear();
    }
}

/// The lowest priority of the entries that are saved.
fn choose_min_priority<B: Words>(driver: &mut SearchDriver) -> u32 {
    let max_count =
        (driver.table.capacity::<B>() as f64 * KEPT_SHARE).max(MAX_WHOLE_ENTRIES as f64);
    let sample = driver.table.iter::<B>(SAMPLE_STRIDE);
    let mut priorities: Vec<_> = sample.map(|(_, entry)| entry.priority()).collect();
    priorities.sort_unstable();
    let dropped_count = priorities.len().saturating_sub(max_count as usize / SAMPLE_STRIDE);
    priorities[..dropped_count].last().map_or(0, |&priority| priority + 1)
}

/// Adds the entries of a snapshot to the table of `driver`. One of another layout is skipped.
///
/// # Errors
/// If it is unreadable or damaged. The blocks before the damage have then been added.
pub fn read_snapshot<L: Lines>(
    context: &SearchContext<L>,
    driver: &mut SearchDriver,
    mut input: impl BufRead,
) -> io::Result<()> {
    let Header { game, stores } = FORMAT.read(&mut input).map_err(io::Error::other)?;
    if game != Game::new(context) {
        return Ok(());
    }
    driver.reserve_entries::<L::Cells>(stores.saturating_sub(driver.store_count()));
    let (entry_bytes, mut block) = (16 * L::Cells::WORD_COUNT + 4, Vec::new());
    loop {
        let count = read_u32(&mut input)? as usize;
        block.resize(count.min(BLOCK_ENTRIES) * entry_bytes, 0);
        input.read_exact(&mut block)?;
        if read_u32(&mut input)? != crc32fast::hash(&block) || count > BLOCK_ENTRIES {
            return Err(io::Error::new(
                ErrorKind::InvalidData,
                "it is damaged: a checksum does not match",
            ));
        } else if count == 0 {
            return Ok(());
        }
        for bytes in block.chunks_exact(entry_bytes) {
            let (words, mut entry) = bytes.as_chunks::<8>();
            let load_plane = |start: usize| {
                L::Cells::from_words(|index| u64::from_le_bytes(words[start + index]))
            };
            let key = Key([load_plane(0), load_plane(L::Cells::WORD_COUNT)]);
            driver.table.store(&key, Entry(read_u32(&mut entry)?));
        }
    }
}

fn read_u32(mut input: impl io::Read) -> io::Result<u32> {
    let mut bytes = [0; 4];
    input.read_exact(&mut bytes)?;
    Ok(u32::from_le_bytes(bytes))
}
