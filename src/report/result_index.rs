//! The records of any number of sweeps, filtered and merged.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::rule_set_results::RuleSetResults;
use crate::game::{Rules, Shape};
use crate::io::{CsvReader, LineReader, ReadError};
use crate::play::Entrant;
use crate::study::{EstimateKey, EstimateRecord, ExactRecord, Record, parse_record};

/// The selected results about empty grids, by rule set.
#[derive(Default)]
pub(crate) struct ResultIndex {
    selection: Selection,
    by_rules: BTreeMap<Rules, RuleSetResults>,
    skipped_row_count: u64,
}

/// A filter on records. An empty list or `None` accepts every record.
#[derive(Clone, Default)]
pub(crate) struct Selection {
    pub rules: Vec<Rules>,
    pub boards: BTreeSet<Shape>,
    /// Only boards that fit in this one.
    pub up_to: Option<Shape>,
    pub players: Vec<Entrant>,
    pub seed: Option<u64>,
    pub estimate_keys: BTreeSet<EstimateKey>,
}

impl Selection {
    pub fn accepts_board(&self, rules: Rules, shape: Shape) -> bool {
        let shape = shape.canonical();
        let fits_in = |max: Shape| shape.rows() <= max.rows() && shape.cols() <= max.cols();
        let is_listed = self.boards.contains(&shape) || self.boards.contains(&shape.transposed());
        (self.rules.is_empty() || self.rules.contains(&rules))
            && (self.boards.is_empty() || is_listed)
            && self.up_to.map(Shape::canonical).is_none_or(fits_in)
    }

    pub fn accepts_estimate(&self, record: &EstimateRecord) -> bool {
        let is_listed = || record.player.parse().is_ok_and(|it| self.players.contains(&it));
        self.accepts_board(record.rule_set(), record.shape())
            && (self.players.is_empty() || is_listed())
            && self.seed.is_none_or(|seed| seed == record.seed)
            && (self.estimate_keys.is_empty() || self.estimate_keys.contains(&record.key()))
    }
}

impl ResultIndex {
    /// An empty index that only takes records in `selection`.
    pub fn new(selection: Selection) -> Self {
        Self { selection, ..Self::default() }
    }

    /// Adds a sweep's directory, or one file of exact values or of estimates.
    pub fn read(&mut self, path: &Path) -> Result<(), ReadError> {
        if !path.is_dir() {
            return self.read_lines(&path.display().to_string(), LineReader::open(path)?);
        }
        let names @ [exact, estimates] = [ExactRecord::FILE, EstimateRecord::FILE];
        let files = names.iter().map(|name| path.join(name)).filter(|file| file.is_file());
        let Some(files) = super::collect_nonempty(files) else {
            let cause = format!("there is no {exact} or {estimates} here; a sweep writes them");
            return Err(ReadError::new(path.display(), None, cause));
        };
        files.iter().try_for_each(|file| self.read(file))
    }

    /// Adds the file `name`, whose header determines its record type.
    pub fn read_lines(&mut self, name: &str, lines: LineReader) -> Result<(), ReadError> {
        let mut reader = CsvReader::seek_header(lines, &["rows", "cols", "rules"])?;
        let has_estimates = reader.columns().iter().any(|column| column == "games");
        while let Some(row) = reader.next_row()? {
            if has_estimates {
                self.add_estimate(parse_record(&row)?);
            } else {
                let location = format!("{name}, line {}", row.line_number());
                self.add_exact(parse_record(&row)?, location).map_err(|cause| row.error(cause))?;
            }
        }
        Ok(())
    }

    /// Adds `record`, which was read at `location`. Fails if it contradicts an earlier one.
    fn add_exact(&mut self, record: ExactRecord, location: String) -> Result<(), String> {
        if !record.board.is_blank() {
            self.skipped_row_count += 1;
        } else if self.selection.accepts_board(record.rule_set(), record.board.shape()) {
            self.get_or_insert(record.rule_set()).add_exact(record, location)?;
        }
        Ok(())
    }

    fn add_estimate(&mut self, record: EstimateRecord) {
        if !record.is_blank() {
            self.skipped_row_count += 1;
        } else if self.selection.accepts_estimate(&record) {
            self.get_or_insert(record.rule_set()).add_estimate(record);
        }
    }

    /// The number of rows that were skipped because their boards have letters or blocked cells.
    pub const fn skipped_row_count(&self) -> u64 {
        self.skipped_row_count
    }

    /// Each grid that is solved under `rules`, with its value.
    pub fn solved(&self, rules: Rules) -> Vec<(Shape, i32)> {
        let proofs = self.by_rules.get(&rules).into_iter().flat_map(RuleSetResults::proofs);
        proofs.filter_map(|proof| Some((proof.board.shape(), proof.value?))).collect()
    }

    /// The results of each rule set: flat before wrapped, and a variant's default options first.
    pub(super) fn rule_sets(&self) -> impl Iterator<Item = &RuleSetResults> {
        let mut rule_sets: Vec<_> = self.by_rules.values().collect();
        rule_sets.sort_by_key(|RuleSetResults { rules, .. }| {
            (rules.wrap(), rules.variant(), !rules.diagonals(), !rules.bonus())
        });
        rule_sets.into_iter()
    }

    fn get_or_insert(&mut self, rules: Rules) -> &mut RuleSetResults {
        self.by_rules.entry(rules).or_insert_with(|| RuleSetResults::new(rules))
    }
}
