//! All that stays fixed from node to node of a search.

use std::sync::Arc;

use fearless_simd::Level;

use super::ablation::{FeatureSet, SearchFeature};
use super::key::{KeyScheme, Words};
use super::layout::Layout;
use crate::eval::Model;
use crate::game::{Bitboard, Geometry, LineBits, Rules, Variant};

/// A representation of lines that the search can run on. The search is compiled once for each.
///
/// A lemma holds on wrapped boards too, unless its code tests [`LineBits::WRAPS`].
pub trait Lines: LineBits<Cells: Words> {}

impl<L: LineBits<Cells: Words>> Lines for L {}

/// A layout with rules. A table holds the boards of one context at a time.
pub struct SearchContext<L: Lines> {
    pub rules: Rules,
    pub layout: Layout,
    pub geometry: Geometry<L::Cells, L>,
    /// On a flat board, the steps of `geometry` as numbers.
    steps: [u32; 4],
    /// On a wrapped board, for each middle and direction, the bits of the first and the last cell.
    line_ends: Vec<[[u16; 2]; 4]>,
    /// The cell that is empty when a pass is left.
    pub pass_cell: L::Cells,
    pub key_scheme: KeyScheme,
    pub features: FeatureSet,
    /// Whether a move that offers points is first tried against the reply that takes them.
    pub assumes_captures: bool,
    pub model: Arc<Model>,
    /// The instruction set of the network and the keys.
    pub simd_level: Level,
    /// Whether the move order has noise, so that the search takes another tree.
    pub perturbs_order: bool,
}

/// The choices that change the course of a search, and never a value.
#[derive(Clone)]
pub struct SearchOptions {
    pub features: FeatureSet,
    /// Replaces the built-in model.
    pub model: Option<Arc<Model>>,
    pub simd_level: Level,
    pub perturbs_order: bool,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self {
            features: <_>::default(),
            model: None,
            simd_level: Level::new(),
            perturbs_order: false,
        }
    }
}

impl<L: Lines> SearchContext<L> {
    /// `convert` turns the portable form of the layout's lines into an `L`.
    pub fn new(
        rules: Rules,
        layout: Layout,
        convert: impl FnOnce(Geometry<L::Cells>) -> Geometry<L::Cells, L>,
        options: &SearchOptions,
    ) -> Self {
        let SearchOptions { features, simd_level, perturbs_order, .. } = *options;
        let model = options.model.as_ref().unwrap_or_else(|| Model::for_rules(rules)).clone();
        let key_scheme = KeyScheme::new(&layout, rules, options);
        let portable = layout.to_geometry();
        let (steps, geometry) = (portable.steps, convert(portable));
        let line_ends = layout.list_wrapped_line_ends();
        let assumes_captures = rules.variant() == Variant::General
            && features.contains(SearchFeature::AssumedCaptures);
        let pass_cell = L::Cells::from_index(layout.bit_count);
        Self {
            rules,
            layout,
            geometry,
            steps,
            line_ends,
            pass_cell,
            key_scheme,
            features,
            assumes_captures,
            model,
            simd_level,
            perturbs_order,
        }
    }

    /// Visits the bits of the first, middle and last cell of each of `lines`.
    #[inline(always)]
    pub fn for_each_line(&self, lines: L, mut visit: impl FnMut([usize; 3])) {
        for (direction, middles) in lines.to_array().into_iter().enumerate() {
            for middle in middles.indices() {
                visit(if L::WRAPS {
                    let [first, last] = self.line_ends[middle][direction];
                    [first.into(), middle, last.into()]
                } else {
                    let step = self.steps[direction] as usize;
                    [middle - step, middle, middle + step]
                });
            }
        }
    }
}

/// Evaluates `$body` as code that is compiled for the instruction set of `$context`.
macro_rules! vectorize {
    ($context:expr, $body:expr) => {
        $crate::game::LineBits::vectorize(
            $context.geometry.lines,
            #[inline(always)]
            || $body,
        )
    };
}
pub(super) use vectorize;
