//! Memories, as one array for each leaf of a word, with registers for their latencies.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::branch::Driver;
use super::names::{Meaning, twice};
use super::{Expander, Slot};
use crate::ast::{Access, Expr, Memory, Name};
use crate::ground::{self, Array, Op, Role, TermId, Write};
use crate::primitive::Primitive;
use crate::types::{Field, Kind, Shape, Ty, Type, index_width};
use crate::{Result, fail, limits};

/// A memory that has been declared.
#[derive(Clone)]
pub(super) struct Storage<'a> {
    memory: &'a Memory<'a>,
    arrays: Range<usize>,
    /// How many conditions are outside the declaration.
    level: usize,
}

#[derive(Clone, Copy)]
struct Port {
    clock: TermId,
    enable: TermId,
    address: TermId,
}

impl<'a> Expander<'a> {
    pub(super) fn memory(&mut self, memory: &'a Memory<'a>) -> Result<()> {
        let Memory { name, ref ty, depth, read_latency, write_latency, .. } = *memory;
        self.span = name.span;
        self.check_storable(name, ty)?;
        if depth == 0 || write_latency == 0 {
            return fail(name.span, "the depth and the write latency of a memory must be 1 at least");
        }
        if read_latency.max(write_latency) > limits::LATENCY {
            return fail(name.span, format!("a latency may be at most {} cycles", limits::LATENCY));
        }
        let first = self.module.arrays.len();
        for (leaf, declared) in ty.leaves_of(name.text).into_iter().zip(self.declarations(ty)) {
            self.module.arrays.push(Array { path: leaf.path, span: name.span, declared, depth });
        }
        let arrays = ty.packed_order().into_iter().map(|leaf| first + leaf).collect();
        self.module.memories.push(ground::Memory {
            name: name.text.into(),
            span: name.span,
            depth,
            arrays,
            file: None,
        });
        let storage = Storage { memory, arrays: first..self.module.arrays.len(), level: self.conditions.len() };
        let Some(ports) = &memory.ports else { return self.names.declare(name, Meaning::Memory(storage)) };

        let first = self.slots.len();
        let mut fields = Vec::new();
        let mut seen = FxHashMap::default();
        for &(port, access) in ports {
            seen.insert(port.text, port.span).map_or(Ok(()), |earlier| Err(twice(port, earlier)))?;
            self.span = port.span;
            let ty = self.declared_port(&storage, &format!("{}.{}", name.text, port.text), access)?;
            fields.push(Field { name: port.text, is_flipped: true, ty });
        }
        self.bind(name, &Type::new(Shape::Bundle(fields), name.span)?, first)
    }

    /// Adds the slots of a port of a `mem`, and returns their type.
    fn declared_port(&mut self, storage: &Storage<'a>, path: &str, access: Access) -> Result<Ty<'a>> {
        let word = &storage.memory.ty;
        let bit = Type::ground(Kind::UInt, Some(1));
        let mut fields = Vec::new();
        // Unless it is given what to read, the field is a sink.
        let mut add = |this: &mut Self, name: &'static str, ty: &Ty<'a>, like: Option<Vec<TermId>>, is_read: bool| {
            fields.push(Field { name, is_flipped: is_read, ty: ty.clone() });
            let like = like.unwrap_or_else(|| this.declarations(ty));
            let leaves = ty.leaves_of(&format!("{path}.{name}")).into_iter().zip(like);
            let driver = |like| if is_read { Driver::Term(like) } else { Driver::Missing };
            leaves.map(|(leaf, like)| this.add_leaf(leaf, Role::Wire, like, driver(like))).collect::<Vec<_>>()
        };
        let address = add(self, "addr", &Type::ground(Kind::UInt, Some(storage.address_width())), None, false)[0];
        let enable = add(self, "en", &bit, None, false)[0];
        let clock = add(self, "clk", &Type::ground(Kind::Clock, None), None, false)[0];
        let mut port = Port { clock, enable, address };
        if access != Access::Write {
            let data = self.read_words(storage, port)?;
            add(self, if access == Access::Read { "data" } else { "rdata" }, word, Some(data), true);
        }
        if access == Access::ReadWrite {
            let is_writing = add(self, "wmode", &bit, None, false)[0];
            port.enable = self.logic(Primitive::And, &[enable, is_writing]);
        }
        if access != Access::Read {
            let (data, mask) = if access == Access::Write { ("data", "mask") } else { ("wdata", "wmask") };
            let declared = self.module.arrays[storage.arrays.clone()].iter().map(|array| array.declared).collect();
            let data = add(self, data, word, Some(declared), false);
            let mask = add(self, mask, &self.mask_type(word)?, None, false);
            self.write_words(storage, port, data.into_iter().zip(mask))?;
        }
        Type::new(Shape::Bundle(fields), self.span)
    }

    fn mask_type(&self, ty: &Ty<'a>) -> Result<Ty<'a>> {
        let field = |field: &Field<'a>| Ok(Field { ty: self.mask_type(&field.ty)?, ..*field });
        let shape = match &ty.shape {
            Shape::Vector(element, length) => Shape::Vector(self.mask_type(element)?, *length),
            Shape::Bundle(fields) => Shape::Bundle(fields.iter().map(field).collect::<Result<_>>()?),
            Shape::Property => Shape::Property,
            _ => Shape::Ground(Kind::UInt, Some(1)),
        };
        Type::new(shape, self.span)
    }

    /// An `mport` is enabled where it stands. It reads if it is read, and writes the leaves that are connected to.
    pub(super) fn memory_port(
        &mut self,
        name: Name<'a>,
        memory: Name<'a>,
        address: &'a Expr<'a>,
        clock: &'a Expr<'a>,
        may_write: bool,
    ) -> Result<()> {
        let Meaning::Memory(storage) = self.names.find(memory)?.clone() else {
            return fail(memory.span, format!("`{}` is not a `cmem` or an `smem`", memory.text));
        };
        let address = self.unsigned(address)?;
        let clock = self.clock(clock)?;
        self.span = name.span;
        let address = self.term(Op::Field { offset: 0, width: storage.address_width() }, Kind::UInt, &[address]);
        let never = self.number(1, 0);
        let always = self.number(1, 1);
        let port = Port { clock, enable: self.enabled(storage.level, always), address };
        let ty = &storage.memory.ty;
        let mut written = Vec::new();
        self.bind(name, ty, self.slots.len())?;
        self.names.keep_last();
        let leaves = ty.leaves_of(name.text).into_iter().zip(storage.arrays.clone());
        for ((leaf, array), term) in leaves.zip(self.read_words(&storage, port)?) {
            if may_write {
                let declared = self.module.arrays[array].declared;
                let data = self.net(leaf.path.clone(), Role::Hidden, declared, Driver::Invalid, storage.level);
                let mask = self.net(leaf.path, Role::Hidden, never, Driver::Term(never), storage.level);
                written.push((self.module.nets[data].term, self.module.nets[mask].term));
                self.slots.push(Slot { term, sink: Some(data), mask: Some(mask) });
            } else {
                self.slots.push(Slot { term, sink: None, mask: None });
            }
        }
        self.write_words(&storage, port, written)
    }

    /// Where the result of a collision is undefined, it is the new value, as in Chisel's Verilog.
    fn read_words(&mut self, storage: &Storage<'a>, port: Port) -> Result<Vec<TermId>> {
        let Memory { read_latency, reads_old, .. } = *storage.memory;
        let (before, after) = if reads_old { (0, read_latency) } else { (read_latency, 0) };
        let address = self.delay(port.clock, port.enable, port.address, before)?;
        let read = |array: usize| {
            let word = self.like(Op::Read(array), &[address, self.module.arrays[array].declared]);
            self.delay(port.clock, port.enable, word, after)
        };
        storage.arrays.clone().map(read).collect()
    }

    /// Each leaf comes with its bit of the mask.
    fn write_words(
        &mut self,
        storage: &Storage<'a>,
        Port { clock, enable, address }: Port,
        leaves: impl IntoIterator<Item = (TermId, TermId)>,
    ) -> Result<()> {
        let cycles = storage.memory.write_latency - 1;
        let always = self.number(1, 1);
        let address = self.delay(clock, always, address, cycles)?;
        for (array, (data, mask)) in storage.arrays.clone().zip(leaves) {
            let enable = self.logic(Primitive::And, &[enable, mask]);
            let enable = self.delay(clock, always, enable, cycles)?;
            let data = self.delay(clock, always, data, cycles)?;
            self.module.writes.push(Write { array, clock, enable, address, data });
        }
        Ok(())
    }

    /// The first stage holds its value unless `enable` is set.
    fn delay(&mut self, clock: TermId, mut enable: TermId, mut value: TermId, cycles: u64) -> Result<TermId> {
        for _ in 0..cycles {
            value = self.like(Op::Delay, &[clock, enable, value]);
            enable = self.number(1, 1);
        }
        self.check_size().map(|()| value)
    }
}

impl Storage<'_> {
    fn address_width(&self) -> u32 {
        index_width(self.memory.depth).max(1)
    }
}
