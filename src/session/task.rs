use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use crate::error::{Error, Result};

/// Tells the window that there is something new to show.
pub(crate) type Waker = Arc<dyn Fn() + Send + Sync>;

/// Work on another thread. Dropping it drops the result.
pub(crate) struct Task<T>(Receiver<T>);

impl<T: Send + 'static> Task<T> {
    pub fn spawn(waker: &Waker, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let ((sender, receiver), waker) = (channel(), waker.clone());
        std::thread::spawn(move || {
            if sender.send(work()).is_ok() {
                waker();
            }
        });
        Self(receiver)
    }

    /// The result, once.
    pub fn poll(&self) -> Option<Result<T>> {
        match self.0.try_recv() {
            Ok(result) => Some(Ok(result)),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(Error::new("the work stopped early; the terminal says why"))),
        }
    }
}
