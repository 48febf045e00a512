//! The binary interface. Plugin authors need none of it: [`export!`](crate::export) is one side,
//! and the host's loader the other.
//!
//! Structure crosses as JSON (see [`wire`]) and media as borrowed bytes. Owned strings and vectors
//! carry their allocator's free function. No function here unwinds. The types of this file never
//! change, except that [`Module`] may gain functions at its end.
#![allow(unsafe_code, reason = "the plugin boundary")]
#![allow(missing_docs, reason = "abi_stable's derive makes undocumented items")]

mod guard;
mod import;
pub mod wire;

use abi_stable::{
    StableAbi,
    std_types::{RResult, RSlice, RStr, RString, RVec},
    type_layout::TypeLayout,
};
pub use guard::guard;
pub use import::{Instance, Plugin};

use crate::Result;

/// Changes only if old plugins can no longer be loaded.
pub const VERSION: u32 = 1;

/// A plugin exports its [`Entry`] under this prefix, followed by its id.
pub const SYMBOL_PREFIX: &str = "medialens_plugin_";

/// The static that a plugin exports.
#[repr(C)]
pub struct Entry {
    /// First in every version, so that it can be read before anything else is trusted.
    pub abi_version: u32,
    /// The layout of [`ModuleRef`] as the plugin was compiled.
    pub layout: &'static TypeLayout,
    /// Builds the module, which lives as long as the process.
    pub module: extern "C" fn() -> ModuleRef,
}

/// The root module. Each error is a JSON [`Error`](crate::Error).
#[repr(C)]
#[derive(StableAbi)]
#[sabi(kind(Prefix(prefix_ref = ModuleRef)), missing_field(option))]
pub struct Module {
    /// The manifest. Any thread, any time.
    pub manifest: extern "C" fn() -> RResult<RString, RString>,
    /// Makes an instance from its options. The host must pass it to `close`, once.
    pub open: extern "C" fn(options: RStr<'_>) -> RResult<Handle, RString>,
    /// Calls a method of an open instance. Any thread; calls may overlap. Nothing borrowed
    /// outlives the call.
    pub call: unsafe extern "C" fn(Handle, Call<'_>) -> RResult<RString, RString>,
    /// Frees an instance. No call on it is running, and none follows.
    #[sabi(last_prefix_field)]
    pub close: unsafe extern "C" fn(Handle),
}

/// An address that only the side which made it may follow.
#[repr(transparent)]
#[derive(Clone, Copy, StableAbi)]
pub struct Handle(pub(crate) *const ());

// SAFETY: a handle points at a `Provider` or at `Services`, and both are `Sync`; a provider, which
// is freed through its handle, is `Send` too.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

/// The arguments of one method call.
#[repr(C)]
#[derive(StableAbi)]
pub struct Call<'a> {
    /// One of [`wire::method`]. An unknown name is `unsupported`.
    pub method: RStr<'a>,
    pub json: RStr<'a>,
    /// The bytes of the request's media parts, in order.
    pub media: RSlice<'a, RSlice<'a, u8>>,
    /// The first argument of `serve`, valid until the call returns.
    pub host: Handle,
    /// Every host service: a name from [`wire::service`], JSON and bytes. Any thread.
    pub serve: unsafe extern "C" fn(
        Handle,
        RStr<'_>,
        RStr<'_>,
        RSlice<'_, u8>,
    ) -> RResult<Served, RString>,
}

/// What a service returns.
#[repr(C)]
#[derive(StableAbi)]
pub struct Served {
    pub json: RString,
    pub bytes: RVec<u8>,
}

/// The safe face of [`Call::serve`], on both sides.
pub trait Services: Sync {
    /// Runs a service. An unknown name is `unsupported`.
    fn serve(&self, name: &str, json: &str, bytes: &[u8]) -> Result<(String, Vec<u8>)>;
}
