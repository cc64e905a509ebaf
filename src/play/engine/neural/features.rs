//! Turns a state into the network's input.

use crate::eval::{self, TwoGapLine};
use crate::game::{Bitboard, Letter, Rules};
use crate::play::engine::cores::Core;
use crate::play::engine::graph::{Graph, State};

use super::{Cells, MAX_CELLS};

/// A state with the sets of cells that both the bounds and the features need.
#[derive(Clone, Copy)]
pub struct AnalyzedState {
    /// It has no dead cell.
    pub state: State<Cells>,
    /// The mover's points minus the opponent's.
    pub lead: i32,
    pub core: Core<Cells>,
    pub locked_cells: Cells,
}

impl AnalyzedState {
    #[inline(always)]
    pub fn new(graph: &Graph<Cells>, rules: Rules, state: State<Cells>, lead: i32) -> Self {
        let core = graph.find_core(&state, rules);
        Self { state, lead, core, locked_cells: graph.find_locked_cells(&state, core, rules) }
    }
}

/// The network's input, and the vertex of each cell.
pub struct Features {
    pub input: eval::Graph,
    /// Only the entries of live cells are valid.
    pub vertex_of_cell: [u16; MAX_CELLS],
}

impl Features {
    pub fn new() -> Self {
        Self { input: eval::Graph::default(), vertex_of_cell: [0; MAX_CELLS] }
    }

    /// Replaces the features with those of `analyzed`.
    #[inline(always)]
    pub fn extract(&mut self, graph: &Graph<Cells>, analyzed: &AnalyzedState) {
        let AnalyzedState { ref state, core, locked_cells, .. } = *analyzed;
        let crossings = graph.find_crossings(core.cells, core.lines);
        let (live_lines, two_gaps) = (state.live_lines(), state.two_gap_lines());
        let mut poisoned_count = 0;
        self.input.clear();
        for (vertex, cell) in state.cells.indices().enumerate() {
            let [s, o] = graph.cell_moves(cell).map(|lines| lines.required & live_lines);
            let unsafe_letters = [s, o].map(|lines| !(lines & two_gaps).is_empty());
            poisoned_count += u32::from(unsafe_letters == [true; 2]);
            let patterns = [
                core.cells.contains(cell),
                crossings.contains(cell),
                !((s | o) & core.lines).is_empty(),
                graph.share_direction(s & core.lines, o & core.lines),
                locked_cells.contains(cell),
                unsafe_letters[0],
                unsafe_letters[1],
                !s.is_empty() & !o.is_empty(),
            ];
            let flags = patterns.iter().rev().fold(0, |flags, &bit| flags << 1 | u8::from(bit));
            self.vertex_of_cell[cell] = vertex as u16;
            self.input.vertices.push(flags);
        }
        self.write_lines(graph, state);
        self.input.globals = extract_globals(analyzed, poisoned_count, crossings.count());
    }

    #[inline(always)]
    fn write_lines(&mut self, graph: &Graph<Cells>, state: &State<Cells>) {
        let get_vertices =
            |line| graph.line_gaps(line).map(|it| self.vertex_of_cell[usize::from(it)]);
        let [first, middle, last] = state.gaps;
        self.input.three_gap_lines.extend((first & middle & last).indices().map(get_vertices));
        for line in state.two_gap_lines().indices() {
            let is_gap = state.gaps.map(|lines| lines.contains(line));
            self.input.two_gap_lines.push(TwoGapLine::new(get_vertices(line), is_gap));
        }
        for (offset, letter) in [Letter::S, Letter::O, Letter::S].into_iter().enumerate() {
            for line in (state.one_gap_lines() & state.gaps[offset]).indices() {
                self.input.one_gap_lines.push((get_vertices(line)[offset], letter));
            }
        }
    }
}

/// Parity decides most of this game and cannot be learned from sums, so most features include it.
#[inline(always)]
fn extract_globals(
    &AnalyzedState { ref state, lead, core, locked_cells }: &AnalyzedState,
    poisoned_count: u32,
    crossing_count: u32,
) -> [u8; eval::Graph::GLOBAL_FEATURE_COUNT] {
    let parity = state.empty_count() % 2;
    let situation = 2 * u32::from(lead <= 0) + parity;
    // `count` as one of `range` values, with its parity kept.
    let compress = |count: u32, range: u32| count.min(range - 2 + count % 2);
    [
        4 * (4 - lead).clamp(0, 7) as u32 + 2 * (state.spare_count % 2) + parity,
        4 * compress(poisoned_count, 8) + situation,
        4 * crossing_count.min(7) + situation,
        situation,
        2 * compress(core.cells.count(), 16) + parity,
        4 * compress(locked_cells.count(), 8) + situation,
        (lead + 15).clamp(0, 31) as u32,
    ]
    .map(|value| value as u8)
}
