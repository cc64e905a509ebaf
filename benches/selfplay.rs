//! The cost of a game of self-play, by player, board and number of threads.
//!
//! `cargo bench --bench selfplay`

use std::num::NonZero;
use std::time::{Duration, Instant};

use rayon::ThreadPoolBuilder;
use sos_solver::game::Rules;
use sos_solver::play::Player;
use sos_solver::study::estimate::{Experiment, Watch};

const CASES: &[(Player, &[&str])] = &[
    (Player::Random, &["9x9"]),
    (Player::Greedy, &["9x9"]),
    (Player::Careful, &["5x5", "7x7", "9x9", "12x12", "16x16", "32x32"]),
    (Player::Engine(1_000), &["5x5", "7x7", "9x9"]),
    (Player::Engine(10_000), &["5x5", "7x7", "9x9"]),
    (Player::Engine(100_000), &["7x7"]),
];

/// Microseconds a game, from the first doubling of the games that takes a fifth of a second.
fn measure_game_time(experiment: &Experiment, threads: usize) -> f64 {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can start");
    let mut games = 2 * threads as u64;
    loop {
        let start = Instant::now();
        pool.install(|| experiment.play(0..games, Watch::default()));
        if start.elapsed() > Duration::from_millis(200) {
            return start.elapsed().as_secs_f64() * 1e6 / games as f64;
        }
        games *= 2;
    }
}

/// The minimum of three runs for each thread count, since other load can only add time.
fn measure_best_times(experiment: &Experiment, threads: [usize; 2]) -> [f64; 2] {
    (0..3).fold([f64::MAX; 2], |best, _| {
        [0, 1].map(|i| best[i].min(measure_game_time(experiment, threads[i])))
    })
}

fn main() {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    println!("player         board   µs a game  ns / cells²  speed-up on {cores} threads");
    for &(player, boards) in CASES {
        for board in boards {
            let start = board.parse().expect("the board is well formed");
            let experiment = Experiment::new(start, Rules::default(), player, 1);
            let [serial, parallel] = measure_best_times(&experiment, [1, cores]);
            let scaled = 1e3 * serial / experiment.start.shape().area().pow(2) as f64;
            println!("{player:14} {board:5} {serial:11.2} {scaled:12.2} {:9.2}", serial / parallel);
        }
    }
}
