//! Counters that show where a search spends its effort.

use std::ops::AddAssign;

/// Totals over the nodes of one or more searches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SearchStatistics {
    /// Moves that were played and bounded.
    pub children: u64,
    /// Those that the bounds left open, and that were probed in the table.
    pub probes: u64,
    /// Those that the table decided.
    pub table_hits: u64,
    /// Nodes that the bounds of a child proved.
    pub bound_cutoffs: u64,
    /// Nodes that the table entry of a child proved.
    pub table_cutoffs: u64,
    /// Nodes that the first searched child proved.
    pub first_move_cutoffs: u64,
    /// Nodes that a later child proved.
    pub late_cutoffs: u64,
    /// Nodes below children that failed before such a late cutoff. The final proof has none of them.
    pub wasted_nodes: u64,
    /// Calls of the small network.
    pub small_evaluations: u64,
    /// Calls of the large network.
    pub large_evaluations: u64,
}

impl AddAssign for SearchStatistics {
    fn add_assign(&mut self, other: Self) {
        self.children += other.children;
        self.probes += other.probes;
        self.table_hits += other.table_hits;
        self.bound_cutoffs += other.bound_cutoffs;
        self.table_cutoffs += other.table_cutoffs;
        self.first_move_cutoffs += other.first_move_cutoffs;
        self.late_cutoffs += other.late_cutoffs;
        self.wasted_nodes += other.wasted_nodes;
        self.small_evaluations += other.small_evaluations;
        self.large_evaluations += other.large_evaluations;
    }
}
