//! The value of a term in the present cycle, and its text.

use fud3_sim_ir::{Bits, Builtin, Declared, Expr, ExprKind, Logic, NodeMut, Type, Value};
use fud3_sim_runtime::Simulation;

use super::term::{Kind, Scalar};
use super::unpacked::presence;
use super::{Debugger, Term};
use crate::{Error, Result};

/// The most words of a memory that are shown at once.
const SHOWN: usize = 256;
/// The widest vector that is shown bit by bit when some of its bits are X or Z.
const MAX_BINARY: u32 = 16;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Radix {
    /// As the data file writes it; or else in decimal, or in hex if it is wider than 64 bits.
    #[default]
    Natural,
    Binary,
    Octal,
    Hex,
    Signed,
    Unsigned,
    /// A character for each eight bits.
    Ascii,
}

/// A value in a waveform.
#[derive(Clone, PartialEq, Eq)]
pub enum Sample {
    Level(bool),
    Word(String),
}

impl Debugger {
    pub fn holds(&mut self, condition: &Term) -> Result<bool> {
        Ok(!self.bits(&condition.condition()?)?.is_zero())
    }

    pub fn show(&mut self, term: &Term, radix: Radix) -> Result<String> {
        self.show_some(term, radix, &mut { SHOWN })
    }

    pub(super) fn sample(&mut self, term: &Term, radix: Radix) -> Result<Sample> {
        if term.is_bit()
            && !term.has_form()
            && let Some(level) = self.logic(&term.scalar()?.expr)?.truth()
        {
            return Ok(Sample::Level(level));
        }
        Ok(Sample::Word(self.show(term, radix)?))
    }

    fn show_some(&mut self, term: &Term, radix: Radix, room: &mut usize) -> Result<String> {
        if let Some(path) = term.path() {
            return self.show_path(term.text(), &path, radix, room);
        }
        let Some(mut elements) = term.elements() else {
            let scalar = if let Kind::Scalar(scalar) = &term.kind { scalar.clone() } else { term.scalar()? };
            if self.is_absent(&scalar.expr)? {
                return Ok("x".into());
            }
            return Ok(scalar.write_any(&self.value(&scalar.expr)?, radix, room, &self.run));
        };
        let mut shown = Vec::new();
        while *room > 0
            && let Some(element) = elements.next()
        {
            shown.push(self.show_some(&element?, radix, room)?);
        }
        Ok(list(shown, elements.len()))
    }

    /// Whether it lies beyond the end of a queue.
    pub(super) fn is_absent(&mut self, expr: &Expr) -> Result<bool> {
        match presence(expr) {
            Some(is_present) => Ok(self.bits(&is_present)?.is_zero()),
            None => Ok(false),
        }
    }

    pub(super) fn logic(&mut self, expr: &Expr) -> Result<Logic> {
        self.value(expr)?.to_logic().ok_or_else(|| Error::new("the value is not a vector of bits"))
    }

    /// With X and Z as 0.
    pub(super) fn bits(&mut self, expr: &Expr) -> Result<Bits> {
        Ok(self.logic(expr)?.into_ones())
    }

    /// Puts its value in the place of each signal, but reads no more of a memory than the words that are named.
    pub(super) fn value(&mut self, expr: &Expr) -> Result<Value> {
        let mut expr = expr.clone();
        let mut outcome = Ok(());
        NodeMut::Expr(&mut expr).rewrite(&mut |node| {
            if let NodeMut::Expr(read) = node
                && is_state(read)
                && !matches!(read.ty, Type::Array(..))
            {
                match self.read(read) {
                    Ok(value) => read.kind = ExprKind::Const(value),
                    Err(error) => outcome = Err(error),
                }
            }
        });
        outcome?;
        match expr.kind {
            ExprKind::Const(value) => Ok(value),
            _ => Ok(fud3_sim_runtime::evaluate_constant(&expr, &[], &[])?),
        }
    }

    fn read(&mut self, expr: &Expr) -> Result<Value> {
        // A cycle stops one tick short of its edge, and its `$time` is that of the edge.
        if let ExprKind::Builtin(_) = expr.kind {
            return Ok(Bits::from_u64(64, self.run.time().saturating_add((!self.is_finished).into())).into());
        }
        match self.locate(expr)? {
            Some((var, index)) => Ok(self.run.peek(var, &index)?),
            None => Ok(Value::zero(&expr.ty)),
        }
    }
}

/// Whether the run holds its value: it is the time, a variable, or a word of a memory.
fn is_state(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Var(_) => true,
        ExprKind::Element(array, _) => is_state(array),
        ExprKind::Builtin(call) => call.callee == Builtin::Time,
        _ => false,
    }
}

fn list(mut shown: Vec<String>, more: usize) -> String {
    shown.extend((more > 0).then(|| format!("and {more} more")));
    format!("[{}]", shown.join(", "))
}

impl Scalar {
    pub fn write(&self, value: &Logic, radix: Radix) -> String {
        match (value.unknown_digit(), radix) {
            (None, _) => self.write_known(value.ones(), radix),
            (Some(digit @ ('x' | 'z')), Radix::Natural) | (Some(digit), Radix::Signed | Radix::Unsigned) => {
                digit.into()
            }
            (_, Radix::Natural) if value.width() <= MAX_BINARY => format!("0b{}", value.to_binary()),
            (_, Radix::Binary) => format!("0b{}", value.to_binary()),
            (_, Radix::Octal) => format!("0o{}", value.to_digits(3)),
            (_, Radix::Natural | Radix::Hex | Radix::Ascii) => format!("0x{}", value.to_digits(4)),
        }
    }

    fn write_known(&self, bits: &Bits, radix: Radix) -> String {
        let padded = |prefix: &str, log: u32| {
            let digits = bits.to_radix(1 << log);
            format!("{prefix}{}{digits}", "0".repeat(bits.width().div_ceil(log) as usize - digits.len()))
        };
        match (radix, &self.notation) {
            (Radix::Natural, _) if let Some(name) = self.form.as_ref().and_then(|form| form.name(bits)) => name.into(),
            (Radix::Natural, Some(notation)) => notation.write(&bits.to_radix(16)),
            (Radix::Natural, None) if bits.width() <= 64 || self.signal.is_none() => bits.to_decimal(self.signed),
            (Radix::Natural | Radix::Hex, _) => padded("0x", 4),
            (Radix::Ascii, _) => {
                let bytes: Vec<u8> = bits.to_bytes().into_iter().skip_while(|&byte| byte == 0).collect();
                format!("\"{}\"", bytes.escape_ascii())
            }
            (Radix::Octal, _) => padded("0o", 3),
            (Radix::Binary, _) => padded("0b", 1),
            (Radix::Signed | Radix::Unsigned, _) => bits.to_decimal(radix == Radix::Signed),
        }
    }

    pub fn write_any(&self, value: &Value, radix: Radix, room: &mut usize, run: &Simulation) -> String {
        *room = room.saturating_sub(1);
        let limit = *room;
        match (value, self.declared.as_deref()) {
            (Value::Items(items), Some(Declared::Struct(members))) if matches!(self.expr.ty, Type::Tuple(_)) => {
                let mut shown = Vec::new();
                for (position, ((name, declared), item)) in members.iter().zip(items.iter()).enumerate() {
                    let member = self.inner(self.expr.clone().field(position as u32), declared);
                    shown.push(format!("{name}: {}", member.write_any(item, radix, room, run)));
                }
                return format!("{{{}}}", shown.join(", "));
            }
            (Value::Items(items), Some(declared)) => {
                let expr = self.expr.clone().element(Expr::number(64, 0));
                let element = match (declared, &self.expr.ty) {
                    (Declared::List(element), Type::List(_)) => self.inner(expr, element),
                    _ => Self { expr, ..self.clone() },
                };
                let shown = items.iter().take(limit).map(|item| element.write_any(item, radix, room, run));
                return list(shown.collect(), items.len().saturating_sub(limit));
            }
            _ => {}
        }
        let mut write = |value| self.write_any(value, radix, room, run);
        match value {
            Value::Bits(bits) => self.write_known(bits, radix),
            Value::Logic(logic) => self.write(logic, radix),
            Value::Real(real) => format!("{real:?}"),
            Value::Handle(handle) => match run.object(*handle) {
                Some((class, _)) => format!("{}@{}", class.name, handle.serial()),
                None => "null".to_owned(),
            },
            Value::Text(text) => format!("{:?}", String::from_utf8_lossy(text)),
            Value::Items(items) => {
                list(items.iter().take(limit).map(write).collect(), items.len().saturating_sub(limit))
            }
            Value::Map(map) => {
                let entries = map.iter().take(limit).map(|(key, value)| format!("{}: {}", write(&key.0), write(value)));
                list(entries.collect(), map.len().saturating_sub(limit))
            }
        }
    }
}
