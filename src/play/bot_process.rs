//! An outside bot as a child process with a line protocol. No behaviour of it can block the caller.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{self, Child, ChildStderr, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::record::sanitize_text;

/// The most bytes that a bot may write at once, or on one line.
const MAX_OUTPUT_BYTES: usize = 4096;

/// The most characters of a bot's output that an error message quotes.
const MAX_QUOTE_CHARS: usize = 120;

/// How long a bot has to exit once its input or output has closed.
const EXIT_TIMEOUT: Duration = Duration::from_millis(250);

/// The interval at which a wait checks the cancel flag.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The environment variable that marks the descendants of one bot.
const BOT_ID_ENV_VAR: &str = "SOS_BOT_ID";

/// Why a request got no response.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum BotError {
    /// The timeout expired.
    Timeout,
    /// The cancel flag was set.
    Cancelled,
    /// The bot exited or broke the protocol, with this description.
    Failed(String),
    /// The shell could not find or execute the command, with this description.
    NotExecutable(String),
}

/// A running shell command. Dropping it ends the command and the processes that it started.
pub(super) struct BotProcess {
    shell: Child,
    /// Leads the bot's process group, and kills the group when its own input closes. So the bot
    /// ends even if this process is killed outright.
    guard: Child,
    id: String,
    requests: Option<Sender<String>>,
    responses: Receiver<Result<String, OutputLimitExceeded>>,
    last_stderr_line: Receiver<String>,
}

struct OutputLimitExceeded;

impl BotProcess {
    pub fn start(command: &str) -> io::Result<Self> {
        static STARTED_COUNT: AtomicU64 = AtomicU64::new(0);
        let id = format!("{}.{}", process::id(), STARTED_COUNT.fetch_add(1, Ordering::Relaxed));
        let guard = build_shell("read _; kill -s KILL 0", 0).spawn()?;
        let mut shell = build_shell(command, guard.id())
            .env(BOT_ID_ENV_VAR, &id)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let pipes = (shell.stdin.take(), shell.stdout.take(), shell.stderr.take());
        let (Some(mut stdin), Some(stdout), Some(stderr)) = pipes else {
            unreachable!("all piped")
        };

        let (requests, request_receiver) = mpsc::channel::<String>();
        let (response_sender, responses) = mpsc::sync_channel(0);
        let (stderr_sender, last_stderr_line) = mpsc::channel();
        thread::spawn(move || {
            request_receiver.iter().try_for_each(|line| stdin.write_all(line.as_bytes()))
        });
        thread::spawn(move || forward_lines(stdout, &response_sender));
        thread::spawn(move || stderr_sender.send(read_last_line(stderr)));
        Ok(Self { shell, guard, id, requests: Some(requests), responses, last_stderr_line })
    }

    /// Sends `request` as a line, and waits up to `timeout` for the next line of output.
    pub fn send_request(
        &mut self,
        request: String,
        timeout: Duration,
        cancel: Option<&AtomicBool>,
    ) -> Result<String, BotError> {
        let start = Instant::now();
        // A bot that has closed its input may still have written a response.
        let _ = self.requests.as_ref().map(|requests| requests.send(request + "\n"));
        while !cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            let remaining = timeout.checked_sub(start.elapsed()).ok_or(BotError::Timeout)?;
            match self.responses.recv_timeout(remaining.min(POLL_INTERVAL)) {
                Ok(Ok(line)) => return Ok(line),
                Ok(Err(OutputLimitExceeded)) => {
                    return Err(BotError::Failed("flooded its output".to_owned()));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(self.describe_exit());
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Err(BotError::Cancelled)
    }

    /// Kills the bot at once, together with any descendants that left its process group.
    pub fn kill_process_tree(mut self) {
        self.kill_group();
        let Ok(mut system) = System::new() else { return };
        let id = format!("{BOT_ID_ENV_VAR}={}", self.id);
        let details =
            ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
        for process in system.processes().values() {
            if process.environ().iter().any(|variable| *variable == *id) {
                process.kill();
            }
        }
    }

    /// Why the bot's output ended.
    fn describe_exit(&mut self) -> BotError {
        let Some(status) = self.wait_for_exit() else {
            return BotError::Failed("closed its output".to_owned());
        };
        self.kill_group();
        let summary =
            if status.success() { "quit early".to_owned() } else { format!("crashed ({status})") };
        let line = self.last_stderr_line.recv_timeout(EXIT_TIMEOUT).unwrap_or_default();
        // POSIX reserves these statuses for a command that cannot be executed or found. The prefix
        // distinguishes the bot's own command from one inside a script.
        if matches!(status.code(), Some(126 | 127)) && line.starts_with("sh:") {
            BotError::NotExecutable(quote_output(&line))
        } else if line.is_empty() {
            BotError::Failed(summary)
        } else {
            BotError::Failed(format!("{summary}, saying {}", quote_output(&line)))
        }
    }

    /// The bot's exit status, if it exits within [`EXIT_TIMEOUT`].
    fn wait_for_exit(&mut self) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            match self.shell.try_wait() {
                Ok(None) if start.elapsed() < EXIT_TIMEOUT => {
                    thread::sleep(Duration::from_micros(500))
                }
                status => return status.ok().flatten(),
            }
        }
    }

    fn kill_group(&mut self) {
        // `wait` closes the guard's input. These calls fail only on a process that has exited.
        let _ = self.guard.wait();
        let _ = self.shell.kill();
        let _ = self.shell.wait();
    }
}

impl Drop for BotProcess {
    fn drop(&mut self) {
        self.requests = None;
        self.wait_for_exit();
        self.kill_group();
    }
}

/// `text` from a bot, sanitized and truncated for an error message.
pub(super) fn quote_output(text: &str) -> String {
    let text = sanitize_text(text);
    let cut = text.char_indices().nth(MAX_QUOTE_CHARS);
    cut.map_or_else(|| format!("`{text}`"), |(end, _)| format!("`{}...`", &text[..end]))
}

/// A shell in the process group that `leader` leads, or in a new one for 0.
#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has process groups"))]
fn build_shell(script: &str, leader: u32) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, leader.cast_signed());
    command
}

/// Sends each line of `stdout` over a rendezvous channel, until either side closes.
fn forward_lines(
    stdout: ChildStdout,
    responses: &SyncSender<Result<String, OutputLimitExceeded>>,
) -> Option<()> {
    let mut reader = BufReader::new(stdout);
    loop {
        let mut line = Vec::new();
        let length =
            (&mut reader).take(MAX_OUTPUT_BYTES as u64).read_until(b'\n', &mut line).ok()?;
        if length == 0 {
            return None;
        }
        let is_over_limit = length + reader.buffer().len() >= MAX_OUTPUT_BYTES;
        let response = if is_over_limit {
            Err(OutputLimitExceeded)
        } else {
            Ok(String::from_utf8_lossy(&line).into())
        };
        responses.send(response).ok()?;
    }
}

/// Drains the stream in constant memory, and keeps its last line, which usually names the cause of a crash.
fn read_last_line(mut stderr: ChildStderr) -> String {
    let mut tail = Vec::new();
    while (&mut stderr)
        .take(MAX_OUTPUT_BYTES as u64)
        .read_to_end(&mut tail)
        .is_ok_and(|bytes| bytes > 0)
    {
        tail.drain(..tail.len().saturating_sub(MAX_OUTPUT_BYTES));
    }
    String::from_utf8_lossy(&tail).trim_end().lines().next_back().unwrap_or_default().to_owned()
}
