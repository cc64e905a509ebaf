//! The core of a state, which holds the cells where a player can be forced into harm, and the bounds
//! that follow from it. `docs/method.md` has the definitions and the arguments.

use std::hint::select_unpredictable;

use super::graph::{Graph, IndexSet, State};
use crate::game::{Rules, Variant};

/// Some cells, and the lines that make them contested.
#[derive(Clone, Copy)]
pub struct Core<B> {
    pub cells: B,
    pub lines: B,
}

impl<B: IndexSet> Graph<B> {
    /// Those of `cells` in which `lines` require both letters.
    #[inline(always)]
    pub fn find_contested_cells(&self, cells: B, lines: B) -> B {
        cells.indices().fold(B::EMPTY, |contested, cell| {
            let is_contested = self.is_contested(cell, lines);
            contested | select_unpredictable(is_contested, B::from_index(cell), B::EMPTY)
        })
    }

    #[inline(always)]
    fn is_contested(&self, cell: usize, lines: B) -> bool {
        let [s, o] = self.cell_moves(cell);
        !(s.required & lines).is_empty() & !(o.required & lines).is_empty()
    }

    /// The largest subset of `cells` that is contested by those of `lines` with two gaps in it.
    #[inline(always)]
    fn find_fixed_point(&self, mut cells: B, mut lines: B) -> Core<B> {
        loop {
            // The lines through at least one, and at least two, contested cells.
            let (mut through_one, mut through_two) = (B::EMPTY, B::EMPTY);
            for cell in cells.indices() {
                let is_kept = self.is_contested(cell, lines);
                let through = select_unpredictable(is_kept, self.lines_through(cell), B::EMPTY);
                through_two = through_two | (through_one & through);
                through_one = through_one | through;
                cells = cells ^ select_unpredictable(is_kept, B::EMPTY, B::from_index(cell));
            }
            if (lines & through_two).is_empty() {
                return Core { cells: B::EMPTY, lines: B::EMPTY };
            } else if lines & through_two == lines {
                return Core { cells, lines };
            }
            lines = lines & through_two;
        }
    }

    /// The cells that can end up poisoned or, where lines are bad, mined.
    #[inline(always)]
    pub fn find_core(&self, state: &State<B>, rules: Rules) -> Core<B> {
        let lines = state.live_lines();
        if rules.variant().rewards_lines() {
            return self.find_fixed_point(state.cells, lines);
        }
        let cells = self.find_crossings(self.find_contested_cells(state.cells, lines), lines);
        let through = cells.indices().fold(B::EMPTY, |all, cell| all | self.lines_through(cell));
        Core { cells, lines: lines & through }
    }

    /// Those of the contested `cells` whose `lines` lie in more than one direction.
    #[inline(always)]
    pub fn find_crossings(&self, cells: B, lines: B) -> B {
        let is_crossing = |&cell: &usize| self.has_crossing(self.lines_through(cell) & lines);
        B::from_indices(cells.indices().filter(is_crossing))
    }

    /// The cells that stay poisoned or mined until someone makes a harmful move.
    #[inline(always)]
    pub fn find_locked_cells(&self, state: &State<B>, core: Core<B>, rules: Rules) -> B {
        if rules.variant().rewards_lines() {
            self.find_fixed_point(core.cells, core.lines & state.two_gap_lines()).cells
        } else {
            self.find_contested_cells(core.cells, state.one_gap_lines())
        }
    }

    /// Bounds on a quiet state under General rules with the bonus, as `[lower, upper]`. These are the
    /// exact solver's reductions "the core bounds the loss" and "traps cost one point".
    #[inline(always)]
    pub fn get_core_bounds(&self, state: &State<B>, Core { cells, lines }: Core<B>) -> [i8; 2] {
        if cells.is_empty() {
            [0, 0]
        } else if cells.indices().any(|cell| self.has_crossing(self.lines_through(cell) & lines)) {
            let max_loss = lines.count().saturating_sub(cells.count().div_ceil(3)).clamp(1, 126);
            [-(max_loss as i8), max_loss as i8]
        } else {
            let is_last_mover = (state.empty_count() % 2) as i8;
            [is_last_mover - 1, is_last_mover]
        }
    }

    /// The mover's final margin, if the core decides it. Under General rules without the bonus it is an
    /// approximation, which ignores the points that a sacrifice can gain through a cycle.
    #[inline(always)]
    pub fn find_decided_margin(
        &self,
        state: &State<B>,
        core: Core<B>,
        locked_cells: B,
        rules: Rules,
        lead: i32,
    ) -> Option<i32> {
        let variant = rules.variant();
        if variant.rewards_lines() && !state.is_quiet() {
            (variant == Variant::Simple).then_some(1)
        } else if core.cells.is_empty() {
            Some(lead)
        } else if variant.is_sudden_death() {
            let free_count = state.empty_count() - locked_cells.count();
            (locked_cells == core.cells).then_some(free_count as i32 % 2 * 2 - 1)
        } else {
            None
        }
    }
}
