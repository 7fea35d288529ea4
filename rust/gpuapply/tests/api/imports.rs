//! The crate's modules import one way.

use std::fs;
use std::path::Path;

/// Each module may import only those before it.
const RUNTIME: &str = "job elements room profile retry streams results transfer open_device cache readback \
                       decode batch launch worker balance round engine api";
const API: &str = "error value device output script call host lend runner";

/// Checks the modules in `folder`, which reach each other by paths that begin with `prefix`.
fn check_order(folder: &str, prefix: &str, order: &str) {
    let order: Vec<&str> = order.split(' ').collect();
    let place = |module: &str| {
        let found = order.iter().position(|&listed| listed == module);
        found.unwrap_or_else(|| panic!("`{prefix}{module}` has no place in the order of {folder}"))
    };
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if path.is_dir() || matches!(module, "lib" | "mod") {
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let code = text.lines().take_while(|&line| line != "#[cfg(test)]");
        for rest in code.filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| line.split(prefix).skip(1))
        {
            let imported = rest.split([':', ';']).next().unwrap();
            assert!(place(imported) < place(module), "{folder}/{module}.rs imports `{imported}`, which comes later");
        }
    }
}

#[test]
fn the_runtime_imports_one_way() {
    check_order("src", "crate::", RUNTIME);
}

#[test]
fn the_public_interface_imports_one_way() {
    check_order("src/api", "super::", API);
}
