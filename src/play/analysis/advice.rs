//! The ranking of analysed moves, in which a proof outranks an estimate.

use super::{Analysis, MoveValue};

/// The move to play, and how well that is supported.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Advice {
    /// The first move of [`Analysis::rank_moves`].
    pub best: MoveValue,
    /// Why it comes first.
    pub basis: AdviceBasis,
}

/// The evidence for an [`Advice`], strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AdviceBasis {
    /// It is proven that no move is better.
    ProvenBest,
    /// The move is proven to win the game.
    ProvenWin,
    /// The move is proven not to lose the game.
    ProvenDraw,
    /// The move's interval lies above those of all other moves, except its mirror images.
    ClearEstimate,
    /// The engine cannot tell the move from others.
    NoClearPreference {
        /// The moves whose intervals reach the first one's, that move included.
        move_count: usize,
    },
}

impl Advice {
    /// Whether the basis is a proof.
    pub const fn is_proven(&self) -> bool {
        matches!(
            self.basis,
            AdviceBasis::ProvenBest | AdviceBasis::ProvenWin | AdviceBasis::ProvenDraw
        )
    }
}

impl MoveValue {
    /// The estimate's interval if there is one, and otherwise the proven bounds.
    fn get_likely_range(&self) -> (f64, f64) {
        let bounds = self.value.bounds();
        self.estimate_interval.unwrap_or((bounds.lower.into(), bounds.upper.into()))
    }
}

impl Analysis {
    /// The moves, best first: those proven best, then those proven to win, then those proven not to
    /// lose, then the open ones, and last those proven to lose. Within each of these groups they are
    /// ordered by exact value or estimate, or by the lower bound if there is neither.
    pub fn rank_moves(&self) -> Vec<&MoveValue> {
        let get_key = |move_value: &MoveValue| {
            let bounds = move_value.value.bounds();
            let proven_outcome = match (bounds.lower + self.lead, bounds.upper + self.lead) {
                (1.., _) => 3,
                (0, _) => 2,
                (_, 0..) => 1,
                _ => 0,
            };
            let expected_value = move_value.estimate.unwrap_or(bounds.lower.into());
            let is_optimal = self.is_optimal(move_value) == Some(true);
            (
                is_optimal,
                proven_outcome,
                expected_value,
                bounds.lower,
                move_value.is_safe,
                bounds.upper,
            )
        };
        let mut ranking: Vec<_> = self.moves.iter().map(|it| (get_key(it), it)).collect();
        ranking.sort_by(|(a, _), (b, _)| b.partial_cmp(a).expect("no estimate is NaN"));
        ranking.into_iter().map(|(_, move_value)| move_value).collect()
    }

    /// The move to play, unless the game is over.
    pub fn get_advice(&self) -> Option<Advice> {
        let best = **self.rank_moves().first()?;
        let basis = match best.value.bounds().lower + self.lead {
            _ if self.is_optimal(&best) == Some(true) => AdviceBasis::ProvenBest,
            1.. => AdviceBasis::ProvenWin,
            0 => AdviceBasis::ProvenDraw,
            _ => self.compare_estimates(&best),
        };
        Some(Advice { best, basis })
    }

    fn compare_estimates(&self, best: &MoveValue) -> AdviceBasis {
        let (low, high) = best.get_likely_range();
        let rivals: Vec<_> =
            self.moves.iter().filter(|it| it.get_likely_range().1 >= low).collect();
        // Only equivalent moves share an interval of positive width.
        let is_equivalent = |rival: &&MoveValue| {
            rival.play == best.play || (low < high && rival.estimate_interval == Some((low, high)))
        };
        if best.estimate_interval.is_some() && rivals.iter().all(is_equivalent) {
            AdviceBasis::ClearEstimate
        } else {
            AdviceBasis::NoClearPreference { move_count: rivals.len() }
        }
    }
}
