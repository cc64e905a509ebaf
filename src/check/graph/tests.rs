//! The lemmas, reductions and keys against the exhaustive solver.

use foldhash::HashMap;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::geometry::{CellSet, Geometry, WidestSet};
use super::key::{Key, KeyCodec};
use super::node::{Child, Node};
use crate::check::Exhaustive;
use crate::check::mirror::apply_mirror_theorem;
use crate::check::reference_rules::{ReferenceRules, to_squares};
use crate::game::{Letter, Position, Rules, Shape, Square};
use crate::solve::{Bounds, probe_mirror_theorem};

/// Minimax over decoded keys, which uses every reduction and no bound except at the end of a game.
struct ReducedSolver<B> {
    geometry: Geometry<B>,
    codec: KeyCodec<B>,
    values: HashMap<Key<B>, i32>,
}

impl<B: CellSet> ReducedSolver<B> {
    /// For each group of actions, the bounds and keys of its children in sorted order.
    fn describe_children(&self, node: &Node<B>) -> [Vec<([i32; 2], Key<B>)>; 2] {
        self.geometry.list_actions(node).map(|actions| {
            let describe = |action| {
                let child = self.geometry.make_child(node, action);
                let bounds =
                    [child.bounds.start(), child.bounds.end()].map(|&it| child.to_move_value(it));
                (bounds, self.codec.encode(&self.geometry, &self.geometry.finish_node(&child)))
            };
            let mut children: Vec<_> = actions.iter().map(describe).collect();
            children.sort_unstable();
            children
        })
    }

    /// The value of the move that led to `child`. Asserts that its bounds hold.
    fn solve(&mut self, child: &Child<B>) -> i32 {
        let original = self.geometry.finish_node(child);
        let key = self.codec.encode(&self.geometry, &original);
        let value = self.values.get(&key).copied().unwrap_or_else(|| {
            let node = KeyCodec::decode(&self.geometry, &key);
            // The prover expands the original node, and the verifier the decoded one.
            assert!(
                self.describe_children(&original) == self.describe_children(&node),
                "{key} under {}",
                self.geometry.rules
            );
            let actions = self.geometry.list_actions(&node).into_iter().flat_map(|set| set.iter());
            let value =
                actions.map(|action| self.solve(&self.geometry.make_child(&node, action))).max();
            self.values.insert(key, value.unwrap_or(0));
            value.unwrap_or(0)
        });
        assert!(child.bounds.contains(&value), "{key} is worth {value}, not {:?}", child.bounds);
        child.to_move_value(value)
    }
}

/// Asserts that every position that follows from `root` keeps its value when reduced, and that its
/// bounds hold that value. Returns the table of the values.
fn assert_lemmas_hold<B: CellSet>(root: &Position, rules: Rules) -> Exhaustive {
    let geometry = Geometry::<B>::new(root.shape(), rules);
    let codec = KeyCodec::new(&geometry, &geometry.finish_node(&geometry.make_root(root)));
    let root_sets = Letter::BOTH.map(|letter| geometry.find_cells_allowing(root, letter));
    let empty_cells = root.shape().cells().filter(|&cell| root.square(cell) == Square::Empty);
    let empty_cells: Vec<_> = empty_cells.map(|it| B::from_index(geometry.get_index(it))).collect();
    let mut solver = ReducedSolver { geometry, codec, values: HashMap::default() };
    let table = Exhaustive::new(root, rules).unwrap();
    for (index, &expected) in table.values().iter().enumerate().rev() {
        let ([mut allow_s, mut allow_o], mut digits) = (root_sets, index);
        for &cell in &empty_cells {
            allow_o = allow_o ^ if digits % 3 == 1 { cell } else { B::zero() };
            allow_s = allow_s ^ if digits % 3 == 2 { cell } else { B::zero() };
            digits /= 3;
        }
        let (geometry, node) = (&solver.geometry, solver.geometry.make_node(allow_s, allow_o));
        let [first, _, last] = geometry.lines_by_offset(node.letters[0]);
        let has_sos = ((geometry.lines & first & last).middles() & node.letters[1]).any();
        if !(has_sos && rules.variant().is_sudden_death()) {
            let value = solver.solve(&geometry.reduce(node, 0, 1));
            assert_eq!(value, i32::from(expected), "{:?} under {rules}", table.get(index));
        }
    }
    table
}

/// Asserts the lemmas, and both implementations of the mirror theorem, on every position of a grid.
fn assert_lemmas_and_theorem_hold(grid: &str, rules: Rules) {
    let root: Position = grid.parse().unwrap();
    let (table, game) =
        (assert_lemmas_hold::<u32>(&root, rules), ReferenceRules::new(root.shape(), rules));
    let mut bounded_count = 0;
    for (position, value) in table.iter_nearly_mirrored() {
        let bounds = probe_mirror_theorem(&position, rules).bounds;
        let checker_bounds =
            apply_mirror_theorem(&game, &to_squares(&position), Bounds::UNKNOWN.range());
        assert!(
            bounds.range().contains(&value) && checker_bounds.contains(&value),
            "{position} under {rules}"
        );
        assert!(bounds.lower <= *checker_bounds.start() && bounds.upper == *checker_bounds.end());
        bounded_count += usize::from(bounds != Bounds::UNKNOWN);
    }
    assert_eq!(bounded_count > 0, !rules.bonus());
}

#[test]
fn lemmas_hold_on_every_position_of_small_boards() {
    for rules in Rules::ALL {
        for grid in ["3x3", "1x10", "5x2"] {
            assert_lemmas_and_theorem_hold(grid, rules);
        }
        assert_lemmas_hold::<u32>(&"S..S/.O../..../S..O".parse().unwrap(), rules);
        assert_lemmas_hold::<u64>(
            &"S..S/.O../.#../S..O".parse().unwrap(),
            rules.with_diagonals(false),
        );
        assert_lemmas_hold::<WidestSet>(&"S../.../..S".parse().unwrap(), rules);
        assert_lemmas_hold::<WidestSet>(&"S..S.../..S#SO.".parse().unwrap(), rules);
    }
}

#[test]
fn lemmas_hold_on_every_wrapped_position_of_small_boards() {
    for rules in Rules::ALL.map(|rules| rules.with_wrap(true)) {
        for grid in ["1x3", "1x4", "1x9", "2x3", "4x2", "3x3"] {
            assert_lemmas_and_theorem_hold(grid, rules);
        }
        assert_lemmas_hold::<u64>(&"S..S/.O../..../S..O".parse().unwrap(), rules);
        assert_lemmas_hold::<WidestSet>(&"S.../.O.#/..SS".parse().unwrap(), rules);
        assert_lemmas_hold::<WidestSet>(&"S..S./..S#.".parse().unwrap(), rules);
    }
}

fn assert_lemmas_hold_on_random_roots(root_count: usize, empty_count: usize, wrap: bool) {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for rules in Rules::ALL.into_iter().cycle().map(|it| it.with_wrap(wrap)).take(root_count) {
        let shape = Shape::new(rng.random_range(3..=6), rng.random_range(5..=6)).unwrap();
        let root = loop {
            let root = Position::from_fn(shape, |_| match rng.random_range(0..shape.area()) {
                index if index < empty_count => Square::Empty,
                _ if rng.random_ratio(1, 3) => Square::Written(Letter::O),
                _ => Square::Written(Letter::S),
            });
            if root.empty_count() == empty_count && !root.is_decided(rules) {
                break root;
            }
        };
        assert_lemmas_hold::<u64>(&root, rules);
    }
}

#[test]
fn lemmas_hold_below_random_positions_of_larger_boards() {
    assert_lemmas_hold_on_random_roots(60, 8, false);
    assert_lemmas_hold_on_random_roots(30, 8, true);
}

#[test]
#[ignore = "takes minutes; run it in release mode"]
fn lemmas_hold_on_every_position_of_4x4_and_3x5() {
    for rules in Rules::ALL {
        for grid in ["3x5", "4x4", "1x13"] {
            assert_lemmas_and_theorem_hold(grid, rules);
        }
    }
    assert_lemmas_hold_on_random_roots(120, 11, false);
}

#[test]
#[ignore = "takes a minute; run it in release mode"]
fn lemmas_hold_on_every_wrapped_position_of_12_cells() {
    for rules in Rules::ALL.map(|rules| rules.with_wrap(true)) {
        for grid in ["3x4", "2x6", "1x12"] {
            assert_lemmas_and_theorem_hold(grid, rules);
        }
    }
    assert_lemmas_hold_on_random_roots(30, 10, true);
}
