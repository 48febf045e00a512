//! Who may talk to a port of this program. Any web page can make a browser send requests to it.

use std::net::IpAddr;

use axum::http::{
    HeaderMap,
    header::{HOST, ORIGIN},
    uri::Authority,
};
use medialens::{Error, ErrorKind, Result};
use subtle::ConstantTimeEq;

/// Whether `given` is the token. The time taken tells neither how much was right nor how long it is.
pub fn is_token(token: &str, given: &str) -> bool {
    let [token, given] = [token, given].map(|text| blake3::hash(text.as_bytes()));
    token.as_bytes().ct_eq(given.as_bytes()).into()
}

/// Refuses, as `denied`, a request that another site's page has made.
///
/// `Host` must be an IP address, `localhost` or one of `hosts`, since a stranger can point any other
/// name here. `Origin`, if there is one, must be that same host and port, or one of `origins`.
pub fn check_site(headers: &HeaderMap, hosts: &[String], origins: &[String]) -> Result<()> {
    let denied = |why| Err(Error::new(ErrorKind::Denied, why));
    let host = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let Some(host) = host.filter(|host| is_ours(host.host(), hosts)) else {
        return denied("the Host header is not a name of this server");
    };
    let is_welcome = |origin: &str| {
        let site = origin.strip_prefix("http://").or_else(|| origin.strip_prefix("https://"));
        site.is_some_and(|site| host == site) || is_among(origin, origins)
    };
    match headers.get_all(ORIGIN).iter().all(|origin| origin.to_str().is_ok_and(is_welcome)) {
        true => Ok(()),
        false => denied("the Origin header names a site that may not use this server"),
    }
}

fn is_ours(name: &str, hosts: &[String]) -> bool {
    name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        || name.eq_ignore_ascii_case("localhost")
        || is_among(name, hosts)
}

fn is_among(name: &str, names: &[String]) -> bool {
    names.iter().any(|other| other.eq_ignore_ascii_case(name))
}
