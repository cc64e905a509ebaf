//! `sos serve`, over real sockets. `.ci/web` tests the page itself.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::{Sandbox, TEST_TIMEOUT, parse_csv, run_sos, wait_until};

/// A running server, stopped when dropped.
struct Server {
    process: Child,
    port: u16,
}

impl Server {
    fn start() -> Self {
        Self::start_in(&Sandbox::new(), "")
    }

    fn start_in(sandbox: &Sandbox, options: &str) -> Self {
        let mut command = sandbox.command(&format!("serve --port 0 --threads 1 {options}"));
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let port = url.strip_prefix("http://127.0.0.1:").unwrap().trim_end_matches('/');
        Self { process, port: port.parse().unwrap() }
    }

    /// Sends a request, with `PORT` replaced by the server's port.
    fn send_request(&self, line: &str, headers: &str) -> TcpStream {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        stream.set_read_timeout(Some(TEST_TIMEOUT)).unwrap();
        let request = format!("{line} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n");
        stream.write_all(request.replace("PORT", &self.port.to_string()).as_bytes()).unwrap();
        stream
    }

    fn request(&self, line: &str, headers: &str) -> (u16, String) {
        let mut response = Vec::new();
        // A server that stops reading an oversized request resets the connection after its response.
        let _ = self.send_request(line, headers).read_to_end(&mut response);
        let response = String::from_utf8(response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn get(&self, target: &str) -> (u16, String) {
        self.request(&format!("GET {target}"), HOST)
    }

    fn get_json(&self, target: &str) -> Value {
        let (status, body) = self.get(target);
        assert_eq!(status, 200, "{body}");
        serde_json::from_str(&body).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

const HOST: &str = "Host: 127.0.0.1:PORT\r\n";

#[test]
fn game_has_its_lines_scores_and_poisoned_cells() {
    let game = Server::start().get_json("/api/game?board=S..S..S&moves=O@r1c2,S@r1c3");
    assert_eq!(game["squares"], json!(["SOSS..S"]));
    assert_eq!(game["lines"], json!([{"from": [0, 0], "to": [0, 2], "seat": 2}]));
    assert_eq!((&game["scores"], &game["mover"]), (&json!([0, 1]), &json!(2)));
    assert_eq!(game["poisoned"], json!([[0, 4], [0, 5]]));
}

#[test]
fn verdict_counts_the_points_so_far() {
    let server = Server::start();
    let headline =
        |query| server.get_json(&format!("/api/values?{query}"))["verdict"]["headline"].take();
    assert_eq!(headline("board=S.S..S"), "First player wins by 1");
    assert_eq!(headline("board=S.S..S&moves=O@r1c2"), "A draw");
    assert_eq!(headline("board=S.S.S&bonus=false"), "A draw");
    assert_eq!(headline("board=S..S&rules=simple"), "Second player wins");
    assert_eq!(headline("board=S.S&rules=reverse&moves=O@r1c2"), "Second player wins by 1");
}

#[test]
fn proofs_and_estimates_are_distinguished() {
    let server = Server::start();
    let small = server.get_json("/api/values?board=1x7");
    let best: Vec<_> =
        small["moves"].as_array().unwrap().iter().filter(|m| m["best"] == true).collect();
    let expected = json!({"name": "S@r1c4", "status": "exact", "label": "+1", "interval": null,
        "description": "proven +1", "favours": 1, "best": true, "safe": true});
    assert_eq!((best, &small["proven"]), (vec![&expected], &json!(14)));
    assert_eq!(
        (&small["ranking"][0], &small["strategy_move"]),
        (&json!("S@r1c4"), &json!("S@r1c4"))
    );

    let large = server.get_json("/api/values?board=9x9");
    assert_eq!(large["verdict"]["headline"], "Not solved yet");
    let moves = large["moves"].as_array().unwrap();
    assert_eq!(moves.len(), 162);
    assert!(moves.iter().all(|m| m["status"] == "estimated" && m["best"] == false));
    assert!(moves.iter().all(|m| m["interval"][0].as_f64() <= m["interval"][1].as_f64()));
    assert!(large["strategy_move"].is_null() && !large["advice"].to_string().contains("proven"));
}

#[test]
fn engine_moves_after_a_client_disconnects_during_a_search() {
    let server = Server::start();
    drop(server.send_request("GET /api/move?board=32x32&nodes=1000000", HOST));
    assert_eq!(server.get("/api/move?board=S.S..S&nodes=1000"), (200, "S@r1c2".to_owned()));
}

#[test]
fn map_links_to_the_boards_of_the_published_or_the_given_results() {
    let link = r#"href="?board=1x7&amp;rules=general""#;
    assert!(Server::start().get("/api/map").1.contains(link));

    let sandbox = Sandbox::new();
    sandbox.write("mine/exact.csv", run_sos("solve 1x4 --no-bonus --format csv").assert_success());
    let server = Server::start_in(&sandbox, "--results mine");
    let link = r#"href="?board=1x4&amp;rules=general&amp;bonus=false""#;
    assert!(server.get("/api/map?bonus=false").1.contains(link));
    assert!(server.get("/api/map").1.contains("nothing for General rules"));
}

#[test]
fn every_proven_tile_of_the_map_opens_with_its_value() {
    let server = Server::start();
    let mut rows = parse_csv(include_str!("../../results/exact.csv"));
    rows.extend(parse_csv(include_str!("../../results/wrapped/exact.csv")));
    let mut tile_count = 0;
    for row in rows.iter().filter(|row| row["status"] == "exact") {
        let rules =
            ["rules", "bonus", "diagonals", "wrap"].map(|name| format!("{name}={}", row[name]));
        let value: i32 = row["value"].parse().unwrap();
        let winner = if value > 0 { "First" } else { "Second" };
        let expected = match &*row["rules"] {
            _ if value == 0 => "A draw".to_owned(),
            "simple" | "misere" => format!("{winner} player wins"),
            _ => format!("{winner} player wins by {}", value.abs()),
        };
        for (rows, cols) in [(&row["rows"], &row["cols"]), (&row["cols"], &row["rows"])] {
            let target = format!("/api/values?millis=1&board={rows}x{cols}&{}", rules.join("&"));
            let values = server.get_json(&target);
            assert_eq!(values["verdict"]["headline"], expected, "{target}");
            tile_count += 1;
        }
    }
    assert!(tile_count > 400);
}

#[test]
fn advice_prefers_a_proven_draw_to_any_estimate() {
    let values = Server::start().get_json("/api/values?board=4x5&millis=1");
    let moves = values["moves"].as_array().unwrap();
    let first = moves.iter().find(|mv| mv["name"] == values["ranking"][0]).unwrap();
    assert_eq!((&first["label"], &first["name"]), (&json!("0"), &values["strategy_move"]));
    assert!(values["advice"].to_string().contains("(proven)"));
}

#[test]
fn strategy_of_a_book_wins_against_the_engine() {
    let sandbox = Sandbox::new();
    sandbox.run("solve 1x19 --rules simple --save-book book --leaf-nodes 20").assert_success();
    let server = Server::start_in(&sandbox, "--no-book --book book");
    let mut query = String::from("board=1x19&rules=simple&nodes=100&moves=");
    let verdict = server.get_json(&format!("/api/values?{query}"))["verdict"].take();
    assert!(verdict["detail"].to_string().contains("taken on trust"), "{verdict}");
    loop {
        let game = server.get_json(&format!("/api/game?{query}"));
        let mv = match game["mover"].as_u64() {
            None => break assert_eq!(game["verdict"]["headline"], "First player wins"),
            Some(1) => {
                let values = server.get_json(&format!("/api/values?{query}"));
                values["strategy_move"].as_str().unwrap().to_owned()
            }
            Some(_) => server.get(&format!("/api/move?{query}")).1,
        };
        query += &format!("{mv},");
    }
}

#[test]
fn verdict_names_its_source() {
    let get_detail = |options, query| {
        let server = Server::start_in(&Sandbox::new(), options);
        server.get_json(&format!("/api/values?millis=1&{query}"))["verdict"]["detail"].to_string()
    };
    assert!(get_detail("", "board=3x8").contains("by the built-in book"));
    assert!(get_detail("--no-book", "board=5x6").contains("the map's results"));
    assert!(get_detail("", "board=9x9&rules=simple").contains("cannot lose by the mirror theorem"));
}

#[test]
fn other_hosts_and_origins_are_rejected() {
    let server = Server::start();
    let status = |target, headers: &str| server.request(&format!("GET {target}"), headers).0;
    for host in ["", "Host: example.test:PORT\r\n", "Host: localhost.example.test:PORT\r\n"] {
        assert_eq!(status("/", host), 403, "{host}");
    }
    let api = "/api/game?board=3x3";
    for origin in ["http://example.test", "null", "http://127.0.0.1:1", "https://localhost:PORT"] {
        assert_eq!(status(api, &format!("{HOST}Origin: {origin}\r\n")), 403, "{origin}");
    }
    let cross_site = format!("{HOST}Sec-Fetch-Site: cross-site\r\n");
    assert_eq!((status(api, &cross_site), status("/?board=3x3", &cross_site)), (403, 200));
    assert_eq!(status(api, "Host: localhost:PORT\r\nOrigin: http://localhost:PORT\r\n"), 200);
}

#[test]
fn forwarded_port_is_its_own_origin() {
    let server = Server::start();
    let get_status = |headers: &str| server.request("GET /api/game?board=3x3", headers).0;
    for host in ["localhost:9000", "127.0.0.1:9000", "[::1]:9000", "localhost"] {
        assert_eq!(
            get_status(&format!("Host: {host}\r\nOrigin: http://{host}\r\n")),
            200,
            "{host}"
        );
        assert_eq!(get_status(&format!("Host: {host}\r\nOrigin: http://localhost:9001\r\n")), 403);
    }
    assert_eq!(get_status("Host: example.test@localhost:9000\r\n"), 403);
}

#[test]
fn invalid_move_truncates_the_game_of_a_link() {
    let server = Server::start();
    for (at, expected_turns) in [(1, 1), (4, 2)] {
        let game =
            server.get_json(&format!("/api/game?board=3x3&at={at}&moves=S@r1c1,o@r1c2,S@r,S@r3c3"));
        assert_eq!(game["valid_moves"], json!(["S@r1c1", "O@r1c2"]));
        assert_eq!(game["turns"].as_array().unwrap().len(), expected_turns);
        assert!(game["move_error"].as_str().unwrap().contains("move 3, S@r:"));
    }
}

#[test]
fn engine_keeps_a_win_that_the_solver_has_proven() {
    let server = Server::start();
    for game in ["board=1x7", "board=1x13&rules=simple", "board=S.../..../..../...."] {
        let mut values = Value::Null;
        wait_until(|| {
            values = server.get_json(&format!("/api/values?{game}"));
            values["proven"] == values["moves"].as_array().unwrap().len()
        });
        let (_, name) = server.get(&format!("/api/move?{game}&nodes=1"));
        let moves = values["moves"].as_array().unwrap();
        assert_eq!(moves.iter().find(|mv| mv["name"] == name).unwrap()["label"], "+1", "{game}");
    }
}

#[test]
fn only_embedded_files_are_served() {
    let sandbox = Sandbox::new();
    sandbox.write("index.html", "private");
    let server = Server::start_in(&sandbox, "");
    assert!(server.get("/").1.contains("SOS explorer"));
    for path in ["/index.html", "/./index.html", "/api/../index.html"] {
        assert_eq!(server.get(path).0, 404);
    }
}

#[test]
fn requests_past_the_limits_are_rejected() {
    let server = Server::start();
    assert_eq!(server.get(&format!("/api/game?board={}", ".".repeat(60_000))).0, 431);
    assert_eq!(server.request("GET /", &format!("{HOST}Content-Length: 1000000000\r\n")).0, 413);
    assert_eq!(server.request("POST /", HOST).0, 405);
    for (target, cause) in [
        ("values?board=3x3&millis=2001", "millis must be from 1 to 2000"),
        ("move?board=3x3&nodes=1000001", "nodes must be from 1 to 1000000"),
        ("move?board=SOS", "the game is over"),
        ("game?board=40x40", "at most 1024 cells"),
        ("game?board=SOS.&rules=simple", "the game is over"),
        ("game?board=3x3&rules=chess", "general, simple, reverse or misere"),
        ("game?board=3x3&moves=S@r1c1,O@r1c1", "move 2, O@r1c1: r1c1 is not empty"),
    ] {
        let (status, message) = server.get(&format!("/api/{target}"));
        assert!(status == 400 && message.contains(cause), "{target}: {status} {message}");
    }
}

#[test]
fn port_in_use_is_reported() {
    let server = Server::start();
    run_sos(&format!("serve --port {}", server.port))
        .assert_exit_code(1, &["cannot listen", "--port 0"]);
}
