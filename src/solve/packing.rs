//! Packs the live cells of a large board into few bits, as a flat board with shorter rows.

use super::layout::MAX_TWO_WORD_BITS;
use crate::game::{Cell, Shape, get_directions};

/// Cells that are joined by lines: the index of each, and its row and column on the plane.
type Group = Vec<(usize, (isize, isize))>;

/// The row length that packs the cells of `lines` most tightly, and each cell's index and bit.
/// Cells that are joined by lines keep their offsets relative to each other; the rest move freely.
pub fn pack_lines(
    shape: Shape,
    lines: impl Iterator<Item = (usize, [Cell; 3])>,
) -> Option<(usize, Vec<(usize, usize)>)> {
    let mut groups = unroll_groups(shape, lines)?;
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let packings = (2..=shape.cols().max(2) as isize)
        .filter_map(|stride| Some((place_first_fit(&groups, stride)?, stride)));
    let ((_, shifts), stride) = packings.min_by_key(|&((used, _), _)| used)?;
    let mut cell_to_bit = Vec::new();
    for (group, shift) in groups.iter().zip(shifts) {
        let get_bit = |(row, col)| (row * stride + col + shift) as usize;
        cell_to_bit.extend(group.iter().map(|&(index, point)| (index, get_bit(point))));
    }
    cell_to_bit.sort_unstable();
    Some((stride as usize, cell_to_bit))
}

/// The groups of the cells of `lines`, laid on the plane so that no line crosses an edge. Returns
/// `None` if a group reaches all the way round a wrapped board, where no such layout exists.
fn unroll_groups(
    shape: Shape,
    lines: impl Iterator<Item = (usize, [Cell; 3])>,
) -> Option<Vec<Group>> {
    let to_indices = |(direction, cells): (usize, [Cell; 3])| {
        (direction, cells.map(|it| shape.cell_to_index(it)))
    };
    let mut lines: Vec<_> = lines.map(to_indices).collect();
    let (mut points, mut groups) = (vec![None; shape.area()], Vec::new());
    while let Some(seed) = lines.iter().flat_map(|&(_, cells)| cells).min() {
        points[seed] = Some((0, 0));
        let (mut group, mut previous_count) = (vec![(seed, (0, 0))], 0);
        while previous_count != lines.len() {
            previous_count = lines.len();
            for line in (0..lines.len()).rev() {
                let (direction, cells) = lines[line];
                let known = (0..).zip(cells).find_map(|(offset, it)| Some((offset, points[it]?)));
                let Some((known_offset, (row, col))) = known else { continue };
                let (down, right) = get_directions(true)[direction];
                for (offset, index) in (-known_offset..).zip(cells) {
                    let point = (row + offset * down.cast_signed(), col + offset * right);
                    match points[index].replace(point) {
                        None => group.push((index, point)),
                        Some(earlier) if earlier != point => return None,
                        Some(_) => {}
                    }
                }
                lines.swap_remove(line);
            }
        }
        groups.push(group);
    }
    Some(groups)
}

/// Slides each group to the lowest bits that are free. Gives the bits used and each group's shift.
fn place_first_fit(groups: &[Group], stride: isize) -> Option<(u128, Vec<isize>)> {
    let (mut used, mut shifts) = (0u128, Vec::new());
    for group in groups {
        let bits = group.iter().map(|&(_, (row, col))| row * stride + col);
        let (low, high) = (bits.clone().min()?, bits.clone().max()?);
        let max_offset = MAX_TWO_WORD_BITS.checked_sub(high.abs_diff(low) + 1)?;
        let pattern = bits.fold(0u128, |pattern, bit| pattern | 1 << (bit - low));
        if pattern.count_ones() as usize != group.len() {
            return None;
        }
        let offset = (0..=max_offset).find(|&offset| used & pattern << offset == 0)?;
        used |= pattern << offset;
        shifts.push(offset as isize - low);
    }
    Some((used, shifts))
}
