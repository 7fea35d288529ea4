//! The default device. R computes in doubles, and most GPUs have a few units for them beside many for floats.

use std::cmp::Reverse;

use crate::discovery::inventory;
use crate::{DeviceError, DeviceInfo, DeviceKind, Result};

/// A CPU gets less of its peak than a GPU, and a GPU does its work on integers beside that on doubles.
const CPU_HANDICAP: usize = 3;

/// The index of the device that is likely to be fastest with doubles, else of a GPU. Flawed devices come last.
pub fn default_device() -> Result<usize> {
    let best = inventory()?.devices.iter().map(|(_, info)| info).min_by_key(|info| Reverse(merit(info)));
    best.map(|info| info.index).ok_or(DeviceError::NoPlatform)
}

fn merit(info: &DeviceInfo) -> impl Ord + use<> {
    let speed = info.compute_units.saturating_mul(info.clock_mhz).saturating_mul(doubles_per_cycle(info));
    let speed = if info.kind == DeviceKind::Cpu { speed / CPU_HANDICAP } else { speed };
    (info.flaw.is_none(), info.doubles, info.kind != DeviceKind::Other, speed)
}

/// For each compute unit. OpenCL does not tell, so the cards that are made for computing are known by their kinds.
fn doubles_per_cycle(info: &DeviceInfo) -> usize {
    let is_instinct = ["gfx906", "gfx908", "gfx90a", "gfx94", "gfx95"].iter().any(|kind| info.name.starts_with(kind));
    match info.compute_capability {
        _ if info.kind == DeviceKind::Cpu => info.double_lanes.max(1),
        [6..=10, 0] => 32,
        _ if is_instinct => 32,
        _ if info.name.contains("Data Center GPU Max") => 16,
        // Intel's count each execution unit as a compute unit.
        _ if info.unified_memory => 1,
        _ => 2,
    }
}

#[cfg(test)]
mod tests {
    use super::DeviceKind::{Cpu, Gpu};
    use super::*;

    #[test]
    fn devices_rank_by_their_speed_with_doubles() {
        let any = crate::devices().unwrap().remove(0);
        let best_first = [
            (Gpu, true, [8, 0], 108, 1400),
            (Gpu, true, [8, 9], 128, 2500),
            (Cpu, true, [0, 0], 32, 4000),
            (Gpu, true, [8, 6], 16, 1700),
            (Cpu, true, [0, 0], 2, 3000),
            (Gpu, false, [0, 0], 512, 2400),
        ];
        let merits = best_first.map(|(kind, doubles, compute_capability, compute_units, clock_mhz)| {
            let plain = DeviceInfo { double_lanes: 8, unified_memory: kind == Cpu, ..any.clone() };
            merit(&DeviceInfo { kind, doubles, compute_capability, compute_units, clock_mhz, ..plain })
        });
        assert!(merits.is_sorted_by(|better, worse| better > worse));
    }
}
