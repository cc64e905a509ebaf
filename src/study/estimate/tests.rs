use super::*;

fn make_experiment(board: &str, player: Player, seats: usize) -> Experiment {
    let start = board.parse().unwrap();
    Experiment { seats, ..Experiment::new(start, Rules::default(), player, 1) }
}

#[test]
fn heuristic_players_reproduce_the_reference_within_sampling_error() {
    type Row = (usize, usize, Player, f64, f64, f64, f64, f64, f64);
    const GAMES: u64 = 4000;
    let table = include_bytes!("../../../tests/data/selfplay.csv");
    for row in csv::Reader::from_reader(&table[..]).deserialize::<Row>() {
        let (rows, cols, player, games, wins, draws, losses, margin, deviation) = row.unwrap();
        let experiment = make_experiment(&format!("{rows}x{cols}"), player, 2);
        let actual = experiment.run(Length::games(GAMES), Watch::default()).seats[0];
        let assert_close = |actual: f64, expected: f64, deviation: f64| {
            let error = 4.0 * deviation / (GAMES as f64).sqrt();
            assert!(
                (actual - expected).abs() <= error,
                "{rows}x{cols} {player}: {actual} {expected}"
            );
        };
        assert_close(actual.margin().mean, margin, deviation);
        for (count, expected) in
            [(actual.wins, wins), (actual.draws, draws), (actual.losses, losses)]
        {
            let share = expected / games;
            assert_close(count as f64 / GAMES as f64, share, (share * (1.0 - share)).sqrt());
        }
    }
}

#[test]
fn thread_count_and_batching_do_not_change_the_games() {
    for (player, games) in [(Player::Careful, 500), (Player::Engine(200), 12)] {
        let experiment = make_experiment("4x5", player, 3);
        let on_threads = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| experiment.run(Length::games(games), Watch::default()))
        };
        let mut merged = Tally::default();
        for batch in [0..7, 7..games] {
            let stored = serde_json::to_string(&experiment.play(batch, Watch::default()));
            merged.merge(serde_json::from_str(&stored.unwrap()).unwrap());
        }
        assert_eq!(on_threads(1), merged);
        assert_eq!(on_threads(5), merged);
    }
}

#[test]
fn repeated_games_count_once() {
    let tally =
        make_experiment("1x3", Player::Random, 2).run(Length::games(2000), Watch::default());
    assert_eq!((tally.games(), tally.distinct_games()), (2000, 6 * 4 * 2));
}

#[test]
fn play_stops_soon_after_the_precision_is_reached() {
    let length = Length { games: Length::MAX_GAMES, precision: Some(0.02) };
    let tally = make_experiment("5x5", Player::Careful, 2).run(length, Watch::default());
    assert!((0.018..=0.02).contains(&tally.seats[0].score().radius()));
}
