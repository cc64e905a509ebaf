//! The log of a match: game records in order, from which an interrupted match resumes.
//!
//! Two comments carry what a record has no line for. `# match:` in the first header has the seed
//! and the engine's version, and `# nanoseconds` has each seat's thinking time, if that is measured.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{Match, MatchError};
use crate::game::Position;
use crate::io::{ReadError, WriteError};
use crate::play::record::{GameHeader, parse_action, sanitize_text};
use crate::play::{Entrant, GameResult, MAX_SEATS, PlayedGame, SeatStats, Turns};
use crate::study::estimate::get_engine_version;

const SETTINGS_PREFIX: &str = "# match:";
const TIMES_PREFIX: &str = "# nanoseconds";
/// The longest line of a log that is read.
const MAX_LINE_BYTES: u64 = 1 << 20;

/// Formats the games of a match. Its lines are prepared once, because formatting a move takes
/// longer than a heuristic player needs to choose it.
pub(super) struct GameLogFormatter<'a> {
    config: &'a Match,
    /// The header of each lineup, and last that of the first game.
    headers: Vec<String>,
    /// The line of each packed move.
    move_lines: Vec<String>,
}

impl<'a> GameLogFormatter<'a> {
    pub fn new(config: &'a Match) -> Self {
        let Match { ref start, rules, limits, seed, .. } = *config;
        let format_header = |lineup: &Vec<Entrant>| {
            let names = lineup.iter().map(Entrant::to_string).collect();
            GameHeader { start: start.clone(), rules, names, clock: limits.clock }.to_string()
        };
        let mut headers: Vec<_> = config.list_lineups().iter().map(format_header).collect();
        let version = config.sides.iter().map(get_engine_version).fold(0, u32::max);
        let settings = format!("\n{SETTINGS_PREFIX} seed {seed}, engine version {version}\nplayer");
        headers.push(headers[0].replacen("\nplayer", &settings, 1));
        let move_lines =
            Position::empty(start.shape()).moves().map(|mv| format!("{mv}\n")).collect();
        Self { config, headers, move_lines }
    }

    fn get_header(&self, index: u64) -> &str {
        let seats = self.config.seats;
        &self.headers[if index == 0 { seats } else { (index % seats as u64) as usize }]
    }

    pub fn write_game(&self, text: &mut String, game: PlayedGame) {
        if game.index > 0 {
            let _ = write!(text, "\n# game {}\n", game.index + 1);
        }
        *text += self.get_header(game.index);
        match game.turns {
            Turns::Moves(moves) => {
                text.extend(moves.iter().map(|mv| &*self.move_lines[usize::from(mv.0)]))
            }
            Turns::Refereed(game, seat_stats) => {
                if self.config.measures_time {
                    let times =
                        seat_stats.iter().map(|it| format!(" {}", it.thinking_time.as_nanos()));
                    let _ = writeln!(text, "{TIMES_PREFIX}{}", times.collect::<String>());
                }
                text.extend(game.plies().iter().map(|ply| format!("{}\n", ply.action)));
            }
        }
    }
}

/// An open log file.
pub(crate) struct MatchLog {
    path: PathBuf,
    file: File,
}

impl MatchLog {
    /// Opens `path`, creating it if necessary. A match resumes after the games that it holds.
    pub fn open(path: &Path) -> Result<Self, WriteError> {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
        Ok(Self { path: path.to_owned(), file: file.map_err(WriteError::at(path))? })
    }

    pub(super) fn append(&mut self, text: &str) -> Result<(), WriteError> {
        self.file.write_all(text.as_bytes()).map_err(WriteError::at(&self.path))
    }

    /// Passes the logged games to `add_game`, up to the match's number of games. If more are to be
    /// played, it removes an unfinished last game and leaves the file's cursor at the end.
    pub(super) fn replay(
        &mut self,
        formatter: &GameLogFormatter,
        cancel: &AtomicBool,
        mut add_game: impl FnMut(PlayedGame),
    ) -> Result<(), MatchError> {
        if !self.file.metadata().is_ok_and(|metadata| metadata.is_file()) {
            return Ok(());
        } else if let Err(std::fs::TryLockError::WouldBlock) = self.file.try_lock() {
            return Err(
                ReadError::new(self.path.display(), None, "another match is using it").into()
            );
        }
        let source = BufReader::new(&self.file);
        let mut reader = LogReader { source, line_number: 0, offset: 0, kept_length: 0 };
        for index in 0..formatter.config.games {
            let read = reader.read_game(formatter, index, &mut add_game);
            let error =
                |cause| ReadError::new(self.path.display(), Some(reader.line_number), cause);
            if cancel.load(Ordering::Relaxed) {
                break;
            } else if !read.map_err(error)? {
                let length = reader.kept_length;
                let seek =
                    |()| std::io::Seek::seek(&mut &self.file, std::io::SeekFrom::Start(length));
                self.file.set_len(length).and_then(seek).map_err(WriteError::at(&self.path))?;
                break;
            }
        }
        Ok(())
    }
}

struct LogReader<'a> {
    source: BufReader<&'a File>,
    line_number: u64,
    /// The bytes read so far.
    offset: u64,
    /// The offset after the last complete game and any user comments that follow it.
    kept_length: u64,
}

impl LogReader<'_> {
    /// Reads game `index` and passes it to `add_game`. Returns false if the log ends first.
    fn read_game(
        &mut self,
        formatter: &GameLogFormatter,
        index: u64,
        add_game: &mut impl FnMut(PlayedGame),
    ) -> Result<bool, String> {
        for (line_index, expected) in formatter.get_header(index).lines().enumerate() {
            let Some(line) = self.read_entry(line_index == 0)? else { return Ok(false) };
            if line != expected.trim() {
                let line = sanitize_text(&line);
                return Err(format!(
                    "this is the log of another match: expected `{expected}`, found `{line}`"
                ));
            }
        }
        let (mut game, mut stats) =
            (formatter.config.create_game(), [SeatStats::default(); MAX_SEATS]);
        while game.to_move().is_some() {
            let Some(line) = self.read_entry(false)? else { return Ok(false) };
            if let Some(times) = line.strip_prefix(TIMES_PREFIX) {
                for (stats, time) in stats.iter_mut().zip(times.split_whitespace()) {
                    let time =
                        time.parse().map_err(|cause| format!("`{TIMES_PREFIX}`: {cause}"))?;
                    stats.thinking_time = Duration::from_nanos(time);
                }
            } else {
                game.act(parse_action(&line)?).map_err(|cause| format!("illegal move: {cause}"))?;
            }
        }
        self.kept_length = self.offset;
        let turns = Turns::Refereed(&game, &stats[..game.seats()]);
        add_game(PlayedGame { index, result: GameResult::from(&game), turns });
        Ok(true)
    }

    /// The next line that is neither blank nor an ordinary comment. A last line without a line break
    /// is an interrupted write and is dropped, unless it shows that the file is no log at all.
    fn read_entry(&mut self, is_between_games: bool) -> Result<Option<String>, String> {
        loop {
            let mut bytes = Vec::new();
            let read = (&mut self.source).take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes);
            let length = read.map_err(|cause| cause.to_string())? as u64;
            let is_complete = bytes.ends_with(b"\n") || length == MAX_LINE_BYTES;
            if length == 0 || (!is_complete && self.offset > 0) {
                return Ok(None);
            }
            (self.offset, self.line_number) = (self.offset + length, self.line_number + 1);
            let text = String::from_utf8_lossy(&bytes);
            let line = text.trim_start_matches('\u{feff}').trim();
            let has_data = line.starts_with(SETTINGS_PREFIX) || line.starts_with(TIMES_PREFIX);
            if has_data || !(line.is_empty() || line.starts_with('#')) {
                return Ok(Some(line.to_owned()));
            } else if is_between_games
                && is_complete
                && !line.is_empty()
                && !line.starts_with("# game ")
            {
                self.kept_length = self.offset;
            }
        }
    }
}
