//! Times solves, and prints tables of the results.

use std::time::{Duration, Instant};

use serde::Deserialize;
use sos_solver::game::{Position, Rules, Variant};
use sos_solver::solve::{Budget, SearchStatistics, Settings, Solver, Value};

pub const MEMORY: u64 = 4 << 30;
/// A shorter search is repeated for this long, and its median counts.
const MIN_DURATION: Duration = Duration::from_millis(300);

#[derive(Deserialize)]
pub struct Case {
    pub board: Position,
    pub rules: Variant,
    pub value: i32,
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub nodes: f64,
    pub seconds: f64,
    pub statistics: SearchStatistics,
}

pub fn make_solver(thread_count: usize) -> Solver {
    Solver::new(Settings::new(thread_count, MEMORY))
}

/// The value that a new solver finds within `max_nodes`, and its cost.
pub fn measure_solve(
    board: &Position,
    rules: Rules,
    max_nodes: Option<u64>,
    make_solver: impl Fn() -> Solver,
) -> (Value, Cost) {
    let control = Budget { nodes: max_nodes, time: None }.into();
    let (mut runs, first_start) = (Vec::new(), Instant::now());
    while runs.is_empty() || first_start.elapsed() < MIN_DURATION {
        let (start, mut solver) = (Instant::now(), make_solver());
        let (solution, statistics) = (solver.solve(board, rules, &control), solver.statistics());
        drop(solver);
        let seconds = start.elapsed().as_secs_f64();
        runs.push((solution.value, Cost { nodes: solution.nodes as f64, seconds, statistics }));
    }
    runs.sort_by(|a, b| a.1.seconds.total_cmp(&b.1.seconds));
    runs[runs.len() / 2]
}

impl Case {
    pub fn measure_with(&self, max_nodes: Option<u64>, make_solver: impl Fn() -> Solver) -> Cost {
        let (value, cost) =
            measure_solve(&self.board, Rules::new(self.rules), max_nodes, make_solver);
        assert!(value.bounds().range().contains(&self.value), "{} is {value}", self.board);
        cost
    }

    pub fn measure(&self, thread_count: usize) -> Cost {
        self.measure_with(None, || make_solver(thread_count))
    }
}

pub fn compute_geometric_mean(numbers: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = numbers.len() as f64;
    (numbers.map(f64::ln).sum::<f64>() / count).exp()
}

/// Prints a row for each case that has one, and the geometric mean of each column.
pub fn print_table<const N: usize>(
    cases: &[Case],
    header: [&str; N],
    mut measure_row: impl FnMut(&Case) -> Option<[f64; N]>,
) {
    let print_row = |cells: [f64; N], label: &str| {
        let format_cell = |cell: f64| match cell {
            1000.0.. => format!("{cell:12.0}"),
            0.1.. => format!("{cell:12.3}"),
            _ => format!("{cell:12.5}"),
        };
        println!("{}  {label}", cells.map(format_cell).concat());
    };
    println!("{}", header.map(|name| format!("{name:>12}")).concat());
    let rows: Vec<_> = (cases.iter())
        .filter_map(|case| {
            measure_row(case)
                .inspect(|&row| print_row(row, &format!("{} {}", case.rules, case.board)))
        })
        .collect();
    let get_mean = |column| compute_geometric_mean(rows.iter().map(|row| row[column]));
    print_row(std::array::from_fn(get_mean), "geometric mean");
}
