//! Modules import one way. In each order below, a module may import only those before it.

use std::fs;
use std::path::{Path, PathBuf};

const COMPILER: &str = "counts host refusal site target prelude wording ir strings inputs form memory sharing variation passes \
                        specialise plan schedule emit";
const SPECIALISER: &str = "flow value codegen import eval builtins refusals";
const RUNTIME: &str = "tally job elements room profile drafts edits retry streams results transfer inputs open_device cache \
                       forms readback objects notes decode reading lending table columns totals transcript storing batch \
                       pending building kernels launch overlap worker balance round progress engine api";
const API: &str = "error value device output script call host lend runner";

/// Each source file at or under `path`, with how many `super::` lead from it to the folder that holds `path`.
fn sources(path: &Path, depth: usize) -> Vec<(PathBuf, usize)> {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().flat_map(|entry| sources(&entry.unwrap().path(), depth + 1)).collect();
    }
    vec![(path.into(), depth - usize::from(path.ends_with("mod.rs")))]
}

/// The first name of each path that begins with `prefix`, outside comments and tests.
fn imported<'t>(text: &'t str, prefix: &'t str) -> impl Iterator<Item = &'t str> {
    let code = text.lines().take_while(|&line| line != "#[cfg(test)]");
    let paths =
        code.filter(|line| !line.trim_start().starts_with("//")).flat_map(move |line| line.split(prefix).skip(1));
    paths.map(|rest| rest.split([':', ';']).next().unwrap())
}

/// The imports that go the wrong way among the modules in `folder`, whose own path is `prefix`.
fn wrong_imports(folder: &str, prefix: &str, order: &str) -> Vec<String> {
    let place = |module: &str| {
        let found = order.split(' ').position(|listed| listed == module);
        found.unwrap_or_else(|| panic!("`{prefix}{module}` has no place in the order of {folder}"))
    };
    let mut wrong = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        for (file, depth) in sources(&path, 1).into_iter().filter(|_| !matches!(module, "lib" | "mod")) {
            let (text, upwards) = (fs::read_to_string(&file).unwrap(), "super::".repeat(depth));
            let later =
                imported(&text, prefix).chain(imported(&text, &upwards)).filter(|&to| place(to) > place(module));
            wrong.extend(later.map(|to| format!("{} imports `{to}`", file.display())));
        }
    }
    wrong
}

#[test]
fn the_compiler_imports_one_way() {
    assert_eq!(wrong_imports("../compiler/src", "crate::", COMPILER), [""; 0]);
    assert_eq!(wrong_imports("../compiler/src/specialise", "crate::specialise::", SPECIALISER), [""; 0]);
}

#[test]
fn the_runtime_imports_one_way() {
    assert_eq!(wrong_imports("src", "crate::", RUNTIME), [""; 0]);
    assert_eq!(wrong_imports("src/api", "crate::api::", API), [""; 0]);
}

#[test]
fn an_import_of_a_later_layer_is_found() {
    let swapped = SPECIALISER.replace("eval builtins", "builtins eval");
    let wrong = wrong_imports("../compiler/src/specialise", "crate::specialise::", &swapped);
    assert!(wrong.iter().any(|import| import.ends_with("imports `eval`")));
}
