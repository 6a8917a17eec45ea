//! A circuit of ground values, in which each net has one driver. Its widths may still be open.

use std::ops::{Index, Range};

use fud3_sim_ir::Bits;
use fud3_sim_link::Parameter;
use fud3_source::Span;
use smallvec::SmallVec;

use crate::message::Message;
use crate::primitive::Primitive;
use crate::types::Kind;

pub(crate) struct Circuit {
    pub name: String,
    pub modules: Vec<Module>,
    pub terms: Terms,
}

#[derive(Default)]
pub(crate) struct Module {
    pub name: String,
    pub span: Span,
    /// The Verilog module that it stands for, with its parameters.
    pub external: Option<(String, Vec<Parameter>)>,
    /// Its values. The declarations of its ports are elsewhere.
    pub terms: Range<usize>,
    /// The ports come first.
    pub nets: Vec<Net>,
    pub ports: usize,
    pub registers: Vec<Register>,
    pub memories: Vec<Memory>,
    pub arrays: Vec<Array>,
    pub writes: Vec<Write>,
    pub instances: Vec<Instance>,
    pub commands: Vec<Command>,
}

pub(crate) struct Net {
    /// As the source would write it: `io.data[3]`.
    pub path: String,
    pub span: Span,
    pub role: Role,
    /// The term that reads it.
    pub term: TermId,
    /// A register's is its next value. There is none if another module drives it.
    pub driver: Option<TermId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Input,
    Output,
    Wire,
    Register,
    /// It stands for the net that drives it.
    Probe,
    /// A wire that has no name of its own in this module.
    Hidden,
}

pub(crate) struct Register {
    pub net: usize,
    pub clock: TermId,
    /// An [`Op::Bit`] of the signal, and the value.
    pub reset: Option<(TermId, TermId)>,
}

pub(crate) struct Memory {
    pub name: String,
    pub span: Span,
    pub depth: u64,
    /// Its leaves, from the least significant bits of a word on.
    pub arrays: Vec<usize>,
    /// What it starts from.
    pub file: Option<MemoryFile>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct MemoryFile {
    pub name: String,
    pub radix: u32,
}

/// One leaf of each word of a memory.
pub(crate) struct Array {
    pub path: String,
    pub span: Span,
    pub declared: TermId,
    pub depth: u64,
}

pub(crate) struct Write {
    pub array: usize,
    pub clock: TermId,
    pub enable: TermId,
    pub address: TermId,
    pub data: TermId,
}

pub(crate) struct Instance {
    pub name: String,
    pub span: Span,
    pub module: usize,
    /// From here on, the nets of this module are the ports of that one.
    pub first_net: usize,
}

pub(crate) struct Command {
    /// Without one, it acts once at the start.
    pub clock: Option<TermId>,
    pub enable: TermId,
    pub action: Action,
    pub span: Span,
}

pub(crate) enum Action {
    Print {
        file: Option<Message>,
        text: Message,
    },
    Flush,
    Finish,
    Fail {
        text: Message,
        is_fatal: bool,
    },
    /// Each leaf of the target with its value, or with none to release it.
    Force(Vec<(usize, Option<TermId>)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TermId(pub u32);

/// A ground value. Its operands come before it, but for those of a declaration.
pub(crate) struct Term {
    pub op: Op,
    pub kind: Kind,
    pub operands: SmallVec<[TermId; 4]>,
    pub span: Span,
}

pub(crate) enum Op {
    /// A type and no value, shared by the elements of a vector and the instances of a port. If it states no width,
    /// its operands are all that is connected to it.
    Declared(Option<u32>),
    /// The value is extended to the width.
    Constant(Bits, u32),
    /// `(a term of its type)`.
    Net(usize),
    Primitive(Primitive),
    /// `(value)`, which may have no more than one bit.
    Bit,
    /// `(value)`: some of its bits, after it is extended to have them.
    Field {
        offset: u32,
        width: u32,
    },
    /// `(bit, then, otherwise)`.
    Mux,
    /// `(index, elements…)`.
    Pick,
    /// `(address, the array's declaration)`.
    Read(usize),
    /// `(clock, enable, value)`: a register without a name.
    Delay,
    /// `(enable, value)`.
    Latch,
    /// `(values…)`: the sum of their widths.
    SizeOf,
    /// `(the result's declaration)`.
    PlusArg(Query, Box<[u8]>),
}

/// What is asked about a plusarg.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Query {
    IsPresent,
    HasValue,
    Value,
}

#[derive(Default)]
pub(crate) struct Terms {
    pub all: Vec<Term>,
    /// Pairs that must be the same kind of reset, one of which at least is an abstract `Reset`.
    pub resets: Vec<(TermId, TermId, Span)>,
}

impl TermId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.all[id.index()]
    }
}

impl Term {
    /// The operands whose values it needs, and not only their types.
    pub fn inputs(&self) -> &[TermId] {
        match self.op {
            Op::Declared(_) | Op::Net(_) | Op::SizeOf | Op::PlusArg(..) => &[],
            Op::Read(_) => &self.operands[..1],
            _ => &self.operands,
        }
    }

    /// The operands whose type it takes on, at the greatest of their widths.
    pub fn alternatives(&self) -> &[TermId] {
        match self.op {
            Op::Declared(_) | Op::Net(_) | Op::PlusArg(..) => &self.operands,
            Op::Mux | Op::Pick | Op::Read(_) | Op::Latch => &self.operands[1..],
            Op::Delay => &self.operands[2..],
            _ => &[],
        }
    }
}

impl Module {
    /// Calls `f` with each term that something other than a term reads, once for each time that it does.
    pub fn for_each_root(&self, mut f: impl FnMut(TermId)) {
        self.nets.iter().filter_map(|net| net.driver).for_each(&mut f);
        for Register { clock, reset, .. } in &self.registers {
            f(*clock);
            reset.iter().flat_map(|&(signal, value)| [signal, value]).for_each(&mut f);
        }
        self.writes.iter().flat_map(|write| [write.clock, write.enable, write.address, write.data]).for_each(&mut f);
        for Command { clock, enable, action, .. } in &self.commands {
            clock.iter().chain([enable]).copied().for_each(&mut f);
            match action {
                Action::Print { file, text } => file.iter().chain([text]).flat_map(Message::values).for_each(&mut f),
                Action::Fail { text, .. } => text.values().for_each(&mut f),
                Action::Force(leaves) => leaves.iter().filter_map(|&(_, value)| value).for_each(&mut f),
                Action::Flush | Action::Finish => {}
            }
        }
    }
}
