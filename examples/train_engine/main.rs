//! Trains the engine's network for one rule set. See `docs/estimates.md`.
//!
//! ```sh
//! cargo run --release --example train_engine -- simple --out simple.weights
//! ```
//!
//! It runs on one thread and is seeded, so the same command gives the same weights on one platform.

#[path = "../train/linear_algebra.rs"]
mod linear_algebra;
mod loss;
#[path = "../train/network.rs"]
#[expect(dead_code, reason = "this trainer never starts from random weights")]
mod network;
#[path = "../train/optimizer.rs"]
mod optimizer;

use std::collections::VecDeque;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Parser;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sos_solver::eval::{Architecture, Model};
use sos_solver::game::{Rules, Variant};
use sos_solver::play::training::{DEPTH, EngineNetwork, decode_parameters, play_training_game};

use self::network::{Parameters, Pass};
use self::optimizer::Optimizer;

const CHANNELS: usize = EngineNetwork::CHANNELS;
const BATCH_SIZE: usize = 256;
/// New samples for each batch. Each is used about three times.
const NEW_SAMPLES_PER_STEP: usize = 80;
const REPLAY_CAPACITY: usize = 1 << 17;
/// The steps between two copies of the weights to the network that makes the samples.
const REFRESH_INTERVAL: u32 = 8;
const WARMUP_STEPS: f32 = 100.0;
const REPORT_COUNT: u32 = 10;

/// Train the network that guides the engine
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
    /// Start from this weight file of the engine, instead of the solver's large network
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The number of batches
    #[arg(long, default_value_t = 20_000)]
    steps: u32,
    /// The peak learning rate
    #[arg(long, default_value_t = 4e-3)]
    learning_rate: f32,
    /// The seed of the games and the batches
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

fn load_parameters(args: &Args, rules: Rules) -> anyhow::Result<Parameters<CHANNELS>> {
    let stored = match &args.from {
        Some(path) => decode_parameters(
            &std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?,
        ),
        None => Model::for_rules(rules).parameters[1].clone(),
    };
    let expected = Architecture { channels: CHANNELS, depth: DEPTH }.row_count() * CHANNELS;
    ensure!(
        stored.len() == expected,
        "the weights have {} parameters, not {expected}",
        stored.len()
    );
    Ok(Parameters::dequantize(DEPTH, &stored))
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let rules = Rules::new(args.rules).with_bonus(!args.no_bonus);
    ensure!(rules != Rules::default(), "the engine uses no network under {rules} rules");
    let (mut parameters, mut rng) =
        (load_parameters(&args, rules)?, ChaCha8Rng::seed_from_u64(args.seed));
    let (mut optimizer, mut pass) = (Optimizer::new(parameters.architecture), Pass::new(DEPTH));
    let mut network = EngineNetwork::new(DEPTH, &parameters.quantize());
    let (mut replay, mut sample_count) = (VecDeque::new(), 0);
    let (report_interval, mut losses) = (args.steps.div_ceil(REPORT_COUNT), [0.0; 2]);
    for step in 1..=args.steps {
        while sample_count < step as usize * NEW_SAMPLES_PER_STEP + BATCH_SIZE {
            let samples = play_training_game(&network, rules, rng.random());
            sample_count += samples.len();
            replay.extend(samples);
        }
        // Early targets go stale quickly, so the buffer starts short.
        let capacity = REPLAY_CAPACITY.min(sample_count / 4 + BATCH_SIZE);
        replay.drain(..replay.len().saturating_sub(capacity));
        // A linear warm-up, and a linear decay over the last 70% of the steps.
        let decay = (0.02 + (1.0 - step as f32 / args.steps as f32) / 0.7).min(1.0);
        let learning_rate = args.learning_rate * decay * (step as f32 / WARMUP_STEPS).min(1.0);
        linear_algebra::vectorize(
            #[inline(always)]
            || {
                let (transposed, mut gradient) =
                    (parameters.transpose_matrices(), Parameters::zeroed(DEPTH));
                for _ in 0..BATCH_SIZE {
                    let sample = &replay[rng.random_range(0..replay.len())];
                    pass.run_forward(&parameters, &sample.graph);
                    linear_algebra::add(&mut losses, loss::compute_loss(&mut pass, sample));
                    pass.run_backward(&transposed, &sample.graph, &mut gradient);
                }
                optimizer.apply_step(&mut parameters, &mut gradient, learning_rate);
            },
        );
        if step % REFRESH_INTERVAL == 0 {
            network = EngineNetwork::new(DEPTH, &parameters.quantize());
        }
        if step % report_interval == 0 || step == args.steps {
            let count = ((step - 1) % report_interval + 1) as f32 * BATCH_SIZE as f32;
            let [value, policy] = std::mem::take(&mut losses).map(|loss| loss / count);
            eprintln!("step {step}: value loss {value:.4}, policy loss {policy:.4}");
            let bytes: Vec<_> =
                parameters.quantize().into_iter().flat_map(i16::to_le_bytes).collect();
            std::fs::write(&args.out, bytes)
                .with_context(|| format!("cannot write {}", args.out.display()))?;
        }
    }
    Ok(())
}
