//! The proof-cost network: a small graph network that sees a position and a target.
//!
//! It estimates whether the mover reaches the target, how many nodes a proof and a disproof take,
//! and which moves lead to the cheapest proof (after Wu and others' proof cost network, ICLR 2022).
//! The search only orders moves by it, so no value depends on a weight. Inference uses integers
//! alone, so node counts are the same on every processor. `examples/train` makes the weights.

mod architecture;
mod estimate;
mod graph;
mod network;
mod weight_file;

pub use architecture::{Architecture, LayerRows};
pub use estimate::{Estimate, softplus};
pub use graph::{Edge, Graph, Relation, TwoGapLine};
pub use network::{Activations, Network, Output};
pub use weight_file::{Model, WeightFileError};
