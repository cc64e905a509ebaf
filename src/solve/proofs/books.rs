//! The stored proofs that a command may use: built-in books, book files and checkpoints.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::GzDecoder;

use super::book::{Book, get_builtin_book};
use super::checkpoint::{Checkpoint, SINGLE_FILE_NAME};
use super::{Probe, Source, probe_mirror_theorem};
use crate::game::{GameSpec, Position, Rules, Shape};
use crate::solve::{Solution, Solver};

/// A file that cannot be used as a book.
#[derive(Debug, thiserror::Error)]
#[error("cannot use {} as a book: {cause}", path.display())]
pub struct BookError {
    path: PathBuf,
    cause: String,
}

#[derive(Debug)]
enum StoredProof {
    Book(Book),
    Checkpoint(Checkpoint),
}

impl StoredProof {
    fn read(path: &Path) -> Result<Self, String> {
        let path = if path.is_dir() { &path.join(SINGLE_FILE_NAME) } else { path };
        let (first_line, input) = open_proof(path).map_err(|error| error.to_string())?;
        if first_line.starts_with(Checkpoint::SIGNATURE) {
            Checkpoint::read(input).map(Self::Checkpoint)
        } else {
            Book::read(input).map(Self::Book)
        }
    }

    const fn spec(&self) -> &GameSpec {
        match self {
            Self::Book(book) => book.spec(),
            Self::Checkpoint(checkpoint) => checkpoint.spec(),
        }
    }
}

/// Whether the name of a book or certificate says that it is compressed.
pub(crate) fn is_gzip_path(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "gz")
}

/// Opens a stored proof as text, or standard input if `path` is `-`. Returns its first line, which
/// names its kind, and a reader that starts at that line.
pub(crate) fn open_proof(path: &Path) -> io::Result<(String, impl BufRead + use<>)> {
    let bytes: Box<dyn Read> = match path {
        _ if path == Path::new("-") => Box::new(io::stdin()),
        _ if is_gzip_path(path) => Box::new(GzDecoder::new(File::open(path)?)),
        _ => Box::new(File::open(path)?),
    };
    let mut input = BufReader::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes));
    let mut first_line = Vec::new();
    (&mut input).take(64).read_until(b'\n', &mut first_line)?;
    Ok((
        String::from_utf8_lossy(&first_line).into_owned(),
        io::Cursor::new(first_line).chain(input),
    ))
}

/// A set of books. It is cheap to clone, and the default is empty.
///
/// ```
/// use sos_solver::game::{Rules, Variant};
/// use sos_solver::solve::{Books, Source};
///
/// let probe = Books::builtin().probe(&"31x31".parse()?, Rules::new(Variant::Simple));
/// assert_eq!((probe.lower_bound(), probe.source), (Some(0), Source::Theorem));
/// # Ok::<(), sos_solver::game::NotationError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Books {
    has_builtin: bool,
    files: Vec<(PathBuf, Arc<StoredProof>)>,
}

impl Books {
    /// The books that are built into the library, for grids with a published value.
    pub const fn builtin() -> Self {
        Self { has_builtin: true, files: Vec::new() }
    }

    /// Adds a book, a checkpoint, or the directory of a checkpoint. Its bounds are taken on trust.
    ///
    /// # Errors
    /// If the file is unreadable or damaged, or contradicts the other books about its root.
    pub fn add_file(&mut self, path: &Path) -> Result<(), BookError> {
        let make_error = |cause| BookError { path: path.into(), cause };
        let proof = StoredProof::read(path).map_err(make_error)?;
        if let StoredProof::Book(book) = &proof {
            let spec = book.spec();
            if self.probe(&spec.position, spec.rules).bounds.meet(book.bounds()).range().is_empty()
            {
                return Err(make_error(format!("it contradicts what is proven about {spec}")));
            }
        }
        self.files.push((path.into(), Arc::new(proof)));
        Ok(())
    }

    /// Checks that each added file is for `rules`, and for `shape` or its transpose.
    ///
    /// # Errors
    /// With the first file that is not.
    pub fn require_game(&self, rules: Rules, shape: Option<Shape>) -> Result<(), BookError> {
        for (path, proof) in &self.files {
            let spec = proof.spec();
            let expected = if spec.rules != rules {
                format!("the rules ({rules})")
            } else if let Some(shape) =
                shape.filter(|it| it.canonical() != spec.position.shape().canonical())
            {
                format!("the {shape} grid")
            } else {
                continue;
            };
            let cause = format!("it is for {spec}, not for {expected}");
            return Err(BookError { path: path.clone(), cause });
        }
        Ok(())
    }

    /// The paths of the added files that are about this grid and these `rules`.
    pub fn list_files(&self, shape: Shape, rules: Rules) -> impl Iterator<Item = &Path> {
        self.select_files(shape, rules).map(|(path, _)| path.as_path())
    }

    /// What the mirror theorem and the books say about `position`, which must not be decided.
    pub fn probe(&self, position: &Position, rules: Rules) -> Probe {
        let builtin = self.get_builtin(position.shape(), rules).filter(|book| book.is_root_only());
        let probe = self.probe_before_search(position, rules);
        builtin.map_or(probe, |book| probe.merge(book.probe(position)))
    }

    /// Like [`probe`](Self::probe), without the built-in books of grids that are quick to search.
    pub(super) fn probe_before_search(&self, position: &Position, rules: Rules) -> Probe {
        let books = self.select_books(position.shape(), rules);
        books.fold(probe_mirror_theorem(position, rules), |probe, book| {
            probe.merge(book.probe(position))
        })
    }

    /// Adds what the books say to the `result` of a search that did not finish.
    pub fn complete_solution(
        &self,
        position: &Position,
        rules: Rules,
        result: (Solution, Source),
    ) -> (Solution, Source) {
        let (solution, source) = result;
        if solution.value.exact().is_some() && solution.best_move.is_some() {
            return (solution, source);
        }
        let found =
            Probe { bounds: solution.value.bounds(), best_move: solution.best_move, source };
        let Probe { bounds, best_move, source } = found.merge(self.probe(position, rules));
        (Solution { value: bounds.into(), best_move, ..solution }, source)
    }

    /// Whether a book lists positions below its root on this grid, so that the search needs help.
    pub(crate) fn has_strategy(&self, shape: Shape, rules: Rules) -> bool {
        self.select_books(shape, rules).any(|book| !book.is_root_only())
    }

    /// Imports the stored bounds on the positions that follow from `spec`. Returns their number.
    pub(super) fn load_descendants_into(&self, solver: &mut Solver, spec: &GameSpec) -> usize {
        let (shape, mut count) = (spec.position.shape(), 0);
        for book in self.select_books(shape, spec.rules) {
            count += book.load_descendants_into(solver, spec);
        }
        for (_, proof) in self.select_files(shape, spec.rules) {
            if let StoredProof::Checkpoint(checkpoint) = &**proof {
                count += checkpoint.load_descendants_into(solver, spec);
            }
        }
        count
    }

    fn get_builtin(&self, shape: Shape, rules: Rules) -> Option<&Book> {
        self.has_builtin.then(|| get_builtin_book(shape, rules)).flatten()
    }

    /// The books that are consulted before a search, the built-in one first.
    fn select_books(&self, shape: Shape, rules: Rules) -> impl Iterator<Item = &Book> {
        let builtin = self.get_builtin(shape, rules).filter(|book| !book.is_root_only());
        let files = self.select_files(shape, rules).filter_map(|(_, proof)| match &**proof {
            StoredProof::Book(book) => Some(book),
            StoredProof::Checkpoint(_) => None,
        });
        builtin.into_iter().chain(files)
    }

    fn select_files(
        &self,
        shape: Shape,
        rules: Rules,
    ) -> impl Iterator<Item = &(PathBuf, Arc<StoredProof>)> {
        self.files.iter().filter(move |(_, proof)| {
            let spec = proof.spec();
            spec.rules == rules && spec.position.shape().canonical() == shape.canonical()
        })
    }
}
