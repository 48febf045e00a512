//! The caller's side of the boundary: from an [`Entry`] to safe calls.

use abi_stable::{
    StableAbi,
    abi_stability::abi_checking::{CheckingGlobals, check_layout_compatibility_with_globals},
    std_types::{RResult, RSlice, RStr, RString},
    type_layout::TypeLayout,
};

use super::{Call, Entry, Handle, ModuleRef, Served, Services, VERSION, guard, wire};
use crate::{Error, ErrorKind, Manifest, Options, Result};

/// A plugin whose version and layout have been checked.
#[derive(Clone, Copy)]
pub struct Plugin(ModuleRef);

impl Plugin {
    /// Checks an exported entry.
    ///
    /// # Safety
    /// `entry` must point at a static, never unloaded, that starts with a `u32` and that is an
    /// [`Entry`] if that number is [`VERSION`].
    pub unsafe fn from_export(entry: *const Entry) -> Result<Self> {
        // SAFETY: the caller promises a `u32` at the start, whatever the version.
        let version = unsafe { entry.cast::<u32>().read() };
        if version != VERSION {
            let message =
                format!("built for plugin ABI {version}, but this host speaks ABI {VERSION}");
            return Err(Error::new(ErrorKind::PluginFailed, message));
        }
        // SAFETY: the version matches, so the caller promises an `Entry` that lives forever.
        let entry = unsafe { &*entry };
        // Either side may have appended functions that the other does not know.
        if !extends(ModuleRef::LAYOUT, entry.layout) && !extends(entry.layout, ModuleRef::LAYOUT) {
            let message = format!("claims plugin ABI {VERSION}, but its functions do not match it");
            return Err(Error::new(ErrorKind::PluginFailed, message));
        }
        Ok(Self::linked(entry))
    }

    /// A plugin compiled into this program, and so against this very layout.
    pub fn linked(entry: &'static Entry) -> Self {
        Self((entry.module)())
    }

    pub fn manifest(self) -> Result<Manifest> {
        wire::decode(&wire::receive(self.0.manifest()())?)
    }

    /// Quicker than the whole manifest, and every start asks it of every linked plugin.
    pub fn id(self) -> Result<String> {
        #[derive(serde::Deserialize)]
        struct Named {
            id: String,
        }
        wire::decode(&wire::receive(self.0.manifest()())?).map(|Named { id }| id)
    }

    pub fn open(self, options: &Options) -> Result<Instance> {
        let handle = wire::receive(self.0.open()(wire::encode(options)?.as_str().into()))?;
        Ok(Instance { module: self.0, handle })
    }
}

/// Fresh checker state each time, or one plugin's appended functions would bind the next plugin.
fn extends(shorter: &'static TypeLayout, longer: &'static TypeLayout) -> bool {
    check_layout_compatibility_with_globals(shorter, longer, &CheckingGlobals::new()).is_ok()
}

/// An open provider, closed when dropped.
pub struct Instance {
    module: ModuleRef,
    handle: Handle,
}

impl Instance {
    /// Calls one of [`wire::method`], lending it `services`.
    pub fn call(
        &self,
        method: &str,
        json: &str,
        media: &[&[u8]],
        services: &dyn Services,
    ) -> Result<String> {
        let media: Vec<RSlice<'_, u8>> = media.iter().map(|bytes| (*bytes).into()).collect();
        let call = Call {
            method: method.into(),
            json: json.into(),
            media: media.as_slice().into(),
            host: Handle((&raw const services).cast()),
            serve,
        };
        // SAFETY: the handle is open until `drop`, and everything in `call` outlives the call.
        wire::receive(unsafe { self.module.call()(self.handle, call) }).map(String::from)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: `&mut self` shows that no call is running, and this is the only close.
        unsafe { self.module.close()(self.handle) }
    }
}

unsafe extern "C" fn serve(
    host: Handle,
    name: RStr<'_>,
    json: RStr<'_>,
    bytes: RSlice<'_, u8>,
) -> RResult<Served, RString> {
    // SAFETY: `Instance::call` made this handle from a reference that lives until the call returns.
    let services = unsafe { *host.0.cast::<&dyn Services>() };
    wire::send(guard(|| {
        let (json, bytes) = services.serve(name.as_str(), json.as_str(), bytes.as_slice())?;
        Ok(Served { json: json.into(), bytes: bytes.into() })
    }))
}
