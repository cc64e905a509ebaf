//! The search's view of a game tree, for the program that trains the networks.

use std::convert::identity;
use std::sync::Arc;

use super::ablation::{FeatureSet, SearchFeature};
use super::any_context::PortableLines;
use super::context::{SearchContext, SearchOptions};
use super::expand::Parent;
use super::layout::{Layout, MAX_ONE_WORD_BITS};
use super::node::{Child, Node, Query};
use super::ordering::MoveOrderer;
use super::transposition_table::TranspositionTable;
use crate::eval::{Estimate, Graph, Model, Output};
use crate::game::{Letter, MultiWord, Position, Rules};

type Cells = MultiWord<u64, 1>;

/// A reduced board and a target that the reductions leave open.
#[derive(Clone, Copy)]
pub struct State(Node<Cells>, i32);

/// An open move of a [`State`].
#[derive(Clone, Copy)]
pub struct Branch {
    child: Child<Cells>,
    /// The move's vertex and letter, or `None` for a pass.
    pub vertex: Option<(usize, Letter)>,
    /// Its logit in the large network's policy.
    pub logit: f32,
}

impl Branch {
    /// The state after the move, with a token taken or `declined`, unless the reductions decide it.
    pub fn to_state(&self, declined: bool) -> Option<State> {
        to_state(&self.child.query, declined)
    }
}

fn to_state(&Query { node, token_points, target }: &Query<Cells>, declined: bool) -> Option<State> {
    let target = if declined && token_points > 0 { 1 - target } else { target - token_points };
    node.bounds.reaches(target).is_none().then_some(State(node, target))
}

/// The game tree below one root, with a model's estimates.
pub struct GameTree {
    context: SearchContext<PortableLines<1>>,
    root: Position,
    /// It stays empty, so that estimates depend on the model alone.
    table: TranspositionTable,
}

/// Expands and evaluates the states of a [`GameTree`].
pub struct Explorer<'a> {
    tree: &'a GameTree,
    orderer: MoveOrderer<'a, PortableLines<1>>,
}

impl GameTree {
    /// The tree of `root`, or `None` if it is wrapped or its layout is wider than one word.
    pub fn new(root: &Position, rules: Rules, model: Arc<Model>) -> Option<Self> {
        let layout = Layout::new(root, rules, false);
        // Keys are never looked up, so they need not be canonical.
        let features = FeatureSet { disabled: Some(SearchFeature::Symmetry) };
        let options = SearchOptions { model: Some(model), features, ..SearchOptions::default() };
        (layout.bit_count <= MAX_ONE_WORD_BITS && !rules.wrap()).then(|| Self {
            context: SearchContext::new(rules, layout, identity, &options),
            root: root.clone(),
            table: TranspositionTable::new(0),
        })
    }

    /// The root with this `target`, unless the reductions decide it.
    pub fn get_root_state(&self, target: i32) -> Option<State> {
        let board = self.context.layout.to_board(&self.root, false);
        to_state(&Query::for_root(&self.context, board, target).0, false)
    }

    /// An explorer of this tree.
    pub fn explore(&self) -> Explorer<'_> {
        Explorer { tree: self, orderer: MoveOrderer::new(&self.context) }
    }
}

impl Explorer<'_> {
    /// The network's input for `state`, and its open moves, or `None` if one gives a cutoff at once.
    pub fn expand(&mut self, State(node, target): State) -> (Graph, Option<Vec<Branch>>) {
        let parent = Parent::new(&self.tree.context, &node, target);
        let moves: Vec<_> = parent.generate_stages().all().iter().map(|mv| (0, mv)).collect();
        let mut children = Vec::with_capacity(moves.len());
        if parent
            .expand_batch(&moves, false, &self.tree.table, &mut children, &mut <_>::default())
            .is_break()
        {
            self.orderer.input.extract_features(&parent);
            return (self.orderer.input.graph.clone(), None);
        }
        self.orderer.evaluate_large(&parent);
        let branches = children.into_iter().map(|child| Branch {
            child,
            vertex: self.orderer.get_vertex(child.mv).map(|vertex| (vertex, child.mv.letter())),
            logit: self.orderer.score_move(child.mv) as f32 * Output::LOGIT_UNIT,
        });
        (self.orderer.input.graph.clone(), Some(branches.collect()))
    }

    /// The large network's estimate that `branch` reaches its parent's target.
    pub fn estimate(&mut self, branch: &Branch) -> Estimate {
        let estimate = self.orderer.estimate_query(&branch.child.query);
        if branch.child.expected { estimate } else { estimate.negate() }
    }
}
