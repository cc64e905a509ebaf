//! Estimates of the value of every move, with confidence intervals.
//!
//! The playouts of one tree are correlated, so their spread understates the error. Each estimate is
//! therefore the mean of several independent trees, and its interval is Student's over those.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rand::SeedableRng;

use super::candidates::Breadth;
use super::graph::{Graph, Incidence, IndexSet, with_index_set};
use super::mcts::Mcts;
use super::root::list_root_candidates;
use super::schedule::get_simulation_cost;
use crate::game::{Move, PackedMove};
use crate::play::rng::{GameRng, derive_seed};
use crate::play::{Situation, is_cancelled};

/// The number of independent trees.
const TREE_COUNT: usize = 8;
/// The 97.5% quantile of Student's distribution for 2 to [`TREE_COUNT`] samples.
const STUDENT_QUANTILES: [f64; TREE_COUNT - 1] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365];
/// A move that is no candidate for the engine is simulated in one round of this many.
const REJECTED_MOVE_PERIOD: u64 = 16;

/// The engine's opinion of one move. It is no proof.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MoveEstimate {
    /// The mover's expected margin from here on, the move's own points included.
    pub mean: f64,
    /// Half the width of the 95% interval of `mean`, if at least two trees reached the move.
    pub radius: Option<f64>,
}

/// The limits of [`estimate_moves`].
#[derive(Clone, Copy)]
pub struct EstimateLimits<'a> {
    /// The budget for all moves. Each move gets at least one simulation in each of two trees.
    pub node_budget: u64,
    pub time: Option<Duration>,
    pub thread_count: usize,
    pub seed: u64,
    pub cancel: Option<&'a AtomicBool>,
}

/// An estimate for each of the legal `moves`, or `None` for a move that was not reached before the
/// time limit or cancellation. Otherwise the result does not depend on the thread count.
pub fn estimate_moves(
    situation: Situation,
    moves: &[Move],
    limits: EstimateLimits,
) -> Vec<Option<MoveEstimate>> {
    let (start, incidence) = (Instant::now(), Incidence::new(situation.position, situation.rules));
    if incidence.live_cells.is_empty() || moves.is_empty() {
        return vec![Some(MoveEstimate { mean: 0.0, radius: Some(0.0) }); moves.len()];
    }
    let mut root_moves: Vec<_> = moves.iter().map(|&mv| incidence.pack(mv)).collect();
    root_moves.sort_by_key(|mv| mv.0);
    root_moves.dedup();
    let simulation_count = limits.node_budget / get_simulation_cost(&incidence);
    let tree_count = (simulation_count / root_moves.len() as u64).clamp(2, TREE_COUNT as u64);
    let margins = with_index_set!(incidence, B => {
        let graph = Graph::<B>::new(&incidence);
        let candidates = list_root_candidates(&graph, situation, Breadth::Wide);
        let forest = Forest {
            graph,
            situation,
            is_candidate: root_moves.iter().map(|mv| candidates.contains(mv)).collect(),
            root_moves: &root_moves,
            tree_count: tree_count as usize,
            simulations_per_tree: simulation_count / tree_count,
            limits,
            start,
        };
        forest.search_trees()
    });
    let summarize = |&mv: &Move| {
        let index = root_moves.binary_search_by_key(&incidence.pack(mv).0, |mv| mv.0).ok()?;
        let samples: Vec<_> = margins.iter().filter_map(|tree| tree.get(index).copied()).collect();
        summarize_samples(&samples)
    };
    moves.iter().map(summarize).collect()
}

fn summarize_samples(samples: &[f64]) -> Option<MoveEstimate> {
    let count = samples.len() as f64;
    let mean = samples.iter().copied().reduce(|sum, sample| sum + sample)? / count;
    let squared_error: f64 = samples.iter().map(|sample| (sample - mean) * (sample - mean)).sum();
    let quantile = samples.len().checked_sub(2).map(|index| STUDENT_QUANTILES[index]);
    let radius = quantile.map(|quantile| quantile * (squared_error / (count - 1.0) / count).sqrt());
    Some(MoveEstimate { mean, radius })
}

/// Independent searches of one position.
struct Forest<'a, B> {
    graph: Graph<B>,
    situation: Situation<'a>,
    root_moves: &'a [PackedMove],
    is_candidate: Vec<bool>,
    tree_count: usize,
    simulations_per_tree: u64,
    limits: EstimateLimits<'a>,
    start: Instant,
}

impl<B: IndexSet> Forest<'_, B> {
    /// For each tree, the margins of the root moves. A stopped tree may have only a prefix of them.
    fn search_trees(&self) -> Vec<Vec<f64>> {
        let (thread_count, next_tree) = (self.limits.thread_count.max(1), AtomicUsize::new(0));
        let run_worker = || {
            let indices = std::iter::repeat_with(|| next_tree.fetch_add(1, Ordering::Relaxed));
            let indices = indices.take_while(|&index| index < self.tree_count);
            indices.map(|index| (index, self.search_tree(index))).collect::<Vec<_>>()
        };
        let mut trees = std::thread::scope(|scope| {
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, run_worker).ok();
            let workers: Vec<_> =
                (1..thread_count.min(self.tree_count)).filter_map(spawn).collect();
            let mut trees = run_worker();
            trees.extend(workers.into_iter().flat_map(|worker| worker.join().expect("no panic")));
            trees
        });
        trees.sort_by_key(|&(index, _)| index);
        trees.into_iter().map(|(_, margins)| margins).collect()
    }

    fn search_tree(&self, tree_index: usize) -> Vec<f64> {
        let EstimateLimits { time, thread_count, seed, cancel, .. } = self.limits;
        // A tree may exceed its share of the time only to give every move a first simulation.
        let wave = |index: usize| (index / thread_count.max(1) + 1) as u32;
        let time_share = time.map(|time| time / wave(self.tree_count - 1) * wave(tree_index));
        let mut rng = GameRng::seed_from_u64(derive_seed(seed, tree_index as u64));
        let mut mcts = Mcts::new(&self.graph, self.situation, self.root_moves);
        let mut simulation_count = 0;
        'rounds: for round in 0_u64.. {
            let time_limit = if round == 0 { time } else { time_share };
            for (index, &is_candidate) in self.is_candidate.iter().enumerate() {
                if is_cancelled(cancel)
                    || (round > 0 && simulation_count >= self.simulations_per_tree)
                    || (index % 4 == 0
                        && time_limit.is_some_and(|time| self.start.elapsed() >= time))
                {
                    break 'rounds;
                } else if is_candidate || round % REJECTED_MOVE_PERIOD == 0 {
                    mcts.run_simulation(Some(index), &mut rng);
                    simulation_count += 1;
                }
            }
        }
        mcts.list_root_stats().map(|stats| stats.margin.into()).collect()
    }
}
