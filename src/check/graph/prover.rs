//! Builds the entries of a proof, depth first, with a witness that suggests the moves.
//!
//! The witness is never trusted. An entry is stored only once it is valid, so a graph that was built
//! to the end is also verified.

use foldhash::HashSet;

use super::geometry::{CellSet, with_cell_set};
use super::node::{Action, Node};
use super::table::Entry;
use super::{Goal, MAX_BONUS_MOVES, ProofGraph, Status};
use crate::check::{Claim, Flaw, Limits, run_tasks};
use crate::game::{GameSpec, Move, Position};

/// Subtrees differ in size by orders of magnitude, so each thread needs many to stay busy.
const TASKS_PER_THREAD: usize = 64;
const PROGRESS_INTERVAL: usize = 1 << 12;

/// A solver that suggests moves. Each method returns `None` if the limits stopped it.
pub(crate) trait Witness: Send {
    /// A move in `position` that is worth at least `target`; also `None` if there is none.
    fn find_move(&mut self, position: &Position, target: i32) -> Option<Move>;

    /// Whether the value of `position` is at least `target`.
    fn reaches_target(&mut self, position: &Position, target: i32) -> Option<bool>;
}

/// Proves `claims` on the value of `spec` in memory, with a thread for each of `witnesses`. Returns
/// the number of entries in the proof.
pub(crate) fn prove_claims(
    spec: &GameSpec,
    claims: &[Claim],
    witnesses: &mut [impl Witness],
    limits: &Limits,
) -> Result<usize, Flaw> {
    with_cell_set!(spec.position.shape(), B => {
        let graph = ProofGraph::<B>::new(spec, limits);
        graph.prove(claims, witnesses)?;
        Ok(graph.entry_count())
    })
}

impl<B: CellSet> ProofGraph<'_, B> {
    /// Adds entries until `claims` on the root are evident.
    ///
    /// The first witness expands the top of the proof breadth first. All witnesses then prove the
    /// goals of its frontier in parallel, and finally the top is stored, children first.
    pub fn prove(&self, claims: &[Claim], witnesses: &mut [impl Witness]) -> Result<(), Flaw> {
        let roots: Result<Vec<_>, _> = claims.iter().map(|&it| self.look_up_root(it)).collect();
        let mut frontier: Vec<_> = roots?.into_iter().flatten().collect();
        let (mut expanded, mut visited) = (Vec::new(), HashSet::default());
        while witnesses.len() > 1
            && (1..TASKS_PER_THREAD * witnesses.len()).contains(&frontier.len())
        {
            for goal in std::mem::take(&mut frontier) {
                if let Some(actions) = self.select_actions(&goal, &mut witnesses[0])? {
                    for &action in &actions {
                        let subgoal = self.get_subgoal(&goal, action)?;
                        frontier.extend(subgoal.filter(|it| visited.insert((it.key, it.claim))));
                    }
                    expanded.push((goal, actions));
                }
            }
        }
        run_tasks(witnesses, &frontier, |witness, goal| self.prove_goal(goal, witness))?;
        let mut children_first = expanded.iter().rev();
        children_first
            .try_for_each(|(goal, actions)| self.prove_actions(goal, actions, &mut witnesses[0]))
    }

    fn prove_goal(&self, goal: &Goal<B>, witness: &mut dyn Witness) -> Result<(), Flaw> {
        match self.select_actions(goal, witness)? {
            Some(actions) => self.prove_actions(goal, &actions, witness),
            None => Ok(()),
        }
    }

    /// The actions whose claims together prove `goal`, or `None` if it is evident already.
    fn select_actions(
        &self,
        goal: &Goal<B>,
        witness: &mut dyn Witness,
    ) -> Result<Option<Vec<Action>>, Flaw> {
        if self.has_direct_proof(goal, MAX_BONUS_MOVES) {
            return Ok(None);
        }
        self.limits.poll()?;
        let Claim::AtLeast(target) = goal.claim else {
            return Ok(Some(self.list_actions(&goal.node).collect()));
        };
        match self.find_action(&goal.node, target, witness)? {
            Some(action) => Ok(Some(vec![action])),
            None => Err(self.limits.poll().err().unwrap_or_else(|| self.describe_false_goal(goal))),
        }
    }

    /// Proves the claim of `goal` for each of `actions`, and stores its entry.
    fn prove_actions(
        &self,
        goal: &Goal<B>,
        actions: &[Action],
        witness: &mut dyn Witness,
    ) -> Result<(), Flaw> {
        for &action in actions {
            if let Some(subgoal) = self.get_subgoal(goal, action)? {
                self.prove_goal(&subgoal, witness)?;
            }
        }
        self.table.insert(goal.key, Entry::from_claim(goal.claim))?;
        if self.entry_count().is_multiple_of(PROGRESS_INTERVAL) {
            self.limits.report_progress(self.entry_count());
        }
        Ok(())
    }

    /// What remains to prove the claim of `goal` for `action`, or `None` if that is known.
    #[inline]
    fn get_subgoal(&self, goal: &Goal<B>, action: Action) -> Result<Option<Goal<B>>, Flaw> {
        match self.look_up_action(&goal.node, action, goal.claim) {
            Status::Known(true) => Ok(None),
            Status::Known(false) => Err(self.describe_false_goal(goal)),
            Status::Open(subgoal) => Ok(Some(subgoal)),
        }
    }

    /// An action that the witness expects to reach `target`. A token has no cell, so the witness is
    /// queried only about the nodes after it is gone.
    fn find_action(
        &self,
        node: &Node<B>,
        target: i32,
        witness: &mut dyn Witness,
    ) -> Result<Option<Action>, Flaw> {
        if node.token == 0 {
            let mv = witness.find_move(&self.geometry.to_position(node), target);
            return Ok(mv.and_then(|mv| match self.geometry.get_index(mv.cell) {
                index if node.gaps.contains(index) => Some(Action::Write(index, mv.letter)),
                _ => node.has_pass.then_some(Action::Pass),
            }));
        }
        for action in self.list_actions(node) {
            let holds = match self.look_up_action(node, action, Claim::AtLeast(target)) {
                Status::Known(holds) => holds,
                Status::Open(goal) => self.query_witness(&goal, witness)?,
            };
            if holds {
                return Ok(Some(action));
            }
        }
        Ok(None)
    }

    /// Whether the witness expects `goal` to hold.
    fn query_witness(&self, goal: &Goal<B>, witness: &mut dyn Witness) -> Result<bool, Flaw> {
        let (target, expected) = match goal.claim {
            Claim::AtLeast(target) => (target, true),
            Claim::AtMost(target) => (target + 1, false),
        };
        let is_reached = if goal.node.token == 0 {
            let position = self.geometry.to_position(&goal.node);
            witness.reaches_target(&position, target).ok_or(Flaw::Stopped)?
        } else {
            self.find_action(&goal.node, target, witness)?.is_some()
        };
        Ok(is_reached == expected)
    }

    fn describe_false_goal(&self, Goal { node, claim, .. }: &Goal<B>) -> Flaw {
        let position = self.geometry.to_position(node);
        match node.token {
            0 => Flaw::false_claim(position, *claim),
            points => Flaw::false_claim(format!("{position} with a token of {points}"), *claim),
        }
    }
}
