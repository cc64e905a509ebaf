//! The bounds of the most expensive positions of a search, in bounded memory.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::game::{GameSpec, Position, Shape};
use crate::solve::{Bounds, ProvenBounds, Solver};

/// A [`ProvenBounds`] as stored in files: board, pass, lower bound, upper bound and node count.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SerializedBounds(String, bool, i16, i16, u64);

/// Bounds on the positions below one root. When it is full, the cheaper half is dropped.
#[derive(Clone, Debug)]
pub(crate) struct ProofCache {
    /// As text, a small board takes a fraction of the memory of a `Position`.
    proven: BTreeMap<(String, bool), (Bounds, u64)>,
    capacity: usize,
}

impl ProofCache {
    /// The maximum capacity.
    pub const MAX_ENTRIES: usize = 1 << 16;

    /// A cache of `capacity` entries, or fewer if on a grid of this `shape` they would exceed 10 MB.
    pub fn new(shape: Shape, capacity: usize) -> Self {
        Self {
            proven: BTreeMap::new(),
            capacity: capacity.min(64 * Self::MAX_ENTRIES / shape.area()),
        }
    }

    pub fn add(&mut self, ProvenBounds { position, has_pass, bounds, node_count }: ProvenBounds) {
        let old =
            self.proven.entry((position.to_string(), has_pass)).or_insert((bounds, node_count));
        *old = (old.0.meet(bounds), old.1.max(node_count));
        if self.proven.len() > self.capacity {
            let mut node_counts: Vec<_> =
                self.proven.values().map(|&(_, node_count)| node_count).collect();
            let median = *node_counts.select_nth_unstable(self.capacity / 2).1;
            self.proven.retain(|_, &mut (_, node_count)| node_count > median);
        }
    }

    /// Adds entries from a file.
    ///
    /// # Errors
    /// With the cause, if one does not fit a grid of this shape, or contradicts itself or another.
    pub fn restore(&mut self, shape: Shape, stored: Vec<SerializedBounds>) -> Result<(), String> {
        for SerializedBounds(board, has_pass, lower, upper, node_count) in stored {
            let position = board.parse().ok().filter(|p: &Position| p.shape() == shape);
            let position = position.ok_or_else(|| format!("its entry for {board:?} is invalid"))?;
            let bounds = Bounds { lower: lower.into(), upper: upper.into() };
            self.add(ProvenBounds { position, has_pass, bounds, node_count });
        }
        match self.proven.iter().find(|(_, (bounds, _))| bounds.lower > bounds.upper) {
            Some(((board, _), _)) => Err(format!("its bounds for {board:?} contradict each other")),
            None => Ok(()),
        }
    }

    pub fn serialize(&self) -> Vec<SerializedBounds> {
        // No value is beyond the number of lines, which is below 4 × 1,024.
        let narrow = |bound: i32| bound.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        let store =
            |((board, has_pass), (bounds, node_count)): (&(String, bool), &(Bounds, u64))| {
                SerializedBounds(
                    board.clone(),
                    *has_pass,
                    narrow(bounds.lower),
                    narrow(bounds.upper),
                    *node_count,
                )
            };
        self.proven.iter().map(store).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = ProvenBounds> {
        self.proven.iter().map(|(&(ref board, has_pass), &(bounds, node_count))| {
            let position = board.parse().expect("it was written from a position");
            ProvenBounds { position, has_pass, bounds, node_count }
        })
    }

    /// Imports the entries into the table of `solver`.
    pub fn load_into_solver(&self, solver: &mut Solver, root: &GameSpec) {
        import_in_batches(solver, root, self.iter());
    }
}

/// Imports `entries` for a search of `root`, with few in memory at a time. Returns their number.
pub(super) fn import_in_batches(
    solver: &mut Solver,
    root: &GameSpec,
    mut entries: impl Iterator<Item = ProvenBounds>,
) -> usize {
    solver.set_root(&root.position, root.rules);
    let mut entry_count = 0;
    loop {
        let batch: Vec<_> = entries.by_ref().take(4096).collect();
        if batch.is_empty() {
            return entry_count;
        }
        solver.import_bounds(&root.position, root.rules, &batch);
        entry_count += batch.len();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn most_expensive_entries_are_kept() {
        let root: Position = "10x10".parse().unwrap();
        let mut cache = ProofCache::new(root.shape(), 20);
        for (mv, node_count) in root.moves().zip((0..200).map(|i| i * 77 % 200)) {
            let position = root.make_move_unchecked(mv, <_>::default()).0;
            cache.add(ProvenBounds {
                position,
                has_pass: false,
                bounds: Bounds::exactly(0),
                node_count,
            });
        }
        let node_counts: Vec<_> = cache.serialize().iter().map(|entry| entry.4).collect();
        assert!(
            node_counts.len() <= 20
                && (190..200).all(|node_count| node_counts.contains(&node_count)),
            "{node_counts:?}"
        );
    }

    #[test]
    fn contradictory_bounds_are_rejected() {
        let shape = "1x5".parse().unwrap();
        let restore = |bounds: &[(i16, i16)]| {
            let entry = |&(lower, upper)| SerializedBounds("S....".into(), false, lower, upper, 1);
            ProofCache::new(shape, 20).restore(shape, bounds.iter().map(entry).collect())
        };
        restore(&[(0, 2), (-2, 0)]).unwrap();
        assert!(restore(&[(1, 2), (-2, 0)]).unwrap_err().contains("contradict"));
        assert!(restore(&[(1, 0)]).unwrap_err().contains("contradict"));
    }
}
