//! Helpers that run the `sos` binary in a temporary directory.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// The binary under test.
pub const SOS: &str = env!("CARGO_BIN_EXE_sos");

/// The timeout of every command and wait, so that a hang fails its test.
pub const TEST_TIMEOUT: Duration = Duration::from_secs(120);

/// A CSV row, keyed by column name.
pub type Row = HashMap<String, String>;

/// An empty working directory, deleted when dropped.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Builds the command `sos ARGUMENTS`. `arguments` is split with shell quoting rules.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(SOS);
        command.args(shlex::split(arguments).unwrap()).current_dir(&self.0);
        command
    }

    /// Starts `sos` with pipes for its input and output.
    pub fn spawn(&self, arguments: &str) -> Child {
        let mut command = self.command(arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Runs a shell script, with `sos` on its path.
    pub fn shell(&self, script: &str) -> CommandOutput {
        let binaries = Path::new(SOS).parent().unwrap().display();
        let mut command = Command::new("bash");
        command.env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap()));
        command.args(["-c", script]).current_dir(&self.0);
        CommandOutput::capture(command, "")
    }

    pub fn run(&self, arguments: &str) -> CommandOutput {
        self.run_with_input(arguments, "")
    }

    pub fn run_with_input(&self, arguments: &str, input: impl Into<Vec<u8>>) -> CommandOutput {
        CommandOutput::capture(self.command(arguments), input)
    }
}

/// Runs `sos` in an empty temporary directory.
pub fn run_sos(arguments: &str) -> CommandOutput {
    Sandbox::new().run(arguments)
}

/// Returns the path of the file `name` in `tests/data`.
pub fn fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

/// Parses strict CSV with a header line.
pub fn parse_csv(csv: &str) -> Vec<Row> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// Returns the fields of the column `name`.
pub fn get_column(rows: &[Row], name: &str) -> Vec<String> {
    rows.iter().map(|row| row[name].clone()).collect()
}

/// Encodes `text` as UTF-16LE with a byte order mark, as Windows saves "Unicode text".
pub fn encode_utf16(text: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{}", text.trim_start_matches('\u{feff}'));
    marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Polls `condition` until it holds. Panics after [`TEST_TIMEOUT`].
#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(
            start.elapsed() < TEST_TIMEOUT,
            "the condition was still false after {TEST_TIMEOUT:?}"
        );
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Sends a signal, such as `INT`, and waits for the process to end.
pub fn send_signal(child: Child, name: &str) -> CommandOutput {
    Sandbox::new().shell(&format!("kill -{name} {}", child.id())).assert_success();
    child.wait_with_output().unwrap().into()
}

/// The exit code and output of a finished command.
#[derive(Debug)]
pub struct CommandOutput {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl CommandOutput {
    /// Runs `command` to completion with `input` on its standard input.
    pub fn capture(command: Command, input: impl Into<Vec<u8>>) -> Self {
        let mut command = assert_cmd::Command::from_std(command);
        command.write_stdin(input).timeout(TEST_TIMEOUT).output().unwrap().into()
    }

    /// Asserts exit code 0, and returns the standard output.
    #[track_caller]
    pub fn assert_success(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout
    }

    /// Asserts exit code 0, and parses the standard output as CSV.
    #[track_caller]
    pub fn csv_rows(self) -> Vec<Row> {
        parse_csv(&self.assert_success())
    }

    /// Asserts the exit `code`, and that standard error contains each of `phrases`.
    #[track_caller]
    pub fn assert_exit_code(&self, code: i32, phrases: &[&str]) {
        assert_eq!(self.code, Some(code), "{self:#?}");
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no {phrase:?} in {self:#?}");
        }
    }

    /// Asserts exit code 2 (invalid input), and that standard error contains each of `phrases`.
    #[track_caller]
    pub fn assert_usage_error(&self, phrases: &[&str]) {
        self.assert_exit_code(2, phrases);
    }
}

impl From<Output> for CommandOutput {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        Self { code: output.status.code(), stdout, stderr }
    }
}

/// The cell of `row` in `column`, as a number.
pub fn get_number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}
