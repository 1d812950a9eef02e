//! One connection, from its first byte to its last.

use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use super::listener::{Guest, Keeping, News, Shared};
use super::{Spool, socket};
use crate::error::{Error, Result};
use crate::formats::capture::{Header, Intake, Line, Lines, without_model};
use crate::game::{Feed, Report};

/// About what a frame takes beside its pose, and what each of its numbers and events does.
const FRAME_BYTES: usize = 112;
const NUMBER_BYTES: usize = 8;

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
    let (intake, trace) = Intake::new(&header);
    let feed = Feed::open(header.about.clone(), "Game", trace);
    let visit = visit.insert(Visit { header_line: without_model(&first.text), intake, feed, guest: None });
    while let Some(line) = lines.next()? {
        if let Err(error) =
            header.frame(&line.text).inspect(|_| on_frame()).and_then(|report| visit.take(&report, &line, shared))
        {
            let warning = line.half_written().filter(|_| matches!(lines.next(), Ok(None)));
            let warning = warning.ok_or_else(|| error.at_line(line.number))?;
            shared.tell(News::Warning(format!("{}: {warning}", visit.feed.name)));
        }
    }
    Ok(())
}

struct Visit {
    header_line: Vec<u8>,
    intake: Intake,
    feed: Arc<Feed>,
    /// There from the first frame on.
    guest: Option<Arc<Guest>>,
}

impl Visit {
    fn take(&mut self, report: &Report, line: &Line, shared: &Shared) -> Result<()> {
        let is_kept = match (&shared.keeping, &self.guest) {
            (Keeping::First(_), _) => false,
            (Keeping::All { .. }, None) => true,
            (Keeping::All { budget, .. }, Some(guest)) => self.has_room(guest, *budget, shared)?,
        };
        self.intake.take(report, is_kept.then(|| self.feed.trace()).as_deref_mut())?;
        let guest = match self.guest.clone() {
            Some(guest) => guest,
            None => self.join(shared)?,
        };
        if is_kept {
            let clips: usize =
                report.layers.iter().flatten().map(|layer| layer.clips.as_ref().map_or(0, Vec::len)).sum();
            let numbers = self.feed.trace().legend.params.len() + 3 * (clips + report.events.len());
            let pose = report.pose.as_ref().map_or(0, |pose| pose.len() * size_of::<f32>());
            guest.bytes.fetch_add(FRAME_BYTES + numbers * NUMBER_BYTES + pose, SeqCst);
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
        let begin = |spool: Result<Spool>| spool.and_then(|mut spool| spool.add(&self.header_line).map(|()| spool));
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
