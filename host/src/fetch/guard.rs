//! Keeps the URLs of strangers away from this machine and its network.

use std::{
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
};

use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use serde::Deserialize;
use url::{Host, Url};

use super::denied;
use crate::error::Result;

/// A host name, all names under a domain (`*.example.com`), an address or a range.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) enum AllowedHost {
    Name(String),
    /// With its leading dot.
    Suffix(String),
    Range(IpNet),
}

impl TryFrom<String> for AllowedHost {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        if let Ok(range) = typed.parse().or_else(|_| typed.parse::<IpAddr>().map(IpNet::from)) {
            return Ok(Self::Range(range));
        }
        let domain = typed.strip_prefix("*.");
        match (Host::parse(domain.unwrap_or(&typed).trim_end_matches('.')), domain) {
            (Ok(Host::Domain(name)), None) if !name.contains('*') => Ok(Self::Name(name)),
            (Ok(Host::Domain(name)), Some(_)) => Ok(Self::Suffix(format!(".{name}"))),
            (Ok(Host::Ipv6(address)), None) => Ok(Self::Range(IpAddr::V6(address).into())),
            _ => Err(format!(
                "`{typed}` is not a host name, an address or a range such as `10.0.0.0/8`; \
                 leave out the scheme, port and path"
            )),
        }
    }
}

/// A resolver that gives out only addresses that it has checked. The client connects to those
/// very addresses, so a name cannot resolve to one thing for the check and another for the request.
#[derive(Clone)]
pub(super) struct Guard {
    exceptions: Arc<[AllowedHost]>,
    resolver: Arc<dyn Resolve>,
}

impl Guard {
    pub fn new(exceptions: &[AllowedHost], resolver: impl Resolve + 'static) -> Self {
        Self { exceptions: exceptions.into(), resolver: Arc::new(resolver) }
    }

    /// Checks a URL whose host is an address, which no resolver gets to see.
    pub fn check_literal(&self, url: &Url) -> Result<()> {
        let address = match url.host() {
            Some(Host::Ipv4(address)) => IpAddr::V4(address),
            Some(Host::Ipv6(address)) => IpAddr::V6(address),
            _ => return Ok(()),
        };
        self.check(&address.to_string(), address)
    }

    fn check(&self, host: &str, address: IpAddr) -> Result<()> {
        let name = host.trim_end_matches('.');
        let is_exempt = self.exceptions.iter().any(|exception| match exception {
            AllowedHost::Name(allowed) => name == allowed,
            AllowedHost::Suffix(suffix) => name.ends_with(suffix),
            AllowedHost::Range(range) => range.contains(&address.to_canonical()),
        });
        match restriction(address) {
            Some(what) if !is_exempt => {
                Err(denied(format!("{host} is {what}, and is not in `fetch.allowed_hosts`"))
                    .with_hint(format!("if you trust it, add \"{name}\" to `fetch.allowed_hosts`")))
            }
            _ => Ok(()),
        }
    }
}

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let (guard, host) = (self.clone(), name.as_str().to_owned());
        Box::pin(async move {
            let addresses: Vec<SocketAddr> = guard.resolver.resolve(name).await?.collect();
            addresses.iter().try_for_each(|address| guard.check(&host, address.ip()))?;
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

/// The operating system's resolver.
pub(super) struct SystemResolver;

impl Resolve for SystemResolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            Ok(Box::new(tokio::net::lookup_host((name.as_str().to_owned(), 0)).await?) as Addrs)
        })
    }
}

/// What an address is, unless it is a public one.
fn restriction(address: IpAddr) -> Option<&'static str> {
    match address {
        IpAddr::V4(address) => restriction_v4(address),
        IpAddr::V6(address) => restriction_v6(address),
    }
}

fn restriction_v4(address: Ipv4Addr) -> Option<&'static str> {
    match address.octets() {
        [127, ..] => Some("a loopback address"),
        [10, ..] | [172, 16..=31, ..] | [192, 168, ..] => Some("a private address"),
        [169, 254, ..] => Some("a link-local address"),
        [100, 64..=127, ..] => Some("a carrier NAT address"),
        // Looks public, but on Azure it is the machine's own host.
        [168, 63, 129, 16] => Some("a cloud platform's internal address"),
        [0 | 224.., ..]
        | [192, 0, 0 | 2, _]
        | [192, 88, 99, _]
        | [198, 18 | 19, ..]
        | [198, 51, 100, _]
        | [203, 0, 113, _] => Some("a reserved address"),
        _ => None,
    }
}

fn restriction_v6(address: Ipv6Addr) -> Option<&'static str> {
    match address.segments() {
        // IPv4 inside IPv6: mapped, NAT64 and 6to4.
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => {
            restriction_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)))
        }
        [0, 0, 0, 0, 0, 0, 0, 1] => Some("a loopback address"),
        [0xfc00..=0xfdff, ..] => Some("a private address"),
        [0xfe80..=0xfebf, ..] => Some("a link-local address"),
        // All but global unicast; and in that, Teredo and other protocols, and documentation.
        [..=0x1fff | 0x4000.., ..] | [0x2001, ..0x200 | 0xdb8, ..] | [0x3fff, ..0x1000, ..] => {
            Some("a reserved address")
        }
        _ => None,
    }
}
