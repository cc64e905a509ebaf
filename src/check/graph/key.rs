//! Canonical keys. A key encodes a whole node, so nodes with equal keys are the same game.

use std::fmt;

use smallvec::SmallVec;

use super::geometry::{CellSet, Geometry, Lines, get_span, is_strip};
use super::node::Node;
use crate::check::reference_rules::list_symmetries;
use crate::game::Shape;

/// The canonical form of a [`Node`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key<B> {
    /// On a grid, the cells that allow an S and those that allow an O. On a strip, the gaps and the
    /// middles of the live lines.
    pub sets: [B; 2],
    /// Twice the points of the token, plus 1 if there is a pass.
    pub extras: u8,
}

/// Writes the three fields in hexadecimal.
impl<B: CellSet> fmt::Display for Key<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x} {:x} {:x}", self.sets[0], self.sets[1], self.extras)
    }
}

/// The most cells of a wrapped grid whose keys use its translations. It is part of the certificate
/// format.
const MAX_TRANSLATED_CELLS: usize = 63;

/// For each byte of a cell set and each value of that byte, its images under eight symmetries.
/// Unused slots repeat the first.
type ImageTable<B> = Vec<[B; 8]>;

/// Converts between the nodes below one root and their keys.
pub(super) struct KeyCodec<B> {
    /// The images under the symmetries of the root. Empty if it has only the identity.
    tables: Vec<ImageTable<B>>,
}

impl<B: CellSet> KeyCodec<B> {
    pub fn new(geometry: &Geometry<B>, root: &Node<B>) -> Self {
        let Geometry { shape, rules, .. } = *geometry;
        if is_strip(shape) {
            return Self { tables: Vec::new() };
        }
        let map_cells = |symmetry: &[usize], cells: B| {
            cells.indices().fold(B::zero(), |image, index| image | B::from_index(symmetry[index]))
        };
        let (root_sets, span) = (encode_grid(geometry, root), get_span(shape));
        let mut symmetries =
            list_symmetries(shape, rules.with_wrap(rules.wrap() && span <= MAX_TRANSLATED_CELLS));
        symmetries.retain(|symmetry| root_sets.map(|set| map_cells(symmetry, set)) == root_sets);
        let make_table = |symmetries: &[Vec<usize>]| {
            let get_images = |entry: usize| {
                let (offset, byte) = (entry / 256 * 8, entry % 256);
                let indices =
                    (offset..span.min(offset + 8)).filter(|it| byte >> (it - offset) & 1 == 1);
                let cells = indices.fold(B::zero(), |cells, index| cells | B::from_index(index));
                std::array::from_fn(|slot| {
                    map_cells(symmetries.get(slot).unwrap_or(&symmetries[0]), cells)
                })
            };
            (0..256 * span.div_ceil(8)).map(get_images).collect()
        };
        let chunks = symmetries.chunks(8).filter(|_| symmetries.len() > 1);
        Self { tables: chunks.map(make_table).collect() }
    }

    /// **Symmetric images have the same value,** so the key of a grid is its least image.
    #[inline]
    pub fn encode(&self, geometry: &Geometry<B>, node: &Node<B>) -> Key<B> {
        let extras = 2 * node.token as u8 + u8::from(node.has_pass);
        let sets = if !is_strip(geometry.shape) {
            let sets = encode_grid(geometry, node);
            let find_least = |table| {
                let [allow_s, allow_o] = sets.map(|set| get_images(table, set));
                allow_s.into_iter().zip(allow_o).min().expect("there are eight images")
            };
            self.tables.iter().map(find_least).min().map_or(sets, <[B; 2]>::from)
        } else if geometry.rules.wrap() {
            sort_rings(geometry.shape, node.gaps, node.lines.0[0])
        } else {
            sort_parts(node.gaps, node.lines.0[0])
        };
        Key { sets, extras }
    }

    /// A node with the key `key`.
    pub fn decode(geometry: &Geometry<B>, key: &Key<B>) -> Node<B> {
        let [first, second] = key.sets;
        let mut node = geometry.make_node(first, second);
        if is_strip(geometry.shape) {
            (node.gaps, node.lines) = (first, Lines([second, B::zero(), B::zero(), B::zero()]));
        }
        Node { token: (key.extras / 2).into(), has_pass: key.extras % 2 == 1, ..node }
    }
}

#[inline]
fn get_images<B: CellSet>(table: &ImageTable<B>, mut cells: B) -> [B; 8] {
    let (mut images, low_byte) = ([B::zero(); 8], B::from_index(8) - B::one());
    for byte_images in table.chunks_exact(256) {
        let entry = &byte_images[(cells & low_byte).to_usize().expect("a byte fits in usize")];
        images = std::array::from_fn(|slot| images[slot] | entry[slot]);
        cells = cells >> 8;
    }
    images
}

/// The cells that allow an S and those that allow an O, with all cells on no live line blocked.
#[inline]
fn encode_grid<B: CellSet>(geometry: &Geometry<B>, node: &Node<B>) -> [B; 2] {
    geometry.cells_requiring(node.lines).map(|cells| cells | node.gaps)
}

/// **The parts of a strip commute.** A maximal run of cells that are gaps or middles shares no gap
/// with any other, so its location and direction do not matter. Returns the gaps and the middles
/// with the runs in sorted order, one unused cell apart.
fn sort_parts<B: CellSet>(gaps: B, middles: B) -> [B; 2] {
    let bit_count = B::zero().count_zeros() as usize;
    let (mut runs, mut remaining) = (SmallVec::<[_; 16]>::new(), gaps | middles);
    while remaining.any() {
        let start = remaining.trailing_zeros() as usize;
        let length = (!(remaining >> start)).trailing_zeros() as usize;
        let mask = B::from_index(length) - B::one();
        let run = [gaps, middles].map(|set| set >> start & mask);
        runs.push((length, run.min(run.map(|set| set.reverse_bits() >> (bit_count - length)))));
        remaining = remaining ^ mask << start;
    }
    runs.sort_unstable();
    runs.into_iter().fold([B::zero(); 2], |sets, (length, run)| {
        [0, 1].map(|index| sets[index] << 1 << length | run[index])
    })
}

/// **The parts of a ring commute.** No run continues through a cell that is neither a gap nor a
/// middle, so a ring is rotated to start at one, and its runs are sorted. A ring with no such cell is
/// one run, in its least rotation. Of two rings, the lesser takes the higher bits.
fn sort_rings<B: CellSet>(shape: Shape, gaps: B, middles: B) -> [B; 2] {
    let (rows, cols) = (shape.rows(), shape.cols());
    let (ring_count, length) = if rows <= 2 { (rows, cols) } else { (cols, rows) };
    let mask = B::from_index(length) - B::one();
    let sort_ring = |ring: usize| {
        let sets = [gaps, middles].map(|set| set >> (ring * (length + 1)) & mask);
        let sort_from = |start: usize| {
            let [gaps, middles] = sets.map(|set| (set >> start | set << (length - start)) & mask);
            sort_parts(gaps, middles)
        };
        match (mask & !(sets[0] | sets[1])).indices().next() {
            Some(start) => sort_from(start),
            None => (0..length).map(sort_from).min().expect("a ring has a cell"),
        }
    };
    let mut rings: SmallVec<[_; 2]> = (0..ring_count).map(sort_ring).collect();
    rings.sort_unstable();
    rings.into_iter().fold([B::zero(); 2], |sets, ring| {
        [0, 1].map(|index| sets[index] << 1 << length | ring[index])
    })
}
