//! `sos solve --save-book`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::cli::options::parse_count;
use crate::cli::{CliError, Result, interrupt};
use crate::game::GameSpec;
use crate::io::{AtomicFile, WriteError};
use crate::solve::{
    Book, Budget, Control, DEFAULT_LEAF_NODES, Solution, Solver, Source, build_book, is_gzip_path,
    open_proof,
};

/// The most work that a killed process loses.
const SAVE_INTERVAL: Duration = Duration::from_secs(300);

/// `--save-book` and `--leaf-nodes`.
#[derive(clap::Args)]
#[command(next_help_heading = "Books", about = None, long_about = None)]
pub(super) struct SaveBookOptions {
    /// Write the top of the proof as a book, compressed if the name ends in .gz. An unfinished book
    /// in that file is continued
    #[arg(long, value_name = "FILE", conflicts_with_all = ["book", "checkpoint"])]
    pub save_book: Option<PathBuf>,
    /// The book ends at positions that take at most this many nodes
    #[arg(long, value_name = "N", value_parser = parse_count, requires = "save_book")]
    #[arg(default_value_t = DEFAULT_LEAF_NODES)]
    leaf_nodes: u64,
}

impl SaveBookOptions {
    /// Solves `spec` and writes its book to `path`, also if the search is stopped.
    pub fn solve(
        &self,
        path: &Path,
        solver: &mut Solver,
        spec: &GameSpec,
        control: &Control,
    ) -> Result<(Solution, Source)> {
        let existing = read_existing(path, spec)?;
        let source = if existing.is_some() { Source::Book } else { Source::Search };
        let mut book = existing.unwrap_or_else(|| Book::new(spec.clone()));
        let (mut nodes, mut elapsed) = (0, Duration::ZERO);
        loop {
            let mut file = AtomicFile::create(path)?;
            let remaining = control.budget.less(nodes, elapsed);
            let time = Some(remaining.time.map_or(SAVE_INTERVAL, |time| time.min(SAVE_INTERVAL)));
            let slice = Control { budget: Budget { time, ..remaining }, ..*control };
            let mut solution = build_book(&mut book, solver, self.leaf_nodes, &slice);
            write_book(&book, path, &mut file).map_err(WriteError::at(path))?;
            file.commit()?;
            let is_finished = solution.value.exact().is_some() || solution.elapsed < SAVE_INTERVAL;
            (nodes, elapsed) = (nodes + solution.nodes, elapsed + solution.elapsed);
            if is_finished || interrupt::check().is_err() {
                (solution.nodes, solution.elapsed) = (nodes, elapsed);
                return Ok((solution, source));
            }
        }
    }
}

/// The book of `spec` at `path`, or `None` if the file is absent or empty. Rejects any other file.
fn read_existing(path: &Path, spec: &GameSpec) -> Result<Option<Book>> {
    if !path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0) {
        return Ok(None);
    }
    let input = open_proof(path).map_err(|error| error.to_string());
    let cause = match input.and_then(|(_, input)| Book::read(input)) {
        Ok(book) if book.spec() == spec => return Ok(Some(book)),
        Ok(book) => format!("it is the book of {}", book.spec()),
        Err(cause) => cause,
    };
    let path = path.display();
    Err(CliError::bad_input(format!("cannot save a book in {path}: {cause}; name another file")))
}

fn write_book(book: &Book, path: &Path, out: impl Write) -> std::io::Result<()> {
    if !is_gzip_path(path) {
        return book.write(out);
    }
    let mut encoder = GzEncoder::new(out, Compression::best());
    book.write(&mut encoder)?;
    encoder.finish().map(drop)
}
