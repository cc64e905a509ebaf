//! Every `console` example in the README and the docs must run, and print what it shows.
//!
//! The examples of a page run in order in an empty directory. Each line that a page shows must match
//! one printed line, in order. A page may omit lines, and parts of a line. Every word and number is
//! compared, except for costs and for the solver's choice among equally good moves.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::support::Sandbox;

/// A number before one of these words is a cost, which depends on the machine or the search.
const COST_UNITS: [&str; 15] = [
    "node",
    "nodes",
    "positions",
    "entries",
    "leaves",
    "ms",
    "s",
    "seconds",
    "min",
    "h",
    "threads",
    "bytes",
    "KiB",
    "MiB",
    "GiB",
];

/// The CSV columns and JSON keys that hold costs.
const COST_FIELDS: [&str; 6] =
    ["nodes", "seconds", "threads", "memory", "predicted_nodes", "predicted_seconds"];

#[derive(Debug, Default, PartialEq)]
struct Example {
    command: String,
    output: String,
}

fn parse_examples(page: &str) -> Vec<Example> {
    let mut examples: Vec<Example> = Vec::new();
    let blocks = page.split("```console\n").skip(1).filter_map(|rest| rest.split("```").next());
    for line in blocks.flat_map(str::lines) {
        match (line.strip_prefix("$ "), examples.last_mut()) {
            (Some(command), _) => {
                examples.push(Example { command: command.into(), ..<_>::default() })
            }
            (None, Some(last)) if last.command.ends_with('\\') => {
                last.command += &format!("\n{line}")
            }
            (None, Some(last)) => last.output += &format!("{line}\n"),
            (None, None) => panic!("a console block starts with {line:?}, not with a command"),
        }
    }
    examples
}

/// Splits `line` into words and numbers. A number keeps its sign and marks such as `*` or `≥`.
fn tokenize(line: &str) -> Vec<&str> {
    let tokens = line.split(|c: char| c.is_whitespace() || ",:;()[]{}\"…".contains(c));
    tokens.map(|token| token.trim_end_matches('.')).filter(|token| !token.is_empty()).collect()
}

/// The tokens of a shown `line` that are the same on every run. `csv_header` names its columns.
fn list_stable_tokens<'a>(line: &'a str, csv_header: &[&str], command: &str) -> Vec<&'a str> {
    if line.starts_with("Best line") {
        return vec!["Best", "line"];
    }
    if csv_header.iter().any(|name| COST_FIELDS.contains(name)) {
        let fields = line.split(',').zip(csv_header);
        let stable = fields.filter(|(field, name)| field == *name || !COST_FIELDS.contains(name));
        return stable.flat_map(|(field, _)| list_stable_tokens(field, &[], command)).collect();
    }
    let tokens = tokenize(line);
    let is_number = |token: &str| token.starts_with(|c: char| c.is_ascii_digit());
    let is_stable = |&(index, token): &(usize, &&str)| {
        // `1,234 nodes` is two numeric tokens and a unit.
        let unit = tokens[index..].iter().find(|token| !is_number(token));
        let is_cost = if line.starts_with('{') {
            index > 0 && COST_FIELDS.contains(&tokens[index - 1])
        } else {
            is_number(token) && unit.is_some_and(|unit| COST_UNITS.contains(unit))
        };
        let is_chosen_move = token.contains("@r") && !command.contains(*token);
        !is_cost && !is_chosen_move
    };
    tokens.iter().enumerate().filter(is_stable).map(|(_, token)| *token).collect()
}

/// The first line of `example.output` that no line of `printed` matches, in order.
fn find_missing_line<'a>(example: &'a Example, printed: &str) -> Option<&'a str> {
    let csv_header: Vec<_> = example.output.lines().next()?.split(',').collect();
    let mut printed_lines = printed.lines();
    example.output.lines().find(|line| {
        let expected = list_stable_tokens(line, &csv_header, &example.command);
        let is_match = |printed_line| {
            let mut actual = tokenize(printed_line).into_iter();
            expected.iter().all(|token| actual.any(|other| other == *token))
        };
        !expected.is_empty() && !printed_lines.any(is_match)
    })
}

/// Runs the examples of `page`. Returns one result for each, with a message if it fails.
fn run_examples(page: &Path) -> Vec<Result<(), String>> {
    let sandbox = Sandbox::new();
    let run_example = |example: &Example| {
        let output = sandbox.shell(&format!("exec 2>&1\n{}", example.command));
        let cause = match (output.code, find_missing_line(example, &output.stdout)) {
            (Some(0), None) => return Ok(()),
            (Some(0), Some(line)) => format!("does not print {line:?}"),
            (code, _) => format!("exits with {code:?}"),
        };
        Err(format!("{}: `{}` {cause}:\n{}", page.display(), example.command, output.stdout))
    };
    parse_examples(&fs::read_to_string(page).unwrap()).iter().map(run_example).collect()
}

#[test]
fn every_example_prints_what_it_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let entries = [root, &root.join("docs")].map(|directory| fs::read_dir(directory).unwrap());
    let pages: Vec<PathBuf> = (entries.into_iter().flatten().map(|entry| entry.unwrap().path()))
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .collect();
    let results: Vec<_> = pages.par_iter().flat_map(|page| run_examples(page)).collect();
    assert!(results.len() > 10);
    let failures: Vec<_> = results.into_iter().filter_map(Result::err).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn only_console_blocks_are_examples() {
    let page = "```sh\n$ no\n```\n```console\n$ sos solve \\\n  1x3\nValue 0\n```\n";
    let expected = Example { command: "sos solve \\\n  1x3".into(), output: "Value 0\n".into() };
    assert_eq!(parse_examples(page), [expected]);
}

#[test]
fn stale_values_are_detected_and_costs_are_ignored() {
    for (shown, printed, expected) in [
        ("Value +1", "Value -1\nLead +1", false),
        ("Result 0", "Value 0", false),
        ("a 0.548 [0.539, 0.557]", "a 0.548 [0.539, 0.558]", false),
        ("1 *0 0", "1 0 *0", false),
        ("b\na", "a\nb", false),
        ("Value 0\n...\nSearch 1,005 nodes in 0.1 s", "Value 0\nX\nSearch 7 nodes in 2.0 s", true),
        ("Best move  S@r1c1", "Best move  S@r1c4", true),
        ("value,nodes\n1,50", "value,nodes\n1,70", true),
        ("value,nodes\n1,50", "value,nodes\n0,50", false),
        (r#"{"value":1,"nodes":50}"#, r#"{"value":1,"nodes":70}"#, true),
        (r#"{"value":1,"nodes":50}"#, r#"{"value":-1,"nodes":50}"#, false),
    ] {
        let example = Example { command: String::new(), output: shown.into() };
        assert_eq!(find_missing_line(&example, printed).is_none(), expected, "{shown:?}");
    }
}
