//! How well the engine plays.

use sos_solver::game::{Rules, Variant};
use sos_solver::play::{Action, Agent, Game, Player};
use sos_solver::study::stats::Results;

/// A finished game in which each seat has the agent from `create_agent`.
fn play_game(
    board: &str,
    rules: Rules,
    seats: usize,
    create_agent: impl Fn(usize) -> Agent,
) -> Game {
    let mut agents: Vec<_> = (0..seats).map(create_agent).collect();
    let mut game = Game::new(board.parse().unwrap(), rules, seats);
    while let Some(mover) = game.to_move() {
        game.act(Action::Move(agents[mover].choose(game.situation(), None).unwrap())).unwrap();
    }
    game
}

/// The results of `players[0]` in `seat`, against `players[1]` in all other seats.
fn play_in_seat(
    board: &str,
    rules: Rules,
    seats: usize,
    seat: usize,
    players: [Player; 2],
    games: u64,
) -> Results {
    let mut results = Results::default();
    for index in 0..games {
        let create_agent =
            |other| Agent::new(players[usize::from(other != seat)], 8 * index + other as u64);
        results.add(play_game(board, rules, seats, create_agent).scores(), seat);
    }
    results
}

fn play_in_both_seats(board: &str, rules: Rules, players: [Player; 2], games: u64) -> Results {
    let mut results = play_in_seat(board, rules, 2, 0, players, games / 2);
    results.merge(&play_in_seat(board, rules, 2, 1, players, games / 2));
    results
}

/// The games use every search, so a platform whose arithmetic differs fails here. After a change to
/// the engine or the solver, update the boards, and `ENGINE_VERSION` if it has been released.
#[test]
fn games_are_the_same_on_every_platform() {
    let two_seats = Rules::ALL.map(|rules| ("7x7", rules, 2));
    let others = [("9x9", Rules::default(), 2), ("7x7", Rules::default(), 3)];
    let final_boards = two_seats.into_iter().chain(others).map(|(board, rules, seats)| {
        let create_agent = |seat| Agent::new(Player::Engine(5000), seat as u64);
        play_game(board, rules, seats, create_agent).position().to_string()
    });
    let expected = [
        "SOOSSOS/SSOSSOS/SSOSSOS/SSOSSOS/OOOSSSS/SSSSOOO/SSSSSSS",
        "SOOOOOO/SSOSSSO/SSOSSSO/OOOSSOO/OOSSOOO/OOSSOOO/SSOOOOS",
        "OOOSSOS/SSSSSSS/OOO.SSO/OOOO.OO/OOO.OOO/OSSSOOO/OSSOOOO",
        "SOSOOSO/SOOSOSS/SOOSSOO/SSSSSSS/SSSOSSO/SOOSOSO/OSOOSSO",
        "OOSOOOS/OSOSOSO/OOOSSSO/SOSOSSO/SSOOSSO/SSOSOSS/SSSOOSS",
        "OSSSSSS/OOSO.SS/OOSO.SO/O.OSOOO/SO.OOOO/SSOOSOO/SSOOSSS",
        "OOOSSSOSS/OOSSSSSSO/OOOOOOOOS/OSSSSSSSO/SSSOSSSSO/SSOOOSOOO/OOOOSSSSS/SSSSOSSSS/OSSOSOOOO",
        "SSSSOSS/OSSSSOO/OSSOSSO/OOSOSOS/OSOOSSO/OOSOSOS/SSOOSOS",
    ];
    assert_eq!(final_boards.collect::<Vec<_>>(), expected);
}

#[test]
fn network_beats_careful_play_from_the_losing_seat() {
    // The second player is never the last mover on 7×7, and must make an odd number of poisoned cells.
    let players = [Player::Engine(3000), Player::Careful];
    let score = play_in_seat("7x7", Rules::new(Variant::Simple), 2, 1, players, 40).score();
    assert!(score.low > 0.7, "{score:?}");
}

#[test]
fn scoring_run_is_finished_at_every_small_budget() {
    for nodes in (1..40).chain([100, 300, 1000]) {
        for seats in [2, 3] {
            let results = play_in_seat(
                "S.S.S.S.S",
                Rules::default(),
                seats,
                0,
                [Player::Engine(nodes); 2],
                5,
            );
            assert_eq!(results.margin().mean, 4.0, "{nodes} nodes, {seats} seats");
        }
    }
}

#[test]
fn engine_beats_careful_play_under_every_rule_set() {
    for rules in Rules::ALL {
        let score =
            play_in_both_seats("6x6", rules, [Player::Engine(2000), Player::Careful], 60).score();
        assert!(score.low > 0.5, "{rules}: {score:?}");
    }
}

#[test]
fn tenfold_budget_wins() {
    for variant in [Variant::General, Variant::Simple] {
        let players = [Player::Engine(2000), Player::Engine(200)];
        let score = play_in_both_seats("6x6", Rules::new(variant), players, 100).score();
        assert!(score.low > 0.55, "{variant}: {score:?}");
    }
}

#[test]
fn engine_beats_careful_players_from_each_of_three_seats() {
    for seat in 0..3 {
        let get_score = |player, games| {
            play_in_seat("6x6", Rules::default(), 3, seat, [player, Player::Careful], games).score()
        };
        assert!(get_score(Player::Engine(5000), 80).low > get_score(Player::Careful, 1000).high);
    }
}
