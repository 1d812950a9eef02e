//! The open take, with its playhead, baseline and undo: the one place where commands apply.

mod characters;
mod comparing;
mod curing;
mod disk;
mod driving;
mod edits;
pub(crate) mod examples;
mod findings;
mod games;
mod history;
mod link;
mod live;
mod loading;
mod machine;
mod notices;
mod others;
mod playhead;
mod saving;
mod take;
mod task;
#[cfg(test)]
mod tests;
mod time;
mod trial;

use std::path::PathBuf;

use disk::Disk;
pub(crate) use disk::{DISK_BUDGET, Folders};
pub(crate) use findings::Findings;
use history::History;
pub(crate) use link::{Link, Visit};
use live::Live;
pub(crate) use notices::{Level, Notices};
pub(crate) use others::{Beside, Companion, Compared, Others};
pub(crate) use playhead::{Mode, Playhead};
pub(crate) use take::{Replay, Take};
pub(crate) use task::{Task, Waker};
pub(crate) use trial::Trial;

use crate::analysis::search::Prescription;
use crate::error::Result;
use crate::open::{OpenLog, Opened, Sources};
use crate::origin::Origin;
use crate::session::task::Loading;
use crate::sim::Input;
use crate::trace::Trace;

pub(crate) struct Session {
    pub take: Take,
    /// The same input under the settings that were pinned.
    pub baseline: Option<Replay>,
    /// A log from the user's own game. It is the baseline while nothing is pinned, and outlasts the take.
    pub log: Option<OpenLog>,
    pub others: Others,
    /// The cure that was last tried against the baseline.
    pub trial: Option<Trial>,
    pub curing: Option<task::Curing>,
    /// What Cure all found, for as long as those are the settings.
    pub cured: Option<Prescription>,
    pub cure_aim: curing::Aim,
    pub playhead: Playhead,
    pub live: Live,
    pub link: Link,
    pub history: History,
    pub notices: Notices,
    pub loading: Option<Loading>,
    /// Files that other threads are making.
    pub saving: Vec<Task<Result<PathBuf>>>,
    pub disk: Disk,
    /// Changes whenever ticks that have run already come out differently.
    pub revision: u64,
    /// Changes whenever another take replaces this one.
    pub take_number: u64,
    /// Changes whenever a log is opened.
    pub log_number: u64,
    pub waker: Waker,
}

impl Session {
    pub fn new(sources: Sources, opened: Opened, folders: Folders, waker: Waker) -> Self {
        let mut session = Self {
            take: Take::new(opened.origin.clone(), Default::default()),
            baseline: None,
            trial: None,
            curing: None,
            cured: None,
            cure_aim: curing::Aim::default(),
            playhead: Playhead::default(),
            live: Live::default(),
            link: Link::default(),
            history: History::default(),
            log: None,
            others: Others::default(),
            notices: Notices::default(),
            loading: None,
            saving: Vec::new(),
            disk: Disk::new(folders),
            revision: 0,
            take_number: 0,
            log_number: 0,
            waker,
        };
        session.adopt(sources, opened);
        session.history = History::default();
        session.disk.start_journal(&mut session.notices);
        session
    }

    pub fn trace(&self) -> &Trace {
        &self.take.replay.trace
    }

    pub fn origin(&self) -> &Origin {
        &self.take.replay.origin
    }

    /// The log, unless pinned settings or an earlier run have taken its place as the baseline.
    pub fn shown_log(&self) -> Option<&OpenLog> {
        self.log.as_ref().filter(|_| self.baseline.is_none() && self.others.aligned().is_none())
    }

    /// The frames that the take is plotted against.
    pub fn baseline_trace(&self) -> Option<&Trace> {
        let earlier = self.others.aligned().map(|(_, shifted, _)| shifted);
        earlier.or(self.baseline.as_ref().map(|pinned| &pinned.trace)).or(self.log.as_ref().map(|log| &log.trace))
    }

    /// Lets `seconds` of wall time pass, and takes in what other threads have finished.
    pub fn advance(&mut self, seconds: f64) {
        self.finish_loading();
        self.finish_saving();
        self.finish_curing();
        self.follow_games();
        self.move_playhead(seconds);
        self.disk.keep_up_with(&self.take, self.revision, &mut self.notices);
        let is_driven_on = self.take.is_driven() && self.playhead.mode == Mode::Live;
        let (time, growing) = (self.playhead.time, is_driven_on || self.origin().is_being_sent());
        let waker = self.waker.clone();
        let (replays, _) = self.replays();
        replays.for_each(|replay| replay.analyse(time, growing, &waker));
        self.open_others();
        self.keep_up_the_comparison();
        self.keep_up_the_characters();
    }

    /// The take's replay and the replays that it is held against, with the input that they share.
    fn replays(&mut self) -> (impl Iterator<Item = &mut Replay>, &Input) {
        let unchanged = self.trial.as_mut().and_then(|trial| trial.unchanged.as_mut());
        ([Some(&mut self.take.replay), self.baseline.as_mut(), unchanged].into_iter().flatten(), &self.take.input)
    }

    /// Whether any work on another thread is still to come in.
    #[cfg(any(test, feature = "bench"))]
    pub fn is_busy(&self) -> bool {
        let unchanged = self.trial.as_ref().and_then(|trial| trial.unchanged.as_ref());
        let replays = [Some(&self.take.replay), self.baseline.as_ref(), unchanged];
        self.loading.is_some()
            || !self.saving.is_empty()
            || self.others.is_busy()
            || self.curing.is_some()
            || replays.into_iter().flatten().any(|replay| replay.findings.is_busy())
    }
}
