//! JSON-RPC over a pair of pipes, one message to a line, shared by concurrent calls.
//!
//! Threads of its own do the reading and the writing, so a caller never blocks on Codex for longer
//! than it chooses to.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, BufWriter, PipeReader, PipeWriter, Write},
    iter,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use medialens_plugin_api::{Error, ErrorKind, Host, Result, Value, json};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{POLL, failure};

/// A request, a reply or a notification.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Message {
    #[serde(skip_serializing_if = "Value::is_null")]
    id: Value,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub method: String,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub params: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    result: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    error: Value,
}

/// Whom a message from Codex is for.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Address {
    Request(u64),
    Thread(String),
    /// Gets no messages, and so only learns of the end.
    Nobody,
}

/// Who is waiting for what. `None` once Codex has closed its output.
struct Routes(Mutex<Option<HashMap<Address, Sender<Message>>>>);

impl Routes {
    fn lock(&self) -> MutexGuard<'_, Option<HashMap<Address, Sender<Message>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) struct Connection {
    /// `None` closes Codex's input.
    outbox: Sender<Option<Message>>,
    routes: Arc<Routes>,
    next_id: AtomicU64,
}

impl Connection {
    pub fn new(from_codex: PipeReader, to_codex: PipeWriter) -> Self {
        let (outbox, outgoing) = mpsc::channel();
        let routes = Arc::new(Routes(Mutex::new(Some(HashMap::new()))));
        let (replies, delivery) = (outbox.clone(), Arc::clone(&routes));
        thread::spawn(move || write(to_codex, &outgoing));
        thread::spawn(move || read(from_codex, &delivery, &replies));
        Self { outbox, routes, next_id: AtomicU64::new(1) }
    }

    pub fn is_open(&self) -> bool {
        self.routes.lock().is_some()
    }

    /// Sends a request and waits for its result.
    pub fn call<T: DeserializeOwned>(&self, method: &str, params: Value, host: &Host) -> Result<T> {
        self.request(method, params).result(method, host)
    }

    /// Sends a request. Its reply arrives in the inbox, which may be dropped unread.
    pub fn request(&self, method: &str, params: Value) -> Inbox<'_> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let inbox = self.inbox(Address::Request(id));
        self.send(Message { id: id.into(), method: method.into(), params, ..Message::default() });
        inbox
    }

    pub fn notify(&self, method: &str) {
        self.send(Message { method: method.into(), ..Message::default() });
    }

    /// The notifications about one thread, from now on.
    pub fn watch(&self, thread: &str) -> Inbox<'_> {
        self.inbox(Address::Thread(thread.into()))
    }

    /// Closes Codex's input, which asks it to exit, and gives it this long to do so.
    pub fn close(&self, grace: Duration) {
        let _ = self.outbox.send(None);
        self.inbox(Address::Nobody).within(grace).count();
    }

    fn send(&self, message: Message) {
        // If Codex has gone, whoever waits for the reply finds out.
        let _ = self.outbox.send(Some(message));
    }

    fn inbox(&self, address: Address) -> Inbox<'_> {
        let (sender, messages) = mpsc::channel();
        if let Some(routes) = &mut *self.routes.lock() {
            routes.insert(address.clone(), sender);
        }
        Inbox { routes: &self.routes, address, messages }
    }
}

/// The messages for one address, until it is dropped.
pub(crate) struct Inbox<'a> {
    routes: &'a Routes,
    address: Address,
    messages: Receiver<Message>,
}

impl Inbox<'_> {
    /// Waits for a message, for as long as the host allows.
    pub fn next(&self, host: &Host) -> Result<Message> {
        loop {
            host.check()?;
            match self.messages.recv_timeout(POLL) {
                Ok(message) => return Ok(message),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::new(ErrorKind::Unavailable, "Codex exited"));
                }
            }
        }
    }

    /// Waits for the reply to a request for `method`.
    pub fn result<T: DeserializeOwned>(&self, method: &str, host: &Host) -> Result<T> {
        let Message { result, error, .. } = self.next(host)?;
        if !error.is_null() {
            return Err(failure::of_request(method, &error));
        }
        serde_json::from_value(result).map_err(|cause| failure::unreadable(method, &cause))
    }

    /// The messages that arrive in this time, whatever the deadline.
    pub fn within(&self, time: Duration) -> impl Iterator<Item = Message> {
        let end = Instant::now() + time;
        iter::from_fn(move || {
            self.messages.recv_timeout(end.checked_duration_since(Instant::now())?).ok()
        })
    }
}

impl Drop for Inbox<'_> {
    fn drop(&mut self) {
        if let Some(routes) = &mut *self.routes.lock() {
            routes.remove(&self.address);
        }
    }
}

fn write(to_codex: PipeWriter, outgoing: &Receiver<Option<Message>>) -> io::Result<()> {
    let mut pipe = BufWriter::new(to_codex);
    while let Ok(Some(message)) = outgoing.recv() {
        serde_json::to_writer(&mut pipe, &message)?;
        pipe.write_all(b"\n")?;
        pipe.flush()?;
    }
    Ok(())
}

fn read(from_codex: PipeReader, routes: &Routes, outbox: &Sender<Option<Message>>) {
    let lines = BufReader::new(from_codex).split(b'\n').map_while(io::Result::ok);
    // A launcher may print lines of its own.
    for message in lines.filter_map(|line| serde_json::from_slice::<Message>(&line).ok()) {
        // Codex numbers its requests apart from ours, so only the shape tells them from replies.
        let address = if message.method.is_empty() {
            message.id.as_u64().map(Address::Request)
        } else if message.id.is_null() {
            message.params["threadId"].as_str().map(|thread| Address::Thread(thread.into()))
        } else {
            let _ = outbox.send(Some(decline(message)));
            continue;
        };
        let waiting = address.and_then(|address| routes.lock().as_ref()?.get(&address).cloned());
        if let Some(waiting) = waiting {
            let _ = waiting.send(message);
        }
    }
    // Dropping the senders wakes everyone who waits.
    routes.lock().take();
}

/// Declines a request from Codex, in the form that its method expects.
fn decline(Message { id, method, .. }: Message) -> Message {
    let result = match method.as_str() {
        "item/commandExecution/requestApproval" | "item/fileChange/requestApproval" => {
            json!({"decision": "decline"})
        }
        "execCommandApproval" | "applyPatchApproval" => json!({"decision": "abort"}),
        "item/permissions/requestApproval" => json!({"permissions": {}, "scope": "turn"}),
        "item/tool/requestUserInput" => json!({"answers": {}}),
        "item/tool/call" => json!({"success": false, "contentItems": []}),
        "mcpServer/elicitation/request" => json!({"action": "decline"}),
        _ => {
            let error = json!({"code": -32601, "message": "unsupported"});
            return Message { id, error, ..Message::default() };
        }
    };
    Message { id, result, ..Message::default() }
}
