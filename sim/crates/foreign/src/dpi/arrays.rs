//! Open arrays: a copy of the actual argument in C's layout, with its bounds (IEEE 1800-2017 H.12).
//!
//! A function that takes indices is generic over their number, of which 0 stands for as many as the array needs. Each
//! is defined with the most parameters. Both ABIs pass integers to a variadic function as they do to any other, and
//! let a caller leave out those that the callee ignores.

use std::ffi::c_int;

use fud3_sim_ir::foreign::CType;
use fud3_sim_ir::{Bits, Value};

use super::marshal::{self, Memory, Strings};
use crate::symbols::{Symbol, table};
use crate::vector::Vector;

pub(super) struct OpenArray {
    /// Outermost first.
    dimensions: Vec<Dimension>,
    element: CType,
    /// The whole, as an array of fixed size. It is absent if there are no elements.
    layout: Option<CType>,
    memory: Memory,
}

#[derive(Clone, Copy, Default)]
struct Dimension {
    left: i32,
    right: i32,
    size: usize,
}

impl Dimension {
    fn low(self) -> i32 {
        if self.size == 0 { self.left } else { self.left.min(self.right) }
    }
}

impl OpenArray {
    pub fn new(ty: &CType, value: &Value, strings: &mut Strings) -> Result<Self, String> {
        let mut dimensions = Vec::new();
        let mut element = ty;
        let mut first = Some(value);
        while let CType::Array(inner, ..) | CType::Unsized(inner) = element {
            let items = first.and_then(|value| if let Value::Items(items) = value { Some(items) } else { None });
            let size = items.map_or(0, |items| items.len());
            dimensions.push(match *element {
                CType::Array(_, left, right) => Dimension { left, right, size: left.abs_diff(right) as usize + 1 },
                _ => Dimension { left: 0, right: size as i32 - 1, size },
            });
            first = items.and_then(|items| items.front());
            element = inner;
        }
        if !is_rectangular(value, &dimensions) {
            return Err("the rows of an array that is passed to C must be equally long".to_owned());
        }
        let around =
            |inner: CType, it: &Dimension| (it.size > 0).then(|| CType::Array(inner.into(), it.left, it.right));
        let layout = dimensions.iter().rev().try_fold(element.clone(), around);
        let mut memory = Memory::new(layout.as_ref().map_or(0, marshal::size));
        if let Some(layout) = &layout {
            marshal::store(layout, value, memory.bytes(), strings);
        }
        Ok(Self { dimensions, element: element.clone(), layout, memory })
    }

    /// # Safety
    ///
    /// As for [`marshal::load`].
    pub unsafe fn load(&mut self, value: &mut Value) {
        if let Some(layout) = &self.layout {
            // SAFETY: the caller has promised it.
            unsafe { marshal::load(layout, self.memory.bytes(), value) };
        }
    }

    /// Dimension 0 is the packed one.
    fn dimension(&self, number: c_int) -> Dimension {
        match (number, self.element.width()) {
            (0, Some(width)) => Dimension { left: width as i32 - 1, right: 0, size: width as usize },
            _ => self.dimensions.get((number as usize).wrapping_sub(1)).copied().unwrap_or_default(),
        }
    }

    /// `None` out of range.
    fn element_at<const N: usize>(&self, indices: [c_int; 6]) -> Option<*mut u8> {
        if self.dimensions.len() > indices.len() || N != 0 && N != self.dimensions.len() {
            return None;
        }
        let position = self.dimensions.iter().zip(indices).try_fold(0, |outer, (dimension, index)| {
            let offset = usize::try_from(i64::from(index) - i64::from(dimension.low())).ok()?;
            (offset < dimension.size).then_some(outer * dimension.size + offset)
        })?;
        Some(self.memory.start().wrapping_add(position * marshal::size(&self.element)))
    }

    /// The memory of an element that is integral.
    #[expect(clippy::mut_from_ref, reason = "the memory is behind a raw pointer, for C to write")]
    fn cell<const N: usize>(&self, indices: [c_int; 6]) -> Option<&mut [u8]> {
        self.element.width()?;
        // SAFETY: the element lies in the array's memory, and each caller takes one cell at a time.
        Some(unsafe { marshal::memory_at(self.element_at::<N>(indices)?.expose_provenance() as u64, &self.element) })
    }

    /// An element that is not there reads as X.
    fn get<const N: usize>(&self, indices: [c_int; 6]) -> Vector {
        let width = self.element.width().unwrap_or(1);
        let unknown = Vector { aval: Bits::ones(width), bval: Bits::ones(width) };
        self.cell::<N>(indices).map_or(unknown, |cell| marshal::load_vector(&self.element, width, cell))
    }

    fn put<const N: usize>(&self, indices: [c_int; 6], vector: &Vector) {
        if let Some(cell) = self.cell::<N>(indices) {
            marshal::store_vector(&self.element, vector, cell);
        }
    }

    /// How C holds one element that it passes in words of so many planes.
    fn canonical(&self, planes: usize) -> CType {
        CType::Vector { width: self.element.width().unwrap_or(1), four_state: planes == 2 }
    }
}

fn is_rectangular(value: &Value, dimensions: &[Dimension]) -> bool {
    match (value, dimensions) {
        (Value::Items(items), [outer, inner @ ..]) => {
            items.len() == outer.size && (inner.is_empty() || items.iter().all(|item| is_rectangular(item, inner)))
        }
        _ => true,
    }
}

pub(super) fn symbols() -> Vec<Symbol> {
    let queries = table! {
        svLeft => left,
        svRight => right,
        svLow => low,
        svHigh => high,
        svIncrement => increment,
        svSize => size,
        svDimensions => dimensions,
        svGetArrayPtr => array_pointer,
        svSizeOfArray => array_size,
    };
    [queries, indexed::<0>(), indexed::<1>(), indexed::<2>(), indexed::<3>()].concat()
}

/// Each name has the number of indices in place of its `_`.
fn indexed<const N: usize>() -> Vec<Symbol> {
    let symbols = table! {
        svGetArrElemPtr_ => element_pointer::<N>,
        svGetBitArrElem_VecVal => get_vector::<N, 1>,
        svGetLogicArrElem_VecVal => get_vector::<N, 2>,
        svPutBitArrElem_VecVal => put_vector::<N, 1>,
        svPutLogicArrElem_VecVal => put_vector::<N, 2>,
        svGetBitArrElem_ => get_scalar::<N, 1>,
        svGetLogicArrElem_ => get_scalar::<N, 2>,
        svPutBitArrElem_ => put_scalar::<N, 1>,
        svPutLogicArrElem_ => put_scalar::<N, 2>,
    };
    symbols.into_iter().map(|(name, address)| (name.replace('_', ["", "1", "2", "3"][N]), address)).collect()
}

extern "C" fn left(array: &OpenArray, dimension: c_int) -> c_int {
    array.dimension(dimension).left
}

extern "C" fn right(array: &OpenArray, dimension: c_int) -> c_int {
    array.dimension(dimension).right
}

extern "C" fn low(array: &OpenArray, dimension: c_int) -> c_int {
    array.dimension(dimension).low()
}

extern "C" fn high(array: &OpenArray, dimension: c_int) -> c_int {
    low(array, dimension) + (size(array, dimension) - 1)
}

extern "C" fn increment(array: &OpenArray, dimension: c_int) -> c_int {
    if size(array, dimension) > 0 && left(array, dimension) >= right(array, dimension) { 1 } else { -1 }
}

extern "C" fn size(array: &OpenArray, dimension: c_int) -> c_int {
    array.dimension(dimension).size as c_int
}

extern "C" fn dimensions(array: &OpenArray) -> c_int {
    array.dimensions.len() as c_int
}

extern "C" fn array_pointer(array: &OpenArray) -> *mut u8 {
    if array.layout.is_some() { array.memory.start() } else { std::ptr::null_mut() }
}

extern "C" fn array_size(array: &OpenArray) -> c_int {
    array.layout.as_ref().map_or(0, marshal::size) as c_int
}

/// Defines functions whose last parameters are the six indices, as one array.
macro_rules! with_indices {
    ($(fn $name:ident<$(const $generic:ident),*>($($parameter:ident: $ty:ty),*; $indices:ident) $(-> $result:ty)? $body:block)*) => {$(
        #[allow(clippy::too_many_arguments)]
        unsafe extern "C" fn $name<$(const $generic: usize),*>(
            $($parameter: $ty,)* a: c_int, b: c_int, c: c_int, d: c_int, e: c_int, f: c_int,
        ) $(-> $result)? {
            let $indices = [a, b, c, d, e, f];
            $body
        }
    )*};
}

with_indices! {
    fn element_pointer<const N>(array: &OpenArray; indices) -> *mut u8 {
        array.element_at::<N>(indices).unwrap_or_default()
    }

    fn get_vector<const N, const PLANES>(words: u64, array: &OpenArray; indices) {
        let ty = array.canonical(PLANES);
        // SAFETY: C must pass room for one element.
        marshal::store_vector(&ty, &array.get::<N>(indices), unsafe { marshal::memory_at(words, &ty) });
    }

    fn put_vector<const N, const PLANES>(array: &OpenArray, words: u64; indices) {
        let ty = array.canonical(PLANES);
        // SAFETY: C must pass one element.
        let memory = unsafe { marshal::memory_at(words, &ty) };
        array.put::<N>(indices, &marshal::load_vector(&ty, ty.width().unwrap_or(1), memory));
    }

    fn get_scalar<const N, const PLANES>(array: &OpenArray; indices) -> u8 {
        let element = array.get::<N>(indices);
        if PLANES == 2 { element.scalar(0) } else { element.ones().bit(0).into() }
    }

    fn put_scalar<const N, const PLANES>(array: &OpenArray, scalar: u8; indices) {
        let scalar = if PLANES == 2 { scalar } else { scalar & 1 };
        array.put::<N>(indices, &Vector::from_scalar(array.element.width().unwrap_or(1), scalar));
    }
}
