//! Independent verification of a solved board, by the strongest affordable method.

use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};

use super::{Checked, ExactRecord};
use crate::check::{Claim, Exhaustive, Flaw, Limits};
use crate::game::{GameSpec, Variant};
use crate::solve::{
    AuditError, Auditor, Book, Certifier, Control, Coverage, Settings, Solver, Value,
    get_builtin_book, plan_audit,
};

/// 3^16 positions take the exhaustive solver a few seconds.
const MAX_EXHAUSTIVE_CELLS: usize = 16;

/// Selects the verification method.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct VerificationConfig {
    /// Overrides the maximum number of empty cells at which a certificate is tried.
    pub certify_cells: Option<usize>,
    /// Whether a grid beyond a certificate gets an audit of its built-in book, if it has one.
    #[serde(default)]
    pub audits_books: bool,
}

impl VerificationConfig {
    /// The strongest method that is affordable for `row`.
    pub fn select_method(self, row: &ExactRecord) -> Checked {
        // These take up to about a minute. The other rules have much larger proofs.
        let default_cell_count =
            if row.rules == Variant::Simple || (row.rules, row.bonus) == (Variant::General, true) {
                27
            } else {
                21
            };
        match row.board.empty_count() {
            ..=MAX_EXHAUSTIVE_CELLS => Checked::Exhaustive,
            cells if cells <= self.certify_cells.unwrap_or(default_cell_count) => {
                Checked::Certificate
            }
            _ if self.audits_books && find_book(row).is_some() => Checked::Audit,
            _ => Checked::SecondSolve,
        }
    }
}

/// The built-in book whose root is the board of `row`.
fn find_book(row: &ExactRecord) -> Option<&'static Book> {
    get_builtin_book(row.board.shape(), row.rule_set()).filter(|_| row.board.is_blank())
}

/// A check that disagrees with the solver, which means a bug or a hardware error.
#[derive(Debug, thiserror::Error)]
#[error("{board} was solved as {value}, but the check ({method}) says: {cause}")]
pub struct VerificationError {
    board: String,
    value: Value,
    method: Checked,
    cause: String,
}

/// Confirms the value in `row` by `method`, or by a weaker one if that needs too much memory, and
/// says which. That is [`Checked::NotYet`] if the row has only
/// bounds, or `cancel` is set first. The check has its own tables, within `settings`.
///
/// # Errors
/// If the check finds another value.
pub fn verify_record(
    row: &ExactRecord,
    method: Checked,
    settings: Settings,
    cancel: Option<&AtomicBool>,
) -> Result<Checked, VerificationError> {
    let (board, rules, value) = (&row.board, row.rule_set(), row.proven());
    let make_error = |method, cause| {
        Err(VerificationError { board: format!("{board} ({rules})"), value, method, cause })
    };
    let compare = |method, found: Value| match found {
        Value::Bounded(_) => Ok(Checked::NotYet),
        _ if found == value => Ok(method),
        _ => make_error(method, format!("it is {found}")),
    };
    if value.exact().is_none() {
        return Ok(Checked::NotYet);
    }
    let mut limits = Limits::new(settings.memory);
    (limits.threads, limits.cancel) = (settings.threads, cancel);
    if method == Checked::Exhaustive
        && let Ok(table) = Exhaustive::with_limits(board, rules, &limits)
    {
        let Some(table) = table else { return Ok(Checked::NotYet) };
        return compare(Checked::Exhaustive, Value::Exact(table.root_value()));
    }
    let control = Control { cancel, ..Control::default() };
    if method >= Checked::Certificate {
        let (settings, mut certifier) = Certifier::split_memory(settings);
        certifier.limits.cancel = cancel;
        let mut solver = Solver::new(settings);
        solver.solve(board, rules, &control);
        let spec = GameSpec { position: board.clone(), rules };
        match certifier.prove(&mut solver, &spec, &Claim::from_bounds(&row.bounds().range())) {
            Ok(_) => return Ok(Checked::Certificate),
            Err(Flaw::Stopped) => return Ok(Checked::NotYet),
            Err(Flaw::OutOfMemory(_)) => {}
            Err(flaw) => return make_error(Checked::Certificate, flaw.to_string()),
        }
    }
    if method == Checked::Audit
        && let Some(book) = find_book(row)
    {
        let audit = || {
            let plan = plan_audit(book, Coverage::DEFAULT, &limits)?;
            Auditor::new(&plan, None)?.run(&limits, || ()).map(|()| plan.is_complete())
        };
        match audit() {
            Ok(true) => return compare(Checked::Certificate, book.bounds().into()),
            Ok(false) => return compare(Checked::Audit, book.bounds().into()),
            Err(AuditError::Flaw(Flaw::Stopped)) => return Ok(Checked::NotYet),
            Err(AuditError::Flaw(Flaw::OutOfMemory(_))) => {}
            Err(error) => return make_error(Checked::Audit, error.to_string()),
        }
    }
    let mut solver = Solver::new(Settings { second_opinion: true, ..settings });
    compare(Checked::SecondSolve, solver.solve(board, rules, &control).value)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Rules;
    use crate::solve::{Budget, Solution};

    #[test]
    fn each_method_accepts_only_the_correct_value() {
        let board = "1x11".parse().unwrap();
        for (memory, requested, method) in [
            (1 << 20, Checked::Exhaustive, Checked::Exhaustive),
            (170_000, Checked::Exhaustive, Checked::Certificate),
            (1 << 20, Checked::SecondSolve, Checked::SecondSolve),
            (100, Checked::Certificate, Checked::SecondSolve),
        ] {
            let settings = Settings::new(1, memory);
            let check = |value| {
                let value = Value::Exact(value);
                let solution =
                    Solution { value, best_move: None, nodes: 1, elapsed: <_>::default() };
                let row = ExactRecord::new(
                    &board,
                    Rules::default(),
                    &solution,
                    settings,
                    Budget::default(),
                );
                verify_record(&row, requested, settings, None)
            };
            assert_eq!(check(1).unwrap(), method);
            assert!(check(0).unwrap_err().method >= method);
        }
    }
}
