//! The `openai` plugin against a real llama-server.

use std::{
    env,
    io::{Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    path::PathBuf,
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use image::{ImageFormat, Rgb, RgbImage};
use serde_json::json;

use super::mock::{KEY, User, outcomes};
use crate::support::{Run, pictures};

struct LlamaServer {
    child: Child,
    address: SocketAddr,
}

impl LlamaServer {
    fn start() -> Self {
        let path = |name: &str| PathBuf::from(env::var_os(name).expect(name));
        let model = path("MEDIALENS_TEST_GGUF");
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let child = Command::new(path("MEDIALENS_TEST_LLAMA_SERVER"))
            .args(["--model".into(), model.join("model.gguf")])
            .args(["--mmproj".into(), model.join("mmproj.gguf")])
            .args(["--host", "127.0.0.1", "--port", &address.port().to_string(), "--api-key", KEY])
            .args(["--ctx-size", "2048", "--parallel", "1", "--temp", "0", "--no-warmup"])
            // Its threads spin as they wait for each other, which crawls on a busy machine.
            .args(["--threads", "1"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut server = Self { child, address };
        while !server.is_healthy().unwrap_or(false) {
            assert_eq!(server.child.try_wait().unwrap(), None, "llama-server ended");
            thread::sleep(Duration::from_millis(100));
        }
        server
    }

    fn is_healthy(&self) -> std::io::Result<bool> {
        let (mut stream, mut status) = (TcpStream::connect(self.address)?, [0; 12]);
        stream.write_all(b"GET /health HTTP/1.1\r\nhost: 127.0.0.1\r\n\r\n")?;
        stream.read_exact(&mut status)?;
        Ok(status.ends_with(b"200"))
    }
}

impl Drop for LlamaServer {
    fn drop(&mut self) {
        drop((self.child.kill(), self.child.wait()));
    }
}

#[test]
#[ignore = "needs llama-server and SmolVLM as GGUF"]
fn a_real_server_describes_extracts_and_fails_clearly() {
    let server = LlamaServer::start();
    let user = User::with(&format!(
        "[providers.p]\nplugin = 'openai'\nmodel = 'smolvlm'\ntimeout_s = 900\n\
         options = {{base_url = 'http://{}/v1', api_key_env = 'TEST_KEY'}}",
        server.address,
    ));
    // One picture for every question, so that the server encodes it only once.
    let blue = RgbImage::from_pixel(256, 256, Rgb(pictures::BLUE));
    user.0.write("a.png", pictures::encode(blue, ImageFormat::Png));
    let question = ["a.png", "--prompt", "What color is the image?"];

    let described = user.record(&[&["describe"], &question[..]].concat());
    assert!(described["text"].to_string().to_lowercase().contains("blue"), "{described}");
    assert!(described["usage"]["input_tokens"].as_u64() > Some(64), "{described}");

    // A list at the root has to be wrapped for strict mode, and unwrapped again.
    let colors = json!({"type": "string", "enum": ["red", "green", "blue"]});
    let schema =
        json!({"type": "array", "items": colors, "minItems": 1, "maxItems": 1}).to_string();
    let extract = [&["extract"], &question[..], &["--schema", &schema, "--no-evidence"]].concat();
    let extracted = user.record(&extract);
    assert_eq!(outcomes(&extracted), ["ok"], "{extracted}");
    assert_eq!(extracted["data"].as_array().map(Vec::len), Some(1), "{extracted}");
    assert_eq!(extracted["notes"], json!([]));

    let cut = user.record(&[&extract[..], &["--max-tokens", "2"]].concat());
    assert_eq!(outcomes(&cut), ["truncated"], "{cut}");

    user.0.write("long.txt", "word after word ".repeat(2000));
    let long = user.record(&["describe", "long.txt", "--max-tokens", "2"]);
    assert!(
        matches!(outcomes(&long)[..], ["too_large", .., last] if last != "too_large"),
        "{long}"
    );

    let mut command = user.command(&["describe", "a.png", "--provider", "p", "--json"]);
    let locked_out = Run::of(command.env("TEST_KEY", "another key")).exits(1).json();
    assert_eq!(outcomes(&locked_out), ["auth"], "{locked_out}");

    assert!(user.run(&["doctor"]).stdout.contains("/v1 answers"));
}
