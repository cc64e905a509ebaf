//! How far a null-window search has come, judged from one thread's path and the table.
//!
//! A node where every move fails divides its share of the work among its children, by their sizes. A
//! node where one move succeeds passes its whole share on to the child that is being searched.

use std::collections::{HashSet, VecDeque};

use super::context::{Lines, SearchContext, vectorize};
use super::expand::Parent;
use super::node::{Child, Node};
use super::ordering::MAX_NETWORK_CELLS;
use super::transposition_table::TranspositionTable;
use super::value::Bounds;
use crate::game::Bitboard;

/// The factor on the nodes of a search for each further empty cell.
const GROWTH_PER_CELL: f64 = 2.0;
/// The weight of a sacrifice, whose refutation starts with a point in hand, against a safe move.
const SACRIFICE_WEIGHT: f64 = 0.3;
/// Later siblings find more in the table, so the first costs this many times the mean.
const FIRST_SIBLING_FACTOR: f64 = 2.0;
/// A node with this many refuted moves is taken to be one where every move fails.
const MIN_REFUTED_MOVES: usize = 3;

/// A node on the path, with the shares of its children's weight.
struct Level {
    /// Whether the player to move is the one at the root.
    is_root_mover: bool,
    refuted_count: usize,
    refuted_share: f64,
    /// That of the next node on the path.
    current_share: f64,
}

/// The state of a null-window search.
#[derive(Clone, Copy, Debug)]
pub struct SearchShare {
    /// The share of its nodes that is done, above 0 and at most 1.
    pub done: f64,
    /// Whether its root is likely to reach the target.
    pub expects_success: bool,
}

impl SearchShare {
    /// The nodes until `bounds` meet, when `spent` have gone into this search for `target`. If another
    /// search will have to follow, it is taken to cost the same.
    pub fn predict_remaining(self, spent: f64, bounds: Bounds, target: i32) -> f64 {
        let Bounds { lower, upper } = bounds.knowing(target, self.expects_success);
        spent / self.done * if lower < upper { 2.0 } else { 1.0 } - spent
    }
}

/// The latest predictions of one search. A path through a failed move gives one that is wrong by orders
/// of magnitude, so only their median is reported.
#[derive(Default)]
pub struct RecentPredictions(VecDeque<f64>);

impl RecentPredictions {
    const CAPACITY: usize = 9;

    /// Adds `node_count`, and returns the median.
    pub fn smooth(&mut self, node_count: f64) -> f64 {
        self.0.push_front(node_count);
        self.0.truncate(Self::CAPACITY);
        let mut sorted = Vec::from(self.0.clone());
        sorted.sort_by(f64::total_cmp);
        sorted[(sorted.len() - 1) / 2]
    }
}

/// The state of the search whose current `path` has these nodes and targets, from the root down.
pub fn estimate_share<L: Lines>(
    context: &SearchContext<L>,
    table: &TranspositionTable,
    path: &[(Node<L::Cells>, i32)],
) -> Option<SearchShare> {
    let cell_count = path.first()?.0.board.empty().count();
    if cell_count > MAX_NETWORK_CELLS {
        let done = GROWTH_PER_CELL.powi(-cell_count.min(900).cast_signed());
        return Some(SearchShare { done, expects_success: false });
    }
    let empty_table = TranspositionTable::new(0);
    let (mut levels, mut is_root_mover) = (Vec::new(), true);
    for [(node, target), (next, next_target)] in path.array_windows() {
        let children = list_children(context, node, *target, &empty_table);
        let total: f64 = children.iter().map(get_weight).sum();
        let refuted = children.iter().filter(|child| child.probe_result(table) == Some(false));
        let current = children.iter().find(|child| child.query.node.key == next.key);
        levels.push(Level {
            is_root_mover,
            refuted_count: refuted.clone().count(),
            refuted_share: refuted.map(get_weight).sum::<f64>() / total.max(1.0),
            current_share: current.map_or(0.0, |child| get_weight(child) / total),
        });
        is_root_mover ^= !current.is_some_and(|Child { query, expected, .. }| {
            *expected == (*next_target == query.target - query.token_points)
        });
    }
    let failing = levels.iter().find(|level| level.refuted_count >= MIN_REFUTED_MOVES)?;
    let to_cost = |share: f64| 1.0 - (1.0 - share).max(0.0).powf(FIRST_SIBLING_FACTOR);
    let failing_levels = levels.iter().filter(|level| level.is_root_mover == failing.is_root_mover);
    let done = failing_levels.rev().fold(0.5, |below, level| {
        let start = to_cost(level.refuted_share);
        start + below * (to_cost(level.refuted_share + level.current_share) - start)
    });
    (done > 0.0).then_some(SearchShare { done, expects_success: !failing.is_root_mover })
}

/// The distinct children of `node` that the reductions leave open.
fn list_children<L: Lines>(
    context: &SearchContext<L>,
    node: &Node<L::Cells>,
    target: i32,
    empty_table: &TranspositionTable,
) -> Vec<Child<L::Cells>> {
    let (parent, moves) = vectorize!(context, {
        let parent = Parent::new(context, node, target);
        let moves = parent.generate_stages().all();
        (parent, moves)
    });
    let moves: Vec<_> = moves.iter().map(|mv| (0, mv)).collect();
    let (assumes, mut children) = (context.assumes_captures, Vec::new());
    let _ = parent.expand_batch(&moves, assumes, empty_table, &mut children, &mut <_>::default());
    let mut hashes = HashSet::new();
    children.retain(|child| hashes.insert(child.query.node.key.hash()));
    children
}

fn get_weight<B: Bitboard>(child: &Child<B>) -> f64 {
    let size = GROWTH_PER_CELL.powi(child.query.node.board.empty().count().cast_signed());
    if child.assumes_captures { SACRIFICE_WEIGHT * size } else { size }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outliers_are_ignored_and_a_lasting_change_is_followed() {
        let mut recent = RecentPredictions::default();
        let smoothed = [5.0, 9e9, 6.0, 7.0, 9e9, 8.0].map(|nodes| recent.smooth(nodes));
        assert_eq!(smoothed, [5.0, 5.0, 6.0, 6.0, 7.0, 7.0]);
        assert_eq!([90.0; 5].map(|nodes| recent.smooth(nodes))[4], 90.0);
    }
}
