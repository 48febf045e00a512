//! Where the model comes from: its makers' files, pinned by commit and hash, or a folder.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use medialens_plugin_api::{Download, Error, ErrorKind, Host, Result};

pub const PUBLISHED: &str = "PP-OCRv6-small";

pub const FOLDER_HINT: &str = "`model` under [providers.ppocr] can name a folder with det.onnx, \
    rec.onnx and, unless rec.onnx holds its dictionary, inference.yml";

const DETECTOR: &str = "det.onnx";
const RECOGNIZER: &str = "rec.onnx";
const DICTIONARY: &str = "inference.yml";

/// The detector, the recognizer and its dictionary.
fn downloads() -> [Download; 3] {
    let detector = Download::from_hub(
        "PaddlePaddle/PP-OCRv6_small_det_onnx",
        "28fe5895c24fd108c19eb3e8479f4ab385fbfc62",
        "inference.onnx",
        "d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e",
        9_880_512,
    );
    let recognizer = |file, sha256, bytes| {
        let commit = "b8f84f0b80c529de40b4fbb3544b84fa7233a513";
        Download::from_hub("PaddlePaddle/PP-OCRv6_small_rec_onnx", commit, file, sha256, bytes)
    };
    [
        detector,
        recognizer(
            "inference.onnx",
            "5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634",
            21_159_378,
        ),
        recognizer(
            "inference.yml",
            "ab078671bb49f06228eadccd34f1bb501e157f7a047095ffb943ba81512c77d1",
            150_579,
        ),
    ]
}

pub enum ModelSource<'a> {
    Published,
    Folder(&'a Path),
}

/// A model's files, on disk.
pub struct ModelFiles {
    pub detector: PathBuf,
    pub recognizer: PathBuf,
    pub dictionary: Option<PathBuf>,
}

impl<'a> ModelSource<'a> {
    pub fn parse(name: Option<&'a str>) -> Result<Self> {
        let Some(name) = name.filter(|name| !name.eq_ignore_ascii_case(PUBLISHED)) else {
            return Ok(Self::Published);
        };
        let wrong = |message| Err(Error::new(ErrorKind::Config, message).with_hint(FOLDER_HINT));
        let folder = Path::new(name);
        if !folder.is_dir() {
            return wrong(format!("`{name}` is neither {PUBLISHED} nor a folder"));
        }
        match [DETECTOR, RECOGNIZER].into_iter().find(|file| !folder.join(file).is_file()) {
            Some(missing) => wrong(format!("the model folder {name} has no {missing}")),
            None => Ok(Self::Folder(folder)),
        }
    }

    /// The hashes of a published model's files. The host hashes those of a folder.
    pub fn pinned_hashes(&self) -> String {
        match self {
            Self::Published => downloads().map(|file| file.sha256).concat(),
            Self::Folder(_) => String::new(),
        }
    }

    pub fn folder_files(&self) -> Vec<PathBuf> {
        let Self::Folder(folder) = self else { return Vec::new() };
        [DETECTOR, RECOGNIZER, DICTIONARY].map(|file| folder.join(file)).into()
    }

    /// How much the first call will have to download.
    pub fn missing_bytes(&self, host: &Host) -> Result<u64> {
        let missing = |file: &Download| Ok(host.downloaded(file)?.map_or(file.bytes, |_| 0));
        match self {
            Self::Published => downloads().iter().map(missing).sum(),
            Self::Folder(_) => Ok(0),
        }
    }

    pub fn fetch(&self, host: &Host) -> Result<ModelFiles> {
        if let Self::Folder(folder) = self {
            return Ok(ModelFiles {
                detector: folder.join(DETECTOR),
                recognizer: folder.join(RECOGNIZER),
                dictionary: Some(folder.join(DICTIONARY)).filter(|path| path.is_file()),
            });
        }
        let offline = |error: Error| match error.kind {
            ErrorKind::Unavailable if error.hint.is_none() => {
                error.with_hint(format!("HF_ENDPOINT can name a mirror, and {FOLDER_HINT}"))
            }
            _ => error,
        };
        let fetch = |file| host.download(file).map_err(offline);
        let [detector, recognizer, dictionary] = &downloads();
        Ok(ModelFiles {
            detector: fetch(detector)?,
            recognizer: fetch(recognizer)?,
            dictionary: Some(fetch(dictionary)?),
        })
    }
}

impl fmt::Display for ModelSource<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Published => f.write_str(PUBLISHED),
            Self::Folder(folder) => write!(f, "the model in {}", folder.display()),
        }
    }
}
