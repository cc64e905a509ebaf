//! The resources of a check, and its worker threads.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::Instant;

use super::Flaw;

/// A proof recurses once for each move, up to 1,024 deep.
const STACK_SIZE: usize = 32 << 20;

/// What a check may use, and how to stop and observe it.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Limits<'a> {
    /// The maximum number of bytes for the positions of the proof.
    pub memory: u64,
    /// The number of threads. A certificate of version 1 is checked on one.
    pub threads: usize,
    /// The check stops within milliseconds after this flag is set.
    pub cancel: Option<&'a AtomicBool>,
    /// The check stops within milliseconds after this instant.
    pub deadline: Option<Instant>,
    /// Called from any thread with the number of positions processed so far.
    pub progress: Option<&'a (dyn Fn(usize) + Sync)>,
}

impl Limits<'_> {
    /// One thread and `memory` bytes, with no deadline and no callbacks.
    pub const fn new(memory: u64) -> Self {
        Self { memory, threads: 1, cancel: None, deadline: None, progress: None }
    }

    /// Fails with [`Flaw::Stopped`] if `cancel` is set or `deadline` has passed.
    pub(crate) fn poll(&self) -> Result<(), Flaw> {
        let is_cancelled = self.cancel.is_some_and(|flag| flag.load(Relaxed));
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_cancelled || is_late { Err(Flaw::Stopped) } else { Ok(()) }
    }

    pub(super) fn report_progress(&self, position_count: usize) {
        if let Some(progress) = self.progress {
            progress(position_count);
        }
    }
}

/// Runs each of `tasks` once, with a thread for each of `workers`, and returns the first error.
/// No task starts after an error. The first worker runs on the calling thread, so the tasks are
/// completed even if the system refuses to start threads.
pub(crate) fn run_tasks<W: Send, T: Sync, E: Send>(
    workers: &mut [W],
    tasks: &[T],
    run_task: impl Fn(&mut W, &T) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let next_index = AtomicUsize::new(0);
    let run_worker = &|worker: &mut W| {
        while let Some(task) = tasks.get(next_index.fetch_add(1, Relaxed)) {
            run_task(worker, task).inspect_err(|_| next_index.store(tasks.len(), Relaxed))?;
        }
        Ok(())
    };
    let (first, others) = workers.split_first_mut().expect("there is at least one worker");
    thread::scope(|scope| {
        let builder = || thread::Builder::new().stack_size(STACK_SIZE);
        let handles: Vec<_> = (others.iter_mut())
            .filter_map(|worker| builder().spawn_scoped(scope, move || run_worker(worker)).ok())
            .collect();
        run_worker(first)?;
        handles.into_iter().try_for_each(|handle| handle.join().expect("a task does not panic"))
    })
}
