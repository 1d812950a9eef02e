//! A game's frames, which one thread may add to while others read them.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use parking_lot::{Mutex, MutexGuard};

use super::{About, Asset, Assets, own_character};
use crate::character::Models;
use crate::trace::Trace;

#[derive(Debug)]
pub(crate) struct Feed {
    pub about: About,
    /// The character's, or else the file's.
    pub name: String,
    trace: Mutex<Trace>,
    assets: Mutex<Arc<Assets>>,
    /// Kept from one setting to the next, with what has been measured on them.
    own_models: Mutex<Option<OwnModels>>,
    is_open: AtomicBool,
}

#[derive(Debug)]
struct OwnModels {
    models: Arc<Models>,
    revision: usize,
    lender: Option<Arc<Models>>,
}

impl Feed {
    /// One that may still grow, until it is closed.
    pub fn open(about: About, fallback_name: &str, trace: Trace) -> Arc<Self> {
        let name = about.character.as_deref().filter(|name| !name.trim().is_empty()).unwrap_or(fallback_name);
        let name = crate::text::shortened(&name.replace(char::is_control, " "), 60);
        let (assets, own_models) = Default::default();
        Arc::new(Self { about, name, trace: Mutex::new(trace), assets, own_models, is_open: true.into() })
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

    pub fn assets(&self) -> Arc<Assets> {
        self.assets.lock().clone()
    }

    pub fn add(&self, asset: Asset) {
        Arc::make_mut(&mut self.assets.lock()).add(asset);
    }

    /// The character that `assets` make, with any textures that `lender` has for it.
    pub(super) fn own_models(&self, assets: &Assets, lender: Option<&Arc<Models>>) -> Arc<Models> {
        let is_current = |own: &&OwnModels| {
            own.revision == assets.revision && own.lender.as_ref().map(Arc::as_ptr) == lender.map(Arc::as_ptr)
        };
        if let Some(own) = self.own_models.lock().as_ref().filter(is_current) {
            return own.models.clone();
        }
        let models = own_character::models(&self.about, assets, lender.map(|lender| &**lender));
        let own = OwnModels { models: models.clone(), revision: assets.revision, lender: lender.cloned() };
        *self.own_models.lock() = Some(own);
        models
    }

    /// Its clips are bound to no character. The game's frames wait while this is held.
    pub fn trace(&self) -> MutexGuard<'_, Trace> {
        self.trace.lock()
    }
}
