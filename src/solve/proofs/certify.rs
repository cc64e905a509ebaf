//! Writes certificates: the checker builds the proof, and solvers suggest its moves.
//!
//! The transposition table is no proof, because it loses entries and relies on lemmas that the
//! checker does not know. The checker validates each entry before it stores it.

use std::io::{self, Write};
use std::time::Instant;

use crate::check::{Claim, Flaw, Limits, Witness, prove_claims, write_certificate};
use crate::game::{GameSpec, Move, Position, Rules};
use crate::solve::{Bounds, Budget, Control, Settings, Solver};

/// Why no certificate was written.
#[derive(Debug, thiserror::Error)]
pub enum CertifyError {
    /// The bounds are wrong, or a limit was reached.
    #[error(transparent)]
    Flaw(#[from] Flaw),
    /// The file cannot be written.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// The pass that follows a solve and proves its result to the checker.
#[derive(Clone, Copy)]
pub struct Certifier<'a> {
    /// The limits of the checker. Its memory excludes the solvers' tables.
    pub limits: Limits<'a>,
    /// The settings of the solver of each thread after the first.
    helper_settings: Settings,
}

impl Certifier<'_> {
    /// Returns the settings for the solver, and a certifier with the rest of the memory in `settings`
    /// and as many threads. The solver gets a quarter, as do those of the other threads together.
    pub fn split_memory(settings: Settings) -> (Settings, Self) {
        let (threads, table_memory) = (settings.threads.max(1), settings.memory / 4);
        let helper_settings = Settings::new(1, table_memory / threads as u64);
        let memory = settings.memory - table_memory - helper_settings.memory * (threads as u64 - 1);
        let mut limits = Limits::new(memory);
        limits.threads = threads;
        (Settings { memory: table_memory, ..settings }, Self { limits, helper_settings })
    }

    /// Writes a proof that the value of `spec` lies in `bounds`, and returns the number of positions
    /// in it. This is fastest with the `solver` that found the bounds.
    ///
    /// # Errors
    /// If the bounds are wrong, a limit is reached or `out` fails.
    pub fn write(
        &self,
        solver: &mut Solver,
        spec: &GameSpec,
        bounds: Bounds,
        out: impl Write,
    ) -> Result<usize, CertifyError> {
        self.with_witnesses(solver, spec, |witnesses| {
            write_certificate(spec, &bounds.range(), witnesses, &self.limits, out)
        })
    }

    /// Proves `claims` like [`write`](Self::write), without a file.
    pub fn prove(
        &self,
        solver: &mut Solver,
        spec: &GameSpec,
        claims: &[Claim],
    ) -> Result<usize, Flaw> {
        self.with_witnesses(solver, spec, |witnesses| {
            prove_claims(spec, claims, witnesses, &self.limits)
        })
    }

    /// Calls `run` with a witness for each thread. The first uses `solver`.
    fn with_witnesses<T>(
        &self,
        solver: &mut Solver,
        spec: &GameSpec,
        run: impl FnOnce(&mut [SolverWitness]) -> T,
    ) -> T {
        let mut helpers: Vec<_> =
            (1..self.limits.threads).map(|_| Solver::new(self.helper_settings)).collect();
        let mut witnesses = Vec::new();
        for solver in std::iter::once(solver).chain(&mut helpers) {
            solver.set_root(&spec.position, spec.rules);
            witnesses.push(SolverWitness { solver, rules: spec.rules, limits: &self.limits });
        }
        run(&mut witnesses)
    }
}

struct SolverWitness<'a> {
    solver: &'a mut Solver,
    rules: Rules,
    limits: &'a Limits<'a>,
}

impl<'a> SolverWitness<'a> {
    fn make_control(&self) -> Control<'a> {
        let time = self.limits.deadline.map(|it| it.saturating_duration_since(Instant::now()));
        Control { cancel: self.limits.cancel, ..Budget { nodes: None, time }.into() }
    }
}

impl Witness for SolverWitness<'_> {
    fn find_move(&mut self, position: &Position, target: i32) -> Option<Move> {
        self.solver.move_reaching(position, self.rules, target, &self.make_control())
    }

    fn reaches_target(&mut self, position: &Position, target: i32) -> Option<bool> {
        self.solver.at_least(position, self.rules, target, &self.make_control())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::check::{Certificate, Exhaustive, Refusal};

    const MEMORY: u64 = 1 << 26;
    const SAMPLES: [&str; 2] = [
        include_str!("../../../tests/data/sample.certificate"),
        include_str!("../../../tests/data/sample-v2.certificate"),
    ];

    fn certify(spec: &GameSpec, bounds: Bounds, threads: usize) -> Result<String, CertifyError> {
        let (settings, certifier) = Certifier::split_memory(Settings::new(threads, MEMORY));
        let mut file = Vec::new();
        certifier.write(&mut Solver::new(settings), spec, bounds, &mut file)?;
        Ok(String::from_utf8(file).unwrap())
    }

    fn make_spec(board: &str) -> GameSpec {
        GameSpec { position: board.parse().unwrap(), rules: Rules::default() }
    }

    fn verify(file: impl AsRef<[u8]>) -> Result<usize, Refusal> {
        let mut limits = Limits::new(MEMORY);
        limits.threads = 2;
        Certificate::open(file.as_ref())?.verify_with_limits(&limits)
    }

    fn replace_value(file: &str, old: i32, new: i32) -> String {
        let format_claim = |value| format!(r#""lower":{value},"upper":{value}"#);
        assert!(file.contains(&format_claim(old)));
        file.replace(&format_claim(old), &format_claim(new))
    }

    fn any_spec() -> impl Strategy<Value = GameSpec> {
        let board = "[.]{3}[.SO]/[.SO#]{4}/[.SO]{4}|[.]{2}[.SO]{6}[.]|[.S]{3}/[.O]{3}/[.S]{3}|([.S][.O]/){5}";
        (board, 0..6_usize, any::<[bool; 2]>())
            .prop_map(|(board, index, [diagonals, wrap])| GameSpec {
                rules: Rules::ALL[index].with_diagonals(diagonals).with_wrap(wrap),
                ..make_spec(&board)
            })
            .prop_filter("decided", |spec| !spec.position.is_decided(spec.rules))
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn only_the_true_value_is_proven(spec in any_spec(), threads in 1..3_usize) {
            let value = Exhaustive::new(&spec.position, spec.rules).unwrap().root_value();
            let file = certify(&spec, Bounds::exactly(value), threads).unwrap();
            let mut certificate = Certificate::open(file.as_bytes()).unwrap();
            certificate.verify(MEMORY).unwrap();
            assert_eq!((certificate.position(), certificate.rules()), (&spec.position, spec.rules));
            for wrong in [value - 1, value + 1] {
                verify(replace_value(&file, value, wrong)).unwrap_err();
                certify(&spec, Bounds::exactly(wrong), threads).unwrap_err();
            }
        }

        #[test]
        fn accepted_mutated_certificate_has_correct_bounds(
            sample in prop::sample::select(&SAMPLES[..]),
            edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
        ) {
            let mut file = sample.as_bytes().to_vec();
            edits.into_iter().for_each(|(index, byte)| file[index.index(sample.len())] = byte);
            if let Ok(mut certificate) = Certificate::open(&file[..])
                && certificate.verify(MEMORY).is_ok()
            {
                let table = Exhaustive::new(certificate.position(), certificate.rules()).unwrap();
                assert!(certificate.bounds().contains(&table.root_value()));
            }
        }

        #[test]
        fn random_bytes_are_rejected(
            sample in prop::sample::select(&SAMPLES[..]),
            noise: Vec<u8>,
            length: prop::sample::Index,
        ) {
            verify([&sample.as_bytes()[..length.index(sample.len() - 5)], &noise].concat()).unwrap_err();
        }
    }

    #[test]
    fn large_certificates_verify_under_all_rules_and_thread_counts() {
        for (rules, board) in
            Rules::ALL.iter().flat_map(|it| ["4x4", "2x9"].map(|board| (*it, board)))
        {
            let spec = GameSpec { rules, ..make_spec(board) };
            let mut solver = Solver::new(Settings::new(1, MEMORY));
            let bounds = solver.solve(&spec.position, rules, &Control::default()).value.bounds();
            for threads in [1, 3] {
                verify(certify(&spec, bounds, threads).unwrap()).unwrap();
            }
        }
    }

    #[test]
    fn stored_samples_verify_with_either_line_ending() {
        for sample in SAMPLES {
            assert!(verify(sample).unwrap() > 10);
            verify(sample.replace('\n', "\r\n")).unwrap();
        }
    }

    #[test]
    fn false_or_missing_entries_are_rejected() {
        let file = certify(&make_spec("1x11"), Bounds::exactly(1), 1).unwrap();
        let lines: Vec<_> = file.lines().collect();
        let entries = &lines[2..lines.len() - 1];
        for entry in entries {
            let key: Vec<_> = entry.split(' ').take(3).collect();
            let forged = file.replace("\nend", &format!("\n{} 9 *\nend", key.join(" ")));
            assert!(matches!(verify(forged), Err(Refusal::Flaw(_))), "{entry}");
        }
        let is_needed =
            |entry: &&&str| verify(file.replace(&format!("\n{entry}\n"), "\n")).is_err();
        assert!(entries.iter().filter(is_needed).count() > entries.len() / 4);
    }

    #[test]
    fn version_1_rejects_a_losing_move_and_extra_moves() {
        // On 1×7 only an S in the middle wins.
        let header = SAMPLES[0].lines().next().unwrap().to_owned()
            + r#"
{"board":"1x7","rules":"general","bonus":true,"diagonals":true,"lower":1,"upper":1}"#;
        let file = header + "\nS4S5S7S7S7S7O4O4O4O4O5O4S3S5S2S5\nend\n";
        assert_eq!(verify(&file).unwrap(), 18);
        let error = verify(file.replace("}\nS4", "}\nO4"));
        assert!(matches!(error, Err(Refusal::Flaw(Flaw::False { .. }))), "{error:?}");
        assert!(matches!(verify(file.replace("end", "S1end")), Err(Refusal::TooManyMoves)));
    }

    #[test]
    fn truncated_file_is_reported_as_cut() {
        for sample in SAMPLES {
            let body_offset = sample.find("}\n").unwrap() + 2;
            for length in (body_offset..sample.len() - 1).rev().step_by(7) {
                assert!(matches!(verify(&sample[..length]), Err(Refusal::Cut)), "at {length}");
            }
        }
    }

    #[test]
    fn unknown_version_is_rejected() {
        let error = verify(SAMPLES[1].replace("certificate 2", "certificate 3")).unwrap_err();
        assert!(error.to_string().contains("format \"3\""));
    }

    #[test]
    fn loose_bounds_are_proven() {
        verify(certify(&make_spec("1x7"), Bounds { lower: 0, upper: 2 }, 1).unwrap()).unwrap();
    }

    #[test]
    fn large_board_with_few_live_cells_is_proven() {
        let rows = (0..32).map(|row| format!("{:O^32}", if row == 20 { "#S......S#" } else { "" }));
        let spec = make_spec(&rows.collect::<Vec<_>>().join("/"));
        let value = Exhaustive::new(&spec.position, spec.rules).unwrap().root_value();
        verify(certify(&spec, Bounds::exactly(value), 2).unwrap()).unwrap();
    }

    #[test]
    fn memory_limit_and_cancellation_stop_both_versions() {
        let cancel = true.into();
        let mut cancelled = Limits::new(MEMORY);
        cancelled.cancel = Some(&cancel);
        for sample in SAMPLES {
            let verify =
                |limits| Certificate::open(sample.as_bytes()).unwrap().verify_with_limits(&limits);
            assert!(matches!(verify(Limits::new(100)), Err(Refusal::Flaw(Flaw::OutOfMemory(_)))));
            assert!(matches!(verify(cancelled), Err(Refusal::Flaw(Flaw::Stopped))));
        }
    }
}
