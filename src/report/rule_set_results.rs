//! The results for each empty grid under one rule set, and the choice of which to display.

use std::collections::{BTreeMap, BTreeSet};

use super::guarantee::Guarantee;
use crate::game::{Position, Rules, Shape};
use crate::play::Player;
use crate::solve::{Bounds, Value};
use crate::study::{EstimateRecord, ExactRecord, Record};

/// An estimate hides those of weaker players only if its score is known to within this radius,
/// which takes at most 100 games.
const MAX_RELIABLE_RADIUS: f64 = 0.1;

/// The results for one rule set. Every shape in it is [canonical](Shape::canonical).
pub(super) struct RuleSetResults {
    pub rules: Rules,
    /// Each proof, with the location of the row that last tightened its bounds.
    proofs: BTreeMap<Shape, (ExactRecord, String)>,
    estimates: BTreeMap<EstimateId, EstimateRecord>,
    /// The versions of the engine that occur in `estimates`.
    engine_versions: BTreeSet<u32>,
}

/// Identifies a player. The order is by strength, weakest first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PlayerKey {
    /// A clock changes the game, so timed play ranks below all untimed play.
    is_untimed: bool,
    /// `None` unless the player uses the engine.
    engine_version: Option<u32>,
    /// `None` for external bots, whose strength is unknown.
    player: Option<Player>,
    /// One line of text, which may come from a user's file.
    pub name: String,
}

/// The key under which estimates of different seeds are merged.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct EstimateId {
    pub seat_count: usize,
    pub shape: Shape,
    pub player: PlayerKey,
    pub seat: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Estimate<'a> {
    pub id: &'a EstimateId,
    pub record: &'a EstimateRecord,
}

/// The proof and the chosen estimate for one board of two players. At least one is present.
#[derive(Clone, Copy)]
pub(super) struct BoardResults<'a> {
    pub shape: Shape,
    pub proof: Option<&'a ExactRecord>,
    pub estimate: Option<Estimate<'a>>,
    /// What the mirror theorem says, unless the value is exact.
    pub guarantee: Option<Guarantee>,
}

/// The result that a table or a map shows for a board.
#[derive(Clone, Copy)]
pub(super) enum DisplayedResult<'a> {
    Proven(i32),
    Bounded(Bounds),
    Estimated(Estimate<'a>),
}

impl RuleSetResults {
    pub fn new(rules: Rules) -> Self {
        let (proofs, estimates) = (BTreeMap::new(), BTreeMap::new());
        Self { rules, proofs, estimates, engine_versions: BTreeSet::new() }
    }

    /// Merges `record` into the proof for its board. Fails if their bounds are disjoint.
    pub fn add_exact(&mut self, record: ExactRecord, location: String) -> Result<(), String> {
        let shape = record.board.shape().canonical();
        let (board, rows, cols) = (Position::empty(shape), shape.rows(), shape.cols());
        let record = ExactRecord { board, rows, cols, best_move: None, ..record };
        let narrowed = Guarantee::find(shape, self.rules).map(|it| it.narrow(record.bounds()));
        let bounds = narrowed.filter(|it| it.lower <= it.upper).unwrap_or(record.bounds());
        let record = record.with_bounds(bounds);
        let Some((stored, stored_location)) = self.proofs.get_mut(&shape) else {
            self.proofs.insert(shape, (record, location));
            return Ok(());
        };
        let merged = stored
            .merged(&record)
            .map_err(|cause| format!("{cause}; compare {stored_location}"))?;
        if merged.bounds() != stored.bounds() {
            *stored_location = location;
        }
        *stored = merged;
        Ok(())
    }

    /// Merges `record` with the estimates of other seeds.
    pub fn add_estimate(&mut self, record: EstimateRecord) {
        let (shape, player) = (record.shape().canonical(), PlayerKey::of(&record));
        self.engine_versions.extend(player.engine_version);
        let id = EstimateId { seat_count: record.players, shape, player, seat: record.seat };
        (self.estimates.entry(id))
            .and_modify(|it| *it = it.merged(&record).expect("estimates never conflict"))
            .or_insert(record);
    }

    /// The name of `player`, with its engine version if the results have more than one.
    pub fn format_player(&self, player: &PlayerKey) -> String {
        match player.engine_version {
            Some(version) if self.engine_versions.len() > 1 => {
                format!("{} v{version}", player.name)
            }
            _ => player.name.clone(),
        }
    }

    pub fn proof(&self, shape: Shape) -> Option<&ExactRecord> {
        self.proofs.get(&shape).map(|(record, _)| record)
    }

    pub fn proofs(&self) -> impl Iterator<Item = &ExactRecord> {
        self.proofs.values().map(|(record, _)| record)
    }

    /// The first player's estimates in games of two: by board, then weakest player first.
    pub fn ladder(&self) -> impl Iterator<Item = Estimate<'_>> {
        self.estimates().filter(|it| it.id.seat_count == 2 && it.id.seat == 1)
    }

    /// Each seat's estimates in games of three or more.
    pub fn seats(&self) -> impl Iterator<Item = Estimate<'_>> {
        self.estimates().filter(|it| it.id.seat_count > 2)
    }

    fn estimates(&self) -> impl Iterator<Item = Estimate<'_>> {
        self.estimates.iter().map(|(id, record)| Estimate { id, record })
    }

    /// Every board that has a proof or an estimate for two players. Its estimate is that of the
    /// [common player](Self::find_common_player), or else of its strongest reliable player.
    pub fn boards(&self) -> Vec<BoardResults<'_>> {
        let ladder: Vec<_> = self.ladder().collect();
        let candidates: BTreeMap<_, _> = (ladder.chunk_by(|a, b| a.id.shape == b.id.shape))
            .map(|estimates| (estimates[0].id.shape, select_reliable(estimates)))
            .collect();
        let common_player = self.find_common_player(&candidates);
        let shapes: BTreeSet<_> = self.proofs.keys().chain(candidates.keys()).copied().collect();
        let get_results = |shape| {
            let estimates = candidates.get(&shape).map_or(&[][..], Vec::as_slice);
            let common = estimates.iter().find(|it| Some(&it.id.player) == common_player);
            let estimate = common.or(estimates.last()).copied();
            let proof = self.proof(shape);
            let is_solved = proof.is_some_and(|proof| proof.value.is_some());
            let guarantee = Guarantee::find(shape, self.rules).filter(|_| !is_solved);
            BoardResults { shape, proof, estimate, guarantee }
        };
        shapes.into_iter().map(get_results).collect()
    }

    /// Those of [`boards`](Self::boards) that have an exact value.
    pub fn list_solved_boards(&self) -> Vec<BoardResults<'_>> {
        let is_solved = |board: &BoardResults| board.proof.is_some_and(|it| it.value.is_some());
        self.boards().into_iter().filter(is_solved).collect()
    }

    /// The strongest player that has one of the `candidates` on every open board, so that all cells
    /// of a table are comparable. It never hides the engine behind a player that does not search.
    fn find_common_player<'a>(
        &self,
        candidates: &BTreeMap<Shape, Vec<Estimate<'a>>>,
    ) -> Option<&'a PlayerKey> {
        let open_boards = || candidates.iter().filter(|&(&shape, _)| is_open(self.proof(shape)));
        let mut board_counts = BTreeMap::new();
        for estimate in open_boards().flat_map(|(_, estimates)| estimates) {
            *board_counts.entry(&estimate.id.player).or_insert(0) += 1;
        }
        let (strongest, open_count) = (*board_counts.keys().last()?, open_boards().count());
        let (common, _) = board_counts.into_iter().rfind(|&(_, count)| count == open_count)?;
        (common.engine_version.is_some() || strongest.engine_version.is_none()).then_some(common)
    }
}

/// The reliable ones of a board's `estimates`. If there are none, those with the most distinct games.
fn select_reliable<'a>(estimates: &[Estimate<'a>]) -> Vec<Estimate<'a>> {
    let rank = |Estimate { record, .. }: &Estimate| {
        let is_reliable =
            !record.is_repetitive() && record.score_interval().radius() <= MAX_RELIABLE_RADIUS;
        if is_reliable { u64::MAX } else { record.distinct_games }
    };
    let max_rank = estimates.iter().map(rank).max();
    estimates.iter().filter(|it| Some(rank(it)) == max_rank).copied().collect()
}

/// Whether `proof` rules out no outcome, other than the one that the mirror theorem rules out.
fn is_open(proof: Option<&ExactRecord>) -> bool {
    proof.is_none_or(|proof| {
        let undecided = Bounds { lower: -1, upper: 1 };
        let guarantee = Guarantee::find(proof.board.shape(), proof.rule_set());
        let undecided = guarantee.map_or(undecided, |it| it.narrow(undecided));
        proof.bounds().meet(undecided) == undecided
    })
}

impl PlayerKey {
    fn of(record: &EstimateRecord) -> Self {
        let player = record.player.parse::<Player>().ok();
        let is_unprintable = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
        let name = player.map_or_else(|| record.player.replace(is_unprintable, " "), String::from);
        let clock = record.clock.map(|seconds| format!(", {seconds}s clock"));
        Self {
            is_untimed: clock.is_none(),
            engine_version: (player > Some(Player::Careful)).then_some(record.engine_version),
            player,
            name: name + &clock.unwrap_or_default(),
        }
    }
}

impl<'a> BoardResults<'a> {
    /// The proof, unless it [is open](is_open) and there is an estimate.
    pub fn displayed_result(self) -> DisplayedResult<'a> {
        match (self.proof.map(ExactRecord::proven), self.estimate) {
            (_, Some(estimate)) if is_open(self.proof) => DisplayedResult::Estimated(estimate),
            (Some(Value::Exact(value)), _) => DisplayedResult::Proven(value),
            (Some(Value::Bounded(bounds)), _) => DisplayedResult::Bounded(bounds),
            (None, _) => unreachable!("a board has a proof or an estimate"),
        }
    }

    /// The estimate, if it is the displayed result.
    pub fn displayed_estimate(self) -> Option<Estimate<'a>> {
        self.estimate.filter(|_| is_open(self.proof))
    }
}
