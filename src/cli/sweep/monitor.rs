//! The progress display of a sweep.

use std::sync::atomic::{AtomicU64, Ordering};

use indicatif::{HumanCount, ProgressBar};

use crate::cli::error::log_stderr;
use crate::cli::progress;
use crate::study::ExactRecord;
use crate::study::sweep::{Event, Job};

/// The result of a search that took at least this long is also logged to standard error.
const LOG_THRESHOLD_SECONDS: f64 = 10.0;

pub(super) struct Monitor {
    pub bar: ProgressBar,
    games: AtomicU64,
}

impl Monitor {
    pub fn new() -> Self {
        Self { bar: progress::bar(0, "jobs"), games: AtomicU64::new(0) }
    }

    pub fn observe(&self, event: Event) {
        let bar = &self.bar;
        match event {
            Event::Planned(jobs) => bar.inc_length(jobs as u64),
            Event::Started(job) => {
                self.games.store(0, Ordering::Relaxed);
                bar.set_message("");
                bar.set_prefix(format_job(job));
            }
            Event::Searching(search) => progress::show_search(bar)(search),
            Event::Solved(row) if row.seconds >= LOG_THRESHOLD_SECONDS => {
                bar.suspend(|| log_stderr(format_result(row)))
            }
            Event::Solved(_) => {}
            Event::Verifying => bar.set_message("verifying"),
            Event::Played(game_count) => {
                let games = self.games.fetch_add(game_count, Ordering::Relaxed) + game_count;
                bar.set_message(format!("{} games", HumanCount(games)));
            }
            Event::Finished => bar.inc(1),
        }
    }
}

fn format_job(job: &Job) -> String {
    match job {
        Job::Solve(board, rules, _) => format!("{board} ({rules})"),
        Job::Confirm(row) => format!("{} ({})", row.board, row.rule_set()),
        Job::Play(games) => format!("{} ({}), {}", games.start, games.rules, games.player),
    }
}

fn format_result(row: &ExactRecord) -> String {
    let ExactRecord { board, status, seconds, .. } = row;
    let (rules, value, nodes) = (row.rule_set(), row.proven(), HumanCount(row.nodes));
    format!("{board} ({rules}): {value}, {status}, {nodes} nodes in {seconds:.0} s")
}
