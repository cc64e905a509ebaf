//! The independent check of a book: the checker walks its entries, and proves its leaves, or a
//! sample of them, by certificate. Each leaf is a unit of work of its own.

use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use foldhash::HashSet;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use super::Book;
use crate::check::{Claim, Flaw, Leaf, Limits, check_book, run_tasks};
use crate::game::{GameSpec, Position, Rules};
use crate::io::{FileFormat, WriteError, write_atomically};
use crate::solve::proofs::{Certifier, make_file_stem};
use crate::solve::{Settings, Solver};

const FORMAT: FileFormat = FileFormat { name: "audit", version: 1, max_header_bytes: 1 << 30 };
const SAVE_INTERVAL: Duration = Duration::from_secs(10);

/// Which leaves an audit proves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Coverage {
    /// Up to `size` distinct leaves, each drawn with a probability proportional to its cost.
    Sample {
        size: usize,
        seed: u64,
    },
    All,
}

impl Coverage {
    pub const MIN_SAMPLE_SIZE: usize = 200;
    pub const DEFAULT: Self = Self::Sample { size: Self::MIN_SAMPLE_SIZE, seed: 1 };
}

/// The leaves that remain to be proven after the walk of a book.
#[derive(Clone, Debug)]
pub(crate) struct AuditPlan {
    pub spec: GameSpec,
    /// The selected leaves, the most expensive first.
    pub leaves: Vec<Leaf>,
    /// The number of leaves in the book.
    total_count: usize,
    /// The number of positions in the book.
    position_count: usize,
    coverage: Coverage,
    /// The share of the cost of all leaves that is in the selected ones, from 0 to 1.
    cost_share: f64,
}

impl AuditPlan {
    /// Whether proving the selected leaves proves the bounds of the book.
    pub const fn is_complete(&self) -> bool {
        self.leaves.len() == self.total_count
    }

    /// States what the audit has covered once the selected leaves are proven.
    pub fn describe_coverage(&self) -> String {
        let Self { position_count, total_count, .. } = self;
        let leaves = match self.coverage {
            Coverage::Sample { size, seed } if !self.is_complete() => {
                let percentage = (1000.0 * self.cost_share).floor() / 10.0;
                format!(
                    "{size} of its {total_count} leaves are proven by certificate (seed {seed}, \
                     {percentage:.1}% of their cost); the others are taken on trust"
                )
            }
            _ => format!("all {total_count} of its leaves are proven by certificate"),
        };
        format!("the book's {position_count} positions are consistent, and\n{leaves}")
    }
}

/// Checks every entry of `book` against its children, and selects the leaves to prove.
pub(crate) fn plan_audit(
    book: &Book,
    coverage: Coverage,
    limits: &Limits,
) -> Result<AuditPlan, Flaw> {
    let mut leaves = check_book(&book.spec, &book.bounds.range(), &book.list_entries(), limits)?;
    let sum_costs = |leaves: &[Leaf]| leaves.iter().map(|leaf| leaf.cost as f64).sum::<f64>();
    let (total_count, total_cost) = (leaves.len(), sum_costs(&leaves));
    if let Coverage::Sample { size, seed } = coverage
        && size < total_count
    {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let sample = leaves.sample_weighted(&mut rng, size, |leaf| leaf.cost as f64);
        leaves = sample.expect("every cost is positive").cloned().collect();
    }
    leaves.sort_by_key(|leaf| std::cmp::Reverse(leaf.cost));
    let cost_share = if total_count == 0 { 1.0 } else { sum_costs(&leaves) / total_cost };
    let position_count = book.entries.len();
    Ok(AuditPlan {
        spec: book.spec.clone(),
        leaves,
        total_count,
        position_count,
        coverage,
        cost_share,
    })
}

/// Proves `leaf` to the checker, with the threads and the memory of `limits` and a new solver.
pub(crate) fn prove_leaf(leaf: &Leaf, rules: Rules, limits: &Limits) -> Result<(), Flaw> {
    let (settings, mut certifier) =
        Certifier::split_memory(Settings::new(limits.threads, limits.memory));
    (certifier.limits.cancel, certifier.limits.deadline) = (limits.cancel, limits.deadline);
    let spec = GameSpec { position: leaf.position.clone(), rules };
    certifier.prove(&mut Solver::new(settings), &spec, &[leaf.claim]).map(drop)
}

/// Why an audit did not finish.
#[derive(Debug, thiserror::Error)]
pub(crate) enum AuditError {
    /// A leaf is false, or a limit was reached.
    #[error(transparent)]
    Flaw(#[from] Flaw),
    #[error("cannot resume from {}: {cause}", path.display())]
    InvalidCheckpoint { path: PathBuf, cause: String },
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// The leaves that earlier runs have proven, as stored in a checkpoint directory.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct AuditData {
    #[serde(flatten)]
    spec: GameSpec,
    proven: HashSet<(Position, Claim)>,
}

/// Proves the leaves of a plan in parallel, and remembers which are done.
pub(crate) struct Auditor<'a> {
    plan: &'a AuditPlan,
    path: Option<PathBuf>,
    /// The proven leaves, and the time of the last save.
    state: Mutex<(AuditData, Instant)>,
}

impl<'a> Auditor<'a> {
    /// With a `checkpoint_directory`, resumes from its file for the root of `plan` and saves there.
    pub fn new(
        plan: &'a AuditPlan,
        checkpoint_directory: Option<&Path>,
    ) -> Result<Self, AuditError> {
        let mut data = AuditData { spec: plan.spec.clone(), proven: HashSet::default() };
        let path = checkpoint_directory.map(|it| it.join(make_file_stem(&plan.spec) + ".audit"));
        if let Some((directory, path)) = checkpoint_directory.zip(path.as_ref()) {
            fs::create_dir_all(directory).map_err(WriteError::at(directory))?;
            let make_error = |cause| AuditError::InvalidCheckpoint { path: path.clone(), cause };
            match File::open(path) {
                Ok(file) => {
                    data = FORMAT
                        .read(BufReader::new(file))
                        .map_err(|it| make_error(it.to_string()))?
                }
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(make_error(error.to_string())),
            }
            if data.spec != plan.spec {
                return Err(make_error(format!("it is for {}, not {}", data.spec, plan.spec)));
            }
        }
        Ok(Self { plan, path, state: Mutex::new((data, Instant::now())) })
    }

    /// The leaves of the plan that are not proven yet.
    pub fn list_pending(&self) -> Vec<&'a Leaf> {
        let (data, _) = &*self.state.lock().expect("no thread panics with the lock");
        let is_pending = |leaf: &&Leaf| !data.proven.contains(&(leaf.position.clone(), leaf.claim));
        self.plan.leaves.iter().filter(is_pending).collect()
    }

    /// Proves the pending leaves, and calls `on_proven` after each. Saves even if it fails.
    pub fn run(&self, limits: &Limits, on_proven: impl Fn() + Sync) -> Result<(), AuditError> {
        let pending = self.list_pending();
        let worker_count = limits.threads.min(pending.len()).max(1);
        let mut worker_limits = *limits;
        worker_limits.threads = (limits.threads / worker_count).max(1);
        worker_limits.memory = limits.memory / worker_count as u64;
        let result = run_tasks(&mut vec![worker_limits; worker_count], &pending, |limits, leaf| {
            limits.poll()?;
            prove_leaf(leaf, self.plan.spec.rules, limits)?;
            on_proven();
            let (data, last_save) =
                &mut *self.state.lock().expect("no thread panics with the lock");
            data.proven.insert((leaf.position.clone(), leaf.claim));
            if last_save.elapsed() >= SAVE_INTERVAL {
                self.save(data)?;
                *last_save = Instant::now();
            }
            Ok::<_, AuditError>(())
        });
        let saved = self.save(&self.state.lock().expect("no thread panics with the lock").0);
        result.and(saved.map_err(AuditError::from))
    }

    fn save(&self, data: &AuditData) -> Result<(), WriteError> {
        let write = |file: &mut dyn io::Write| FORMAT.write(file, data);
        self.path.as_ref().map_or(Ok(()), |path| write_atomically(path, |file| write(file)))
    }
}
