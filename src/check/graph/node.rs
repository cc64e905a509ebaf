//! Reduced positions, and the moves between them.

use std::ops::RangeInclusive;

use super::bounds::Structure;
use super::geometry::{CellSet, Geometry, Lines};
use crate::check::Claim;
use crate::game::{Letter, Position, Square, Variant};

/// A position reduced to what determines its value: the live lines, their gaps, at most one pass,
/// and at most one token.
#[derive(Clone, Copy)]
pub(super) struct Node<B> {
    pub gaps: B,
    pub lines: Lines<B>,
    /// Whether there is a move that only ends the turn.
    pub has_pass: bool,
    /// The points of the token, or 0. The mover may take it and move again, or decline it, which
    /// removes it and ends the turn.
    pub token: i32,
    /// The empty cells that were removed as passes. Only [`Geometry::to_position`] reads them.
    pub pass_cells: B,
    /// The cells that hold an S and an O. Only [`Geometry::to_position`] reads them.
    pub letters: [B; 2],
}

/// A move in a [`Node`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// Writes the letter in the gap with this index.
    Write(usize, Letter),
    Pass,
    TakeToken,
    DeclineToken,
}

/// A node, and how the value of the move that led to it depends on the node's own value `v`: it is
/// `offset + sign * v`.
pub(super) struct Child<B> {
    node: Node<B>,
    offset: i32,
    sign: i32,
    /// The range that holds `v`, whatever the players do.
    pub bounds: RangeInclusive<i32>,
    /// The parts of `node` that contain none of these cells are idle.
    anchors: B,
}

impl<B> Child<B> {
    /// The claim on the node that is equivalent to `claim` on the move.
    #[inline]
    pub fn translate(&self, claim: Claim) -> Claim {
        claim.substitute(self.offset, self.sign)
    }

    /// The value of the move if the node is worth `value`.
    pub const fn to_move_value(&self, value: i32) -> i32 {
        self.offset + self.sign * value
    }
}

impl<B: CellSet> Geometry<B> {
    /// Reduces `position`, as the child of a move that changes nothing.
    pub(super) fn make_root(&self, position: &Position) -> Child<B> {
        let [allow_s, allow_o] = Letter::BOTH.map(|it| self.find_cells_allowing(position, it));
        self.reduce(self.make_node(allow_s, allow_o), 0, 1)
    }

    /// The range that the lemmas give for the value of `position`.
    pub fn get_static_bounds(&self, position: &Position) -> RangeInclusive<i32> {
        let root = self.make_root(position);
        root.to_move_value(*root.bounds.start())..=root.to_move_value(*root.bounds.end())
    }

    /// The unreduced node in which these cells allow each letter.
    pub(super) fn make_node(&self, allow_s: B, allow_o: B) -> Node<B> {
        let (gaps, lines) = (allow_s & allow_o, self.find_live_lines(allow_s, allow_o));
        let letters = [allow_s ^ gaps, allow_o ^ gaps];
        Node { gaps, lines, has_pass: false, token: 0, pass_cells: B::zero(), letters }
    }

    /// A position with the value of `node` without its token.
    pub(super) fn to_position(&self, node: &Node<B>) -> Position {
        let pass = node.pass_cells.indices().next().filter(|_| node.has_pass);
        let empty = node.gaps | pass.map_or(B::zero(), B::from_index);
        Position::from_fn(self.shape, |cell| match self.get_index(cell) {
            index if empty.contains(index) => Square::Empty,
            index if node.letters[0].contains(index) => Square::Written(Letter::S),
            index if node.letters[1].contains(index) => Square::Written(Letter::O),
            _ => Square::Blocked,
        })
    }

    /// The actions that can be best, in two groups. A refutation is usually in the first.
    ///
    /// **With a token, only scoring moves and declining it can be best.** A token is worth at least
    /// half its points, and any other move leaves it to the opponent.
    #[inline]
    pub(super) fn list_actions(&self, node: &Node<B>) -> [ActionSet<B>; 2] {
        let multi_gap = self.lines_through_two(node.gaps);
        let scoring = self.cells_requiring(node.lines & !multi_gap).map(|cells| cells & node.gaps);
        let scoring_cells = scoring[0] | scoring[1];
        if node.token > 0 {
            let none = ActionSet { cells: [B::zero(); 2], others: &[] };
            let others = &[Action::TakeToken, Action::DeclineToken];
            return [ActionSet { cells: scoring, others }, none];
        }
        let pass: &[Action] = if node.has_pass { &[Action::Pass] } else { &[] };
        let (likely, first_pass, second_pass) = if !self.rules.variant().rewards_lines() {
            (scoring.map(|cells| node.gaps & !cells), pass, &[][..])
        } else if scoring_cells.any() {
            ([scoring_cells; 2], &[][..], pass)
        } else {
            let offering = self.cells_requiring(self.find_two_gap_lines(node));
            (offering.map(|cells| node.gaps & !cells), pass, &[][..])
        };
        let unlikely = likely.map(|cells| node.gaps & !cells);
        [
            ActionSet { cells: likely, others: first_pass },
            ActionSet { cells: unlikely, others: second_pass },
        ]
    }

    #[inline]
    pub(super) fn find_two_gap_lines(&self, node: &Node<B>) -> Lines<B> {
        let [first, middle, last] = self.lines_by_offset(node.gaps);
        node.lines & self.lines_through_two(node.gaps) & !(first & middle & last)
    }

    /// Plays `action`, which must be legal in `node`.
    #[inline]
    pub(super) fn make_child(&self, node: &Node<B>, action: Action) -> Child<B> {
        let mut next = *node;
        let points = match action {
            Action::Pass => {
                next.has_pass = false;
                0
            }
            Action::TakeToken => std::mem::take(&mut next.token),
            Action::DeclineToken => {
                next.token = 0;
                0
            }
            Action::Write(index, letter) => {
                let cell = B::from_index(index);
                let other = if letter == Letter::S { Letter::O } else { Letter::S };
                next.gaps = node.gaps & !cell;
                next.letters[letter as usize] = node.letters[letter as usize] | cell;
                let intact = node.lines & !self.lines_requiring(other, cell);
                next.lines = intact & self.lines_through(next.gaps);
                let completed = intact & !next.lines;
                if completed.middles().any() { completed.count() } else { 0 }
            }
        };
        let sign = if points > 0 && self.rules.bonus() { 1 } else { -1 };
        let game_over =
            |offset| Child { node: next, offset, sign, bounds: 0..=0, anchors: B::zero() };
        let offset = match self.rules.variant() {
            Variant::Simple if points > 0 => return game_over(1),
            Variant::Misere if points > 0 => return game_over(-1),
            Variant::Reverse => -points,
            _ => points,
        };
        self.reduce(next, offset, sign)
    }

    /// Applies the reductions that the bounds depend on, and computes the bounds.
    #[inline]
    pub(super) fn reduce(&self, mut node: Node<B>, mut offset: i32, sign: i32) -> Child<B> {
        let multi_gap = node.lines & self.lines_through_two(node.gaps);
        let one_gap = node.lines & !multi_gap;
        if one_gap.middles().any() {
            let loose = node.gaps & self.cells_on(one_gap) & !self.cells_on(multi_gap);
            match (self.rules.variant(), self.rules.bonus()) {
                (Variant::General, true) => offset += sign * self.bank_points(&mut node, loose),
                (Variant::General, false) => self.cancel_point_pairs(&mut node, loose),
                (Variant::Misere, _) => self.remove_barred_lines(&mut node, one_gap),
                (Variant::Simple | Variant::Reverse, _) => {}
            }
        }
        let (bounds, anchors) = Structure::new(self, &node, one_gap & node.lines).analyze();
        Child { node, offset, sign, bounds, anchors }
    }

    /// **Loose points** (General with the bonus). A cell is loose if it is the only gap of all its
    /// lines. Taking it changes nothing else and keeps the turn, so the only reason to leave it is
    /// to end the turn there later, with a letter that does not score. One such cell, the token,
    /// suffices, and the cheapest costs least. Returns the points of all the others.
    #[inline]
    fn bank_points(&self, node: &mut Node<B>, loose: B) -> i32 {
        let mut banked = 0;
        for cell in loose.indices().map(B::from_index) {
            let [by_s, by_o] =
                Letter::BOTH.map(|it| (node.lines & self.lines_requiring(it, cell)).count());
            let mut points = by_s.max(by_o);
            if by_s.min(by_o) == 0 && (node.token == 0 || points < node.token) {
                std::mem::swap(&mut node.token, &mut points);
            }
            banked += points;
            self.remove_cells(node, cell);
        }
        banked
    }

    /// **Loose points cancel in pairs** (General without the bonus). Of two loose cells on one line
    /// each, a player takes the second when the opponent fills the first, and loses nothing.
    #[inline]
    fn cancel_point_pairs(&self, node: &mut Node<B>, loose: B) {
        let [[by_s, twice_by_s], [by_o, twice_by_o]] = self.count_requirements(node.lines);
        let singles = loose & !(twice_by_s | twice_by_o | (by_s & by_o));
        // Which of an odd number would remain depends on the orientation, so all of them do.
        if singles.count() % 2 == 0 {
            self.remove_cells(node, singles);
        }
    }

    /// **Barred lines** (Misère). A letter that completes a line loses for as long as its cell is
    /// empty, so a line with more gaps that requires the same letter there is never completed.
    #[inline]
    fn remove_barred_lines(&self, node: &mut Node<B>, one_gap: Lines<B>) {
        let [by_s, by_o] = self.cells_requiring(one_gap).map(|cells| cells & node.gaps);
        let barred = self.lines_requiring(Letter::S, by_s) | self.lines_requiring(Letter::O, by_o);
        node.lines = one_gap | (node.lines & !barred);
    }

    #[inline]
    fn remove_cells(&self, node: &mut Node<B>, cells: B) {
        node.gaps = node.gaps & !cells;
        node.lines = node.lines & !self.lines_through(cells);
    }

    /// The node of `child`, with its idle parts and its cells on no live line turned into passes.
    ///
    /// **Passes cancel in pairs.** A player answers a pass with the other pass.
    #[inline]
    pub(super) fn finish_node(&self, child: &Child<B>) -> Node<B> {
        let (node, mut gaps) = (child.node, child.anchors);
        let lines = loop {
            let lines = node.lines & self.lines_through(gaps);
            let connected = node.gaps & self.cells_on(lines);
            if connected == gaps {
                break lines;
            }
            gaps = connected;
        };
        // The key of a grid cannot omit a barred line, so restore those that its cells still form.
        let lines = if self.rules.variant() == Variant::Misere {
            let [ends, middles] = self.cells_requiring(lines);
            self.find_live_lines(ends | gaps, middles | gaps)
        } else {
            lines
        };
        let passes = node.gaps & !gaps;
        let has_pass = node.has_pass ^ (passes.count() % 2 == 1);
        Node { gaps, lines, has_pass, pass_cells: node.pass_cells | passes, ..node }
    }
}

/// The cells in which to write an S and an O, and the actions that write nothing.
#[derive(Clone, Copy)]
pub(super) struct ActionSet<B> {
    cells: [B; 2],
    others: &'static [Action],
}

impl<B: CellSet> ActionSet<B> {
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Action> {
        let write = |cells: B, letter| cells.indices().map(move |it| Action::Write(it, letter));
        let writes = write(self.cells[1], Letter::O).chain(write(self.cells[0], Letter::S));
        writes.chain(self.others.iter().copied())
    }
}
