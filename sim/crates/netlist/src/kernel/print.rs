//! A kernel as text: one step a line, with the width of each temporary where it is assigned.

use std::fmt::{self, Display, Formatter};

use super::{Address, Kernel, Operand, Source, Step, Store, Temp, Timing};
use crate::graph::{Memory, Op, Slot, deep, mask};

impl Kernel {
    /// `name` says what a word of the state or of the scratch is.
    pub fn display<'a>(&'a self, name: &'a dyn Fn(Slot) -> String) -> impl Display {
        Printer { kernel: self, name }
    }
}

struct Printer<'a> {
    kernel: &'a Kernel,
    name: &'a dyn Fn(Slot) -> String,
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (n, part) in self.kernel.parts.iter().enumerate() {
            if n > 0 {
                writeln!(f, " part {n}:")?;
            }
            self.block(f, part, 2)?;
        }
        Ok(())
    }
}

impl Printer<'_> {
    fn block(&self, f: &mut Formatter<'_>, block: &[Step], indent: usize) -> fmt::Result {
        for step in block {
            writeln!(f, "{:indent$}{}", "", self.step(step))?;
            let Step::Branch(_, arms) = step else { continue };
            for (n, arm) in arms.iter().enumerate().filter(|(_, arm)| !arm.is_empty()) {
                writeln!(f, "{:indent$}{n}:", "")?;
                deep(|| self.block(f, arm, indent + 2))?;
            }
        }
        Ok(())
    }

    fn step(&self, step: &Step) -> String {
        match step {
            Step::Let { temp: Temp(n), width, op: Op::Read(memory), operands } => {
                format!("t{n}:{width} = {}", self.element(*memory, operands[0]))
            }
            Step::Let { temp: Temp(n), width, op, operands } => {
                let operands: Vec<String> = operands.iter().map(|&operand| self.operand(operand)).collect();
                format!("t{n}:{width} = {op:?} {}", operands.join(" "))
            }
            Step::Copy(Temp(n), value) => format!("t{n}:{} = {}", value.width, self.operand(*value)),
            Step::Store(store) => self.store(store),
            Step::Branch(selector, _) => format!("branch {}", self.operand(*selector)),
            Step::Call(part) => format!("call part {part}"),
            Step::Cold => "cold".to_owned(),
        }
    }

    fn store(&self, &Store { address, bits, value, timing }: &Store) -> String {
        let target = match address {
            Address::Word(slot) => (self.name)(slot),
            Address::Element(memory, index) => self.element(memory, index),
        };
        let operator = match timing {
            Timing::Now => "=",
            Timing::Logged | Timing::Silent => "<=",
            Timing::Delayed => "<= #",
        };
        let whole = format!("{target} {operator} {}", self.operand(value));
        if bits.value() == Some(mask(value.width)) { whole } else { format!("{whole} under {}", self.operand(bits)) }
    }

    fn element(&self, memory: Memory, index: Operand) -> String {
        format!("({} + {})", (self.name)(Slot::State(memory.base)), self.operand(index))
    }

    fn operand(&self, operand: Operand) -> String {
        match operand.source {
            Source::Const(value @ ..=9) => value.to_string(),
            Source::Const(value) => format!("{value:#x}"),
            Source::Word(slot) => (self.name)(slot),
            Source::Temp(Temp(n)) => format!("t{n}"),
        }
    }
}
