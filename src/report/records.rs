//! The numbers behind the tables in full precision, with one record for each cell.

use super::guarantee::Guarantee;
use super::rule_set_results::{BoardResults, DisplayedResult, Estimate, RuleSetResults};
use super::table::Certainty;
use super::{ResultIndex, TableKind};
use crate::io::escape_formula;
use crate::study::{TableRecord, VERSION};

/// The records behind the tables of these `kinds`.
pub(crate) fn get_table_records(index: &ResultIndex, kinds: &[TableKind]) -> Vec<TableRecord> {
    let mut records = Vec::new();
    for results in index.rule_sets() {
        let from_estimate = |estimate: Estimate| {
            let (shape, estimate) = (estimate.id.shape, Some(estimate));
            make_record(results, BoardResults { shape, proof: None, estimate, guarantee: None })
        };
        if kinds.contains(&TableKind::Advantage) || kinds.contains(&TableKind::Margin) {
            records.extend(results.boards().into_iter().map(|board| make_record(results, board)));
        } else if kinds.contains(&TableKind::Checks) {
            let boards = results.list_solved_boards().into_iter();
            records.extend(boards.map(|board| make_record(results, board)));
        }
        if kinds.contains(&TableKind::Ladder) {
            records.extend(results.ladder().map(from_estimate));
        }
        if kinds.contains(&TableKind::Seats) {
            records.extend(results.seats().map(from_estimate));
        }
    }
    records
}

fn make_record(results: &RuleSetResults, board: BoardResults) -> TableRecord {
    let certainty = match board.displayed_result() {
        DisplayedResult::Proven(_) => Certainty::Proven,
        DisplayedResult::Bounded(_) => Certainty::Bounded,
        DisplayedResult::Estimated(_) => Certainty::Estimated,
    };
    let (proof, estimate) = (board.proof, board.estimate.map(|estimate| estimate.record));
    let get_bound = |guarantee| (board.guarantee == Some(guarantee)).then_some(0);
    TableRecord {
        rows: board.shape.rows(),
        cols: board.shape.cols(),
        rules: results.rules,
        players: estimate.map_or(2, |it| it.players),
        seat: estimate.map_or(1, |it| it.seat),
        status: certainty.status().to_owned(),
        value: proof.and_then(|it| it.value),
        lower: proof.map(|it| it.lower).or(get_bound(Guarantee::CannotLose)),
        upper: proof.map(|it| it.upper).or(get_bound(Guarantee::CannotWin)),
        checked: proof.map(|it| it.checked),
        player: board.estimate.map(|it| escape_formula(&it.id.player.name)),
        seed: estimate.map(|it| it.seed),
        games: estimate.map(|it| it.games),
        distinct_games: estimate.map(|it| it.distinct_games),
        score: estimate.map(|it| it.score),
        score_low: estimate.map(|it| it.score_low),
        score_high: estimate.map(|it| it.score_high),
        mean_margin: estimate.map(|it| it.mean_margin),
        margin_low: estimate.map(|it| it.margin_low),
        margin_high: estimate.map(|it| it.margin_high),
        version: VERSION.to_owned(),
        draw_rate: estimate.map(|it| it.draw_rate()),
        engine_version: estimate.map(|it| it.engine_version),
    }
}
