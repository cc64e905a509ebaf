//! The interactive loop of one game.

use std::cell::LazyCell;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::Seat;
use super::autosave::Autosave;
use super::stdin_reader::{InputEvent, StdinReader, UserCommand};
use crate::cli::book_options::describe_source;
use crate::cli::error::log_stderr;
use crate::cli::game_files::quote_path;
use crate::cli::{CliError, Result, interrupt, scoreboard};
use crate::play::record::GameRecord;
use crate::play::review::{Hint, MoveReviewer};
use crate::play::{Action, Player, Referee, TimeLimits};
use crate::solve::{BookSolver, Budget, Control, Value};

/// The solver's time limit for a hint, after which the engine supplies it.
const HINT_TIME: Duration = Duration::from_secs(1);

const HELP: &str = "\
S 2 3        write S in row 2, column 3 (also `2 3 S` or `S@r2c3`)
hint         a good move, and what it is worth
undo         take back the last move that a person made, and the replies to it
save [FILE]  name the game's file, or write a copy to FILE
quit         stop; the game can be resumed
A letter on a completed line shows its maker's number, or * if several players used it.";

pub(super) struct Session {
    record: GameRecord,
    seats: Vec<Seat>,
    autosave: Autosave,
    referee: Referee<'static>,
    reviewer: MoveReviewer<'static>,
    seed: u64,
    /// Lazy, so that a game between programs does not read standard input.
    stdin: LazyCell<StdinReader>,
}

impl Session {
    pub fn new(
        record: GameRecord,
        seats: Vec<Seat>,
        autosave: Autosave,
        limits: TimeLimits,
        seed: u64,
        solver: BookSolver,
    ) -> Self {
        let cancel = Some(interrupt::flag());
        let control = Control { cancel, ..Budget { nodes: None, time: Some(HINT_TIME) }.into() };
        let reviewer = MoveReviewer { solver, control };
        let referee = Referee::new(limits, seed, cancel);
        Self {
            record,
            seats,
            autosave,
            referee,
            reviewer,
            seed,
            stdin: LazyCell::new(StdinReader::spawn),
        }
    }

    /// Plays until the game ends or the players leave, and prints the path of the saved game.
    pub fn run(mut self) -> Result {
        let result = self.play_turns();
        if self.record.game.plies().is_empty() {
            return result;
        }
        let next = if self.record.game.to_move().is_some() { "play --resume" } else { "review" };
        match self.autosave.save(&self.record) {
            Ok(path) => {
                result.and(print_line(format!("Saved. Next: sos {next} {}", quote_path(path))))
            }
            Err(error) => {
                log_stderr(format!(
                    "The game could not be saved, so here it is:\n\n{}",
                    self.record
                ));
                Err(error)
            }
        }
    }

    fn play_turns(&mut self) -> Result {
        let game = &self.record.game;
        print_line(format!("SOS on {} under {} rules.", game.position().shape(), game.rules()))?;
        if self.seats.iter().any(|seat| matches!(seat, Seat::Human(_))) {
            print_line(
                "Type a letter, a row and a column, such as S 2 3, or hint, undo, save, help or quit.",
            )?;
        }
        while let Some(seat) = self.record.game.to_move() {
            let should_continue = match &self.seats[seat] {
                Seat::Human(_) => self.prompt_human(seat)?,
                Seat::Program(entrant) => {
                    match self.referee.request_action(entrant, &self.record.game) {
                        Some(action) => self.act(action)?,
                        None => false,
                    }
                }
            };
            if !should_continue {
                return Ok(());
            }
        }
        self.print_board()?;
        print_line(scoreboard::describe_result(&self.record))
    }

    /// Runs commands until one changes the game. Returns false if the player quits instead.
    fn prompt_human(&mut self, seat: usize) -> Result<bool> {
        self.print_board()?;
        let deadline = self.record.header.clock.and_then(|clock| Instant::now().checked_add(clock));
        loop {
            let line = match self.read_input(seat, deadline)? {
                InputEvent::Line(line) => line,
                InputEvent::Timeout => return self.act(Action::Skip),
                InputEvent::Closed => return Ok(false),
            };
            match line.parse() {
                Ok(UserCommand::Move(mv)) if self.act(Action::Move(mv))? => return Ok(true),
                Ok(UserCommand::Undo) if self.undo()? => return Ok(true),
                Ok(UserCommand::Move(_) | UserCommand::Undo) => {}
                Ok(UserCommand::Hint) => self.print_hint()?,
                Ok(UserCommand::Save(path)) => self.save(path)?,
                Ok(UserCommand::Show) => self.print_board()?,
                Ok(UserCommand::Help) => print_line(HELP)?,
                Ok(UserCommand::Quit) => return Ok(false),
                Err(cause) => {
                    print_line(format!("{:?} is not a move or a command: {cause}.", line.trim()))?
                }
            }
        }
    }

    fn read_input(&self, seat: usize, deadline: Option<Instant>) -> Result<InputEvent> {
        let remaining =
            deadline.map(|end| end.saturating_duration_since(Instant::now()).as_secs_f64());
        let remaining =
            remaining.map(|seconds| format!(", {seconds:.1}s left")).unwrap_or_default();
        write!(io::stdout(), "{}{remaining}> ", scoreboard::format_player(&self.record, seat))?;
        io::stdout().flush()?;
        let event = self.stdin.wait_for_line(deadline)?;
        // Only a terminal echoes the Enter key that ends the prompt's line.
        if !(matches!(event, InputEvent::Line(_)) && io::stdin().is_terminal()) {
            print_line("")?;
        }
        Ok(event)
    }

    /// Applies `action`, or prints why it is illegal. Returns whether it was applied.
    fn act(&mut self, action: Action) -> Result<bool> {
        match self.record.game.act(action).cloned() {
            Ok(ply) => {
                self.autosave_game();
                print_line(scoreboard::describe_turn(&self.record, &ply)).map(|()| true)
            }
            Err(cause) => print_line(format!("Not possible: {cause}.")).map(|()| false),
        }
    }

    /// Undoes the last human turn and all later ones. Returns whether there was one.
    fn undo(&mut self) -> Result<bool> {
        let plies = self.record.game.plies();
        let Some(kept_count) =
            plies.iter().rposition(|ply| matches!(self.seats[ply.seat], Seat::Human(_)))
        else {
            return print_line("There is nothing to undo.").map(|()| false);
        };
        let undone = (kept_count..plies.len()).filter_map(|_| self.record.game.undo());
        let undone: Vec<_> = undone.map(|ply| ply.action.to_string()).collect();
        self.autosave_game();
        print_line(format!("Took back {}.", undone.join(", "))).map(|()| true)
    }

    fn print_hint(&mut self) -> Result {
        let situation = self.record.game.situation();
        let hint = self.reviewer.suggest_move(situation, Player::DEFAULT_NODES, self.seed);
        let format_proof = |source| {
            let books = self.reviewer.solver.books();
            let source =
                describe_source(source, books, situation.position.shape(), situation.rules);
            source.map_or_else(|| "proven".to_owned(), |source| format!("proven by {source}"))
        };
        match hint {
            Some(Hint::Proven(mv, value @ Value::Exact(_), source)) => print_line(format!(
                "Hint: {mv} is a best move, worth {value} from here on ({}).",
                format_proof(source)
            )),
            Some(Hint::Proven(mv, value, source)) => {
                let lower = Value::Exact(value.bounds().lower);
                print_line(format!(
                    "Hint: {mv} cannot lose, and is worth at least {lower} from here on ({}).",
                    format_proof(source)
                ))
            }
            Some(Hint::Estimated(mv, value)) => print_line(format!(
                "Hint: the engine likes {mv}, worth about {value:+.1} from here on (an estimate)."
            )),
            None => Ok(()),
        }
    }

    fn save(&mut self, copy: Option<PathBuf>) -> Result {
        let saved = match copy {
            Some(path) => self.autosave.copy_to(&path, &self.record).map(|()| path),
            None => self.autosave.save(&self.record).map(PathBuf::from),
        };
        saved.map_or_else(report_error, |path| print_line(format!("Saved to {}.", path.display())))
    }

    /// Saves the game. An error is printed, and the game continues.
    fn autosave_game(&mut self) {
        let _ = self.autosave.save(&self.record).map_err(report_error);
    }

    fn print_board(&self) -> Result {
        print_line(format!("\n{}", scoreboard::draw_board(&self.record).trim_end()))
    }
}

fn print_line(text: impl Display) -> Result {
    Ok(writeln!(io::stdout(), "{text}")?)
}

fn report_error(error: CliError) -> Result {
    error.report();
    Ok(())
}
