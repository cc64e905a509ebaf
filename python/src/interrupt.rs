//! Runs a long call on another thread, while the caller's thread serves signals and progress.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;
use sos_solver::cli::embedded::{Error, Monitor};

use crate::to_exception;

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The stack of a search that runs on the calling thread, as large as that of a program's main thread.
const STACK_BYTES: usize = 8 << 20;

/// Runs `call` without the GIL, and returns `convert` of its result.
///
/// Python handles signals on its main thread only, so the caller's thread polls for them, and passes
/// the latest progress to `callback`. An exception from either cancels `call`. It is then raised with
/// the result so far as its attribute `partial_result`.
pub fn run_interruptibly<'py, T: Send, R: IntoPyObject<'py>>(
    py: Python<'py>,
    callback: Option<&Bound<PyAny>>,
    call: impl FnOnce(Monitor) -> Result<T, Error> + Send,
    convert: impl FnOnce(T) -> PyResult<R>,
) -> PyResult<R> {
    let (cancel, latest) = (AtomicBool::new(false), Mutex::new(None));
    let lock_latest = || latest.lock().expect("no holder of the lock panics");
    let progress = |progress| *lock_latest() = Some(progress);
    let poll = || -> PyResult<()> {
        py.check_signals()?;
        let progress = lock_latest().take();
        if let Some((callback, progress)) = callback.zip(progress) {
            callback.call1((pythonize::pythonize(py, &progress)?,))?;
        }
        Ok(())
    };
    let (result, exception) = thread::scope(|scope| {
        // Nothing is sent: the channel closes when `call` returns or panics.
        let (sender, receiver) = mpsc::channel::<()>();
        let monitor = Monitor { cancel: &cancel, progress: &progress };
        let worker =
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                let _sender = sender;
                call(monitor)
            })?;
        let receiver = Mutex::new(receiver);
        let wait = || receiver.lock().expect("only one thread waits").recv_timeout(POLL_INTERVAL);
        let (mut exception, mut is_running) = (None, true);
        while is_running {
            is_running = py.detach(wait) == Err(mpsc::RecvTimeoutError::Timeout);
            exception = exception.or_else(|| poll().err());
            cancel.store(exception.is_some(), Ordering::Relaxed);
        }
        let panicked = |_| Err(Error::Failed("internal error: a search thread panicked".into()));
        PyResult::Ok((worker.join().unwrap_or_else(panicked), exception))
    })?;
    let Some(exception) = exception else { return convert(result.map_err(to_exception)?) };
    exception.value(py).setattr("partial_result", result.ok().map(convert).transpose()?)?;
    Err(exception)
}
