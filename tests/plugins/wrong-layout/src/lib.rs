//! Its root module has the right name and the wrong functions.

use abi_stable::StableAbi;
use medialens_plugin_api::abi::{self, Entry};

#[repr(C)]
#[derive(StableAbi)]
#[sabi(kind(Prefix(prefix_ref = ModuleRef)), missing_field(option))]
pub struct Module {
    #[sabi(last_prefix_field)]
    pub manifest: extern "C" fn(u64) -> u8,
}

#[unsafe(export_name = "medialens_plugin_wrong_layout")]
pub static ENTRY: Entry = Entry { abi_version: abi::VERSION, layout: ModuleRef::LAYOUT, module };

/// The host must refuse the layout before it calls anything.
extern "C" fn module() -> abi::ModuleRef {
    std::process::abort()
}
