//! Lists the prelude's files, so that adding one takes no Rust.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=prelude");
    let mut names = Vec::new();
    for entry in fs::read_dir("prelude")? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.sort();
    let mut list = String::from("&[\n");
    for topic in names.iter().filter_map(|name| name.strip_suffix(".R")) {
        list += &format!("({topic:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/prelude/{topic}.R\"))),\n");
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    fs::write(folder.join("prelude.rs"), list + "]")
}
