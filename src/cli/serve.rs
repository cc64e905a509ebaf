//! `sos serve`: the browser explorer.

use std::io::{self, Write};
use std::path::PathBuf;

use super::book_options::BookOptions;
use super::error::log_stderr;
use super::options::{ResourceOptions, SeedOption};
use super::{CliError, Result, table};
use crate::solve::BookSolver;
use crate::web::{Explorer, Server, load_published_results};

/// Explore and play boards in a browser
///
/// Prints the page's address, and serves it to this machine alone until Ctrl-C.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sos serve
  sos serve --port 0                     on any free port
  sos serve --results results/local      with the map of your own sweep")]
pub(super) struct Args {
    /// The port on 127.0.0.1, or 0 for any that is free
    #[arg(long, default_value_t = 8505, value_name = "N")]
    port: u16,
    /// The sweeps that the advantage map shows [default: the published results]
    #[arg(long, value_name = "DIR", num_args = 1..)]
    results: Vec<PathBuf>,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    books: BookOptions,
    #[command(flatten)]
    resources: ResourceOptions,
}

pub(super) fn run(args: &Args) -> Result {
    let results = match args.results.as_slice() {
        [] => load_published_results()?,
        sources => table::read(sources)?,
    };
    let solver = BookSolver::new(args.resources.settings()?, args.books.open()?);
    let explorer = Explorer::new(results, solver, args.seed.seed);
    let server = Server::bind(args.port).map_err(|cause| {
        CliError::failed(format!("cannot listen on port {}: {cause}; try --port 0", args.port))
    })?;
    writeln!(io::stdout(), "http://{}/", server.address()?)?;
    log_stderr("Open that address in a browser. Ctrl-C stops the explorer.");
    match server.run(explorer)? {}
}
