//! Turns a node into the network's input.

use crate::eval::{Graph, TwoGapLine};
use crate::game::{Bitboard, Letter, LiveLines};
use crate::solve::context::{Lines, SearchContext, vectorize};
use crate::solve::expand::Parent;
use crate::solve::reduce::Reduced;

/// The graph of a node, and the vertex of each of its cells.
#[derive(Default)]
pub struct NodeGraph {
    pub graph: Graph,
    /// Indexed by bit. Only the entries of live cells are valid.
    vertex_of_bit: Vec<u16>,
}

impl NodeGraph {
    /// The vertex of the live cell at `bit`.
    #[inline(always)]
    pub fn get_vertex(&self, bit: usize) -> usize {
        self.vertex_of_bit[bit].into()
    }

    /// Replaces the graph with that of `parent`, and returns the live cells.
    #[inline(never)]
    pub fn extract_features<L: Lines>(&mut self, parent: &Parent<L>) -> L::Cells {
        vectorize!(parent.context, {
            let mut view = Reduced::new(parent.context, parent.board);
            view.find_core(parent.core);
            let live_cells = view.geometry().cells(view.lines.live) & view.empty;
            self.vertex_of_bit.resize(parent.context.layout.bit_count, 0);
            self.graph.clear();
            self.write_vertices(&view, live_cells);
            self.write_lines(&view, parent.context);
            self.graph.globals = extract_globals(&view, live_cells, parent.target);
            live_cells
        })
    }

    #[inline(always)]
    fn write_vertices<L: Lines>(&mut self, view: &Reduced<L>, live_cells: L::Cells) {
        let (geometry, lines, core) = (view.geometry(), view.lines, view.core);
        let patterns = [
            core.cells,
            core.crossings | view.cycles.cells,
            geometry.cells(core.lines),
            geometry.find_overlapping_lines(core.lines).middles(),
            geometry.find_overlapping_lines(lines.two_gaps).middles(),
            view.cells_requiring(Letter::S, lines.two_gaps),
            lines.two_gaps.middles(),
            view.cells_requiring_both(lines.live),
        ];
        for (vertex, bit) in live_cells.indices().enumerate() {
            let mut flags = 0;
            for (index, pattern) in patterns.iter().enumerate() {
                flags |= u8::from(pattern.contains(bit)) << index;
            }
            self.vertex_of_bit[bit] = vertex as u16;
            self.graph.vertices.push(flags);
        }
    }

    #[inline(always)]
    fn write_lines<L: Lines>(&mut self, view: &Reduced<L>, context: &SearchContext<L>) {
        let (Self { graph, vertex_of_bit }, LiveLines { live, one_gap, two_gaps }) =
            (self, view.lines);
        let get_vertices = |bits: [usize; 3]| bits.map(|bit| vertex_of_bit[bit]);
        context.for_each_line(live ^ two_gaps ^ one_gap, |bits| {
            graph.three_gap_lines.push(get_vertices(bits));
        });
        context.for_each_line(two_gaps, |bits| {
            let is_gap = bits.map(|bit| view.empty.contains(bit));
            graph.two_gap_lines.push(TwoGapLine::new(get_vertices(bits), is_gap));
        });
        context.for_each_line(one_gap, |[first, middle, last]| {
            let (gap, letter) = match view.empty.contains(middle) {
                true => (middle, Letter::O),
                false => (if view.empty.contains(first) { first } else { last }, Letter::S),
            };
            graph.one_gap_lines.push((vertex_of_bit[gap], letter));
        });
    }
}

/// Parity decides most of this game and is hard to learn from sums, so most features include it.
#[inline(always)]
fn extract_globals<L: Lines>(
    view: &Reduced<L>,
    live_cells: L::Cells,
    target: i32,
) -> [u8; Graph::GLOBAL_FEATURE_COUNT] {
    let (parity, must_win) = (view.empty.count() % 2, u32::from(target > 0));
    let has_pass = (view.empty ^ live_cells).count() % 2;
    let situation = 2 * must_win + parity;
    let bounds = view.compute_bounds();
    let clamp = |value: i32, max: i32| value.clamp(0, max).cast_unsigned();
    let values = [
        4 * clamp(target + 3, 7) + 2 * has_pass + parity,
        4 * view.cells_requiring_both(view.lines.two_gaps).count().min(7) + situation,
        4 * view.core.crossings.count().min(7) + situation,
        16 * view.cells_requiring_both(view.lines.one_gap).count().min(1)
            + 4 * view.scoring.count().min(3)
            + situation,
        2 * view.core.cells.count().min(15) + parity,
        5 * clamp(target - bounds.lower - 1, 4) + clamp(bounds.upper - target, 4),
        (live_cells.count() / 2).min(31),
    ];
    let mut globals = [0; Graph::GLOBAL_FEATURE_COUNT];
    for (global, value) in globals.iter_mut().zip(values) {
        *global = value as u8;
    }
    globals
}
