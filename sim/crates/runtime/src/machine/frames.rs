//! The locals of processes and routines, and the calls that make them.

use fud3_sim_ir::{Argument, Call, LocalId, RoutineId, Type, Value};

use super::address::{Address, Root};
use super::{Flow, Machine};
use crate::RunError;
use crate::program::{MAX_ITEMS, items};
use crate::system::unit;

pub(super) type FrameId = u32;

/// How deeply calls may nest.
pub(super) const MAX_CALL_DEPTH: u32 = 20_000;

/// Frames outlive their calls when a forked thread still uses them, so they are counted, and not stacked.
#[derive(Clone, Default)]
pub(super) struct Frames {
    all: Vec<Frame>,
    free: Vec<FrameId>,
}

#[derive(Clone, Default)]
pub(super) struct Frame {
    pub values: Vec<Value>,
    /// The locals that stand for something else.
    aliases: Vec<(LocalId, Address)>,
    /// The frame that its aliases keep alive.
    parent: Option<FrameId>,
    users: u32,
}

/// Where to copy which locals when a call returns.
pub(super) type Outputs = Vec<(LocalId, Address)>;

impl Frame {
    #[inline]
    pub fn has_aliases(&self) -> bool {
        !self.aliases.is_empty()
    }

    #[inline]
    pub fn alias(&self, local: LocalId) -> Option<&Address> {
        self.aliases.iter().find(|(alias, _)| *alias == local).map(|(_, address)| address)
    }
}

impl Frames {
    /// An empty frame with one user.
    pub fn open(&mut self) -> FrameId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.all.push(Frame::default());
            self.all.len() as FrameId - 1
        });
        self[id].users = 1;
        id
    }

    pub fn share(&mut self, id: FrameId) -> FrameId {
        self[id].users += 1;
        id
    }

    pub fn release(&mut self, id: FrameId) {
        let frame = &mut self[id];
        frame.users -= 1;
        if frame.users == 0 {
            frame.values.clear();
            frame.aliases.clear();
            let parent = frame.parent.take();
            self.free.push(id);
            parent.inspect(|&parent| self.release(parent));
        }
    }

    /// A frame with copies of the `own` locals of another, whose other locals it shares.
    pub fn split(&mut self, parent: FrameId, types: &[Type], own: &[LocalId]) -> FrameId {
        let id = self.open();
        self[id].parent = Some(self.share(parent));
        for (index, ty) in types.iter().enumerate() {
            let local = LocalId(index as u32);
            let alias = self[parent].alias(local).cloned();
            if own.contains(&local) && alias.is_none() {
                let value = self[parent].values[index].clone();
                self[id].values.push(value);
            } else {
                self[id].values.push(Value::Real(0.0));
                self[id]
                    .aliases
                    .push((local, alias.unwrap_or_else(|| Address::object(Root::Local(parent, local), ty))));
            }
        }
        id
    }
}

impl std::ops::Index<FrameId> for Frames {
    type Output = Frame;

    #[inline]
    fn index(&self, id: FrameId) -> &Frame {
        &self.all[id as usize]
    }
}

impl std::ops::IndexMut<FrameId> for Frames {
    #[inline]
    fn index_mut(&mut self, id: FrameId) -> &mut Frame {
        &mut self.all[id as usize]
    }
}

impl Machine<'_> {
    /// A frame whose locals are all zero.
    pub(super) fn new_frame(&mut self, locals: &[Type]) -> Flow<FrameId> {
        let frame = self.state.frames.open();
        self.fill_frame(frame, locals)?;
        Ok(frame)
    }

    /// Runs `f` in a frame of its own, unless it has no locals.
    #[inline(always)]
    pub(super) fn with_new_frame<T>(&mut self, locals: &[Type], f: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        if locals.is_empty() {
            return f(self);
        }
        let frame = self.new_frame(locals)?;
        let result = self.in_frame(frame, f);
        self.state.frames.release(frame);
        result
    }

    #[inline]
    pub(super) fn in_frame<T>(&mut self, frame: FrameId, f: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = f(self);
        self.frame = outer;
        result
    }

    /// Keeps the running code's frame alive, for an expression that is evaluated later.
    pub(super) fn capture_frame(&mut self, is_needed: bool) -> FrameId {
        if is_needed { self.state.frames.share(self.frame) } else { self.state.frames.open() }
    }

    /// Calls a routine that does not suspend.
    pub(super) fn call(&mut self, call: &Call<RoutineId>) -> Flow<Value> {
        let Some(routine) = self.routines.get(call.callee.index()) else {
            return Err(self.fail_at(call.location, "this function is called before it is defined"));
        };
        self.check_depth(self.call_depth, call)?;
        let (frame, outputs) = self.enter(call)?;
        self.call_depth += 1;
        let ran =
            stacker::maybe_grow(1 << 20, 32 << 20, || self.in_frame(frame, |machine| machine.body(&routine.body)));
        self.call_depth -= 1;
        let result = ran.map(|()| match routine.result {
            Some(result) => self.state.frames[frame].values[result.index()].clone(),
            None => unit(),
        });
        self.leave(frame, if result.is_ok() { outputs } else { Vec::new() });
        result
    }

    pub(super) fn check_depth(&mut self, depth: u32, call: &Call<RoutineId>) -> Flow {
        if depth >= MAX_CALL_DEPTH {
            let name = &self.routines[call.callee.index()].name;
            return Err(self.fail_at(call.location, format!("calls of `{name}` nest more than {MAX_CALL_DEPTH} deep")));
        }
        self.spend_at(call.location)
    }

    /// Makes the callee's frame, with the arguments in it.
    pub(super) fn enter(&mut self, call: &Call<RoutineId>) -> Flow<(FrameId, Outputs)> {
        let locals = &self.routines[call.callee.index()].locals;
        let frame = self.state.frames.open();
        let mut outputs = Outputs::new();
        for (index, (argument, ty)) in call.arguments.iter().zip(locals).enumerate() {
            let local = LocalId(index as u32);
            let value = match argument {
                Argument::In(value) => self.value(value)?,
                Argument::Out(place) | Argument::InOut(place) => {
                    let address = self.address(place)?;
                    let value =
                        if matches!(argument, Argument::Out(_)) { self.zero(ty)? } else { self.read(&address, ty) };
                    outputs.push((local, address));
                    value
                }
                Argument::Ref(place) => {
                    let address = self.address(place)?;
                    self.state.frames[frame].aliases.push((local, address));
                    Value::Real(0.0)
                }
            };
            self.state.frames[frame].values.push(value);
        }
        self.fill_frame(frame, &locals[call.arguments.len().min(locals.len())..])?;
        Ok((frame, outputs))
    }

    pub(super) fn leave(&mut self, frame: FrameId, outputs: Outputs) {
        for (local, address) in outputs {
            let value = self.state.frames[frame].values[local.index()].clone();
            self.write(&address, value);
        }
        self.state.frames.release(frame);
    }

    fn fill_frame(&mut self, frame: FrameId, locals: &[Type]) -> Flow {
        for ty in locals {
            let zero = self.zero(ty)?;
            self.state.frames[frame].values.push(zero);
        }
        Ok(())
    }

    #[inline]
    fn zero(&mut self, ty: &Type) -> Flow<Value> {
        if ty.width().is_none() && items(ty) > MAX_ITEMS {
            return Err(self.fail(RunError::new(format!("an automatic array may hold at most {MAX_ITEMS} values"))));
        }
        Ok(Value::zero(ty))
    }
}
