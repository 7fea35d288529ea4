//! The element types of a `gpuMatrix`, and conversion between them and R's numbers.

use std::borrow::Cow;

use bytemuck::{NoUninit, Pod};

const NA_REAL: f64 = f64::from_bits(0x7FF0_0000_0000_07A2);
const TWO_TO_63: f64 = (1u64 << 63) as f64;

/// How values lie in a buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    Byte,
    Short,
    Float,
    Double,
    Int,
    Long,
    Uint,
    Ulong,
}

/// Some values as a buffer holds them.
pub struct Encoded<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// How many of them the type cannot hold.
    pub misfits: usize,
}

impl Element {
    /// As in gpuMagic, `bool` and `char` are unsigned bytes, and `half` is an unsigned integer too.
    pub fn named(name: &str) -> Self {
        match name {
            "bool" | "char" => Self::Byte,
            "half" => Self::Short,
            "float" => Self::Float,
            "double" => Self::Double,
            "int" => Self::Int,
            "long" => Self::Long,
            "uint" => Self::Uint,
            "ulong" => Self::Ulong,
            _ => panic!("R has checked the element type"),
        }
    }

    pub fn size(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::Short => 2,
            Self::Float | Self::Int | Self::Uint => 4,
            Self::Double | Self::Long | Self::Ulong => 8,
        }
    }

    /// Whether R sees the values as integers, rather than as doubles.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Byte | Self::Int)
    }

    pub fn encode_integers(self, values: &[i32]) -> Encoded<'_> {
        if self == Self::Int {
            return Encoded { bytes: bytemuck::cast_slice(values).into(), misfits: 0 };
        }
        self.encode(values.iter().map(|&value| widen(value)))
    }

    pub fn encode_doubles(self, values: &[f64]) -> Encoded<'_> {
        if self == Self::Double {
            return Encoded { bytes: bytemuck::cast_slice(values).into(), misfits: 0 };
        }
        self.encode(values.iter().copied())
    }

    /// Whole types drop fractions and wrap around, except that `int` has R's `NA` for what it cannot hold.
    fn encode(self, values: impl ExactSizeIterator<Item = f64>) -> Encoded<'static> {
        let fits = |value: f64, limit: f64| value > -1.0 && value < limit;
        let is_int = |value: f64| value.abs() < 2_147_483_648.0;
        match self {
            Self::Byte => pack(values, |value| (whole(value) as u8, fits(value, 256.0))),
            // The name promises fractions, so losing one counts.
            Self::Short => pack(values, |value| (whole(value) as u16, fits(value, 65_536.0) && value.fract() == 0.0)),
            Self::Float => pack(values, |value| (value as f32, (value as f32).is_finite() == value.is_finite())),
            Self::Double => pack(values, |value| (value, true)),
            Self::Int => {
                pack(values, |value| if is_int(value) { (value as i32, true) } else { (i32::MIN, value.is_nan()) })
            }
            // The largest 64-bit values download as the next power of two, so that counts as fitting.
            Self::Long => pack(values, |value| (whole(value), value.abs() <= TWO_TO_63)),
            Self::Uint => pack(values, |value| (whole(value) as u32, fits(value, 4_294_967_296.0))),
            Self::Ulong => pack(values, |value| {
                if value > -1.0 && value <= 2.0 * TWO_TO_63 {
                    (value as u64, true)
                } else {
                    (whole(value) as u64, false)
                }
            }),
        }
    }

    pub fn decode(self, bytes: &[u8], values: &mut [f64]) {
        match self {
            Self::Byte => unpack::<u8>(bytes, values, f64::from),
            Self::Short => unpack::<u16>(bytes, values, f64::from),
            Self::Float => unpack::<f32>(bytes, values, f64::from),
            Self::Double => unpack(bytes, values, |value: f64| value),
            Self::Int => unpack(bytes, values, widen),
            Self::Long => unpack(bytes, values, |value: i64| value as f64),
            Self::Uint => unpack::<u32>(bytes, values, f64::from),
            Self::Ulong => unpack(bytes, values, |value: u64| value as f64),
        }
    }
}

fn widen(value: i32) -> f64 {
    if value == i32::MIN { NA_REAL } else { f64::from(value) }
}

fn whole(value: f64) -> i64 {
    if value.abs() <= TWO_TO_63 { value as i64 } else { i64::MIN }
}

/// `convert` also says whether the value fits.
fn pack<T: NoUninit>(
    values: impl ExactSizeIterator<Item = f64>,
    convert: impl Fn(f64) -> (T, bool),
) -> Encoded<'static> {
    let (mut bytes, mut misfits) = (Vec::with_capacity(values.len() * size_of::<T>()), 0);
    for (cell, fits) in values.map(convert) {
        bytes.extend_from_slice(bytemuck::bytes_of(&cell));
        misfits += usize::from(!fits);
    }
    Encoded { bytes: bytes.into(), misfits }
}

fn unpack<T: Pod>(bytes: &[u8], values: &mut [f64], convert: impl Fn(T) -> f64) {
    for (value, cell) in values.iter_mut().zip(bytes.chunks_exact(size_of::<T>())) {
        *value = convert(bytemuck::pod_read_unaligned(cell));
    }
}
