//! Labels for numbers, boards and rules, shared by tables, figures and the explorer.

use super::table::Certainty;
use crate::game::{Rules, Shape, Variant};
use crate::io::format_count;
use crate::play::{Advice, AdviceBasis, MoveValue};
use crate::solve::{Bounds, Value};
use crate::study::EstimateRecord;
use crate::study::stats::Interval;

/// `General rules, no bonus`
pub(crate) fn format_rules(rules: Rules) -> String {
    let name = match rules.variant() {
        Variant::General => "General rules",
        Variant::Simple => "Simple rules",
        Variant::Reverse => "Reverse rules",
        Variant::Misere => "Misère rules",
    };
    rules.to_string().replacen(rules.variant().name(), name, 1)
}

/// `SOS, General rules: the subject`
pub(super) fn format_title(rules: Rules, subject: &str) -> String {
    format!("SOS, {}: {subject}", format_rules(rules))
}

/// `5×7`
pub(super) fn format_board(shape: Shape) -> String {
    format!("{}×{}", shape.rows(), shape.cols())
}

/// `1,000 games` or `200 to 1,000 games`
pub(super) fn format_games(min: u64, max: u64) -> String {
    let prefix = if min < max { format!("{} to ", format_count(min)) } else { String::new() };
    format!("{prefix}{} game{}", format_count(max), if max == 1 { "" } else { "s" })
}

/// `.62`, without the leading zero.
pub(super) fn format_fraction(fraction: f64) -> String {
    format!("{fraction:.2}").trim_start_matches('0').to_owned()
}

/// `35%`. Only exactly 0 and 1 are shown as `0%` and `100%`.
pub(super) fn format_percentage(fraction: f64) -> String {
    let is_extreme = fraction == 0.0 || fraction == 1.0;
    format!("{:.0}%", 100.0 * if is_extreme { fraction } else { fraction.clamp(0.01, 0.99) })
}

/// The radius of `interval`, rounded up to two decimals so that it is never understated.
fn round_radius_up(interval: Interval) -> f64 {
    // The tolerance keeps 0.53 − 0.52 from counting as more than 0.01.
    (interval.radius() * 100.0 - 1e-9).ceil().max(1.0) / 100.0
}

/// Replaces the radius of an estimate whose games are copies of a few.
pub(super) const NO_INTERVAL: &str = "±?";
pub(super) const NO_INTERVAL_LEGEND: &str = "±? has no interval: its games repeat each other.";

/// `±.01`
pub(super) fn format_score_radius(record: &EstimateRecord) -> String {
    if record.is_repetitive() {
        return NO_INTERVAL.to_owned();
    }
    format!("±{}", format_fraction(round_radius_up(record.score_interval())))
}

/// `.62±.01`
pub(super) fn format_score(record: &EstimateRecord) -> String {
    format_fraction(record.score) + &format_score_radius(record)
}

/// `+1.30±0.12`
pub(super) fn format_margin(record: &EstimateRecord) -> String {
    let mean = format_signed(record.mean_margin, 2);
    if record.is_repetitive() {
        return mean + NO_INTERVAL;
    }
    format!("{mean}±{:.2}", round_radius_up(record.margin_interval()))
}

/// The number with its sign, unless it rounds to zero.
fn format_signed(number: f64, decimals: usize) -> String {
    let text = format!("{number:+.decimals$}");
    let is_zero = text[1..].chars().all(|c| matches!(c, '0' | '.'));
    if is_zero { text[1..].to_owned() } else { text }
}

/// The advice as a sentence, which says whether it is proven.
pub(crate) fn describe_advice(advice: &Advice) -> String {
    let mv = advice.best.play;
    match advice.basis {
        AdviceBasis::ProvenBest => format!("{mv} is a best move (proven)."),
        AdviceBasis::ProvenWin => format!("{mv} wins (proven)."),
        AdviceBasis::ProvenDraw => format!("{mv} cannot lose (proven)."),
        AdviceBasis::ClearEstimate => format!("The engine prefers {mv} (an estimate)."),
        AdviceBasis::NoClearPreference { move_count } => {
            format!("There is no clear preference among {move_count} moves, such as {mv}.")
        }
    }
}

/// What to show of one move, in the space of half a cell.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MoveLabel {
    pub certainty: Certainty,
    /// `+1`, `≥0` or `~0.4`, or `?` while nothing useful is known.
    pub text: String,
    /// All that is known, in words.
    pub description: String,
    /// Above zero if the move is shown as good for the mover, and below if as bad.
    pub advantage: f64,
}

impl MoveLabel {
    /// Like a board, a move shows its bounds only if they keep one player from gaining.
    pub fn of(move_value: &MoveValue) -> Self {
        let exactly = Value::Exact;
        let (certainty, text, advantage) = match (move_value.value, move_value.estimate) {
            (value @ Value::Exact(points), _) => {
                (Certainty::Proven, value.to_string(), points.into())
            }
            (Value::Bounded(Bounds { lower: lower @ 0.., .. }), _) => {
                (Certainty::Bounded, format!("≥{}", exactly(lower)), lower.into())
            }
            (Value::Bounded(Bounds { upper: upper @ ..=0, .. }), _) => {
                (Certainty::Bounded, format!("≤{}", exactly(upper)), upper.into())
            }
            (_, Some(estimate)) => {
                let shown = (estimate * 10.0).round() / 10.0;
                (Certainty::Estimated, format!("~{}", format_signed(shown, 1)), shown)
            }
            (_, None) => (Certainty::Bounded, "?".to_owned(), 0.0),
        };
        let description = match (move_value.value, move_value.estimate) {
            (value @ Value::Exact(_), _) => format!("proven {value}"),
            (bounds, None) => format!("proven within {bounds}"),
            (bounds, Some(estimate)) => {
                let interval = move_value.estimate_interval.map(|(low, high)| {
                    format!(
                        " (95% interval {} to {})",
                        format_signed(low, 2),
                        format_signed(high, 2)
                    )
                });
                let (mean, interval) = (format_signed(estimate, 2), interval.unwrap_or_default());
                format!("estimated {mean}{interval}, proven within {bounds}")
            }
        };
        Self { certainty, text, description, advantage }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_is_never_shown_narrower_than_it_is() {
        let round_up = |mean, low, high| round_radius_up(Interval { mean, low, high });
        assert_eq!(round_up(0.62, 0.609, 0.625), 0.02);
        assert_eq!(round_up(0.52, 0.51, 0.53), 0.01);
        assert_eq!(round_up(1.0, 0.9998, 1.0), 0.01);
    }

    #[test]
    fn rounding_does_not_suggest_certainty() {
        let expected = ["0%", "1%", "35%", "99%", "100%"];
        assert_eq!([0.0, 0.001, 0.354, 0.999, 1.0].map(format_percentage), expected);
        assert_eq!(format_signed(-0.001, 2), "0.00");
    }

    #[test]
    fn an_estimate_of_a_move_never_looks_like_a_proof() {
        let label = |lower, upper, estimate| {
            let (mv, value) = ("S@r1c1".parse().unwrap(), Bounds { lower, upper }.into());
            let (estimate_interval, is_safe) = (None, true);
            MoveLabel::of(&MoveValue {
                play: mv,
                points: 0,
                value,
                estimate,
                estimate_interval,
                is_safe,
            })
            .text
        };
        assert_eq!(label(1, 1, None), "+1");
        assert_eq!(label(-4, 4, Some(1.0)), "~+1.0");
        assert_eq!(label(0, 4, Some(1.0)), "≥0");
        assert_eq!(label(-4, -1, Some(-1.0)), "≤-1");
        assert_eq!(label(-4, 4, None), "?");
    }
}
