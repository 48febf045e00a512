//! What `export!` will make once the module has gained a function at its end.

use abi_stable::{
    StableAbi,
    prefix_type::PrefixTypeTrait,
    std_types::{RResult, RStr, RString},
    type_layout::TypeLayout,
};
use medialens_plugin_api::{
    Host, Manifest, MediaKind, Options, Provider, Reply, Request, Result, Task,
    abi::{self, Call, Handle},
};

struct Appended;

impl Provider for Appended {
    fn manifest() -> Manifest {
        Manifest::new("appended", "0.0.0").task(Task::Describe, &[MediaKind::Image], None)
    }

    fn open(_: &Options) -> Result<Self> {
        Ok(Self)
    }

    fn run(&self, _: &Request, _: &Host) -> Result<Reply> {
        Ok(Reply::new("from the future"))
    }
}

#[repr(C)]
#[derive(StableAbi)]
#[sabi(kind(Prefix(prefix_ref = ModuleRef)), missing_field(option))]
pub struct Module {
    pub manifest: extern "C" fn() -> RResult<RString, RString>,
    pub open: extern "C" fn(options: RStr<'_>) -> RResult<Handle, RString>,
    pub call: unsafe extern "C" fn(Handle, Call<'_>) -> RResult<RString, RString>,
    #[sabi(last_prefix_field)]
    pub close: unsafe extern "C" fn(Handle),
    pub novelty: extern "C" fn(Handle) -> u64,
}

#[repr(C)]
pub struct Entry {
    abi_version: u32,
    layout: &'static TypeLayout,
    module: extern "C" fn() -> ModuleRef,
}

#[unsafe(export_name = "medialens_plugin_appended")]
pub static ENTRY: Entry = Entry { abi_version: abi::VERSION, layout: ModuleRef::LAYOUT, module };

extern "C" fn module() -> ModuleRef {
    let today = (abi::Entry::of::<Appended>().module)();
    let (manifest, open) = (today.manifest(), today.open());
    Module { manifest, open, call: today.call(), close: today.close(), novelty }.leak_into_prefix()
}

/// No host knows of this function, so none may call it.
extern "C" fn novelty(_: Handle) -> u64 {
    std::process::abort()
}
