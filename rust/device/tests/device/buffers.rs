use gpuapply_device::{DeviceError, KernelArg};

use crate::support::{add, device, isolated, kernel, pattern, stand_in};

#[test]
fn bytes_come_back_as_written() {
    let device = device();
    for length in [0, 1, 7, 65_536, 65_537, 3_000_001] {
        let (bytes, buffer) = (pattern(length), device.allocate(length + 5).unwrap());
        buffer.fill(&[9]).unwrap();
        buffer.write(3, &bytes).unwrap();
        let mut back = vec![0; length + 4];
        buffer.read(1, &mut back).unwrap();
        assert!(back == [&[9, 9], &bytes[..], &[9, 9]].concat(), "{length} bytes");
    }
}

#[test]
fn parts_are_read_each_from_its_own_offset() {
    let bytes = pattern(9_000_000);
    let buffer = device().upload(&bytes).unwrap();
    for length in [10, 700_001, 4_500_000] {
        let (offsets, mut parts) = ([4_500_000, 3, 77], [length, 0, length - 1].map(|length| vec![0; length]));
        buffer.read_parts(offsets.into_iter().zip(parts.iter_mut().map(Vec::as_mut_slice)).collect()).unwrap();
        assert!(offsets.iter().zip(&parts).all(|(&offset, part)| bytes[offset..].starts_with(part)), "{length} bytes");
    }
    let outcome = buffer.read_parts(vec![(0, &mut vec![0; 4_000_000]), (8_999_999, &mut [0; 2])]);
    assert!(matches!(outcome, Err(DeviceError::InvalidRequest(_))));
}

#[test]
fn many_small_writes_keep_their_order_and_their_data() {
    let buffer = device().allocate(601).unwrap();
    for place in 0..600 {
        buffer.write(place, &[(place % 251) as u8, 255]).unwrap();
    }
    let mut back = vec![0; 600];
    buffer.read(0, &mut back).unwrap();
    assert_eq!(back, pattern(600));
}

#[test]
fn empty_buffers_can_be_used_like_any_other() {
    let device = device();
    let (empty, addresses) = (device.share(&[]).unwrap(), device.allocate(16).unwrap());
    assert!(empty.is_empty());
    let arguments = [&empty, &addresses].map(KernelArg::Buffer);
    device.launch(&kernel(&device, "address"), &arguments, 1, 1).unwrap().wait().unwrap();
    device.allocate(0).unwrap().fill(&[0; 8]).unwrap();
    device.output(&mut []).unwrap().fetch().unwrap();
}

#[test]
fn impossible_requests_are_refused() {
    let device = device();
    let buffer = device.allocate(12).unwrap();
    for outcome in [
        buffer.write(9, &[0; 4]),
        buffer.write(usize::MAX, &[0; 4]),
        buffer.read(13, &mut []),
        buffer.fill(&[]),
        buffer.fill(&[0; 3]),
        buffer.fill(&[0; 8]),
        device.share(&[0; 8]).unwrap().write(0, &[1]),
    ] {
        assert!(matches!(outcome, Err(DeviceError::InvalidRequest(_))), "{outcome:?}");
    }
    assert!(matches!(device.allocate(usize::MAX), Err(DeviceError::Allocation { .. })));
}

#[test]
fn a_cpu_works_on_r_vectors_in_place() {
    let device = device();
    if !device.info().platform_name.contains("Portable") {
        return;
    }
    // R's data starts 48 bytes into an allocation, short of the 128-byte alignment that PoCL asks for.
    let (source, mut target) = (vec![0; 4096], vec![0; 4096]);
    let source = &source[source.as_ptr().align_offset(128) + 48..];
    let start = target.as_ptr().align_offset(128) + 48;
    let target = &mut target[start..start + 16];
    {
        let (input, mut output) = (device.share(source).unwrap(), device.output(target).unwrap());
        device.launch(&kernel(&device, "address"), &[&input, output.buffer()].map(KernelArg::Buffer), 1, 1).unwrap();
        output.fetch().unwrap();
    }
    assert_eq!(target.to_vec(), [source.as_ptr(), target.as_ptr()].map(|at| (at as u64).to_ne_bytes()).concat());
}

#[test]
fn inputs_may_be_the_same_memory_or_overlap() {
    isolated(&[("OPENCL_DYLIB_PATH", &stand_in("pedantic-loader.so"))], || {
        let (device, bytes) = (device(), pattern(200));
        let bytes = &bytes[bytes.as_ptr().align_offset(8)..];
        let _held = device.share(&bytes[8..128]).unwrap();
        for part in [&bytes[8..128], &bytes[..16], &bytes[64..72], &bytes[120..], &bytes[128..]] {
            assert_eq!(add(&device, part, 0).unwrap(), part);
        }
    });
}

#[test]
fn misaligned_input_is_still_right() {
    assert_eq!(add(&device(), &pattern(5)[1..], 1).unwrap(), [2, 3, 4, 5]);
}

#[test]
fn dropped_buffers_are_no_longer_counted() {
    isolated(&[], || {
        let device = device();
        for length in (0..300).map(|step| step * 1000) {
            let buffer = device.allocate(length).unwrap();
            assert!((length..=length + length / 8 + 256).contains(&device.bytes_in_use()));
            drop(buffer);
            assert_eq!(device.bytes_in_use(), 0);
        }
    });
}
