//! The host's side: starting workers, reusing them and ending them.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    net::Shutdown,
    os::{
        fd::OwnedFd,
        unix::{net::UnixStream, process::ExitStatusExt},
    },
    path::PathBuf,
    process::{Command, Stdio},
    ptr,
    sync::{Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

use bytes::Bytes;
use medialens_plugin_api::abi::{Services, wire};
use medialens_process::Child;
use rustix::process::Signal;
use serde::Serialize;

use super::{COMMAND, Report, Role, frame};
use crate::{
    error::{self, Result},
    run::Deadline,
    text,
};

/// How long a worker gets to tidy up, when it is overdue or no longer needed.
const GRACE: Duration = Duration::from_secs(2);

/// Tells glibc to reuse a picture's buffers for the next one. Having the kernel clear new pages
/// instead takes a twentieth of the time of a HEIC.
const KEEP_FREED_MEMORY: [(&str, &str); 2] =
    [("MALLOC_MMAP_THRESHOLD_", "33554432"), ("MALLOC_TRIM_THRESHOLD_", "67108864")];

/// mimalloc would take a gigabyte at its start, before the worker's memory limit is set. With this
/// it asks for memory as it goes, so the limit counts.
const COMMIT_ON_DEMAND: (&str, &str) = ("MIMALLOC_ARENA_EAGER_COMMIT", "0");

/// Workers with one role and one memory limit.
pub(crate) struct Pool {
    program: PathBuf,
    role: Role,
    max_memory_bytes: u64,
    idle: Mutex<Vec<Worker>>,
}

impl Pool {
    pub fn new(program: PathBuf, role: Role, max_memory_bytes: u64) -> Self {
        Self { program, role, max_memory_bytes, idle: Mutex::default() }
    }

    /// Sends the request to any worker, as [`Worker::call`] does.
    pub fn call(
        &self,
        request: &impl Serialize,
        blobs: &[&[u8]],
        deadline: &Deadline,
        services: Option<&dyn Services>,
    ) -> Result<(String, Vec<Vec<u8>>)> {
        let mut worker = self.take(None)?;
        let outcome = worker.call(request, blobs, deadline, services);
        self.put_back(worker);
        outcome
    }

    /// A worker for the caller alone: one that holds `file`, or else the latest used, or a new one.
    pub fn take(&self, file: Option<&Bytes>) -> Result<Worker> {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        idle.retain_mut(Worker::is_running);
        let holder = file.and_then(|file| idle.iter().rposition(|worker| worker.holds(file)));
        if let Some(index) = holder.or(idle.len().checked_sub(1)) {
            return Ok(idle.remove(index));
        }
        drop(idle);
        self.start().map_err(|cause| {
            error::config(format!("cannot start the worker {}: {cause}", self.program.display()))
        })
    }

    pub fn put_back(&self, worker: Worker) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(worker);
    }

    fn start(&self) -> io::Result<Worker> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(Deadline::POLL))?;
        socket.set_write_timeout(Some(Deadline::POLL))?;
        // What a decoder prints is of no use to the user, but tells the host why it died.
        let log = (self.role == Role::Decoder).then(tempfile::tempfile).and_then(Result::ok);
        let output = || match &log {
            Some(log) => log.try_clone().map(Stdio::from),
            None => Ok(io::stderr().into()),
        };
        // The socket is its stdin, so that nothing a plugin prints can be taken for a message.
        let mut command = Command::new(&self.program);
        command
            .args([COMMAND, &self.max_memory_bytes.to_string(), self.role.name()])
            .envs(KEEP_FREED_MEMORY)
            .envs([COMMIT_ON_DEMAND])
            .stdin(OwnedFd::from(theirs))
            .stdout(output()?)
            .stderr(output()?);
        let (child, max_memory_bytes) = (Child::spawn(command)?, self.max_memory_bytes);
        Ok(Worker { child, socket, log, max_memory_bytes, file: None })
    }
}

/// Whether both are one fetched file. While they are held, no other can have their address.
pub(crate) fn is_same_file(one: &Bytes, other: &Bytes) -> bool {
    ptr::eq(&**one, &**other)
}

pub(crate) struct Worker {
    child: Child,
    socket: UnixStream,
    log: Option<File>,
    max_memory_bytes: u64,
    /// The file that it has kept from an earlier request, and so need not be sent again.
    pub file: Option<Bytes>,
}

impl Worker {
    pub fn holds(&self, file: &Bytes) -> bool {
        self.file.as_ref().is_some_and(|held| is_same_file(held, file))
    }

    /// Blocks until the worker answers. If the worker dies, that is `plugin_failed`.
    pub fn call(
        &mut self,
        request: &impl Serialize,
        blobs: &[&[u8]],
        deadline: &Deadline,
        services: Option<&dyn Services>,
    ) -> Result<(String, Vec<Vec<u8>>)> {
        // Only a plugin can notice its deadline, so only a plugin is waited for.
        let grace = services.map_or(Duration::ZERO, |_| GRACE);
        let socket = TimedSocket { socket: &self.socket, deadline, grace, overdue_since: None };
        if let Ok(outcome) = socket.exchange(request, blobs, services) {
            return outcome;
        }
        let ending = self.child.kill();
        deadline.check()?;
        let limit = text::size(self.max_memory_bytes);
        if self.ran_out_of_memory() {
            return Err(error::too_large(format!("decoding it needs over {limit} of memory")));
        }
        Err(error::plugin_failed(match ending {
            // Rust aborts when an allocation fails.
            Ok(status) if status.signal() == Some(Signal::ABORT.as_raw()) => {
                format!("crashed, or needed over {limit} of memory ({status})")
            }
            Ok(status) => format!("crashed ({status})"),
            Err(cause) => format!("crashed ({cause})"),
        }))
    }

    /// Looks in the log for the message that Rust prints before it aborts.
    fn ran_out_of_memory(&self) -> bool {
        const TAIL: u64 = 64 << 10;
        let (Some(mut log), mut tail) = (self.log.as_ref(), Vec::new()) else { return false };
        let end = log.stream_position().unwrap_or(0);
        let _ = log
            .seek(SeekFrom::Start(end.saturating_sub(TAIL)))
            .and_then(|_| log.read_to_end(&mut tail));
        String::from_utf8_lossy(&tail).contains("memory allocation of")
    }

    fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both);
        let closed_at = Instant::now();
        while self.is_running() && closed_at.elapsed() < GRACE {
            thread::sleep(Duration::from_micros(200));
        }
    }
}

/// A worker's socket, which fails instead of blocking once the deadline and its grace are over.
struct TimedSocket<'a> {
    socket: &'a UnixStream,
    deadline: &'a Deadline,
    grace: Duration,
    overdue_since: Option<Instant>,
}

impl TimedSocket<'_> {
    fn exchange(
        mut self,
        request: &impl Serialize,
        blobs: &[&[u8]],
        services: Option<&dyn Services>,
    ) -> io::Result<Result<(String, Vec<Vec<u8>>)>> {
        frame::write(&mut self, request, blobs)?;
        loop {
            let (name, json, blobs) = match frame::read(&mut self)? {
                (Report::Done(outcome), blobs) => {
                    return Ok(outcome.map(|json| (json, blobs)));
                }
                (Report::Service { name, json }, blobs) => (name, json, blobs),
            };
            let bytes = blobs.first().map_or(&[][..], Vec::as_slice);
            let host = services.ok_or_else(|| wire::unknown(&name));
            match host.and_then(|host| host.serve(&name, &json, bytes)) {
                Ok((json, bytes)) => frame::write(&mut self, &Result::<_>::Ok(json), &[bytes])?,
                Err(error) => frame::write(&mut self, &Result::<String>::Err(error), &[[]])?,
            }
        }
    }

    fn retry_until_deadline(
        &mut self,
        mut transfer: impl FnMut(&UnixStream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            if self.deadline.check().is_err()
                && self.overdue_since.get_or_insert_with(Instant::now).elapsed() >= self.grace
            {
                return Err(io::ErrorKind::TimedOut.into());
            }
            match transfer(self.socket) {
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {}
                done => return done,
            }
        }
    }
}

impl Read for TimedSocket<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retry_until_deadline(|mut socket| socket.read(buffer))
    }
}

impl Write for TimedSocket<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry_until_deadline(|mut socket| socket.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
