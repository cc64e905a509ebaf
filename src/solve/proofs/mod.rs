//! Stored proofs: books, checkpoints and certificates, and the mirror theorem. They use the solver
//! through its interface alone.

mod book;
mod book_solver;
mod books;
mod certify;
mod checkpoint;
mod mirror;
mod orientation;
mod probe;
mod proof_cache;

pub(crate) use book::{
    AuditError, AuditPlan, Auditor, Book, Coverage, DEFAULT_LEAF_NODES, build_book,
    get_builtin_book, plan_audit, prove_leaf,
};
pub use book_solver::BookSolver;
pub use books::{BookError, Books};
pub(crate) use books::{is_gzip_path, open_proof};
pub(crate) use certify::{Certifier, CertifyError};
#[cfg(any(test, fuzzing))]
pub(crate) use checkpoint::Checkpoint;
pub(crate) use checkpoint::{CheckpointDirectory, CheckpointError};
pub(crate) use mirror::probe_mirror_theorem;
pub use probe::{Probe, Source};
pub(crate) use proof_cache::{ProofCache, SerializedBounds};

use crate::game::GameSpec;

/// The name of a file about `spec` without its extension, such as `5x5-general-no-bonus`.
fn make_file_stem(GameSpec { position, rules }: &GameSpec) -> String {
    let rules = rules.to_string().replace(", ", "-").replace(' ', "-");
    if position.is_blank() {
        format!("{position}-{rules}")
    } else {
        let hash = crc32fast::hash(position.to_string().as_bytes());
        format!("{}-{hash:08x}-{rules}", position.shape())
    }
}
