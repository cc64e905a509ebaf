//! Ctrl-C and SIGTERM, as a flag that long work polls.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use signal_hook::consts::{SIGINT, SIGTERM};

use super::{CliError, Result};

static FLAG: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// The flag that either signal sets. Until the first call, they end the process as usual.
pub(super) fn flag() -> &'static AtomicBool {
    FLAG.get_or_init(|| {
        let flag = Arc::default();
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&flag))
                .expect("SIGINT and SIGTERM can be caught");
        }
        flag
    })
}

/// Fails if a signal has arrived. `main` calls this last, so an interrupted command may return `Ok`.
pub(super) fn check() -> Result {
    match FLAG.get() {
        Some(flag) if flag.load(Ordering::Relaxed) => Err(CliError::Interrupted),
        _ => Ok(()),
    }
}
