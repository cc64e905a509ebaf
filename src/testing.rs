//! What the property tests share.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::game::{Letter, Position, Shape, Square};

/// The same cases on every run.
pub fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..<_>::default() }
}

/// Any position, blank ones and the largest among them.
pub fn any_position() -> impl Strategy<Value = Position> {
    const SQUARES: &[Square] =
        &[Square::Empty, Square::Blocked, Square::Written(Letter::S), Square::Written(Letter::O)];
    let sides = prop_oneof![4 => (1..=4_usize, 1..=6_usize), 1 => (1..=32_usize, 1..=32_usize)];
    let shapes = sides.prop_map(|(rows, cols)| Shape::new(rows, cols).unwrap());
    shapes.prop_flat_map(|shape| {
        let filled = move |squares: Vec<_>| Position::from_fn(shape, |cell| squares[shape.cell_to_index(cell)]);
        prop_oneof![1 => Just(Position::empty(shape)), 9 => vec(select(SQUARES), shape.area()).prop_map(filled)]
    })
}
