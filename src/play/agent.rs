//! The interface through which any built-in player chooses a move.

use std::sync::atomic::AtomicBool;

use rand::SeedableRng;

use super::Player;
use super::book_player::BookPlayer;
use super::engine::{Engine, EngineLimits, Horizons};
use super::heuristic::choose_heuristic_move;
use super::rng::GameRng;
use crate::game::{Move, Position, Rules};

/// The most players that a game can have.
pub const MAX_SEATS: usize = 6;

/// The input of a player that is to move.
#[derive(Clone, Copy, Debug)]
pub struct Situation<'a> {
    /// The board.
    pub position: &'a Position,
    /// The rules.
    pub rules: Rules,
    /// The points so far of each of the 2 to [`MAX_SEATS`] seats: negative under Reverse rules.
    pub scores: &'a [i32],
    /// The seat to move, counted from 0.
    pub seat: usize,
}

impl<'a> Situation<'a> {
    /// A game of two with level scores.
    pub const fn level(position: &'a Position, rules: Rules) -> Self {
        Self { position, rules, scores: &[0, 0], seat: 0 }
    }

    /// The mover's points so far minus those of the best other seat.
    pub(crate) fn get_lead(&self) -> i32 {
        let others = self.scores.iter().enumerate().filter(|&(seat, _)| seat != self.seat);
        self.scores[self.seat] - others.map(|(_, &score)| score).max().unwrap_or(0)
    }
}

/// A player with its own random number generator. The same seed and situations give the same moves.
///
/// ```
/// use sos_solver::game::Rules;
/// use sos_solver::play::{Agent, Player, Situation};
///
/// let position = "S.S..S".parse()?;
/// let mut agent = Agent::new(Player::Engine(1000), 1);
/// let mv = agent.choose(Situation::level(&position, Rules::default()), None);
/// assert_eq!(mv, Some("S@r1c2".parse()?));
/// # Ok::<(), sos_solver::game::NotationError>(())
/// ```
pub struct Agent {
    player: Player,
    rng: GameRng,
    engine: Option<Engine>,
    book_player: Option<BookPlayer>,
}

impl Agent {
    /// The player, at the start of a game.
    pub fn new(player: Player, seed: u64) -> Self {
        let book_player = (player == Player::Perfect).then(BookPlayer::new);
        Self {
            player,
            rng: GameRng::seed_from_u64(seed),
            engine: player.budget().map(Engine::new),
            book_player,
        }
    }

    /// Restarts the random number generator, and keeps the solver's table.
    pub(crate) fn reseed(&mut self, seed: u64) {
        self.rng = GameRng::seed_from_u64(seed);
        self.book_player.iter_mut().for_each(BookPlayer::reset);
    }

    /// Applies `limits`, if there are any and the player is an engine.
    pub(super) fn with_limits(mut self, limits: Option<EngineLimits>) -> Self {
        if let Some((engine, limits)) = self.engine.as_mut().zip(limits) {
            engine.limits = limits;
        }
        self
    }

    /// The most empty cells from which this agent has searched to the end.
    pub(super) fn horizons(&self) -> Horizons {
        self.engine.as_ref().map(|engine| engine.horizons).unwrap_or_default()
    }

    /// The player's move, or `None` if the game is over or `cancel` was set during the search.
    pub fn choose(&mut self, situation: Situation, cancel: Option<&AtomicBool>) -> Option<Move> {
        let Situation { position, rules, .. } = situation;
        if position.is_over(rules) {
            return None;
        } else if let Some(player) = self.book_player.as_mut().filter(|it| it.applies_to(situation))
        {
            return player.choose_move(situation, cancel);
        }
        match &mut self.engine {
            Some(engine) => engine.choose_move(situation, &mut self.rng, cancel),
            None => Some(choose_heuristic_move(self.player, position, rules, &mut self.rng)),
        }
    }
}
