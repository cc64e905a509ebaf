//! The estimates of a sweep that does not specify its games: only for grids without an exact value,
//! by the strongest player that fits a fixed amount of work.

use super::Plan;
use crate::game::{Position, Rules, Shape};
use crate::play::Player;
use crate::study::{ExactKey, ResultStore, Status};

/// Games on each grid. They give a score to within ±0.1.
const GAME_COUNT: u64 = 100;

/// The engine's budgets for each move, strongest first.
const NODE_BUDGETS: [u64; 6] = [100_000, 30_000, 10_000, 5_000, 3_000, 1_000];

/// The limit on the engine's nodes over all games: about 45 core-seconds. It counts nodes and not
/// time, so that every machine selects the same player.
const MAX_TOTAL_NODES: u64 = 450_000_000;

impl Plan {
    /// One plan for each rule set, to estimate the grids that have no exact value in `store`. All
    /// of the plans have the same player.
    pub fn plan_open_grids(&self, store: &ResultStore) -> Vec<Self> {
        let is_open = |shape, rules| {
            let record = store.exact.get(&ExactKey::new(&Position::empty(shape), rules));
            record.is_none_or(|record| record.status != Status::Exact)
        };
        let list_open_grids =
            |rules: Rules| (rules, self.grids().filter(|&shape| is_open(shape, rules)).collect());
        let open_grids: Vec<(_, Vec<Shape>)> = self.rule_sets().map(list_open_grids).collect();
        let areas = open_grids.iter().flat_map(|(_, shapes)| shapes).map(|it| it.area() as u64);
        let player = select_player(areas.sum());
        let games = (player > Player::Careful).then_some(GAME_COUNT);
        let make_plan = |(rules, shapes)| Self {
            shapes,
            rules: vec![rules],
            budget: None,
            verify: None,
            players: vec![player.into()],
            games,
            ..self.clone()
        };
        open_grids.into_iter().map(make_plan).collect()
    }
}

/// The strongest player whose games on grids of `total_area` cells fit in [`MAX_TOTAL_NODES`].
fn select_player(total_area: u64) -> Player {
    let fits = |&nodes: &u64| nodes * total_area * GAME_COUNT <= MAX_TOTAL_NODES;
    NODE_BUDGETS.into_iter().find(fits).map_or(Player::Careful, Player::Engine)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_cells_select_a_weaker_player() {
        let players = [1, 100, 1000, 1_000_000].map(select_player);
        assert!(players.is_sorted_by(|a, b| a > b), "{players:?}");
        assert_eq!((players[0], players[3]), (Player::Engine(100_000), Player::Careful));
    }
}
