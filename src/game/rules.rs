//! What completing an SOS does.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The four ways to count an SOS.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Variant {
    /// Each line scores a point, and the game runs until the grid is full.
    #[default]
    General,
    /// The first line wins.
    Simple,
    /// Each line costs a point, and the game runs until the grid is full.
    Reverse,
    /// The first line loses.
    Misere,
}

impl Variant {
    /// Every variant.
    pub const ALL: [Self; 4] = [Self::General, Self::Simple, Self::Reverse, Self::Misere];

    /// The name used on the command line and in files.
    pub const fn name(self) -> &'static str {
        match self {
            Self::General => "general",
            Self::Simple => "simple",
            Self::Reverse => "reverse",
            Self::Misere => "misere",
        }
    }

    /// Whether the first SOS ends the game.
    pub const fn is_sudden_death(self) -> bool {
        matches!(self, Self::Simple | Self::Misere)
    }

    /// Whether completing an SOS is good for the player who does it.
    pub const fn rewards_lines(self) -> bool {
        matches!(self, Self::General | Self::Simple)
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A variant with its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "RuleColumns", from = "RuleColumns")]
pub struct Rules {
    variant: Variant,
    bonus: bool,
    diagonals: bool,
    wrap: bool,
}

impl Rules {
    /// The six flat rule sets that count diagonals: every variant, with and without the bonus move.
    pub const ALL: [Self; 6] = [
        Self::new(Variant::General),
        Self::new(Variant::General).with_bonus(false),
        Self::new(Variant::Simple),
        Self::new(Variant::Reverse),
        Self::new(Variant::Reverse).with_bonus(false),
        Self::new(Variant::Misere),
    ];

    /// The variant as it is usually played: flat, with diagonals, and with its bonus move.
    pub const fn new(variant: Variant) -> Self {
        Self { variant, bonus: !variant.is_sudden_death(), diagonals: true, wrap: false }
    }

    /// Sets whether completing a line earns another move. Simple and Misère never have one.
    #[must_use]
    pub const fn with_bonus(self, bonus: bool) -> Self {
        Self { bonus: bonus && !self.variant.is_sudden_death(), ..self }
    }

    /// Sets whether diagonal lines count.
    #[must_use]
    pub const fn with_diagonals(self, diagonals: bool) -> Self {
        Self { diagonals, ..self }
    }

    /// Sets whether each side of three or more cells wraps round, which makes a grid a torus and a
    /// row a ring. A line is a middle cell and a direction, so a ring of three cells has three.
    ///
    /// ```
    /// use sos_solver::game::{Position, Rules};
    ///
    /// let (position, mv) = ("OS..".parse::<Position>()?, "S@r1c4".parse()?);
    /// assert_eq!(position.points(mv, Rules::default()), 0);
    /// assert_eq!(position.points(mv, Rules::default().with_wrap(true)), 1);
    /// # Ok::<(), sos_solver::game::NotationError>(())
    /// ```
    #[must_use]
    pub const fn with_wrap(self, wrap: bool) -> Self {
        Self { wrap, ..self }
    }

    /// How an SOS is counted.
    pub const fn variant(self) -> Variant {
        self.variant
    }

    /// Whether a player who completes a line must move again.
    pub const fn bonus(self) -> bool {
        self.bonus
    }

    /// Whether diagonal lines count.
    pub const fn diagonals(self) -> bool {
        self.diagonals
    }

    /// Whether each side of three or more cells wraps round.
    pub const fn wrap(self) -> bool {
        self.wrap
    }

    /// Whether a side of this `length` wraps round. A shorter one than 3 has no room for a line.
    pub(crate) const fn wraps_side(self, length: usize) -> bool {
        self.wrap && length >= 3
    }

    /// What a move that completes this many lines does.
    #[inline]
    pub const fn effect(self, lines: u32) -> Effect {
        let sign = if self.variant.rewards_lines() { 1 } else { -1 };
        if lines == 0 {
            Effect { gain: 0, turn: Turn::Passes }
        } else if self.variant.is_sudden_death() {
            Effect { gain: sign, turn: Turn::GameOver }
        } else {
            let turn = if self.bonus { Turn::Stays } else { Turn::Passes };
            Effect { gain: sign * lines as i32, turn }
        }
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::new(Variant::default())
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.variant)?;
        if !self.bonus && !self.variant.is_sudden_death() {
            f.write_str(", no bonus")?;
        }
        if !self.diagonals {
            f.write_str(", no diagonals")?;
        }
        if self.wrap {
            f.write_str(", wrapped")?;
        }
        Ok(())
    }
}

/// [`Rules`] under the names that files use. An unknown rule would change the game, so it is an error.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RuleColumns {
    pub rules: Variant,
    pub bonus: bool,
    pub diagonals: bool,
    #[serde(default)]
    pub wrap: bool,
}

impl From<Rules> for RuleColumns {
    fn from(Rules { variant, bonus, diagonals, wrap }: Rules) -> Self {
        Self { rules: variant, bonus, diagonals, wrap }
    }
}

impl RuleColumns {
    pub const fn to_rules(&self) -> Rules {
        let Self { rules, bonus, diagonals, wrap } = *self;
        Rules::new(rules).with_bonus(bonus).with_diagonals(diagonals).with_wrap(wrap)
    }
}

impl From<RuleColumns> for Rules {
    fn from(columns: RuleColumns) -> Self {
        columns.to_rules()
    }
}

/// Who moves after a move, if the grid still has room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// The next player.
    Passes,
    /// The same player.
    Stays,
    /// Nobody: the move decided the game.
    GameOver,
}

/// What a move does to the score and to the turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect {
    /// The mover's points. A sudden win counts +1 and a sudden loss −1.
    pub gain: i32,
    /// Who moves next.
    pub turn: Turn,
}

impl Effect {
    /// The move's value, given the value of the position it leads to for the side that moves there.
    #[inline]
    pub const fn value(self, next: i32) -> i32 {
        match self.turn {
            Turn::Passes => self.gain - next,
            Turn::Stays => self.gain + next,
            Turn::GameOver => self.gain,
        }
    }

    /// The inverse of [`Effect::value`]: the value of the next position, given that of the move.
    /// It is 0 if the game is over.
    #[inline]
    pub(crate) const fn child_value(self, move_value: i32) -> i32 {
        match self.turn {
            Turn::Passes => self.gain - move_value,
            Turn::Stays => move_value - self.gain,
            Turn::GameOver => 0,
        }
    }

    /// What must hold in the next position for the move to be worth at least `target`.
    #[inline]
    pub(crate) const fn child_target(self, target: i32) -> ChildTarget {
        let value = self.child_value(target);
        match self.turn {
            Turn::Passes => ChildTarget::Open { target: value + 1, expected: false },
            Turn::Stays => ChildTarget::Open { target: value, expected: true },
            Turn::GameOver => ChildTarget::Decided(self.gain >= target),
        }
    }
}

/// A null-window query about a move, restated for the position after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ChildTarget {
    /// The move ends the game, and does or does not reach the parent's target.
    Decided(bool),
    /// The move reaches the parent's target if "the child's value is at least `target`" equals
    /// `expected`.
    Open { target: i32, expected: bool },
}
