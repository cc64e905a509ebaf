//! The boards of a `--file`: a CSV file with a `board` column, or one board on each line.

use std::collections::VecDeque;

use super::parse_board;
use crate::cli::error::log_stderr;
use crate::cli::{CliError, Result};
use crate::game::{Position, RuleColumns, Rules, Shape};
use crate::io::{CsvReader, Header, LineReader, ReadError, get_column_names};

/// Streams the boards of a list. An invalid board is a [`CliError::InvalidBoard`], after which the
/// list can continue.
pub(super) struct BoardList {
    /// `None` only while the source is being replaced.
    source: Option<Source>,
    rules: Rules,
}

enum Source {
    Csv(Box<CsvReader>),
    /// One board on each line. `lookahead` holds the numbered lines read to detect the format.
    Lines {
        lines: LineReader,
        lookahead: VecDeque<(u64, String)>,
    },
}

impl BoardList {
    /// Reads as far as is needed to distinguish CSV, a list and a drawn grid. The writer of an
    /// `is_interactive` input may be waiting for the answer to an invalid first line.
    pub fn open(mut lines: LineReader, rules: Rules, is_interactive: bool) -> Result<Self> {
        let (mut lookahead, mut row_widths) = (VecDeque::new(), Vec::new());
        let (mut first_error, mut has_valid_board) = (None, false);
        while let Some(line) = lines.next_line()? {
            if let Some(header) = Header::try_parse(line.as_bytes(), &["board"]) {
                return Ok(Self { source: Some(Source::open_csv(header, lines, rules)), rules });
            }
            let Some(text) = trim_entry(&line) else { continue };
            lookahead.push_back((lines.line_number(), text.to_owned()));
            let shape = text.parse::<Position>().map(|board| board.shape());
            has_valid_board |= shape.is_ok();
            match shape {
                // The line is either a title above a header or an invalid board.
                Err(cause) => drop(first_error.get_or_insert((lines.line_number(), cause))),
                Ok(_) if first_error.is_some() => {}
                Ok(shape) if could_be_grid_row(text, shape, row_widths.first()) => {
                    row_widths.push(shape.cols());
                }
                Ok(_) => {
                    return Ok(Self { source: Some(Source::Lines { lines, lookahead }), rules });
                }
            }
            let is_header_expected = lines.line_number() <= Header::MAX_TITLE_LINES
                && (!is_interactive || lines.has_buffered_input());
            if (first_error.is_some() && !is_header_expected)
                || row_widths.iter().sum::<usize>() >= Shape::MAX_CELLS
            {
                break;
            }
        }
        let is_list = has_valid_board || lines.line_number() <= Header::MAX_TITLE_LINES;
        let (line_number, cause) = match first_error {
            Some((line_number, cause)) if !(is_interactive && is_list) => {
                let hint =
                    if row_widths.is_empty() { ", and no header has a `board` column" } else { "" };
                (Some(line_number), format!("{cause}{hint}"))
            }
            None if lookahead.is_empty() => (None, "there are no boards in it".to_owned()),
            None if row_widths.len() > 1 => (None, AMBIGUOUS_ROWS.to_owned()),
            _ => return Ok(Self { source: Some(Source::Lines { lines, lookahead }), rules }),
        };
        Err(lines.error_at(line_number, cause).into())
    }

    fn read_board(&mut self) -> Result<Option<Position>> {
        let rules = self.rules;
        let reject = |text: &str, error: ReadError| CliError::InvalidBoard {
            text: text.to_owned(),
            message: error.to_string(),
        };
        match self.source.as_mut().expect("the source is put back after being taken") {
            Source::Csv(reader) => {
                let Some(row) = reader.next_ragged_row()? else { return Ok(None) };
                let text = row.get("board");
                let board = row.check_length().and_then(|()| match &*text {
                    "" => Err(row.error("no value in the column `board`")),
                    text => parse_board(text, rules).map_err(|cause| row.error(cause)),
                });
                board.map(Some).map_err(|error| reject(&text, error))
            }
            Source::Lines { lines, lookahead } => {
                while lookahead.is_empty() {
                    let Some(line) = lines.next_line()? else { return Ok(None) };
                    lookahead.extend(trim_entry(&line).map(|it| (lines.line_number(), it.into())));
                }
                let (line_number, text) = lookahead.pop_front().expect("lookahead is not empty");
                let cause = match parse_board(&text, rules) {
                    Ok(board) => return Ok(Some(board)),
                    Err(cause) => cause,
                };
                // A header can arrive after its title was answered as an invalid board.
                let Some(header) = Header::try_parse(text.as_bytes(), &["board"]) else {
                    return Err(reject(&text, lines.error_at(Some(line_number), cause)));
                };
                if let Some(Source::Lines { lines, .. }) = self.source.take() {
                    self.source = Some(Source::open_csv(header, lines, rules));
                }
                self.read_board()
            }
        }
    }
}

const AMBIGUOUS_ROWS: &str = "its rows are equally long, so they could be one grid or several \
    strips; read one grid with --grid, or put the header `board` above the strips";

impl Iterator for BoardList {
    type Item = Result<Position>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_board().transpose()
    }
}

impl Source {
    fn open_csv(header: Header, lines: LineReader, rules: Rules) -> Self {
        let (reader, rule_columns) =
            (CsvReader::with_header(header, lines), get_column_names::<RuleColumns>());
        if reader.columns().iter().any(|name| rule_columns.contains(&name.as_str())) {
            log_stderr(format!("note: only the `board` column is read; the rules are {rules}"));
        }
        Self::Csv(Box::new(reader))
    }
}

/// Strips the quotes and empty cells that a spreadsheet adds. Returns `None` if nothing remains.
fn trim_entry(line: &str) -> Option<&str> {
    let text = line.trim_matches(|c: char| c.is_whitespace() || matches!(c, '"' | ',' | ';'));
    (!text.is_empty()).then_some(text)
}

/// Whether `text`, a board of this `shape`, could be the next row of a grid of this `width`.
fn could_be_grid_row(text: &str, shape: Shape, width: Option<&usize>) -> bool {
    let is_size = text.parse::<Shape>().is_ok();
    shape.rows() == 1 && !is_size && width.is_none_or(|&width| width == shape.cols())
}
