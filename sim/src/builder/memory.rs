//! Memories and their ports.

use fud3_sim_ir::{Place, Stmt, Type, VarId};

use super::draft::Caller;
use super::{Builder, Net, Operand};

/// An array of words in a [`Builder`], with any number of ports.
///
/// An address may have any width. One past the end reads as 0, and a write to it is dropped.
#[derive(Clone, Copy, Debug)]
pub struct Memory<'a> {
    pub(super) builder: &'a Builder,
    pub(super) var: VarId,
    pub(super) width: u32,
    pub(super) depth: u32,
}

impl<'a> Memory<'a> {
    /// The word at an address, with no delay. Drive a register with it for a synchronous read.
    #[track_caller]
    pub fn read(self, address: impl Operand) -> Net<'a> {
        self.builder.derive(self.word(address).to_expr())
    }

    /// Writes at each rise of `clock` while `enable` is set. Of two ports that write one word, the later wins.
    #[track_caller]
    pub fn write(self, clock: Net<'_>, enable: impl Operand, address: impl Operand, data: impl Operand) {
        let builder = self.builder;
        let clock = builder.sized(clock, 1, "a clock");
        let enable = builder.sized(enable, 1, "an enable");
        let write = Stmt::non_blocking(self.word(address), builder.sized(data, self.width, "the data"));
        builder.0.borrow_mut().add_clocked(clock, Stmt::if_else(enable, vec![write], Vec::new()), Caller::caller());
    }

    #[track_caller]
    fn word(self, address: impl Operand) -> Place {
        Place::var(self.var, Type::array(Type::Bits(self.width), self.depth)).element(self.builder.operand(address, 32))
    }
}
