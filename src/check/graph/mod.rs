//! Proofs as sets of entries, each a reduced position with bounds on its value.
//!
//! A claim is *known* if the [lemmas](bounds) or an entry imply it. It is *evident* if it is known,
//! or is a lower bound that a likely move turns into a known claim, perhaps after bonus moves. The
//! lower bound of an entry is valid if some move leads to an evident claim, and the upper bound if
//! every move does. A move removes a cell, so by induction valid entries are true.
//!
//! Each entry is therefore checked on its own, in any order and on any thread.

mod bounds;
mod file;
mod geometry;
mod key;
mod node;
mod prover;
mod table;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicUsize, Ordering};

use self::geometry::CellSet;
pub(crate) use self::geometry::{Geometry, WidestSet, get_span, with_cell_set};
use self::key::{Key, KeyCodec};
use self::node::{Action, Child, Node};
pub(crate) use self::prover::{Witness, prove_claims};
use self::table::Table;
use super::mirror::apply_mirror_theorem;
use super::reference_rules::{ReferenceRules, to_squares};
use super::{Claim, Flaw, Limits, run_tasks};
use crate::game::{GameSpec, Position};

/// The number of bonus moves that may precede the move that makes a lower bound evident. It is part
/// of the certificate format.
const MAX_BONUS_MOVES: u32 = 2;

/// A claim about a node.
#[derive(Clone, Copy)]
struct Goal<B> {
    node: Node<B>,
    key: Key<B>,
    claim: Claim,
}

/// The result of looking a claim up.
enum Status<B> {
    /// The claim, or its negation, is known.
    Known(bool),
    Open(Goal<B>),
}

/// The entries of a proof about one root.
pub(super) struct ProofGraph<'a, B> {
    geometry: Geometry<B>,
    codec: KeyCodec<B>,
    table: Table<B>,
    root_position: &'a Position,
    root: Child<B>,
    /// The bounds that the lemmas and the mirror theorem give for `root_position`.
    root_bounds: RangeInclusive<i32>,
    limits: &'a Limits<'a>,
}

impl<'a, B: CellSet> ProofGraph<'a, B> {
    /// A graph with no entries.
    pub fn new(GameSpec { position, rules }: &'a GameSpec, limits: &'a Limits<'a>) -> Self {
        let geometry = Geometry::new(position.shape(), *rules);
        let root = geometry.make_root(position);
        let root_bounds = apply_mirror_theorem(
            &ReferenceRules::new(position.shape(), *rules),
            &to_squares(position),
            geometry.get_static_bounds(position),
        );
        let codec = KeyCodec::new(&geometry, &geometry.finish_node(&root));
        let table = Table::new(limits.memory);
        Self { geometry, codec, table, root_position: position, root, root_bounds, limits }
    }

    pub fn entry_count(&self) -> usize {
        self.table.entry_count()
    }

    /// Checks that `claims` on the root are evident, and that every entry is valid.
    pub fn verify(&self, claims: &[Claim]) -> Result<(), Flaw> {
        for &claim in claims {
            if self
                .look_up_root(claim)?
                .is_some_and(|goal| !self.has_direct_proof(&goal, MAX_BONUS_MOVES))
            {
                return Err(Flaw::unproven_claim(self.root_position, claim));
            }
        }
        let checked_count = AtomicUsize::new(0);
        run_tasks(&mut vec![(); self.limits.threads.max(1)], &self.table.shards, |(), shard| {
            let entries = shard.list_entries();
            for (key, entry) in &entries {
                self.limits.poll()?;
                let node = KeyCodec::decode(&self.geometry, key);
                if let Some(claim) = entry.claims().find(|&claim| !self.is_valid(&node, claim)) {
                    return Err(Flaw::unproven_claim(format!("the position '{key}'"), claim));
                }
            }
            let previous_count = checked_count.fetch_add(entries.len(), Ordering::Relaxed);
            self.limits.report_progress(previous_count + entries.len());
            Ok(())
        })
    }

    fn is_valid(&self, node: &Node<B>, claim: Claim) -> bool {
        let mut actions = self.list_actions(node).peekable();
        let is_evident =
            |action| self.is_evident(self.look_up_action(node, action, claim), MAX_BONUS_MOVES);
        match claim {
            _ if actions.peek().is_none() => claim.evaluate_against(&(0..=0)) == Some(true),
            Claim::AtLeast(_) => actions.any(is_evident),
            Claim::AtMost(_) => actions.all(is_evident),
        }
    }

    #[inline]
    fn is_evident(&self, status: Status<B>, bonus_moves: u32) -> bool {
        match status {
            Status::Known(holds) => holds,
            Status::Open(goal) => self.has_direct_proof(&goal, bonus_moves),
        }
    }

    /// Whether `goal` is a lower bound that a likely move proves, after at most `bonus_moves` others.
    fn has_direct_proof(&self, Goal { node, claim, .. }: &Goal<B>, bonus_moves: u32) -> bool {
        let proves_claim = |action| match self.look_up_action(node, action, *claim) {
            Status::Open(_) if bonus_moves == 0 => false,
            status => self.is_evident(status, bonus_moves.saturating_sub(1)),
        };
        matches!(claim, Claim::AtLeast(_))
            && self.geometry.list_actions(node)[0].iter().any(proves_claim)
    }

    #[inline]
    fn list_actions(&self, node: &Node<B>) -> impl Iterator<Item = Action> + use<B> {
        let [likely, unlikely] = self.geometry.list_actions(node);
        likely.iter().chain(unlikely.iter())
    }

    /// The goal for `claim` on the root, or `None` if the claim is known.
    fn look_up_root(&self, claim: Claim) -> Result<Option<Goal<B>>, Flaw> {
        let known = claim.evaluate_against(&self.root_bounds).map(Status::Known);
        match known.unwrap_or_else(|| self.look_up(&self.root, claim)) {
            Status::Known(true) => Ok(None),
            Status::Known(false) => Err(Flaw::false_claim(self.root_position, claim)),
            Status::Open(goal) => Ok(Some(goal)),
        }
    }

    /// Looks up `claim` on the value of `action` in `node`.
    fn look_up_action(&self, node: &Node<B>, action: Action, claim: Claim) -> Status<B> {
        self.look_up(&self.geometry.make_child(node, action), claim)
    }

    /// Looks up `claim` on the value of the move that led to `child`.
    #[inline]
    fn look_up(&self, child: &Child<B>, claim: Claim) -> Status<B> {
        let claim = child.translate(claim);
        if let Some(holds) = claim.evaluate_against(&child.bounds) {
            return Status::Known(holds);
        }
        let node = self.geometry.finish_node(child);
        let key = self.codec.encode(&self.geometry, &node);
        let known = self.table.get(&key).and_then(|bounds| claim.evaluate_against(&bounds));
        known.map_or(Status::Open(Goal { node, key, claim }), Status::Known)
    }
}
