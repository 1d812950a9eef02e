use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::Index;
use tungstenite::Message;
use tungstenite::client::IntoClientRequest;

use super::address::is_welcome;
use super::{Guest, Keeping, Listener, News, Options, parse_address, spool_orphans};
use crate::game::Feed;
use crate::testing::{TestGame, seeded};

fn listener(budget: usize, folder: Option<&Path>) -> Listener {
    let options = Options { address: parse_address("0").unwrap(), origins: vec!["https://game.example/".to_owned()] };
    Listener::start(options, Keeping::All { budget, folder: folder.map(Path::to_owned) }).unwrap()
}

impl Listener {
    fn next(&self) -> News {
        self.news.recv_timeout(Duration::from_secs(120)).unwrap()
    }

    /// The listener may hang up at any point.
    fn send(&self, bytes: &[u8]) -> TcpStream {
        let mut stream = TcpStream::connect(self.address).unwrap();
        let _ = stream.write_all(bytes);
        stream
    }

    #[track_caller]
    fn joined(&self) -> (Arc<Guest>, Arc<Feed>) {
        match self.next() {
            News::Joined(guest, feed) => (guest, feed),
            other => panic!("{other:?}"),
        }
    }

    /// The text of a warning, or of what ended a connection.
    fn said(&self) -> String {
        match self.next() {
            News::Warning(text) => text,
            News::Left(_, failure) => failure.map_or("left".to_owned(), |error| error.to_string()),
            News::Joined(..) => "joined".to_owned(),
        }
    }
}

#[test]
fn lines_may_be_split_anywhere_and_are_kept_on_disk_without_the_model() {
    let folder = tempfile::tempdir().unwrap();
    let (listener, mut game) = (listener(usize::MAX, Some(folder.path())), TestGame::walking(60.0));
    let plain = game.text();
    game.lines[0]["model"] = "secret.glb".into();
    let mut stream = listener.send(b"");
    stream.set_nodelay(true).unwrap();
    game.text().as_bytes().chunks(37).for_each(|piece| stream.write_all(piece).unwrap());
    stream.shutdown(Shutdown::Write).unwrap();
    let (guest, feed) = listener.joined();
    assert_eq!((listener.said().as_str(), feed.trace().len(), feed.is_open()), ("left", 30, false));
    assert_eq!(stream.read(&mut [0]).unwrap(), 0, "nothing is sent back");
    assert_eq!(std::fs::read_to_string(guest.path().unwrap()).unwrap(), plain);
    assert!(spool_orphans(folder.path()).is_empty());
    drop((listener, guest));
    let orphan = spool_orphans(folder.path()).pop().unwrap();
    assert!(orphan.character == "Hero" && (orphan.seconds - 0.48).abs() < 0.02);
}

#[test]
fn a_game_that_pauses_in_the_middle_of_a_line_stays_one_take() {
    let (listener, text) = (listener(usize::MAX, None), TestGame::walking(60.0).text());
    let (before, after) = text.split_at(text.len() / 2 + 3);
    let mut stream = listener.send(before.as_bytes());
    let feed = listener.joined().1;
    assert!(listener.news.recv_timeout(Duration::from_millis(300)).is_err());
    stream.write_all(after.as_bytes()).unwrap();
    drop(stream);
    assert_eq!((listener.said().as_str(), feed.trace().len()), ("left", 30));
}

#[test]
fn a_websocket_takes_text_or_bytes_with_any_number_of_lines() {
    let (listener, lines) = (listener(usize::MAX, None), TestGame::walking(60.0).lines);
    let (mut socket, _) = tungstenite::client(format!("ws://{}", listener.address), listener.send(b"")).unwrap();
    socket.send(Message::text(lines[0].to_string())).unwrap();
    socket.send(Message::Ping("there?".into())).unwrap();
    socket.send(Message::text(format!("{}\n{}", lines[1], lines[2]))).unwrap();
    socket.send(Message::binary(format!("{}\n", lines[3]))).unwrap();
    assert!(socket.read().unwrap().is_pong());
    socket.close(None).unwrap();
    let feed = listener.joined().1;
    assert_eq!((listener.said().as_str(), feed.trace().len()), ("left", 3));
}

#[test]
fn only_local_or_named_pages_may_connect() {
    let named = ["https://game.example/".to_owned()];
    for origin in ["http://localhost:5173", "http://127.0.0.1", "http://[::1]:80", "https://Game.Example"] {
        assert!(is_welcome(origin, &named), "{origin}");
    }
    for origin in [
        "null",
        "",
        "http://localhost.example",
        "http://127.0.0.1.example",
        "http://game.example",
        "http://localhost:1@x.example",
    ] {
        assert!(!is_welcome(origin, &named), "{origin}");
    }
    let listener = listener(usize::MAX, None);
    let mut request = format!("ws://{}", listener.address).into_client_request().unwrap();
    request.headers_mut().insert("origin", "https://other.example".parse().unwrap());
    assert!(tungstenite::client(request, listener.send(b"")).is_err());
    assert!(listener.said().contains("--allow-origin"));
    for method in ["GET", "POST"] {
        let mut answer = Vec::new();
        let _ = listener.send(format!("{method} / HTTP/1.1\r\nHost: x\r\n\r\n").as_bytes()).read_to_end(&mut answer);
        assert!(answer.is_empty() && listener.said().contains("neither a game's frames nor a WebSocket"));
    }
}

#[test]
fn sixteen_connect_at_once_and_the_next_is_refused() {
    let (listener, text) = (listener(usize::MAX, None), TestGame::walking(60.0).text());
    let streams: Vec<_> = (0..16).map(|_| listener.send(text.as_bytes())).collect();
    let feeds: Vec<_> = streams.iter().map(|_| listener.joined().1).collect();
    let _refused = listener.send(text.as_bytes());
    assert!(listener.said().contains("16 games are connected"));
    drop(streams);
    assert!(feeds.iter().all(|_| listener.said() == "left") && feeds.iter().all(|feed| feed.trace().len() == 30));
}

#[test]
fn a_bad_or_endless_line_ends_its_connection_and_keeps_the_frames_before() {
    let (listener, text) = (listener(usize::MAX, None), TestGame::walking(60.0).text());
    for (line, message) in
        [("{\"time\":NaN}\n".to_owned(), "Hero: line 32, `time`: `NaN`"), ("[".repeat(5 << 20), "4 MiB")]
    {
        let _open = listener.send(format!("{text}{line}").as_bytes());
        let feed = listener.joined().1;
        assert!(listener.said().contains(message) && feed.trace().len() == 30);
    }
}

#[test]
fn past_the_budget_a_take_goes_on_to_disk() {
    let folder = tempfile::tempdir().unwrap();
    let (listener, text) = (listener(1000, Some(folder.path())), TestGame::walking(60.0).text());
    listener.send(text.as_bytes());
    let (guest, feed) = listener.joined();
    assert!(listener.said().contains(&format!("goes on to {}", guest.path().unwrap().display())));
    assert_eq!(listener.said(), "left");
    assert!(feed.trace().len() < 10 && std::fs::read_to_string(guest.path().unwrap()).unwrap() == text);
}

#[test]
fn no_damage_to_the_traffic_stops_the_listener() {
    let (listener, text) = (listener(usize::MAX, None), TestGame::walking(10.0).text());
    let greeting = "GET / HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n\
        Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";
    let frame = [&[0x81, 0xfe][..], &(text.len() as u16).to_be_bytes(), &[0; 4], text.as_bytes()].concat();
    proptest!(seeded(100), |(is_plain: bool, changes in prop::collection::vec(any::<(Index, u8)>(), 1..4), cut: Index)| {
        let mut parts = if is_plain { [Vec::new(), text.clone().into_bytes()] } else { [greeting.into(), frame.clone()] };
        // A frame's own header is a few bytes of many, and the likeliest to go wrong.
        changes.iter().for_each(|(at, byte)| *at.get_mut(if byte % 3 == 0 { &mut parts[1][..8] } else { &mut parts[1][..] }) = *byte);
        let mut stream = listener.send(&parts[0]);
        prop_assert!(is_plain || stream.read(&mut [0; 1024]).unwrap() > 0);
        let _ = stream.write_all(&parts[1][..=cut.index(parts[1].len())]).and(stream.shutdown(Shutdown::Write));
        let _ = stream.read_to_end(&mut Vec::new());
    });
    listener.send(text.replace("Hero", "Last").as_bytes());
    while !matches!(listener.next(), News::Joined(_, feed) if feed.name == "Last") {}
}

#[test]
fn silent_connections_keep_no_game_out() {
    let (listener, text) = (listener(usize::MAX, None), TestGame::walking(60.0).text());
    let header = text.split_inclusive('\n').next().unwrap();
    let _silent: Vec<TcpStream> =
        ["", "{", header].iter().cycle().take(40).map(|start| listener.send(start.as_bytes())).collect();
    let _game = listener.send(text.as_bytes());
    assert!((0..100).any(|_| matches!(listener.next(), News::Joined(..))));
}
