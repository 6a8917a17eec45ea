//! Has the debugger read and write a memory's words as its data file does.

use fud3_sim::debug::{Notation, Number};
use fud3_stdlib::MemoryNotation;

pub(super) struct AsInDataFile(pub MemoryNotation);

impl Notation for AsInDataFile {
    fn sizes(&self) -> Option<&[usize]> {
        self.0.sizes()
    }

    fn number(&self) -> Number {
        match self.0.fraction_bits() {
            Some(0) => Number::Integer,
            Some(bits) => Number::Fixed(bits),
            None => Number::Float,
        }
    }

    fn is_signed(&self) -> bool {
        self.0.is_signed()
    }

    fn read(&self, number: &str) -> Result<String, String> {
        self.0.read(number)
    }

    fn write(&self, hex: &str) -> String {
        self.0.write(hex)
    }
}
