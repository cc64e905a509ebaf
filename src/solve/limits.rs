//! What one call to the solver has spent, against its caller's limits.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::control::{Control, Prediction, Progress, ProofSink};
use super::prediction::{RecentPredictions, SearchShare};
use super::statistics::SearchStatistics;
use super::value::Bounds;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// What one progress report passes on to the next.
struct ReportState {
    last_report: Instant,
    /// Those of the current query.
    predictions: RecentPredictions,
}

/// The node count and clock of one call.
pub struct LimitTracker<'a> {
    control: &'a Control<'a>,
    start: Instant,
    node_count: AtomicU64,
    reports: Mutex<ReportState>,
    /// The target of the latest null-window search, and the node count when it began.
    query: Option<(i32, u64)>,
    statistics: Mutex<SearchStatistics>,
    /// What the call has proven, for progress reports.
    pub bounds: Bounds,
}

impl<'a> LimitTracker<'a> {
    pub fn new(control: &'a Control<'a>) -> Self {
        let (start, node_count) = (Instant::now(), 0.into());
        Self {
            control,
            start,
            node_count,
            reports: ReportState { last_report: start, predictions: <_>::default() }.into(),
            query: None,
            statistics: <_>::default(),
            bounds: Bounds::UNKNOWN,
        }
    }

    pub fn node_count(&self) -> u64 {
        self.node_count.load(Relaxed)
    }

    pub fn add_nodes(&self, node_count: u64) {
        self.node_count.fetch_add(node_count, Relaxed);
    }

    pub fn statistics(&self) -> SearchStatistics {
        *self.statistics.lock().expect("adding does not panic")
    }

    pub fn add_statistics(&self, statistics: SearchStatistics) {
        *self.statistics.lock().expect("adding does not panic") += statistics;
    }

    pub fn elapsed(&self) -> Duration {
        self.start.elapsed()
    }

    pub fn proof_sink(&self) -> Option<ProofSink<'a>> {
        self.control.proof_sink
    }

    /// The call's whole budget of nodes.
    pub fn max_nodes(&self) -> u64 {
        self.control.budget.nodes.unwrap_or(u64::MAX)
    }

    /// The nodes that the call may still expand: none once it is out of time or cancelled.
    pub fn remaining_nodes(&self) -> u64 {
        let Control { budget, cancel, .. } = self.control;
        let is_stopped = cancel.is_some_and(|flag| flag.load(Relaxed))
            || budget.time.is_some_and(|time| self.elapsed() >= time);
        if is_stopped { 0 } else { self.max_nodes().saturating_sub(self.node_count()) }
    }

    /// Announces a null-window search for `target`.
    pub fn start_query(&mut self, target: i32) {
        self.query = Some((target, self.node_count()));
        self.reports.get_mut().expect("no callback panics").predictions = <_>::default();
    }

    /// Calls the progress callback once in `PROGRESS_INTERVAL`, and when the nodes have run out.
    pub fn report_progress(&self, estimate_share: impl FnOnce() -> Option<SearchShare>) {
        if let Some(callback) = self.control.progress
            && let Ok(mut reports) = self.reports.try_lock()
            && let ReportState { last_report, predictions } = &mut *reports
            && (last_report.elapsed() >= PROGRESS_INTERVAL || self.node_count() >= self.max_nodes())
        {
            let mut progress = Progress::new(self.bounds, self.node_count());
            if let Some((target, start_count)) = self.query
                && self.bounds.reaches(target).is_none()
            {
                let share = estimate_share();
                let expects_success = share.map_or(target <= 0, |share| share.expects_success);
                progress.goal = Some(Bounds::UNKNOWN.knowing(target, expects_success));
                let seconds = self.elapsed().as_secs_f64() / progress.nodes.max(1) as f64;
                progress.remaining = share.map(|share| {
                    let spent = (progress.nodes - start_count) as f64;
                    let nodes =
                        predictions.smooth(share.predict_remaining(spent, self.bounds, target));
                    Prediction { nodes, seconds: nodes * seconds }
                });
            }
            *last_report = Instant::now();
            callback(progress);
        }
    }
}
