//! `sos verify CERTIFICATE`.

use std::io::{self, BufRead, Write};

use indicatif::HumanCount;

use super::Args;
use crate::check::{Certificate, Limits, Refusal};
use crate::cli::{Result, progress};
use crate::game::GameSpec;
use crate::solve::Bounds;

pub(super) fn verify(args: &Args, input: impl BufRead, limits: Limits) -> Result {
    let mut certificate =
        Certificate::open(input).map_err(|cause| args.describe_unreadable(cause))?;
    let spec = GameSpec { position: certificate.position().clone(), rules: certificate.rules() };
    let (lower, upper) = certificate.bounds().into_inner();
    let claim = args.format_claim(&spec, Bounds { lower, upper })?;

    let bar = progress::spinner();
    let show_progress = |position_count| {
        bar.set_message(format!("{} positions", HumanCount(position_count as u64)));
    };
    let mut limits = limits;
    limits.progress = Some(&show_progress);
    let result = certificate.verify_with_limits(&limits);
    bar.finish_and_clear();
    let position_count = result.map_err(|refusal| match refusal {
        Refusal::Io(_) => args.describe_unreadable(refusal),
        Refusal::Flaw(flaw) => args.describe_flaw(&claim, &flaw),
        _ => args.describe_rejection(&claim, refusal),
    })?;
    let (positions, moves) = (HumanCount(position_count as u64), HumanCount(certificate.moves()));
    Ok(writeln!(io::stdout(), "verified: {claim}\n{positions} positions, {moves} moves")?)
}
