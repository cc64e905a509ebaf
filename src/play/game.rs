//! A game in progress: whose turn it is, the scores, and who made each line.

use super::{MAX_SEATS, Situation};
use crate::game::{Cell, IllegalMove, Move, Position, Rules, Turn};

/// What a player does with a turn.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Writes a letter.
    Move(Move),
    /// Runs out of time, and so loses the turn, even a bonus turn.
    Skip,
    /// Forfeits the game, for this reason. The other players split the win.
    Forfeit(String),
}

/// One turn of a game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ply {
    /// Whose turn it was, counted from 0.
    pub seat: usize,
    /// The grid that the player saw.
    pub before: Position,
    /// What the player did.
    pub action: Action,
    /// The points that it earned. A sudden win counts +1 and a sudden loss −1.
    pub gain: i32,
    /// The lines that it completed.
    pub lines: Vec<[Cell; 3]>,
}

/// A game between 2 to [`MAX_SEATS`] players. Seats are counted from 0, and seat 0 starts.
///
/// It ends when the position is over, when a player forfeits, or when every seat has been skipped
/// in a row: a skip is a free pass, so players with no safe move left could otherwise wait for ever.
///
/// ```
/// use sos_solver::game::Rules;
/// use sos_solver::play::{Action, Game};
///
/// let mut game = Game::new("S..".parse()?, Rules::default(), 2);
/// game.act(Action::Move("O@r1c2".parse()?))?;
/// game.act(Action::Move("S@r1c3".parse()?))?;
/// assert_eq!(game.scores(), [0, 1]);
/// assert_eq!(game.winners(), Some(vec![1]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    rules: Rules,
    position: Position,
    seat: usize,
    scores: Vec<i32>,
    plies: Vec<Ply>,
}

impl Game {
    /// A game from `start`, with no points yet.
    ///
    /// # Panics
    /// Unless there are 2 to [`MAX_SEATS`] seats.
    pub fn new(start: Position, rules: Rules, seats: usize) -> Self {
        assert!((2..=MAX_SEATS).contains(&seats), "a game has 2 to {MAX_SEATS} seats");
        Self { rules, position: start, seat: 0, scores: vec![0; seats], plies: Vec::new() }
    }

    /// The rules.
    pub const fn rules(&self) -> Rules {
        self.rules
    }

    /// The current position.
    pub const fn position(&self) -> &Position {
        &self.position
    }

    /// The number of players.
    pub fn seats(&self) -> usize {
        self.scores.len()
    }

    /// Whose turn it is, unless the game is over.
    pub fn to_move(&self) -> Option<usize> {
        let skips = self.plies.iter().rev().take_while(|ply| ply.action == Action::Skip).count();
        let is_over = self.forfeiter().is_some()
            || skips == self.seats()
            || self.position.is_over(self.rules);
        (!is_over).then_some(self.seat)
    }

    /// The points of each seat.
    pub fn scores(&self) -> &[i32] {
        &self.scores
    }

    /// Every turn so far.
    pub fn plies(&self) -> &[Ply] {
        &self.plies
    }

    /// Every line completed in this game, with the seat that completed it.
    pub fn lines(&self) -> impl Iterator<Item = (usize, [Cell; 3])> {
        self.plies.iter().flat_map(|ply| ply.lines.iter().map(|&line| (ply.seat, line)))
    }

    /// The seat that forfeited.
    pub fn forfeiter(&self) -> Option<usize> {
        let last = self.plies.last()?;
        matches!(last.action, Action::Forfeit(_)).then_some(last.seat)
    }

    /// What decides the result: the scores, or after a forfeit −1 for that seat and 0 for the rest.
    pub(crate) fn standings(&self) -> Vec<i32> {
        match self.forfeiter() {
            Some(forfeiter) => {
                (0..self.seats()).map(|seat| -i32::from(seat == forfeiter)).collect()
            }
            None => self.scores.clone(),
        }
    }

    /// The seats that share the win, once the game is over. A draw is a win that all share.
    pub fn winners(&self) -> Option<Vec<usize>> {
        let standings = self.standings();
        let wins = |&seat: &usize| standings.iter().all(|&other| other <= standings[seat]);
        self.to_move().is_none().then(|| (0..self.seats()).filter(wins).collect())
    }

    /// The input of the player to move.
    pub fn situation(&self) -> Situation<'_> {
        let Self { rules, ref position, seat, ref scores, .. } = *self;
        Situation { position, rules, scores, seat }
    }

    /// Takes the turn of the player to move.
    ///
    /// # Errors
    /// If the game is over or the move's cell is not free. The game is then unchanged.
    pub fn act(&mut self, action: Action) -> Result<&Ply, IllegalMove> {
        let seat = self.to_move().ok_or(IllegalMove::GameOver)?;
        let before = self.position.clone();
        let (mut effect, mut lines) = (self.rules.effect(0), Vec::new());
        if let Action::Move(mv) = action {
            effect = self.position.play(mv, self.rules)?;
            if effect.gain != 0 {
                lines = self.position.completed_lines(self.rules);
                lines.retain(|line| line.contains(&mv.cell));
            }
        }
        self.scores[seat] += effect.gain;
        if effect.turn == Turn::Passes {
            self.seat = (seat + 1) % self.seats();
        }
        Ok(self.plies.push_mut(Ply { seat, before, action, gain: effect.gain, lines }))
    }

    /// Takes back the last turn, if there is one.
    pub fn undo(&mut self) -> Option<Ply> {
        let ply = self.plies.pop()?;
        self.position = ply.before.clone();
        self.seat = ply.seat;
        self.scores[ply.seat] -= ply.gain;
        Some(ply)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Variant;

    fn replay(start: &str, variant: Variant, seats: usize, turns: &str) -> Game {
        let mut game = Game::new(start.parse().unwrap(), Rules::new(variant), seats);
        for turn in turns.split_whitespace() {
            game.act(turn.parse().map_or(Action::Skip, Action::Move)).unwrap();
        }
        game
    }

    #[test]
    fn completing_a_line_scores_and_keeps_the_turn() {
        let game = replay("SOS..../S.S....", Variant::General, 3, "O@r1c7 O@r2c2");
        assert_eq!((game.scores(), game.to_move()), (&[0, 1, 0][..], Some(1)));
        let line = [0, 1, 2].map(|col| Cell { row: 1, col });
        assert_eq!(game.lines().collect::<Vec<_>>(), [(1, line)]);
    }

    #[test]
    fn the_first_line_decides_sudden_death() {
        let winners = |variant| replay("S....", variant, 3, "O@r1c2 S@r1c3").winners();
        assert_eq!(winners(Variant::Simple), Some(vec![1]));
        assert_eq!(winners(Variant::Misere), Some(vec![0, 2]));
        assert_eq!(winners(Variant::General), None);
    }

    #[test]
    fn a_full_round_of_skips_ends_the_game() {
        let mut game = replay("S.S..S.", Variant::General, 3, "O@r1c2 skip skip O@r1c7 skip skip");
        assert_eq!(game.to_move(), Some(2));
        game.act(Action::Skip).unwrap();
        assert_eq!(game.winners(), Some(vec![0]));
        assert_eq!(game.act(Action::Skip), Err(IllegalMove::GameOver));
    }

    #[test]
    fn a_forfeit_loses_whatever_the_score() {
        let mut game = replay("S.S..", Variant::General, 3, "O@r1c2");
        game.act(Action::Forfeit("crashed".into())).unwrap();
        assert_eq!(game.winners(), Some(vec![1, 2]));
    }

    #[test]
    fn undo_and_illegal_moves_restore_the_state() {
        let earlier = replay("S.S.", Variant::Reverse, 2, "skip");
        let mut later = replay("S.S.", Variant::Reverse, 2, "skip O@r1c2 S@r1c4");
        assert_eq!(later.winners(), Some(vec![0]));
        later.undo();
        later.undo();
        assert!(later.act(Action::Move("S@r1c1".parse().unwrap())).is_err());
        assert_eq!(later, earlier);
    }
}
