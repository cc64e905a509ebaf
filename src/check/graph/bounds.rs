//! The bounds that the checker accepts without proof, and the parts that it treats as passes.
//!
//! `docs/checking.md` lists these lemmas. The tests of [`graph`](super) compare them with the
//! exhaustive solver.

use std::ops::RangeInclusive;

use super::geometry::{CellSet, Geometry, Lines};
use super::node::Node;
use crate::game::{Letter, Variant};

/// The bounds of a node, and its *anchors*: a part that contains no anchor is idle, which means that
/// each of its gaps is equivalent to a pass.
type Analysis<B> = (RangeInclusive<i32>, B);

/// The gaps that can be left when no harmless move remains, and the lines that cause that.
struct Core<B> {
    cells: B,
    lines: Lines<B>,
    /// The cells that are the middle of one of `lines` and an end of one in another direction.
    crossings: B,
}

/// A node, with the sets that all lemmas use.
pub(super) struct Structure<'a, B> {
    geometry: &'a Geometry<B>,
    node: &'a Node<B>,
    one_gap: Lines<B>,
    /// The gaps in which some letter completes a line.
    scoring: B,
}

impl<'a, B: CellSet> Structure<'a, B> {
    #[inline]
    pub fn new(geometry: &'a Geometry<B>, node: &'a Node<B>, one_gap: Lines<B>) -> Self {
        Self { geometry, node, one_gap, scoring: node.gaps & geometry.cells_on(one_gap) }
    }

    #[inline]
    pub fn analyze(&self) -> Analysis<B> {
        match (self.geometry.rules.variant(), self.geometry.rules.bonus()) {
            (Variant::General, true) => self.analyze_general(),
            (Variant::General, false) => self.analyze_general_without_bonus(),
            (Variant::Simple, _) => self.analyze_simple(),
            (Variant::Reverse, bonus) => self.analyze_reverse(bonus),
            (Variant::Misere, _) => self.analyze_misere(),
        }
    }

    /// 1 if the number of empty cells outside `excluded` is odd, and else 0.
    #[inline]
    fn get_parity(&self, excluded: B) -> i32 {
        ((self.node.gaps & !excluded).count() + i32::from(self.node.has_pass)) % 2
    }

    /// The gaps in which one of `lines` requires an S and another an O.
    #[inline]
    fn find_contested(&self, lines: Lines<B>) -> B {
        let [ends, middles] = self.geometry.cells_requiring(lines);
        self.node.gaps & ends & middles
    }

    /// The cells that are the middle of one of `lines` and an end of one in another direction, and
    /// those that are the middle of one and an end of the next in the same direction.
    #[inline]
    fn find_crossings_and_overlaps(&self, lines: Lines<B>) -> (B, B) {
        let [first, last] = self.geometry.ends_by_direction(lines);
        let ends = (first | last).0;
        let in_other_direction = |it: usize| ends[it ^ 1] | ends[it ^ 2] | ends[it ^ 3];
        let crossings = lines & Lines(std::array::from_fn(in_other_direction));
        (crossings.middles(), (lines & Lines(ends)).middles())
    }

    /// **The core** (General and Simple). On a quiet board with no safe move, each gap is the middle
    /// of a two-gap line and an end of another, and those lines cross or overlap as in `S..S`. The
    /// greatest set of gaps that could all be in that state contains every such final set.
    #[inline]
    fn find_poison_core(&self) -> Core<B> {
        let mut cells = self.find_contested(self.node.lines) & !self.scoring;
        loop {
            let lines = self.node.lines & self.geometry.lines_through_two(cells);
            let (crossings, _) = self.find_crossings_and_overlaps(lines);
            let (_, overlaps) = self.find_crossings_and_overlaps(lines & Lines([cells; 4]));
            let core =
                Core { cells: cells & (crossings | overlaps), lines, crossings: cells & crossings };
            if core.cells == cells {
                return core;
            }
            cells = core.cells;
        }
    }

    /// **The core bounds the loss.** A player who takes every point and otherwise plays safe
    /// concedes nothing until only core cells are empty, and then only core lines. Either letter in
    /// a core cell blocks one of those, and one line accounts for at most three cells.
    ///
    /// **Traps cost one point.** A core without crossings leaves disjoint traps, which have an even
    /// number of cells and cost the player who opens the first one point in total.
    ///
    /// **A token of k points** gives `k + rest` or `-rest`, so at least k/2.
    ///
    /// **Idle:** a quiet part in which no gap is contested. The letter that no line requires is a
    /// pass there, and points that the opponent offers are taken in pairs and the last one blocked.
    #[inline]
    fn analyze_general(&self) -> Analysis<B> {
        let core = self.find_poison_core();
        let has_only_traps = core.cells.any() && !core.crossings.any();
        let max_loss = || core.lines.count() - (core.cells.count() + 2) / 3;
        let (lower, upper) = if self.scoring.any() {
            let [[_, by_s], [_, by_o]] = self.geometry.count_requirements(self.one_gap);
            let points = self.scoring.count() + (self.scoring & (by_s | by_o)).count();
            let loss = if has_only_traps { 1 - self.get_parity(self.scoring) } else { max_loss() };
            (points - loss, self.node.lines.count())
        } else if has_only_traps {
            let parity = self.get_parity(B::zero());
            (parity - 1, parity)
        } else {
            let loss = max_loss();
            (-loss, loss)
        };
        let bounds = match self.node.token {
            0 => lower..=upper,
            token => (token + lower).max(-upper).max((token + 1) / 2)..=(token + upper).max(-lower),
        };
        (bounds, self.find_contested(self.node.lines) | self.scoring)
    }

    /// **Parity** (Simple). With no core there is always a safe move. If the lines inside the core
    /// already poison all of it, exactly the other cells get filled, and their number decides. With
    /// only traps an even number of cells is left, so the player who faces odd numbers cannot lose,
    /// and wins once a trap is set.
    ///
    /// **Idle:** a quiet part with no core, since an unsafe move there loses.
    #[inline]
    fn analyze_simple(&self) -> Analysis<B> {
        if self.scoring.any() {
            return (1..=1, self.node.gaps);
        }
        let (core, two_gap) =
            (self.find_poison_core(), self.geometry.find_two_gap_lines(self.node));
        let bounds = if !core.cells.any() {
            0..=0
        } else if !(core.cells & !self.find_contested(core.lines & two_gap)).any() {
            self.decide_by_parity(core.cells)
        } else if core.crossings.any() {
            -1..=1
        } else if self.find_crossings_and_overlaps(two_gap).1.any() {
            self.decide_by_parity(B::zero())
        } else {
            self.get_parity(B::zero()) - 1..=self.get_parity(B::zero())
        };
        (bounds, core.cells)
    }

    /// The value if every cell outside `unfilled` gets filled, and whoever is then to move loses.
    #[inline]
    fn decide_by_parity(&self, unfilled: B) -> RangeInclusive<i32> {
        let value = 2 * self.get_parity(unfilled) - 1;
        value..=value
    }

    /// **Cycles and the core bound the loss** (General without the bonus). For a player who scores
    /// when possible and otherwise plays safe, the lead minus the [cycles](Self::find_cycles) does
    /// not fall from one turn to the next, except by 1 after a forced offer. A forced offer consumes
    /// two core cells; a player who faces odd numbers needs a third, and can consume a crossing.
    ///
    /// **Idle:** a quiet part with no core and no cycle, where each offer is answered by taking it.
    #[inline]
    fn analyze_general_without_bonus(&self) -> Analysis<B> {
        let (core, (cycle_cells, cycle_count)) = (self.find_poison_core(), self.find_cycles());
        let max_forced_offers = |parity| match parity {
            0 => core.cells.count() / 2,
            _ => ((core.cells.count() - 1) / 2).min(core.crossings.count()),
        };
        let [[by_s, twice_by_s], [by_o, twice_by_o]] =
            self.geometry.count_requirements(self.one_gap);
        let [offer_s, offer_o] =
            self.geometry.cells_requiring(self.geometry.find_two_gap_lines(self.node));
        // The first capture gains 2 more if it completes two lines, and 1 if it ends the exchange.
        let first_gain = if (self.scoring & (twice_by_s | twice_by_o)).any() {
            2
        } else {
            let safe_captures = self.scoring & ((by_s & !offer_s) | (by_o & !offer_o));
            i32::from(self.scoring.count() == 1 && safe_captures.any())
        };
        let (parity, line_count) = (self.get_parity(B::zero()), self.node.lines.count());
        let lower = first_gain - cycle_count - max_forced_offers(parity);
        let upper = i32::from(self.scoring.any()) + cycle_count + max_forced_offers(1 - parity);
        (lower.max(-line_count)..=upper.min(line_count), core.cells | cycle_cells | self.scoring)
    }

    /// Each live line joins the moves that it lacks, and a one-gap line joins its move to a ground
    /// vertex. Returns the gaps of this hypergraph after its leaves have been removed repeatedly,
    /// and its number of independent cycles: edges - vertices + components.
    #[inline]
    fn find_cycles(&self) -> (B, i32) {
        let mut lines = self.node.lines;
        loop {
            let [[_, by_s], [_, by_o]] = self.geometry.count_requirements(lines);
            let (shared_s, shared_o) = (by_s & self.node.gaps, by_o & self.node.gaps);
            let [first, _, last] = self.geometry.lines_by_offset(shared_s);
            let (middle, ground) = (Lines([shared_o; 4]), self.one_gap);
            // A line is one edge if it joins two vertices, and two edges if it joins three.
            let joining =
                (first & last) | (middle & (first | last)) | (ground & (first | middle | last));
            if (lines & joining).0 == lines.0 {
                let edge_count = lines.count() + (lines & first & middle & last).count();
                let vertex_count = shared_s.count() + shared_o.count();
                return (
                    shared_s | shared_o,
                    edge_count - vertex_count + self.count_ungrounded_components(lines),
                );
            }
            lines = lines & joining;
        }
    }

    /// The number of components of the hypergraph of `lines` that do not contain the ground vertex.
    fn count_ungrounded_components(&self, mut lines: Lines<B>) -> i32 {
        let (geometry, mut component_count) = (self.geometry, 0);
        let mut frontier = lines & self.one_gap;
        loop {
            while frontier.middles().any() {
                let [by_s, by_o] = geometry.cells_requiring(frontier).map(|it| it & self.node.gaps);
                lines = lines & !frontier;
                frontier = lines
                    & (geometry.lines_requiring(Letter::S, by_s)
                        | geometry.lines_requiring(Letter::O, by_o));
            }
            // Lines with one middle are joined only if that cell is a gap, so take one direction.
            let Some(direction) = lines.0.iter().position(|middles| middles.any()) else {
                return component_count;
            };
            frontier.0[direction] = B::from_index(lines.0[direction].trailing_zeros() as usize);
            component_count += 1;
        }
    }

    /// **The core** (Reverse and Misère): the crossings. A player must complete a line only when
    /// every gap is mined, and the two lines that mine a cell run in different directions.
    #[inline]
    fn find_mine_core(&self) -> B {
        self.node.gaps & self.find_crossings_and_overlaps(self.node.lines).0
    }

    /// The most gaps that can be left, all mined, on a turn of the mover and of the opponent.
    ///
    /// **Mines take time.** A move fills at most one gap of the two lines that would mine a cell. So
    /// the mover can fill a core cell that is at least one move from being mined, and then one that
    /// was three moves from it; for the opponent the distances are two and four. A player also only
    /// faces numbers of empty cells of one parity.
    #[inline]
    fn count_max_mines(&self, core: B) -> [i32; 2] {
        let within_two = self.one_gap | self.geometry.find_two_gap_lines(self.node);
        let [s_one, o_one] = self.geometry.cells_requiring(self.one_gap);
        let [s_two, o_two] = self.geometry.cells_requiring(within_two);
        let nearer_than = [
            s_one & o_one,
            (s_one & o_two) | (s_two & o_one),
            s_one | o_one | (s_two & o_two),
            s_two | o_two,
        ];
        [0, 1].map(|side| {
            let max_filled = 1 + i32::from((core & !nearer_than[side + 2]).any());
            let mines = core.count() - (core & !nearer_than[side]).count().min(max_filled);
            (mines - (mines + self.get_parity(B::zero()) + side as i32) % 2).max(0)
        })
    }

    /// **Mines bound the loss** (Reverse). A player who completes a line only when forced, with the
    /// cheaper letter, loses one point for each mine, plus the excess of the cells where both letters
    /// may complete several lines. Without the bonus the players fill the mines in turn.
    ///
    /// **Idle,** without the bonus: a part with no core, where each gap has a harmless letter.
    #[inline]
    fn analyze_reverse(&self, bonus: bool) -> Analysis<B> {
        let core = self.find_mine_core();
        let [by_s, by_o] = self.geometry.count_requirements::<4>(self.node.lines);
        let excess: i32 = (1..4).map(|depth| (core & by_s[depth] & by_o[depth]).count()).sum();
        let [own_loss, opponent_loss] = self.count_max_mines(core).map(|mines| match bonus {
            true => mines + excess,
            false if mines > 0 => mines % 2 + excess,
            false => 0,
        });
        (-own_loss..=opponent_loss, if bonus { self.node.gaps } else { core })
    }

    /// **Mines stay mined** (Misère). If the whole core is mined, exactly the other cells get
    /// filled. A player who can never be left with only mines does not lose.
    ///
    /// **Idle:** a part with no core, where each gap has a harmless letter.
    #[inline]
    fn analyze_misere(&self) -> Analysis<B> {
        let core = self.find_mine_core();
        if core.any() && !(core & !self.find_contested(self.one_gap)).any() {
            return (self.decide_by_parity(core), core);
        }
        let [own_mines, opponent_mines] = self.count_max_mines(core);
        (-own_mines.min(1)..=opponent_mines.min(1), core)
    }
}
