//! Trains the solver's networks for one rule set. See `docs/network.md`.
//!
//! ```sh
//! cargo run --release --example train -- general --steps 100000 --out general.network
//! ```
//!
//! It runs on one thread and is seeded, so the same command gives the same weights on one platform.

mod learner;
mod linear_algebra;
mod loss;
mod network;
mod optimizer;
mod roots;
mod walk;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};
use clap::Parser;
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sos_solver::eval::Model;
use sos_solver::game::{Position, Rules, Variant};
use sos_solver::solve::training::GameTree;

use self::learner::Learner;
use self::network::Parameters;
use self::walk::{BackupOptions, Sample};

const BATCH_SIZE: usize = 256;
/// New samples for each batch. Each is used about twice.
const NEW_SAMPLES_PER_STEP: usize = 128;
const REPLAY_CAPACITY: usize = 1 << 15;
/// The steps between two copies of the weights to the network that makes the samples.
const REFRESH_INTERVAL: u32 = 4;
const WARMUP_STEPS: u32 = 100;
const REPORT_COUNT: u32 = 20;

/// Train the networks that order the solver's moves
#[derive(Parser)]
struct Args {
    /// general, simple, reverse or misere
    rules: Variant,
    /// Train for the rules without the bonus move
    #[arg(long)]
    no_bonus: bool,
    /// The weight file to write. It is also saved at each progress report
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Start from this weight file instead of random weights
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Fine-tune on this board alone
    #[arg(long)]
    board: Option<Position>,
    /// The number of batches
    #[arg(long, default_value_t = 100_000)]
    steps: u32,
    /// The peak learning rate
    #[arg(long, default_value_t = 5e-3)]
    learning_rate: f32,
    /// The layers of a new small and a new large network
    #[arg(long, num_args = 2, default_values_t = [3, 6], conflicts_with = "from")]
    depths: Vec<usize>,
    /// The seed of the initial weights and the samples
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    backup: BackupOptions,
}

/// Runs one walk, from `board` or a sampled root.
fn walk_from_root(
    rules: Rules,
    board: Option<&Position>,
    model: &Arc<Model>,
    backup: BackupOptions,
    rng: &mut impl Rng,
    record: impl FnMut(Sample),
) {
    let (root, target) = match board {
        Some(board) => (board.clone(), rng.random_range(0..=1)),
        None => roots::sample_root(rules, rng),
    };
    let tree = GameTree::new(&root, rules, model.clone()).expect("every root fits one word");
    if let Some(state) = tree.get_root_state(target) {
        walk::run_walk(&mut tree.explore(), state, backup, rng, record);
    }
}

/// A linear warm-up, a plateau, and a linear decay over the last 60% of the steps.
fn get_learning_rate(args: &Args, step: u32) -> f32 {
    let remaining = 1.0 - step as f32 / args.steps as f32;
    let warmup = (step as f32 / WARMUP_STEPS as f32).min(1.0);
    args.learning_rate * warmup * (0.01 + remaining / 0.6).min(1.0)
}

fn load_parameters(
    args: &Args,
    rng: &mut impl Rng,
) -> anyhow::Result<(Parameters<16>, Parameters<32>)> {
    let Some(path) = &args.from else {
        return Ok((
            Parameters::random(args.depths[0], rng),
            Parameters::random(args.depths[1], rng),
        ));
    };
    let model = Model::load(path).with_context(|| format!("cannot load {}", path.display()))?;
    let ([small, large], stored) = (model.architectures, &model.parameters);
    Ok((
        Parameters::dequantize(small.depth, &stored[0]),
        Parameters::dequantize(large.depth, &stored[1]),
    ))
}

fn quantize(small: &Learner<16>, large: &Learner<32>) -> Arc<Model> {
    let (small, large) = (&small.parameters, &large.parameters);
    let depths = [small.architecture.depth, large.architecture.depth];
    Model::new(depths, [small.quantize(), large.quantize()]).into()
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let (rules, mut rng) =
        (Rules::new(args.rules).with_bonus(!args.no_bonus), ChaCha8Rng::seed_from_u64(args.seed));
    let (small, large) = load_parameters(&args, &mut rng)?;
    let (mut small, mut large) = (Learner::new(small), Learner::new(large));
    let mut model = quantize(&small, &large);
    if let Some(board) = &args.board {
        let tree = GameTree::new(board, rules, model.clone())
            .context("--board needs a layout of at most 63 bits")?;
        ensure!(
            (0..=1).any(|target| tree.get_root_state(target).is_some()),
            "--board is decided without a search"
        );
    }

    let (mut replay, mut sample_count) = (VecDeque::new(), 0);
    for step in 1..=args.steps {
        while sample_count < step as usize * NEW_SAMPLES_PER_STEP {
            walk_from_root(rules, args.board.as_ref(), &model, args.backup, &mut rng, |sample| {
                replay.push_back(sample);
                sample_count += 1;
            });
        }
        // Early targets go stale quickly, so the buffer starts short.
        let capacity = REPLAY_CAPACITY.min(sample_count / 8 + BATCH_SIZE);
        replay.drain(..replay.len().saturating_sub(capacity));
        let mut batch: Vec<_> =
            (0..BATCH_SIZE).map(|_| &replay[rng.random_range(0..replay.len())]).collect();
        large.train_batch(&batch, get_learning_rate(&args, step));
        batch.retain(|sample| sample.graph.vertices.len() <= Model::MAX_SMALL_VERTICES);
        small.train_batch(&batch, get_learning_rate(&args, step));

        if step % REFRESH_INTERVAL == 0 {
            model = quantize(&small, &large);
        }
        if step % args.steps.div_ceil(REPORT_COUNT) == 0 || step == args.steps {
            let (small_losses, large_losses) = (small.take_mean_losses(), large.take_mean_losses());
            eprintln!("step {step}: losses {small_losses:.4?} (small), {large_losses:.4?} (large)");
            quantize(&small, &large).save(&args.out)?;
        }
    }
    Ok(())
}
