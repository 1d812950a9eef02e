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
    /// Whether it waits in the list of warnings, and does not stand over the character.
    pub is_listed: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Notices {
    /// The oldest first.
    pub(super) all: Vec<Notice>,
}

impl Notices {
    pub fn add(&mut self, level: Level, text: impl Display) {
        self.push(level, text.to_string(), false);
    }

    fn push(&mut self, level: Level, text: String, is_listed: bool) {
        self.all.retain(|notice| notice.text != text && notice.level != Level::Info);
        self.all.drain(..(self.all.len() + 1).saturating_sub(MOST));
        let expires = (level == Level::Info).then(|| Instant::now() + INFO_LASTS);
        self.all.push(Notice { level, text, expires, is_listed });
    }

    /// The notices that there is room for, and how many wait behind them. Warnings are the ones to wait.
    pub fn shown(&self) -> (Vec<&Notice>, usize) {
        let mut shown: Vec<&Notice> = self.all.iter().rev().filter(|notice| !notice.is_listed).collect();
        let standing = shown.len();
        shown.sort_by_key(|notice| notice.level == Level::Warning);
        shown.truncate(MOST_SHOWN);
        shown.reverse();
        let waiting = standing - shown.len();
        (shown, waiting)
    }

    pub fn dismiss(&mut self, is_dismissed: impl Fn(&Notice) -> bool) {
        self.all.retain(|notice| !is_dismissed(notice));
    }

    pub fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        warnings.into_iter().for_each(|warning| self.add(Level::Warning, warning));
    }

    /// For warnings about the files and the setup. One file can bring dozens, none of them urgent.
    pub fn list(&mut self, warnings: impl IntoIterator<Item = String>) {
        warnings.into_iter().for_each(|warning| self.push(Level::Warning, warning, true));
    }

    pub fn listed(&self) -> impl Iterator<Item = &str> + Clone {
        self.all.iter().filter(|notice| notice.is_listed).map(|notice| notice.text.as_str())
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
