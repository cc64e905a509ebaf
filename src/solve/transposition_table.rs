//! The transposition table: proven bounds, shared by all threads without a global lock.
//!
//! A bucket has three ways. It starts on a cache line, and for a layout of one word it is one line:
//!
//! ```text
//! | version: 32 bits | a 32-bit entry for each way | a whole key for each way |
//! ```
//!
//! **A hit cannot be false.** Keys are stored whole, so the hash only selects the bucket. The version
//! is a seqlock: a writer makes it odd, writes, and makes it even again, and a reader accepts what it
//! read only if the version was even and has not changed. A version is never used twice, because a
//! bucket that has run out of them takes no more writes. An unused way has an entry of 0, which
//! claims nothing.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use memmap2::{MmapOptions, MmapRaw};
use rayon::prelude::*;

use super::entry::Entry;
use super::key::{Key, Words};

const INITIAL_BYTES: usize = 16 << 10;
/// The size of a bucket of the widest keys, rounded up.
const MIN_BYTES: usize = 1 << 10;
const HUGE_PAGE_BYTES: usize = 2 << 20;
/// Below this size the table grows fourfold, because rehashing is cheap. Above it, it doubles.
const CACHE_BYTES: usize = 16 << 20;
const LAST_VERSION: u32 = u32::MAX - 1;
const WAYS: usize = 3;

/// The words of one bucket, for keys of type `Key<B>`.
struct Bucket<'a, B>(&'a [AtomicU64], std::marker::PhantomData<B>);

impl<B: Words> Bucket<'_, B> {
    const KEY_WORDS: usize = 2 * B::WORD_COUNT;
    const WORDS: usize = (2 + WAYS * Self::KEY_WORDS).next_multiple_of(8);

    /// The entries, given the first word.
    #[inline(always)]
    fn load_entries(&self, first: u64) -> [Entry; WAYS] {
        let second = self.0[1].load(Relaxed);
        [Entry((first >> 32) as u32), Entry(second as u32), Entry((second >> 32) as u32)]
    }

    #[inline(always)]
    fn get_key_word(&self, way: usize, plane: usize, word: usize) -> &AtomicU64 {
        &self.0[2 + way * Self::KEY_WORDS + plane * B::WORD_COUNT + word]
    }

    #[inline(always)]
    fn load_key(&self, way: usize) -> Key<B> {
        let load = |plane| B::from_words(|word| self.get_key_word(way, plane, word).load(Relaxed));
        Key([load(0), load(1)])
    }

    #[inline(always)]
    fn has_key(&self, way: usize, key: &Key<B>) -> bool {
        let Key([first, second]) = self.load_key(way);
        ((first ^ key.0[0]) | (second ^ key.0[1])).is_empty()
    }

    /// The entry of `key`, or 0. It has no branch on the contents, so that probes can overlap.
    #[inline(always)]
    fn read(&self, key: &Key<B>) -> Entry {
        let first = self.0[0].load(Acquire);
        let mut found = 0;
        for (way, entry) in self.load_entries(first).into_iter().enumerate() {
            found |= std::hint::select_unpredictable(self.has_key(way, key), entry.0, 0);
        }
        fence(Acquire);
        Entry(if first & 1 == 0 && self.0[0].load(Relaxed) == first { found } else { 0 })
    }

    /// Merges `entry` into that of `key`, or replaces the way of lowest priority. If another thread
    /// is writing here, the entry is dropped.
    #[inline]
    fn write(&self, key: &Key<B>, entry: Entry) {
        let first = self.0[0].load(Relaxed) & !1;
        if first as u32 == LAST_VERSION
            || self.0[0].compare_exchange(first, first + 1, Acquire, Relaxed).is_err()
        {
            return;
        }
        fence(Release);
        let mut entries = self.load_entries(first);
        let rank = |way: usize| {
            let priority = entries[way].priority() + 1;
            std::hint::select_unpredictable(self.has_key(way, key), 0, priority) << 2 | way as u32
        };
        let lowest = rank(0).min(rank(1)).min(rank(2));
        let way = (lowest as usize & 3).min(WAYS - 1);
        entries[way] = entry.merge(Entry(if lowest < 4 { entries[way].0 } else { 0 }));
        for (plane, words) in key.0.iter().enumerate() {
            for (word, &bits) in words.words().iter().enumerate() {
                self.get_key_word(way, plane, word).store(bits, Relaxed);
            }
        }
        let [a, b, c] = entries.map(|entry| u64::from(entry.0));
        self.0[1].store(b | c << 32, Relaxed);
        self.0[0].store(u64::from(first as u32 + 2) | a << 32, Release);
    }

    /// The ways in use. No thread may be writing.
    fn load_ways(&self) -> impl Iterator<Item = (Key<B>, Entry)> + use<B> {
        let entries = self.load_entries(self.0[0].load(Relaxed));
        let ways: [_; WAYS] = std::array::from_fn(|way| (self.load_key(way), entries[way]));
        ways.into_iter().filter(|(_, entry)| entry.0 != 0)
    }
}

/// A table that starts small and grows in place. Only the part in use takes up memory.
pub struct TranspositionTable {
    memory: MmapRaw,
    used_bytes: usize,
}

impl TranspositionTable {
    /// A table that can grow to `max_bytes`, or as near to that as the system allows.
    pub fn new(max_bytes: u64) -> Self {
        let max_bytes = usize::try_from(max_bytes).unwrap_or(usize::MAX).max(MIN_BYTES);
        let memory = std::iter::successors(Some(max_bytes), |size| Some(size / 2))
            .take(usize::BITS as usize)
            .find_map(|size| MmapOptions::new().len(size).no_reserve_swap().map_anon().ok())
            .expect("no memory is left for even the smallest table");
        Self { used_bytes: INITIAL_BYTES.min(memory.len()), memory: memory.into() }
    }

    /// Removes all entries and shrinks back.
    pub fn clear(&mut self) {
        self.words().iter().for_each(|word| word.store(0, Relaxed));
        self.used_bytes = INITIAL_BYTES.min(self.memory.len());
    }

    /// What is known about `key`.
    #[inline(always)]
    pub fn probe<B: Words>(&self, key: &Key<B>) -> Entry {
        self.bucket_for_key(key).read(key)
    }

    #[inline(always)]
    pub fn store<B: Words>(&self, key: &Key<B>, entry: Entry) {
        self.bucket_for_key(key).write(key, entry);
    }

    /// Starts to fetch the bucket of `key` into the cache.
    #[inline(always)]
    pub fn prefetch<B: Words>(&self, key: &Key<B>) {
        prefetch_index::prefetch_index(self.bucket_for_key(key).0, 0);
    }

    /// The entries of every `stride`th bucket. It takes `&mut self` so that no thread can be writing.
    pub fn iter<B: Words>(&mut self, stride: usize) -> impl Iterator<Item = (Key<B>, Entry)> {
        (0..self.bucket_count::<B>())
            .step_by(stride)
            .flat_map(|index| self.bucket::<B>(index).load_ways())
    }

    /// The number of entries that the table can hold at its present size.
    pub fn capacity<B: Words>(&self) -> usize {
        self.bucket_count::<B>() * WAYS
    }

    /// How many stores the table should take before it grows, or `None` if it cannot grow.
    pub fn growth_threshold<B: Words>(&self) -> Option<u64> {
        (self.used_bytes < self.memory.len()).then_some(self.capacity::<B>() as u64)
    }

    /// Grows by one step and keeps the entries. With a `pool`, its threads share the work.
    pub fn grow<B: Words>(&mut self, pool: Option<&rayon::ThreadPool>) {
        let mut end = self.bucket_count::<B>();
        let factor = if self.used_bytes < CACHE_BYTES { 4 } else { 2 };
        self.used_bytes = self.used_bytes.saturating_mul(factor).min(self.memory.len());
        #[cfg(target_os = "linux")]
        if self.used_bytes >= HUGE_PAGE_BYTES {
            // Without huge pages the table is slower, but still right.
            let _ = self.memory.advise(memmap2::Advice::HugePage);
        }
        // Buckets are in order of hash, so entries only move up. Those from `start` on land past
        // `end`, where no bucket is still waiting to be moved.
        let (old_count, new_count) = (end as u128, self.bucket_count::<B>() as u128);
        while end > 0 {
            let start = ((end as u128 * old_count).div_ceil(new_count) as usize).min(end - 1);
            let rehash = |index| self.rehash_bucket::<B>(index);
            match pool.filter(|_| end - start > HUGE_PAGE_BYTES / 64) {
                Some(pool) => pool.install(|| (start..end).into_par_iter().for_each(rehash)),
                None => (start..end).for_each(rehash),
            }
            end = start;
        }
    }

    fn rehash_bucket<B: Words>(&self, index: usize) {
        let bucket = self.bucket::<B>(index);
        let ways = bucket.load_ways();
        bucket.0.iter().for_each(|word| word.store(0, Relaxed));
        ways.for_each(|(key, entry)| self.store(&key, entry));
    }

    #[inline(always)]
    fn bucket_count<B: Words>(&self) -> usize {
        self.used_bytes / (8 * Bucket::<B>::WORDS)
    }

    #[inline(always)]
    fn bucket_for_key<B: Words>(&self, key: &Key<B>) -> Bucket<'_, B> {
        self.bucket(((u128::from(key.hash()) * self.bucket_count::<B>() as u128) >> 64) as usize)
    }

    #[inline(always)]
    fn bucket<B: Words>(&self, index: usize) -> Bucket<'_, B> {
        Bucket(&self.words()[index * Bucket::<B>::WORDS..][..Bucket::<B>::WORDS], <_>::default())
    }

    #[inline(always)]
    fn words(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is writable, page-aligned, initialised, at least `used_bytes` long,
        // and reached through these atomics alone.
        unsafe { std::slice::from_raw_parts(self.memory.as_mut_ptr().cast(), self.used_bytes / 8) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::MultiWord;
    use crate::solve::value::Bounds;

    type Cells = MultiWord<u64, 1>;

    fn make_key(seed: u64) -> Key<Cells> {
        Key([MultiWord([seed]), MultiWord([!seed])])
    }

    fn make_bounds(seed: u64) -> Bounds {
        Bounds::exactly((seed % 41) as i32 - 20)
    }

    #[test]
    fn racing_threads_never_read_another_keys_bounds() {
        let table = TranspositionTable::new(0);
        let count_hits = |thread: u64| {
            let is_hit = |step: &u64| {
                let (written, read) = ((step * 7 + thread) % 200, step % 200);
                table.store(&make_key(written), Entry::new(make_bounds(written), 1));
                let found = table.probe(&make_key(read)).bounds();
                assert!(found == Bounds::UNKNOWN || found == make_bounds(read));
                found != Bounds::UNKNOWN
            };
            (0..500_000).filter(is_hit).count()
        };
        let hit_count: usize = std::thread::scope(|scope| {
            let threads = [0, 1, 2, 3].map(|thread| scope.spawn(move || count_hits(thread)));
            threads.into_iter().map(|thread| thread.join().unwrap()).sum()
        });
        assert!(hit_count > 0);
    }

    #[test]
    fn growth_keeps_the_entries() {
        let mut table = TranspositionTable::new(1_000_000);
        (1..100).for_each(|seed| table.store(&make_key(seed), Entry::new(make_bounds(seed), seed)));
        let mut before: Vec<_> = table.iter::<Cells>(1).collect();
        while table.growth_threshold::<Cells>().is_some() {
            table.grow::<Cells>(None);
        }
        assert!(before.len() > 90);
        before.retain(|(key, entry)| table.probe(key) != *entry);
        assert_eq!(before, []);
        assert_eq!(table.probe(&make_key(0)).bounds(), Bounds::UNKNOWN);
    }

    #[test]
    fn a_store_tightens_the_bounds_and_clears_the_interrupted_flag() {
        let (table, key) = (TranspositionTable::new(0), make_key(1));
        table.store(&key, Entry::new(Bounds { lower: -1, upper: 5 }, 100).into_interrupted());
        assert_eq!(table.probe(&key).interrupted_node_count(), 64);
        table.store(&key, Entry::new(Bounds { lower: -3, upper: 0 }, 1));
        assert_eq!(table.probe(&key), Entry::new(Bounds { lower: -1, upper: 0 }, 100));
    }
}
