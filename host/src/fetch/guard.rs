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

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// Gives every name the same addresses.
    pub struct Fixed(pub &'static [&'static str]);

    impl Resolve for Fixed {
        fn resolve(&self, _: Name) -> Resolving {
            let addresses =
                self.0.iter().map(|address| SocketAddr::new(address.parse().unwrap(), 0));
            Box::pin(async { Ok(Box::new(addresses) as Addrs) })
        }
    }

    fn guard(exceptions: &[&str], addresses: &'static [&str]) -> Guard {
        let exceptions: Vec<_> =
            exceptions.iter().map(|&host| host.to_owned().try_into().unwrap()).collect();
        Guard::new(&exceptions, Fixed(addresses))
    }

    #[test]
    fn only_public_addresses_are_unrestricted() {
        let public = "1.1.1.1 100.63.255.255 100.128.0.0 172.15.0.1 172.32.0.1 223.255.255.255 \
                      2606:4700::1 2001:4860::1 ::ffff:1.1.1.1 64:ff9b::101:101 2002:101:101::";
        let restricted = "0.0.0.0 10.0.0.1 100.64.0.0 100.127.255.255 127.9.9.9 169.254.169.254 \
                          172.16.0.0 172.31.255.255 192.0.0.192 192.168.0.1 198.19.0.1 224.0.0.1 \
                          255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:127.0.0.1 ::ffff:0:a00:1 \
                          64:ff9b::a9fe:a9fe 64:ff9b:1::1 2002:c0a8:1:: 2001::1 2001:db8::1 \
                          fd00:ec2::254 fe80::1 fec0::1 ff02::1";
        for (addresses, is_public) in [(public, true), (restricted, false)] {
            for address in addresses.split(' ') {
                assert_eq!(restriction(address.parse().unwrap()).is_none(), is_public, "{address}");
            }
        }
    }

    #[test]
    fn no_spelling_hides_an_address() {
        for host in
            ["2130706433", "0x7f.1", "0177.0.0.1", "127.1.", "[::ffff:7f00:1]", "e.com@127.0.0.1"]
        {
            let url = Url::parse(&format!("http://{host}/")).unwrap();
            assert!(guard(&[], &[]).check_literal(&url).is_err(), "{host}");
            assert!(guard(&["127.0.0.0/8"], &[]).check_literal(&url).is_ok(), "{host}");
        }
    }

    #[tokio::test]
    async fn every_address_of_a_name_is_checked() {
        let passes = async |guard: Guard| guard.resolve("a.lan.".parse().unwrap()).await.is_ok();
        assert!(passes(guard(&[], &["1.1.1.1", "2606:4700::1"])).await);
        let mixed = &["1.1.1.1", "10.0.0.7"];
        assert!(!passes(guard(&["lan", "b.lan", "*.a.lan", "*.an", "10.0.0.8"], mixed)).await);
        for exception in ["A.lan", "*.lan", "10.0.0.7", "10.0.0.0/24"] {
            assert!(passes(guard(&[exception], mixed)).await, "{exception}");
        }
    }
}
