//! Expressions of four states.
//!
//! As in two states, those of at most 64 bits are evaluated in registers. Each function here takes a vector of either
//! kind, since an operator may mix them.

use fud3_sim_ir::words::{count, mask, signed, window};
use fud3_sim_ir::{Expr, ExprKind, Logic, LogicWord, Type, Value};

use super::{Flow, Interpreter};
use crate::program::Home;

impl Interpreter<'_> {
    /// The value of a vector of at most 64 bits.
    #[inline(always)]
    pub fn logic_word(&mut self, expr: &Expr) -> Flow<LogicWord> {
        match (&expr.kind, &expr.ty) {
            (_, &Type::Bits(width)) => Ok(LogicWord::known(self.word(expr)?, width)),
            (ExprKind::Var(var), _) if let Home::Words(at) = self.home(*var)? => Ok(self.stored_word(at as usize)),
            _ => self.compound_logic_word(expr),
        }
    }

    pub fn logic(&mut self, expr: &Expr) -> Flow<Logic> {
        match expr.ty {
            Type::Logic(width @ ..=64) => Ok(self.logic_word(expr)?.to_logic(width)),
            Type::Logic(_) => self.any_logic(expr),
            _ => Ok(self.bits(expr)?.into()),
        }
    }

    #[inline(always)]
    fn stored_word(&self, at: usize) -> LogicWord {
        let planes = &self.words()[at..at + 2];
        LogicWord { value: planes[0], known: planes[1] }
    }

    fn compound_logic_word(&mut self, expr: &Expr) -> Flow<LogicWord> {
        Ok(match &expr.kind {
            ExprKind::Binary(op, a, b) if a.width() <= 64 && b.width() <= 64 => {
                self.logic_word(a)?.binary(*op, a.width(), self.logic_word(b)?, b.width())
            }
            ExprKind::Unary(op, a) if a.width() <= 64 => self.logic_word(a)?.unary(*op, a.width()),
            ExprKind::Slice(base, offset) if base.width() <= 64 => {
                self.logic_word(base)?.map(|plane| plane >> offset & mask(expr.width()))
            }
            ExprKind::Const(Value::Logic(logic)) => LogicWord::of(logic),
            ExprKind::FourState(a) => LogicWord::known(self.word(a)?, a.width()),
            ExprKind::Choose(arms, otherwise) => self.choose_word(arms, otherwise)?,
            ExprKind::ZeroExtend(a) => {
                let short = self.logic_word(a)?;
                LogicWord { known: short.known | mask(expr.width()) & !mask(a.width()), ..short }
            }
            ExprKind::Concat(parts) => {
                let mut word = LogicWord::X;
                for part in parts {
                    let low = self.logic_word(part)?;
                    word.value = word.value.unbounded_shl(part.width()) | low.value;
                    word.known = word.known.unbounded_shl(part.width()) | low.known;
                }
                word
            }
            _ => return self.rarer_logic_word(expr),
        })
    }

    /// Kept apart, so that the common cases need no large stack frame.
    #[inline(never)]
    fn rarer_logic_word(&mut self, expr: &Expr) -> Flow<LogicWord> {
        let width = expr.width();
        Ok(match &expr.kind {
            ExprKind::Local(local)
                if self.locals().alias(*local).is_none()
                    && let Value::Logic(logic) = &self.locals().values[local.index()] =>
            {
                LogicWord::of(logic)
            }
            ExprKind::Element(base, index)
                if let Some(at) = self.first_word(base)
                    && let Type::Array(_, length) = base.ty =>
            {
                let index = self.index(index)?;
                if index < length as usize { self.stored_word(at + 2 * index) } else { LogicWord::X }
            }
            ExprKind::Slice(base, offset) if let Some(at) = self.first_word(base) => {
                self.stored_field(at, base.width(), (*offset).into(), width)
            }
            ExprKind::Select(base, offset) if base.width() <= 64 => {
                let whole = self.logic_word(base)?;
                let offset = self.offset(offset)?;
                whole.map(|plane| window(&[plane], offset) & mask(width))
            }
            ExprKind::Select(base, offset) if let Some(at) = self.first_word(base) => {
                let offset = self.offset(offset)?;
                self.stored_field(at, base.width(), offset, width)
            }
            ExprKind::SignExtend(a) => self.logic_word(a)?.map(|plane| signed(plane, a.width()) as u64 & mask(width)),
            ExprKind::Repeat(a) => self.logic_word(a)?.map(|plane| plane.wrapping_mul(mask(width) / mask(a.width()))),
            ExprKind::Resolve(wiring, a, b) => self.logic_word(a)?.resolve(*wiring, self.logic_word(b)?),
            _ => LogicWord::of(&self.any_logic(expr)?),
        })
    }

    /// Some bits of a vector that starts at this word of the layout.
    fn stored_field(&self, at: usize, whole: u32, offset: i64, width: u32) -> LogicWord {
        let (value, known) = self.words()[at..at + 2 * count(whole)].split_at(count(whole));
        LogicWord { value: window(value, offset) & mask(width), known: window(known, offset) & mask(width) }
    }

    fn choose_word(&mut self, arms: &[(Expr, Expr)], otherwise: &Expr) -> Flow<LogicWord> {
        for (position, (condition, value)) in arms.iter().enumerate() {
            match self.logic_word(condition)? {
                LogicWord { known: 0, .. } => {
                    return Ok(self.logic_word(value)?.merge(self.choose_word(&arms[position + 1..], otherwise)?));
                }
                LogicWord { value: 0, .. } => {}
                _ => return self.logic_word(value),
            }
        }
        self.logic_word(otherwise)
    }

    /// A choice among values of any type.
    pub(super) fn choose_value(&mut self, arms: &[(Expr, Expr)], otherwise: &Expr, ty: &Type) -> Flow<Value> {
        for (position, (condition, value)) in arms.iter().enumerate() {
            match self.logic_word(condition)? {
                LogicWord { known: 0, .. } => {
                    return Ok(self.value(value)?.merge(self.choose_value(&arms[position + 1..], otherwise, ty)?, ty));
                }
                LogicWord { value: 0, .. } => {}
                _ => return Ok(self.value(value)?.with_states_of(ty)),
            }
        }
        Ok(self.value(otherwise)?.with_states_of(ty))
    }

    /// Any vector of four states, with no short cuts.
    fn any_logic(&mut self, expr: &Expr) -> Flow<Logic> {
        let width = expr.width();
        Ok(match &expr.kind {
            ExprKind::Slice(base, offset) => self.logic(base)?.rearrange(|bits| bits.slice(*offset, width)),
            ExprKind::Select(base, offset) => {
                let whole = self.logic(base)?;
                whole.select(self.offset(offset)?.min(i64::from(u32::MAX)), width)
            }
            ExprKind::Concat(parts) => {
                Logic::concat(&parts.iter().map(|part| self.logic(part)).collect::<Flow<Vec<_>>>()?)
            }
            ExprKind::Repeat(a) => self.logic(a)?.rearrange(|bits| bits.repeat(width)),
            ExprKind::ZeroExtend(a) => self.logic(a)?.resize(width, false),
            ExprKind::SignExtend(a) => self.logic(a)?.resize(width, true),
            ExprKind::Unary(op, a) => self.logic(a)?.unary(*op),
            ExprKind::Binary(op, a, b) => self.logic(a)?.binary(*op, &self.logic(b)?),
            ExprKind::FourState(a) => self.logic(a)?,
            ExprKind::Resolve(wiring, a, b) => self.logic(a)?.resolve(*wiring, &self.logic(b)?),
            _ => match self.any_value(expr)? {
                Value::Logic(logic) => logic,
                Value::Bits(bits) => bits.into(),
                _ => Logic::x(width),
            },
        })
    }
}
