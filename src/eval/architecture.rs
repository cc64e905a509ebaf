//! The network's equations, and where each parameter is stored.
//!
//! Each vertex `i` has a state `h[i]`, and the position a state `g`, all vectors of `channels`
//! numbers. They start as sums of embeddings, and each layer then does this, where `*` is the
//! elementwise product:
//!
//! ```text
//! context = bias + relu(g) · context_matrix
//! u[i]    = relu(context + self_scale * h[i] + sum of relation_scale * h[j] over edges j → i)
//! g      += relu(g + sum of u[i] / 8) · global_matrix
//! h[i]   += u[i] · vertex_matrix
//! ```
//!
//! The outputs are the first channels of the last states, times [`Architecture::OUTPUT_SCALE`]:
//! the policy logits of S and O in `h[i]`, and in `g` the three numbers of an
//! [`Estimate`](super::Estimate) and the policy logit of a pass.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Graph, Relation};

/// The size of a network. Its parameters are a list of rows, each of `channels` numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Architecture {
    /// The length of a state.
    pub channels: usize,
    /// The number of layers.
    pub depth: usize,
}

/// The rows of one layer. A matrix has a row for each input channel.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the module's equations define the fields")]
pub struct LayerRows {
    pub bias: usize,
    pub self_scale: usize,
    pub relation_scales: Range<usize>,
    pub context_matrix: Range<usize>,
    pub global_matrix: Range<usize>,
    pub vertex_matrix: Range<usize>,
}

impl Architecture {
    /// The factor from a state to an output.
    pub const OUTPUT_SCALE: f32 = 4.0;
    /// The divisor of the sum over the vertices.
    pub const POOL_DIVISOR: i16 = 8;
    /// A stored parameter is this many times its value, rounded to 16 bits.
    pub const PARAMETER_SCALE: f32 = 4096.0;
    /// The largest magnitude of an elementwise scale.
    pub const MAX_SCALE: f32 = 1.99;

    const EDGE_EMBEDDINGS: usize = 256;
    const GLOBAL_EMBEDDINGS: usize = Self::EDGE_EMBEDDINGS + Relation::COUNT;
    /// The number of rows that hold embeddings. The layers follow them.
    pub const EMBEDDING_ROW_COUNT: usize =
        Self::GLOBAL_EMBEDDINGS + Graph::GLOBAL_FEATURE_COUNT * Graph::GLOBAL_FEATURE_RANGE;

    /// The row that a vertex with these `flags` starts from.
    #[inline(always)]
    pub const fn get_vertex_row(flags: u8) -> usize {
        flags as usize
    }

    /// The row that an edge adds to the initial state of its receiver.
    #[inline(always)]
    pub const fn get_edge_row(relation: Relation) -> usize {
        Self::EDGE_EMBEDDINGS + relation as usize
    }

    /// The row that the global feature `index` adds to the initial `g`.
    #[inline(always)]
    pub const fn get_global_row(index: usize, value: u8) -> usize {
        Self::GLOBAL_EMBEDDINGS + index * Graph::GLOBAL_FEATURE_RANGE + value as usize
    }

    /// The rows of the layer with this `index`.
    pub const fn get_layer_rows(self, index: usize) -> LayerRows {
        let channels = self.channels;
        let bias = Self::EMBEDDING_ROW_COUNT + index * (2 + Relation::COUNT + 3 * channels);
        let matrices = bias + 2 + Relation::COUNT;
        LayerRows {
            bias,
            self_scale: bias + 1,
            relation_scales: bias + 2..matrices,
            context_matrix: matrices..matrices + channels,
            global_matrix: matrices + channels..matrices + 2 * channels,
            vertex_matrix: matrices + 2 * channels..matrices + 3 * channels,
        }
    }

    /// The number of rows.
    pub const fn row_count(self) -> usize {
        self.get_layer_rows(self.depth).bias
    }
}
