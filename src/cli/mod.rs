//! The command line: one file for each command, and the parts that they share.

mod analyze;
mod background_reader;
mod book_options;
mod calibrate;
mod cluster;
mod completions;
mod dataset;
pub mod embedded;
mod engine;
mod error;
mod estimate;
mod game_files;
mod grade;
mod input;
mod interrupt;
mod r#match;
mod memory;
mod options;
mod output;
mod play;
mod progress;
mod render;
mod review;
mod scoreboard;
mod selfplay;
mod serve;
mod solve;
mod sweep;
mod table;
mod time_options;
mod tournament;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use error::{CliError, Result};

/// Who wins the pencil game SOS on an m×n grid, and by how much.
#[derive(Parser)]
#[command(name = "sos", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  sos sweep                  who wins on every grid up to 9x9
  sos solve 4x4              the value, a best move and a best line
  sos analyze S../.O./...    the value of every move

Exit status: 0 done, 1 failed, 2 bad input, 130 interrupted.";

#[derive(Subcommand)]
enum Command {
    Solve(solve::Args),
    Analyze(analyze::Args),
    Estimate(estimate::Args),
    Sweep(sweep::Args),
    Table(table::Args),
    Verify(verify::Args),
    Calibrate(calibrate::Args),
    Dataset(dataset::Args),
    Play(play::Args),
    Review(review::Args),
    Match(r#match::Args),
    Tournament(tournament::Args),
    Grade(grade::Args),
    Engine(engine::Args),
    Cluster(cluster::Args),
    Serve(serve::Args),
    Completions(completions::Args),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    let result = memory::adapt_to_address_space_limit().and_then(|()| run(command));
    result.and_then(|()| interrupt::check()).map_or_else(CliError::report, |()| ExitCode::SUCCESS)
}

fn run(command: Command) -> Result {
    match command {
        Command::Solve(args) => solve::run(&args),
        Command::Analyze(args) => analyze::run(&args),
        Command::Estimate(args) => estimate::run(&args),
        Command::Sweep(args) => sweep::run(&args),
        Command::Table(args) => table::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Calibrate(args) => calibrate::run(&args),
        Command::Dataset(args) => dataset::run(&args),
        Command::Play(args) => play::run(&args),
        Command::Review(args) => review::run(&args),
        Command::Match(args) => r#match::run(&args),
        Command::Tournament(args) => tournament::run(&args),
        Command::Grade(args) => grade::run(&args),
        Command::Engine(args) => engine::run(&args),
        Command::Cluster(args) => cluster::run(&args),
        Command::Serve(args) => serve::run(&args),
        Command::Completions(args) => completions::run(&args),
    }
}
