//! One connection, from its first byte to its last.

use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use super::listener::{Guest, Keeping, News, Shared};
use super::{Spool, socket};
use crate::error::{Error, Result};
use crate::formats::capture::{Entry, Header, Intake, Line, Lines, without_model};
use crate::game::{Feed, Report};

/// About what a frame takes beside its pose, and what each of its numbers and events does.
const FRAME_BYTES: usize = 112;
const NUMBER_BYTES: usize = 8;
const LONGEST_OPENING: usize = 256 << 20;

pub(super) fn serve(stream: TcpStream, peer: SocketAddr, shared: &Shared, on_frame: &dyn Fn()) {
    let mut lines = match socket::open(stream, &shared.origins, &shared.is_stopped) {
        Ok(Some(bytes)) => Lines::new(bytes),
        Ok(None) => return,
        Err(cause) => return shared.tell(News::Warning(format!("Refused a connection from {}: {cause}", peer.ip()))),
    };
    let mut visit = None;
    let outcome = read(&mut lines, shared, &mut visit, on_frame);
    drop(lines);
    let name = visit.as_ref().map_or(format!("the connection from {}", peer.ip()), |visit| visit.feed.name.clone());
    let failure = outcome.err().map(|error| error.in_file(Path::new(&name)));
    visit.iter().for_each(|visit| visit.feed.close());
    shared.tell(News::Left(visit.and_then(|visit| visit.guest), failure));
}

fn read(lines: &mut Lines, shared: &Shared, visit: &mut Option<Visit>, on_frame: &dyn Fn()) -> Result<()> {
    let Some(first) = lines.next()? else { return Ok(()) };
    let header = Header::parse(&first.text).map_err(|error| error.at_line(first.number))?;
    let (intake, opening) = (Intake::new(&header, "Game"), without_model(&first.text));
    let visit = visit.insert(Visit { opening, feed: intake.feed.clone(), intake, guest: None, asset_bytes: 0 });
    while let Some(line) = lines.next()? {
        if let Err(error) =
            header.entry(&line.text).inspect(|_| on_frame()).and_then(|entry| visit.take(&header, entry, &line, shared))
        {
            let warning = line.half_written().filter(|_| matches!(lines.next(), Ok(None)));
            let warning = warning.ok_or_else(|| error.at_line(line.number))?;
            shared.tell(News::Warning(format!("{}: {warning}", visit.feed.name)));
        }
    }
    Ok(())
}

struct Visit {
    /// The header and any other lines before the first frame, which wait for the spool.
    opening: Vec<u8>,
    intake: Intake,
    feed: Arc<Feed>,
    /// There from the first frame on.
    guest: Option<Arc<Guest>>,
    /// What the guest has been charged for its clips and meshes.
    asset_bytes: usize,
}

impl Visit {
    fn take(&mut self, header: &Header, entry: Entry, line: &Line, shared: &Shared) -> Result<()> {
        let is_kept = match (&shared.keeping, &self.guest) {
            (Keeping::First(_), _) => false,
            (Keeping::All { .. }, None) => true,
            (Keeping::All { budget, .. }, Some(guest)) => self.has_room(guest, *budget, shared)?,
        };
        let frame_bytes = if let Entry::Frame(report) = &entry { Some(self.size_of(report)) } else { None };
        self.intake.take(header, entry, is_kept)?;
        let guest = match self.guest.clone() {
            Some(guest) => guest,
            None if frame_bytes.is_none() => return self.hold_back(line),
            None => self.join(shared)?,
        };
        if is_kept {
            let charged = self.asset_bytes;
            self.asset_bytes = self.intake.asset_bytes().max(charged);
            guest.bytes.fetch_add(frame_bytes.unwrap_or(0) + self.asset_bytes - charged, SeqCst);
            shared.wake();
        }
        let written = guest.spool().as_mut().map_or(Ok(()), |spool| spool.add(&line.text));
        match written {
            Err(error) if is_kept => {
                guest.spool().take();
                shared.tell(News::Warning(format!("{error}. This take will not survive a crash.")));
                Ok(())
            }
            written => written,
        }
    }

    /// About what a frame takes in a trace.
    fn size_of(&self, report: &Report) -> usize {
        let clips = report.layers.iter().flatten().flat_map(|layer| layer.clips.iter().flatten());
        let slots: usize = clips.map(|clip| 1 + clip.leaves.len()).sum();
        let numbers =
            self.feed.trace().legend.params.len().max(report.params.len()) + 3 * (slots + report.events.len());
        FRAME_BYTES + numbers * NUMBER_BYTES + report.pose.as_ref().map_or(0, |pose| pose.len() * size_of::<f32>())
    }

    fn hold_back(&mut self, line: &Line) -> Result<()> {
        self.opening.push(b'\n');
        self.opening.extend(&line.text);
        let too_much = || Error::new(format!("over {} MiB came before the first frame", LONGEST_OPENING >> 20));
        (self.opening.len() <= LONGEST_OPENING).then_some(()).ok_or_else(too_much)
    }

    /// Past the budget, frames go on to disk alone. With no disk either, the connection ends.
    fn has_room(&self, guest: &Guest, budget: usize, shared: &Shared) -> Result<bool> {
        if !guest.has_overflowed() && shared.bytes_held() >= budget {
            let full = format!("the takes in memory have reached their budget of {} MiB", budget >> 20);
            let path = guest.path().ok_or_else(|| Error::new(&full))?;
            guest.has_overflowed.store(true, SeqCst);
            let warning =
                format!("{}: {full}, so no more is shown. The whole run goes on to {}", self.feed.name, path.display());
            shared.tell(News::Warning(warning));
        }
        Ok(!guest.has_overflowed())
    }

    fn join(&mut self, shared: &Shared) -> Result<Arc<Guest>> {
        let number = shared.arrivals.fetch_add(1, SeqCst) + 1;
        let opening = std::mem::take(&mut self.opening);
        let begin = |spool: Result<Spool>| spool.and_then(|mut spool| spool.add(&opening).map(|()| spool));
        let spool = match &shared.keeping {
            Keeping::First(path) if number == 1 => Some(begin(Spool::at(path))?),
            Keeping::All { folder: Some(folder), .. } => begin(Spool::in_folder(folder))
                .inspect_err(|error| {
                    shared.tell(News::Warning(format!("{error}. This take will not survive a crash.")))
                })
                .ok(),
            _ => None,
        };
        let guest = Arc::new(Guest { number, spool: spool.into(), bytes: 0.into(), has_overflowed: false.into() });
        shared.admit(&guest, &self.feed);
        shared.tell(News::Joined(guest.clone(), self.feed.clone()));
        Ok(self.guest.insert(guest).clone())
    }
}
