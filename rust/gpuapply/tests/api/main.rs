//! The crate as its users see it. Only `runs` needs a device.

mod imports;
mod kernels;
mod library;
mod refusals;
mod runs;
mod schedules;
mod scripts;
mod snapshots;
