//! The `sbatch` options and scripts of a run's workers and planners.

use std::env;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::slurm::{BatchJob, Controller, quote};
use super::task::TASK_PREFIX;
use super::{Error, Result};

/// Slurm's default for `MaxArraySize`.
const DEFAULT_MAX_ARRAY_SIZE: usize = 1001;

/// A planner runs for seconds. Its time limit leaves room for the retries of `sbatch`.
const PLANNER_MINUTES: u64 = 10;
const PLANNER_MEBIBYTES: u64 = 1024;

pub(super) const PLANNER_LOG: &str = "planner.log";

/// The environment variables with which sites say where jobs run and who pays, each with its option.
const SITE_DEFAULTS: [(&str, &str); 8] = [
    ("SLURM_CLUSTERS", "--clusters"),
    ("SBATCH_CLUSTERS", "--clusters"),
    ("SBATCH_ACCOUNT", "--account"),
    ("SBATCH_PARTITION", "--partition"),
    ("SBATCH_QOS", "--qos"),
    ("SBATCH_RESERVATION", "--reservation"),
    ("SBATCH_CONSTRAINT", "--constraint"),
    ("SBATCH_WCKEY", "--wckey"),
];

/// What the jobs of a run request from Slurm.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Allocation {
    /// The arguments of `sbatch` for a worker. Of two values for one option, the later counts.
    options: Vec<String>,
    /// The cores of each worker.
    cpus: u32,
    /// The maximum number of tasks in one job array.
    array_limit: usize,
}

impl Allocation {
    /// Prepends the site's defaults to `options`, so that every later call gets the same ones, and
    /// queries the array limit. A `dry_run` does not require a cluster.
    pub fn new(options: Vec<String>, cpus: u32, dry_run: bool) -> Result<Self> {
        let defaults = SITE_DEFAULTS.iter().filter_map(|(variable, option)| {
            let value = env::var(variable).ok().filter(|value| !value.is_empty())?;
            Some(format!("{option}={value}"))
        });
        let options = defaults.chain(options).collect();
        let mut allocation = Self { options, cpus, array_limit: DEFAULT_MAX_ARRAY_SIZE };
        let controller = allocation.get_controller();
        if let Some(list) = controller.cluster.filter(|&name| name.contains(',') || name == "all") {
            return Err(Error::InvalidInput(format!(
                "--clusters={list} names several clusters, but the jobs of a run depend on each \
                 other and must share one"
            )));
        }
        match controller.query_array_limit() {
            Err(_) if dry_run => {}
            limit => allocation.array_limit = limit?,
        }
        Ok(allocation)
    }

    /// The controller that `--clusters` selects.
    pub(super) fn get_controller(&self) -> Controller<'_> {
        Controller { cluster: self.find_value(&["--clusters", "--cluster", "-M"]) }
    }

    /// The job arrays for the `task_count` tasks in `round_directory`.
    pub(super) fn build_worker_jobs(
        &self,
        name: &str,
        round_directory: &Path,
        task_count: usize,
    ) -> Result<Vec<BatchJob>> {
        let prefix = quote(path_to_str(&round_directory.join(TASK_PREFIX))?);
        let build_array = |first_index: usize| {
            let command = format!("work {prefix}$(({first_index} + SLURM_ARRAY_TASK_ID))");
            let last_id = self.array_limit.min(task_count - first_index) - 1;
            let log_name = format_log_name(first_index, "%a");
            let mut job = build_job(&self.options, name, round_directory, &log_name, &command)?;
            job.options.push(format!("--array=0-{last_id}"));
            job.options.push(format!("--cpus-per-task={}", self.cpus));
            Ok(job)
        };
        (0..task_count).step_by(self.array_limit).map(build_array).collect()
    }

    /// The job that plans the next round once the arrays `array_ids` have ended, in any state.
    pub(super) fn build_planner_job(
        &self,
        name: &str,
        run_directory: &Path,
        array_ids: &[String],
    ) -> Result<BatchJob> {
        let command = format!("next {}", quote(path_to_str(run_directory)?));
        let options = self.list_planner_options();
        let mut job = build_job(&options, name, run_directory, PLANNER_LOG, &command)?;
        job.options.push(format!("--dependency=afterany:{}", array_ids.join(":")));
        job.options.push("--cpus-per-task=1".into());
        Ok(job)
    }

    /// The workers' options, with a planner's time and memory, so that it fits in a backfill slot.
    fn list_planner_options(&self) -> Vec<String> {
        const MEMORY: [&str; 3] = ["--mem", "--mem-per-cpu", "--mem-per-gpu"];
        const OTHER_RESOURCES: [&str; 5] =
            ["--time", "-t", "--time-min", "--exclusive", "--mincpus"];
        let kept = self.group_options().filter(|group| {
            let (name, _) = split_option(group);
            !MEMORY.contains(&name) && !OTHER_RESOURCES.contains(&name)
        });
        let mut options: Vec<_> = kept.flatten().cloned().collect();
        // A planner never requests more than a worker, whose request the partition accepts.
        let clamp = |value: Option<&str>, max: u64| {
            value.and_then(|value| value.parse().ok()).filter(|&n| n > 0).unwrap_or(max).min(max)
        };
        options
            .push(format!("--time={}", clamp(self.find_value(&["--time", "-t"]), PLANNER_MINUTES)));
        // Some sites reject `--mem`, so it is only passed if the workers have it.
        if let Some(memory) = self.find_value(&MEMORY) {
            options.push(format!("--mem={}M", clamp(memory.strip_suffix('M'), PLANNER_MEBIBYTES)));
        }
        options
    }

    /// The arguments of each option: one for `--time=5`, and two for `--time 5`.
    fn group_options(&self) -> impl DoubleEndedIterator<Item = &[String]> {
        self.options.chunk_by(|_, next| !next.starts_with('-'))
    }

    /// The value of the last option that has one of these `names`.
    fn find_value(&self, names: &[&str]) -> Option<&str> {
        self.group_options().map(split_option).rfind(|(name, _)| names.contains(name))?.1
    }

    /// The name of the log of the task with this `index`.
    pub(super) fn get_log_name(&self, index: usize) -> String {
        let array_task_id = index % self.array_limit;
        format_log_name(index - array_task_id, &array_task_id.to_string())
    }
}

/// The name and value of `--name=value`, `--name value`, `-nvalue` or `-n value`.
fn split_option(arguments: &[String]) -> (&str, Option<&str>) {
    let first = arguments[0].as_str();
    let attached = if first.starts_with("--") {
        first.split_once('=')
    } else {
        first.split_at_checked(2).filter(|(_, value)| !value.is_empty())
    };
    match attached {
        Some((name, value)) => (name, Some(value.trim())),
        None => (first, arguments.get(1).map(String::as_str)),
    }
}

/// A job that runs `sos cluster COMMAND` in `directory`.
fn build_job(
    options: &[String],
    name: &str,
    directory: &Path,
    log_name: &str,
    command: &str,
) -> Result<BatchJob> {
    let program = env::current_exe().map_err(|cause| Error::Slurm(cause.to_string()))?;
    let directory_text = path_to_str(directory)?;
    // In `--output`, a backslash disables every pattern, and `%%` is a percent sign.
    if directory_text.contains('\\') {
        let cause = "Slurm cannot write logs to a path with a backslash";
        return Err(Error::invalid_path(directory, cause));
    }
    let fixed = [
        format!("--job-name={name}"),
        format!("--chdir={directory_text}"),
        format!("--output={}/{log_name}", directory_text.replace('%', "%%")),
        "--open-mode=append".into(),
    ];
    // `--requeue` is first, so that `--no-requeue` in `options` overrides it.
    let options = [&["--requeue".into()], options, &fixed].concat();
    let script = format!("#!/bin/sh\nexec {} cluster {command}\n", quote(path_to_str(&program)?));
    Ok(BatchJob { options, script })
}

/// The log of a task in the array whose first task has `first_index`.
fn format_log_name(first_index: usize, array_task_id: &str) -> String {
    format!("{TASK_PREFIX}{first_index}+{array_task_id}.log")
}

fn path_to_str(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| Error::invalid_path(path, "it is not valid UTF-8"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_allocation(options: &str) -> Allocation {
        let options = options.split_whitespace().map(String::from).collect();
        Allocation { options, cpus: 8, array_limit: 10 }
    }

    #[test]
    fn cluster_is_found_in_every_spelling() {
        for options in ["--clusters=b", "--cluster=b", "--clusters b", "-Mb", "-Ma --qos=x -M b"] {
            assert_eq!(parse_allocation(options).get_controller().cluster, Some("b"), "{options}");
        }
        assert_eq!(parse_allocation("--cluster-constraint=b").get_controller().cluster, None);
    }

    #[test]
    fn planner_requests_at_most_its_own_time_and_memory() {
        for (worker, planner) in [
            ("", "--time=10"),
            ("--account=a --time=240 --mem=65536M", "--account=a --time=10 --mem=1024M"),
            ("--time=2 --mem=500M", "--time=2 --mem=500M"),
            ("-t 2-00 --mem-per-cpu 4G --exclusive -p long", "-p long --time=10 --mem=1024M"),
        ] {
            assert_eq!(parse_allocation(worker).list_planner_options().join(" "), planner);
        }
    }
}
