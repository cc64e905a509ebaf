//! `--book` and `--no-book`, and the description of a result's source.

use std::path::PathBuf;

use clap::Args;

use super::{CliError, Result};
use crate::game::{Rules, Shape};
use crate::play::set_perfect_player_books;
use crate::solve::{Books, Source};

/// `--no-book`.
#[derive(Args, Clone, Copy)]
#[command(about = None, long_about = None)]
pub(super) struct NoBookOption {
    /// Ignore the built-in books, which hold the proofs of published grids
    #[arg(long, help_heading = "Books")]
    no_book: bool,
}

impl NoBookOption {
    pub const fn uses_builtin(self) -> bool {
        !self.no_book
    }

    fn select_books(self) -> Books {
        if self.no_book { Books::default() } else { Books::builtin() }
    }

    /// Applies the option to the perfect player.
    pub fn apply_to_players(self) {
        set_perfect_player_books(self.select_books());
    }
}

/// `--book` and `--no-book`.
#[derive(Args, Clone)]
#[command(about = None, long_about = None)]
pub(super) struct BookOptions {
    /// Also use this book or checkpoint, on trust. May be repeated
    #[arg(long, value_name = "FILE", help_heading = "Books")]
    book: Vec<PathBuf>,
    #[command(flatten)]
    builtin: NoBookOption,
}

impl BookOptions {
    /// Reads the books, whatever games they are for.
    pub fn open(&self) -> Result<Books> {
        let mut books = self.builtin.select_books();
        self.book.iter().try_for_each(|path| books.add_file(path)).map_err(CliError::bad_input)?;
        Ok(books)
    }

    /// Reads the books like [`open_for_game`](Self::open_for_game), and gives them to the perfect
    /// player too.
    pub fn open_for_players(&self, rules: Rules, shape: Shape) -> Result<Books> {
        self.open_for_game(rules, Some(shape)).inspect(|it| set_perfect_player_books(it.clone()))
    }

    /// Reads the books. Rejects a file for other `rules`, or for another grid than `shape`.
    pub fn open_for_game(&self, rules: Rules, shape: Option<Shape>) -> Result<Books> {
        let books = self.open()?;
        books.require_game(rules, shape).map_err(CliError::bad_input)?;
        Ok(books)
    }
}

/// Says what a result on this grid rests on, or returns `None` if only on a search.
pub(super) fn describe_source(
    source: Source,
    books: &Books,
    shape: Shape,
    rules: Rules,
) -> Option<String> {
    let files: Vec<_> = books.list_files(shape, rules).map(|it| it.display().to_string()).collect();
    match source {
        Source::Search => None,
        Source::Theorem => Some("the mirror theorem".into()),
        Source::Book if files.is_empty() => Some("the built-in book".into()),
        Source::Book => Some(format!("the book {}, taken on trust", files.join(" and "))),
    }
}
