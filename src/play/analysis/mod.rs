//! The value of every move in a position.

mod advice;
mod analyzer;
#[cfg(test)]
mod tests;

pub use advice::{Advice, AdviceBasis};
use analyzer::MoveAnalyzer;
pub use analyzer::get_default_engine_nodes;

use super::Situation;
use crate::game::{Move, Position, Rules};
use crate::solve::{BookSolver, Bounds, Control, Solver, Source, Value};

/// What is known about one move. Values count from here on, the move's own points included.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MoveValue {
    /// The move.
    pub play: Move,
    /// The lines that it completes.
    pub points: u32,
    /// What is proven.
    pub value: Value,
    /// The engine's estimate. Only a move with no exact value has one, and it is no proof.
    pub estimate: Option<f64>,
    /// The 95% interval of `estimate` over the engine's seeds, as `(low, high)`. It measures the
    /// engine's sampling error, and need not contain the move's true value.
    pub estimate_interval: Option<(f64, f64)>,
    /// Whether the move makes no new one-gap line or, where lines are bad, completes no line.
    pub is_safe: bool,
}

/// Every legal move of a position, row by row, with its value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Analysis {
    /// The moves. There are none if the game is over.
    pub moves: Vec<MoveValue>,
    /// Positions that the solver expanded.
    pub nodes: u64,
    /// The mover's points so far minus the opponent's.
    pub lead: i32,
    /// What the proven bounds rest on.
    pub source: Source,
}

impl Analysis {
    /// The value of the position: that of its best move.
    pub fn value(&self) -> Value {
        get_max_bounds(self.moves.iter().map(|move_value| move_value.value.bounds())).into()
    }

    /// Whether no move is better than this one, if that is proven either way.
    pub fn is_optimal(&self, move_value: &MoveValue) -> Option<bool> {
        let own = move_value.value.bounds();
        let others = self.moves.iter().filter(|other| other.play != move_value.play);
        let mut others = others.map(|other| other.value.bounds());
        if others.clone().any(|other| other.lower > own.upper) {
            Some(false)
        } else {
            others.all(|other| other.upper <= own.lower).then_some(true)
        }
    }

    /// Applies `bounds` on the position to its moves. `best_move` reaches the lower bound. Returns
    /// whether any move changed.
    pub(crate) fn tighten_bounds(&mut self, bounds: Bounds, best_move: Option<Move>) -> bool {
        let mut has_changed = false;
        for it in &mut self.moves {
            let lower =
                if Some(it.play) == best_move { bounds.lower } else { Bounds::UNKNOWN.lower };
            let tightened = it.value.bounds().meet(Bounds { lower, ..bounds });
            if tightened != it.value.bounds() && tightened.lower <= tightened.upper {
                // The estimate may lie outside the new bounds.
                (it.value, it.estimate, it.estimate_interval) = (tightened.into(), None, None);
                has_changed = true;
            }
        }
        has_changed
    }

    /// What is known about this move, if it is legal.
    pub fn get(&self, mv: Move) -> Option<&MoveValue> {
        self.moves.iter().find(|move_value| move_value.play == mv)
    }
}

/// The bounds on the maximum of values with these `bounds`, or on 0 if there are none.
fn get_max_bounds(bounds: impl Iterator<Item = Bounds>) -> Bounds {
    let max =
        |a: Bounds, b: Bounds| Bounds { lower: a.lower.max(b.lower), upper: a.upper.max(b.upper) };
    bounds.reduce(max).unwrap_or(Bounds::exactly(0))
}

/// The limits and callbacks of one analysis. The default solves every move, silently.
#[derive(Clone, Copy, Default)]
pub struct AnalysisControl<'a> {
    /// The solver's budget for all moves together, the cancel flag and the progress callback. A time
    /// limit covers the engine too.
    pub search: Control<'a>,
    /// The engine's budget for estimating the moves that are not solved quickly, or 0 for no
    /// estimates. [`get_default_engine_nodes`] gives a value that suits the solver's budget.
    pub engine_nodes: u64,
    /// The engine's seed.
    pub seed: u64,
    /// Called, on the caller's thread, whenever more is known about a move.
    pub found: Option<&'a dyn Fn(&MoveValue)>,
}

/// Finds the value of every move, with level scores.
///
/// The moves are searched in rounds of growing node limits, so the cheap ones are solved first and a
/// hard one cannot use up the budget. Moves that mirror each other are solved once. If the position
/// is far beyond what a time limit allows the solver, most of that time goes to the estimates.
///
/// ```
/// use sos_solver::game::Rules;
/// use sos_solver::play::{AnalysisControl, analyze};
/// use sos_solver::solve::{Settings, Solver, Value};
///
/// let mut solver = Solver::new(Settings::new(1, 1 << 20));
/// let control = AnalysisControl::default();
/// let analysis = analyze(&mut solver, &"1x7".parse()?, Rules::default(), &control);
/// assert_eq!(analysis.get("S@r1c4".parse()?).unwrap().value, Value::Exact(1));
/// # Ok::<(), sos_solver::game::NotationError>(())
/// ```
pub fn analyze(
    solver: &mut Solver,
    position: &Position,
    rules: Rules,
    control: &AnalysisControl,
) -> Analysis {
    analyze_situation(solver, Situation::level(position, rules), control)
}

/// As [`analyze`], in a game of two with any scores. They change no proven value, but the engine
/// plays for the win from them, and the [advice](Analysis::get_advice) takes them into account.
pub fn analyze_situation(
    solver: &mut Solver,
    situation: Situation,
    control: &AnalysisControl,
) -> Analysis {
    MoveAnalyzer::new(solver, situation, control).run()
}

/// As [`analyze_situation`], starting from what the books and the mirror theorem say.
pub fn analyze_with_books(
    solver: &mut BookSolver,
    situation: Situation,
    control: &AnalysisControl,
) -> Analysis {
    let Situation { position, rules, .. } = situation;
    let source = solver.prepare_analysis(position, rules);
    let mut analysis = analyze_situation(solver.solver_mut(), situation, control);
    let is_complete = analysis.moves.iter().all(|it| it.value.exact().is_some());
    if source == Source::Book || !is_complete {
        analysis.source = source;
    }
    if !is_complete {
        // The book of a grid that is quick to search is consulted only now.
        let probe = solver.books().probe(position, rules);
        if analysis.tighten_bounds(probe.bounds, probe.best_move) {
            analysis.source = source.max(probe.source);
        }
    }
    analysis
}
