//! The models that can be downloaded, pinned by commit and hash, and folders that hold others like them.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use medialens_plugin_api::{Download, Error, ErrorKind, Host, Result, Task, Value};
use serde::de::DeserializeOwned;

use crate::failure::failed;

pub const DEFAULT_VISION: &str = "HuggingFaceTB/SmolVLM-500M-Instruct";
pub const DEFAULT_SPEECH: &str = "openai/whisper-small";

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";
const FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];

/// A file's name, length and SHA-256.
type Pin = (&'static str, u64, &'static str);

const SMOLVLM_TOKENIZER: Pin =
    (TOKENIZER, 3_548_256, "5ece781dc8d2b2f3e2f289ca0ae50b17cfc27dd27bfe7971bb8241e0b964331a");
const WHISPER_TOKENIZER: Pin =
    (TOKENIZER, 2_480_466, "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566");

/// Each repository with its commit.
#[rustfmt::skip]
static PUBLISHED: &[(&str, &str, Family, [Pin; 3])] = &[
    (DEFAULT_VISION, "753c1752602b5e739af7a7fa6947a635051897a3", Family::SmolVlm, [
        (CONFIG, 7_339, "daacbbca6af3c34e50466c72aed2df4553a08084f6a0551d4ae420a241cb66c6"),
        SMOLVLM_TOKENIZER,
        (WEIGHTS, 1_015_025_832, "d05b567eeaf534e83d375551f068ed57b5f52d37c657197f644af5ef9db091a2"),
    ]),
    ("HuggingFaceTB/SmolVLM-256M-Instruct", "d039ab0d4b9311b617e8ffec1d06c8464364aeb3", Family::SmolVlm, [
        (CONFIG, 7_353, "b70fb4bfde88df9eeebc9d8ff523733b8bf70d6c9b06c610325960e06ae9db52"),
        SMOLVLM_TOKENIZER,
        (WEIGHTS, 513_028_808, "74dea5904032e5ae99a2e0eef5179e6ac0f1dedc3ab0c7c2a5d4d387c843203e"),
    ]),
    ("openai/whisper-tiny", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af", Family::Whisper, [
        (CONFIG, 1_983, "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98"),
        WHISPER_TOKENIZER,
        (WEIGHTS, 151_061_672, "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395"),
    ]),
    ("openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb", Family::Whisper, [
        (CONFIG, 1_983, "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1"),
        WHISPER_TOKENIZER,
        (WEIGHTS, 290_403_936, "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b"),
    ]),
    (DEFAULT_SPEECH, "973afd24965f72e36ca33b3055d56a652f456b4d", Family::Whisper, [
        (CONFIG, 1_967, "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4"),
        WHISPER_TOKENIZER,
        (WEIGHTS, 966_995_080, "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b"),
    ]),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    SmolVlm,
    Whisper,
}

/// Where a model's files come from.
pub struct Source {
    pub name: String,
    pub family: Family,
    /// The commit and its files, or `None` for a folder.
    pins: Option<(&'static str, &'static [Pin; 3])>,
}

/// A model's files, on disk.
pub struct Files(HashMap<&'static str, PathBuf>);

impl Source {
    pub fn for_task(task: Task, model: Option<&str>) -> Result<Self> {
        let (family, default) = match task {
            Task::Transcribe => (Family::Whisper, DEFAULT_SPEECH),
            _ => (Family::SmolVlm, DEFAULT_VISION),
        };
        let source = Self::named(model.unwrap_or(default))?;
        if source.family != family {
            let error =
                Error::new(ErrorKind::Unsupported, format!("{} cannot {task}", source.name));
            return Err(error.with_hint(format!("try {default}")));
        }
        Ok(source)
    }

    /// A folder, or a published model with or without its publisher's name.
    pub fn named(name: &str) -> Result<Self> {
        if Path::new(name).is_dir() {
            return Self::folder(name);
        }
        let is_named = |id: &str| {
            [id, id.rsplit('/').next().unwrap_or(id)].iter().any(|id| id.eq_ignore_ascii_case(name))
        };
        let Some((id, commit, family, pins)) = PUBLISHED.iter().find(|(id, ..)| is_named(id))
        else {
            let known: Vec<&str> = PUBLISHED.iter().map(|(id, ..)| *id).collect();
            let error = Error::new(
                ErrorKind::Config,
                format!("`{name}` is neither a known model nor a folder"),
            );
            return Err(error.with_hint(format!("the known models are {}", known.join(", "))));
        };
        Ok(Self { name: (*id).into(), family: *family, pins: Some((commit, pins)) })
    }

    fn folder(name: &str) -> Result<Self> {
        let wrong =
            |cause: &str| Error::new(ErrorKind::Config, format!("the model folder {name} {cause}"));
        if let Some(missing) = FILES.iter().find(|file| !Path::new(name).join(file).is_file()) {
            return Err(wrong(&format!("has no {missing}")));
        }
        let config: Value =
            read_json(&Path::new(name).join(CONFIG)).map_err(|failure| wrong(&failure.message))?;
        let family = match config["model_type"].as_str() {
            Some("idefics3" | "smolvlm") => Family::SmolVlm,
            Some("whisper") => Family::Whisper,
            _ => return Err(wrong("holds neither SmolVLM nor Whisper")),
        };
        Ok(Self { name: name.into(), family, pins: None })
    }

    /// The hashes of a published model's files. The host hashes those of a folder.
    pub fn pinned_hashes(&self) -> String {
        self.pins.iter().flat_map(|(_, pins)| pins.map(|(.., sha256)| sha256)).collect()
    }

    pub fn folder_files(&self) -> Vec<PathBuf> {
        let files = FILES.map(|file| Path::new(&self.name).join(file));
        if self.pins.is_none() { files.into() } else { Vec::new() }
    }

    /// Whether the first call will have to download, in words.
    pub fn status(&self, host: &Host) -> Result<String> {
        let mut missing = 0;
        for (_, file) in self.downloads() {
            missing += host.downloaded(&file)?.map_or(file.bytes, |_| 0);
        }
        Ok(match missing {
            0 => format!("{} is on this machine", self.name),
            bytes => format!(
                "{} will be downloaded on first use ({} MiB)",
                self.name,
                bytes.div_ceil(1 << 20)
            ),
        })
    }

    pub fn fetch(&self, host: &Host) -> Result<Files> {
        if self.pins.is_none() {
            return Ok(Files(FILES.into_iter().zip(self.folder_files()).collect()));
        }
        let offline = |error: Error| match error.kind {
            ErrorKind::Unavailable if error.hint.is_none() => error.with_hint(
                "set HF_ENDPOINT to a mirror, or give --model a folder that holds the model",
            ),
            _ => error,
        };
        let fetch = |(name, file)| Ok((name, host.download(&file).map_err(offline)?));
        self.downloads().map(fetch).collect::<Result<_>>().map(Files)
    }

    fn downloads(&self) -> impl Iterator<Item = (&'static str, Download)> {
        self.pins.into_iter().flat_map(move |(commit, pins)| {
            pins.map(|(file, bytes, sha256)| {
                (file, Download::from_hub(&self.name, commit, file, sha256, bytes))
            })
        })
    }
}

impl Files {
    pub fn path(&self, name: &str) -> &Path {
        &self.0[name]
    }

    pub fn config<T: DeserializeOwned>(&self) -> Result<T> {
        read_json(self.path(CONFIG))
    }

    pub fn tokenizer(&self) -> Result<tokenizers::Tokenizer> {
        tokenizers::Tokenizer::from_file(self.path(TOKENIZER)).map_err(failed)
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let unreadable =
        |cause: &dyn std::fmt::Display| failed(format!("has an unreadable {CONFIG}: {cause}"));
    serde_json::from_slice(&fs::read(path).map_err(|cause| unreadable(&cause))?)
        .map_err(|cause| unreadable(&cause))
}
