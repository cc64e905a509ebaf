//! The killer and history heuristics: moves that gave a cutoff at the same ply.

use crate::game::PackedMove;

/// Moves are indexed modulo this, which is exact for a layout of one word.
const SLOT_COUNT: usize = 128;
/// Plies are indexed modulo this.
const PLY_COUNT: usize = 32;
/// What a cutoff adds to the score of its move: about a third of a policy logit.
const INCREMENT: i16 = 90;
/// Each cutoff takes an eighth off the scores of its ply.
const DECAY_SHIFT: u32 = 3;

/// The recent cutoffs at each ply, counted from the empty grid so that searches of sibling positions
/// can share them.
///
/// When sibling moves get the same reply, the moves below them transpose: `a x b y` is `b x a y`. So a
/// reply with a history leads to a smaller proof than a slightly better reply without one.
#[derive(Clone)]
pub struct CutoffHistory {
    killers: [Option<PackedMove>; PLY_COUNT],
    scores: [[i16; SLOT_COUNT]; PLY_COUNT],
}

impl CutoffHistory {
    pub const fn new() -> Self {
        Self { killers: [None; PLY_COUNT], scores: [[0; SLOT_COUNT]; PLY_COUNT] }
    }

    #[inline(always)]
    pub fn record_cutoff(&mut self, ply: usize, mv: PackedMove) {
        self.killers[ply % PLY_COUNT] = Some(mv);
        self.decay_scores(ply, DECAY_SHIFT);
        self.scores[ply % PLY_COUNT][usize::from(mv.0) % SLOT_COUNT] += INCREMENT;
    }

    /// Halves the scores of `ply`, whose next nodes are only cousins of the earlier ones.
    #[inline(always)]
    pub fn start_siblings(&mut self, ply: usize) {
        self.decay_scores(ply, 1);
    }

    /// The move of the latest cutoff at `ply`. It need not be legal.
    #[inline(always)]
    pub fn get_killer(&self, ply: usize) -> Option<PackedMove> {
        self.killers[ply % PLY_COUNT]
    }

    /// The bonus on the order score of `mv` at `ply`.
    #[inline(always)]
    pub fn get_score(&self, ply: usize, mv: PackedMove) -> i32 {
        self.scores[ply % PLY_COUNT][usize::from(mv.0) % SLOT_COUNT].into()
    }

    #[inline(always)]
    fn decay_scores(&mut self, ply: usize, shift: u32) {
        for score in &mut self.scores[ply % PLY_COUNT] {
            *score -= *score >> shift;
        }
    }
}
