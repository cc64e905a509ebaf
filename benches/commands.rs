//! Times each command of the real binary, on small and large inputs.
//!
//! `cargo bench --bench commands -- WORD` runs only the cases that contain that word. The cases that
//! differ only in size show whether time and memory grow faster than the job.

use std::fs::{self, File};
use std::io::{BufWriter, Result, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sos_solver::game::{Letter, Position, Shape, Square};
use wait4::Wait4;

/// The cases of a group run in order in one directory, so a later one can read an earlier one's files.
const GROUPS: &[&[&str]] = &[
    &["--version"],
    &["solve 3x3 --no-book"],
    &["solve 4x5 --no-book"],
    &["solve 4x5 --no-bonus --no-book"],
    &["solve 4x5 --rules simple --no-book"],
    &["solve 4x5 --rules reverse --no-book"],
    &["solve 4x5 --rules misere --no-book"],
    &["solve 3x4 --players 3"],
    &["solve 7x9 --nodes 1e6"],
    &["solve 5x13 --nodes 1e6"],
    &["solve 32x32 --time 1s"],
    &["solve 6x6 --nodes 2e7 --memory 64MiB"],
    &["solve 6x6 --nodes 2e7 --memory 64MiB --checkpoint saved"],
    &["solve --file 4x4-100000.csv --format csv"],
    &["solve --file 4x4-1000000.csv --format csv"],
    &["solve --file 9x9-100000.csv --format csv"],
    &["solve --file 32x32-10000.csv --format csv"],
    &["solve 4x5 --certificate proof", "verify proof"],
    &["analyze 4x4"],
    &["analyze 4x5"],
    &["analyze 9x9 --time 1s"],
    &["analyze 32x32 --time 1s"],
    &["estimate 9x9 --games 100000"],
    &["estimate 32x32 --games 1000"],
    &["estimate 7x7 --player engine:1000 --games 100"],
    &["match 7x7 --first engine:1000 --second careful --games 100"],
    &["dataset 6x6 --positions 1000"],
    &["dataset 6x6 --positions 10000"],
    &["grade careful"],
    &["tournament 7x7 --player random greedy careful --games 1000"; 2],
    &["sweep --out bare", "sweep --out bare", "table bare --format html"],
    &["sweep --max-cells 20 --no-estimates --verify --out checked"],
    &["sweep --rows 1..12 --cols 1..12 --no-exact --out games"],
    &["sweep --max-cells 100 --rules general,simple --nodes 1 --games 1 --out hundreds"],
    &["sweep --max-cells 1000 --rules general,simple --nodes 1 --games 1 --out thousands"],
    &["sweep 9x9 --no-exact --out seeds", "table seeds-10000.csv", "table seeds-100000.csv"],
];

fn main() -> Result<()> {
    let filter =
        std::env::args().skip(1).find(|argument| argument != "--bench").unwrap_or_default();
    println!("{:>8} {:>8} {:>9}  sos ...", "wall s", "CPU s", "peak MiB");
    for group in GROUPS.iter().filter(|group| group.iter().any(|case| case.contains(&filter))) {
        let directory = tempfile::tempdir()?;
        for case in *group {
            case.split(' ').try_for_each(|argument| make_input(directory.path(), argument))?;
            time_case(directory.path(), case)?;
        }
    }
    Ok(())
}

fn time_case(directory: &Path, case: &str) -> Result<()> {
    let log = directory.join("stderr");
    let mut command = Command::new(env!("CARGO_BIN_EXE_sos"));
    command.args(case.split(' ')).current_dir(directory);
    let start = Instant::now();
    let run = command.stdout(Stdio::null()).stderr(File::create(&log)?).spawn()?.wait4()?;
    let wall = start.elapsed().as_secs_f64();
    assert!(run.status.success(), "sos {case}: {}", fs::read_to_string(log)?);
    let cpu = (run.rusage.utime + run.rusage.stime).as_secs_f64();
    println!("{wall:8.3} {cpu:8.3} {:9}  {case}", run.rusage.maxrss >> 20);
    Ok(())
}

/// Writes the file that `name` stands for, if it is of the form `KIND-ROWS.csv`.
fn make_input(directory: &Path, name: &str) -> Result<()> {
    let Some((kind, rows)) = name.strip_suffix(".csv").and_then(|stem| stem.split_once('-')) else {
        return Ok(());
    };
    let rows = rows.parse().expect("the name ends in a number of rows");
    let mut out = BufWriter::new(File::create(directory.join(name))?);
    match kind.parse() {
        Ok(shape) => write_endgames(&mut out, shape, rows)?,
        Err(_) => write_seeds(&mut out, &directory.join(kind).join("estimates.csv"), rows)?,
    }
    out.flush()
}

/// Random positions with 4 to 8 empty cells.
fn write_endgames(out: &mut impl Write, shape: Shape, rows: usize) -> Result<()> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut cells: Vec<_> = shape.cells().collect();
    writeln!(out, "board")?;
    (0..rows).try_for_each(|_| {
        let count = rng.random_range(4..=8);
        let (empty, _) = cells.partial_shuffle(&mut rng, count);
        let position = Position::from_fn(shape, |cell| match Letter::BOTH.choose(&mut rng) {
            Some(&letter) if !empty.contains(&cell) => Square::Written(letter),
            _ => Square::Empty,
        });
        writeln!(out, "{position}")
    })
}

/// Copies of one estimate, each with a seed of its own.
fn write_seeds(out: &mut impl Write, sample: &Path, rows: usize) -> Result<()> {
    let sample = fs::read_to_string(sample)?;
    let (header, row) = sample.split_once('\n').expect("the sweep wrote a row");
    writeln!(out, "{header}")?;
    (0..rows).try_for_each(|seed| {
        write!(out, "{}", row.replace("careful,1,", &format!("careful,{seed},")))
    })
}
