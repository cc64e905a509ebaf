//! Who wins the pencil game SOS on an m×n grid, and by how much.
//!
//! # Positions and moves
//!
//! ```
//! use sos_solver::game::{Position, Rules, Turn};
//!
//! let (mut position, rules): (Position, _) = ("S.S/.../...".parse()?, Rules::default());
//! assert_eq!(position.moves().count(), 14);
//! let effect = position.play("O@r1c2".parse()?, rules)?;
//! assert_eq!((effect.gain, effect.turn), (1, Turn::Stays));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Solving, with a budget, progress and a way to cancel
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//! use std::time::Duration;
//!
//! use sos_solver::game::Rules;
//! use sos_solver::solve::{Budget, Control, Progress, Settings, Solver, Value};
//!
//! let stop = AtomicBool::new(false);
//! let control = Control {
//!     budget: Budget { nodes: Some(1_000_000), time: Some(Duration::from_secs(60)) },
//!     cancel: Some(&stop),
//!     progress: Some(&|progress: Progress| eprintln!("{} nodes", progress.nodes)),
//!     ..Control::default()
//! };
//! let mut solver = Solver::new(Settings::new(2, 256 << 20));
//! match solver.solve(&"4x4".parse()?, Rules::default(), &control).value {
//!     Value::Exact(value) => assert_eq!(value, 0),
//!     Value::Bounded(bounds) => panic!("stopped with only {bounds:?}"),
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Reading a sweep's results
//!
//! ```
//! use sos_solver::study::{ExactRecord, Outcome, read_records};
//!
//! let rows: Vec<ExactRecord> = read_records("results/exact.csv")?;
//! for row in rows.iter().filter(|row| row.outcome == Outcome::Loss) {
//!     println!("the second player wins {} under {}", row.board, row.rule_set());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The rest
//!
//! Each of these has an example of its own.
//!
//! | To | Use |
//! |---|---|
//! | value every move | [`play::analyze`] |
//! | estimate by self-play | [`study::estimate::Experiment`] |
//! | ask a player for a move | [`play::Agent`] |
//! | keep the score of a game | [`play::Game`] |
//! | check a value without the search | [`check::Exhaustive`], [`check::Certificate`] |
//!
//! Proofs and guesses have different types: a [`solve::Value`] is always proven, and a
//! [`study::stats::Interval`] never is. The library does not print or exit. Items that are hidden
//! from these pages serve the program and its benchmarks, and may change in any release.
//!
//! The default feature `cli` builds the `sos` program. With `default-features = false`, the library
//! builds without clap, tokio and hyper.

// Without the program, some crate-private items have no caller. The default build reports dead code.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

pub mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod cluster;
#[doc(hidden)]
pub mod eval;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
pub mod game;
mod io;
pub mod play;
mod report;
pub mod solve;
pub mod study;
#[cfg(test)]
mod testing;
#[cfg(feature = "cli")]
mod web;
