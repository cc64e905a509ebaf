//! A position together with its rules.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Position, RuleColumns, Rules, Variant};

/// The game that a stored file describes: an undecided position and a rule set.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "GameSpecFields", try_from = "GameSpecFields")]
pub(crate) struct GameSpec {
    pub position: Position,
    pub rules: Rules,
}

/// The rules are not a flattened field, because serde could then not reject an unknown one.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct GameSpecFields {
    board: Position,
    rules: Variant,
    bonus: bool,
    diagonals: bool,
    #[serde(default)]
    wrap: bool,
}

impl From<GameSpec> for GameSpecFields {
    fn from(GameSpec { position, rules }: GameSpec) -> Self {
        let RuleColumns { rules, bonus, diagonals, wrap } = rules.into();
        Self { board: position, rules, bonus, diagonals, wrap }
    }
}

impl TryFrom<GameSpecFields> for GameSpec {
    type Error = String;

    fn try_from(fields: GameSpecFields) -> Result<Self, String> {
        let GameSpecFields { board, rules, bonus, diagonals, wrap } = fields;
        let rules = RuleColumns { rules, bonus, diagonals, wrap }.to_rules();
        if board.is_decided(rules) {
            return Err(format!("the game on {board} is over"));
        }
        Ok(Self { position: board, rules })
    }
}

impl fmt::Display for GameSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.position, self.rules)
    }
}
