//! Training samples by fitted value iteration: each state's target is backed up one ply from the
//! network's own estimates, so no position has to be solved.

use rand::{Rng, RngExt};
use sos_solver::eval::{Estimate, Graph};
use sos_solver::game::Letter;
use sos_solver::solve::training::{Branch, Explorer, State};

/// A state's target comes from the policy's best moves and a random sample of the others.
const TOP_MOVE_COUNT: usize = 4;
const RANDOM_MOVE_COUNT: usize = 2;
/// The temperature of the policy's target, in units of [`Estimate::priority`].
const POLICY_TEMPERATURE: f32 = 0.25;
/// How often the proving side explores, and with what temperature.
const EXPLORATION_RATE: f64 = 0.1;
const EXPLORATION_TEMPERATURE: f32 = 2.0;

/// How a state's target follows from its moves.
#[derive(Clone, Copy, clap::Args)]
pub struct BackupOptions {
    /// The weight of -ln(probability) against the log cost, when a move is chosen
    #[arg(long, default_value_t = Estimate::RISK_WEIGHT)]
    pub risk_weight: f32,
    /// The factor on each backed-up logit. Above 1 it stops the logits of large positions from
    /// decaying to 0
    #[arg(long, default_value_t = 1.0)]
    pub sharpening: f32,
}

pub struct Sample {
    pub graph: Graph,
    pub target: Estimate,
    /// The target probability of each evaluated move, by vertex and letter. `None` is the pass.
    pub policy: Vec<(Option<(usize, Letter)>, f32)>,
}

/// Walks down from `state` as a proof would, and calls `record` with a sample of each state.
pub fn run_walk(
    explorer: &mut Explorer,
    state: State,
    BackupOptions { risk_weight, sharpening }: BackupOptions,
    rng: &mut impl Rng,
    mut record: impl FnMut(Sample),
) {
    let mut next = Some(state);
    while let Some(state) = next {
        let (graph, branches) = explorer.expand(state);
        let Some(branches) = branches else {
            return record(Sample { graph, target: Estimate::PROVEN, policy: Vec::new() });
        };
        let branches = select_branches(branches, rng);
        let options: Vec<_> =
            branches.iter().map(|(branch, weight)| (explorer.estimate(branch), *weight)).collect();
        let mut target = Estimate::back_up(options.iter().copied(), risk_weight);
        target.logit *= sharpening;
        let best = options
            .iter()
            .map(|(option, _)| option.priority(risk_weight))
            .fold(f32::INFINITY, f32::min);
        let get_share =
            |option: &Estimate| ((best - option.priority(risk_weight)) / POLICY_TEMPERATURE).exp();
        let total: f32 = options.iter().map(|(option, _)| get_share(option)).sum();
        let policy = branches
            .iter()
            .zip(&options)
            .map(|((branch, _), (option, _))| (branch.vertex, get_share(option) / total));
        record(Sample { graph, target, policy: policy.collect() });
        next = choose_option(&options, target, risk_weight, rng)
            .and_then(|index| branches[index].0.to_state(rng.random_bool(0.2)));
    }
}

/// The branches to evaluate, each with the number that it stands for.
fn select_branches(mut branches: Vec<Branch>, rng: &mut impl Rng) -> Vec<(Branch, f32)> {
    let (count, max_count) = (branches.len(), TOP_MOVE_COUNT + RANDOM_MOVE_COUNT);
    let mut weight = 1.0;
    if count > max_count {
        branches.iter_mut().for_each(|branch| branch.logit += 0.5 * sample_gumbel(rng));
        branches.select_nth_unstable_by(TOP_MOVE_COUNT, |a, b| b.logit.total_cmp(&a.logit));
        (TOP_MOVE_COUNT..max_count)
            .for_each(|index| branches.swap(index, rng.random_range(index..count)));
        weight = (count - TOP_MOVE_COUNT) as f32 / RANDOM_MOVE_COUNT as f32;
    }
    let weights = (0..max_count).map(|index| if index < TOP_MOVE_COUNT { 1.0 } else { weight });
    branches.into_iter().zip(weights).collect()
}

/// The side that can prove its target follows its best move. The other side follows any, and
/// prefers those that are expensive to refute or might succeed.
fn choose_option(
    options: &[(Estimate, f32)],
    parent: Estimate,
    risk_weight: f32,
    rng: &mut impl Rng,
) -> Option<usize> {
    let is_proving = rng.random::<f32>() < parent.probability();
    let temperature = if rng.random_bool(EXPLORATION_RATE) {
        EXPLORATION_TEMPERATURE
    } else {
        POLICY_TEMPERATURE
    };
    let draws = options.iter().map(|(option, weight)| {
        let refuting = 0.7 * option.disproof_cost + 2.0 * option.probability() + weight.ln();
        sample_gumbel(rng)
            + if is_proving { -option.priority(risk_weight) / temperature } else { refuting }
    });
    draws.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

/// The largest of several logits plus such noise is a sample of their softmax.
fn sample_gumbel(rng: &mut impl Rng) -> f32 {
    -(-rng.random_range(f32::EPSILON..1.0).ln()).ln()
}
