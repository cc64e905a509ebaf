//! Names the players behind the estimates of a table or a map.

use std::collections::BTreeMap;

use super::labels;
use super::rule_set_results::{BoardResults, Estimate, PlayerKey, RuleSetResults};

/// The caption of any table or figure that shows an estimate.
pub(super) const ESTIMATE_CAPTION: &str = "Estimates come from self-play and are not proofs.";

/// The players of the displayed estimates.
pub(super) struct PlayerLegend<'a>(BTreeMap<&'a PlayerKey, LegendEntry>);

struct LegendEntry {
    name: String,
    /// The letter beside this player's estimates. It is empty if there is only one player.
    mark: String,
    min_games: u64,
    max_games: u64,
}

impl<'a> PlayerLegend<'a> {
    pub fn new(results: &RuleSetResults, boards: &[BoardResults<'a>]) -> Self {
        let mut entries = BTreeMap::new();
        for Estimate { id, record } in boards.iter().filter_map(|it| it.displayed_estimate()) {
            let entry = entries.entry(&id.player).or_insert_with(|| LegendEntry {
                name: results.format_player(&id.player),
                mark: String::new(),
                min_games: u64::MAX,
                max_games: 0,
            });
            entry.min_games = entry.min_games.min(record.games);
            entry.max_games = entry.max_games.max(record.games);
        }
        if entries.len() > 1 {
            let marks = ('a'..='z').map(String::from).chain((2..).map(|index| format!("z{index}")));
            entries.values_mut().zip(marks).for_each(|(entry, mark)| entry.mark = mark);
        }
        Self(entries)
    }

    /// The mark of the player of `estimate`, which must be a displayed one.
    pub fn get_mark(&self, estimate: Estimate) -> &str {
        &self.0[&estimate.id.player].mark
    }

    /// The caption, unless no estimate is displayed.
    pub fn format_caption(&self) -> Option<String> {
        match self.0.len() {
            0 => None,
            1 => Some(ESTIMATE_CAPTION.to_owned()),
            count => Some(format!(
                "{ESTIMATE_CAPTION} They mix {count} players: compare only those with the same letter."
            )),
        }
    }

    /// A sentence for each player.
    pub fn format_lines(&self) -> impl Iterator<Item = String> {
        self.0.values().map(|LegendEntry { name, mark, min_games, max_games }| {
            let label = if mark.is_empty() { "Player" } else { mark };
            format!("{label}: {name} ({} a board).", labels::format_games(*min_games, *max_games))
        })
    }
}
