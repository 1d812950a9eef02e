//! Where to listen, and which web pages may connect.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

pub(crate) const DEFAULT_PORT: u16 = 7420;

/// `PORT`, which is on loopback, or `ADDRESS:PORT`.
pub(crate) fn parse_address(text: &str) -> Result<SocketAddr, String> {
    let port = text
        .strip_prefix("localhost:")
        .unwrap_or(text)
        .parse()
        .map(|port| SocketAddr::new(Ipv4Addr::LOCALHOST.into(), port));
    port.or_else(|_| text.parse()).map_err(|_| {
        format!("expected a port from 0 to 65535, such as {DEFAULT_PORT}, or an address with one, such as 0.0.0.0:{DEFAULT_PORT}; files go before --listen")
    })
}

/// Whether a page from `origin`, such as `http://localhost:5173`, may connect.
pub(super) fn is_welcome(origin: &str, allowed: &[String]) -> bool {
    let origin = origin.to_ascii_lowercase();
    let place = origin.split_once("://").map_or("", |(_, place)| place);
    let host = place.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(place, |(host, _)| host);
    let is_loopback = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
    let is_named = |name: &String| {
        [&origin, place].iter().any(|form| !form.is_empty() && name.trim_end_matches('/').eq_ignore_ascii_case(form))
    };
    is_loopback || host == "localhost" || allowed.iter().any(is_named)
}
