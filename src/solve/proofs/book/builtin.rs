//! The books in `books/`, which `build.rs` embeds. Each is decompressed on first use.

use std::io::BufReader;
use std::sync::OnceLock;

use flate2::bufread::GzDecoder;

use super::Book;
use crate::game::{GameSpec, Position, Rules, Shape};
use crate::solve::proofs::make_file_stem;

/// The file stems in sorted order, and the contents of the files.
pub(super) const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/books.rs"));

static BOOKS: [OnceLock<Book>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];

/// The built-in book for the empty grid of this `shape` or its transpose.
pub(crate) fn get_builtin_book(shape: Shape, rules: Rules) -> Option<&'static Book> {
    let stem = make_file_stem(&GameSpec { position: Position::empty(shape.canonical()), rules });
    let index = FILES.binary_search_by_key(&stem.as_str(), |&(stem, _)| stem).ok()?;
    Some(BOOKS[index].get_or_init(|| {
        Book::read(BufReader::new(GzDecoder::new(FILES[index].1)))
            .expect("the tests read every book")
    }))
}
