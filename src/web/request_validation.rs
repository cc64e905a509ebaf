//! The checks that a request must pass before it is routed.
//!
//! Binding to loopback excludes other machines, but not other sites in the user's browser. A site
//! that resolves its own name to 127.0.0.1 (DNS rebinding) reveals that name in `Host`. Cross-origin
//! scripts send `Origin`. Images and frames send neither, but they send `Sec-Fetch-Site`.

use hyper::body::Body;
use hyper::http::uri::Authority;
use hyper::{Method, Request, StatusCode, header};

use super::HttpError;

/// Accepts a GET or HEAD without a body, from the explorer's own page or from outside a browser.
pub(super) fn validate_request(request: &Request<impl Body>) -> Result<(), HttpError> {
    let headers = request.headers();
    let all_values = |name: &str, accept: &dyn Fn(&str) -> bool| {
        headers.get_all(name).iter().all(|value| value.to_str().is_ok_and(accept))
    };
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let is_same_origin = |origin: &str| {
        origin.strip_prefix("http://").is_some_and(|origin| origin.eq_ignore_ascii_case(host))
    };
    // A link on another site may lead to the page, since that is how a position is shared.
    let is_page = request.uri().path() == "/";
    let is_allowed_site = |site: &str| is_page || matches!(site, "same-origin" | "none");

    let reject = |status, message: &str| Err(HttpError(status, message.to_owned()));
    if !is_loopback_host(host) || !all_values("host", &|other| other == host) {
        reject(StatusCode::FORBIDDEN, "the Host must be localhost, 127.0.0.1 or [::1]")
    } else if !all_values("origin", &is_same_origin)
        || !all_values("sec-fetch-site", &is_allowed_site)
    {
        reject(StatusCode::FORBIDDEN, "requests from another origin are refused")
    } else if !matches!(*request.method(), Method::GET | Method::HEAD) {
        reject(StatusCode::METHOD_NOT_ALLOWED, "only GET and HEAD are served")
    } else if !request.body().is_end_stream() {
        reject(StatusCode::PAYLOAD_TOO_LARGE, "a request may have no body")
    } else {
        Ok(())
    }
}

/// Any port is accepted, because under `ssh -L` the browser names the forwarded one.
fn is_loopback_host(host: &str) -> bool {
    !host.contains('@')
        && host.parse::<Authority>().is_ok_and(|authority| {
            matches!(&*authority.host().to_ascii_lowercase(), "localhost" | "127.0.0.1" | "[::1]")
        })
}
