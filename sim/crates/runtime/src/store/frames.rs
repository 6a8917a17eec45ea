//! The locals of processes and routines.

use fud3_sim_ir::{LocalId, Type, Value};

use super::address::{Address, FrameId, Root};
use super::heap::Marks;

/// Frames outlive their calls when a forked thread still uses them, so they are counted, and not stacked.
#[derive(Clone, Default)]
pub(crate) struct Frames {
    all: Vec<Frame>,
    free: Vec<FrameId>,
}

#[derive(Clone, Default)]
pub(crate) struct Frame {
    pub values: Vec<Value>,
    /// The locals that stand for something else.
    aliases: Vec<(LocalId, Address)>,
    /// The frame that its aliases keep alive.
    parent: Option<FrameId>,
    users: u32,
}

/// Where to copy which locals when a call returns.
pub(crate) type Outputs = Vec<(LocalId, Address)>;

impl Frame {
    /// Makes the next local stand for something else.
    pub fn push_alias(&mut self, address: Address) {
        self.aliases.push((LocalId(self.values.len() as u32), address));
        self.values.push(Value::Real(0.0));
    }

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

    /// Keeps the frame of a caller alive for as long as this one, if any local here stands for a local.
    pub fn keep_caller(&mut self, id: FrameId, caller: FrameId) {
        let is_local = |address: &Address| matches!(address, Address::Object { root: Root::Local(..), .. });
        if self[id].aliases.iter().any(|(_, address)| is_local(address)) {
            self[id].parent = Some(self.share(caller));
        }
    }

    pub fn mark(&self, marks: &mut Marks) {
        for frame in &self.all {
            frame.values.iter().for_each(|value| marks.value(value));
            frame.aliases.iter().for_each(|(_, address)| marks.address(address));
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
                self[id].push_alias(alias.unwrap_or_else(|| Address::object(Root::Local(parent, local), ty)));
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
