//! Three of the four reductions of version 1. They are part of its format, and never change.
//!
//! The fourth, symmetry, is in [`memo`](super::memo). The tests compare all of them with the
//! exhaustive solver.

use std::ops::RangeInclusive;

use crate::check::reference_rules::{Line, ReferenceRules, SOS};
use crate::game::{Letter, Square, Variant};

/// A position reduced to the cells on its live lines.
pub(crate) struct Node {
    /// Cells on no live line are blocked, but for one empty cell if their number was odd.
    pub squares: Vec<Square>,
    /// The lines that can still become SOS.
    pub lines: Vec<Line>,
    /// Whether such an empty cell is left, where either letter is a pass.
    pub has_pass: bool,
    /// The range that holds the value, whatever the players do.
    pub bounds: RangeInclusive<i32>,
    /// Points that the mover has taken on the way to this node. They are not part of `bounds`.
    pub banked: i32,
    cells: Vec<CellInfo>,
    token: Option<usize>,
}

/// The relation of one cell to the live lines.
#[derive(Clone, Copy, Default)]
struct CellInfo {
    is_live: bool,
    /// It lies on a line that lacks two or three letters.
    on_multi_gap_line: bool,
    /// The lines that S and O would complete.
    points: [u8; 2],
}

impl CellInfo {
    fn max_points(self) -> i32 {
        self.points[0].max(self.points[1]).into()
    }
}

impl Node {
    /// Reduces the position with these `squares`, whose live lines are all among `lines`.
    pub fn new(game: &ReferenceRules, mut squares: Vec<Square>, lines: &[Line]) -> Self {
        let (mut lines, mut cells) = find_live_lines(&squares, lines);
        let (mut banked, mut token) = (0, None);
        if has_loose_points(game) {
            (banked, token) = bank_loose_points(&mut squares, &cells);
            if banked > 0 {
                (lines, cells) = find_live_lines(&squares, &lines);
            }
        }
        let has_pass = block_dead_cells(&mut squares, &cells);
        let mut node = Self { squares, lines, has_pass, bounds: 0..=0, banked, cells, token };
        node.bounds = node.compute_bounds(game);
        node
    }

    /// The moves that need trying. While there is a token, those are the moves that score and the
    /// one that declines the token.
    pub fn list_moves(&self) -> impl Iterator<Item = (usize, Letter)> {
        let empty = (0..self.squares.len()).filter(|&cell| self.squares[cell] == Square::Empty);
        empty.flat_map(|cell| [(cell, Letter::S), (cell, Letter::O)]).filter(|&(cell, letter)| {
            self.token.is_none_or(|token| token == cell)
                || self.cells[cell].points[letter as usize] > 0
        })
    }

    /// The cells on live lines.
    pub fn live_cells(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|&cell| self.cells[cell].is_live)
    }

    fn compute_bounds(&self, game: &ReferenceRules) -> RangeInclusive<i32> {
        let lines = self.lines.len() as i32;
        let on_offer: i32 = self.cells.iter().map(|info| info.max_points()).sum();
        // A token of k points is worth half of them: one of k + V and -V is at least k/2.
        let min_value = self.token.map_or(-lines, |token| (self.cells[token].max_points() + 1) / 2);
        match game.rules.variant() {
            Variant::Simple if on_offer > 0 => 1..=1,
            Variant::Simple if !self.has_core() => 0..=0,
            Variant::Simple | Variant::Misere => -lines.min(1)..=lines.min(1),
            _ if !has_loose_points(game) || self.has_core() => min_value..=lines,
            _ if on_offer == 0 => 0..=0,
            _ => on_offer..=lines,
        }
    }

    /// The core is the largest set of empty cells in which each is an end of one live line and the
    /// middle of another, and both lines hold a second cell of the set. Only such cells can be left
    /// with no safe letter, so without a core nobody is ever forced to give a point away.
    fn has_core(&self) -> bool {
        let mut kept: Vec<_> = self.squares.iter().map(|&square| square == Square::Empty).collect();
        let mut held = vec![[false; 2]; kept.len()];
        loop {
            for line in &self.lines {
                if line.iter().filter(|&&cell| kept[cell]).count() >= 2 {
                    for (&cell, letter) in line.iter().zip(SOS) {
                        held[cell][letter as usize] = true;
                    }
                }
            }
            let (mut any, mut changed) = (false, false);
            for (kept, held) in kept.iter_mut().zip(&mut held) {
                let stays = *kept & (std::mem::take(held) == [true; 2]);
                (any, changed, *kept) = (any | stays, changed | (stays != *kept), stays);
            }
            if !any || !changed {
                return any;
            }
        }
    }
}

/// Loose points, and the core's bound on the score, need General rules with the bonus move.
fn has_loose_points(game: &ReferenceRules) -> bool {
    game.rules.variant() == Variant::General && game.rules.bonus()
}

/// Those of `lines` that have an empty cell and no wrong one, and their relation to each cell.
fn find_live_lines(squares: &[Square], lines: &[Line]) -> (Vec<Line>, Vec<CellInfo>) {
    let mut live = Vec::with_capacity(lines.len());
    let mut cells = vec![CellInfo::default(); squares.len()];
    for &line in lines {
        let count =
            |expected: [Square; 3]| (0..3).filter(|&i| squares[line[i]] == expected[i]).count();
        let gaps = count([Square::Empty; 3]);
        if gaps > 0 && gaps + count(SOS.map(Square::Written)) == 3 {
            live.push(line);
            for (cell, letter) in line.into_iter().zip(SOS) {
                let info = &mut cells[cell];
                info.is_live = true;
                info.on_multi_gap_line |= gaps > 1;
                info.points[letter as usize] +=
                    u8::from(gaps == 1 && squares[cell] == Square::Empty);
            }
        }
    }
    (live, cells)
}

/// A cell is loose if its live lines all need only that cell. If just one letter scores there, the
/// other is a pass, and the cell is a token. The mover takes every loose cell but the cheapest token.
/// Returns the points taken, and that token.
fn bank_loose_points(squares: &mut [Square], cells: &[CellInfo]) -> (i32, Option<usize>) {
    let loose = || {
        (0..cells.len())
            .filter(|&cell| cells[cell].max_points() > 0 && !cells[cell].on_multi_gap_line)
    };
    let tokens = loose().filter(|&cell| cells[cell].points.contains(&0));
    let token = tokens.min_by_key(|&cell| cells[cell].max_points());
    let mut banked = 0;
    for cell in loose().filter(|&cell| Some(cell) != token) {
        banked += cells[cell].max_points();
        squares[cell] = Square::Blocked;
    }
    (banked, token)
}

/// An empty cell on no live line is a pass, and a pass can be answered with a pass, so they cancel
/// in pairs. Blocks every cell on no live line, except the last pass of an odd number.
/// Returns whether there is one.
fn block_dead_cells(squares: &mut [Square], cells: &[CellInfo]) -> bool {
    let mut pass = None;
    for cell in (0..cells.len()).filter(|&cell| !cells[cell].is_live) {
        if std::mem::replace(&mut squares[cell], Square::Blocked) == Square::Empty {
            pass = if pass.is_some() { None } else { Some(cell) };
        }
    }
    pass.inspect(|&cell| squares[cell] = Square::Empty).is_some()
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::super::memo::Memo;
    use super::*;
    use crate::check::Exhaustive;
    use crate::check::reference_rules::to_squares;
    use crate::game::{Position, Rules};

    /// By induction on the empty cells, the reductions are right on a board if in each of its
    /// positions the bounds hold, the listed moves reach the value, and equal keys mean equal values.
    fn assert_reductions_hold(board: &str, rules: Rules) {
        let root: Position = board.parse().unwrap();
        let (table, game) =
            (Exhaustive::new(&root, rules).unwrap(), ReferenceRules::new(root.shape(), rules));
        let memo = Memo::new(root.shape(), rules, &game.lines, u64::MAX);
        let mut values = HashMap::new();
        for (position, value) in table.iter().rev() {
            let node = Node::new(&game, to_squares(&position), &game.lines);
            let value = value - node.banked;
            assert!(node.bounds.contains(&value), "{position} under {rules}");
            if let Some(same) = values.insert(memo.make_key(&node), value) {
                assert_eq!(same, value, "{position} under {rules}");
            } else if node.token.is_some() {
                let get_value = |(cell, letter)| {
                    let mut squares = node.squares.clone();
                    squares[cell] = Square::Written(letter);
                    let next = Node::new(&game, squares, &node.lines);
                    let rest = next.banked + values[&memo.make_key(&next)];
                    game.get_move_value(game.count_points(&node.squares, cell, letter), rest)
                };
                assert_eq!(
                    node.list_moves().map(get_value).max(),
                    Some(value),
                    "{position} under {rules}"
                );
            }
        }
    }

    #[test]
    fn reductions_hold_on_every_position_of_small_boards() {
        for rules in Rules::ALL {
            assert_reductions_hold("3x3", rules);
            assert_reductions_hold("1x9", rules);
            assert_reductions_hold("S..S/.O../.#../S..O", rules.with_diagonals(false));
        }
        assert_reductions_hold("S..S/.O../..../S..O", Rules::default());
    }

    #[test]
    #[ignore = "takes minutes; run it in release mode"]
    fn reductions_hold_on_every_position_of_4x4_and_3x5() {
        for variant in [Variant::General, Variant::Simple] {
            assert_reductions_hold("3x5", Rules::new(variant));
            assert_reductions_hold("4x4", Rules::new(variant));
        }
    }
}
