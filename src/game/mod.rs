//! The game itself: rules, shapes, bitboards, positions, moves and their notation.

mod bitboard;
mod dispatch;
mod geometry;
mod line_set;
mod move_set;
mod moves;
mod multiword;
mod notation;
mod position;
mod rules;
mod shape;
mod spec;
mod symmetry;
mod wrapped;

pub(crate) use bitboard::{Bitboard, Bits, with_bitboard};
pub(crate) use dispatch::{dispatch_popcnt, dispatch_simd};
pub(crate) use geometry::{Board, Geometry, LiveLines, get_directions, with_geometry};
pub(crate) use line_set::{LineBits, LineSet};
pub(crate) use move_set::{MoveSet, PackedMove};
pub use moves::{Cell, Letter, Move};
pub(crate) use multiword::{MultiWord, inline_if_short, out_of_line};
pub use notation::NotationError;
pub use position::{IllegalMove, Position, Square};
pub(crate) use rules::{ChildTarget, RuleColumns};
pub use rules::{Effect, Rules, Turn, Variant};
pub use shape::Shape;
pub(crate) use spec::GameSpec;
pub(crate) use symmetry::{Symmetry, get_canonical_key};
#[cfg(target_arch = "x86_64")]
pub(crate) use wrapped::forward_bit_operators;
pub(crate) use wrapped::{Lanes, WrappedLines};
