//! Vectors of four states, between the design's values and the two planes that C has.

use fud3_sim_ir::{BinaryOp, Bits, Logic, UnaryOp, Value};

/// As `s_vpi_vecval` has them: 0, 1, Z and X are (0, 0), (1, 0), (0, 1) and (1, 1).
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Vector {
    pub aval: Bits,
    pub bval: Bits,
}

impl Vector {
    pub fn known(bits: Bits) -> Self {
        Self { bval: Bits::zero(bits.width()), aval: bits }
    }

    /// `None` for a value that is no vector.
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Bits(bits) => Some(Self::known(bits.clone())),
            Value::Logic(logic) => Some(match logic.unknown_mask() {
                None => Self::known(logic.ones().clone()),
                Some(bval) => Self { aval: BinaryOp::Or.apply(logic.ones(), &logic.x_mask()), bval },
            }),
            _ => None,
        }
    }

    /// That of a value which is a vector, and 1 for any other.
    pub fn width_of(value: &Value) -> u32 {
        match value {
            Value::Bits(bits) => bits.width(),
            Value::Logic(logic) => logic.width(),
            _ => 1,
        }
    }

    /// Replaces a vector of the same width, which keeps its number of states.
    pub fn assign_to(self, value: &mut Value) {
        *value = match value {
            Value::Logic(_) if self.bval.is_zero() => Value::Logic(self.aval.into()),
            Value::Logic(_) => {
                let x = BinaryOp::And.apply(&self.aval, &self.bval);
                let z = BinaryOp::Xor.apply(&self.bval, &x);
                Value::Logic(Logic::new(self.ones(), x, z))
            }
            _ => Value::Bits(self.ones()),
        };
    }

    pub fn width(&self) -> u32 {
        self.aval.width()
    }

    /// With X and Z as 0.
    pub fn ones(&self) -> Bits {
        if self.bval.is_zero() {
            self.aval.clone()
        } else {
            BinaryOp::And.apply(&self.aval, &UnaryOp::Not.apply(&self.bval))
        }
    }

    /// One bit as `svLogic` has it: 0, 1, 2 for Z and 3 for X.
    pub fn scalar(&self, at: u32) -> u8 {
        u8::from(self.aval.bit(at)) | u8::from(self.bval.bit(at)) << 1
    }

    pub fn from_scalar(width: u32, scalar: u8) -> Self {
        Self { aval: Bits::from_u64(width, (scalar & 1).into()), bval: Bits::from_u64(width, (scalar >> 1 & 1).into()) }
    }

    /// The 32 bits of each plane at this position.
    pub fn word(&self, position: usize) -> [u32; 2] {
        [&self.aval, &self.bval].map(|plane| (plane.words()[position / 2] >> (position % 2 * 32)) as u32)
    }

    pub fn from_words(width: u32, words: impl Iterator<Item = [u32; 2]>) -> Self {
        let mut vector = Self::known(Bits::zero(width));
        for (offset, [aval, bval]) in (0..width).step_by(32).zip(words) {
            let size = (width - offset).min(32);
            vector.aval.set_slice(offset, &Bits::from_u64(size, aval.into()));
            vector.bval.set_slice(offset, &Bits::from_u64(size, bval.into()));
        }
        vector
    }

    /// In digits of `size` bits each. One that is only partly X or Z is a capital.
    pub fn to_digits(&self, size: u32) -> Vec<u8> {
        let field = |plane: &Bits, offset: u32, size: u32| match size {
            1 => u64::from(plane.bit(offset)),
            _ => plane.slice(offset, size).low_word(),
        };
        let digit = |offset: u32| {
            let size = size.min(self.width() - offset);
            let aval = field(&self.aval, offset, size);
            let bval = field(&self.bval, offset, size);
            unknown_digit(bval == (1 << size) - 1, aval & bval != 0, !aval & bval != 0)
                .unwrap_or(b"0123456789abcdef"[aval as usize])
        };
        (0..self.width().div_ceil(size)).rev().map(|position| digit(position * size)).collect()
    }

    pub fn to_decimal(&self, signed: bool) -> Vec<u8> {
        let has = |scalar| (0..self.width()).any(|at| self.scalar(at) == scalar);
        match unknown_digit(self.bval.is_ones(), has(3), has(2)) {
            Some(digit) => vec![digit],
            None => self.aval.to_decimal(signed).into_bytes(),
        }
    }

    /// Reads digits of `size` bits each. A leading X or Z fills what they leave.
    pub fn from_digits(width: u32, digits: &[u8], size: u32) -> Option<Self> {
        let mut vector = Self::known(Bits::zero(width));
        let mut digits = digits.iter().rev().filter(|&&digit| digit != b'_');
        let mut planes = (0, 0);
        for offset in (0..width).step_by(size as usize) {
            planes = match digits.next().map(u8::to_ascii_lowercase) {
                // The weak and undefined values of VHDL, which cocotb lets a bench write.
                Some(b'x' | b'u' | b'w' | b'-') => (u64::MAX, u64::MAX),
                Some(b'z' | b'?') => (0, u64::MAX),
                Some(b'l') => (0, 0),
                Some(b'h') => (u64::MAX, 0),
                Some(digit) => (char::from(digit).to_digit(1 << size)?.into(), 0),
                None if planes.1 == 0 => break,
                None => planes,
            };
            let size = size.min(width - offset);
            vector.aval.set_slice(offset, &Bits::from_u64(size, planes.0));
            vector.bval.set_slice(offset, &Bits::from_u64(size, planes.1));
        }
        Some(vector)
    }
}

fn unknown_digit(is_all_unknown: bool, has_x: bool, has_z: bool) -> Option<u8> {
    match (has_x, has_z) {
        (false, false) => None,
        (true, false) if is_all_unknown => Some(b'x'),
        (false, true) if is_all_unknown => Some(b'z'),
        (true, _) => Some(b'X'),
        (false, true) => Some(b'Z'),
    }
}

#[cfg(test)]
mod tests {
    use super::Vector;

    fn respelt(width: u32, digits: &str, from: u32, to: u32) -> String {
        String::from_utf8(Vector::from_digits(width, digits.as_bytes(), from).unwrap().to_digits(to)).unwrap()
    }

    #[test]
    fn digits_keep_x_and_z() {
        assert_eq!(respelt(10, "z1_x", 4, 1), "zz0001xxxx");
        assert_eq!(respelt(18, "10xxxxzzzz01x00z00", 1, 4), "2xzXZ");
        assert_eq!(respelt(6, "x1", 1, 1), "xxxxx1");
        assert_eq!(respelt(6, "11", 1, 3), "03");
        assert_eq!(Vector::from_digits(4, b"2", 1), None);
    }

    #[test]
    fn words_are_cut_to_the_width() {
        let vector = Vector::from_words(36, [[1, 2], [0xff, 0x18]].into_iter());
        assert_eq!([vector.word(0), vector.word(1)], [[1, 2], [0xf, 0x8]]);
        assert_eq!(vector.ones().low_word(), 0x7_0000_0001);
    }
}
