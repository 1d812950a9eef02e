//! What the window has to tell the user.

use std::fmt::Display;
use std::time::{Duration, Instant};

const INFO_LASTS: Duration = Duration::from_secs(8);
const MOST: usize = 200;
const MOST_SHOWN: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    /// Goes away by itself.
    Info,
    Warning,
    Error,
}

#[derive(Clone, Debug)]
pub(crate) struct Notice {
    pub level: Level,
    pub text: String,
    pub expires: Option<Instant>,
}

#[derive(Debug, Default)]
pub(crate) struct Notices {
    /// The oldest first.
    pub(super) all: Vec<Notice>,
}

impl Notices {
    pub fn add(&mut self, level: Level, text: impl Display) {
        let text = text.to_string();
        self.all.retain(|notice| notice.text != text && notice.level != Level::Info);
        self.all.drain(..(self.all.len() + 1).saturating_sub(MOST));
        self.all.push(Notice { level, text, expires: (level == Level::Info).then(|| Instant::now() + INFO_LASTS) });
    }

    /// The notices that there is room for, and how many wait behind them. Warnings are the ones to wait.
    pub fn shown(&self) -> (Vec<&Notice>, usize) {
        let mut shown: Vec<&Notice> = self.all.iter().rev().collect();
        shown.sort_by_key(|notice| notice.level == Level::Warning);
        shown.truncate(MOST_SHOWN);
        shown.reverse();
        let waiting = self.all.len() - shown.len();
        (shown, waiting)
    }

    pub fn dismiss(&mut self, is_dismissed: impl Fn(&Notice) -> bool) {
        self.all.retain(|notice| !is_dismissed(notice));
    }

    pub fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        warnings.into_iter().for_each(|warning| self.add(Level::Warning, warning));
    }

    /// Passes a success on, and shows a failure.
    pub fn report<T>(&mut self, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|error| self.add(Level::Error, error)).ok()
    }

    /// Drops the notices whose time is up, and says how long until the next one's is.
    pub fn expire(&mut self) -> Option<Duration> {
        let now = Instant::now();
        self.all.retain(|notice| notice.expires.is_none_or(|expires| expires > now));
        self.all.iter().filter_map(|notice| Some(notice.expires? - now)).min()
    }
}
