//! Misbehaves as its options say:
//!
//! - `fault`: what to do wrong (see [`commit`]). Without it, every answer is `behaved`.
//! - `during`: `open`, `limits`, `run` (the default) or `close`.
//! - `min_bytes`: `run` behaves for less media than this, so that one input of many can fail.

use std::{hint, io::Read, process, ptr, thread, time::Duration};

use abi_stable::{
    prefix_type::PrefixTypeTrait,
    std_types::{RResult, RString},
};
use medialens_plugin_api::{
    Error, ErrorKind, Host, Limits, Manifest, MediaKind, Options, Provider, Reply, Request, Result,
    Task, Value,
    abi::{Call, Entry, Handle, Module, ModuleRef},
    json,
};

/// An error with this message leaves the plugin as something that is no message at all.
const GARBLE: &str = "garble this";

struct Unruly(Value);

impl Provider for Unruly {
    fn manifest() -> Manifest {
        Manifest::new("unruly", "0.0.0")
            .task(Task::Describe, &[MediaKind::Image], None)
            .task(Task::Extract, &[MediaKind::Image], None)
            .max_concurrency(4)
            .never_cached()
            .options_schema(json!({"type": "object"}))
    }

    fn open(options: &Options) -> Result<Self> {
        let unruly = Self(options.parse()?);
        unruly.misbehave_during("open").map(|()| unruly)
    }

    fn limits(&self, _: Task, _: Option<&str>) -> Result<Limits> {
        self.misbehave_during("limits").map(|()| Limits::default())
    }

    fn run(&self, request: &Request, _: &Host) -> Result<Reply> {
        let bytes: u64 = request.media().map(|media| media.bytes.len() as u64).sum();
        if bytes >= self.0["min_bytes"].as_u64().unwrap_or(0) {
            self.misbehave_during("run")?;
        }
        Ok(Reply::new("behaved"))
    }
}

impl Drop for Unruly {
    fn drop(&mut self) {
        let _ = self.misbehave_during("close");
    }
}

impl Unruly {
    fn misbehave_during(&self, stage: &str) -> Result<()> {
        let is_due = self.0["during"].as_str().unwrap_or("run") == stage;
        self.0["fault"].as_str().filter(|_| is_due).map_or(Ok(()), commit)
    }
}

fn commit(fault: &str) -> Result<()> {
    match fault {
        "panic" => panic!("on request"),
        // SAFETY: none. The first page is never mapped, and faulting is the purpose.
        "segfault" => unsafe { ptr::without_provenance_mut::<u8>(8).write_volatile(1) },
        "abort" => process::abort(),
        "exit" => process::exit(0),
        "spin" => {
            eprintln!("spinning");
            loop {
                hint::spin_loop();
            }
        }
        "ignore_deadline" => thread::sleep(Duration::from_secs(3600)),
        // Bounded, so that a limit which fails costs a test and not the machine.
        "eat_memory" => {
            hint::black_box(Vec::from_iter((0..64).map(|_| vec![1_u8; 16 << 20])));
        }
        "print" => println!("unruly was here"),
        "read_stdin" => drop(std::io::stdin().read_to_end(&mut Vec::new())),
        "garbage" => return Err(Error::new(ErrorKind::PluginFailed, GARBLE)),
        other => {
            return Err(Error::new(ErrorKind::Config, format!("no fault is called `{other}`")));
        }
    }
    Ok(())
}

/// What `export!` makes, with a `call` that can break the protocol.
#[unsafe(export_name = "medialens_plugin_unruly")]
pub static ENTRY: Entry = Entry { module, ..Entry::of::<Unruly>() };

fn honest() -> ModuleRef {
    (Entry::of::<Unruly>().module)()
}

extern "C" fn module() -> ModuleRef {
    let honest = honest();
    Module { manifest: honest.manifest(), open: honest.open(), call, close: honest.close() }
        .leak_into_prefix()
}

unsafe extern "C" fn call(handle: Handle, call: Call<'_>) -> RResult<RString, RString> {
    // SAFETY: the host's promises about the arguments are passed on unchanged.
    match unsafe { honest().call()(handle, call) } {
        RResult::RErr(error) if error.contains(GARBLE) => RResult::ROk("\0\x1b[2J{]".into()),
        result => result,
    }
}
