//! What a plugin knows of a maker's service before any option is read.

/// A maker's own service, which a plugin talks to unless its options name another server.
#[derive(Clone, Copy, Debug)]
pub struct Service {
    /// The default `base_url`.
    pub base_url: &'static str,
    /// The default `api_key_env`. No other server is sent its value unless the user asks.
    pub api_key_env: &'static str,
    /// The header that carries the key. In `authorization` it is a bearer token.
    pub key_header: &'static str,
}

/// What the users of a [`Service`] expect from its maker's own clients.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Conventions {
    /// The variable that gives the URL when the option `base_url` does not.
    pub url_env: Option<&'static str>,
    /// Makes the API's URL from an address as people write it.
    pub complete_url: Option<fn(&str) -> String>,
    /// A header and a variable for the key, tried when [`Service::api_key_env`] is not set.
    pub other_key: Option<(&'static str, &'static str)>,
    /// The other key is tried first.
    pub prefers_other_key: bool,
    /// Headers for the maker's own server, each with a variable that may hold its value.
    pub headers_env: &'static [(&'static str, &'static str)],
    /// Every user has a server of their own, so the default key goes to the one that they name.
    pub is_self_hosted: bool,
    /// Calls go without a key unless the default variable is set.
    pub is_key_optional: bool,
}
