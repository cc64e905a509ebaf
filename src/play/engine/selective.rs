//! A forward-pruned null-window search to the end of the game, for General rules with the bonus.
//!
//! **Its results are no proofs.** It skips long sacrifices, most ways of leaving a point on offer,
//! and all but the first `width` safe moves of a node, and its table trusts a 64-bit hash. In return
//! it reaches several cells further than the exact solver in the same time.

use std::sync::atomic::{AtomicBool, Ordering};

use prefetch_index::prefetch_index;
use smallvec::SmallVec;

use super::graph::{Graph, IndexSet, PASS, State, list_moves, swap_letter};
use crate::game::{PackedMove, Rules, Variant, dispatch_popcnt};

/// The cost of a quiet node, in units of one step of a chain.
const QUIET_NODE_COST: i64 = 8;
/// Nodes with fewer cells do not look their children up before searching them.
const MIN_CELLS_FOR_LOOKAHEAD: u32 = 8;
/// The range of the history heuristic's scores, and the inverse of its learning rate.
const MAX_HISTORY: i32 = 1000;
const HISTORY_DECAY: i32 = 8;

/// The bytes in the table of a search with `node_budget` nodes.
pub fn get_table_bytes(node_budget: u64) -> u64 {
    node_budget.saturating_mul(2).clamp(1 << 6, 1 << 22).next_power_of_two()
        * size_of::<Entry>() as u64
}

/// Bounds on the value of a quiet state, as `[lower, upper]`.
#[derive(Clone, Copy, Default)]
struct Entry {
    hash: u64,
    /// The bounds that no width limit has affected.
    bounds: [i8; 2],
    /// The bounds that hold at `width`.
    narrow_bounds: [i8; 2],
    width: u8,
    /// The last move that reached a target.
    best_move: u16,
}

/// The search has spent its budget, or was cancelled.
pub struct Abort;

/// Whether the mover gets at least the target.
type Reached = Result<bool, Abort>;

pub struct SelectiveSearch<'a, B> {
    graph: &'a Graph<B>,
    /// The most safe moves that are searched at a node.
    pub width: u8,
    /// Set by every result that the width limit has affected. The caller clears it.
    pub is_truncated: bool,
    table: Vec<Entry>,
    /// For each move, and last for a pass, a score in each of four kinds of node.
    history: Vec<[i32; 4]>,
    remaining_cost: i64,
    cancel: Option<&'a AtomicBool>,
}

impl<'a, B: IndexSet> SelectiveSearch<'a, B> {
    pub fn new(graph: &'a Graph<B>, node_budget: u64, cancel: Option<&'a AtomicBool>) -> Self {
        let cell_count = graph.root.cells.count();
        // A small position cannot fill a large table, and clearing one would dominate its time.
        let max_node_count = node_budget.min(1 << (cell_count * 3 / 4).min(32));
        let entry_count = get_table_bytes(max_node_count) as usize / size_of::<Entry>();
        Self {
            graph,
            width: u8::MAX,
            is_truncated: false,
            table: vec![Entry::default(); entry_count],
            history: vec![[0; 4]; 2 * cell_count as usize + 1],
            remaining_cost: node_budget.min(1 << 56) as i64 * QUIET_NODE_COST,
            cancel,
        }
    }

    /// Whether `mv` in `state` is worth at least `target`, its own points included.
    #[inline(always)]
    pub fn search_move(&mut self, state: &State<B>, mv: PackedMove, target: i32) -> Reached {
        let child = self.graph.make_move(state, mv);
        match self.graph.count_points(state, mv) {
            0 => Ok(!self.search(child, 1 - target)?),
            points => self.search(child, target - points as i32),
        }
    }

    #[inline(always)]
    fn search(&mut self, state: State<B>, target: i32) -> Reached {
        let line_count = state.live_lines().count() as i32;
        if target > line_count || target <= -line_count {
            Ok(target <= 0)
        } else if state.is_quiet() {
            self.search_quiet(state, target)
        } else {
            self.search_captures(state, target)
        }
    }

    fn search_captures(&mut self, state: State<B>, target: i32) -> Reached {
        dispatch_popcnt!(self.search_captures_impl(&state, target))
    }

    #[inline(always)]
    fn search_captures_impl(&mut self, state: &State<B>, target: i32) -> Reached {
        let graph = self.graph;
        let capture = graph.select_capture(state).expect("the state is not quiet");
        let (cell, other_letter) = (capture.mv.index(), swap_letter(capture.mv));
        let is_token = capture.is_loose && capture.is_declinable;
        if is_token && target <= (capture.points + 1) / 2 {
            return Ok(true);
        }
        self.spend(1)?;
        if self.search_move(state, capture.mv, target)? {
            return Ok(true);
        } else if capture.is_loose {
            return Ok(is_token
                && capture.is_only_cell
                && self.search_move(state, other_letter, target)?);
        }
        // The other moves that matter are in this cell, in one other scoring cell or, with a single
        // scoring cell, on a line through it. The last kind includes the double-dealing moves.
        let mut cells = graph.find_scoring_cells(state);
        if capture.is_only_cell {
            cells = graph.find_neighbours(state, cell);
        } else if cells.count() > 2 {
            cells = capture.mv.cell();
        }
        for mv in list_moves(cells).filter(|&mv| mv != capture.mv) {
            let is_viable = graph.count_points(state, mv) > 0
                || ((capture.is_only_cell || mv == other_letter)
                    && graph.is_viable_offer(graph.make_move(state, mv), target, false));
            if is_viable && self.search_move(state, mv, target)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn search_quiet(&mut self, state: State<B>, target: i32) -> Reached {
        dispatch_popcnt!(self.search_quiet_impl(state, target))
    }

    #[inline(always)]
    fn search_quiet_impl(&mut self, state: State<B>, target: i32) -> Reached {
        let (hash, index) = self.locate(&state);
        if self.table[index].hash != hash {
            let core = self.graph.find_core(&state, Rules::new(Variant::General));
            let bounds = self.graph.get_core_bounds(&state, core);
            let best_move = PASS.0;
            self.table[index] = Entry { hash, bounds, narrow_bounds: bounds, width: 0, best_move };
        }
        let mut entry = self.table[index];
        if let Some(is_reached) = self.probe(&entry, target) {
            return Ok(is_reached);
        }
        self.spend(QUIET_NODE_COST)?;
        let was_truncated = std::mem::take(&mut self.is_truncated);
        let state = self.graph.remove_dead_cells(state);
        let best_move = self.find_quiet_move(&state, target, PackedMove(entry.best_move))?;

        if entry.width != self.width {
            (entry.narrow_bounds, entry.width) = (entry.bounds, self.width);
        }
        let (end, bound) = if best_move.is_some() { (0, target) } else { (1, target - 1) };
        entry.narrow_bounds[end] = bound as i8;
        if !self.is_truncated {
            entry.bounds[end] = bound as i8;
        }
        entry.best_move = best_move.map_or(entry.best_move, |mv| mv.0);
        self.table[index] = entry;
        self.is_truncated |= was_truncated;
        Ok(best_move.is_some())
    }

    /// A move that reaches `target` in the quiet `state`, which has no dead cell.
    #[inline(always)]
    fn find_quiet_move(
        &mut self,
        state: &State<B>,
        target: i32,
        table_move: PackedMove,
    ) -> Result<Option<PackedMove>, Abort> {
        let (graph, two_gaps, live_lines) = (self.graph, state.two_gap_lines(), state.live_lines());
        let node_kind = 2 * usize::from(target > 0) + state.empty_count() as usize % 2;
        let mut safe_moves = SmallVec::<[(i32, PackedMove); 64]>::new();
        for mv in list_moves(state.cells).filter(|&mv| graph.is_safe(state, mv)) {
            // A mover who must win makes threats. One who needs only a draw kills lines.
            let killed = live_lines & graph.required(swap_letter(mv));
            let priority = if target > 0 {
                200 * (killed | (live_lines & graph.required(mv))).count()
            } else {
                100 * (killed.count() + (killed & two_gaps).count())
            };
            let bonus = if mv == table_move { 8 * MAX_HISTORY } else { 0 };
            safe_moves.push((priority as i32 + bonus + *self.get_history(mv, node_kind), mv));
        }
        if state.spare_count % 2 == 1 {
            safe_moves.push((*self.get_history(PASS, node_kind), PASS));
        }

        // Enhanced transposition cutoff.
        if state.cells.count() >= MIN_CELLS_FOR_LOOKAHEAD {
            let locate_child = |&(_, mv): &_| self.locate(&graph.make_move(state, mv));
            let slots: SmallVec<[_; 64]> = safe_moves.iter().map(locate_child).collect();
            slots.iter().for_each(|&(_, index)| prefetch_index(&self.table, index));
            for (&(_, mv), (hash, index)) in safe_moves.iter().zip(slots) {
                let entry = self.table[index];
                if entry.hash == hash && self.probe(&entry, 1 - target) == Some(false) {
                    return Ok(Some(mv));
                }
                self.is_truncated = false;
            }
        }

        let searched_count = safe_moves.len().min(self.width.into());
        let mut is_failure_truncated = searched_count < safe_moves.len();
        for rank in 0..searched_count {
            let best = (rank..safe_moves.len()).max_by_key(|&index| safe_moves[index].0);
            safe_moves.swap(rank, best.unwrap_or(rank));
            let mv = safe_moves[rank].1;
            if self.search_move(state, mv, target)? {
                for &(_, tried) in &safe_moves[..=rank] {
                    let history = self.get_history(tried, node_kind);
                    let goal = if tried == mv { MAX_HISTORY } else { -MAX_HISTORY };
                    *history += (goal - *history) / HISTORY_DECAY;
                }
                return Ok(Some(mv));
            }
            is_failure_truncated |= std::mem::take(&mut self.is_truncated);
        }
        for mv in list_moves(state.cells).filter(|&mv| !graph.is_safe(state, mv)) {
            if graph.is_viable_offer(graph.make_move(state, mv), target, safe_moves.is_empty()) {
                if self.search_move(state, mv, target)? {
                    return Ok(Some(mv));
                }
                is_failure_truncated |= std::mem::take(&mut self.is_truncated);
            }
        }
        self.is_truncated = is_failure_truncated;
        Ok(None)
    }

    /// The hash of `state`, and its index in the table.
    #[inline(always)]
    fn locate(&self, state: &State<B>) -> (u64, usize) {
        let hash = state.compute_hash((state.empty_count() % 2).into());
        (hash, (hash >> 32) as usize & (self.table.len() - 1))
    }

    /// Whether `entry` reaches `target`, if its bounds decide that at the current width.
    #[inline(always)]
    fn probe(&mut self, entry: &Entry, target: i32) -> Option<bool> {
        let decide = |[lower, upper]: [i8; 2]| {
            (target <= lower.into() || target > upper.into()).then_some(target <= lower.into())
        };
        decide(entry.bounds).or_else(|| {
            let is_reached = decide(entry.narrow_bounds).filter(|_| entry.width == self.width);
            self.is_truncated |= is_reached.is_some();
            is_reached
        })
    }

    #[inline(always)]
    fn get_history(&mut self, mv: PackedMove, node_kind: usize) -> &mut i32 {
        let index = usize::from(mv.0).min(self.history.len() - 1);
        &mut self.history[index][node_kind]
    }

    #[inline(always)]
    fn spend(&mut self, cost: i64) -> Result<(), Abort> {
        self.remaining_cost -= cost;
        let is_cancelled = self.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed));
        if self.remaining_cost < 0 || is_cancelled { Err(Abort) } else { Ok(()) }
    }
}
