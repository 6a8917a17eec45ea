//! Bits and parts of the vectors that C holds (IEEE 1800-2017 H.11.5).
//!
//! Each function takes the number of planes: 1 for `svBitVecVal`, and 2 for `svLogicVecVal`. C must pass a vector that
//! has the bits that it names.

use std::ffi::c_int;

use crate::symbols::{Symbol, table};

pub(super) fn symbols() -> Vec<Symbol> {
    table! {
        svGetBitselBit => get_bit::<1>,
        svGetBitselLogic => get_bit::<2>,
        svPutBitselBit => put_bit::<1>,
        svPutBitselLogic => put_bit::<2>,
        svGetPartselBit => get_part::<1>,
        svGetPartselLogic => get_part::<2>,
        svPutPartselBit => put_part::<1>,
        svPutPartselLogic => put_part::<2>,
    }
}

unsafe extern "C" fn get_bit<const PLANES: usize>(vector: *const [u32; PLANES], at: c_int) -> u8 {
    // SAFETY: see the top of the file.
    let word = unsafe { *vector.offset((at >> 5) as isize) };
    (0..PLANES).map(|plane| ((word[plane] >> (at & 31) & 1) as u8) << plane).sum()
}

unsafe extern "C" fn put_bit<const PLANES: usize>(vector: *mut [u32; PLANES], at: c_int, scalar: u8) {
    // SAFETY: see the top of the file.
    let word = unsafe { &mut *vector.offset((at >> 5) as isize) };
    for (plane, bits) in word.iter_mut().enumerate() {
        *bits = *bits & !(1 << (at & 31)) | u32::from(scalar >> plane & 1) << (at & 31);
    }
}

unsafe extern "C" fn get_part<const PLANES: usize>(
    part: *mut [u32; PLANES],
    vector: *const [u32; PLANES],
    from: c_int,
    width: c_int,
) {
    // SAFETY: see the top of the file.
    unsafe {
        for at in 0..(width + 31) & !31 {
            put_bit(part, at, if at < width { get_bit(vector, from + at) } else { 0 });
        }
    }
}

/// The part comes by value, and both ABIs pass a struct of two words as they do one integer.
unsafe extern "C" fn put_part<const PLANES: usize>(vector: *mut [u32; PLANES], part: u64, from: c_int, width: c_int) {
    let part: [u32; PLANES] = std::array::from_fn(|plane| (part >> (32 * plane)) as u32);
    // SAFETY: see the top of the file.
    (0..width.min(32)).for_each(|at| unsafe { put_bit(vector, from + at, get_bit(&part, at)) });
}
