//! Books: the top of a proof, down to positions that the solver finishes quickly.

mod audit;
mod builder;
mod builtin;
mod file;
#[cfg(test)]
mod tests;

use foldhash::{HashMap, HashSet};

pub(crate) use self::audit::{AuditError, AuditPlan, Auditor, Coverage, plan_audit, prove_leaf};
pub(crate) use self::builder::{DEFAULT_LEAF_NODES, build_book};
pub(crate) use self::builtin::get_builtin_book;
use super::orientation::{find_orientations, import_descendants};
use super::{Probe, Source};
use crate::check::{BookEntry, Claim, Lemmas};
use crate::game::{ChildTarget, Effect, GameSpec, Move, Position, Square, Symmetry};
use crate::solve::{Bounds, ProvenBounds, Solver};

/// One bound on one position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Bound {
    value: i32,
    /// The move that reaches a lower bound.
    mv: Option<Move>,
    /// For a leaf, the nodes that its search took. Any other bound follows from the children.
    leaf_cost: Option<u64>,
}

/// The strongest bounds that a book lists for one position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Entry {
    lower: Option<Bound>,
    upper: Option<Bound>,
}

impl Entry {
    fn to_bounds(self) -> Bounds {
        Bounds {
            lower: self.lower.map_or(Bounds::UNKNOWN.lower, |bound| bound.value),
            upper: self.upper.map_or(Bounds::UNKNOWN.upper, |bound| bound.value),
        }
    }
}

/// Bounds on a root, and on the positions that their proof passes through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Book {
    spec: GameSpec,
    bounds: Bounds,
    /// Each position is stored in one orientation, in which it follows from the root.
    entries: HashMap<Box<Position>, Entry>,
    /// In an unfinished book, the positions that proved too expensive for a leaf and are unresolved.
    open_positions: HashSet<Position>,
    /// No entry has fewer empty cells.
    min_empty_count: usize,
}

impl Book {
    /// A book with no entries, and the bounds that the checker accepts without proof.
    pub fn new(spec: GameSpec) -> Self {
        let lemmas = Lemmas::new(spec.position.shape(), spec.rules);
        let (lower, upper) = lemmas.get_bounds(&spec.position).into_inner();
        Self::with_bounds(spec, Bounds { lower, upper })
    }

    fn with_bounds(spec: GameSpec, bounds: Bounds) -> Self {
        let min_empty_count = spec.position.empty_count();
        Self {
            spec,
            bounds,
            entries: HashMap::default(),
            open_positions: HashSet::default(),
            min_empty_count,
        }
    }

    pub const fn spec(&self) -> &GameSpec {
        &self.spec
    }

    /// The bounds on the value of the root.
    pub const fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Whether the book lists no position below the root, because the solver needs no help.
    pub fn is_root_only(&self) -> bool {
        self.min_empty_count == self.spec.position.empty_count()
    }

    /// Whether `position` has so many letters that no entry is about it, a parent or a descendant.
    fn is_below_entries(&self, position: &Position) -> bool {
        position.empty_count() + 1 < self.min_empty_count
    }

    /// Adds `entry`, unless its position already has a bound that is as strong.
    fn insert(&mut self, BookEntry { position, claim, mv, leaf_cost }: BookEntry) {
        self.min_empty_count = self.min_empty_count.min(position.empty_count());
        let entry = self.entries.entry(Box::new(position)).or_default();
        let known = entry.to_bounds();
        match claim {
            Claim::AtLeast(value) if value > known.lower => {
                entry.lower = Some(Bound { value, mv, leaf_cost });
            }
            Claim::AtMost(value) if value < known.upper => {
                entry.upper = Some(Bound { value, mv, leaf_cost });
            }
            _ => {}
        }
    }

    /// The bounds, from the root down and then in the order of the boards' text.
    pub fn list_entries(&self) -> Vec<BookEntry> {
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by_cached_key(|(it, _)| (usize::MAX - it.empty_count(), it.to_string()));
        entries
            .into_iter()
            .flat_map(|(position, entry)| to_book_entries(position, *entry))
            .collect()
    }

    /// The bounds that the entries for `position` and its images state.
    fn get_listed(&self, position: &Position) -> Probe {
        let mut probe = Probe::UNKNOWN;
        for (symmetry, image) in find_orientations(&self.spec.position, position, self.spec.rules) {
            if let Some(entry) = self.entries.get(&image) {
                let mv = entry.lower.and_then(|bound| bound.mv);
                let best_move = mv.map(|mv| symmetry.inverse().map_move(image.shape(), mv));
                probe = probe.merge(Probe { best_move, ..make_probe(entry.to_bounds()) });
            }
        }
        probe
    }

    /// Like [`get_listed`](Self::get_listed), and for the root also the bounds in the header.
    fn get_stated(&self, position: &Position) -> Probe {
        let root = &self.spec.position;
        let is_root = position.empty_count() == root.empty_count()
            && find_orientations(root, position, self.spec.rules)
                .iter()
                .any(|(_, image)| image == root);
        let probe = self.get_listed(position);
        if is_root { probe.merge(make_probe(self.bounds)) } else { probe }
    }

    /// The best lower bound on `position` that the entry of one of its children gives.
    fn probe_children(&self, position: &Position) -> Probe {
        let mut probe = Probe::UNKNOWN;
        for mv in position.moves() {
            let (child, effect) = position.make_move_unchecked(mv, self.spec.rules);
            let listed = self.get_listed(&child);
            let worst = if effect.value(1) > effect.value(0) {
                listed.lower_bound()
            } else {
                listed.upper_bound()
            };
            if let Some(value) = worst {
                let bounds = Bounds { lower: effect.value(value), ..Bounds::UNKNOWN };
                probe = probe.merge(Probe { best_move: Some(mv), ..make_probe(bounds) });
            }
        }
        probe
    }

    /// The bounds on `position` that the entries of its parents imply.
    fn probe_parents(&self, position: &Position) -> Probe {
        let (shape, mut probe) = (position.shape(), Probe::UNKNOWN);
        for cell in shape.cells() {
            let Square::Written(letter) = position.square(cell) else { continue };
            let parent = Position::from_fn(shape, |it| {
                if it == cell { Square::Empty } else { position.square(it) }
            });
            let (mv, mut stated) = (Move { cell, letter }, self.get_stated(&parent));
            let is_image_of_mv = |best| {
                Symmetry::of_position(&parent, self.spec.rules)
                    .any(|it| it.map_move(shape, best) == mv)
            };
            if stated.best_move.is_some_and(is_image_of_mv) {
                stated.best_move = Some(mv);
            }
            let effect = self.spec.rules.effect(parent.points(mv, self.spec.rules));
            probe = probe.merge(make_probe(get_child_bounds(&stated, mv, effect)));
        }
        probe
    }

    /// What the book says about `position`, in any orientation. It must not be decided.
    pub fn probe(&self, position: &Position) -> Probe {
        let is_on_grid = position.shape().canonical() == self.spec.position.shape().canonical();
        if !is_on_grid || self.is_below_entries(position) {
            return Probe::UNKNOWN;
        }
        let probe = self.get_stated(position).merge(self.probe_parents(position));
        if self.is_root_only() { probe } else { probe.merge(self.probe_children(position)) }
    }

    /// Imports the bounds of the positions that follow from an image of `spec`. Returns their number.
    pub fn load_descendants_into(&self, solver: &mut Solver, spec: &GameSpec) -> usize {
        if self.is_below_entries(&spec.position) {
            return 0;
        }
        let entries = self.entries.iter().map(|(position, entry)| {
            let costs = [entry.lower, entry.upper].into_iter().flatten().map(|it| it.leaf_cost);
            ProvenBounds {
                position: (**position).clone(),
                has_pass: false,
                bounds: entry.to_bounds(),
                node_count: costs.map(|cost| cost.unwrap_or(u32::MAX.into())).sum(),
            }
        });
        import_descendants(solver, &self.spec.position, spec, entries)
    }
}

fn make_probe(bounds: Bounds) -> Probe {
    Probe { bounds, best_move: None, source: Source::Book }
}

fn to_book_entries(position: &Position, entry: Entry) -> impl Iterator<Item = BookEntry> {
    let lower = entry.lower.map(|bound| (Claim::AtLeast(bound.value), bound));
    let upper = entry.upper.map(|bound| (Claim::AtMost(bound.value), bound));
    lower.into_iter().chain(upper).map(|(claim, Bound { mv, leaf_cost, .. })| BookEntry {
        position: position.clone(),
        claim,
        mv,
        leaf_cost,
    })
}

/// The bounds on the position after `mv` that follow from those on its `parent`: no move exceeds
/// the upper bound, and the best move reaches the lower one.
pub(super) fn get_child_bounds(parent: &Probe, mv: Move, effect: Effect) -> Bounds {
    let missed = parent.upper_bound().map(|upper| (upper + 1, false));
    let reached = parent.lower_bound().filter(|_| parent.best_move == Some(mv));
    let results = missed.into_iter().chain(reached.map(|lower| (lower, true)));
    results.fold(Bounds::UNKNOWN, |bounds, (target, is_reached)| {
        match effect.child_target(target) {
            ChildTarget::Open { target, expected } => {
                bounds.knowing(target, expected == is_reached)
            }
            ChildTarget::Decided(_) => bounds,
        }
    })
}
