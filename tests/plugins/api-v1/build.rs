//! abi_stable writes the package's name and version into every layout, and the loader compares
//! them. A workspace cannot hold the real name twice, so it is given to the compiler alone.

fn main() {
    println!("cargo::rerun-if-changed=Cargo.toml");
    println!("cargo::rustc-env=CARGO_PKG_NAME=medialens-plugin-api");
    println!("cargo::rustc-env=CARGO_PKG_VERSION=1.0.0");
}
