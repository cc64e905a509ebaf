//! HTTP on the loopback interface, with limits on connections, request size and time.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode, header};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;

use super::HttpError;
use super::request_validation::validate_request;
use super::routes::{Explorer, ResponseBody};

const MAX_CONNECTIONS: usize = 64;

/// The limit on a request's line and headers. The longest game takes about 16 KiB.
const MAX_REQUEST_BYTES: usize = 48 << 10;

/// How long a connection may take to send a request.
const HEADER_READ_TIMEOUT: Duration = Duration::from_secs(10);

/// The page may load resources from this server only, and no other page may frame it.
const CONTENT_SECURITY_POLICY: &str = "default-src 'self'; base-uri 'none'; frame-ancestors 'none'";

/// A listening socket.
pub(crate) struct Server(std::net::TcpListener);

impl Server {
    /// Listens on this port of the loopback interface, or for 0 on any that is free.
    pub fn bind(port: u16) -> io::Result<Self> {
        std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map(Self)
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }

    /// Serves requests until the process ends.
    pub fn run(self, explorer: Explorer) -> io::Result<Infallible> {
        let explorer = Arc::new(explorer);
        let connection_permits = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        self.0.set_nonblocking(true)?;
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let listener = TcpListener::from_std(self.0)?;
            loop {
                let permit = Arc::clone(&connection_permits).acquire_owned().await;
                let stream = match listener.accept().await {
                    Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => continue,
                    accepted => accepted?.0,
                };
                let explorer = Arc::clone(&explorer);
                tokio::spawn(async move {
                    // These errors are the client's, and hyper has already sent any response.
                    let _ = serve_connection(stream, &explorer).await;
                    drop(permit);
                });
            }
        })
    }
}

/// If the client disconnects, hyper drops the pending future, which cancels its search.
async fn serve_connection(stream: TcpStream, explorer: &Explorer) -> hyper::Result<()> {
    let service = service_fn(|request: Request<Incoming>| async move {
        let result = match validate_request(&request) {
            Ok(()) => explorer.handle_request(request.uri()).await,
            Err(error) => Err(error),
        };
        build_response(result)
    });
    http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEADER_READ_TIMEOUT)
        .max_buf_size(MAX_REQUEST_BYTES)
        .serve_connection(TokioIo::new(stream), service)
        .await
}

fn build_response(
    result: Result<ResponseBody, HttpError>,
) -> hyper::http::Result<Response<String>> {
    let (status, ResponseBody { media_type, body }) = match result {
        Ok(body) => (StatusCode::OK, body),
        Err(HttpError(status, cause)) => (status, ResponseBody::new("text/plain", cause)),
    };
    Response::builder()
        .status(status)
        .header(header::ALLOW, "GET, HEAD")
        .header(header::CACHE_CONTROL, "no-store")
        .header(header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY)
        .header(header::CONTENT_TYPE, format!("{media_type}; charset=utf-8"))
        .header(header::REFERRER_POLICY, "no-referrer")
        .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
        .body(body)
}
