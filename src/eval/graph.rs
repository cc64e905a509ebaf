//! The network's input. It has no geometry, so one network serves every grid and layout.

use std::hint::select_unpredictable;

use crate::game::Letter;

/// How the cell that receives a message shares a live line with the cell that sends it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// An end hears from the middle, on a line with two gaps.
    TwoGapsEndFromMiddle,
    /// The middle hears from an end, on a line with two gaps.
    TwoGapsMiddleFromEnd,
    /// An end hears from the other end, on a line with two gaps.
    TwoGapsEndFromEnd,
    /// An end hears from the middle, on an empty line.
    ThreeGapsEndFromMiddle,
    /// The middle hears from an end, on an empty line.
    ThreeGapsMiddleFromEnd,
    /// An end hears from the other end, on an empty line.
    ThreeGapsEndFromEnd,
    /// A loop: an S in the cell completes the line.
    ScoresWithS,
    /// A loop: an O in the cell completes the line.
    ScoresWithO,
}

impl Relation {
    /// The number of relations.
    pub const COUNT: usize = 8;
}

/// A directed edge between two vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The vertex that receives the message.
    pub receiver: usize,
    /// The vertex that sends it.
    pub sender: usize,
    /// Selects the weights.
    pub relation: Relation,
}

/// The vertices of a line with two gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TwoGapLine {
    /// A gap that requires an S.
    pub end: u16,
    /// The other gap.
    pub other: u16,
    /// The letter that the other gap requires.
    pub other_letter: Letter,
}

impl TwoGapLine {
    /// The line with these `vertices`, of which the two that `is_gap` marks are valid.
    #[inline(always)]
    pub fn new([first, middle, last]: [u16; 3], is_gap: [bool; 3]) -> Self {
        let end = select_unpredictable(is_gap[0], first, last);
        let (other, other_letter) =
            select_unpredictable(is_gap[1], (middle, Letter::O), (last, Letter::S));
        Self { end, other, other_letter }
    }
}

/// A position as a graph whose vertices are its live empty cells.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Graph {
    /// Eight pattern flags for each vertex, which select its embedding.
    pub vertices: Vec<u8>,
    /// The first, middle and last vertex of each empty line.
    pub three_gap_lines: Vec<[u16; 3]>,
    /// The live lines with two gaps.
    pub two_gap_lines: Vec<TwoGapLine>,
    /// The vertex and the letter that complete each line with one gap.
    pub one_gap_lines: Vec<(u16, Letter)>,
    /// Features of the whole position and the target, each below [`Graph::GLOBAL_FEATURE_RANGE`].
    pub globals: [u8; Self::GLOBAL_FEATURE_COUNT],
}

impl Graph {
    /// The number of global features.
    pub const GLOBAL_FEATURE_COUNT: usize = 7;
    /// The number of values that a global feature can take.
    pub const GLOBAL_FEATURE_RANGE: usize = 32;

    /// Removes all vertices and lines.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.vertices.clear();
        self.three_gap_lines.clear();
        self.two_gap_lines.clear();
        self.one_gap_lines.clear();
    }

    /// Visits an edge for each ordered pair of gaps of each line, and a loop for each single gap.
    ///
    /// The edges into one vertex of a line are consecutive, so an inlined `visit` loads and stores
    /// that vertex once.
    #[inline(always)]
    pub fn for_each_edge(&self, mut visit: impl FnMut(Edge)) {
        use Relation::*;
        let connect = |receiver: u16, sender: u16, relation| Edge {
            receiver: receiver.into(),
            sender: sender.into(),
            relation,
        };
        for &[first, middle, last] in &self.three_gap_lines {
            visit(connect(first, middle, ThreeGapsEndFromMiddle));
            visit(connect(first, last, ThreeGapsEndFromEnd));
            visit(connect(middle, first, ThreeGapsMiddleFromEnd));
            visit(connect(middle, last, ThreeGapsMiddleFromEnd));
            visit(connect(last, middle, ThreeGapsEndFromMiddle));
            visit(connect(last, first, ThreeGapsEndFromEnd));
        }
        for &TwoGapLine { end, other, other_letter } in &self.two_gap_lines {
            let (inward, outward) = select_unpredictable(
                other_letter == Letter::O,
                (TwoGapsEndFromMiddle, TwoGapsMiddleFromEnd),
                (TwoGapsEndFromEnd, TwoGapsEndFromEnd),
            );
            visit(connect(end, other, inward));
            visit(connect(other, end, outward));
        }
        for &(gap, letter) in &self.one_gap_lines {
            visit(connect(gap, gap, if letter == Letter::S { ScoresWithS } else { ScoresWithO }));
        }
    }
}
