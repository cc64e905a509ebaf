//! Table keys of wrapped boards that fit in one word, where the translations are symmetries too.

use std::hint::select_unpredictable;

use fearless_simd::Level;

use super::key::{ImageTable, reverse_run, sort_runs};
use crate::game::{Bitboard, Cell, Rules, Shape, Symmetry};

/// A board with fewer empty cells is its own key: it is cheaper to search again than to translate.
const MIN_TRANSLATED_CELLS: u32 = 10;

/// **Translated images have the same value.** A torus has up to eight symmetries for each cell,
/// which are too many to compare. But each maps a cell to one with the same content and like
/// surroundings. Those leave one or a few cells, the *anchors*, and only the images that have an
/// anchor in the first cell are compared.
pub struct TorusImages {
    shape: Shape,
    /// The images under the symmetries that fix the first cell.
    reflections: ImageTable,
    cells: Vec<TorusCell>,
}

struct TorusCell {
    col: u32,
    /// The index of the first cell of its row.
    row_start: u32,
    /// The cells that do not pass the left edge when its column is translated there, in their new
    /// positions.
    unwrapped: u64,
    /// The cells in its own row or column.
    cross: u64,
    /// The cells at most one step away.
    neighbours: u64,
}

impl TorusImages {
    /// The images of `shape`, laid out row by row and followed by the pass cell.
    pub fn new(shape: Shape, rules: Rules, simd_level: Level) -> Self {
        let (rows, cols, origin) = (shape.rows(), shape.cols(), Cell { row: 0, col: 0 });
        let reflections =
            Symmetry::of_shape(shape, rules).filter(|it| it.map_cell(shape, origin) == origin);
        let select = |predicate: &dyn Fn(Cell) -> bool| {
            u64::from_indices(
                shape.cells().filter(|&it| predicate(it)).map(|it| shape.cell_to_index(it)),
            )
        };
        let is_near = |a: usize, b: usize, length: usize| (a + length + 1 - b) % length <= 2;
        let describe_cell = |Cell { row, col }| TorusCell {
            col: col as u32,
            row_start: (row * cols) as u32,
            unwrapped: select(&|it| it.col < cols - col),
            cross: select(&|it| it.row == row || it.col == col),
            neighbours: select(&|it| is_near(it.row, row, rows) && is_near(it.col, col, cols)),
        };
        let cells = shape.cells().map(describe_cell).collect();
        Self { shape, reflections: ImageTable::new(shape, reflections, simd_level), cells }
    }

    #[inline(always)]
    pub fn find_least_image(&self, planes: [u64; 2]) -> [u64; 2] {
        let (cols, area) = (self.shape.cols() as u32, self.shape.area() as u32);
        let grid = (1 << area) - 1;
        let (pass, s, o) = (planes[0] & !grid, planes[0] & grid, planes[1] & grid);
        if (s & o).count_ones() < MIN_TRANSLATED_CELLS {
            return planes;
        }
        let mut least = [u64::MAX; 2];
        for anchor in self.find_anchors(s, o, grid).indices() {
            let TorusCell { col, row_start, unwrapped, .. } = self.cells[anchor];
            let translate = |cells: u64| {
                let cells =
                    (cells >> col & unwrapped) | (cells << (cols - col) & grid & !unwrapped);
                cells >> row_start | (cells << (area - row_start) & grid) | pass
            };
            let image = self.reflections.find_least_image([translate(s), translate(o)]);
            if (image[0], image[1]) < (least[0], least[1]) {
                least = image;
            }
        }
        least
    }

    /// Of the cells with the rarest content, those with the greatest signature of their surroundings.
    #[inline(always)]
    fn find_anchors(&self, s_or_empty: u64, o_or_empty: u64, grid: u64) -> u64 {
        let empty = s_or_empty & o_or_empty;
        let mut rarest = empty;
        for cells in [s_or_empty ^ empty, o_or_empty ^ empty, grid & !(s_or_empty | o_or_empty)] {
            let is_rarer = (cells != 0) & (cells.count_ones() < rarest.count_ones());
            rarest = select_unpredictable(is_rarer, cells, rarest);
        }
        let (mut anchors, mut max_signature) = (0, 0);
        for index in rarest.indices() {
            let TorusCell { cross, neighbours, .. } = self.cells[index];
            let signature = (empty & neighbours).count_ones() << 16
                | (empty & cross).count_ones() << 8
                | (s_or_empty & neighbours).count_ones();
            anchors = select_unpredictable(signature > max_signature, 0, anchors)
                | u64::from(signature >= max_signature) << index;
            max_signature = max_signature.max(signature);
        }
        anchors
    }
}

/// **Parts of rings commute.** Each row of `shape` is a ring. A cell that is neither empty nor the
/// middle of a live line is no gap, so a ring that is cut there has the lines and gaps of a strip.
///
/// A ring with no such cell is cut where that gives the least run. The run is as long as the ring,
/// which no other can be, so the key tells them apart. The pass takes the last bit.
#[inline(always)]
pub fn sort_ring_parts(planes: [u64; 2], shape: Shape) -> [u64; 2] {
    let length = shape.cols() as u32;
    let ring = (1 << length) - 1;
    let rotate = |cells: u64, by: u32| (cells >> by | cells << (length - by)) & ring;
    let (mut all_empty, mut all_middles) = (0, 0);
    for row in 0..shape.rows() as u32 {
        let (s, o) = (planes[0] >> (row * length) & ring, planes[1] >> (row * length) & ring);
        let (empty, middles) = (s & o, rotate(s, 1) & o & rotate(s, length - 1));
        let cut_at = |index| (rotate(empty, index), rotate(middles, index));
        let get_lesser_run = |&index: &u32| cut_at(index).min(reverse_run(cut_at(index), length));
        let (empty, middles) = cut_at(match o == ring {
            true => (0..length).min_by_key(get_lesser_run).unwrap_or(0),
            false => o.trailing_ones(),
        });
        all_empty |= empty << (row * (length + 1));
        all_middles |= middles << (row * (length + 1));
    }
    let [empty, middles] = sort_runs(all_empty, all_middles);
    [empty | (planes[0] >> shape.area()) << 63, middles]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Position;

    fn get_planes(position: &Position) -> [u64; 2] {
        let board = position.board();
        [board.s_or_empty, board.o_or_empty]
    }

    #[test]
    fn all_images_of_a_torus_have_one_key_which_is_one_of_them() {
        let rules = Rules::default().with_wrap(true);
        for board in ["S..../..O../.S..#", "S.../.S../..O./....", "7x9", "S...../..S.../....S."] {
            let position: Position = board.parse().unwrap();
            let table = TorusImages::new(position.shape(), rules, Level::new());
            let symmetries = Symmetry::of_shape(position.shape(), rules);
            let images: Vec<_> =
                symmetries.map(|it| get_planes(&it.map_position(&position))).collect();
            let key = table.find_least_image(images[0]);
            assert!(images.contains(&key), "{board}");
            assert!(images.iter().all(|&image| table.find_least_image(image) == key), "{board}");
        }
    }

    #[test]
    fn rings_have_one_key_if_they_have_the_same_parts() {
        let get_key = |board: &str| {
            let position: Position = board.parse().unwrap();
            sort_ring_parts(get_planes(&position), position.shape())
        };
        assert_eq!(get_key("S..S.../...#..."), get_key("......#/.S...S."));
        assert_eq!(get_key("O.O...O....."), get_key(".O...O.O...."));
        assert_ne!(get_key("......"), get_key(".....S"));
        assert_ne!(get_key("O.O....."), get_key("O..O...."));
    }
}
