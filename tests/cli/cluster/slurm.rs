//! `sos cluster` with shell scripts in place of Slurm's commands.

use std::process::{Command, Stdio};

use super::{interrupt_first_unit, plan_round};
use crate::support::{CommandOutput, SOS, Sandbox, parse_csv};

/// A directory name that a shell, or the pattern of `--output`, could misinterpret.
const SHELL_METACHARACTERS: &str = r#"it's "100%j" $HOME"#;

const START_SOLVE: &str = r#"sos cluster solve 4x5 --dir "$dir""#;

/// A sandbox with mock Slurm commands.
///
/// Each command appends its arguments to `NAME.calls` and its environment to `environment`, and runs
/// `NAME.hook` if that exists. `squeue` prints the file `queue`. `sbatch` saves script N as `jobN`.
struct MockSlurm(Sandbox);

impl MockSlurm {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("queue", "");
        for (name, action) in [
            ("scontrol", "echo 'MaxArraySize            = 2'"),
            ("squeue", "cat queue"),
            ("scancel", ": > queue"),
            ("sbatch", r#"n=$(wc -l < sbatch.calls); cat > job$n; echo "$n;cluster""#),
        ] {
            let script = format!(
                "#!/bin/sh\necho \"$@\" >> {name}.calls; env >> environment\n\
                 [ -f {name}.hook ] && . ./{name}.hook\n{action}\n"
            );
            sandbox.write(&format!("bin/{name}"), script);
            sandbox.write(&format!("{name}.calls"), "");
        }
        sandbox.shell("chmod +x bin/*").assert_success();
        Self(sandbox)
    }

    /// Runs a shell script in which `$dir` is a directory for the run.
    fn run(&self, script: &str) -> CommandOutput {
        let directory = shlex::try_quote(SHELL_METACHARACTERS).unwrap();
        self.0.shell(&format!("PATH=\"$PWD/bin:$PATH\"; dir={directory}; {script}"))
    }

    fn list_calls(&self, program: &str) -> Vec<String> {
        self.0.read(&format!("{program}.calls")).lines().map(String::from).collect()
    }

    fn read_exact_csv(&self) -> Vec<crate::support::Row> {
        parse_csv(&self.0.read(&format!("{SHELL_METACHARACTERS}/exact.csv")))
    }

    /// Ends a worker of `run/` with SIGTERM and this Slurm `reason`. Returns its first unit.
    fn terminate_next_worker(&self, reason: &str) -> String {
        self.0.write("queue", format!("8 TimeLimit\n7 {reason}\n"));
        let mut worker = Command::new(SOS);
        worker.args(["cluster", "work", &plan_round(&self.0)[0], "--threads", "1"]);
        let path = format!("{}:{}", self.0.path("bin").display(), std::env::var("PATH").unwrap());
        worker.env("PATH", path).env("SLURM_JOB_ID", "7").current_dir(self.0.path("."));
        interrupt_first_unit(worker.stderr(Stdio::piped()).spawn().unwrap(), "TERM")
    }
}

#[test]
fn unit_that_keeps_failing_is_reported_with_its_log() {
    let slurm = MockSlurm::new();
    let start = r#"sos cluster sweep 1x3 1x4 1x5 --no-estimates --dir "$dir""#;
    slurm.run(&format!("{start} && SLURM_ARRAY_TASK_ID=0 sh job1")).assert_success();
    slurm.run("sh job3 && sh job3").assert_success();
    let causes = ["solve 1x4 (general)", "solve 1x5", "round-003/task-0+1.log"];
    slurm.run("sh job3").assert_exit_code(1, &causes);
    slurm.run(r#"sos cluster status "$dir""#).assert_exit_code(1, &causes);
    assert_eq!(slurm.read_exact_csv().len(), 1);
    assert!(slurm.run(start).assert_success().contains("0 of 2 units"));
}

#[test]
fn workers_get_the_options_and_the_planner_a_small_allocation() {
    let slurm = MockSlurm::new();
    let options = "--partition p --account a --job-time 90m --job-memory 8G --sbatch --qos=low";
    let start = format!("{START_SOLVE} --workers 3 --cpus 4 {options}");
    let printed = slurm.run(&format!("{start} --dry-run")).assert_success();
    assert_eq!(printed.matches("#!/bin/sh").count(), 3);
    assert!(!slurm.0.path(SHELL_METACHARACTERS).exists() && slurm.list_calls("sbatch").is_empty());

    slurm.run(&start).assert_success();
    let worker = "--partition=p --account=a --time=90 --mem=8192M --qos=low";
    let planner = "--partition=p --account=a --qos=low --time=10 --mem=1024M";
    let expected = [
        (worker, "0-1 --cpus-per-task=4"),
        (worker, "0-0 --cpus-per-task=4"),
        (planner, "afterany:1:2 --cpus-per-task=1"),
    ];
    let calls = slurm.list_calls("sbatch");
    assert_eq!(calls.len(), expected.len());
    for (call, (options, suffix)) in calls.iter().zip(expected) {
        assert!(call.contains(options) && call.contains("100%%j"), "{call}");
        assert!(call.ends_with(suffix), "{call}");
    }
    slurm.run("SLURM_ARRAY_TASK_ID=0 sh job2").assert_success();
    assert!(slurm.0.path(SHELL_METACHARACTERS).join("round-001/task-2.report").exists());
}

#[test]
fn worker_uses_most_of_its_memory_grant() {
    let slurm = MockSlurm::new();
    slurm.run(r#"sos cluster sweep 1x3 --no-estimates --dir "$dir""#).assert_success();
    slurm.run("SLURM_MEM_PER_NODE=1024 SLURM_ARRAY_TASK_ID=0 sh job1; sh job2").assert_success();
    assert_eq!(slurm.read_exact_csv()[0]["memory"], (832 << 20).to_string());
}

#[test]
fn run_is_not_started_twice_and_stays_cancelled_until_restarted() {
    let slurm = MockSlurm::new();
    let start = format!("{START_SOLVE} --workers 2");
    slurm.run(&start).assert_success();
    slurm.0.write("queue", "2 PENDING\n");
    slurm.run(&start).assert_usage_error(&["still going"]);
    assert!(slurm.run(r#"sos cluster cancel "$dir""#).assert_success().contains("cancelled"));
    assert_eq!(slurm.list_calls("scancel").concat().matches("--name=sos-").count(), 2);
    slurm.run("sh job2").assert_success();
    assert_eq!(slurm.list_calls("sbatch").len(), 2);
    slurm.run(&start).assert_success();
    assert_eq!(slurm.list_calls("sbatch").len(), 4);
}

#[test]
fn only_the_time_limit_splits_a_test_and_preemption_is_no_failure() {
    let slurm = MockSlurm::new();
    slurm.0.run("cluster solve 7x7 --dir run --workers 1 --no-slurm").assert_success();
    let reasons = ["None", "None", "None", "TimeLimit", "None"];
    let units = reasons.map(|reason| slurm.terminate_next_worker(reason));
    assert!(units[1..4].iter().all(|unit| *unit == units[0]), "{units:?}");
    assert_ne!(units[4], units[0]);
}

#[test]
fn planner_retries_a_failed_sbatch_with_the_same_round() {
    // The third call submits the second round's array, and the fourth its planner.
    for failing_call in [3, 4] {
        let slurm = MockSlurm::new();
        let is_failing = format!("[ $(wc -l < sbatch.calls) = {failing_call} ]");
        slurm.0.write("sbatch.hook", format!("{is_failing} && echo 'timed out' >&2 && exit 1"));
        slurm.run(&format!("{START_SOLVE} --workers 2")).assert_success();
        slurm.run("sh job2").assert_exit_code(0, &["timed out", "retrying", "round 2:"]);
        let calls = slurm.list_calls("sbatch");
        assert_eq!(calls.len(), failing_call + 2);
        assert!(calls[failing_call].contains("round-002"), "{calls:#?}");
        assert!(calls[failing_call + 1].contains(&format!("afterany:{}", failing_call + 1)));
    }
}

#[test]
fn planner_that_was_accepted_despite_an_error_is_not_submitted_twice() {
    let slurm = MockSlurm::new();
    let hook = r#"case "$*" in *afterany*) echo '2 PENDING' > queue; exit 1;; esac"#;
    slurm.0.write("sbatch.hook", hook);
    assert!(slurm.run(&format!("{START_SOLVE} --workers 2")).assert_success().contains("working"));
    assert_eq!((slurm.list_calls("sbatch").len(), slurm.list_calls("scancel").len()), (2, 0));
}

#[test]
fn persistent_sbatch_error_is_reported() {
    let slurm = MockSlurm::new();
    slurm.0.write("sbatch.hook", "echo 'Invalid account' >&2; exit 1");
    slurm.run(START_SOLVE).assert_exit_code(1, &["error: sbatch failed: Invalid account"]);
}

#[test]
fn rounds_shrink_to_the_submit_limit() {
    let slurm = MockSlurm::new();
    slurm.0.write("scontrol.hook", "echo 'MaxArraySize = 1001'; exit");
    let hook = r#"case "$*" in *--array=0-[2-9]*) echo AssocMaxSubmitJobLimit >&2; exit 1;; esac"#;
    slurm.0.write("sbatch.hook", hook);
    let start = r#"sos cluster sweep --rows 1 --cols 3..10 --no-estimates --dir "$dir""#;
    slurm.run(start).assert_exit_code(0, &["tasks in a round to 4", "tasks in a round to 2"]);
    slurm.run("for id in 0 1; do SLURM_ARRAY_TASK_ID=$id sh job3; done; sh job4").assert_success();
    assert_eq!(slurm.read_exact_csv().len(), 8);
}

#[test]
fn every_call_goes_to_the_cluster_of_the_run() {
    for start in [
        format!("{START_SOLVE} --sbatch=--clusters=far"),
        format!("SLURM_CLUSTERS=far {START_SOLVE}"),
    ] {
        let slurm = MockSlurm::new();
        slurm.0.write("squeue.hook", "echo 'CLUSTER: far'");
        slurm.run(&format!(r#"{start} --workers 2 && sos cluster cancel "$dir""#)).assert_success();
        for program in ["sbatch", "scancel", "scontrol", "squeue"] {
            let calls = slurm.list_calls(program);
            assert!(calls.iter().all(|call| call.contains("--clusters=far")), "{calls:?}");
            assert!(!calls.is_empty(), "{program}");
        }
    }
    let several = format!("{START_SOLVE} --sbatch=-Mnear,far");
    MockSlurm::new().run(&several).assert_usage_error(&["near,far", "several clusters"]);
}

#[test]
fn inherited_variables_do_not_reach_the_commands() {
    let slurm = MockSlurm::new();
    let variables = "SQUEUE_STATES=R SCANCEL_INTERACTIVE=1 SBATCH_WAIT=1 SBATCH_ACCOUNT=games";
    let script = format!(r#"export {variables}; {START_SOLVE} && sos cluster cancel "$dir""#);
    slurm.run(&script).assert_success();
    let environment = slurm.0.read("environment");
    assert!(variables.split(' ').all(|variable| !environment.contains(variable)));
    assert!(slurm.list_calls("sbatch").iter().all(|call| call.contains("--account=games")));
}

#[test]
fn cutoff_cancels_obsolete_tasks() {
    let slurm = MockSlurm::new();
    // The planner predicts that all the first moves fail, but some win.
    slurm.0.run("cluster solve 1x15 --dir run --workers 4 --no-slurm").assert_success();
    let tasks = plan_round(&slurm.0);
    for (index, task) in tasks.iter().enumerate() {
        let array =
            format!("SLURM_ARRAY_JOB_ID=7 SLURM_ARRAY_TASK_ID={index} SLURM_ARRAY_TASK_MAX=3");
        slurm.run(&format!("{array} sos cluster work {task}")).assert_success();
    }
    assert_eq!(slurm.list_calls("scancel").concat().matches(" 7_").count(), 3);
}
