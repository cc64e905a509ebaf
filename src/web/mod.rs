//! The browser explorer: a page, and a server that has all of its game logic.
//!
//! The server is stateless: each request carries a whole game, and only the solver's transposition
//! table persists. A request passes through `server`, `request_validation` and `routes`. `query`
//! parses its parameters, `search` runs the solver, and `view` builds its JSON response.

mod query;
mod request_validation;
mod routes;
mod search;
mod server;
mod view;

use hyper::StatusCode;

pub(crate) use routes::Explorer;
pub(crate) use server::Server;

use crate::io::{LineReader, ReadError};
use crate::report::ResultIndex;

/// The results that were published with this version of the program.
pub(crate) fn load_published_results() -> Result<ResultIndex, ReadError> {
    const FILES: [(&str, &[u8]); 3] = [
        ("exact.csv", include_bytes!("../../results/exact.csv")),
        ("estimates.csv", include_bytes!("../../results/estimates.csv")),
        ("wrapped/exact.csv", include_bytes!("../../results/wrapped/exact.csv")),
    ];
    let mut results = ResultIndex::default();
    for (name, bytes) in FILES {
        results.read_lines(name, LineReader::new(name, bytes))?;
    }
    Ok(results)
}

/// The status of a failed request, and a message for the page to show.
#[derive(Debug)]
struct HttpError(StatusCode, String);

impl HttpError {
    fn bad_request(cause: impl ToString) -> Self {
        Self(StatusCode::BAD_REQUEST, cause.to_string())
    }
}
