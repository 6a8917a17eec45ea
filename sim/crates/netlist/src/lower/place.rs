//! Reads and writes of variables and of their elements and bits.

use fud3_sim_ir::{Expr, ExprKind, LocalId, Place, PlaceKind, Plane, Type, VarId};

use super::{Lower, Lowering};
use crate::action::{self, Write};
use crate::cells::Cell;
use crate::graph::{Memory, NodeId, Op, Operands, Planes, Slot, Words, mask, word_widths};
use crate::kernel::Timing;
use crate::refusal::Refusal;

/// An array of up to this many words may be copied whole, or be wires with a computed index.
const MAX_SCALAR_WORDS: usize = 4096;

pub(super) const NOT_BITS: Refusal = Refusal::Other("computes a real, a string, a queue or an unpacked struct");
const TOO_LARGE: Refusal = Refusal::Other("uses all of a large array at once");

/// One of the equal pieces that a variable consists of, such as a row or a word of a memory.
#[derive(Clone, Copy)]
pub(super) struct Address {
    /// `None` for a local.
    pub var: Option<VarId>,
    /// The variable's first word or local cell.
    base: u32,
    pieces: u32,
    /// Counts pieces. It is `pieces` or more for one that does not exist.
    index: NodeId,
}

impl Address {
    fn too_large(self) -> Refusal {
        self.var.map_or(TOO_LARGE, Refusal::WholeArray)
    }

    fn cell(self, word: u32) -> Cell {
        if self.var.is_some() { Cell::Word(Slot::State(self.base + word)) } else { Cell::Local(self.base + word) }
    }
}

/// The widths of the words of a value.
pub(super) fn shape(ty: &Type) -> Lower<Vec<u32>> {
    let words = ty.words().ok_or(NOT_BITS)?;
    match ty {
        Type::Bits(width) => Ok(word_widths(*width).collect()),
        Type::Logic(width) => Ok(word_widths(*width).chain(word_widths(*width)).collect()),
        Type::Array(element, len) if words <= MAX_SCALAR_WORDS => Ok(shape(element)?.repeat(*len as usize)),
        _ => Err(TOO_LARGE),
    }
}

impl Lowering<'_, '_> {
    fn var_address(&mut self, var: VarId) -> Lower<Address> {
        let base = self.cx.layout.offset(var).ok_or(Refusal::NotBits(var))?;
        Ok(Address { var: Some(var), base: base as u32, pieces: 1, index: self.cx.graph.flag(false) })
    }

    pub(super) fn local_address(&mut self, local: LocalId, ty: &Type) -> Lower<Address> {
        ty.words().ok_or(NOT_BITS)?;
        let &base = self.frame.get(local.index()).ok_or(TOO_LARGE)?;
        Ok(Address { var: None, base, pieces: 1, index: self.cx.graph.flag(false) })
    }

    fn element_address(&mut self, array: Address, ty: &Type, index: &Expr) -> Lower<Address> {
        let &Type::Array(_, len @ 1..) = ty else { return Err(NOT_BITS) };
        let index = self.index(index)?;
        let graph = &mut self.cx.graph;
        let pieces = array.pieces * len;
        if array.pieces == 1 && graph.value(array.index) == Some(0) {
            return Ok(Address { pieces, index, ..array });
        }
        let row = graph.resize(array.index, 64);
        let column = graph.resize(index, 64);
        let start = graph.with(Op::Mul, row, len.into());
        let exists = graph.with(Op::Less, column, len.into());
        let flat = graph.binary(Op::Add, start, column);
        let none = graph.constant(pieces.into(), 64);
        let index = graph.mux(exists, flat, none);
        Ok(Address { pieces, index: graph.saturate(&[index]), ..array })
    }

    /// Where the value of an expression is stored, if it is.
    pub(super) fn address(&mut self, expr: &Expr) -> Lower<Option<Address>> {
        match &expr.kind {
            ExprKind::Var(var) => self.var_address(*var).map(Some),
            ExprKind::Local(local) => self.local_address(*local, &expr.ty).map(Some),
            ExprKind::Element(list, _) if self.queue_of(list).is_some() => Ok(None),
            ExprKind::Element(array, index) => {
                self.address(array)?.map(|address| self.element_address(address, &array.ty, index)).transpose()
            }
            _ => Ok(None),
        }
    }

    fn place_address(&mut self, place: &Place) -> Lower<Address> {
        match &place.kind {
            PlaceKind::Var(var) => self.var_address(*var),
            PlaceKind::Local(local) => self.local_address(*local, &place.ty),
            PlaceKind::Element(array, index) => {
                let address = self.place_address(array)?;
                self.element_address(address, &array.ty, index)
            }
            _ => Err(NOT_BITS),
        }
    }

    pub(super) fn load(&mut self, address: Address, ty: &Type) -> Lower<Words> {
        let shape = shape(ty).map_err(|_| address.too_large())?;
        let stride = shape.len() as u32;
        (0..stride).zip(shape).map(|(n, width)| self.load_word(address, stride, n, width, mask(width))).collect()
    }

    /// Reads no more than is asked for, since a process may be about to assign the rest.
    pub(super) fn load_bits(&mut self, address: Address, ty: &Type, offset: u32, width: u32) -> Lower<Words> {
        let whole = ty.width().ok_or(NOT_BITS)?;
        let stride = ty.words().ok_or(NOT_BITS)? as u32;
        let mut planes = Words::new();
        for first in (0..stride).step_by(whole.div_ceil(64) as usize) {
            let mut parts = Words::new();
            for n in offset / 64..(offset + width).div_ceil(64) {
                let from = offset.max(64 * n) - 64 * n;
                let to = (offset + width - 64 * n).min(64);
                let bits = mask(to - from) << from;
                let word = self.load_word(address, stride, first + n, (whole - 64 * n).min(64), bits)?;
                parts.push(self.cx.graph.slice(word, from, to - from));
            }
            planes.extend(self.cx.graph.pack(parts));
        }
        Ok(planes)
    }

    /// Word `n` of the `stride` that a piece has. Only `bits` of it will be used.
    pub(super) fn load_word(&mut self, address: Address, stride: u32, n: u32, width: u32, bits: u64) -> Lower<NodeId> {
        let zero = self.cx.graph.constant(0, width);
        match self.cx.graph.value(address.index) {
            Some(piece) if piece >= address.pieces.into() => Ok(zero),
            _ if self.is_bench_memory(address) => {
                let (memory, index) = self.in_memory(address, stride, n);
                let read = self.cx.graph.add(Op::Read(memory), width, &[index]);
                Ok(self.cx.graph.forward(read, &self.stores))
            }
            Some(piece) => Ok(self.load_cell(address.cell(piece as u32 * stride + n), width, bits)),
            None if self.is_memory(address, stride) => {
                self.memories.extend(address.var);
                let (memory, index) = self.in_memory(address, stride, n);
                Ok(self.cx.graph.add(Op::Read(memory), width, &[index]))
            }
            None => {
                let cells = self.reachable(address, stride)?.map(|piece| address.cell(piece * stride + n));
                let mut arms: Operands = cells.map(|cell| self.load_cell(cell, width, bits)).collect();
                arms.push(zero);
                Ok(self.cx.graph.pick(address.index, &arms))
            }
        }
    }

    /// Whether the state holds the values that this process would see in the whole variable.
    fn is_memory(&self, address: Address, stride: u32) -> bool {
        let words = address.base..address.base + address.pieces * stride;
        address.var.is_some_and(|var| !self.cx.combinational[var.index()])
            && !self.written.keys().any(|word| words.contains(word))
    }

    pub(super) fn in_memory(&mut self, address: Address, stride: u32, n: u32) -> (Memory, NodeId) {
        let graph = &mut self.cx.graph;
        let memory = Memory { base: address.base, len: address.pieces * stride };
        if stride == 1 {
            return (memory, address.index);
        }
        let piece = graph.resize(address.index, 64);
        let start = graph.with(Op::Mul, piece, stride.into());
        (memory, graph.with(Op::Add, start, n.into()))
    }

    fn reachable(&self, address: Address, stride: u32) -> Lower<std::ops::Range<u32>> {
        let pieces = self.cx.graph.possible(address.index).saturating_add(1).min(address.pieces.into()) as u32;
        if (pieces * stride) as usize > MAX_SCALAR_WORDS { Err(address.too_large()) } else { Ok(0..pieces) }
    }

    fn load_cell(&mut self, cell: Cell, width: u32, bits: u64) -> NodeId {
        let graph = &mut self.cx.graph;
        let content = self.cells.get(cell);
        let Cell::Word(Slot::State(word)) = cell else {
            return content.map_or_else(|| graph.constant(0, width), |content| content.value);
        };
        *self.inputs.entry(word).or_default() |= bits & !content.map_or(0, |content| content.assigned);
        let net = graph.add(Op::Net(word), width, &[]);
        let own = graph.constant(self.written.get(&word).copied().unwrap_or(0), width);
        content.map_or(net, |content| graph.blend(net, content.value, own))
    }

    pub(super) fn assign(&mut self, place: &Place, value: &[NodeId], timing: Timing) -> Lower<()> {
        let graph = &mut self.cx.graph;
        let bits: Words = value.iter().map(|&word| graph.constant(u64::MAX, graph.width(word))).collect();
        if matches!(place.kind, PlaceKind::Var(_) | PlaceKind::Local(_) | PlaceKind::Element(..)) {
            let address = self.place_address(place)?;
            return self.store_from(0, address, value.len() as u32, value, &bits, timing);
        }
        let planes = graph.planes(value.into(), &place.ty);
        self.assign_bits(place, &planes, &bits[..planes.value.len()], timing)
    }

    /// Assigns some bits of a vector. Both planes are zero outside `bits`.
    fn assign_bits(&mut self, place: &Place, planes: &Planes, bits: &[NodeId], timing: Timing) -> Lower<()> {
        match &place.kind {
            // Only the words that it touches, since each of many instances may drive a part of one long vector.
            PlaceKind::Slice(whole, offset)
                if matches!(whole.kind, PlaceKind::Var(_) | PlaceKind::Local(_) | PlaceKind::Element(..)) =>
            {
                let graph = &mut self.cx.graph;
                let end = offset + place.width();
                let below = graph.zeros(offset % 64);
                let above = graph.zeros(end.next_multiple_of(64).min(whole.width()) - end);
                let mut padded = |part: &[NodeId]| graph.pack([&below, part, &above].concat());
                let planes = planes.map(&mut padded);
                let bits = padded(bits);
                self.store_vector(whole, offset / 64, &planes, &bits, timing)
            }
            PlaceKind::Slice(whole, offset) => {
                let graph = &mut self.cx.graph;
                let below = graph.zeros(*offset);
                let above = graph.zeros(whole.width() - offset - place.width());
                let mut padded = |part: &[NodeId]| graph.pack([&below, part, &above].concat());
                let planes = planes.map(&mut padded);
                let bits = padded(bits);
                self.assign_bits(whole, &planes, &bits, timing)
            }
            PlaceKind::Select(whole, offset) => {
                let (offset, is_known) = self.position(offset)?;
                let mut moved = |part: &[NodeId]| {
                    let moved = self.moved_up(part, &offset, whole.width())?;
                    Ok(self.cx.graph.only_if(is_known, &moved))
                };
                let planes = Planes { value: moved(&planes.value)?, known: moved(&planes.known)? };
                let bits = moved(bits)?;
                self.assign_bits(whole, &planes, &bits, timing)
            }
            PlaceKind::Concat(parts) => {
                let mut offset = place.width();
                parts.iter().try_for_each(|part| {
                    offset -= part.width();
                    let mut cut = |all: &[NodeId]| self.cx.graph.wide_slice(all, offset, part.width());
                    let planes = planes.map(&mut cut);
                    let bits = cut(bits);
                    self.assign_bits(part, &planes, &bits, timing)
                })
            }
            _ => self.store_vector(place, 0, planes, bits, timing),
        }
    }

    /// Stores the words of a vector from the `first` on, in each plane that it has.
    fn store_vector(
        &mut self,
        place: &Place,
        first: u32,
        planes: &Planes,
        bits: &[NodeId],
        timing: Timing,
    ) -> Lower<()> {
        let address = self.place_address(place)?;
        let count = place.width().div_ceil(64);
        if !place.ty.is_logic() {
            let is_known = planes.known[..] == *bits;
            let ones = if is_known { planes.value.clone() } else { self.cx.graph.plane(Plane::Ones, planes) };
            return self.store_from(first, address, count, &ones, bits, timing);
        }
        self.store_from(first, address, 2 * count, &planes.value, bits, timing)?;
        self.store_from(count + first, address, 2 * count, &planes.known, bits, timing)
    }

    /// Stores words from the `first` on, of the `stride` that a piece has.
    fn store_from(
        &mut self,
        first: u32,
        address: Address,
        stride: u32,
        value: &[NodeId],
        bits: &[NodeId],
        timing: Timing,
    ) -> Lower<()> {
        for (n, (&value, &bits)) in (first..).zip(value.iter().zip(bits)) {
            match self.cx.graph.possible(bits) {
                0 => {}
                _ if timing == Timing::Now => self.store_now(address, stride, n, value, bits)?,
                _ if !self.clocked || address.var.is_none() => {
                    return Err(Refusal::Other("defers a write with no clock"));
                }
                _ => {
                    let (memory, index) = self.in_memory(address, stride, n);
                    let target = action::element(&mut self.cx.graph, memory, index);
                    self.actions.extend(target.map(|target| Write { target, bits, value, timing }.into()));
                }
            }
        }
        Ok(())
    }

    fn store_now(&mut self, address: Address, stride: u32, n: u32, value: NodeId, bits: NodeId) -> Lower<()> {
        if self.cx.bench.is_some() {
            self.exit_if_heard(address, stride, n, value, bits)?;
        }
        match self.cx.graph.value(address.index) {
            Some(piece) if piece >= address.pieces.into() => Ok(()),
            _ if self.is_bench_memory(address) => self.store_in_memory(address, stride, n, value, bits),
            Some(piece) => self.store_cell(address.cell(piece as u32 * stride + n), value, bits),
            None => self.reachable(address, stride)?.try_for_each(|piece| {
                let chosen = self.cx.graph.with(Op::Equal, address.index, piece.into());
                let cell = address.cell(piece * stride + n);
                self.branch(chosen, 2, |this, arm| if arm == 1 { this.store_cell(cell, value, bits) } else { Ok(()) })
            }),
        }
    }

    pub(super) fn store_cell(&mut self, cell: Cell, value: NodeId, bits: NodeId) -> Lower<()> {
        let graph = &mut self.cx.graph;
        let width = graph.width(value);
        let possible = graph.possible(bits);
        let initial = match cell {
            Cell::Word(slot @ Slot::State(word)) => {
                if self.settles_at_once && self.inputs.get(&word).is_some_and(|read| read & possible != 0) {
                    return Err(Refusal::ReadsOwnOutput(self.cx.layout.owner(word as usize)));
                }
                *self.written.entry(word).or_default() |= possible;
                graph.word(slot, width)
            }
            _ => graph.constant(0, width),
        };
        self.cells.declare(cell, initial);
        self.cells.assign(graph, cell, value, bits);
        Ok(())
    }
}
