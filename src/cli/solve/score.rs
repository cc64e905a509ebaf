//! `--score`.

use crate::cli::{self, CliError};
use crate::game::Rules;

#[derive(clap::Args, Clone, Copy)]
#[command(about = None, long_about = None)]
pub(in crate::cli) struct ScoreOption {
    /// The points so far, the mover's first, such as 2-3. They count towards the outcome
    #[arg(long = "score", value_name = "A-B", value_parser = lead, allow_hyphen_values = true)]
    pub lead: Option<i32>,
}

impl ScoreOption {
    /// The mover's points minus the opponent's. Fails if `rules` cannot have that score.
    pub fn get_lead(self, rules: Rules) -> cli::Result<i32> {
        match self.lead.unwrap_or(0) {
            lead if lead == 0 || !rules.variant().is_sudden_death() => Ok(lead),
            _ => Err(CliError::bad_input(
                "--score cannot be used with simple or misere rules, where the first SOS ends the game",
            )),
        }
    }
}

/// The mover's points minus the opponent's, from `2-3`, `2:3` or, under Reverse rules, `-2:-3`.
fn lead(text: &str) -> Result<i32, String> {
    let points = |text: &str| text.trim().parse::<i16>().ok().map(i32::from);
    let split = |(at, separator): (usize, &str)| {
        Some(points(&text[..at])? - points(&text[at + separator.len()..])?)
    };
    let lead = text.match_indices(['-', '–', ':', ',']).find_map(split);
    lead.ok_or_else(|| "expected the mover's points and the opponent's, such as 2-3".to_owned())
}

#[cfg(test)]
mod tests {
    use super::lead;

    #[test]
    fn a_dash_is_a_separator_or_a_sign() {
        for text in ["2-3", "2 - 3", "2:3", "2–3", "-3--2", "-3:-2", "-1-0"] {
            assert_eq!(lead(text), Ok(-1), "{text}");
        }
        for text in ["2", "-2", "2-", "2-3-4", "a-b", "99999-1"] {
            assert!(lead(text).is_err(), "{text}");
        }
    }
}
