//! The bot protocol's requests, and a bot that serves them. `docs/bots.md` describes the protocol.

use std::fmt::{self, Display};
use std::str::FromStr;
use std::time::Duration;

use super::{Agent, MAX_SEATS, Player, Situation};
use crate::game::{IllegalMove, Position, Rules};

const VERSION: &str = "1";

/// A bot's response to a [`Handshake`].
pub(crate) const READY: &str = "ready";

/// The request that starts a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Handshake {
    pub rules: Rules,
    pub seats: usize,
    /// The bot's seat, counted from 0.
    pub seat: usize,
    pub seed: u64,
    /// The time for each move. It is sent in whole milliseconds.
    pub clock: Option<Duration>,
}

/// One line from the referee. Each gets one line in response.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Request {
    Handshake(Handshake),
    Move { position: Box<Position>, scores: Vec<i32> },
}

impl Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Handshake(Handshake { rules, seats, seat, seed, clock }) => {
                let (bonus, diagonals) = (rules.bonus(), rules.diagonals());
                write!(f, "sos version={VERSION} rules={} ", rules.variant())?;
                write!(f, "bonus={bonus} diagonals={diagonals} ")?;
                if rules.wrap() {
                    f.write_str("wrap=true ")?;
                }
                write!(f, "players={seats} seat={} seed={seed}", seat + 1)?;
                clock.iter().try_for_each(|clock| write!(f, " clock={}", clock.as_millis()))
            }
            Self::Move { position, scores } => {
                let scores: Vec<_> = scores.iter().map(i32::to_string).collect();
                write!(f, "move board={position:#} scores={}", scores.join(","))
            }
        }
    }
}

impl FromStr for Request {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        let fields = Fields(line);
        match line.split_whitespace().next() {
            Some("sos") => fields.parse_handshake().map(Self::Handshake),
            Some("move") => {
                let scores: String = fields.get_required("scores")?;
                // Every possible score fits an `i16`, and sums of those cannot overflow an `i32`.
                let score = |text: &str| text.parse::<i16>().map(i32::from);
                let scores: Result<_, _> = scores.split(',').map(score).collect();
                let scores = scores.map_err(|cause| format!("`scores`: {cause}"))?;
                Ok(Self::Move { position: Box::new(fields.get_required("board")?), scores })
            }
            _ => Err("a request starts with `sos` or `move`".to_owned()),
        }
    }
}

/// The bot's side of the protocol, for a built-in player.
pub(crate) struct BuiltInBot {
    player: Player,
    /// The current game, once there has been a handshake.
    game: Option<(Handshake, Agent)>,
}

impl BuiltInBot {
    pub const fn new(player: Player) -> Self {
        Self { player, game: None }
    }

    /// The response to the request in `line`, or why the request is invalid.
    pub fn respond(&mut self, line: &str) -> Result<String, String> {
        match line.parse()? {
            Request::Handshake(handshake) => {
                self.player.check_seats(handshake.seats).map_err(|cause| cause.to_string())?;
                self.game = Some((handshake, Agent::new(self.player, handshake.seed)));
                Ok(READY.to_owned())
            }
            Request::Move { ref position, ref scores } => {
                let (handshake, agent) =
                    self.game.as_mut().ok_or("a game starts with a `sos` line")?;
                let Handshake { rules, seats, seat, .. } = *handshake;
                if scores.len() != seats {
                    return Err(format!("there are {} scores for {seats} players", scores.len()));
                }
                let mv = agent.choose(Situation { position, rules, scores, seat }, None);
                mv.map(|mv| mv.to_string()).ok_or_else(|| IllegalMove::GameOver.to_string())
            }
        }
    }
}

/// The `name=value` words of a request. Unknown names are ignored, so that more can be added.
struct Fields<'a>(&'a str);

impl Fields<'_> {
    fn parse_handshake(&self) -> Result<Handshake, String> {
        if self.get_required::<String>("version")? != VERSION {
            return Err(format!("this program speaks version {VERSION} of the protocol"));
        }
        let (seats, seat) = (self.get_required("players")?, self.get_required("seat")?);
        if !(2..=MAX_SEATS).contains(&seats) || !(1..=seats).contains(&seat) {
            return Err(format!("there is no seat {seat} of {seats}: games have 2 to {MAX_SEATS}"));
        }
        let rules = Rules::new(self.get_required("rules")?)
            .with_bonus(self.get_required("bonus")?)
            .with_diagonals(self.get_required("diagonals")?)
            .with_wrap(self.get_optional("wrap")?.unwrap_or(false));
        let clock = self.get_optional("clock")?.map(Duration::from_millis);
        Ok(Handshake { rules, seats, seat: seat - 1, seed: self.get_required("seed")?, clock })
    }

    fn get_optional<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>, String> {
        let mut words = self.0.split_whitespace();
        let value = words.find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
        value.map(str::parse).transpose().map_err(|cause| format!("`{name}`: {cause}"))
    }

    fn get_required<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T, String> {
        self.get_optional(name)?.ok_or_else(|| format!("`{name}=` is missing"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_one_requests_round_trip() {
        for line in [
            "sos version=1 rules=general bonus=true diagonals=true players=2 seat=1 seed=7",
            "sos version=1 rules=misere bonus=false diagonals=false players=6 seat=6 seed=0 clock=50",
            "sos version=1 rules=simple bonus=false diagonals=true wrap=true players=2 seat=2 seed=3",
            "move board=.../... scores=0,0",
            "move board=S.#/.O. scores=0,-2,-1",
        ] {
            assert_eq!(line.parse::<Request>().unwrap().to_string(), line);
        }
    }

    #[test]
    fn unknown_fields_are_ignored_and_invalid_fields_are_named() {
        let parse = str::parse::<Request>;
        let expected = parse("move board=... scores=0,0").unwrap();
        assert_eq!(parse("move scores=0,0 boards=2 board=..."), Ok(expected));
        assert_eq!(parse("move board=..."), Err("`scores=` is missing".into()));
        assert!(parse("sos version=2").unwrap_err().contains("speaks version 1"));
        assert!(parse("sos version=1 players=2 seat=0").unwrap_err().contains("no seat 0"));
    }
}
