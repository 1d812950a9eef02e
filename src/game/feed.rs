//! A game's frames, which one thread may add to while others read them.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use parking_lot::{Mutex, MutexGuard};

use super::About;
use crate::trace::Trace;

#[derive(Debug)]
pub(crate) struct Feed {
    pub about: About,
    /// The character's, or else the file's.
    pub name: String,
    trace: Mutex<Trace>,
    is_open: AtomicBool,
}

impl Feed {
    /// One that may still grow, until it is closed.
    pub fn open(about: About, fallback_name: &str, trace: Trace) -> Arc<Self> {
        let name = about.character.as_deref().filter(|name| !name.trim().is_empty()).unwrap_or(fallback_name);
        let name = crate::text::shortened(&name.replace(char::is_control, " "), 60);
        Arc::new(Self { about, name, trace: Mutex::new(trace), is_open: true.into() })
    }

    pub fn closed(about: About, fallback_name: &str, trace: Trace) -> Arc<Self> {
        let feed = Self::open(about, fallback_name, trace);
        feed.close();
        feed
    }

    pub fn close(&self) {
        self.is_open.store(false, SeqCst);
    }

    pub fn is_open(&self) -> bool {
        self.is_open.load(SeqCst)
    }

    /// Its clips are bound to no character. The game's frames wait while this is held.
    pub fn trace(&self) -> MutexGuard<'_, Trace> {
        self.trace.lock()
    }
}
