//! The `openai` plugin against a real Ollama.

use std::{
    env, fs,
    net::{SocketAddr, TcpListener, TcpStream},
    path::PathBuf,
    process::{Child, Command, Stdio},
};

use image::{ImageFormat, Rgb, RgbImage};
use tempfile::TempDir;

use super::mock::{User, outcomes};
use crate::support::{Run, pictures, running::wait_until};

const TEMPLATE: &str = "<|im_start|>User:{{ .Prompt }}<end_of_utterance>\nAssistant:";

struct Ollama {
    server: Child,
    address: SocketAddr,
    _home: TempDir,
}

impl Ollama {
    /// It has SmolVLM as `smol`, and its language model alone as `blind`.
    fn start() -> Self {
        let path = |name: &str| PathBuf::from(env::var_os(name).expect(name));
        let (home, gguf) = (tempfile::tempdir().unwrap(), path("MEDIALENS_TEST_GGUF"));
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let folder = home.path().to_owned();
        let ollama = |args: &[&str]| {
            let mut command = Command::new(path("MEDIALENS_TEST_OLLAMA"));
            command.args(args).current_dir(&folder).env_clear().env("HOME", &folder);
            command.env("OLLAMA_HOST", address.to_string()).env("OLLAMA_NO_CLOUD", "1");
            command
        };
        let server =
            ollama(&["serve"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let running = Self { server, address, _home: home };
        wait_until(|| TcpStream::connect(address).is_ok());
        let from = |file: &str| format!("FROM {}\n", gguf.join(file).display());
        for (name, projector) in [("smol", from("mmproj.gguf")), ("blind", String::new())] {
            // Its threads spin as they wait for each other, which crawls on a busy machine.
            let rest = format!("TEMPLATE \"\"\"{TEMPLATE}\"\"\"\nPARAMETER num_thread 1");
            fs::write(folder.join("Modelfile"), from("model.gguf") + &projector + &rest).unwrap();
            Run::of(&mut ollama(&["create", name])).ok();
        }
        running
    }
}

impl Drop for Ollama {
    /// Only when it is asked to end does it end the processes that run its models.
    fn drop(&mut self) {
        drop(Command::new("kill").arg(self.server.id().to_string()).status());
        drop(self.server.wait());
    }
}

#[test]
#[ignore = "needs Ollama and SmolVLM as GGUF"]
fn a_real_ollama_extracts_and_drops_nothing_in_silence() {
    let ollama = Ollama::start();
    let address = ollama.address;
    let user = User::with(&format!(
        "[providers.p]\nplugin = 'ollama'\nmodel = 'smol'\noptions.base_url = '{address}'"
    ));
    assert!(user.run(&["doctor", "-p", "p"]).ok().stdout.contains("it has smol"));
    user.run(&["describe", "a.png", "-p", "p", "-m", "absent"]).exits(1).says(&["smol:latest"]);
    assert_eq!(outcomes(&user.record(&["describe", "a.png", "-m", "blind"])), ["unsupported"]);

    let blue = RgbImage::from_pixel(256, 256, Rgb(pictures::BLUE));
    user.0.write("a.png", pictures::encode(blue, ImageFormat::Png));
    let extract =
        ["extract", "a.png", "--prompt", "What color is it?", "--schema", "color red|green|blue"];
    let extracted = user.record(&extract);
    assert_eq!(outcomes(&extracted), ["ok"], "{extracted}");
    assert!(extracted["usage"]["input_tokens"].as_u64() > Some(64), "{extracted}");
    let cut = user.record(&[&extract[..], &["--max-tokens", "2"]].concat());
    assert_eq!(outcomes(&cut), ["truncated"], "{cut}");

    // This is more than the model's 8,192 tokens. Ollama's own API refuses it, and /v1 drops it.
    user.0.write("long.txt", "a b c ".repeat(4000));
    // Inputs that go together are never split, which would take minutes here.
    let long = user.record(&["describe", "long.txt", "a.png", "--together"]);
    assert_eq!(outcomes(&long), ["too_large"], "{long}");
    let v1 = format!("http://{address}/v1");
    let args = ["describe", "long.txt", "--base-url", &v1, "-m", "smol", "--max-tokens", "2"];
    user.run(&args).exits(1).says(&["dropped the rest"]);
}
