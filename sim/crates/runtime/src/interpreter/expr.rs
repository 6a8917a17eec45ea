//! Expressions.
//!
//! [`Interpreter::value`] evaluates any of them. Nearly all are vectors of at most 64 bits, which [`Interpreter::word`]
//! evaluates in a register, so each hands over to the other when it can or must.

use std::borrow::Cow;

use fud3_sim_ir::words::{mask, signed, window};
use fud3_sim_ir::{Bits, Expr, ExprKind, Key, Pattern, Type, Value, VarId};
use smallvec::SmallVec;

use super::{Flow, Interpreter, Unwind};
use crate::RunError;
use crate::program::Home;
use crate::store::{Address, Root, Step, follow};

/// Where the value of an expression can be looked at, without a copy.
enum Source<'e> {
    Absent,
    Words(usize),
    Stored(Root),
    Value(Cow<'e, Value>),
}

type Path = SmallVec<[Step; 2]>;

impl Interpreter<'_> {
    pub fn value(&mut self, expr: &Expr) -> Flow<Value> {
        match expr.ty {
            Type::Bits(_) => Ok(Value::Bits(self.bits(expr)?)),
            Type::Logic(_) => Ok(Value::Logic(self.logic(expr)?)),
            _ => self.any_value(expr),
        }
    }

    #[inline]
    pub fn bits(&mut self, expr: &Expr) -> Flow<Bits> {
        match expr.width() {
            width @ ..=64 => Ok(Bits::from_u64(width, self.word(expr)?)),
            _ => self.any_bits(expr),
        }
    }

    /// The value of a vector of two states and at most 64 bits.
    #[inline(always)]
    pub fn word(&mut self, expr: &Expr) -> Flow<u64> {
        // Half of all operands are leaves, and a call would cost more than they do.
        match &expr.kind {
            ExprKind::Var(var) if let Home::Words(at) = self.home(*var)? => Ok(self.words()[at as usize]),
            ExprKind::Const(Value::Bits(bits)) => Ok(bits.low_word()),
            _ => self.compound_word(expr),
        }
    }

    #[inline(always)]
    pub fn holds(&mut self, condition: &Expr) -> Flow<bool> {
        Ok(self.word(condition)? != 0)
    }

    /// An unsigned value. One that is too large or unknown is past the end of everything.
    #[inline]
    pub(super) fn index(&mut self, index: &Expr) -> Flow<usize> {
        let index = match index.width() {
            width @ ..=64 => Some(self.logic_word(index)?).filter(|word| word.is_known(width)).map(|word| word.value),
            _ => self.logic(index)?.known().and_then(Bits::to_u64),
        };
        Ok(index.and_then(|index| index.try_into().ok()).unwrap_or(usize::MAX))
    }

    /// A signed value. One that is too large or unknown is past the end of everything.
    #[inline]
    pub(super) fn offset(&mut self, offset: &Expr) -> Flow<i64> {
        Ok(match offset.width() {
            width @ ..=64 => match self.logic_word(offset)? {
                word if word.is_known(width) => signed(word.value, width),
                _ => i64::MAX,
            },
            _ => self.logic(offset)?.to_i64(true).unwrap_or(i64::MAX),
        })
    }

    /// The first arm with a pattern that matches the subject.
    pub fn matching<'s, T>(&mut self, subject: &Expr, arms: &'s [(Vec<Pattern>, T)]) -> Flow<Option<&'s T>> {
        let first = |matches: &dyn Fn(&Pattern) -> bool| arms.iter().find(|(patterns, _)| patterns.iter().any(matches));
        let arm = match subject.width() {
            width @ ..=64 => match self.logic_word(subject)? {
                word if word.is_known(width) => {
                    arms.iter().find(|(patterns, _)| patterns.iter().any(|pattern| pattern.matches_word(word.value)))
                }
                word => first(&|pattern| pattern.matches(&word.to_logic(width))),
            },
            _ => {
                let subject = self.logic(subject)?;
                first(&|pattern| pattern.matches(&subject))
            }
        };
        Ok(arm.map(|(_, arm)| arm))
    }

    fn compound_word(&mut self, expr: &Expr) -> Flow<u64> {
        Ok(match &expr.kind {
            ExprKind::Binary(op, a, b) if a.width() <= 64 && b.width() <= 64 => {
                op.apply_word(self.word(a)?, a.width(), self.word(b)?, b.width())
            }
            ExprKind::Unary(op, a) if a.width() <= 64 => op.apply_word(self.word(a)?, a.width()),
            ExprKind::Slice(base, offset) if base.width() <= 64 => self.word(base)? >> offset & mask(expr.width()),
            ExprKind::Choose(arms, otherwise) => {
                let chosen = self.choose(arms, otherwise)?;
                self.word(chosen)?
            }
            ExprKind::Plane(plane, a) => self.logic_word(a)?.plane(*plane, a.width()),
            ExprKind::ZeroExtend(a) => self.word(a)?,
            ExprKind::SignExtend(a) => signed(self.word(a)?, a.width()) as u64 & mask(expr.width()),
            ExprKind::Concat(parts) => {
                let mut word = 0u64;
                for part in parts {
                    word = word.unbounded_shl(part.width()) | self.word(part)?;
                }
                word
            }
            _ => return self.rarer_word(expr),
        })
    }

    /// Kept apart, so that the common cases need no large stack frame.
    #[inline(never)]
    fn rarer_word(&mut self, expr: &Expr) -> Flow<u64> {
        let width = expr.width();
        Ok(match &expr.kind {
            ExprKind::Local(local) if self.locals().alias(*local).is_none() => {
                self.locals().values[local.index()].as_bits().map_or(0, Bits::low_word)
            }
            ExprKind::Member(member) => self.property(member)?.as_bits().map_or(0, Bits::low_word),
            ExprKind::Element(base, index)
                if let Some(at) = self.first_word(base)
                    && let Type::Array(_, length) = base.ty =>
            {
                let index = self.index(index)?;
                if index < length as usize { self.words()[at + index] } else { 0 }
            }
            ExprKind::Slice(base, offset) if let Some(at) = self.first_word(base) => {
                window(&self.words()[at..], (*offset).into()) & mask(width)
            }
            ExprKind::Select(base, offset) if base.width() <= 64 => {
                window(&[self.word(base)?], self.offset(offset)?) & mask(width)
            }
            ExprKind::Select(base, offset) if let Some(at) = self.first_word(base) => {
                let offset = self.offset(offset)?;
                window(&self.words()[at..at + base.width().div_ceil(64) as usize], offset) & mask(width)
            }
            ExprKind::Identical(a, b) if a.width() <= 64 => (self.logic_word(a)? == self.logic_word(b)?).into(),
            ExprKind::Repeat(a) => self.word(a)?.wrapping_mul(mask(width) / mask(a.width())),
            _ => self.any_bits(expr)?.low_word(),
        })
    }

    /// Where a variable starts in the layout.
    #[inline]
    pub(super) fn first_word(&self, expr: &Expr) -> Option<usize> {
        match expr.kind {
            ExprKind::Var(var) if let Some(Home::Words(at)) = self.program.homes.get(var.index()) => Some(*at as usize),
            _ => None,
        }
    }

    /// Any vector, with no short cuts.
    fn any_bits(&mut self, expr: &Expr) -> Flow<Bits> {
        let width = expr.width();
        Ok(match &expr.kind {
            ExprKind::Slice(base, offset) => self.bits(base)?.slice(*offset, width),
            ExprKind::Select(base, offset) => self.bits(base)?.select(self.offset(offset)?, width),
            ExprKind::Concat(parts) => {
                let mut bits = Bits::zero(width);
                let mut offset = width;
                for part in parts {
                    offset -= part.width();
                    bits.set_slice(offset, &self.bits(part)?);
                }
                bits
            }
            ExprKind::Repeat(a) => self.bits(a)?.repeat(width),
            ExprKind::ZeroExtend(a) => self.bits(a)?.zero_extend(width),
            ExprKind::SignExtend(a) => self.bits(a)?.sign_extend(width),
            ExprKind::Unary(op, a) => op.apply(&self.bits(a)?),
            ExprKind::Binary(op, a, b) => op.apply(&self.bits(a)?, &self.bits(b)?),
            ExprKind::Plane(plane, a) => self.logic(a)?.plane(*plane),
            ExprKind::Identical(a, b) => Bits::from_bool(self.logic(a)? == self.logic(b)?),
            _ if let Some(at) = self.first_word(expr) => Bits::select_words(&self.words()[at..], 0, width),
            _ => match self.any_value(expr)? {
                Value::Bits(bits) => bits,
                _ => Bits::zero(width),
            },
        })
    }

    /// The expressions that may have any type.
    pub(super) fn any_value(&mut self, expr: &Expr) -> Flow<Value> {
        match &expr.kind {
            ExprKind::Const(_)
            | ExprKind::Var(_)
            | ExprKind::Local(_)
            | ExprKind::Element(..)
            | ExprKind::Field(..) => self.inspect(expr, Value::clone),
            ExprKind::Member(member) => self.property(member).cloned(),
            ExprKind::Choose(arms, otherwise) => self.choose_value(arms, otherwise, &expr.ty),
            ExprKind::Items(items) => Ok(Value::Items(items.iter().map(|item| self.value(item)).collect::<Flow<_>>()?)),
            ExprKind::Call(call) => self.within_expression(|this| this.call(call)),
            ExprKind::Builtin(call) => self.builtin(call, &expr.ty),
            ExprKind::After(body, value) => {
                self.within_expression(|this| this.body(body))?;
                self.value(value)
            }
            _ => self.value(expr),
        }
    }

    #[inline(always)]
    pub(super) fn choose<'e, T>(&mut self, arms: &'e [(Expr, T)], otherwise: &'e T) -> Flow<&'e T> {
        for (condition, value) in arms {
            if self.holds(condition)? {
                return Ok(value);
            }
        }
        Ok(otherwise)
    }

    /// Shows `f` the value of an expression, and copies no more of what is stored than it must.
    pub(super) fn inspect<T>(&mut self, expr: &Expr, f: impl FnOnce(&Value) -> T) -> Flow<T> {
        let mut path = Path::new();
        let source = self.source(expr, &mut path)?;
        let found = match &source {
            Source::Absent => None,
            Source::Words(at) => return Ok(f(&self.values().load(*at, &expr.ty))),
            Source::Stored(root) => follow(self.values().root(*root), &path),
            Source::Value(value) => follow(value, &path),
        };
        Ok(match found {
            Some(value) => f(value),
            None => f(&Value::zero(&expr.ty)),
        })
    }

    /// Unless the source is in the layout, `path` leads on from it to the value.
    fn source<'e>(&mut self, expr: &'e Expr, path: &mut Path) -> Flow<Source<'e>> {
        Ok(match &expr.kind {
            ExprKind::Const(value) => Source::Value(Cow::Borrowed(value)),
            ExprKind::Var(var) => match self.home(*var)? {
                Home::Words(at) => Source::Words(at as usize),
                Home::Object(slot) => Source::Stored(Root::Var(*var, slot)),
            },
            ExprKind::Local(local) => match self.locals().alias(*local) {
                None => Source::Stored(Root::Local(self.frame, *local)),
                Some(address) if expr.ty.width().is_some() => {
                    Source::Value(Cow::Owned(self.values().read(address, &expr.ty)))
                }
                Some(Address::Words { at, .. }) => Source::Words(*at),
                Some(Address::Object { root, path: steps, .. }) => {
                    path.extend(steps.iter().cloned());
                    Source::Stored(*root)
                }
                Some(_) => Source::Absent,
            },
            ExprKind::Element(base, index) => match (self.source(base, path)?, self.step_to(&base.ty, index)?) {
                (Source::Words(at), Some(Step::Index(index))) => {
                    Source::Words(at + index * expr.ty.words().unwrap_or(0))
                }
                (source, Some(step)) => {
                    path.push(step);
                    source
                }
                (_, None) => Source::Absent,
            },
            ExprKind::Field(base, field) => {
                let source = self.source(base, path)?;
                path.push(Step::Index(*field as usize));
                source
            }
            ExprKind::Member(member) => Source::Stored(self.property_root(member)?),
            ExprKind::Choose(arms, otherwise) => {
                let chosen = self.choose(arms, otherwise)?;
                self.source(chosen, path)?
            }
            _ => Source::Value(Cow::Owned(self.value(expr)?)),
        })
    }

    /// `None` if the index is past the end of an array, or unknown.
    pub(super) fn step_to(&mut self, container: &Type, index: &Expr) -> Flow<Option<Step>> {
        Ok(match container {
            Type::Map(key, element) => match self.value(index)? {
                Value::Logic(unknown) if unknown.known().is_none() && !key.is_logic() => None,
                index => Some(Step::Key(Key(index.with_states_of(key)), (**element).clone())),
            },
            Type::List(element) => Some(Step::Position(self.index(index)?, (**element).clone())),
            Type::Array(_, length) => {
                Some(self.index(index)?).filter(|&index| index < *length as usize).map(Step::Index)
            }
            _ => None,
        })
    }

    #[inline(always)]
    pub(super) fn home(&mut self, var: VarId) -> Flow<Home> {
        match self.program.homes.get(var.index()) {
            Some(home) => Ok(*home),
            None => Err(self.not_constant()),
        }
    }

    #[cold]
    fn not_constant(&mut self) -> Unwind {
        self.fail(RunError::new("a constant may not use a variable"))
    }
}
