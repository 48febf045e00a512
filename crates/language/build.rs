//! Lists the files in `languages`, so that adding one takes no code.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=languages");
    let paths = fs::read_dir("languages")?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<io::Result<Vec<PathBuf>>>()?;
    paths.retain(|path| path.extension().is_some_and(|it| it == "toml"));
    // English names the concepts, and wins a tie.
    paths.sort_by_key(|path| (!path.ends_with("en.toml"), path.clone()));
    // The list holds no absolute path: Cargo reuses it when the checkout moves.
    let files = String::from_iter(paths.iter().map(|path| {
        format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?})),"#)
    }));
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::write(out.join("files.rs"), format!("&[{files}]"))
}
