//! The entries of a proof, in a hash table that threads share.

use std::hash::BuildHasher;
use std::ops::RangeInclusive;
use std::sync::RwLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::geometry::CellSet;
use super::key::Key;
use crate::check::{Claim, Flaw};

const SHARD_COUNT: usize = 256;

/// The bounds of one node. `i16::MIN` and `i16::MAX` stand for no bound; no value exceeds the
/// number of lines, which is below 4 × 1,024.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub lower: i16,
    pub upper: i16,
}

impl Entry {
    pub const UNBOUNDED: Self = Self { lower: i16::MIN, upper: i16::MAX };

    pub fn from_claim(claim: Claim) -> Self {
        match claim {
            Claim::AtLeast(lower) => Self { lower: lower as i16, ..Self::UNBOUNDED },
            Claim::AtMost(upper) => Self { upper: upper as i16, ..Self::UNBOUNDED },
        }
    }

    /// The claims that the entry makes.
    pub fn claims(self) -> impl Iterator<Item = Claim> {
        let lower = (self.lower > i16::MIN).then_some(Claim::AtLeast(self.lower.into()));
        let upper = (self.upper < i16::MAX).then_some(Claim::AtMost(self.upper.into()));
        lower.into_iter().chain(upper)
    }
}

/// One lock and its map, on a cache line of their own.
#[repr(align(64))]
pub(super) struct Shard<B>(RwLock<HashMap<Key<B>, Entry>>);

impl<B: CellSet> Shard<B> {
    /// A copy of the entries, sorted by key.
    pub fn list_entries(&self) -> Vec<(Key<B>, Entry)> {
        let map = self.0.read().expect("no thread panics with the lock");
        let mut entries: Vec<_> = map.iter().map(|(&key, &entry)| (key, entry)).collect();
        entries.sort_unstable_by_key(|&(key, _)| key);
        entries
    }
}

/// Entries under whole keys. None is ever removed or weakened.
pub(super) struct Table<B> {
    pub shards: Vec<Shard<B>>,
    entry_count: AtomicUsize,
    max_entry_count: usize,
}

impl<B: CellSet> Table<B> {
    /// An empty table of at most `memory` bytes.
    pub fn new(memory: u64) -> Self {
        // A map that has just doubled has 16 slots for 7 entries, and a control byte for each slot.
        let entry_size = (size_of::<(Key<B>, Entry)>() as u64 + 1) * 5 / 2;
        Self {
            shards: (0..SHARD_COUNT).map(|_| Shard(RwLock::default())).collect(),
            entry_count: AtomicUsize::new(0),
            max_entry_count: usize::try_from(memory / entry_size).unwrap_or(usize::MAX),
        }
    }

    pub fn entry_count(&self) -> usize {
        self.entry_count.load(Relaxed)
    }

    #[inline]
    pub fn get(&self, key: &Key<B>) -> Option<RangeInclusive<i32>> {
        let map = self.select_shard(key).read().expect("no thread panics with the lock");
        map.get(key).map(|entry| entry.lower.into()..=entry.upper.into())
    }

    /// Intersects the bounds stored for `key` with `entry`.
    pub fn insert(&self, key: Key<B>, entry: Entry) -> Result<(), Flaw> {
        let mut map = self.select_shard(&key).write().expect("no thread panics with the lock");
        if self.entry_count() >= self.max_entry_count || map.try_reserve(1).is_err() {
            return Err(Flaw::OutOfMemory(self.entry_count()));
        }
        let stored = map.entry(key).or_insert_with(|| {
            self.entry_count.fetch_add(1, Relaxed);
            entry
        });
        (stored.lower, stored.upper) =
            (stored.lower.max(entry.lower), stored.upper.min(entry.upper));
        Ok(())
    }

    #[inline]
    fn select_shard(&self, key: &Key<B>) -> &RwLock<HashMap<Key<B>, Entry>> {
        &self.shards[FixedState::default().hash_one(key) as usize % SHARD_COUNT].0
    }
}
