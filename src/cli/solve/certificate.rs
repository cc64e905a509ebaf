//! `sos solve --certificate`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar};

use crate::check::Flaw;
use crate::cli::{CliError, Result, interrupt, output};
use crate::game::GameSpec;
use crate::io::{AtomicFile, WriteError};
use crate::solve::{Certifier, CertifyError, Settings, Solver};
use crate::study::ExactRecord;

/// A certificate that is yet to be written. Its file is opened before the search.
pub(super) struct PendingCertificate {
    path: PathBuf,
    file: AtomicFile,
    certifier: Certifier<'static>,
}

impl PendingCertificate {
    /// Opens the file, and takes the proof's share of the memory out of `settings`. The search and
    /// the proof together may take `timeout`, counted from now.
    pub fn open(path: &Path, settings: &mut Settings, timeout: Option<Duration>) -> Result<Self> {
        if let Some(holds) = output::check_overwrite(path, "sos certificate ")? {
            return Err(CliError::bad_input(format!(
                "{} {holds}; name another file",
                path.display()
            )));
        }
        let mut certifier;
        (*settings, certifier) = Certifier::split_memory(*settings);
        certifier.limits.cancel = Some(interrupt::flag());
        certifier.limits.deadline = timeout.map(|timeout| Instant::now() + timeout);
        Ok(Self { path: path.into(), file: AtomicFile::create(path)?, certifier })
    }

    /// Proves the bounds in `row`, with the `solver` that found them.
    pub fn write(mut self, solver: &mut Solver, row: &ExactRecord, bar: &ProgressBar) -> Result {
        let show_progress = |position_count| {
            bar.set_message(format!(
                "certificate: {} positions",
                HumanCount(position_count as u64)
            ));
        };
        let mut certifier = self.certifier;
        certifier.limits.progress = Some(&show_progress);
        let spec = GameSpec { position: row.board.clone(), rules: row.rule_set() };
        let cause = match certifier.write(solver, &spec, row.bounds(), &mut self.file) {
            Ok(_) => return Ok(output::commit_with_backup(self.file)?),
            Err(CertifyError::Io(cause)) => return Err(WriteError::at(&self.path)(cause).into()),
            Err(CertifyError::Flaw(Flaw::Stopped)) => {
                interrupt::check()?;
                "the time ran out; raise --time".to_owned()
            }
            Err(CertifyError::Flaw(flaw @ Flaw::OutOfMemory(_))) => {
                format!("{flaw}; raise --memory")
            }
            Err(CertifyError::Flaw(flaw)) => flaw.to_string(),
        };
        Err(CliError::failed(format!("no certificate was written: {cause}")))
    }
}
