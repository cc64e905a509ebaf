//! Searches that can be stopped or killed, and resumed.
//!
//! A checkpoint holds the root's bounds and those of the most expensive positions below it, as boards
//! and not as table entries, so any thread count, table size or key layout can resume it.
//! It is replaced atomically, and its last line is a checksum of the rest.
//!
//! An unfinished search also leaves a snapshot of its table beside the checkpoint. That is a cache,
//! which saves a resumed search from repeating the cheaper proofs.

use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::make_file_stem;
use super::orientation::{find_orientations, import_descendants};
use super::proof_cache::{ProofCache, SerializedBounds};
use crate::game::{GameSpec, Move, Position, Rules, Square};
use crate::io::{AtomicFile, FileFormat, WriteError, write_atomically};
use crate::solve::{Bounds, Budget, Control, Progress, ProofSink, ProvenBounds, Solution, Solver};

const FORMAT: FileFormat =
    FileFormat { name: "checkpoint", version: 1, max_header_bytes: 32 << 20 };

/// The checkpoint of a directory that belongs to one board.
pub(super) const SINGLE_FILE_NAME: &str = "solve.checkpoint";

/// A proof of fewer nodes takes about a millisecond to find again.
const MIN_NODE_COUNT: u64 = 1 << 12;

/// The nodes between two snapshots of the table: several minutes, which a kill would lose in part.
const SNAPSHOT_INTERVAL: u64 = 1 << 29;

/// Why a checkpoint cannot be used. The file at `path` is not modified.
#[derive(Debug, thiserror::Error)]
pub enum CheckpointError {
    /// The file is damaged, or belongs to another search.
    #[error("cannot resume from {}: {cause}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The file or its directory cannot be written.
    #[error("cannot save a checkpoint in {}: {cause}", path.display())]
    Unwritable {
        /// The file or directory.
        path: PathBuf,
        /// The operating system's error.
        cause: io::Error,
    },
}

impl From<WriteError> for CheckpointError {
    fn from(WriteError { path, cause }: WriteError) -> Self {
        Self::Unwritable { path, cause }
    }
}

/// A directory in which searches save their work.
pub struct CheckpointDirectory<'a> {
    directory: PathBuf,
    file_per_position: bool,
    warn: &'a (dyn Fn(CheckpointError) + Sync),
}

impl<'a> CheckpointDirectory<'a> {
    /// Creates `directory` if it does not exist. With `file_per_position` it has a file for each
    /// board. Without, it belongs to one board and the positions that follow from it, and rejects
    /// any other. A save that fails during a search is reported to `warn`, and retried later.
    ///
    /// # Errors
    /// If the directory cannot be made or written.
    pub fn open(
        directory: &Path,
        file_per_position: bool,
        warn: &'a (dyn Fn(CheckpointError) + Sync),
    ) -> Result<Self, CheckpointError> {
        let created = if directory.is_dir() { Ok(()) } else { fs::create_dir(directory) };
        created
            .and_then(|()| tempfile::tempfile_in(directory))
            .map_err(WriteError::at(directory))?;
        Ok(Self { directory: directory.into(), file_per_position, warn })
    }

    /// [`Solver::solve`], resumed from the checkpoint and saved as it goes and when it stops.
    /// The budget is for this call; the solution's nodes and time count the earlier calls too.
    ///
    /// # Errors
    /// Before any search, if the checkpoint is damaged, is another board's, or cannot be written.
    pub fn solve(
        &self,
        solver: &mut Solver,
        position: &Position,
        rules: Rules,
        control: &Control,
    ) -> Result<Solution, CheckpointError> {
        let spec = GameSpec { position: position.clone(), rules };
        let (path, resumed) = self.load_checkpoint(solver, &spec)?;
        let is_persistent = resumed.is_some() || !self.file_per_position;
        if is_persistent {
            AtomicFile::remove_temp_files(&path).map_err(WriteError::at(&path))?;
        }
        let bounds = solver.known(position, rules);
        let mut checkpoint = resumed.unwrap_or_else(|| Checkpoint::new(spec, bounds));
        checkpoint.proofs.load_into_solver(solver, &checkpoint.spec);
        if checkpoint.partial_solution.value.exact().is_some()
            && checkpoint.partial_solution.best_move.is_some()
        {
            return Ok(checkpoint.partial_solution);
        }
        if is_persistent {
            checkpoint.save(&path)?;
        }
        let table_path = path.with_extension("table");
        if checkpoint.partial_solution.nodes > 0 {
            load_table(solver, &checkpoint.spec, &table_path).unwrap_or_else(self.warn);
        }
        let save = |checkpoint: &Checkpoint| checkpoint.save(&path).unwrap_or_else(self.warn);
        let (start, start_count) = (Instant::now(), solver.nodes());
        loop {
            let budget = control.budget.less(solver.nodes() - start_count, start.elapsed());
            let slice =
                budget.nodes.map_or(SNAPSHOT_INTERVAL, |nodes| nodes.min(SNAPSHOT_INTERVAL));
            let slice_end = solver.nodes() + SNAPSHOT_INTERVAL;
            let control = Control { budget: Budget { nodes: Some(slice), ..budget }, ..*control };
            checkpoint = checkpoint.search(solver, &control, save);
            let solution = &checkpoint.partial_solution;
            let is_finished = solution.value.exact().is_some() && solution.best_move.is_some();
            // A long list of easy boards should not leave a file for each.
            if is_persistent || !is_finished || solution.nodes >= MIN_NODE_COUNT {
                save(&checkpoint);
                let solver = (!is_finished).then_some(&mut *solver);
                replace_table(solver, &checkpoint.spec, &table_path).unwrap_or_else(self.warn);
            }
            if is_finished || solver.nodes() < slice_end {
                return Ok(checkpoint.partial_solution);
            }
        }
    }

    /// The bounds, nodes and time in the checkpoint of `position`, or `None` if it has none.
    pub(crate) fn load_solution(
        &self,
        position: &Position,
        rules: Rules,
    ) -> Result<Option<Solution>, CheckpointError> {
        let spec = GameSpec { position: position.clone(), rules };
        let checkpoint = Checkpoint::load(&self.get_path(&spec, self.file_per_position))?;
        Ok(checkpoint.filter(|it| it.spec == spec).map(|it| it.partial_solution))
    }

    /// Fails as [`solve`](Self::solve) would if the checkpoint is damaged or belongs to another game.
    pub(crate) fn validate(
        &self,
        solver: &mut Solver,
        position: &Position,
        rules: Rules,
    ) -> Result<(), CheckpointError> {
        self.load_checkpoint(solver, &GameSpec { position: position.clone(), rules }).map(drop)
    }

    /// The path of the checkpoint for `spec`, and its contents if it exists. If the directory belongs
    /// to an earlier position of the game, its proofs go to `solver` and `spec` gets its own file.
    fn load_checkpoint(
        &self,
        solver: &mut Solver,
        spec: &GameSpec,
    ) -> Result<(PathBuf, Option<Checkpoint>), CheckpointError> {
        let mut path = self.get_path(spec, self.file_per_position);
        let mut checkpoint = Checkpoint::load(&path)?;
        let serves_spec =
            |it: &mut Checkpoint| !self.file_per_position && it.spec != *spec && it.covers(spec);
        if let Some(ancestor) = checkpoint.take_if(serves_spec) {
            ancestor.load_descendants_into(solver, spec);
            path = self.get_path(spec, true);
            checkpoint = Checkpoint::load(&path)?;
        }
        match checkpoint {
            Some(other) if other.spec != *spec => {
                let cause = format!("it is for {}, not {spec}", other.spec);
                Err(CheckpointError::Invalid { path, cause })
            }
            _ => Ok((path, checkpoint)),
        }
    }

    fn get_path(&self, spec: &GameSpec, has_own_file: bool) -> PathBuf {
        let own_name = has_own_file.then(|| make_file_stem(spec) + ".checkpoint");
        self.directory.join(own_name.as_deref().unwrap_or(SINGLE_FILE_NAME))
    }
}

/// Adds the snapshot at `path` to the table of `solver`, if there is one.
fn load_table(solver: &mut Solver, spec: &GameSpec, path: &Path) -> Result<(), CheckpointError> {
    let read = |file| solver.read_table(&spec.position, spec.rules, BufReader::new(file));
    match File::open(path).and_then(read) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(CheckpointError::Invalid {
            path: path.into(),
            cause: format!("{error}; going on without the rest of it"),
        }),
        _ => Ok(()),
    }
}

/// Replaces the snapshot at `path` with that of `solver`, or with `None` removes it.
fn replace_table(
    solver: Option<&mut Solver>,
    spec: &GameSpec,
    path: &Path,
) -> Result<(), CheckpointError> {
    AtomicFile::remove_temp_files(path).map_err(WriteError::at(path))?;
    match solver {
        Some(solver) => {
            write_atomically(path, |file| solver.write_table(&spec.position, spec.rules, file))?
        }
        None if path.exists() => fs::remove_file(path).map_err(WriteError::at(path))?,
        None => {}
    }
    Ok(())
}

/// What the searches of one board have proven.
#[derive(Debug)]
pub(crate) struct Checkpoint {
    spec: GameSpec,
    partial_solution: Solution,
    proofs: ProofCache,
}

#[derive(Serialize, Deserialize)]
struct CheckpointData {
    #[serde(rename = "subject")]
    spec: GameSpec,
    lower: i32,
    upper: i32,
    best_move: Option<Move>,
    nodes: u64,
    milliseconds: u64,
    #[serde(rename = "facts")]
    proofs: Vec<SerializedBounds>,
}

impl Checkpoint {
    /// The text that starts the file, in every version.
    pub const SIGNATURE: &str = "sos checkpoint ";

    fn new(spec: GameSpec, bounds: Bounds) -> Self {
        let partial_solution =
            Solution { value: bounds.into(), best_move: None, nodes: 0, elapsed: Duration::ZERO };
        Self {
            proofs: ProofCache::new(spec.position.shape(), ProofCache::MAX_ENTRIES),
            spec,
            partial_solution,
        }
    }

    pub const fn spec(&self) -> &GameSpec {
        &self.spec
    }

    /// Whether an image of `spec` is the root or follows from it.
    pub fn covers(&self, spec: &GameSpec) -> bool {
        spec.rules == self.spec.rules
            && !find_orientations(&self.spec.position, &spec.position, spec.rules).is_empty()
    }

    /// Imports the bounds of the positions that follow from an image of `spec`. Returns their number.
    pub fn load_descendants_into(&self, solver: &mut Solver, spec: &GameSpec) -> usize {
        let root = ProvenBounds {
            position: self.spec.position.clone(),
            has_pass: false,
            bounds: self.partial_solution.value.bounds(),
            node_count: self.partial_solution.nodes,
        };
        let entries = self.proofs.iter().chain([root]);
        import_descendants(solver, &self.spec.position, spec, entries)
    }

    /// Continues the search. It calls `save` after a second, and then at intervals of a quarter of
    /// the elapsed time, up to a minute.
    fn search(self, solver: &mut Solver, control: &Control, save: impl Fn(&Self) + Sync) -> Self {
        let (GameSpec { position, rules }, earlier) =
            (self.spec.clone(), self.partial_solution.clone());
        let (start, min_interval) = (Instant::now(), Duration::from_secs(1));
        let shared = Mutex::new((self, min_interval));
        let lock = || shared.lock().expect("no callback panics");
        let record = |entry| lock().0.proofs.add(entry);
        let progress = |progress: Progress| {
            let Progress { bounds, nodes, .. } = progress;
            let (checkpoint, next_save) = &mut *lock();
            let elapsed = start.elapsed();
            let now = Solution { value: bounds.into(), best_move: None, nodes, elapsed };
            checkpoint.partial_solution = merge_solutions(&earlier, &now);
            if elapsed >= *next_save {
                save(checkpoint);
                *next_save = start.elapsed() + (elapsed / 4).clamp(min_interval, 60 * min_interval);
            }
            let Solution { value, nodes: total, .. } = checkpoint.partial_solution;
            // The search relates the share that is done to its own nodes alone.
            let remaining =
                progress.remaining.map(|it| it.scale(total as f64 / nodes.max(1) as f64));
            let progress = Progress { bounds: value.bounds(), nodes: total, remaining, ..progress };
            control.progress.inspect(|report| report(progress));
        };
        let proof_sink = Some(ProofSink { min_node_count: MIN_NODE_COUNT, record: &record });
        let control = Control { progress: Some(&progress), proof_sink, ..*control };
        let now = solver.solve(&position, rules, &control);
        let (checkpoint, _) = shared.into_inner().expect("no callback panics");
        Self { partial_solution: merge_solutions(&earlier, &now), ..checkpoint }
    }

    fn load(path: &Path) -> Result<Option<Self>, CheckpointError> {
        let checkpoint = match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            file => file.map_err(|error| error.to_string()).and_then(Self::read),
        };
        checkpoint.map(Some).map_err(|cause| CheckpointError::Invalid { path: path.into(), cause })
    }

    /// Like [`parse`](Self::parse), from a reader.
    pub fn read(input: impl Read) -> Result<Self, String> {
        let mut bytes = Vec::new();
        input.take(FORMAT.max_header_bytes).read_to_end(&mut bytes).map_err(|it| it.to_string())?;
        Self::parse(&bytes)
    }

    fn save(&self, path: &Path) -> Result<(), CheckpointError> {
        Ok(write_atomically(path, |file| file.write_all(&self.to_bytes()))?)
    }

    /// Parses the contents of a file. The error is a message that names the cause.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let CheckpointData { spec, lower, upper, best_move, nodes, milliseconds, proofs } =
            FORMAT.read(bytes).map_err(|error| error.to_string())?;
        let (body, last_line) =
            bytes.split_at(bytes.len().saturating_sub(format_checksum(&[]).len()));
        if last_line != format_checksum(body).as_bytes() {
            return Err("it is damaged: the checksum on its last line does not match".into());
        }
        let is_illegal = |mv: Move| spec.position.square(mv.cell) != Square::Empty;
        if lower > upper || best_move.is_some_and(is_illegal) {
            return Err("it is damaged: its bounds or its best move are impossible".into());
        }
        let shape = spec.position.shape();
        let mut checkpoint = Self::new(spec, Bounds { lower, upper });
        let elapsed = Duration::from_millis(milliseconds);
        checkpoint.partial_solution =
            Solution { best_move, nodes, elapsed, ..checkpoint.partial_solution };
        checkpoint.proofs.restore(shape, proofs)?;
        Ok(checkpoint)
    }

    /// The contents of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Solution { value, best_move, nodes, elapsed } = self.partial_solution;
        let Bounds { lower, upper } = value.bounds();
        let (spec, proofs) = (self.spec.clone(), self.proofs.serialize());
        let milliseconds = elapsed.as_millis() as u64;
        let data = CheckpointData { spec, lower, upper, best_move, nodes, milliseconds, proofs };
        let mut bytes = Vec::new();
        FORMAT.write(&mut bytes, &data).expect("writing to a vector cannot fail");
        bytes.extend(format_checksum(&bytes).bytes());
        bytes
    }
}

fn format_checksum(bytes: &[u8]) -> String {
    format!("crc32 {:08x}\n", crc32fast::hash(bytes))
}

/// Combines the results of two searches of one position.
fn merge_solutions(earlier: &Solution, later: &Solution) -> Solution {
    let bounds = earlier.value.bounds().meet(later.value.bounds());
    let get_proven_move =
        |run: &Solution| run.best_move.filter(|_| run.value.bounds().lower == bounds.lower);
    Solution {
        value: bounds.into(),
        best_move: get_proven_move(later).or(get_proven_move(earlier)),
        nodes: earlier.nodes.saturating_add(later.nodes),
        elapsed: earlier.elapsed + later.elapsed,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn any_checkpoint() -> impl Strategy<Value = Checkpoint> {
        const BOARD: &str = "[.SO#]{4}/[.SO#]{4}";
        let entry = (BOARD, any::<bool>(), -9..9, 0..9, any::<u64>());
        (BOARD, any::<u64>(), prop::collection::vec(entry, 0..9)).prop_map(
            |(root, nodes, proofs)| {
                let spec = GameSpec { position: root.parse().unwrap(), rules: Rules::default() };
                let mut checkpoint = Checkpoint::new(spec, Bounds { lower: -1, upper: 2 });
                checkpoint.partial_solution.nodes = nodes;
                checkpoint.partial_solution.best_move = checkpoint.spec.position.moves().next();
                for (board, has_pass, lower, width, node_count) in proofs {
                    let bounds = Bounds { lower, upper: lower + width };
                    checkpoint.proofs.add(ProvenBounds {
                        position: board.parse().unwrap(),
                        has_pass,
                        bounds,
                        node_count,
                    });
                }
                checkpoint
            },
        )
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn checkpoint_round_trips(written in any_checkpoint()) {
            let read = Checkpoint::parse(&written.to_bytes()).unwrap();
            assert_eq!(read.proofs.serialize(), written.proofs.serialize());
            assert_eq!((read.spec, read.partial_solution), (written.spec, written.partial_solution));
        }

        #[test]
        fn corrupted_checkpoint_is_rejected(
            checkpoint in any_checkpoint(),
            index: prop::sample::Index,
            flip in 1..=u8::MAX,
            noise: Vec<u8>,
        ) {
            let mut bytes = checkpoint.to_bytes();
            let index = index.index(bytes.len());
            Checkpoint::parse(&bytes[..index]).unwrap_err();
            Checkpoint::parse(&noise).unwrap_err();
            bytes[index] ^= flip;
            Checkpoint::parse(&bytes).unwrap_err();
        }
    }
}
