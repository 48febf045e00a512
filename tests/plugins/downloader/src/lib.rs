//! Downloads the file that its options describe, and answers with the file's path.

use medialens_plugin_api::{
    Download, Host, Manifest, MediaKind, Options, Provider, Reply, Request, Result, Task, json,
};

medialens_plugin_api::export!("downloader", Downloader);

struct Downloader(Download);

impl Provider for Downloader {
    fn manifest() -> Manifest {
        Manifest::new("downloader", "0.0.0")
            .task(Task::Describe, &[MediaKind::Image], None)
            .never_cached()
            .options_schema(json!({"type": "object"}))
    }

    fn open(options: &Options) -> Result<Self> {
        options.parse().map(Self)
    }

    fn run(&self, _: &Request, host: &Host) -> Result<Reply> {
        let path = host.download(&self.0)?;
        host.check()?;
        Ok(Reply::new(path.display().to_string()))
    }
}
