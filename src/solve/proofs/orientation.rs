//! Applies a stored proof to later positions on its grid, in any orientation.

use super::proof_cache::import_in_batches;
use crate::game::{Bitboard, GameSpec, Position, Rules, Square, Symmetry};
use crate::solve::{ProvenBounds, Solver};

/// Whether `later` is `earlier` with some cells filled or blocked.
pub(super) fn follows_from(later: &Position, earlier: &Position) -> bool {
    let (later_cells, earlier_cells) = (later.bitboards(), earlier.bitboards());
    later.shape() == earlier.shape()
        && (later_cells.s_or_empty & !earlier_cells.s_or_empty).is_empty()
        && (later_cells.o_or_empty & !earlier_cells.o_or_empty).is_empty()
}

/// The distinct images of `position` that follow from `root`, each with a symmetry that gives it.
pub(super) fn find_orientations(
    root: &Position,
    position: &Position,
    rules: Rules,
) -> Vec<(Symmetry, Position)> {
    let (shape, mut images) = (root.shape(), Vec::new());
    // A wrapped board has thousands of symmetries, and the first letters of `root` reject most.
    let filled_cells: Vec<_> =
        shape.cells().filter(|&it| root.square(it) != Square::Empty).collect();
    let follows_from_root = |inverse: Symmetry| {
        filled_cells.iter().all(|&cell| {
            [root.square(cell), Square::Blocked]
                .contains(&position.square(inverse.map_cell(shape, cell)))
        })
    };
    for symmetry in Symmetry::all(position.shape(), rules) {
        if symmetry.map_shape(position.shape()) == shape && follows_from_root(symmetry.inverse()) {
            let image = symmetry.map_position(position);
            if images.iter().all(|(_, other)| *other != image) {
                images.push((symmetry, image));
            }
        }
    }
    images
}

/// Of `entries` about positions below `root`, imports those that follow from an image of `spec`,
/// mapped to the orientation of `spec`. Returns their number.
pub(super) fn import_descendants(
    solver: &mut Solver,
    root: &Position,
    spec: &GameSpec,
    entries: impl Iterator<Item = ProvenBounds>,
) -> usize {
    let images = find_orientations(root, &spec.position, spec.rules);
    let map_entry = |entry: ProvenBounds| {
        let (symmetry, _) =
            images.iter().find(|(_, image)| follows_from(&entry.position, image))?;
        Some(ProvenBounds { position: symmetry.inverse().map_position(&entry.position), ..entry })
    };
    import_in_batches(solver, spec, entries.filter_map(map_entry))
}
