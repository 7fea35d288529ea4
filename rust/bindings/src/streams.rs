//! Jumps straight to one element's L'Ecuyer-CMRG stream, for the elements that R runs itself.

use std::array;

use extendr_api::prelude::*;
use gpuapply::embed::StreamState;

type Matrix = [[u64; 3]; 3];

/// The modulus and one-step matrix of each half of MRG32k3a (L'Ecuyer, 1999).
const HALVES: [(u64, Matrix); 2] = [
    (4_294_967_087, [[0, 1, 0], [0, 0, 1], [4_294_967_087 - 810_728, 1_403_580, 0]]),
    (4_294_944_443, [[0, 1, 0], [0, 0, 1], [4_294_944_443 - 1_370_589, 0, 527_612]]),
];

const LOG2_STREAM_LENGTH: u32 = 127;

pub fn from_r(state: &Robj) -> Option<StreamState> {
    let state: [i32; 6] = state.as_integer_slice()?.try_into().ok()?;
    Some(state.map(i32::cast_unsigned))
}

fn dot(row: [u64; 3], column: [u64; 3], modulus: u64) -> u64 {
    row.iter().zip(column).map(|(a, b)| a * b % modulus).sum::<u64>() % modulus
}

/// The state `streams` streams after `state`.
pub fn skip(mut state: StreamState, streams: u64) -> StreamState {
    for (half, (modulus, mut jump)) in state.chunks_exact_mut(3).zip(HALVES) {
        let mut values: [u64; 3] = array::from_fn(|i| half[i].into());
        for power in 0..LOG2_STREAM_LENGTH + (u64::BITS - streams.leading_zeros()) {
            if power >= LOG2_STREAM_LENGTH && (streams >> (power - LOG2_STREAM_LENGTH)) & 1 == 1 {
                values = jump.map(|row| dot(row, values, modulus));
            }
            jump = jump.map(|row| array::from_fn(|j| dot(row, jump.map(|other| other[j]), modulus)));
        }
        half.copy_from_slice(&values.map(|value| value as u32));
    }
    state
}
