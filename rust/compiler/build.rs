//! Lists the prelude's files, so that adding one takes no Rust.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(files_under(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "R") {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=prelude");
    let mut list = String::from("&[\n");
    for path in files_under(Path::new("prelude"))? {
        let topic = path.file_stem().unwrap_or_default();
        list += &format!("({topic:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))),\n");
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    fs::write(folder.join("prelude.rs"), list + "]")
}
