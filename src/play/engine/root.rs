//! Move choice at the root: the tree search ranks the moves, and the selective search tests them.

use std::cmp::Reverse;
use std::sync::atomic::AtomicBool;

use rand::seq::SliceRandom;

use super::candidates::{Breadth, CandidateFilter};
use super::graph::{Graph, Incidence, IndexSet, PASS, list_moves, swap_letter, with_index_set};
use super::mcts::Mcts;
use super::reward::Scoreboard;
use super::selective::{Abort, SelectiveSearch};
use crate::game::{Move, MultiWord, PackedMove};
use crate::play::rng::GameRng;
use crate::play::{Situation, is_cancelled};

/// The widths of the selective search's iterations.
const WIDTHS: [u8; 4] = [3, 4, 6, u8::MAX];
/// The most [words](Incidence::word_count) that the selective search is compiled for.
pub const MAX_SELECTIVE_WORDS: usize = 2;

/// The candidate moves, best first, after up to `simulation_count` simulations. The list is empty
/// if that is too few to try each candidate twice, or if `cancel` is set.
pub fn rank_candidate_moves(
    situation: Situation,
    incidence: &Incidence,
    simulation_count: u64,
    rng: &mut GameRng,
    cancel: Option<&AtomicBool>,
) -> Vec<Move> {
    if incidence.live_cells.is_empty() {
        return Vec::new();
    }
    let moves = with_index_set!(incidence, B => {
        run_tree_search(&Graph::<B>::new(incidence), situation, simulation_count, rng, cancel)
    });
    moves.into_iter().map(|mv| incidence.unpack(mv)).collect()
}

/// The candidates at the root, which must have a live line.
pub fn list_root_candidates<B: IndexSet>(
    graph: &Graph<B>,
    situation: Situation,
    breadth: Breadth,
) -> Vec<PackedMove> {
    let filter = CandidateFilter {
        rules: situation.rules,
        breadth,
        has_pass: graph.root.spare_count > 0,
        lead: Scoreboard::new(situation).get_lead(),
    };
    let mut moves = Vec::new();
    filter.generate(graph, &graph.root, &mut moves);
    moves
}

/// Whether `mv` at the root scores nothing and leaves a point on offer.
fn is_sacrifice<B: IndexSet>(graph: &Graph<B>, mv: PackedMove) -> bool {
    graph.count_points(&graph.root, mv) == 0 && !graph.make_move(&graph.root, mv).is_quiet()
}

fn run_tree_search<B: IndexSet>(
    graph: &Graph<B>,
    situation: Situation,
    simulation_count: u64,
    rng: &mut GameRng,
    cancel: Option<&AtomicBool>,
) -> Vec<PackedMove> {
    let mut moves = list_root_candidates(graph, situation, Breadth::Wide);
    if situation.rules.variant().rewards_lines() && !graph.root.is_quiet() {
        // Playouts are too noisy to justify spoiling one point and leaving others on offer.
        moves.retain(|&mv| !is_sacrifice(graph, mv));
    }
    let (move_count, cell_count) = (moves.len() as u64, u64::from(graph.root.cells.count()));
    if move_count == 1 {
        return moves;
    } else if simulation_count < 2 * move_count {
        return Vec::new();
    }
    moves.shuffle(rng);
    let mut mcts = Mcts::new(graph, situation, &moves);
    // With few moves or cells, the ranking stops changing long before a large budget is spent.
    for _ in 0..simulation_count.min(move_count.pow(2) * cell_count.pow(2) / 8 + 2 * move_count) {
        if is_cancelled(cancel) {
            return Vec::new();
        } else if mcts.is_decided() {
            break;
        }
        mcts.run_simulation(None, rng);
    }
    let mut stats: Vec<_> = mcts.list_root_stats().collect();
    stats.sort_by(|a, b| b.lower_confidence_bound.total_cmp(&a.lower_confidence_bound));
    stats.iter().map(|stats| stats.mv).collect()
}

/// The first of `ranked_moves` that the selective search finds to win, or else one that it finds to
/// draw. It is `None` if the search has no preference within `node_budget` nodes.
pub fn find_selective_move(
    situation: Situation,
    incidence: &Incidence,
    ranked_moves: &[Move],
    node_budget: u64,
    cancel: Option<&AtomicBool>,
) -> Option<Move> {
    let moves = ranked_moves.iter().map(|&mv| incidence.pack(mv)).collect();
    let lead = Scoreboard::new(situation).get_lead();
    let best_move = if incidence.word_count() == 1 {
        widen_iteratively(&Graph::<u64>::new(incidence), moves, lead, node_budget, cancel)
    } else {
        let graph = Graph::<MultiWord<u64, MAX_SELECTIVE_WORDS>>::new(incidence);
        widen_iteratively(&graph, moves, lead, node_budget, cancel)
    };
    best_move.map(|mv| incidence.unpack(mv))
}

/// Iterative broadening: each iteration searches more moves a node, and overrules the one before.
fn widen_iteratively<B: IndexSet>(
    graph: &Graph<B>,
    mut moves: Vec<PackedMove>,
    lead: i32,
    node_budget: u64,
    cancel: Option<&AtomicBool>,
) -> Option<PackedMove> {
    let root = &graph.root;
    let drawing_order = order_for_draw(graph, &moves);
    // The tree search omits most of the moves that leave or make an offer in place of a capture.
    let is_extra = |&mv: &PackedMove| {
        !moves.contains(&mv)
            && graph.is_viable_offer(graph.make_move(root, mv), -lead.min(1), false)
    };
    let extra_moves: Vec<_> = list_moves(root.cells).filter(is_extra).collect();
    if moves.len() + extra_moves.len() == 1 {
        return None;
    }
    let has_safe_move = moves.iter().any(|&mv| graph.is_safe(root, mv));
    moves.extend(&extra_moves);
    let mut queues = [(1 - lead, moves), (-lead, [&drawing_order[..], &extra_moves].concat())];

    let (mut search, mut best_move) = (SelectiveSearch::new(graph, node_budget, cancel), None);
    for width in WIDTHS {
        (search.width, search.is_truncated) = (width, false);
        'targets: for index in 0..queues.len() {
            // A refuted move goes to the back, so the next iteration starts with the survivor.
            for _ in 0..queues[index].1.len() {
                let (target, mv) = (queues[index].0, queues[index].1[0]);
                // A narrow search errs, and a mistaken sacrifice loses the game. So a sacrifice waits for
                // the full width, unless it may be the only way to draw a quiet position.
                let has_alternative = !root.is_quiet() || (index == 0 && has_safe_move);
                if width < u8::MAX && has_alternative && is_sacrifice(graph, mv) {
                    search.is_truncated = true;
                    queues[index].1.rotate_left(1);
                    continue;
                }
                match search.search_move(root, mv, target) {
                    Err(Abort) => {
                        let unrefuted_move = Some(queues[1].1[0]);
                        return best_move.or(unrefuted_move.filter(|mv| !extra_moves.contains(mv)));
                    }
                    Ok(true) => {
                        best_move = Some(mv);
                        break 'targets;
                    }
                    Ok(false) => {
                        best_move = best_move.filter(|&best| best != mv);
                        queues[index].1.rotate_left(1);
                    }
                }
            }
        }
        if !search.is_truncated {
            break;
        }
    }
    best_move
}

/// `ranked_moves`, with the safe moves that kill many lines moved forward. A draw that is found
/// through them leaves a smaller position, in which later searches are less likely to err. A position
/// of mostly poisoned cells keeps its order, because a draw is unlikely there.
fn order_for_draw<B: IndexSet>(graph: &Graph<B>, ranked_moves: &[PackedMove]) -> Vec<PackedMove> {
    /// The ranks that a move gains for each line that it kills.
    const RANKS_PER_LINE: i32 = 6;
    let root = &graph.root;
    let is_poisoned =
        |&cell: &usize| list_moves(B::from_index(cell)).all(|mv| !graph.is_safe(root, mv));
    let poisoned_count = root.cells.indices().filter(is_poisoned).count() as u32;
    if !root.is_quiet() || 5 * poisoned_count >= 3 * root.cells.count() {
        return ranked_moves.to_vec();
    }
    let get_priority = |(rank, mv): (i32, PackedMove)| {
        if mv == PASS || !graph.is_safe(root, mv) {
            return -rank;
        }
        let killed = graph.required(swap_letter(mv));
        RANKS_PER_LINE * (killed.count() + (killed & root.two_gap_lines()).count()) as i32 - rank
    };
    let mut moves: Vec<_> = (0..).zip(ranked_moves.iter().copied()).collect();
    moves.sort_by_key(|&ranked_move| Reverse(get_priority(ranked_move)));
    moves.into_iter().map(|(_, mv)| mv).collect()
}
