//! The solver's speed. `cargo bench --bench solver -- EXPERIMENT [SET]` runs one of these:
//!
//! | Experiment | Measures |
//! |---|---|
//! | `signature` (default) | nodes and time on one thread. A refactor must not change the total |
//! | `statistics` | where the nodes end, and what each costs in children, probes and evaluations |
//! | `threads` | 2, 8 and 64 threads against one |
//! | `memory` | a table an eighth the size of the search against a large one |
//! | `ablation` | each search feature disabled in turn |
//! | `rules` | 5×5 under each rule set, and long strips |
//! | `layouts` | the cost of a node as the same position spreads over a larger grid |
//! | `predictions` | the factor by which `solve --dry-run` is wrong |
//! | `minimax` | against a solver built on the `minimax` crate |
//! | `baseline` | against the program that `SOS_BASELINE` names; see [`run_external_baseline`] |
//!
//! `SET` is a CSV file of boards, rules and values. Every value is checked.

mod measure;
mod minimax_baseline;

use std::process::Command;
use std::time::Instant;

use sos_solver::game::{Cell, Position, Rules, Shape, Square};
use sos_solver::solve::{BookSolver, Books, SearchFeature, Settings, Solver};

use self::measure::{
    Case, MEMORY, compute_geometric_mean, make_solver, measure_solve, print_table,
};

/// The size of a table entry, in a layout of one word.
const ENTRY_BYTES: f64 = 64.0 / 3.0;
/// Some features are worth a factor of hundreds, so only cases of fewer nodes than this take part.
const MAX_ABLATION_NODES: u64 = 300_000;
/// A search without a feature is stopped at this many times its default node count.
const MAX_ABLATION_RATIO: f64 = 20.0;

fn measure_signature(cases: &[Case]) {
    let mut total = 0.0;
    print_table(cases, ["nodes", "seconds", "ns a node"], |case| {
        let cost = case.measure(1);
        total += cost.nodes;
        Some([cost.nodes, cost.seconds, 1e9 * cost.seconds / cost.nodes])
    });
    println!("Signature: {total}");
}

fn measure_statistics(cases: &[Case]) {
    println!(
        "For each node: children, probes and evaluations. Then shares of the probes or nodes."
    );
    let header = [
        "children",
        "probes",
        "small net",
        "large net",
        "table hits",
        "bound cuts",
        "table cuts",
        "first move",
        "in proof",
    ];
    print_table(cases, header, |case| {
        let cost = case.measure(1);
        let (counts, per_node) = (cost.statistics, |count: u64| count as f64 / cost.nodes);
        Some([
            per_node(counts.children),
            per_node(counts.probes),
            per_node(counts.small_evaluations),
            per_node(counts.large_evaluations),
            counts.table_hits as f64 / counts.probes as f64,
            per_node(counts.bound_cutoffs),
            per_node(counts.table_cutoffs),
            counts.first_move_cutoffs as f64
                / (counts.first_move_cutoffs + counts.late_cutoffs) as f64,
            1.0 - per_node(counts.wasted_nodes),
        ])
    });
}

fn measure_threads(cases: &[Case]) {
    let header =
        ["1: seconds", "2: speed", "2: nodes", "8: speed", "8: nodes", "64: speed", "64: nodes"];
    print_table(cases, header, |case| {
        let serial = Some(case.measure(1)).filter(|cost| cost.seconds > 0.5)?;
        let [[a, b], [c, d], [e, f]] = [2, 8, 64].map(|thread_count| {
            let parallel = case.measure(thread_count);
            [serial.seconds / parallel.seconds, parallel.nodes / serial.nodes]
        });
        Some([serial.seconds, a, b, c, d, e, f])
    });
}

fn measure_memory(cases: &[Case]) {
    print_table(cases, ["table MiB", "nodes ratio", "time ratio"], |case| {
        let large = Some(case.measure(1)).filter(|cost| cost.nodes > 5e5)?;
        let bytes = large.nodes * ENTRY_BYTES / 8.0;
        let small = case.measure_with(None, || Solver::new(Settings::new(1, bytes as u64)));
        Some([bytes / f64::from(1 << 20), small.nodes / large.nodes, small.seconds / large.seconds])
    });
}

fn measure_ablation(cases: &[Case]) {
    let costs = cases
        .iter()
        .map(|case| (case, case.measure_with(Some(MAX_ABLATION_NODES), || make_solver(1))));
    let quick: Vec<_> = costs.filter(|(_, cost)| cost.nodes < MAX_ABLATION_NODES as f64).collect();
    println!(
        "{} cases\n{:28}{:>12}{:>12}{:>12}",
        quick.len(),
        "without",
        "nodes",
        "time",
        "worst nodes"
    );
    for feature in SearchFeature::ALL {
        let ratios: Vec<_> = (quick.iter())
            .map(|(case, enabled)| {
                let max_nodes = Some((MAX_ABLATION_RATIO * enabled.nodes) as u64);
                let disabled =
                    case.measure_with(max_nodes, || make_solver(1).with_disabled(feature));
                [disabled.nodes / enabled.nodes, disabled.seconds / enabled.seconds]
            })
            .collect();
        let [nodes, time] =
            [0, 1].map(|column| compute_geometric_mean(ratios.iter().map(|ratio| ratio[column])));
        let worst = ratios.iter().map(|ratio| ratio[0]).fold(0.0, f64::max);
        println!("{:28}{nodes:12.2}{time:12.2}{worst:12.2}", format!("{feature:?}"));
    }
}

fn measure_rules() {
    let strips = ["1x32", "2x16"].map(|board| (board, Rules::default()));
    println!("{:>12}{:>12}{:>8}", "nodes", "seconds", "value");
    for (board, rules) in Rules::ALL.map(|rules| ("5x5", rules)).into_iter().chain(strips) {
        let position = board.parse().expect("the board is well formed");
        let (value, cost) = measure_solve(&position, rules, None, || make_solver(2));
        println!("{:12}{:12.3}{:>8}  {board} {rules}", cost.nodes, cost.seconds, value.to_string());
    }
}

/// The same 20 live cells on grids of growing size: as one block, and as two parts at opposite corners.
fn measure_layouts() {
    let parse = |part: &str| part.parse::<Position>().expect("it is a position");
    let (block, none) = (parse("4x5"), parse("#"));
    let (part, other_part) = (parse("#.../..../...#"), parse("...S/..../O..."));
    let no_bonus = Rules::default().with_bonus(false);
    println!("{:>12}{:>12}", "nodes", "ns a node");
    for (parts, rules, smallest, name) in [
        ([&block, &none], Rules::default(), (4, 5), "block"),
        ([&part, &other_part], no_bonus, (3, 9), "parts"),
    ] {
        for (rows, cols) in [smallest, (4, 9), (7, 9), (12, 12), (32, 32)] {
            let shape = Shape::new(rows, cols).expect("it is a grid");
            let position = Position::from_fn(shape, |cell| {
                let opposite = Cell { row: rows - 1 - cell.row, col: cols - 1 - cell.col };
                let squares = [parts[0].square(cell), parts[1].square(opposite)];
                squares.into_iter().find(|&it| it != Square::Blocked).unwrap_or(Square::Blocked)
            });
            let cost = measure_solve(&position, rules, None, || make_solver(1)).1;
            let nanoseconds = 1e9 * cost.seconds / cost.nodes;
            println!("{:12}{nanoseconds:12.0}  {name} on {shape}", cost.nodes);
        }
    }
}

/// A prediction against the true cost, both on one thread.
fn measure_predictions(cases: &[Case]) {
    print_table(cases, ["nodes", "predicted", "nodes error", "time error"], |case| {
        let mut solver = BookSolver::new(Settings::new(1, MEMORY), Books::default());
        let (predicted, cost) =
            (solver.predict(&case.board, Rules::new(case.rules), None), case.measure(1));
        let get_factor = |a: f64, b: f64| a.max(b) / a.min(b);
        let errors =
            [get_factor(predicted.nodes, cost.nodes), get_factor(predicted.seconds, cost.seconds)];
        Some([cost.nodes, predicted.nodes, errors[0], errors[1]])
    });
}

/// Times `solve_other`, which returns a case's value, and then this solver on two threads.
fn compare_with(cases: &[Case], solve_other: impl Fn(&Case) -> i32) {
    print_table(cases, ["theirs: s", "ours: s", "nodes", "ratio"], |case| {
        let start = Instant::now();
        assert_eq!(solve_other(case), case.value, "{} under {}", case.board, case.rules);
        let (theirs, ours) = (start.elapsed().as_secs_f64(), case.measure(2));
        Some([theirs, ours.seconds, ours.nodes, theirs / ours.seconds])
    });
}

/// Runs `$SOS_BASELINE RULES TABLE_MIB BOARD`, which must print `BOARD,VALUE` and may add more fields.
fn run_external_baseline(case: &Case) -> i32 {
    let program = std::env::var_os("SOS_BASELINE").expect("SOS_BASELINE names a program");
    let arguments = [case.rules.to_string(), (MEMORY >> 20).to_string(), case.board.to_string()];
    let output = Command::new(program).args(arguments).output().expect("the baseline starts");
    let line = String::from_utf8_lossy(&output.stdout);
    line.split(',').nth(1).and_then(|value| value.trim().parse().ok()).expect("it prints a value")
}

fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let experiment = arguments.next().unwrap_or("signature".into());
    let default_set =
        if experiment == "minimax" { "benches/solver/small.csv" } else { "tests/data/speed.csv" };
    let mut set = csv::Reader::from_path(arguments.next().unwrap_or(default_set.into()))?;
    let cases: Vec<Case> = set.deserialize().collect::<Result<_, _>>()?;
    match experiment.as_str() {
        "signature" => measure_signature(&cases),
        "statistics" => measure_statistics(&cases),
        "threads" => measure_threads(&cases),
        "memory" => measure_memory(&cases),
        "ablation" => measure_ablation(&cases),
        "rules" => measure_rules(),
        "layouts" => measure_layouts(),
        "predictions" => measure_predictions(&cases),
        "minimax" => compare_with(&cases, |case| minimax_baseline::solve(case.board.shape())),
        "baseline" => compare_with(&cases, run_external_baseline),
        _ => anyhow::bail!("there is no experiment {experiment:?}; see benches/solver/main.rs"),
    }
    Ok(())
}
