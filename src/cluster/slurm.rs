//! The calls of `sbatch`, `squeue`, `scancel` and `scontrol`.

use std::io::Write;
use std::process::{Command, Stdio};
use std::{env, fmt};

use super::{Error, Result};

/// Environment variables that no call inherits. Those of the commands act as hidden options:
/// `SQUEUE_STATES` hides jobs, and `SBATCH_WAIT` blocks. The others describe the current job's
/// allocation, which `sbatch` would export to the next job.
const REMOVED_ENV_PREFIXES: [&str; 9] = [
    "SBATCH_",
    "SCANCEL_",
    "SCONTROL_",
    "SQUEUE_",
    "SLURM_CLUSTERS",
    "SLURM_ARRAY_",
    "SLURM_CPUS_",
    "SLURM_MEM_PER_",
    "SLURM_TRES_PER_",
];

/// A call of `sbatch`.
pub(crate) struct BatchJob {
    pub(super) options: Vec<String>,
    pub(super) script: String,
}

impl BatchJob {
    /// Submits the job, and returns its id.
    pub(super) fn submit(&self) -> Result<String> {
        let mut sbatch = Command::new("sbatch");
        let reply = run_command(sbatch.arg("--parsable").args(&self.options), &self.script)?;
        // The last line is `ID` or `ID;CLUSTER`. A site may print a notice before it.
        let id = reply.lines().last().and_then(|line| line.split(';').next()).unwrap_or_default();
        match id.trim().parse::<u64>() {
            Ok(id) => Ok(id.to_string()),
            Err(_) => Err(Error::Slurm(format!("sbatch printed no job id, but {reply:?}"))),
        }
    }
}

/// Writes the call as a shell command.
impl fmt::Display for BatchJob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options: Vec<_> = self.options.iter().map(|option| quote(option)).collect();
        write!(f, "sbatch {} <<'END'\n{}END", options.join(" "), self.script)
    }
}

/// Quotes `text` as one word of a shell script.
pub(super) fn quote(text: &str) -> String {
    shlex::try_quote(text).expect("paths and arguments contain no NUL").into_owned()
}

/// Whether `sbatch` failed with `error` because of `MaxSubmitJobs` or `GrpSubmitJobs`.
pub(super) fn is_submit_limit_error(error: &Error) -> bool {
    // The reasons are AssocMaxSubmitJobLimit, QOSMaxSubmitJobPerUserLimit, QOSGrpSubmitJobsLimit and
    // the like. The line after them, about the "job submit limit", is printed for size limits too.
    matches!(error, Error::Slurm(message) if message.contains("SubmitJob"))
}

/// The Slurm controller of a run: that of the named cluster, or else the local one.
#[derive(Clone, Copy, Default)]
pub(super) struct Controller<'a> {
    pub cluster: Option<&'a str>,
}

impl Controller<'_> {
    /// The maximum number of tasks in one job array.
    pub fn query_array_limit(self) -> Result<usize> {
        parse_array_limit(&self.call("scontrol", &["show", "config"])?)
            .ok_or_else(|| Error::Slurm("this cluster's MaxArraySize allows no job arrays".into()))
    }

    /// The state of each of this user's jobs and array tasks with this `name`, except for the
    /// current job and those that are completing.
    pub fn list_job_states(self, name: &str) -> Result<Vec<String>> {
        let name = format!("--name={name}");
        let options = ["--me", "--all", "--noheader", "--array", "--format=%A %T", &name];
        let (listing, own_id) = (self.call("squeue", &options)?, get_job_id());
        // With --clusters, the listing starts with a `CLUSTER: name` line.
        let jobs = listing.lines().filter_map(|line| line.trim().split_once(' '));
        let jobs = jobs.filter(|&(id, _)| id != "CLUSTER:" && Some(id) != own_id.as_deref());
        Ok(jobs.map(|(_, state)| state.to_owned()).filter(|state| state != "COMPLETING").collect())
    }

    /// Cancels this user's jobs with this `name`.
    pub fn cancel_jobs(self, name: &str) -> Result {
        self.call("scancel", &["--me", "--quiet", &format!("--name={name}")]).map(drop)
    }

    fn call(self, program: &str, arguments: &[impl AsRef<str>]) -> Result<String> {
        let mut command = Command::new(program);
        command.args(self.cluster.map(|cluster| format!("--clusters={cluster}")));
        run_command(command.args(arguments.iter().map(AsRef::as_ref)), "")
    }
}

fn parse_array_limit(config: &str) -> Option<usize> {
    let words: Vec<_> = config.split([' ', '=', ',', '\n']).filter(|w| !w.is_empty()).collect();
    let limits =
        words.windows(2).filter(|pair| ["MaxArraySize", "max_array_tasks"].contains(&pair[0]));
    limits.filter_map(|pair| pair[1].parse().ok()).min().filter(|&limit| limit > 0)
}

/// The id of the Slurm job that this process belongs to.
pub(super) fn get_job_id() -> Option<String> {
    env::var("SLURM_JOB_ID").ok()
}

/// Why a job received SIGTERM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StopReason {
    TimeLimit,
    /// Preemption, requeueing or `scancel`.
    Preempted,
    /// The job exceeded its memory, or the controller did not reply.
    Other,
}

/// Queries why the current job is ending. Returns `None` outside a Slurm job.
pub(super) fn query_stop_reason() -> Option<StopReason> {
    let job = format!("--jobs={}", get_job_id()?);
    // The last task of an array has the id of the whole array, so its siblings are listed too.
    let options = ["--noheader", "--states=all", "--format=%A %r", &job];
    let listing = Controller::default().call("squeue", &options).unwrap_or_default();
    let own_prefix = format!("{} ", get_job_id()?);
    Some(match listing.lines().find_map(|line| line.trim().strip_prefix(&own_prefix)) {
        Some("TimeLimit") => StopReason::TimeLimit,
        Some("OutOfMemory") | None => StopReason::Other,
        Some(_) => StopReason::Preempted,
    })
}

/// Cancels those of `task_indices` that are in the job array of the caller, task `own_index`.
pub(super) fn cancel_sibling_tasks(own_index: usize, task_indices: &[usize]) -> Result {
    let get_number = |name| env::var(name).ok()?.parse::<usize>().ok();
    let names = ["SLURM_ARRAY_JOB_ID", "SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_MAX"];
    let [Some(array), Some(own_id), Some(max_id)] = names.map(get_number) else { return Ok(()) };
    let ids = task_indices.iter().filter_map(|index| (index + own_id).checked_sub(own_index));
    let jobs: Vec<_> = ids.filter(|&id| id <= max_id).map(|id| format!("{array}_{id}")).collect();
    if jobs.is_empty() {
        return Ok(());
    }
    Controller::default().call("scancel", &[&["--quiet".into()], &jobs[..]].concat()).map(drop)
}

fn run_command(command: &mut Command, input: &str) -> Result<String> {
    for (name, _) in env::vars_os() {
        if REMOVED_ENV_PREFIXES.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    let program = command.get_program().display().to_string();
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = command.spawn().and_then(|mut child| {
        // A program that rejects its options closes the pipe, and explains on standard error.
        let _ = child.stdin.take().expect("stdin is piped").write_all(input.as_bytes());
        child.wait_with_output()
    });
    let output =
        output.map_err(|cause| Error::SlurmUnavailable { program: program.clone(), cause })?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Slurm(format!("{program} failed: {}", cause.trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn array_limit_is_the_minimum_of_two_settings() {
        let size = "MaxArraySize            = 1001\nMaxJobCount             = 10\n";
        assert_eq!(parse_array_limit(size), Some(1001));
        let both =
            format!("{size}SchedulerParameters     = defer,max_array_tasks=50,bf_continue\n");
        assert_eq!(parse_array_limit(&both), Some(50));
        assert_eq!(parse_array_limit("MaxArraySize            = 0\n"), None);
    }
}
