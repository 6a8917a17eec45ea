//! Values in the memory of C, laid out as its compiler would (IEEE 1800-2017 H.7).
//!
//! A value is read into an earlier one of the same type, which tells the widths and the lengths.

use std::ffi::CString;

use fud3_sim_ir::foreign::CType;
use fud3_sim_ir::{Bits, Value};
use smallvec::SmallVec;

use crate::c::{self, Text};
use crate::vector::Vector;

/// Keeps the strings that have been given to C.
pub(crate) type Strings = Vec<CString>;

pub(crate) fn size(ty: &CType) -> usize {
    match ty {
        CType::Integer { width, .. } => *width as usize / 8,
        CType::Double | CType::Pointer | CType::String | CType::Open(_) => 8,
        CType::Float => 4,
        CType::Scalar { .. } => 1,
        CType::Vector { width, four_state } => width.div_ceil(32) as usize * if *four_state { 8 } else { 4 },
        CType::Array(element, left, right) => size(element) * (left.abs_diff(*right) as usize + 1),
        CType::Unsized(_) => 0,
        CType::Struct(members) => {
            let end = offsets(members).last().map_or(0, |(offset, last)| offset + size(last));
            end.next_multiple_of(alignment(ty))
        }
    }
}

fn alignment(ty: &CType) -> usize {
    match ty {
        CType::Vector { .. } => 4,
        CType::Array(element, ..) | CType::Unsized(element) => alignment(element),
        CType::Struct(members) => members.iter().map(|(_, member)| alignment(member)).max().unwrap_or(1),
        _ => size(ty),
    }
}

fn offsets(members: &[(String, CType)]) -> impl Iterator<Item = (usize, &CType)> {
    members.iter().scan(0usize, |end, (_, member)| {
        let offset = end.next_multiple_of(alignment(member));
        *end = offset + size(member);
        Some((offset, member))
    })
}

/// What C passes or returns in a register.
#[inline]
pub(crate) fn to_word(ty: &CType, value: &Value, strings: &mut Strings) -> u64 {
    match (ty, value) {
        (CType::Float, Value::Real(real)) => (*real as f32).to_bits().into(),
        (_, Value::Real(real)) => real.to_bits(),
        (_, Value::Text(text)) => {
            strings.push(c::terminated(text));
            strings[strings.len() - 1].as_ptr().expose_provenance() as u64
        }
        _ => match (ty, Vector::of(value)) {
            (CType::Scalar { four_state: true }, Some(vector)) => vector.scalar(0).into(),
            (CType::Integer { signed: true, .. }, Some(vector)) => vector.ones().sign_extend(64).low_word(),
            (_, vector) => vector.map_or(0, |vector| vector.ones().low_word()),
        },
    }
}

/// # Safety
///
/// For a string, the word must be 0 or the address of one.
#[inline]
pub(crate) unsafe fn from_word(ty: &CType, word: u64, value: &mut Value) {
    match ty {
        CType::Double => *value = Value::Real(f64::from_bits(word)),
        CType::Float => *value = Value::Real(f32::from_bits(word as u32).into()),
        // SAFETY: the caller has promised it.
        CType::String => *value = Value::Text(unsafe { Text::at(word) }.bytes().to_vec()),
        CType::Scalar { four_state: true } => Vector::from_scalar(1, word as u8).assign_to(value),
        _ => Vector::known(Bits::from_u64(Vector::width_of(value), word)).assign_to(value),
    }
}

/// Fills the start of `memory`.
pub(crate) fn store(ty: &CType, value: &Value, memory: &mut [u8], strings: &mut Strings) {
    match (ty, value) {
        (CType::Array(element, ..), Value::Items(items)) => {
            let cells = memory.chunks_mut(size(element));
            items.iter().zip(cells).for_each(|(item, cell)| store(element, item, cell, strings));
        }
        (CType::Struct(members), Value::Items(items)) => {
            for ((offset, member), item) in offsets(members).zip(items) {
                store(member, item, &mut memory[offset..], strings);
            }
        }
        _ if let Some(vector) = Vector::of(value) => store_vector(ty, &vector, memory),
        _ => memory[..size(ty)].copy_from_slice(&to_word(ty, value, strings).to_le_bytes()[..size(ty)]),
    }
}

/// # Safety
///
/// Each string in the memory must be null or valid.
pub(crate) unsafe fn load(ty: &CType, memory: &[u8], value: &mut Value) {
    // SAFETY: the caller's promise covers every part.
    unsafe {
        match (ty, &mut *value) {
            (CType::Array(element, ..), Value::Items(items)) => {
                items.iter_mut().zip(memory.chunks(size(element))).for_each(|(item, cell)| load(element, cell, item));
            }
            (CType::Struct(members), Value::Items(items)) => {
                offsets(members).zip(items).for_each(|((offset, member), item)| load(member, &memory[offset..], item));
            }
            _ if ty.width().is_some() => load_vector(ty, Vector::width_of(value), memory).assign_to(value),
            _ => from_word(ty, word_in(&memory[..size(ty)]), value),
        }
    }
}

/// `ty` is integral.
pub(crate) fn store_vector(ty: &CType, vector: &Vector, memory: &mut [u8]) {
    let memory = &mut memory[..size(ty)];
    match ty {
        CType::Vector { four_state: true, .. } => {
            for (position, cell) in memory.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                *cell = vector.word(position / 2)[position % 2].to_le_bytes();
            }
        }
        CType::Scalar { four_state: true } => memory[0] = vector.scalar(0),
        _ => {
            for (cell, word) in memory.chunks_mut(8).zip(vector.ones().words()) {
                cell.copy_from_slice(&word.to_le_bytes()[..cell.len()]);
            }
        }
    }
}

/// `ty` is integral, and has room for `width` bits.
pub(crate) fn load_vector(ty: &CType, width: u32, memory: &[u8]) -> Vector {
    let memory = &memory[..size(ty)];
    match ty {
        CType::Vector { four_state: true, .. } => {
            Vector::from_words(width, memory.chunks(8).map(word_in).map(|pair| [pair as u32, (pair >> 32) as u32]))
        }
        CType::Scalar { four_state: true } => Vector::from_scalar(width, memory[0]),
        _ => Vector::known(Bits::from_words(width, &memory.chunks(8).map(word_in).collect::<SmallVec<[_; 4]>>())),
    }
}

/// At most eight bytes, the least significant first.
fn word_in(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// Memory of ours that C may write through its address. It is aligned for any type, and starts as zeros.
pub(crate) struct Memory {
    words: *mut [u64],
}

impl Memory {
    pub fn new(bytes: usize) -> Self {
        Self { words: Box::into_raw(vec![0; bytes.div_ceil(8)].into_boxed_slice()) }
    }

    pub fn start(&self) -> *mut u8 {
        self.words.cast()
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the words are ours, and C is not running.
        unsafe { std::slice::from_raw_parts_mut(self.start(), 8 * self.words.len()) }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: `new` made the pointer from a box.
        drop(unsafe { Box::from_raw(self.words) });
    }
}

/// # Safety
///
/// C must have given the address for a value of this type, which nothing else uses meanwhile.
pub(crate) unsafe fn memory_at<'m>(address: u64, ty: &CType) -> &'m mut [u8] {
    // SAFETY: the caller has promised it.
    unsafe { std::slice::from_raw_parts_mut(std::ptr::with_exposed_provenance_mut(address as usize), size(ty)) }
}
