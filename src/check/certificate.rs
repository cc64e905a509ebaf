//! The certificate file: a header with the claim, and then its proof.
//!
//! ```text
//! sos certificate 2
//! {"board":"S.S..S","rules":"general","bonus":true,"diagonals":true,"lower":1,"upper":1}
//! end
//! ```
//!
//! The proof of version 2 is a [graph](super::graph), and that of version 1 a [walk](super::v1).

use std::io::{self, BufRead, Read, Write};
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::graph::{ProofGraph, Witness, with_cell_set};
use super::{Claim, Flaw, Limits, v1};
use crate::game::{GameSpec, Position, Rules};
use crate::io::{FileFormat, HeaderError};

const FORMAT: FileFormat = FileFormat { name: "certificate", version: 2, max_header_bytes: 4096 };

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    #[serde(flatten)]
    spec: GameSpec,
    lower: i16,
    upper: i16,
}

/// Why a certificate is rejected.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The file does not open as a certificate.
    #[error(transparent)]
    Header(#[from] HeaderError),
    /// The file does not prove the claim.
    #[error(transparent)]
    Flaw(#[from] Flaw),
    /// The file ends before the word `end`.
    #[error("the file is cut short")]
    Cut,
    /// The moves end before the proof does (version 1).
    #[error("it has no move to show that {0} is worth at least {1}")]
    TooFewMoves(String, i32),
    /// The proof ends before the moves do (version 1).
    #[error("it has more moves than the proof of its claim takes")]
    TooManyMoves,
    /// Text that is neither a move nor the word `end` (version 1).
    #[error("expected a move such as S12, or the word 'end' and nothing after it")]
    Garbled,
    /// The line with this number is neither an entry nor the last line (version 2).
    #[error("line {0} is not an entry such as '1f 3e 0 1 *', or the word 'end' as the last line")]
    InvalidLine(usize),
    /// The file cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A certificate whose claim has been read, but not yet checked.
///
/// ```
/// use sos_solver::check::Certificate;
///
/// let file = include_bytes!("../../tests/data/sample.certificate");
/// let mut certificate = Certificate::open(&file[..])?;
/// certificate.verify(1 << 30)?;
/// assert_eq!(certificate.bounds(), 1..=1);
/// # Ok::<(), sos_solver::check::Refusal>(())
/// ```
pub struct Certificate<R> {
    header: Header,
    version: u32,
    input: R,
    move_count: u64,
}

impl<R: BufRead> Certificate<R> {
    /// Reads the claim.
    ///
    /// # Errors
    /// If the input does not start as a certificate of version 1 or 2.
    pub fn open(mut input: R) -> Result<Self, Refusal> {
        let mut first_line = Vec::new();
        (&mut input).take(64).read_until(b'\n', &mut first_line)?;
        let version = if first_line.trim_ascii_end().ends_with(b" 1") { 1 } else { FORMAT.version };
        let header = FileFormat { version, ..FORMAT }.read(first_line.chain(&mut input))?;
        Ok(Self { header, version, input, move_count: 0 })
    }

    /// The position that the claim is about.
    pub fn position(&self) -> &Position {
        &self.header.spec.position
    }

    /// The rules that the claim is about.
    pub fn rules(&self) -> Rules {
        self.header.spec.rules
    }

    /// The range that is claimed to hold the value.
    pub fn bounds(&self) -> RangeInclusive<i32> {
        self.header.lower.into()..=self.header.upper.into()
    }

    /// The number of moves read so far. In version 2, each lower bound stands for one move.
    pub fn moves(&self) -> u64 {
        self.move_count
    }

    /// Checks the claim on one thread in about `memory` bytes, and returns the number of positions
    /// in its proof.
    ///
    /// # Errors
    /// Unless the rest of the input is a proof of the claim, and nothing else.
    pub fn verify(&mut self, memory: u64) -> Result<usize, Refusal> {
        self.verify_with_limits(&Limits::new(memory))
    }

    /// Like [`verify`](Self::verify), on several threads and with a way to stop.
    ///
    /// # Errors
    /// As for `verify`, and [`Flaw::Stopped`] if `limits` are cancelled or their deadline passes.
    pub fn verify_with_limits(&mut self, limits: &Limits) -> Result<usize, Refusal> {
        let (bounds, spec) = (self.bounds(), &self.header.spec);
        if self.version == 1 {
            return v1::check_bounds(spec, &bounds, &mut self.input, &mut self.move_count, limits);
        }
        with_cell_set!(spec.position.shape(), B => {
            let graph = ProofGraph::<B>::new(spec, limits);
            graph.read_entries(&mut self.input, &mut self.move_count)?;
            graph.verify(&Claim::from_bounds(&bounds))?;
            Ok(graph.entry_count())
        })
    }
}

/// Proves `bounds` on the value of `spec` with a thread for each of `witnesses`, writes the
/// certificate to `out`, and returns the number of positions in it.
pub(crate) fn write_certificate<E: From<Flaw> + From<io::Error>>(
    spec: &GameSpec,
    bounds: &RangeInclusive<i32>,
    witnesses: &mut [impl Witness],
    limits: &Limits,
    mut out: impl Write,
) -> Result<usize, E> {
    let narrow = |bound: &i32| i16::try_from(*bound).map_err(io::Error::other);
    let header =
        Header { spec: spec.clone(), lower: narrow(bounds.start())?, upper: narrow(bounds.end())? };
    with_cell_set!(spec.position.shape(), B => {
        let graph = ProofGraph::<B>::new(spec, limits);
        graph.prove(&Claim::from_bounds(bounds), witnesses)?;
        FORMAT.write(&mut out, &header)?;
        graph.write_entries::<E>(&mut out)?;
        Ok(graph.entry_count())
    })
}
