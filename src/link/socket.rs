//! A connection as a stream of bytes, whether it is plain TCP or a WebSocket.

use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use tungstenite::handshake::server::{ErrorResponse, Request, Response};
use tungstenite::http::StatusCode;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Message, WebSocket};

use super::address::is_welcome;
use crate::text::quoted;

/// The least and the most time between two looks at a silent connection.
const BRISK_POLL: Duration = Duration::from_millis(1);
const IDLE_POLL: Duration = Duration::from_millis(50);
/// A connection that has not begun by then only keeps a game out.
const GREETING: Duration = Duration::from_secs(20);
/// A message may hold many lines.
const LARGEST_MESSAGE: usize = 32 << 20;
const TLS_HELLO: u8 = 0x16;

/// A stream that waits for as long as the game likes, but not past the listener's end.
///
/// It never blocks. Winsock leaves a socket undefined once a read has timed out, and a shutdown need not wake a read.
struct Patient<'a> {
    stream: TcpStream,
    is_stopped: &'a AtomicBool,
    deadline: Option<Instant>,
}

impl Patient<'_> {
    fn wait(&mut self, mut read: impl FnMut(&mut TcpStream) -> io::Result<usize>) -> io::Result<usize> {
        let began = Instant::now();
        while !self.is_stopped.load(SeqCst) && self.deadline.is_none_or(|deadline| Instant::now() < deadline) {
            match read(&mut self.stream) {
                Err(error) if [ErrorKind::WouldBlock, ErrorKind::Interrupted].contains(&error.kind()) => {
                    std::thread::sleep((began.elapsed() / 8).clamp(BRISK_POLL, IDLE_POLL));
                }
                // A game that is killed resets its connections, and that is only the end of its run.
                result => return Ok(result.unwrap_or(0)),
            }
        }
        Ok(0)
    }
}

impl Read for Patient<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.wait(|stream| stream.read(bytes))
    }
}

impl Write for Patient<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A WebSocket's messages, each with a line's end after it.
struct Messages<'a> {
    socket: WebSocket<Patient<'a>>,
    unread: Cursor<Vec<u8>>,
}

impl Read for Messages<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        use tungstenite::error::{Error, ProtocolError};
        while self.unread.position() == self.unread.get_ref().len() as u64 {
            let mut lines = match self.socket.read() {
                Ok(message @ (Message::Text(_) | Message::Binary(_))) => Vec::from(message.into_data()),
                Ok(_) => continue,
                Err(Error::ConnectionClosed | Error::AlreadyClosed | Error::Io(_)) => return Ok(0),
                Err(Error::Protocol(ProtocolError::ResetWithoutClosingHandshake)) => return Ok(0),
                Err(Error::Capacity(_)) => {
                    return Err(io::Error::other(format!(
                        "a message is longer than the limit of {} MiB",
                        LARGEST_MESSAGE >> 20
                    )));
                }
                Err(error) => return Err(io::Error::other(error)),
            };
            lines.extend((lines.last() != Some(&b'\n')).then_some(b'\n'));
            self.unread = Cursor::new(lines);
        }
        self.unread.read(bytes)
    }
}

/// `None` if nothing was sent. The error says why the connection is refused.
pub(super) fn open<'a>(
    stream: TcpStream,
    origins: &[String],
    is_stopped: &'a AtomicBool,
) -> Result<Option<Box<dyn Read + Send + 'a>>, String> {
    stream.set_nonblocking(true).map_err(|error| error.to_string())?;
    let (mut stream, mut first) = (Patient { stream, is_stopped, deadline: Some(Instant::now() + GREETING) }, [0]);
    match (stream.wait(|stream| stream.peek(&mut first)), first) {
        (Ok(0) | Err(_), _) => Ok(None),
        (_, [TLS_HELLO]) => Err("it is encrypted; connect with ws://, not wss://".to_owned()),
        // A capture begins with a brace, and every HTTP method with a capital.
        (_, [b'A'..=b'Z']) => shake_hands(stream, origins).map(|messages| Some(Box::new(messages) as _)),
        _ => Ok(Some(Box::new(Patient { deadline: None, ..stream }))),
    }
}

fn shake_hands<'a>(stream: Patient<'a>, origins: &[String]) -> Result<Messages<'a>, String> {
    let mut stranger = None;
    let check = |request: &Request, response: Response| {
        let mut named =
            request.headers().get_all("origin").iter().map(|origin| String::from_utf8_lossy(origin.as_bytes()));
        stranger = named.find(|origin| !is_welcome(origin, origins)).map(|origin| origin.into_owned());
        let mut refusal = ErrorResponse::new(None);
        *refusal.status_mut() = StatusCode::FORBIDDEN;
        if stranger.is_none() { Ok(response) } else { Err(refusal) }
    };
    let config =
        WebSocketConfig::default().max_message_size(Some(LARGEST_MESSAGE)).max_frame_size(Some(LARGEST_MESSAGE));
    let socket = tungstenite::accept_hdr_with_config(stream, check, Some(config)).ok();
    let mut socket = socket.ok_or_else(|| match stranger {
        Some(origin) => format!(
            "its page is from {}, not from localhost; if it is yours, name it with --allow-origin",
            quoted(&origin)
        ),
        None => "it is neither a game's frames nor a WebSocket".to_owned(),
    })?;
    socket.get_mut().deadline = None;
    Ok(Messages { socket, unread: Cursor::default() })
}
