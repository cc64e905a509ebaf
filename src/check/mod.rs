//! Independent checks of the solver. They share no code with the search.
//!
//! From [`game`](crate::game) they take only the types that name a board, a letter and a rule set.
//! [`Exhaustive`] relies on the rules alone. [`Certificate`] and the check of a book also rely on
//! the lemmas in `graph/` and `mirror.rs`, which the tests compare with [`Exhaustive`].

mod book;
mod certificate;
mod claim;
mod exhaustive;
mod graph;
mod limits;
mod mirror;
mod reference_rules;
mod v1;

pub(crate) use book::{BookEntry, Leaf, Lemmas, check_book};
pub(crate) use certificate::write_certificate;
pub use certificate::{Certificate, Refusal};
pub(crate) use claim::Claim;
pub use claim::Flaw;
pub use exhaustive::{Exhaustive, TooLarge};
pub(crate) use graph::{Witness, prove_claims};
pub use limits::Limits;
pub(crate) use limits::run_tasks;

pub use crate::io::HeaderError;
