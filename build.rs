//! Embeds the CUDA kernels and the built-in scenes.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    embed("kernels", "kernels.rs")?;
    embed("assets/scenes", "scenes.rs")
}

/// Writes a slice of `(path below folder, contents)` for every file in `folder`.
fn embed(folder: &str, output: &str) -> io::Result<()> {
    println!("cargo::rerun-if-changed={folder}");
    let root = env::current_dir()?.join(folder);
    let mut code = String::from("&[\n");
    for path in files_below(&root)? {
        let name = path.strip_prefix(&root).expect("found below the root");
        let name = name.to_string_lossy().replace('\\', "/");
        writeln!(code, "({name:?}, include_str!({path:?})),").expect("strings grow");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join(output), code + "]")
}

fn files_below(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            files.extend(files_below(&entry.path())?);
        } else if !entry.file_name().to_string_lossy().starts_with('.') {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}
