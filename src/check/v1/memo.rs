//! The bounds proven so far, under whole keys that are canonical under symmetry.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use smallvec::{SmallVec, smallvec};

use super::node::Node;
use crate::check::reference_rules::{Line, list_symmetries};
use crate::game::{Letter, Rules, Shape, Square};

/// Two bits for the pass, and two for each cell that is on a live line of the root.
pub(crate) type Key = SmallVec<[u64; 2]>;

/// Bounds on the nodes below one root. Nothing is ever dropped.
pub(crate) struct Memo {
    /// For each symmetry, the index in a key of each cell.
    key_indices: Vec<Vec<usize>>,
    word_count: usize,
    proven: foldhash::HashMap<Key, (i16, i16)>,
    memory: u64,
}

impl Memo {
    /// An empty memo of up to `memory` bytes, for a root with these live `lines`.
    pub fn new(shape: Shape, rules: Rules, lines: &[Line], memory: u64) -> Self {
        let cells: Vec<_> = BTreeSet::from_iter(lines.concat()).into_iter().collect();
        let image_of_lines = |image: &[usize]| -> BTreeSet<Line> {
            let line =
                |&[a, b, c]: &Line| [image[a].min(image[c]), image[b], image[a].max(image[c])];
            lines.iter().map(line).collect()
        };
        // A symmetry that maps these lines onto themselves changes no value below the root.
        let images = list_symmetries(shape, rules);
        let key_indices = (images.iter())
            .filter(|image| image_of_lines(image) == image_of_lines(&images[0]))
            .map(|image| image.iter().map(|to| 1 + cells.partition_point(|c| c < to)).collect())
            .collect();
        Self {
            key_indices,
            word_count: (cells.len() + 1).div_ceil(32),
            proven: <_>::default(),
            memory,
        }
    }

    /// The least of the keys of the node's images. Nodes with one key are the same game.
    pub fn make_key(&self, node: &Node) -> Key {
        let code = |square| match square {
            Square::Blocked => 0,
            Square::Empty => 1,
            Square::Written(Letter::S) => 2,
            Square::Written(Letter::O) => 3,
        };
        let cells = node.live_cells().map(|cell| (cell, code(node.squares[cell])));
        let cells: SmallVec<[(usize, u64); 64]> = cells.collect();
        let image = |key_indices: &Vec<usize>| {
            let mut key: Key = smallvec![0; self.word_count];
            let words = key.as_mut_slice();
            words[0] = node.has_pass.into();
            for &(cell, code) in &cells {
                words[key_indices[cell] / 32] |= code << (key_indices[cell] % 32 * 2);
            }
            key
        };
        self.key_indices.iter().map(image).min().expect("the identity is a symmetry")
    }

    /// The bounds that are proven for a key.
    pub fn get(&self, key: &Key) -> Option<RangeInclusive<i32>> {
        self.proven.get(key).map(|&(lower, upper)| lower.into()..=upper.into())
    }

    /// Stores proven bounds, or returns `false` if that would take too much memory.
    #[must_use]
    pub fn insert(&mut self, key: Key, bounds: RangeInclusive<i32>) -> bool {
        if self.len() == self.proven.capacity() {
            // During a resize the old and the new map together have 3 × 8 slots for 7 entries.
            let slots = 3 * (size_of::<(Key, (i16, i16))>() + 1) * 8 / 7;
            let long_keys = if key.spilled() { 2 * (8 * self.word_count + 16) } else { 0 };
            if (self.len() * (slots + long_keys)) as u64 > self.memory
                || self.proven.try_reserve(1).is_err()
            {
                return false;
            }
        }
        // A node's bounds lie within its number of lines, which is below 4 × 1,024.
        self.proven.insert(key, (*bounds.start() as i16, *bounds.end() as i16));
        true
    }

    /// The number of keys.
    pub fn len(&self) -> usize {
        self.proven.len()
    }
}
