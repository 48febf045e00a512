//! A loopback HTTP server that lets a test write any bytes back, valid or not.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Request {
    /// How many requests came before this one.
    pub index: usize,
    pub method: String,
    pub path: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    fn read(stream: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let mut lines = reader.by_ref().lines().map_while(Result::ok);
        let start = lines.next()?;
        let mut words = start.split(' ').map(String::from);
        let headers = lines
            .map_while(|line| {
                line.split_once(':').map(|(name, value)| (name.into(), value.trim().into()))
            })
            .collect();
        let mut request = Self {
            index: 0,
            method: words.next()?,
            path: words.next()?,
            headers,
            body: Vec::new(),
        };
        request.body =
            vec![
                0;
                request.header("content-length").map_or(Some(0), |length| length.parse().ok())?
            ];
        reader.read_exact(&mut request.body).ok()?;
        Some(request)
    }
}

/// A whole, well-formed response.
pub fn response(status: u16, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    let headers: String =
        headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let length = body.len();
    let head = format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n{headers}\r\n"
    );
    [head.as_bytes(), body].concat()
}

pub struct Server {
    address: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
    stopped: Arc<AtomicBool>,
}

impl Server {
    /// Answers each request with the bytes that `answer` gives.
    pub fn start(answer: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static) -> Self {
        Self::raw(move |request, stream| drop(stream.write_all(&answer(request))))
    }

    /// Hands each connection to `handle`, on a thread of its own, and then closes it.
    pub fn raw(handle: impl Fn(&Request, &mut TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            address: listener.local_addr().unwrap(),
            requests: Arc::default(),
            stopped: Arc::default(),
        };
        let (handle, requests, stopped) =
            (Arc::new(handle), server.requests.clone(), server.stopped.clone());
        thread::spawn(move || {
            for mut stream in
                listener.incoming().flatten().take_while(|_| !stopped.load(Ordering::SeqCst))
            {
                let (handle, requests) = (handle.clone(), requests.clone());
                thread::spawn(move || {
                    let Some(mut request) = Request::read(&stream) else { return };
                    {
                        let mut requests = requests.lock().unwrap();
                        request.index = requests.len();
                        requests.push(request.clone());
                    }
                    handle(&request, &mut stream);
                });
            }
        });
        server
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        drop(TcpStream::connect(self.address));
    }
}
