//! The parallel game runner behind estimates, matches and calibration.
//!
//! Game `n` of a series depends only on the series and `n`, and games are delivered in order. So,
//! clocks aside, the results are the same on any number of threads.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use rand::SeedableRng;
use rayon::prelude::*;

use super::heuristic::AnalyzedBoard;
use super::rng::GameRng;
use super::{
    Action, EngineLimits, Entrant, Game, MAX_SEATS, Player, Referee, SeatStats, TimeLimits,
    derive_seed, is_cancelled,
};
use crate::game::{
    Bitboard, Board, Effect, Geometry, LineBits, PackedMove, Position, Rules, Turn,
    dispatch_popcnt, with_geometry,
};

/// The games between heuristic players that a thread takes at once.
const HEURISTIC_CHUNK_SIZE: u64 = 128;

/// The scores of a game, and a hash of its moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct GameResult {
    /// Each seat's points. Seats that the game does not have keep 0.
    pub scores: [i32; MAX_SEATS],
    /// Equal for games of the same moves in the same order.
    pub move_hash: u64,
    seat_to_move: usize,
}

impl GameResult {
    #[inline(always)]
    fn record_move(&mut self, mv: PackedMove, effect: Effect, seat_count: usize) {
        let code = u64::from(mv.0) + 1;
        self.move_hash =
            (self.move_hash ^ code).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
        self.scores[self.seat_to_move] += effect.gain;
        self.seat_to_move += usize::from(effect.turn == Turn::Passes);
        self.seat_to_move = if self.seat_to_move == seat_count { 0 } else { self.seat_to_move };
    }
}

/// The scores are the game's [standings](Game::standings).
impl From<&Game> for GameResult {
    fn from(game: &Game) -> Self {
        let mut result = Self::default();
        for ply in game.plies() {
            let mv = match ply.action {
                Action::Move(mv) => PackedMove::from_move(mv, ply.before.shape()),
                Action::Skip | Action::Forfeit(_) => PackedMove(u16::MAX),
            };
            result.record_move(mv, game.rules().effect(ply.lines.len() as u32), game.seats());
        }
        result.scores[..game.seats()].copy_from_slice(&game.standings());
        result
    }
}

/// A finished game of a series.
#[derive(Clone, Copy)]
pub(crate) struct PlayedGame<'a> {
    pub index: u64,
    pub result: GameResult,
    pub turns: Turns<'a>,
}

/// The turns of a game, in the form that its runner has them.
#[derive(Clone, Copy)]
pub(crate) enum Turns<'a> {
    /// The moves of an untimed game between heuristic players.
    Moves(&'a [PackedMove]),
    /// Any other game, with the measurements of each seat.
    Refereed(&'a Game, &'a [SeatStats]),
}

/// Games from one position.
pub(crate) struct Series<'a> {
    pub start: &'a Position,
    pub rules: Rules,
    /// The entrant of each seat. Game `n` uses lineup `n % lineups.len()`.
    pub lineups: Vec<Vec<Entrant>>,
    pub limits: TimeLimits,
    pub seed: u64,
    /// Whether heuristic players are timed too, which makes their games much slower.
    pub measures_time: bool,
    /// The limits of an engine, by game index and seat.
    pub get_engine_limits: Option<&'a (dyn Fn(u64, usize) -> EngineLimits + Sync)>,
}

/// Chunks on their way to the consumer, which takes them in order.
struct ChunkQueue<C, F, E> {
    next_index: u64,
    /// The finished chunks by their first game, each with the index after its last game.
    pending: BTreeMap<u64, (u64, C)>,
    consume: F,
    error: Option<E>,
}

impl<'a> Series<'a> {
    /// Untimed games of `entrant` against copies of itself.
    pub fn new_self_play(
        start: &'a Position,
        rules: Rules,
        entrant: &Entrant,
        seat_count: usize,
        seed: u64,
    ) -> Self {
        let (lineups, limits) = (vec![vec![entrant.clone(); seat_count]], TimeLimits::default());
        Self { start, rules, lineups, limits, seed, measures_time: false, get_engine_limits: None }
    }

    /// Plays the games with these `indices` on the current rayon pool, and returns whether all of
    /// them were consumed, as opposed to a prefix before `cancel` was set.
    ///
    /// `add_game` folds a few consecutive games into a chunk, in parallel. `consume` receives the
    /// chunks in order, and its first error ends the series.
    pub fn run<C: Default + Send, E: Send>(
        &self,
        indices: Range<u64>,
        cancel: Option<&AtomicBool>,
        add_game: impl Fn(&mut C, PlayedGame) + Sync,
        consume: impl FnMut(C) -> Result<(), E> + Send,
    ) -> Result<bool, E> {
        let heuristic_lineups = self.get_heuristic_lineups();
        let chunk_size = if heuristic_lineups.is_some() { HEURISTIC_CHUNK_SIZE } else { 1 };
        let next_unplayed = AtomicU64::new(indices.start);
        let (next_index, pending) = (indices.start, BTreeMap::new());
        let queue = Mutex::new(ChunkQueue { next_index, pending, consume, error: None });
        let play_next_chunk = |referee: &mut Referee| {
            let first = next_unplayed.fetch_add(chunk_size, Ordering::Relaxed);
            let (end, mut chunk) = (indices.end.min(first + chunk_size), C::default());
            let add_game = &mut |game: PlayedGame| add_game(&mut chunk, game);
            match &heuristic_lineups {
                _ if first >= end || is_cancelled(cancel) => return None,
                Some(lineups) => self.play_heuristic_games(first..end, lineups, add_game),
                None => self.play_refereed_game(first, referee, add_game)?,
            }
            let queue = &mut *queue.lock().ok()?;
            queue.pending.insert(first, (end, chunk));
            while queue.error.is_none()
                && let Some((end, chunk)) = queue.pending.remove(&queue.next_index)
            {
                (queue.next_index, queue.error) = (end, (queue.consume)(chunk).err());
            }
            queue.error.is_none().then_some(())
        };
        (0..rayon::current_num_threads()).into_par_iter().with_max_len(1).for_each(|_| {
            let mut referee = Referee::new(self.limits, self.seed, cancel);
            while play_next_chunk(&mut referee).is_some() {}
        });
        let queue = queue.into_inner().expect("a panic of a worker has propagated");
        queue.error.map_or(Ok(queue.next_index >= indices.end), Err)
    }

    /// The lineups, if no player searches and nothing is timed. Such games need no referee.
    fn get_heuristic_lineups(&self) -> Option<Vec<Vec<Player>>> {
        let to_heuristic =
            |entrant: &Entrant| entrant.built_in().filter(|&it| it <= Player::Careful);
        let lineups = self.lineups.iter().map(|lineup| lineup.iter().map(to_heuristic).collect());
        lineups
            .collect::<Option<_>>()
            .filter(|_| self.limits.clock.is_none() && !self.measures_time)
    }

    fn play_refereed_game(
        &self,
        index: u64,
        referee: &mut Referee,
        add_game: &mut dyn FnMut(PlayedGame),
    ) -> Option<()> {
        let lineup = &self.lineups[(index % self.lineups.len() as u64) as usize];
        referee.engine_limits =
            std::array::from_fn(|seat| self.get_engine_limits.map(|get| get(index, seat)));
        let game = Game::new(self.start.clone(), self.rules, lineup.len());
        let game = referee.play_game(index, game, lineup)?;
        let turns = Turns::Refereed(&game, &referee.seat_stats[..lineup.len()]);
        add_game(PlayedGame { index, result: GameResult::from(&game), turns });
        Some(())
    }

    fn play_heuristic_games(
        &self,
        indices: Range<u64>,
        lineups: &[Vec<Player>],
        add_game: &mut dyn FnMut(PlayedGame),
    ) {
        let mut moves = Vec::with_capacity(self.start.empty_count());
        with_geometry!(self.start.shape(), self.rules, geometry => {
            let runner = HeuristicGameRunner { geometry, start: self.start.board(), rules: self.rules };
            for index in indices {
                let lineup = &lineups[(index % lineups.len() as u64) as usize];
                let result = runner.play_game(derive_seed(self.seed, index), lineup, &mut moves);
                add_game(PlayedGame { index, result, turns: Turns::Moves(&moves) });
            }
        });
    }
}

/// Plays heuristic players directly on bitboards.
struct HeuristicGameRunner<B: Bitboard, L: LineBits<Cells = B>> {
    geometry: Geometry<B, L>,
    start: Board<B>,
    rules: Rules,
}

impl<B: Bitboard, L: LineBits<Cells = B>> HeuristicGameRunner<B, L> {
    /// Plays one game, and replaces `moves` with its moves.
    fn play_game(&self, seed: u64, lineup: &[Player], moves: &mut Vec<PackedMove>) -> GameResult {
        dispatch_popcnt!(self.play_game_impl(seed, lineup, moves))
    }

    #[inline(always)]
    fn play_game_impl(
        &self,
        seed: u64,
        lineup: &[Player],
        moves: &mut Vec<PackedMove>,
    ) -> GameResult {
        let mut rng = GameRng::seed_from_u64(seed);
        let (mut board, mut result) = (self.start, GameResult::default());
        moves.clear();
        while !board.empty().is_empty() {
            let analyzed = AnalyzedBoard::new(&self.geometry, board);
            let candidates = analyzed.candidate_moves(lineup[result.seat_to_move], self.rules);
            let mv = candidates.choose_random(&mut rng);
            moves.push(mv);
            let points = if analyzed.can_score() { analyzed.count_points(mv) } else { 0 };
            let effect = self.rules.effect(points);
            result.record_move(mv, effect, lineup.len());
            if effect.turn == Turn::GameOver {
                break;
            }
            board = board.with(mv.letter(), mv.cell());
        }
        result
    }
}
