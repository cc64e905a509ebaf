//! The check of a book: each entry must follow from the entries of its children and the lemmas,
//! except at the leaves, which are returned to be proven separately.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::graph::{Geometry, with_cell_set};
use super::mirror::apply_mirror_theorem;
use super::reference_rules::{
    ReferenceRules, list_moves, list_symmetries, to_position, to_squares,
};
use super::{Claim, Flaw, Limits};
use crate::game::{GameSpec, Letter, Move, Position, Rules, Shape, Square};

/// One bound in a book.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BookEntry {
    pub position: Position,
    pub claim: Claim,
    /// The move that reaches a lower bound. An upper bound has none.
    pub mv: Option<Move>,
    /// For a leaf, the nodes that its search took. Any other entry follows from its children.
    pub leaf_cost: Option<u64>,
}

/// A claim that a book relies on and does not prove.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Leaf {
    #[serde(rename = "board")]
    pub position: Position,
    pub claim: Claim,
    /// The nodes that the book reports for it, at least 1.
    pub cost: u64,
}

type BoundsFn = dyn Fn(&Position) -> RangeInclusive<i32> + Sync + Send;

/// The bounds that the checker accepts without proof, for positions on one grid.
pub(crate) struct Lemmas {
    game: ReferenceRules,
    get_static_bounds: Box<BoundsFn>,
}

impl Lemmas {
    pub fn new(shape: Shape, rules: Rules) -> Self {
        let get_static_bounds: Box<BoundsFn> = with_cell_set!(shape, B => {
            let geometry = Geometry::<B>::new(shape, rules);
            Box::new(move |position| geometry.get_static_bounds(position))
        });
        Self { game: ReferenceRules::new(shape, rules), get_static_bounds }
    }

    /// The range that holds the value of `position`, which must not be decided.
    pub fn get_bounds(&self, position: &Position) -> RangeInclusive<i32> {
        apply_mirror_theorem(&self.game, &to_squares(position), (self.get_static_bounds)(position))
    }
}

/// Checks that `bounds` on the value of `spec` follow from `entries` if the returned leaves hold.
/// The leaves are distinct, and in the order of `entries`. All entries must be on the root's grid.
///
/// A move fills a cell, so no entry can support itself, and by induction all of them are true.
pub(crate) fn check_book(
    spec: &GameSpec,
    bounds: &RangeInclusive<i32>,
    entries: &[BookEntry],
    limits: &Limits,
) -> Result<Vec<Leaf>, Flaw> {
    let checker = BookChecker::new(spec, entries);
    for claim in Claim::from_bounds(bounds) {
        checker.require_claim(&to_squares(&spec.position), claim)?;
    }
    let (mut leaves, mut leaf_keys) = (Vec::new(), foldhash::HashSet::default());
    for entry in entries {
        limits.poll()?;
        if let Some((squares, claim)) = checker.check_entry(entry)?
            && leaf_keys.insert((checker.make_key(&squares), claim))
        {
            let cost = entry.leaf_cost.unwrap_or(0).max(1);
            leaves.push(Leaf { position: to_position(checker.shape, &squares), claim, cost });
        }
    }
    Ok(leaves)
}

struct BookChecker {
    shape: Shape,
    lemmas: Lemmas,
    symmetries: Vec<Vec<usize>>,
    /// The claims of the book, by canonical position.
    claims: HashMap<Vec<u8>, Vec<Claim>>,
}

impl BookChecker {
    fn new(spec: &GameSpec, entries: &[BookEntry]) -> Self {
        let shape = spec.position.shape();
        let (lemmas, symmetries) =
            (Lemmas::new(shape, spec.rules), list_symmetries(shape, spec.rules));
        let mut checker = Self { shape, lemmas, symmetries, claims: HashMap::default() };
        for entry in entries {
            let key = checker.make_key(&to_squares(&entry.position));
            checker.claims.entry(key).or_default().push(entry.claim);
        }
        checker
    }

    /// The least image of `squares`.
    fn make_key(&self, squares: &[Square]) -> Vec<u8> {
        let encode = |&cell: &usize| match squares[cell] {
            Square::Written(letter) => letter as u8,
            Square::Empty => 2,
            Square::Blocked => 3,
        };
        let images = self.symmetries.iter().map(|symmetry| symmetry.iter().map(encode));
        let least = images.min_by(|first, second| first.clone().cmp(second.clone()));
        least.expect("the identity is a symmetry").collect()
    }

    /// Whether `claim` follows from the lemmas or from an entry.
    fn is_supported(&self, squares: &[Square], claim: Claim) -> Result<bool, Flaw> {
        let position = to_position(self.shape, squares);
        let implies_claim = |listed: &Claim| match (*listed, claim) {
            (Claim::AtLeast(lower), Claim::AtLeast(target)) => lower >= target,
            (Claim::AtMost(upper), Claim::AtMost(target)) => upper <= target,
            _ => false,
        };
        match claim.evaluate_against(&self.lemmas.get_bounds(&position)) {
            Some(true) => Ok(true),
            Some(false) => Err(Flaw::false_claim(position, claim)),
            None => Ok(self
                .claims
                .get(&self.make_key(squares))
                .is_some_and(|it| it.iter().any(implies_claim))),
        }
    }

    fn require_claim(&self, squares: &[Square], claim: Claim) -> Result<(), Flaw> {
        match self.is_supported(squares, claim)? {
            true => Ok(()),
            false => Err(Flaw::unproven_claim(to_position(self.shape, squares), claim)),
        }
    }

    /// Checks one entry. For a leaf, returns the claim that remains to be proven, if any.
    fn check_entry(&self, entry: &BookEntry) -> Result<Option<(Vec<Square>, Claim)>, Flaw> {
        let (squares, claim) = (to_squares(&entry.position), entry.claim);
        let moves: Vec<_> = match (claim, entry.mv) {
            (Claim::AtLeast(_), Some(Move { cell, letter })) => {
                let index = cell.row * self.shape.cols() + cell.col;
                if entry.position.square(cell) != Square::Empty {
                    let position = entry.position.to_string();
                    return Err(Flaw::Illegal { position, cell: index + 1 });
                }
                vec![(index, letter)]
            }
            (Claim::AtLeast(_), None) => Vec::new(),
            (Claim::AtMost(_), _) if entry.leaf_cost.is_some() => {
                return Ok(Some((squares, claim)));
            }
            (Claim::AtMost(_), _) => list_moves(&squares).collect(),
        };
        if moves.is_empty() || self.lemmas.game.is_decided(&squares) {
            return Err(Flaw::unproven_claim(&entry.position, claim));
        }
        for (cell, letter) in moves {
            let Some((child, claim)) = self.make_child(entry, &squares, cell, letter)? else {
                continue;
            };
            if entry.leaf_cost.is_some() && !self.is_supported(&child, claim)? {
                return Ok(Some((child, claim)));
            }
            self.require_claim(&child, claim)?;
        }
        Ok(None)
    }

    /// The squares after a move, and the claim on them that is equivalent to the claim of `entry` on
    /// the move. Returns `None` if the move ends the game and satisfies the claim.
    fn make_child(
        &self,
        entry: &BookEntry,
        squares: &[Square],
        cell: usize,
        letter: Letter,
    ) -> Result<Option<(Vec<Square>, Claim)>, Flaw> {
        let game = &self.lemmas.game;
        let (offset, sign) = game.get_move_coefficients(game.count_points(squares, cell, letter));
        if sign == 0 {
            return match entry.claim.evaluate_against(&(offset..=offset)) {
                Some(true) => Ok(None),
                _ => Err(Flaw::unproven_claim(&entry.position, entry.claim)),
            };
        }
        let mut child = squares.to_vec();
        child[cell] = Square::Written(letter);
        Ok(Some((child, entry.claim.substitute(offset, sign))))
    }
}
