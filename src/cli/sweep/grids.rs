//! Which grids a sweep covers.

use std::collections::BTreeSet;
use std::str::FromStr;

use clap::Args;

use crate::cli::options::{parse_cell_count, parse_range};
use crate::cli::{CliError, Result};
use crate::game::Shape;

/// `SIZE...`, `--rows`, `--cols` and `--max-cells`.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub(in crate::cli) struct GridOptions {
    /// Single grids, such as 15x15, in place of the default ranges or beside those given
    #[arg(value_name = "SIZE")]
    sizes: Vec<Shape>,
    /// The numbers of rows, such as 3..6 (both ends included), 3-6 or 3,5,7 [default: 1..9]
    #[arg(long, value_name = "RANGE")]
    rows: Option<DimensionSet>,
    /// The numbers of columns [default: 3..9]
    #[arg(long, value_name = "RANGE", alias = "columns")]
    cols: Option<DimensionSet>,
    /// Leave out larger grids. The default ranges then run up to N in place of 9
    #[arg(long, value_name = "N", value_parser = parse_cell_count)]
    max_cells: Option<usize>,
}

impl GridOptions {
    /// At min one grid.
    pub fn shapes(&self) -> Result<Vec<Shape>> {
        let mut shapes = self.sizes.clone();
        if shapes.is_empty() || self.rows.is_some() || self.cols.is_some() {
            let default = |min| DimensionSet((min..=self.max_cells.unwrap_or(9)).collect());
            let DimensionSet(rows) = self.rows.clone().unwrap_or_else(|| default(1));
            let DimensionSet(cols) = self.cols.clone().unwrap_or_else(|| default(3));
            let pairs = rows.iter().flat_map(|&rows| cols.iter().map(move |&cols| (rows, cols)));
            for (rows, cols) in pairs.filter(|(rows, cols)| self.is_within_max_cells(rows * cols)) {
                shapes.push(Shape::new(rows, cols).map_err(|cause| {
                    let remedy = "narrow them, or add --max-cells";
                    CliError::bad_input(format!(
                        "--rows and --cols include {rows}x{cols}, but {cause}; {remedy}"
                    ))
                })?);
            }
        }
        shapes.retain(|shape| self.is_within_max_cells(shape.area()));
        if shapes.is_empty() {
            return Err(CliError::bad_input("--max-cells leaves no grid"));
        }
        Ok(shapes)
    }

    fn is_within_max_cells(&self, cells: usize) -> bool {
        self.max_cells.is_none_or(|max| cells <= max)
    }
}

/// Numbers of rows or of columns: numbers and ranges, joined by commas.
#[derive(Clone, Debug, PartialEq, Eq)]
struct DimensionSet(BTreeSet<usize>);

impl FromStr for DimensionSet {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let ranges =
            text.split(',').map(parse_range).collect::<std::result::Result<Vec<_>, _>>()?;
        let is_listed = |side: &usize| ranges.iter().any(|range| range.contains(side));
        Ok(Self((1..=Shape::MAX_CELLS).filter(is_listed).collect()))
    }
}
