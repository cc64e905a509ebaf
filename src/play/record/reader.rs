//! The parser of game records.

use std::fmt;
use std::time::Duration;

use super::{GameHeader, GameRecord, MAGIC, VERSION, sanitize_text};
use crate::game::{IllegalMove, Position, Rules, Variant};
use crate::io::{LineReader, ReadError, WRAPPED_SUFFIX};
use crate::play::{Action, MAX_SEATS};

/// Reads the games of a file one at a time.
pub(crate) struct GameRecordReader {
    lines: LineReader,
    /// The games that have been read or skipped.
    game_count: u64,
    /// Whether the first line of another game has been read.
    has_next: bool,
    /// Whether that line has the version of a wrapped game.
    is_next_wrapped: bool,
}

impl GameRecordReader {
    /// Reads up to the start of the first game, which must exist.
    pub fn new(lines: LineReader) -> Result<Self, ReadError> {
        let mut reader = Self { lines, game_count: 0, has_next: false, is_next_wrapped: false };
        reader.read_entries(|_, _, _| {
            Err(format!("a game starts with the line `{MAGIC} {VERSION}`"))
        })?;
        if !reader.has_next {
            return Err(reader.lines.error_at(None, "it holds no game"));
        }
        Ok(reader)
    }

    pub const fn has_next(&self) -> bool {
        self.has_next
    }

    /// An error at the line that was read last.
    pub fn error(&self, message: &str) -> ReadError {
        self.lines.error(message)
    }

    /// The game with this `number`, counted from 1. Earlier games are skipped without validation.
    pub fn read_game(&mut self, number: u64) -> Result<GameRecord, ReadError> {
        while self.has_next && self.game_count + 1 < number {
            self.read_entries(|_, _, _| Ok(()))?;
            self.game_count += 1;
        }
        if !self.has_next {
            let message = format!("there is no game {number}, only {}", self.game_count);
            return Err(self.lines.error_at(None, message));
        }
        let mut builder =
            GameRecordBuilder { has_wrapped_version: self.is_next_wrapped, ..<_>::default() };
        self.read_entries(|word, rest, line| builder.parse_line(word, rest, line))?;
        self.game_count += 1;
        builder.get_record().cloned().map_err(|cause| self.lines.error_at(None, cause))
    }

    /// Passes each entry before the next game to `parse`, as its first word, the rest and the line.
    fn read_entries(
        &mut self,
        mut parse: impl FnMut(&str, &str, &str) -> Result<(), String>,
    ) -> Result<(), ReadError> {
        self.has_next = false;
        while !self.has_next
            && let Some(line) = self.lines.next_line()?
        {
            let Some((word, rest)) = split_entry(&line) else { continue };
            self.has_next = word == MAGIC;
            let result = match self.has_next {
                true => parse_version(rest).map(|is_wrapped| self.is_next_wrapped = is_wrapped),
                false => parse(&word, rest, &line),
            };
            result.map_err(|cause| self.lines.error(cause))?;
        }
        Ok(())
    }
}

#[cfg(any(test, fuzzing))]
impl GameRecord {
    /// Reads the game with this `number`, counted from 1, or else the first.
    pub fn read(lines: LineReader, number: Option<u64>) -> Result<Self, ReadError> {
        GameRecordReader::new(lines)?.read_game(number.unwrap_or(1))
    }
}

/// The turn that `line` of a record describes.
pub(crate) fn parse_action(line: &str) -> Result<Action, String> {
    match split_entry(line) {
        Some((word, rest)) if word == "skip" && strip_comment(rest).is_empty() => Ok(Action::Skip),
        Some((word, rest)) if word == "forfeit" => Ok(Action::Forfeit(sanitize_text(rest))),
        _ => {
            let text = strip_comment(line);
            text.parse().map(Action::Move).map_err(|cause| format!("{text:?}: {cause}"))
        }
    }
}

/// A line's first word, in lower case, and the rest. Blank lines and comments have neither.
fn split_entry(line: &str) -> Option<(String, &str)> {
    let is_gap = |c: char| c.is_whitespace() || c == ':';
    let line = Some(line.trim()).filter(|line| !line.is_empty() && !line.starts_with('#'))?;
    let (word, rest) = line.split_once(is_gap).unwrap_or((line, ""));
    Some((word.to_lowercase(), rest.trim_start()))
}

/// Whether `version` is that of a wrapped game.
fn parse_version(version: &str) -> Result<bool, String> {
    let version = strip_comment(version);
    match version.to_lowercase().strip_prefix(VERSION) {
        Some("") => Ok(false),
        Some(WRAPPED_SUFFIX) => Ok(true),
        _ => Err(format!("this program reads version {VERSION} of the format, not {version:?}")),
    }
}

fn strip_comment(text: &str) -> &str {
    text.split_once('#').map_or(text, |(before, _)| before).trim()
}

/// A record as far as it has been read.
#[derive(Default)]
struct GameRecordBuilder {
    start: Option<Position>,
    variant: Option<Variant>,
    bonus: Option<bool>,
    diagonals: Option<bool>,
    wrap: Option<bool>,
    has_wrapped_version: bool,
    clock: Option<Duration>,
    names: Vec<String>,
    /// Created at the first turn, when the header is complete.
    record: Option<GameRecord>,
}

impl GameRecordBuilder {
    fn parse_line(&mut self, word: &str, rest: &str, line: &str) -> Result<(), String> {
        let value = strip_comment(rest);
        match word {
            "board" | "rules" | "bonus" | "diagonals" | "wrap" | "clock" | "player"
                if self.record.is_some() =>
            {
                Err(format!("`{word}` must come before the first move"))
            }
            "board" => set_once(&mut self.start, word, rest.parse()),
            "rules" => set_once(&mut self.variant, word, value.parse()),
            "bonus" => set_once(&mut self.bonus, word, parse_switch(value)),
            "diagonals" => set_once(&mut self.diagonals, word, parse_switch(value)),
            "wrap" if self.has_wrapped_version && parse_switch(value) == Ok(false) => {
                Err(format!("`wrap` is false in a game of version {VERSION}{WRAPPED_SUFFIX}"))
            }
            "wrap" => set_once(&mut self.wrap, word, parse_switch(value)),
            "clock" => set_once(&mut self.clock, word, parse_clock(value)),
            "player" if self.names.len() == MAX_SEATS => {
                Err(format!("a game has at most {MAX_SEATS} players"))
            }
            "player" => {
                self.names.push(sanitize_text(rest));
                Ok(())
            }
            _ => self.act(parse_action(line)?),
        }
    }

    fn act(&mut self, action: Action) -> Result<(), String> {
        match self.get_record()?.game.act(action.clone()) {
            Ok(_) => Ok(()),
            Err(IllegalMove::GameOver) => Err(format!("{action} comes after the game has ended")),
            Err(cause) => Err(format!("{action} is illegal: {cause}")),
        }
    }

    fn get_record(&mut self) -> Result<&mut GameRecord, String> {
        if let Some(ref mut record) = self.record {
            return Ok(record);
        }
        let start = self.start.clone().ok_or("the game needs a `board` line before its moves")?;
        let rules = Rules::new(self.variant.unwrap_or_default())
            .with_bonus(self.bonus.unwrap_or(true))
            .with_diagonals(self.diagonals.unwrap_or(true))
            .with_wrap(self.wrap.unwrap_or(self.has_wrapped_version));
        let names = match self.names.len() {
            0 => vec!["human".to_owned(); 2],
            1 => return Err("the game needs a `player` line for each seat, and has one".into()),
            _ => self.names.clone(),
        };
        let header = GameHeader { start, rules, names, clock: self.clock };
        Ok(self.record.insert(GameRecord { game: header.new_game(), header }))
    }
}

fn set_once<T>(
    setting: &mut Option<T>,
    name: &str,
    value: Result<T, impl fmt::Display>,
) -> Result<(), String> {
    match setting.replace(value.map_err(|cause| format!("`{name}`: {cause}"))?) {
        Some(_) => Err(format!("`{name}` is given twice")),
        None => Ok(()),
    }
}

fn parse_switch(text: &str) -> Result<bool, &'static str> {
    match text.to_lowercase().as_str() {
        "true" | "yes" => Ok(true),
        "false" | "no" => Ok(false),
        _ => Err("expected true or false"),
    }
}

fn parse_clock(text: &str) -> Result<Duration, &'static str> {
    let clock = humantime::parse_duration(&text.to_lowercase()).ok();
    clock.filter(|clock| !clock.is_zero()).ok_or("expected a time above zero, such as 10s")
}
