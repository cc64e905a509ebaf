//! The straight strokes that show a line, which may cross the edges of a wrapped board.

use crate::game::Cell;

/// A row and a column, which may lie off the grid.
pub(crate) type Point = [isize; 2];

/// The first and last point of each stroke of the line through `cells`. A line that crosses an edge
/// has a stroke on each side of it, and the caller clips them to the grid.
pub(crate) fn list_strokes(cells: [Cell; 3]) -> Vec<[Point; 2]> {
    let points = cells.map(|Cell { row, col }| [row.cast_signed(), col.cast_signed()]);
    let step = [0, 1].map(|axis| match points[1][axis] - points[0][axis] {
        difference @ -1..=1 => difference,
        across_edge => -across_edge.signum(),
    });
    let make_stroke = |(offset, point): (isize, Point)| {
        [-offset, 2 - offset].map(|distance| [0, 1].map(|axis| point[axis] + distance * step[axis]))
    };
    let mut strokes: Vec<_> = (0..).zip(points).map(make_stroke).collect();
    strokes.dedup();
    strokes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_a_stroke_on_each_side_of_an_edge() {
        let get_strokes =
            |cells: [(_, _); 3]| list_strokes(cells.map(|(row, col)| Cell { row, col }));
        assert_eq!(get_strokes([(0, 2), (1, 1), (2, 0)]), [[[0, 2], [2, 0]]]);
        assert_eq!(get_strokes([(0, 2), (0, 0), (0, 1)]), [[[0, 2], [0, 4]], [[0, -1], [0, 1]]]);
        let expected = [[[3, 1], [5, -1]], [[-1, 1], [1, -1]], [[-1, 5], [1, 3]]];
        assert_eq!(get_strokes([(3, 1), (0, 0), (1, 3)]), expected);
    }
}
