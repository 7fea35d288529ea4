use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{env, thread};

use gpuapply_device::{DeviceError, KernelArg, Origin, set_cache_folder};

use crate::support::{SOURCE, TINY_SOURCE, assert_passed, device, folder, fresh_folder, in_child, isolated, rerun};

/// Builds a kernel with a cache in `folder`, and checks that it works.
pub fn build_and_run(folder: PathBuf, flags: &str) -> Origin {
    set_cache_folder(Some(folder));
    let device = device();
    let (program, origin) = device.build_with_origin(TINY_SOURCE, flags).unwrap();
    let (buffer, mut result) = (device.upload(&[0]).unwrap(), [0]);
    device.launch(&program.kernel("seven").unwrap(), &[KernelArg::Buffer(&buffer)], 1, 1).unwrap();
    buffer.read(0, &mut result).unwrap();
    assert_eq!(result, [7]);
    origin
}

fn files(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_program_is_built_once_for_its_source_and_flags() {
    let device = device();
    let (first, origin) = device.build_with_origin(TINY_SOURCE, "-DONCE").unwrap();
    let (second, repeated) = device.build_with_origin(TINY_SOURCE, "-DONCE").unwrap();
    assert_eq!((origin, repeated), (Origin::Built, Origin::Memory));
    assert!(Arc::ptr_eq(&first, &second));
    assert!(!Arc::ptr_eq(&first, &device.build(TINY_SOURCE, "").unwrap()));
}

#[test]
fn bad_names_and_text_are_errors() {
    let device = device();
    for name in ["absent", "add\0"] {
        assert_eq!(
            device.build(SOURCE, "").unwrap().kernel(name).unwrap_err(),
            DeviceError::NoSuchKernel { name: name.into() }
        );
    }
    for (source, flags) in [("", ""), ("\0", ""), (SOURCE, "\0")] {
        assert!(matches!(device.build(source, flags), Err(DeviceError::InvalidRequest(_))));
    }
}

#[test]
fn a_failed_build_gives_the_log_and_saves_the_source() {
    let source = "kernel void broken() { undeclared_name = 1; }";
    let error = device().build(source, "").unwrap_err();
    let DeviceError::Build { source_path: Some(path), .. } = &error else { panic!("{error}") };
    assert_eq!(fs::read_to_string(path).unwrap(), source);
    assert!(error.to_string().contains("undeclared_name") && error.to_string().contains(path.to_str().unwrap()));
    fs::remove_file(path).unwrap();
}

#[test]
fn the_disk_cache_serves_later_processes_and_mends_itself() {
    if in_child() {
        let origin = build_and_run(folder(), &env::var("FLAGS").unwrap_or_default());
        return assert_eq!(format!("{origin:?}"), env::var("ORIGIN").unwrap());
    }
    let folder = fresh_folder();
    let expect = |origin| assert_passed(&rerun(&[("ORIGIN", origin)]));
    expect("Built");
    expect("Disk");
    let [file] = &files(&folder)[..] else { panic!("expected one file") };
    let mut bytes = fs::read(file).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    for damaged in [&bytes[..], &bytes[..3]] {
        fs::write(file, damaged).unwrap();
        expect("Built");
    }
    expect("Disk");
    assert_passed(&rerun(&[("ORIGIN", "Built"), ("FLAGS", "-DONCE")]));
}

#[test]
fn processes_can_fill_one_cache_at_once() {
    if in_child() {
        return assert_ne!(build_and_run(folder(), ""), Origin::Memory);
    }
    let (folder, name) = (fresh_folder(), thread::current().name().unwrap().to_owned());
    let start = |_| thread::Builder::new().name(name.clone()).spawn(|| rerun(&[])).unwrap();
    [0, 1, 2].map(start).into_iter().for_each(|child| assert_passed(&child.join().unwrap()));
    assert_eq!(files(&folder).len(), 1);
}

#[test]
fn the_disk_cache_drops_its_oldest_files_and_no_others() {
    let folder = fresh_folder();
    isolated(&[], || {
        let [old, foreign] = ["gpuapply-kernel-old.bin", "notes.bin"].map(|name| folder.join(name));
        for path in [&old, &foreign] {
            let file = File::create(path).unwrap();
            file.set_len(128 << 20).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        build_and_run(folder.clone(), "");
        assert_eq!((old.exists(), foreign.exists(), files(&folder).len()), (false, true, 2));
        fs::remove_file(foreign).unwrap();
    });
}

#[test]
fn an_unusable_cache_folder_is_no_error() {
    let file = fresh_folder().join("file");
    fs::write(&file, "").unwrap();
    isolated(&[], || assert_eq!(build_and_run(file.join("cache"), ""), Origin::Built));
}
