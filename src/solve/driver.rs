//! Runs a search: on how many threads, and when the table grows.

use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::context::{Lines, SearchContext};
use super::key::Words;
use super::limits::LimitTracker;
use super::ordering::CutoffHistory;
use super::search::{Abort, SearchWorker};
use super::shared::SharedSearchState;
use super::transposition_table::TranspositionTable;

/// A query runs on the caller's thread for this many nodes, before the pool takes over.
const PARALLEL_NODE_THRESHOLD: u64 = 2_000;
/// Enough for a search of 1,024 plies.
const STACK_BYTES: usize = 64 << 20;

/// The table and the threads, which outlast a context.
pub struct SearchDriver {
    pub table: TranspositionTable,
    /// What the last search left. Each thread starts from a copy.
    pub history: Box<CutoffHistory>,
    thread_count: usize,
    pool: OnceLock<Option<ThreadPool>>,
    /// An upper bound on the entries stored since the table was cleared.
    store_count: u64,
}

impl SearchDriver {
    pub fn new(thread_count: usize, max_table_bytes: u64) -> Self {
        let table = TranspositionTable::new(max_table_bytes);
        Self {
            table,
            history: CutoffHistory::new().into(),
            thread_count,
            pool: OnceLock::new(),
            store_count: 0,
        }
    }

    pub fn clear(&mut self) {
        self.table.clear();
        *self.history = CutoffHistory::new();
        self.store_count = 0;
    }

    pub const fn store_count(&self) -> u64 {
        self.store_count
    }

    /// The result of `search_fn`, or `None` if a limit is reached first.
    ///
    /// The table can only grow while no thread is in it, so the search runs in slices. Each starts
    /// again from the root, and the table takes it straight back to where the last one stopped.
    pub fn run_search<L: Lines, T: Send + Sync>(
        &mut self,
        context: &SearchContext<L>,
        limits: &LimitTracker,
        base_ply: usize,
        search_fn: impl Fn(&mut SearchWorker<L>) -> Result<T, Abort> + Sync,
    ) -> Option<T> {
        // The widest layouts run on one pool thread: they need its stack, and much memory for each.
        let is_widest = L::Cells::WORD_COUNT > 2;
        let parallel_from = match self.thread_count > 1 && !is_widest {
            true => limits.node_count() + PARALLEL_NODE_THRESHOLD,
            false => u64::MAX,
        };
        loop {
            let start_count = limits.node_count();
            let mut max_nodes = self.reserve_entries::<L::Cells>(0);
            let is_parallel = start_count >= parallel_from;
            if !is_parallel {
                max_nodes = max_nodes.min(parallel_from - start_count);
            }
            let needs_pool = is_parallel || is_widest;
            let pool = needs_pool.then(|| self.pool.get_or_init(|| start_pool(self.thread_count)));
            let pool = pool.and_then(Option::as_ref);
            let thread_count = if is_parallel && pool.is_some() { self.thread_count } else { 1 };
            let (shared, result) =
                (SharedSearchState::new(limits, thread_count, max_nodes), OnceLock::new());
            let run_worker = |history: &mut CutoffHistory| {
                let mut worker =
                    SearchWorker::new(context, &self.table, &shared, history, base_ply);
                let mut attempts = std::iter::repeat_with(|| search_fn(&mut worker));
                if let Some(Ok(found)) =
                    attempts.find(|attempt| !matches!(attempt, Err(Abort::AncestorResolved)))
                {
                    result.get_or_init(|| found);
                    shared.stop();
                }
            };
            match pool {
                Some(pool) if is_parallel => {
                    let mut histories = pool.broadcast(|_| {
                        let mut history = self.history.clone();
                        run_worker(&mut history);
                        history
                    });
                    self.history = histories.swap_remove(0);
                }
                Some(pool) => pool.install(|| run_worker(&mut self.history)),
                None => run_worker(&mut self.history),
            }
            self.store_count = self.store_count.saturating_add(limits.node_count() - start_count);
            if result.get().is_some() || limits.remaining_nodes() == 0 {
                return result.into_inner();
            }
        }
    }

    /// Grows the table for `entry_count` more entries, and returns how many it can take after those.
    pub fn reserve_entries<B: Words>(&mut self, entry_count: u64) -> u64 {
        self.store_count = self.store_count.saturating_add(entry_count);
        while let Some(threshold) = self.table.growth_threshold::<B>() {
            if threshold > self.store_count {
                return threshold - self.store_count;
            }
            self.table.grow::<B>(self.pool.get().and_then(Option::as_ref));
        }
        u64::MAX
    }
}

/// The threads, or `None` if the system will not start them.
fn start_pool(thread_count: usize) -> Option<ThreadPool> {
    ThreadPoolBuilder::new().num_threads(thread_count).stack_size(STACK_BYTES).build().ok()
}
