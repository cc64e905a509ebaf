//! The null-window search: is this board worth at least `target`?
//!
//! The answer is always a proven yes or no, and it is stored as a bound: `target` as a lower bound,
//! or `target - 1` as an upper bound. One search serves every rule set, board width and thread count.
//!
//! Threads all search the same tree and meet in the table (ABDADA). Once a node has proven to be
//! large, each defers any move there that another thread is inside, and comes back to help with
//! those at the end. A thread leaves a subtree as soon as another has resolved a node above it.

mod children;
mod stages;

use super::context::{Lines, SearchContext, vectorize};
use super::control::ProvenBounds;
use super::entry::Entry;
use super::expand::{Parent, ScoredMove};
use super::key::{Key, Words};
use super::node::{Child, Node, Query};
use super::ordering::{CutoffHistory, MoveOrderer};
use super::prediction::estimate_share;
use super::shared::SharedSearchState;
use super::statistics::SearchStatistics;
use super::transposition_table::TranspositionTable;
use super::value::Bounds;

/// Why the search unwinds without a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abort {
    /// The slice has ended.
    Stopped,
    /// Another thread has resolved a node above this one.
    AncestorResolved,
}

/// What a node is expected to be, if the move order above it is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeType {
    /// It reaches its target, so one move will give a cutoff.
    Cut,
    /// It does not, so all its moves will fail.
    All,
}

impl NodeType {
    /// This type if `is_same`, and otherwise the other.
    #[inline(always)]
    fn keep_if(self, is_same: bool) -> Self {
        if (self == Self::Cut) == is_same { Self::Cut } else { Self::All }
    }
}

/// One thread of a search.
pub struct SearchWorker<'a, L: Lines> {
    context: &'a SearchContext<L>,
    table: &'a TranspositionTable,
    shared: &'a SharedSearchState<'a>,
    orderer: MoveOrderer<'a, L>,
    history: &'a mut CutoffHistory,
    /// The ply of the position above the first node of `path`.
    base_ply: usize,
    statistics: SearchStatistics,
    /// Nodes expanded by this thread.
    node_count: u64,
    /// The part of `node_count` that the shared state includes.
    reported_count: u64,
    next_poll: u64,
    /// The nodes that this thread is inside, with their targets.
    path: Vec<(Node<L::Cells>, i32)>,
    /// A stack of the open children of those nodes.
    children: Vec<Child<L::Cells>>,
    /// A stack of their moves that are not yet expanded, each node's best last.
    pending: Vec<ScoredMove>,
}

impl<'a, L: Lines> SearchWorker<'a, L> {
    pub fn new(
        context: &'a SearchContext<L>,
        table: &'a TranspositionTable,
        shared: &'a SharedSearchState<'a>,
        history: &'a mut CutoffHistory,
        base_ply: usize,
    ) -> Self {
        Self {
            context,
            table,
            shared,
            orderer: MoveOrderer::new(context),
            history,
            base_ply,
            statistics: SearchStatistics::default(),
            node_count: 0,
            reported_count: 0,
            next_poll: 0,
            path: Vec::new(),
            children: Vec::new(),
            pending: Vec::new(),
        }
    }

    /// The result of `query`. A token is taken first, and then declined.
    #[inline(always)]
    pub fn search_query(
        &mut self,
        query: &Query<L::Cells>,
        node_type: NodeType,
    ) -> Result<bool, Abort> {
        let Query { node, token_points, target } = query;
        let reached = self.search_node(node, target - token_points, node_type)?;
        if reached || *token_points == 0 {
            return Ok(reached);
        }
        Ok(!self.search_node(node, 1 - target, node_type.keep_if(false))?)
    }

    #[inline(never)]
    fn search_node(
        &mut self,
        node: &Node<L::Cells>,
        target: i32,
        node_type: NodeType,
    ) -> Result<bool, Abort> {
        vectorize!(self.context, {
            let entry = self.table.probe(&node.key);
            let known = node.bounds.meet(entry.bounds());
            debug_assert!(known.lower <= known.upper, "the table contradicts the reductions");
            if let Some(reached) = known.reaches(target) {
                return Ok(reached);
            }
            if self.node_count >= self.next_poll {
                self.poll_limits()?;
            }
            // An interrupted node was counted when it was first entered, so every slice gets further.
            let start_count = self.node_count;
            self.node_count += u64::from(!entry.is_interrupted());
            self.path.push((*node, target));
            let parent = Parent::new(self.context, node, target);
            let stages = parent.generate_stages();
            let result = self.search_moves(&parent, stages, node_type, entry.is_interrupted());
            self.path.pop();
            let node_count = self.node_count - start_count + entry.interrupted_node_count();
            let reached = match result {
                Ok(cutoff) => cutoff.is_some(),
                Err(Abort::AncestorResolved) => {
                    self.probe_result(&node.key, target).ok_or(Abort::AncestorResolved)?
                }
                Err(Abort::Stopped) => {
                    self.table.store(&node.key, Entry::new(known, node_count).into_interrupted());
                    return Err(Abort::Stopped);
                }
            };
            self.record_proof(node, known.knowing(target, reached), node_count);
            Ok(reached)
        })
    }

    /// The ply of the current node.
    #[inline(always)]
    fn get_ply(&self) -> usize {
        self.base_ply + self.path.len()
    }

    fn probe_result(&self, key: &Key<L::Cells>, target: i32) -> Option<bool> {
        self.table.probe(key).bounds().reaches(target)
    }

    #[inline(always)]
    fn record_proof(&self, node: &Node<L::Cells>, bounds: Bounds, node_count: u64) {
        self.table.store(&node.key, Entry::new(bounds, node_count));
        if let Some(sink) = self.shared.limits.proof_sink()
            && node_count >= sink.min_node_count
        {
            let (position, has_pass) = self.context.layout.to_position(node.board);
            (sink.record)(ProvenBounds { position, has_pass, bounds, node_count });
        }
    }

    #[cold]
    fn poll_limits(&mut self) -> Result<(), Abort> {
        let is_resolved =
            |(node, target): &(Node<_>, i32)| self.probe_result(&node.key, *target).is_some();
        if self.shared.is_parallel() && self.path.iter().any(is_resolved) {
            return Err(Abort::AncestorResolved);
        }
        let remaining = self.shared.poll_limits(self.node_count - self.reported_count);
        self.reported_count = self.node_count;
        self.shared.limits.report_progress(|| estimate_share(self.context, self.table, &self.path));
        // A node of the widest boards takes as long as hundreds of the narrowest.
        let interval = (256 / L::Cells::WORD_COUNT.pow(2)).max(1);
        self.next_poll = self.node_count + remaining.min(interval as u64);
        if remaining == 0 { Err(Abort::Stopped) } else { Ok(()) }
    }
}

impl<L: Lines> Drop for SearchWorker<'_, L> {
    fn drop(&mut self) {
        self.statistics += self.orderer.statistics;
        self.shared.limits.add_nodes(self.node_count - self.reported_count);
        self.shared.limits.add_statistics(self.statistics);
    }
}
