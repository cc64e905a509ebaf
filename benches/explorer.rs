//! What a move in the browser waits for: the new position, its first values, and the engine's reply.
//!
//! `cargo bench --bench explorer`

use std::io::{BufRead, BufReader, Read, Result, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::time::Instant;

/// The page's first search asks for 50 ms.
const REQUESTS: [&str; 3] = ["game?", "values?millis=50&", "move?"];

fn main() -> Result<()> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sos"));
    command.args(["serve", "--port", "0"]).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut server = command.spawn()?;
    let mut url = String::new();
    BufReader::new(server.stdout.take().expect("it is piped")).read_line(&mut url)?;
    let timed = time_moves(url.trim().trim_start_matches("http://").trim_end_matches('/'));
    server.kill()?;
    server.wait()?;
    timed
}

fn time_moves(host: &str) -> Result<()> {
    println!("board   position ms    values ms    engine ms");
    for board in ["4x4", "5x5", "9x9", "32x32"] {
        print!("{board:6}");
        for request in REQUESTS {
            let start = Instant::now();
            get(host, &format!("/api/{request}board={board}&moves=O@r2c2"))?;
            print!("{:13.1}", start.elapsed().as_secs_f64() * 1e3);
        }
        println!();
    }
    Ok(())
}

fn get(host: &str, path: &str) -> Result<()> {
    let (mut stream, mut response) = (TcpStream::connect(host)?, String::new());
    let request = format!("GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n");
    stream.write_all(request.as_bytes())?;
    stream.read_to_string(&mut response)?;
    if response.starts_with("HTTP/1.1 200") { Ok(()) } else { Err(std::io::Error::other(response)) }
}
