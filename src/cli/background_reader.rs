//! Reading on another thread, so that a command which waits for input can still flush and stop.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::{Result, interrupt};

/// The maximum number of items that are read ahead.
const CHANNEL_CAPACITY: usize = 1024;
/// After this long without input, the writer may be waiting for output to be flushed.
const IDLE_TIMEOUT: Duration = Duration::from_millis(2);

/// The items of an iterator that may block.
pub(super) struct BackgroundReader<T> {
    receiver: Receiver<T>,
    /// Items are received in batches, to avoid waking the reader thread for each one.
    batch: VecDeque<T>,
}

impl<T: Send + 'static> BackgroundReader<T> {
    pub fn new(mut items: impl Iterator<Item = T> + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::sync_channel(CHANNEL_CAPACITY);
        thread::spawn(move || items.try_for_each(|item| sender.send(item)).is_ok());
        Self { receiver, batch: VecDeque::new() }
    }

    /// The next item, or `None` at the end or after an interrupt. Calls `on_idle` while it waits.
    pub fn next(&mut self, mut on_idle: impl FnMut() -> Result) -> Result<Option<T>> {
        while interrupt::check().is_ok() {
            if let Some(item) = self.batch.pop_front() {
                return Ok(Some(item));
            }
            match self.receiver.recv_timeout(IDLE_TIMEOUT) {
                Ok(item) => self.batch.push_back(item),
                Err(RecvTimeoutError::Timeout) => on_idle()?,
                Err(RecvTimeoutError::Disconnected) => break,
            }
            self.batch.extend(self.receiver.try_iter().take(CHANNEL_CAPACITY));
        }
        Ok(None)
    }
}
