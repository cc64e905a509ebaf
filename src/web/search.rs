//! The searches behind a request: what the books, the table and a time limit can prove.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use crate::game::Move;
use crate::play::{Advice, Analysis, AnalysisControl, Game, MoveValue};
use crate::play::{analyze_with_books, get_default_engine_nodes};
use crate::solve::{BookSolver, Bounds, Budget, Control};

/// The limits before an engine move: on following a book's strategy, and on reading the table.
const STRATEGY_TIME: Duration = Duration::from_secs(2);
const LOOKUP_TIME: Duration = Duration::from_millis(100);

/// The solver, for the duration of one request.
pub(super) struct Searcher<'a> {
    pub solver: &'a mut BookSolver,
    pub cancel: &'a AtomicBool,
    pub seed: u64,
}

impl Searcher<'_> {
    /// Analyzes the current position of `game` for about `time`.
    pub fn analyze_game(&mut self, game: &Game, time: Duration) -> Analysis {
        let start = Instant::now();
        let strategy = self.find_strategy_move(game, time / 2);
        let time = time.saturating_sub(start.elapsed()).max(time / 2);
        let budget = Budget { nodes: None, time: Some(time) };
        let engine_nodes = get_default_engine_nodes(game.position(), game.rules(), budget);
        self.analyze(game, strategy, time, engine_nodes)
    }

    /// Returns `mv`, unless another move is proven to keep a result that `mv` may give up.
    pub fn preserve_proven_result(&mut self, game: &Game, mv: Move) -> Move {
        let strategy = self.find_strategy_move(game, STRATEGY_TIME);
        let analysis = self.analyze(game, strategy, LOOKUP_TIME, 0);
        let get_lower = |move_value: &MoveValue| move_value.value.bounds().lower;
        match analysis.get_advice().filter(Advice::is_proven) {
            Some(Advice { best, .. })
                if analysis.get(mv).map(get_lower) < Some(get_lower(&best)) =>
            {
                best.play
            }
            _ => mv,
        }
    }

    /// A move that keeps the margin which the books guarantee at the start of `game`, with the value
    /// that it reaches. Below a book's leaves this takes one search, and an analysis one for each move.
    fn find_strategy_move(&mut self, game: &Game, time: Duration) -> Option<(Move, i32)> {
        let probe = self.solver.books().probe(&game.plies().first()?.before, game.rules());
        let margin =
            if game.to_move()? == 0 { probe.lower_bound()? } else { -probe.upper_bound()? };
        let (target, control) = (margin - get_lead(game), limit_search(time, self.cancel));
        Some((self.solver.find_move(game.position(), game.rules(), target, &control)?, target))
    }

    fn analyze(
        &mut self,
        game: &Game,
        strategy: Option<(Move, i32)>,
        time: Duration,
        engine_nodes: u64,
    ) -> Analysis {
        let search = limit_search(time, self.cancel);
        let control = AnalysisControl { search, engine_nodes, seed: self.seed, found: None };
        let mut analysis = analyze_with_books(self.solver, game.situation(), &control);
        if let Some((mv, lower)) = strategy {
            analysis.tighten_bounds(Bounds { lower, ..Bounds::UNKNOWN }, Some(mv));
        }
        analysis
    }
}

fn limit_search(time: Duration, cancel: &AtomicBool) -> Control<'_> {
    Control { cancel: Some(cancel), ..Budget { nodes: None, time: Some(time) }.into() }
}

/// The mover's score minus its opponent's. Once the game is over, the first seat's.
pub(super) fn get_lead(game: &Game) -> i32 {
    let seat = game.to_move().unwrap_or(0);
    game.scores()[seat] - game.scores()[1 - seat]
}
