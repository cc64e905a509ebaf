//! A game as text: the grid with each player's lines, the score and the result.

use console::{Color, Style};

use super::render;
use crate::game::{Cell, Square};
use crate::play::record::{GameRecord, sanitize_text};
use crate::play::{Action, MAX_SEATS, Ply};

const SEAT_COLORS: [Color; MAX_SEATS] =
    [Color::Cyan, Color::Red, Color::Yellow, Color::Magenta, Color::Green, Color::Blue];

fn get_style(seat: usize) -> Style {
    Style::new().fg(SEAT_COLORS[seat]).bold()
}

/// The seat's number and name, in its colour.
pub(super) fn format_player(record: &GameRecord, seat: usize) -> String {
    let name = format!("Player {} ({})", seat + 1, sanitize_text(&record.header.names[seat]));
    get_style(seat).apply_to(name).to_string()
}

/// The grid and the score. A letter on a line has its maker's colour and number, or `*` if several
/// players have used it, and the last move is underlined. The copies of letters around a wrapped
/// board are in lower case.
pub(super) fn draw_board(record: &GameRecord) -> String {
    let game = &record.game;
    let shape = game.position().shape();
    let mut owners = vec![Vec::new(); shape.area()];
    for (seat, line) in game.lines() {
        line.into_iter().for_each(|cell| owners[shape.cell_to_index(cell)].push(seat));
    }
    let last_action = game.plies().last().map(|ply| &ply.action);
    let label = |cell: Cell, is_copy: bool| {
        let (mark, mut style) = match owners[shape.cell_to_index(cell)][..] {
            [] => (" ".to_owned(), Style::new()),
            [seat, ref rest @ ..] if rest.iter().all(|&other| other == seat) => {
                ((seat + 1).to_string(), get_style(seat))
            }
            [.., latest] => ("*".to_owned(), get_style(latest)),
        };
        let square = game.position().square(cell);
        if is_copy {
            let symbol =
                if square == Square::Empty { ' ' } else { square.symbol().to_ascii_lowercase() };
            return format!(" {}", style.dim().apply_to(symbol));
        }
        let mark = style.apply_to(mark).to_string();
        if square == Square::Empty {
            style = style.dim();
        } else if matches!(last_action, Some(Action::Move(mv)) if mv.cell == cell) {
            style = style.underlined();
        }
        format!("{mark}{}", style.apply_to(square.symbol()))
    };
    format!(
        "{}\n{}\n",
        render::format_wrapped_grid(shape, game.rules(), label),
        format_score(record)
    )
}

fn format_score(record: &GameRecord) -> String {
    let entry = |(seat, points)| format!("{} {points}", format_player(record, seat));
    let entries: Vec<_> = record.game.scores().iter().enumerate().map(entry).collect();
    format!("Score: {}", entries.join(", "))
}

/// One turn in words, with the lines that it made.
pub(super) fn describe_turn(record: &GameRecord, ply: &Ply) -> String {
    let player = format_player(record, ply.seat);
    // On a wrapped board, two lines can have the same ends.
    let format_line = |[first, middle, last]: &[Cell; 3]| match record.game.rules().wrap() {
        true => format!("{first}-{middle}-{last}"),
        false => format!("{first}-{last}"),
    };
    let lines: Vec<_> = ply.lines.iter().map(format_line).collect();
    match &ply.action {
        Action::Move(mv) if lines.is_empty() => format!("{player} plays {mv}."),
        Action::Move(mv) => {
            format!("{player} plays {mv}: {:+} for {}.", ply.gain, lines.join(", "))
        }
        Action::Skip => format!("{player} runs out of time and is skipped."),
        Action::Forfeit(reason) => format!("{player} forfeits: {}", sanitize_text(reason)),
    }
}

/// Who won, or that nobody has yet.
pub(super) fn describe_result(record: &GameRecord) -> String {
    let game = &record.game;
    let Some(winners) = game.winners() else { return "The game is not finished.".to_owned() };
    let names: Vec<_> = winners.iter().map(|&seat| format_player(record, seat)).collect();
    let is_stalled = game.plies().last().is_some_and(|ply| ply.action == Action::Skip);
    let cause =
        if is_stalled { "Everyone was skipped in a row, which ends the game. " } else { "" };
    match &names[..] {
        [winner] => format!("{cause}{winner} wins."),
        all if all.len() == game.seats() => format!("{cause}The game is a draw."),
        _ => format!("{cause}{} share the win.", names.join(" and ")),
    }
}
