//! Fills memories from files, at the start of the run.

use fud3_sim_ir::{Argument, BinaryOp, Bits, Builtin, Call, Expr, ExprKind, ProcessKind, Stmt, Type};
use fud3_sim_link::structural::gates::less;
use fud3_sim_link::structural::{MAX_MEMORY_WORDS, Net};

use super::Emitter;
use crate::ground::{Memory, MemoryFile};
use crate::{Result, fail};

impl Emitter<'_> {
    /// A word of the file holds all the leaves of a word, so it is read whole and then taken apart.
    pub(super) fn load(&mut self, memory: &Memory, file: &MemoryFile) -> Result<()> {
        self.wiring.at(memory.span);
        let leaves: Vec<Net> = memory.arrays.iter().filter_map(|&array| self.arrays[array].clone()).collect();
        let body = match &leaves[..] {
            [] => Vec::new(),
            [only] => vec![self.read_file(only, file)],
            _ => {
                let width: u64 = leaves.iter().map(|leaf| u64::from(word_width(leaf))).sum();
                if width > Bits::MAX_WIDTH.into() || memory.depth * width.div_ceil(64) > MAX_MEMORY_WORDS {
                    return fail(memory.span, format!("`{}` is too large to be filled from a file", memory.name));
                }
                let depth = memory.depth as u32;
                let whole = self.wiring.add_net("(file)", Type::array(Type::Bits(width as u32), depth));
                vec![self.read_file(&whole, file), self.take_apart(&whole, &leaves, depth)]
            }
        };
        self.wiring.add_process(ProcessKind::Thread, body);
        Ok(())
    }

    fn read_file(&self, array: &Net, file: &MemoryFile) -> Stmt {
        let call = Call {
            callee: Builtin::ReadMemory { radix: file.radix, first: 0, signed_keys: false },
            arguments: vec![Argument::In(Expr::text(&*file.name)), Argument::Ref(array.place())],
            location: self.wiring.location,
        };
        Stmt::Eval(Expr::new(Type::unit(), ExprKind::Builtin(call.into())))
    }

    fn take_apart(&mut self, whole: &Net, leaves: &[Net], depth: u32) -> Stmt {
        let address = self.wiring.add_net("(address)", Type::Bits(32));
        let mut body = Vec::new();
        let mut offset = 0;
        for leaf in leaves {
            let part = whole.read().element(address.read()).slice(offset, word_width(leaf));
            body.push(Stmt::Assign(leaf.place().element(address.read()), part));
            offset += word_width(leaf);
        }
        body.push(Stmt::Assign(address.place(), Expr::binary(BinaryOp::Add, address.read(), Expr::number(32, 1))));
        let condition = less(address.read(), Expr::number(32, depth.into()), false);
        Stmt::While { condition, body, location: self.wiring.location }
    }
}

fn word_width(array: &Net) -> u32 {
    array.ty.element().and_then(Type::width).unwrap_or(0)
}
