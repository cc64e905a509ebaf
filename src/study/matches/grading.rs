//! Grades the moves of a match against perfect play.

use super::{Match, MatchResults};
use crate::game::Position;
use crate::play::review::{Accuracy, MoveReviewer};
use crate::play::{Action, Entrant};

/// The most games that can be graded. They are kept in memory until the match ends.
pub(crate) const MAX_GRADED_GAMES: u64 = 10_000;

/// Which games of a match are graded.
#[derive(Clone, Copy)]
pub(crate) struct GradingPolicy {
    /// The number of games, from the first.
    pub game_limit: u64,
    /// No further game is graded once the solver has spent this many nodes.
    pub node_limit: u64,
}

impl GradingPolicy {
    /// Grades the first `game_limit` games, whatever that costs.
    pub const fn for_games(game_limit: u64) -> Self {
        Self { game_limit, node_limit: u64::MAX }
    }

    /// The default. A bot's author wants grades, so they cover more games and larger boards than
    /// between built-in players, where grading would take longer than the match.
    pub fn for_match(start: &Position, seats: usize, sides: &[Entrant]) -> Self {
        let has_bot = sides.iter().any(|side| side.built_in().is_none());
        let (max_empty_cells, game_limit) =
            if has_bot { (25, MAX_GRADED_GAMES) } else { (20, 100) };
        let is_solvable = seats == 2 && start.empty_count() <= max_empty_cells;
        Self { game_limit: if is_solvable { game_limit } else { 0 }, node_limit: 100_000_000 }
    }
}

/// How both sides of a match moved, against perfect play.
#[derive(Clone, Copy)]
pub(crate) struct Grades {
    pub games: u64,
    /// The solver's budget for each position.
    pub nodes: Option<u64>,
    pub sides: [Accuracy; 2],
}

impl Match {
    /// Grades the kept games in order, until `reviewer` is cancelled or has spent `node_limit`
    /// nodes. `on_game` is called after each game.
    pub fn grade(
        &self,
        results: &MatchResults,
        reviewer: &mut MoveReviewer,
        node_limit: u64,
        on_game: impl Fn(),
    ) -> Grades {
        let nodes = reviewer.control.budget.nodes;
        let mut grades = Grades { games: 0, nodes, sides: Default::default() };
        for game in &results.games_to_grade {
            let mut sides = grades.sides;
            for ply in game.plies().iter().rev() {
                if let Action::Move(mv) = ply.action {
                    let side = self.get_side(grades.games, ply.seat);
                    reviewer.grade_move(&ply.before, mv, self.rules, &mut sides[side]);
                }
            }
            if reviewer.is_cancelled() {
                break;
            }
            grades = Grades { games: grades.games + 1, sides, ..grades };
            on_game();
            if reviewer.solver.solver().nodes() >= node_limit {
                break;
            }
        }
        grades
    }
}
