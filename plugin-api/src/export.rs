//! The plugin's side of the boundary: from `extern "C"` functions to a [`Provider`].
#![allow(unsafe_code, reason = "the plugin boundary")]

use abi_stable::{
    StableAbi,
    prefix_type::PrefixTypeTrait,
    std_types::{RResult, RStr, RString},
};

use crate::{
    Host, Part, Provider, Request, Result,
    abi::{
        Call, Entry, Handle, Module, ModuleRef, Services, VERSION, guard,
        wire::{self, Subject, method},
    },
};

/// Exports a [`Provider`] under an id of lower-case letters, digits and `_`.
///
/// It also defines `ENTRY`, which a program passes to the host to link the plugin in.
#[macro_export]
macro_rules! export {
    ($id:literal, $provider:ty) => {
        /// This plugin's entry point.
        #[unsafe(export_name = concat!("medialens_plugin_", $id))]
        pub static ENTRY: $crate::abi::Entry = $crate::abi::Entry::of::<$provider>();
    };
}

impl Entry {
    /// The entry point for `P`.
    pub const fn of<P: Provider>() -> Self {
        Self { abi_version: VERSION, layout: ModuleRef::LAYOUT, module: module::<P> }
    }
}

extern "C" fn module<P: Provider>() -> ModuleRef {
    Module { manifest: manifest::<P>, open: open::<P>, call: call::<P>, close: close::<P> }
        .leak_into_prefix()
}

extern "C" fn manifest<P: Provider>() -> RResult<RString, RString> {
    wire::send(guard(|| Ok(wire::encode(&P::manifest())?.into())))
}

extern "C" fn open<P: Provider>(options: RStr<'_>) -> RResult<Handle, RString> {
    wire::send(guard(|| {
        let provider = P::open(&wire::decode(options.as_str())?)?;
        Ok(Handle(Box::into_raw(Box::new(provider)).cast_const().cast()))
    }))
}

unsafe extern "C" fn call<P: Provider>(
    handle: Handle,
    call: Call<'_>,
) -> RResult<RString, RString> {
    // SAFETY: the host passes a handle that `open::<P>` made and that it has not closed.
    let provider = unsafe { &*handle.0.cast::<P>() };
    wire::send(guard(|| answer(provider, &call).map(RString::from)))
}

unsafe extern "C" fn close<P: Provider>(handle: Handle) {
    // SAFETY: `open::<P>` made this box; the host closes it once, after every call has returned.
    let provider = unsafe { Box::from_raw(handle.0.cast::<P>().cast_mut()) };
    // Nobody is left to tell if closing panics.
    let _ = guard(|| {
        drop(provider);
        Ok(())
    });
}

fn answer<P: Provider>(provider: &P, call: &Call<'_>) -> Result<String> {
    let (json, host) = (call.json.as_str(), Host::new(call));
    match call.method.as_str() {
        method::LIMITS => {
            let Subject { task, model } = wire::decode(json)?;
            wire::encode(&provider.limits(task, model.as_deref())?)
        }
        method::FINGERPRINT => {
            let Subject { task, model } = wire::decode(json)?;
            wire::encode(&provider.fingerprint(task, model.as_deref()))
        }
        method::FILES => {
            let Subject { task, model } = wire::decode(json)?;
            let files = provider.files(task, model.as_deref());
            wire::encode(&Vec::from_iter(files.iter().map(|path| path.as_os_str())))
        }
        method::READY => {
            let Subject { model, .. } = wire::decode(json)?;
            wire::encode(&provider.ready(model.as_deref(), &host)?)
        }
        method::RUN => {
            let mut request: Request = wire::decode(json)?;
            if P::manifest().capability(request.task).is_none() {
                return Err(wire::unknown(&request.task.to_string()));
            }
            let mut bytes = call.media.iter();
            for part in &mut request.parts {
                if let Part::Media(media) = part {
                    media.bytes = bytes.next().map_or(&[], |bytes| bytes.as_slice());
                }
            }
            wire::encode(&provider.run(&request, &host)?)
        }
        other => Err(wire::unknown(other)),
    }
}

impl Services for Call<'_> {
    fn serve(&self, name: &str, json: &str, bytes: &[u8]) -> Result<(String, Vec<u8>)> {
        // SAFETY: `self` is borrowed from the running call, for which the host keeps `host` alive.
        let served = unsafe { (self.serve)(self.host, name.into(), json.into(), bytes.into()) };
        wire::receive(served).map(|served| (served.json.into(), served.bytes.into()))
    }
}
