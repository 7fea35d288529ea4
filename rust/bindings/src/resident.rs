//! The device side of a `gpuMatrix`, for R/gpu-matrix.R. An external pointer owns it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use extendr_api::prelude::*;
use extendr_ffi::{self as ffi, SEXP, SEXPTYPE};
use gpuapply::embed::device::{Buffer, Device, DeviceError, Launch};
use gpuapply::embed::{CellType, single_precision};

use crate::elements::{Element, Encoded};
use crate::failure::{Failure, answer};
use crate::sexp::{Sexp, allocate, check_interrupt, sheltered};

const POLL_INTERVAL: Duration = Duration::from_millis(50);

type Result<T, E = Failure> = std::result::Result<T, E>;

pub struct Resident {
    pub element: Element,
    pub buffer: Arc<Buffer<'static>>,
    /// The same values for compiled functions that need another type or device, kept until the buffer changes.
    copies: RefCell<Vec<(Element, Arc<Buffer<'static>>)>>,
    last_launch: RefCell<Option<Launch>>,
}

impl Resident {
    /// `None` for a pointer that was saved and restored.
    pub fn behind(pointer: Sexp) -> Option<Rc<Self>> {
        if pointer.kind() != SEXPTYPE::EXTPTRSXP {
            return None;
        }
        // SAFETY: only `into_pointer` makes pointers with this tag, and the finalizer clears what it frees.
        unsafe {
            let ours = Sexp(ffi::R_ExternalPtrTag(pointer.0)) == tag();
            ours.then(|| ffi::R_ExternalPtrAddr(pointer.0).cast::<Rc<Self>>().as_ref().cloned())?
        }
    }

    pub fn expect(pointer: Sexp) -> Rc<Self> {
        Self::behind(pointer).expect("R has checked the buffer")
    }

    fn into_pointer(self) -> Robj {
        // SAFETY: the pointer is protected before R next allocates, and owns the box only once nothing can fail. The
        // finalizer does not run at exit, when the driver may be gone.
        unsafe {
            let tag = tag();
            let pointer = allocate(1, || ffi::R_MakeExternalPtr(std::ptr::null_mut(), tag.0, ffi::R_NilValue));
            let raw = Sexp::from(&pointer).0;
            sheltered(|| ffi::R_RegisterCFinalizerEx(raw, Some(finalize), ffi::Rboolean::FALSE));
            ffi::R_SetExternalPtrAddr(raw, Box::into_raw(Box::new(Rc::new(self))).cast());
            pointer
        }
    }

    pub fn length(&self) -> usize {
        self.buffer.len() / self.element.size()
    }

    /// Notes that a hand-written kernel may be changing the values.
    pub fn note_launch(&self, launch: &Launch) {
        self.copies.take();
        self.last_launch.replace(Some(launch.clone()));
    }

    /// Waits for hand-written kernels, in a way that the user can interrupt.
    pub fn wait(&self) -> Result<()> {
        let Some(launch) = self.last_launch.borrow().clone() else { return Ok(()) };
        while launch.wait_for(POLL_INTERVAL)?.is_none() {
            check_interrupt()?;
        }
        self.last_launch.take();
        Ok(())
    }

    fn read_doubles(&self, values: &mut [f64]) -> Result<(), DeviceError> {
        if self.element == Element::Double {
            return self.buffer.read(0, bytemuck::cast_slice_mut(values));
        }
        let mut bytes = vec![0; self.buffer.len()];
        self.buffer.read(0, &mut bytes)?;
        self.element.decode(&bytes, values);
        Ok(())
    }

    fn read_integers(&self, values: &mut [i32]) -> Result<(), DeviceError> {
        if self.element == Element::Int {
            return self.buffer.read(0, bytemuck::cast_slice_mut(values));
        }
        let mut bytes = vec![0; values.len()];
        self.buffer.read(0, &mut bytes)?;
        values.iter_mut().zip(bytes).for_each(|(value, byte)| *value = byte.into());
        Ok(())
    }

    /// The values, as a new R vector.
    pub fn download(&self) -> Result<Robj> {
        self.wait()?;
        let length = self.length();
        let kind = if self.element.is_integer() { SEXPTYPE::INTSXP } else { SEXPTYPE::REALSXP };
        // SAFETY: the closure owns nothing while R allocates.
        let mut vector = unsafe { allocate(length, || ffi::Rf_allocVector(kind, length as isize)) };
        if self.element.is_integer() {
            self.read_integers(vector.as_integer_slice_mut().expect("an integer vector"))?;
        } else {
            self.read_doubles(vector.as_real_slice_mut().expect("a double vector"))?;
        }
        Ok(vector)
    }

    /// A buffer on `device` with the values in this type: the matrix's own if that fits, or else a copy.
    pub fn view(&self, device: &Arc<Device>, cell: CellType) -> Result<Arc<Buffer<'static>>, DeviceError> {
        let element = match cell {
            CellType::Int => Element::Int,
            CellType::Float => Element::Float,
            CellType::Double => Element::Double,
        };
        let own = (self.element, self.buffer.clone());
        let fits = |(held, buffer): &&(Element, Arc<Buffer>)| *held == element && Arc::ptr_eq(buffer.device(), device);
        if let Some((_, buffer)) = [&own].into_iter().chain(self.copies.borrow().iter()).find(fits) {
            return Ok(buffer.clone());
        }
        let mut values = vec![0.0; self.length()];
        self.read_doubles(&mut values)?;
        let bytes = match cell {
            CellType::Float => values.iter().flat_map(|&value| single_precision(value).to_ne_bytes()).collect(),
            _ => element.encode_doubles(&values).bytes,
        };
        let copy = Arc::new(device.upload(&bytes)?);
        self.copies.borrow_mut().push((element, copy.clone()));
        Ok(copy)
    }
}

extern "C" fn finalize(pointer: SEXP) {
    // SAFETY: the pointer is from `into_pointer`, so it holds that box until it is cleared here.
    unsafe {
        let resident = ffi::R_ExternalPtrAddr(pointer).cast::<Rc<Resident>>();
        ffi::R_ClearExternalPtr(pointer);
        if !resident.is_null() {
            drop(Box::from_raw(resident));
        }
    }
}

fn tag() -> Sexp {
    Sexp::symbol("gpuapply_buffer").expect("a plain name")
}

/// The cells of a logical, integer or double vector.
pub fn encode(element: Element, vector: &Robj) -> Encoded<'_> {
    let vector = Sexp::from(vector);
    // SAFETY: the type is right, and the result borrows the vector.
    unsafe {
        match vector.kind() {
            SEXPTYPE::REALSXP => element.encode_doubles(vector.values(vector.length())),
            SEXPTYPE::INTSXP | SEXPTYPE::LGLSXP => element.encode_integers(vector.values(vector.length())),
            _ => panic!("R has checked that these are numbers"),
        }
    }
}

pub fn open_device(id: i32) -> Result<Arc<Device>, DeviceError> {
    Device::open(id as usize - 1)
}

/// A buffer of zeros.
#[extendr]
fn allocate_resident(device: i32, element: &str, length: f64) -> Robj {
    answer(|| {
        let element = Element::named(element);
        let buffer = open_device(device)?.allocate((length as usize).saturating_mul(element.size()))?;
        buffer.fill(&[0; 8][..element.size()])?;
        let (copies, last_launch) = Default::default();
        Ok(Resident { element, buffer: Arc::new(buffer), copies, last_launch }.into_pointer().into())
    })
}

/// Returns how many of the values the type cannot hold.
#[extendr]
fn write_resident(pointer: Robj, values: Robj) -> Robj {
    answer(|| {
        let resident = Resident::expect(Sexp::from(&pointer));
        let encoded = encode(resident.element, &values);
        resident.wait()?;
        resident.copies.take();
        resident.buffer.write(0, &encoded.bytes)?;
        Ok((encoded.misfits as f64).into())
    })
}

#[extendr]
fn read_resident(pointer: Robj) -> Robj {
    answer(|| Ok(Resident::expect(Sexp::from(&pointer)).download()?.into()))
}

/// Frees a buffer without waiting for the collector. Kernels that are using it are not affected.
#[extendr]
fn free_resident(pointer: Robj) -> Robj {
    answer(|| {
        let pointer = Sexp::from(&pointer);
        if Resident::behind(pointer).is_some() {
            finalize(pointer.0);
        }
        Ok(().into())
    })
}

#[extendr]
fn resident_status(pointer: Robj) -> Robj {
    answer(|| {
        let status = match Resident::behind(Sexp::from(&pointer)) {
            None => "absent",
            Some(resident) if resident.buffer.device().is_lost() => "lost",
            Some(_) => "live",
        };
        Ok(status.into())
    })
}

#[extendr]
fn bytes_in_use(device: i32) -> Robj {
    answer(|| Ok((open_device(device)?.bytes_in_use() as f64).into()))
}

extendr_module! {
    mod resident;
    fn allocate_resident;
    fn write_resident;
    fn read_resident;
    fn free_resident;
    fn resident_status;
    fn bytes_in_use;
}
