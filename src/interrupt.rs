//! Holding back Ctrl+C while a file is half written, for as long as it takes to delete that file.

use std::io::{self, Write};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use parking_lot::Mutex;

struct Signals {
    /// While this is true, a signal ends the process at once, as usual.
    unguarded: Arc<AtomicBool>,
    /// The signal that is being held back, or 0.
    pending: Arc<AtomicUsize>,
    guards: Mutex<usize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals { unguarded: Arc::new(true.into()), pending: Arc::default(), guards: Mutex::default() };
    for signal in [SIGINT, SIGTERM] {
        // Without these, the worst that happens is a draft left behind.
        let _ = flag::register_conditional_default(signal, signals.unguarded.clone())
            .and_then(|_| flag::register_usize(signal, signals.pending.clone(), signal as usize));
    }
    signals
});

/// A signal that comes while one of these lives takes effect when the last is dropped.
pub(crate) struct Guard(());

impl Guard {
    pub fn new() -> Self {
        let mut guards = SIGNALS.guards.lock();
        *guards += 1;
        SIGNALS.unguarded.store(false, SeqCst);
        Self(())
    }

    /// A writer that fails once a signal has come.
    pub fn watching<W: Write>(&self, writer: W) -> impl Write {
        Watched(writer)
    }

    /// Whether a signal has come. It then counts as dealt with, so the caller must end by itself.
    pub fn take_signal(&self) -> bool {
        SIGNALS.pending.swap(0, SeqCst) != 0
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        let mut guards = SIGNALS.guards.lock();
        *guards -= 1;
        SIGNALS.unguarded.store(*guards == 0, SeqCst);
        if let (0, signal @ 1..) = (*guards, SIGNALS.pending.load(SeqCst)) {
            let _ = low_level::emulate_default_handler(signal as i32);
        }
    }
}

struct Watched<W>(W);

impl<W: Write> Write for Watched<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if SIGNALS.pending.load(SeqCst) == 0 { self.0.write(bytes) } else { Err(io::Error::other("interrupted")) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
