//! `sos solve --players N`: what each seat can force against all the others.

use std::io::{self, Write};

use super::{Args, text};
use crate::cli::background_reader::BackgroundReader;
use crate::cli::{CliError, Result, interrupt, progress, render};
use crate::game::{Position, Rules};
use crate::solve::{Control, Solution, solve_paranoid};
use crate::study::SeatRecord;

pub(super) fn run(args: &Args) -> Result {
    let (rules, players, budget) = (args.rules.rules(), args.players.players, args.budget.budget());
    let settings = args.resources.settings()?;
    let mut boards = BackgroundReader::new(args.boards.read(rules)?);
    let mut rows = args.output.rows_for_boards(&args.boards, text::SIGNATURE)?;
    let control = Control { cancel: Some(interrupt::flag()), ..budget.into() };
    while let Some(board) = boards.next(|| rows.flush())? {
        let Some(board) = rows.accept(board)? else { continue };
        let bar = progress::spinner().with_message(format!("solving {board}"));
        bar.tick();
        let solutions =
            solve_paranoid(&board, rules, players, settings.memory, &control).map_err(|cause| {
                CliError::InvalidBoard {
                    text: board.to_string(),
                    message: format!("cannot solve {board}: {cause}"),
                }
            });
        drop(bar);
        let Some(solutions) = rows.accept(solutions)? else { continue };
        if let Some(out) = rows.text() {
            write_text(out, &board, rules, &solutions)?;
        }
        SeatRecord::for_each_seat(&board, rules, &solutions, budget)
            .try_for_each(|record| rows.write(&record))?;
        rows.flush()?;
    }
    rows.finish()
}

fn write_text(
    out: &mut impl Write,
    board: &Position,
    rules: Rules,
    solutions: &[Solution],
) -> io::Result<()> {
    write!(out, "{}", render::heading(board, rules))?;
    for (seat, solution) in (1..).zip(solutions) {
        write!(out, "{}", render::item(&format!("Seat {seat}"), &render::value(solution.value)))?;
    }
    writeln!(
        out,
        "Each value is the seat's points minus the others' sum, if they all play against it."
    )
}
