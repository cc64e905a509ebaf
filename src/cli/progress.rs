//! Progress bars on standard error. They show only on a terminal, and vanish when dropped.

use std::time::Duration;

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use crate::solve::{Bounds, Progress, Value};

/// A bar that counts up to `total` of something, such as `"games"`.
pub(super) fn bar(total: u64, unit: &str) -> ProgressBar {
    let counter = format!("{{bar:20}} {{human_pos}}/{{human_len}} {unit}");
    apply_style(ProgressBar::new(total), &counter)
}

/// A line for work of unknown length.
pub(super) fn spinner() -> ProgressBar {
    apply_style(ProgressBar::no_length(), "{spinner}")
}

fn apply_style(bar: ProgressBar, gauge: &str) -> ProgressBar {
    let template = format!("{gauge} {{elapsed_precise}} {{prefix}} {{wide_msg}}");
    let style = ProgressStyle::with_template(&template).expect("the template is well formed");
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}

/// A callback for a search that shows its bounds, its goal and how far it has come on `bar`.
pub(super) fn show_search(bar: &ProgressBar) -> impl Fn(Progress) + Sync {
    |progress| {
        bar.set_message(describe_search(progress));
        bar.tick();
    }
}

fn describe_search(Progress { bounds, nodes, goal, remaining }: Progress) -> String {
    let mut parts = vec![format!("value {}", Value::from(bounds))];
    parts.extend(goal.map(|goal| match goal.upper == Bounds::UNKNOWN.upper {
        true => format!("proving ≥ {}", Value::Exact(goal.lower)),
        false => format!("proving ≤ {}", Value::Exact(goal.upper)),
    }));
    parts.extend(remaining.map(|remaining| {
        let percent = 100.0 * nodes as f64 / (nodes as f64 + remaining.nodes).max(1.0);
        format!("{percent:.0}% done, about {} left", format_seconds(remaining.seconds))
    }));
    parts.push(format!("{} nodes", HumanCount(nodes)));
    parts.join(", ")
}

/// A predicted time in its largest unit, such as `3 hours`.
pub(super) fn format_seconds(seconds: f64) -> String {
    const SECONDS_PER_YEAR: f64 = 365.25 * 86_400.0;
    match seconds / SECONDS_PER_YEAR {
        years @ 1e4.. => format!("{years:.0e} years"),
        _ if seconds < 1.0 => format!("{:.0} ms", 1e3 * seconds),
        _ => HumanDuration(Duration::from_secs_f64(seconds)).to_string(),
    }
}

/// Erases the line that [`show_search`] drew, so that results can be printed.
pub(super) fn clear(bar: &ProgressBar) {
    if !bar.message().is_empty() {
        bar.set_message("");
        bar.finish_and_clear();
        bar.reset();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solve::Prediction;

    #[test]
    fn search_line_has_the_goal_the_share_and_the_time_left() {
        let progress = Progress {
            goal: Some(Bounds::UNKNOWN.knowing(1, false)),
            remaining: Some(Prediction { nodes: 3e6, seconds: 240.0 }),
            ..Progress::new(Bounds { lower: 0, upper: 9 }, 1_000_000)
        };
        assert_eq!(
            describe_search(progress),
            "value [0, +9], proving ≤ 0, 25% done, about 4 minutes left, 1,000,000 nodes"
        );
        assert_eq!(format_seconds(1e300), "3e292 years");
    }
}
