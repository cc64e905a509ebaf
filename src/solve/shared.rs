//! What the threads of one search slice share besides the table: its limits, and the busy nodes.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use dashmap::DashSet;

use super::limits::LimitTracker;

type BusySet = DashSet<u64, foldhash::fast::FixedState>;

/// The state of one slice of a search. Each thread polls it every few hundred nodes.
pub struct SharedSearchState<'a> {
    pub limits: &'a LimitTracker<'a>,
    /// The tracker's node count at which this slice ends.
    end_node_count: u64,
    is_stopped: AtomicBool,
    /// The hashes of the large nodes that some thread is inside, or `None` with one thread. It only
    /// steers the threads apart, so a collision does no harm.
    busy_nodes: Option<BusySet>,
}

/// Marks a node as busy until it is dropped.
pub struct BusyGuard<'a>(&'a BusySet, u64);

impl Drop for BusyGuard<'_> {
    fn drop(&mut self) {
        self.0.remove(&self.1);
    }
}

impl<'a> SharedSearchState<'a> {
    /// A slice of at most `max_nodes` nodes on `thread_count` threads.
    pub fn new(limits: &'a LimitTracker<'a>, thread_count: usize, max_nodes: u64) -> Self {
        let capacity = (64 * thread_count).next_power_of_two();
        let busy_nodes =
            (thread_count > 1).then(|| BusySet::with_capacity_and_hasher(capacity, <_>::default()));
        let end_node_count = limits.node_count().saturating_add(max_nodes);
        Self { limits, end_node_count, is_stopped: false.into(), busy_nodes }
    }

    #[inline]
    pub fn is_parallel(&self) -> bool {
        self.busy_nodes.is_some()
    }

    /// Marks the node with this `hash` as busy, or returns `None` if another thread has.
    pub fn try_mark_busy(&self, hash: u64) -> Option<BusyGuard<'_>> {
        self.busy_nodes.as_ref().filter(|set| set.insert(hash)).map(|set| BusyGuard(set, hash))
    }

    pub fn stop(&self) {
        self.is_stopped.store(true, Relaxed);
    }

    /// Adds a thread's `new_nodes`, and returns how many more the slice may expand.
    pub fn poll_limits(&self, new_nodes: u64) -> u64 {
        self.limits.add_nodes(new_nodes);
        let remaining = self.end_node_count.saturating_sub(self.limits.node_count());
        if self.is_stopped.load(Relaxed) { 0 } else { remaining.min(self.limits.remaining_nodes()) }
    }
}
