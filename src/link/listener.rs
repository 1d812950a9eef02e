//! Taking connections, each on a thread of its own, and telling of them.

use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, OnceLock, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};

use super::{Spool, connection};
use crate::error::{Error, Result};
use crate::game::Feed;

const MOST_CONNECTIONS: usize = 16;
const POLL: Duration = Duration::from_millis(10);
/// The bytes of frames that all of a link's takes may hold. An hour of sixty joints at 60 Hz is 400 MB.
pub(crate) const MEMORY_BUDGET: usize = 2 << 30;

/// Where frames go.
#[derive(Clone, Debug)]
pub(crate) enum Keeping {
    /// In memory, up to so many bytes in all, and each connection's in a new file of this folder too.
    All { budget: usize, folder: Option<PathBuf> },
    /// Only the first connection's, and only in this file.
    First(PathBuf),
}

#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub address: SocketAddr,
    /// The web pages that may connect, besides those on localhost.
    pub origins: Vec<String>,
}

/// One connection's character.
#[derive(Debug)]
pub(crate) struct Guest {
    /// Its place among the characters that have come, from 1.
    pub number: usize,
    pub(super) spool: Mutex<Option<Spool>>,
    /// The size of its frames in memory.
    pub(super) bytes: AtomicUsize,
    /// Whether it has frames that are on disk alone.
    pub(super) has_overflowed: AtomicBool,
}

#[derive(Debug)]
pub(crate) enum News {
    /// A connection has sent its first frame.
    Joined(Arc<Guest>, Arc<Feed>),
    /// A connection has ended that sent lines. The guest is there if one of them was a frame.
    Left(Option<Arc<Guest>>, Option<Error>),
    Warning(String),
}

/// What the threads share.
pub(super) struct Shared {
    pub origins: Vec<String>,
    pub keeping: Keeping,
    pub is_stopped: AtomicBool,
    pub arrivals: AtomicUsize,
    /// Each with its feed, whose frames count against the budget for as long as someone holds it.
    guests: Mutex<Vec<(Arc<Guest>, Weak<Feed>)>>,
    news: SyncSender<News>,
    wake: OnceLock<Arc<dyn Fn() + Send + Sync>>,
}

/// Dropping it ends every connection.
pub(crate) struct Listener {
    pub address: SocketAddr,
    pub news: Receiver<News>,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Guest {
    pub(super) fn spool(&self) -> MutexGuard<'_, Option<Spool>> {
        self.spool.lock()
    }

    /// The file that has all its frames.
    pub fn path(&self) -> Option<PathBuf> {
        self.spool().as_ref().map(|spool| spool.path.clone())
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(SeqCst)
    }

    pub fn has_overflowed(&self) -> bool {
        self.has_overflowed.load(SeqCst)
    }
}

impl Shared {
    /// Warnings that nobody is reading are dropped, so that a flood of bad connections fills no memory.
    pub fn tell(&self, news: News) {
        let _ = match news {
            News::Joined(..) | News::Left(Some(_), _) => self.news.send(news).is_ok(),
            _ => self.news.try_send(news).is_ok(),
        };
        self.wake();
    }

    pub fn wake(&self) {
        self.wake.get().inspect(|wake| wake());
    }

    pub fn admit(&self, guest: &Arc<Guest>, feed: &Arc<Feed>) {
        self.guests.lock().push((guest.clone(), Arc::downgrade(feed)));
    }

    pub fn bytes_held(&self) -> usize {
        let mut guests = self.guests.lock();
        guests.retain(|(_, feed)| feed.strong_count() > 0);
        guests.iter().map(|(guest, _)| guest.bytes()).sum()
    }
}

impl Listener {
    pub fn start(options: Options, keeping: Keeping) -> Result<Self> {
        let bind = || {
            let socket = TcpListener::bind(options.address)?;
            socket.set_nonblocking(true)?;
            Ok((socket.local_addr()?, socket))
        };
        let (address, socket) = bind().map_err(|error: std::io::Error| {
            let is_taken = error.kind() == std::io::ErrorKind::AddrInUse;
            let cause = if is_taken {
                "another program, perhaps another fadescope, has that port".to_owned()
            } else {
                error.to_string()
            };
            Error::new(format!("cannot listen on {}: {cause}", options.address))
        })?;
        let ((sender, news), (is_stopped, arrivals, guests, wake)) = (sync_channel(1024), Default::default());
        let shared =
            Arc::new(Shared { origins: options.origins, keeping, is_stopped, arrivals, guests, news: sender, wake });
        let for_the_thread = shared.clone();
        Ok(Self { address, news, shared, thread: Some(thread::spawn(move || accept(&socket, &for_the_thread))) })
    }

    /// `wake` is called from other threads, when there is news or a new frame.
    pub fn wake_with(&self, wake: Arc<dyn Fn() + Send + Sync>) {
        let _ = self.shared.wake.set(wake);
    }

    /// What to say of an address that other machines can reach.
    pub fn warning(&self) -> Option<String> {
        (!self.address.ip().is_loopback())
            .then(|| format!("anyone who can reach {} can send frames here, with no password", self.address))
    }

    /// Ends every connection. Their last news follows.
    pub fn stop(&self) {
        self.shared.is_stopped.store(true, SeqCst);
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.stop();
        // A thread that waits to tell its news would never end.
        self.news = sync_channel(0).1;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// A connection that has a thread.
struct Seat {
    stream: TcpStream,
    has_sent_a_frame: AtomicBool,
}

fn accept(socket: &TcpListener, shared: &Shared) {
    // The oldest first. A thread holds its seat for as long as it runs.
    let mut seats: Vec<Weak<Seat>> = Vec::new();
    thread::scope(|scope| {
        while !shared.is_stopped.load(SeqCst) {
            let Ok((stream, peer)) = socket.accept() else {
                thread::sleep(POLL);
                continue;
            };
            match free_a_seat(&mut seats).and_then(|()| stream.try_clone().map_err(|error| error.to_string())) {
                Ok(handle) => {
                    let seat = Arc::new(Seat { stream: handle, has_sent_a_frame: false.into() });
                    seats.push(Arc::downgrade(&seat));
                    scope.spawn(move || {
                        connection::serve(stream, peer, shared, &|| seat.has_sent_a_frame.store(true, SeqCst));
                    });
                }
                Err(cause) => shared.tell(News::Warning(format!("Refused a connection from {}: {cause}", peer.ip()))),
            }
        }
    });
}

/// With every seat taken, the oldest connection that has sent no frame gives way, so that none keeps a game out.
fn free_a_seat(seats: &mut Vec<Weak<Seat>>) -> Result<(), String> {
    seats.retain(|seat| seat.strong_count() > 0);
    if seats.len() < MOST_CONNECTIONS {
        return Ok(());
    }
    let silent = seats.iter().position(|seat| seat.upgrade().is_none_or(|seat| !seat.has_sent_a_frame.load(SeqCst)));
    let silent = silent.ok_or_else(|| format!("{MOST_CONNECTIONS} games are connected, and that is the limit"))?;
    seats.remove(silent).upgrade().inspect(|seat| drop(seat.stream.shutdown(Shutdown::Both)));
    Ok(())
}
