//! Evaluates expressions that may read unknowns. What the solver has no term for waits until it can be worked out.
//!
//! A term has two states, so X and Z count as 0 where they meet an unknown.

use fud3_sim_ir::{
    Argument, BinaryOp, Bits, Builtin, Call, Expr, ExprKind, Key, Node, Place, PlaceKind, Plane, Type, Value,
};
use fud3_sim_solver::Term;

use super::{Step, Symbol, Symbolic};
use crate::interpreter::{Flow, Interpreter};
use crate::store::{self, Address, Cell, Root};

impl Symbolic<'_, '_> {
    pub(super) fn eval(&mut self, expr: &Expr) -> Step<Symbol> {
        let ty = &expr.ty;
        let width = expr.width();
        let term = match &expr.kind {
            ExprKind::Const(value) => return Ok(Symbol::Known(value.clone())),
            ExprKind::Var(var) => {
                let address = self.interpreter.var_address(*var, ty)?;
                return Ok(self.load(address, ty));
            }
            &ExprKind::Local(local) => {
                if let Some(symbol) = self.locals.get(&(self.interpreter.frame, local)) {
                    return Ok(symbol.clone());
                }
                let address = self.interpreter.address(&Place::new(ty.clone(), PlaceKind::Local(local)))?;
                return Ok(self.load(address, ty));
            }
            ExprKind::Member(member) => {
                let object = self.eval(&member.object)?;
                return self.each(object, ty, &mut |this, object| match object {
                    Symbol::Known(Value::Handle(object)) if !object.is_null() => Ok(this.load(
                        Address::object(Root::Property { object, index: member.index, changes: member.changes }, ty),
                        ty,
                    )),
                    _ => Err(this.interpreter.null_member(member).into()),
                });
            }
            &ExprKind::Field(ref base, field) => {
                let base = self.eval(base)?;
                return self
                    .each(base, ty, &mut |this, base| Ok(this.part(&base, store::Step::Index(field as usize), ty)));
            }
            ExprKind::Element(base, index) => return self.element(base, index, ty),
            ExprKind::Items(items) => {
                return items.iter().map(|item| self.eval(item)).collect::<Step<_>>().map(Symbol::Items);
            }
            ExprKind::Choose(arms, otherwise) => return self.choose(arms, otherwise),
            ExprKind::After(body, value) => return self.body(body, false).and_then(|()| self.eval(value)),
            ExprKind::Builtin(call) if let Some(value) = self.builtin(call, ty)? => return Ok(value),
            &ExprKind::Slice(ref base, offset) => {
                self.term(base).map(|base| self.terms().slice(base, offset, width))?
            }
            ExprKind::Select(base, offset) => self.select(base, offset, width)?,
            ExprKind::Concat(parts) => {
                let parts = parts.iter().map(|part| self.term(part)).collect::<Step<Vec<_>>>()?;
                self.concat(parts)
            }
            ExprKind::Repeat(part) => {
                self.term(part).map(|term| self.concat(vec![term; (width / part.width()) as usize]))?
            }
            ExprKind::ZeroExtend(a) => self.term(a).map(|a| self.terms().resize(a, width, false))?,
            ExprKind::SignExtend(a) => self.term(a).map(|a| self.terms().resize(a, width, true))?,
            ExprKind::Unary(op, a) => self.term(a).map(|a| self.terms().unary(*op, a))?,
            ExprKind::FourState(a) => return self.eval(a),
            &ExprKind::Plane(plane, ref a) => {
                return Ok(match self.eval(a)? {
                    Symbol::Known(Value::Logic(logic)) => Symbol::Known(logic.plane(plane).into()),
                    known if plane == Plane::Ones => known,
                    _ => Symbol::Known(Bits::zero(width).into()),
                });
            }
            ExprKind::Identical(a, b) => match [self.eval(a)?, self.eval(b)?] {
                [Symbol::Known(a), Symbol::Known(b)] => self.terms().boolean(a.to_logic() == b.to_logic()),
                [Symbol::Known(ref it), _] | [_, Symbol::Known(ref it)] if it.as_bits().is_none() => {
                    self.terms().boolean(false)
                }
                [left, right] => self.equal(left, right, &a.ty)?,
            },
            ExprKind::Binary(op, a, b) => match (self.eval(a)?, self.eval(b)?) {
                (Symbol::Known(ref a), Symbol::Known(ref b)) if let (Some(a), Some(b)) = (a.as_bits(), b.as_bits()) => {
                    return Ok(Symbol::Known(op.apply(a, b).into()));
                }
                (left, right) => {
                    let [a, b] = [(left, a), (right, b)].map(|(value, operand)| self.as_term(value, operand.width()));
                    self.terms().binary(*op, a, b)
                }
            },
            _ => return self.natively(Node::Expr(expr), |interpreter| interpreter.value(expr)).map(Symbol::Known),
        };
        Ok(self.of_term(term))
    }

    /// The value of a vector.
    pub(super) fn term(&mut self, expr: &Expr) -> Step<Term> {
        self.eval(expr).map(|value| self.as_term(value, expr.width()))
    }

    fn as_term(&mut self, value: Symbol, width: u32) -> Term {
        match value {
            Symbol::Term(term) => term,
            Symbol::Known(Value::Bits(bits)) => self.terms().constant(bits),
            Symbol::Known(Value::Logic(logic)) => self.terms().constant(logic.into_ones()),
            _ => self.terms().constant(Bits::zero(width)),
        }
    }

    fn of_term(&mut self, term: Term) -> Symbol {
        self.terms().as_constant(term).map_or(Symbol::Term(term), |bits| Symbol::Known(bits.clone().into()))
    }

    /// The value of what must not depend on unknowns.
    pub(super) fn known(&mut self, expr: &Expr) -> Step<Value> {
        self.eval(expr).and_then(|value| self.settle(value, &expr.ty))
    }

    fn settle(&mut self, value: Symbol, ty: &Type) -> Step<Value> {
        match value {
            Symbol::Known(value) => Ok(value.with_states_of(ty)),
            Symbol::Term(term) => self.wait_for(term),
            Symbol::Choice(arms) => self.wait_for(arms[0].0),
            aggregate => {
                let stored = if let Symbol::Stored(address) = &aggregate {
                    Some(self.interpreter.values().read(address, ty))
                } else {
                    None
                };
                let parts = self.items(aggregate, ty)?.into_iter().enumerate();
                // Every part is looked at, so that all its unknowns are chosen in one stage.
                let parts: Vec<_> = parts.map(|(position, part)| self.settle(part, part_type(ty, position))).collect();
                let parts = parts.into_iter().collect::<Step<_>>()?;
                Ok(stored.unwrap_or(Value::Items(parts)))
            }
        }
    }

    /// Has the interpreter run a node, once none of its operands depends on an unknown.
    pub(super) fn natively<T>(&mut self, node: Node, run: impl FnOnce(&mut Interpreter<'_>) -> Flow<T>) -> Step<T> {
        let mut checks = Vec::new();
        node.for_each_child(&mut |child| match child {
            Node::Expr(operand) => checks.push(self.known(operand).map(drop)),
            Node::Place(place) if matches!(node, Node::Expr(Expr { kind: ExprKind::Call(_), .. })) => {
                checks.push(self.known(&place.to_expr()).map(drop))
            }
            _ => {}
        });
        checks.into_iter().collect::<Step>()?;
        // The frame must have the locals that only stood for something else.
        let frame = self.interpreter.frame;
        let mut stale = Vec::new();
        node.walk(&mut |inner| match inner {
            Node::Expr(read @ &Expr { kind: ExprKind::Local(local), .. })
                if self.locals.contains_key(&(frame, local)) =>
            {
                stale.push((local, read))
            }
            _ => {}
        });
        for (local, read) in stale {
            if let Ok(value) = self.known(read) {
                self.interpreter.assign(&Place::local(local, read.ty.clone()), value)?;
            }
        }
        Ok(run(self.interpreter)?)
    }

    fn unknown_at(&mut self, address: &Address, ty: &Type) -> Option<Term> {
        let variable = self.unknowns.at(&Cell::at(address, ty)?)?;
        Some(self.terms().variable(variable))
    }

    fn load(&mut self, address: Address, ty: &Type) -> Symbol {
        match ty {
            Type::Array(..) | Type::List(_) | Type::Map(..) | Type::Tuple(_) => Symbol::Stored(address),
            _ if let Some(term) = self.unknown_at(&address, ty) => Symbol::Term(term),
            _ => Symbol::Known(self.interpreter.values().read(&address, ty)),
        }
    }

    /// A part, of type `ty`, of an array or a struct.
    fn part(&mut self, whole: &Symbol, step: store::Step, ty: &Type) -> Symbol {
        let found = match (whole, &step) {
            (Symbol::Stored(address), _) => return self.load(address.clone().step(Some(step), ty), ty),
            (Symbol::Known(value), _) => store::follow(value, &[step]).cloned().map(Symbol::Known),
            (Symbol::Items(items), store::Step::Index(index)) => items.get(*index).cloned(),
            _ => None,
        };
        found.unwrap_or_else(|| Symbol::Known(Value::zero(ty)))
    }

    /// The steps to the parts of an array or a struct. It waits for the length of a list.
    fn steps(&mut self, whole: &Symbol, ty: &Type) -> Step<Vec<store::Step>> {
        let of_value = |value: &Value| match value {
            Value::Items(items) => (0..items.len()).map(store::Step::Index).collect(),
            Value::Map(entries) => {
                let keys = entries.keys().filter(|&key| *key != Key::DEFAULT);
                keys.map(|key| store::Step::Key(key.clone(), part_type(ty, 0).clone())).collect()
            }
            _ => Vec::new(),
        };
        Ok(match (whole, ty) {
            (Symbol::Choice(arms), _) => return self.wait_for(arms[0].0),
            (_, &Type::Array(_, length)) => (0..length as usize).map(store::Step::Index).collect(),
            (Symbol::Stored(address), _) => {
                self.await_length(whole, ty)?;
                self.interpreter.values().stored(address).map(of_value).unwrap_or_default()
            }
            (Symbol::Items(items), _) => (0..items.len()).map(store::Step::Index).collect(),
            (Symbol::Known(value), _) => of_value(value),
            (Symbol::Term(_), _) => Vec::new(),
        })
    }

    fn await_length(&mut self, list: &Symbol, ty: &Type) -> Step {
        match (list, ty) {
            (Symbol::Stored(address), Type::List(_)) if let Some(length) = self.unknown_at(address, ty) => {
                self.wait_for(length)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn items(&mut self, whole: Symbol, ty: &Type) -> Step<Vec<Symbol>> {
        let steps = self.steps(&whole, ty)?.into_iter().enumerate();
        Ok(steps.map(|(position, step)| self.part(&whole, step, part_type(ty, position))).collect())
    }

    /// Adds the vectors in a value.
    pub(super) fn vectors(&mut self, value: Symbol, ty: &Type, found: &mut Vec<Term>) -> Step {
        if let Some(width) = ty.width() {
            found.push(self.as_term(value, width));
            return Ok(());
        }
        self.items(value, ty)?
            .into_iter()
            .enumerate()
            .try_for_each(|(position, item)| self.vectors(item, part_type(ty, position), found))
    }

    /// Applies a function, whose results have the type `ty`, to whichever value a choice has.
    fn each(&mut self, value: Symbol, ty: &Type, f: &mut dyn FnMut(&mut Self, Symbol) -> Step<Symbol>) -> Step<Symbol> {
        let Symbol::Choice(arms) = value else { return f(self, value) };
        let arms =
            arms.into_iter().map(|(condition, arm)| Ok((condition, self.each(arm, ty, f)?))).collect::<Step<_>>()?;
        Ok(self.merge(arms, ty))
    }

    /// The first of one or more values whose condition holds, or else the last.
    fn merge(&mut self, mut arms: Vec<(Term, Symbol)>, ty: &Type) -> Symbol {
        if arms.len() == 1 {
            return arms.swap_remove(0).1;
        }
        let Some(width) = ty.width() else { return Symbol::Choice(arms) };
        let arms: Vec<_> = arms.into_iter().map(|(condition, arm)| (condition, self.as_term(arm, width))).collect();
        let chosen = arms
            .into_iter()
            .rev()
            .reduce(|(_, otherwise), (condition, arm)| (condition, self.terms().choose(condition, arm, otherwise)));
        self.of_term(chosen.expect("there is an arm").1)
    }

    fn choose(&mut self, arms: &[(Expr, Expr)], otherwise: &Expr) -> Step<Symbol> {
        let mut open = Vec::new();
        let mut last = otherwise;
        for (condition, value) in arms {
            let condition = self.term(condition)?;
            match self.terms().as_constant(condition).map(Bits::is_zero) {
                Some(true) => {}
                Some(false) => {
                    last = value;
                    break;
                }
                None => open.push((condition, self.eval(value)?)),
            }
        }
        open.push((self.terms().boolean(true), self.eval(last)?));
        Ok(self.merge(open, &last.ty))
    }

    fn element(&mut self, base: &Expr, index: &Expr, ty: &Type) -> Step<Symbol> {
        let whole = self.eval(base)?;
        let position = match self.eval(index)? {
            Symbol::Term(term) => Symbol::Term(term),
            other => Symbol::Known(self.settle(other, &index.ty)?),
        };
        self.each(whole, ty, &mut |this, whole| {
            this.await_length(&whole, &base.ty)?;
            let step = match (&position, &base.ty) {
                (&Symbol::Term(index), _) => return this.any_element(&whole, &base.ty, index),
                (Symbol::Known(key), Type::Map(..)) => store::Step::Key(Key(key.clone()), ty.clone()),
                (Symbol::Known(index), container)
                    if let Some(index) = index.as_bits().and_then(Bits::to_u64)
                        && !matches!(*container, Type::Array(_, length) if index >= length.into()) =>
                {
                    store::Step::Index(index as usize)
                }
                _ => return Ok(Symbol::Known(Value::zero(ty))),
            };
            Ok(this.part(&whole, step, ty))
        })
    }

    /// The element at an index that is not known.
    fn any_element(&mut self, whole: &Symbol, container: &Type, index: Term) -> Step<Symbol> {
        let ty = part_type(container, 0);
        let width = self.terms().width(index);
        let mut arms = Vec::new();
        for step in self.steps(whole, container)? {
            let position = match &step {
                store::Step::Key(Key(key), _) if let Some(key) = key.as_bits() => key.clone(),
                &store::Step::Index(at) if at.checked_shr(width).is_none_or(|above| above == 0) => {
                    Bits::from_u64(width, at as u64)
                }
                _ => continue,
            };
            arms.push((self.terms().equals(index, position), self.part(whole, step, ty)));
        }
        if arms.is_empty() || ty.width().is_some() {
            arms.push((self.terms().boolean(true), Symbol::Known(Value::zero(ty))));
        }
        Ok(self.merge(arms, ty))
    }

    /// Bits from a signed offset up: the vector with zeros below it, shifted down.
    fn select(&mut self, base: &Expr, offset: &Expr, width: u32) -> Step<Term> {
        let vector = self.term(base)?;
        let from = self.term(offset)?;
        let terms = self.terms();
        let from = terms.resize(from, offset.width().max(32) + 1, true);
        let margin = terms.constant(Bits::from_u64(terms.width(from), width.into()));
        let amount = terms.binary(BinaryOp::Add, from, margin);
        let zeros = terms.constant(Bits::zero(width));
        let padded = terms.concat(vector, zeros);
        let shifted = terms.binary(BinaryOp::ShiftRight, padded, amount);
        Ok(terms.slice(shifted, 0, width))
    }

    fn concat(&mut self, parts: Vec<Term>) -> Term {
        parts.into_iter().reduce(|high, low| self.terms().concat(high, low)).expect("a vector has a part")
    }

    /// `None` for one that needs the values of its operands.
    fn builtin(&mut self, call: &Call<Builtin>, ty: &Type) -> Step<Option<Symbol>> {
        let Some(Argument::In(subject)) = call.arguments.first() else { return Ok(None) };
        let operand = |position: usize| match call.arguments.get(position) {
            Some(Argument::In(operand)) => operand,
            _ => subject,
        };
        Ok(Some(match (&call.callee, &subject.ty) {
            (Builtin::Length, Type::List(_) | Type::Map(..)) => {
                let container = self.eval(subject)?;
                self.each(container, ty, &mut |this, container| this.length(&container, &subject.ty))?
            }
            (Builtin::Keys | Builtin::Contains, _) => {
                let map = self.eval(subject)?;
                let keys = self
                    .steps(&map, &subject.ty)?
                    .into_iter()
                    .filter_map(|step| if let store::Step::Key(key, _) = step { Some(key.0) } else { None });
                if call.callee == Builtin::Keys {
                    return Ok(Some(Symbol::Known(Value::Items(keys.collect()))));
                }
                let wanted = self.eval(operand(1))?;
                let tests = keys
                    .map(|key| self.equal(wanted.clone(), Symbol::Known(key), &operand(1).ty))
                    .collect::<Step<Vec<_>>>()?;
                let exists = self.terms().any_of(tests);
                let exists = self.terms().resize(exists, 32, false);
                self.of_term(exists)
            }
            (Builtin::Equal, _) => {
                let a = self.eval(subject)?;
                let b = self.eval(operand(1))?;
                let equal = self.equal(a, b, &subject.ty)?;
                self.of_term(equal)
            }
            (Builtin::Reverse | Builtin::Range | Builtin::Join, Type::Array(..) | Type::List(_)) => {
                let mut items = Vec::new();
                for list in (0..if call.callee == Builtin::Join { call.arguments.len() } else { 1 }).map(operand) {
                    items.extend(self.eval(list).and_then(|value| self.items(value, &list.ty))?);
                }
                if call.callee == Builtin::Reverse {
                    items.reverse();
                }
                if call.callee == Builtin::Range {
                    let mut bound = |position| {
                        self.known(operand(position)).map(|it| it.as_bits().and_then(Bits::to_i64).unwrap_or(0))
                    };
                    let range = bound(1)?..=bound(2)?;
                    items = (0..)
                        .zip(items)
                        .filter(|(position, _)| range.contains(position))
                        .map(|(_, item)| item)
                        .collect();
                }
                Symbol::Items(items)
            }
            (Builtin::CeilLog2, _) => {
                let value = self.term(subject)?;
                let terms = self.terms();
                let mut log = terms.constant(Bits::zero(32));
                for exponent in 0..subject.width() {
                    let mut power = Bits::zero(subject.width());
                    power.set_bit(exponent, true);
                    let power = terms.constant(power);
                    let is_above = terms.binary(BinaryOp::Less, power, value);
                    let next = terms.constant(Bits::from_u64(32, u64::from(exponent) + 1));
                    log = terms.choose(is_above, next, log);
                }
                self.of_term(log)
            }
            _ => return Ok(None),
        }))
    }

    fn length(&mut self, container: &Symbol, ty: &Type) -> Step<Symbol> {
        let length = match container {
            Symbol::Stored(address) if let Some(length) = self.unknown_at(address, ty) => {
                return Ok(Symbol::Term(self.terms().resize(length, 32, false)));
            }
            Symbol::Stored(address) if let Some(Value::Items(items)) = self.interpreter.values().stored(address) => {
                items.len()
            }
            _ => self.steps(container, ty)?.len(),
        };
        Ok(Symbol::Known(Bits::from_u64(32, length as u64).into()))
    }

    /// One bit: whether two values of a type are equal.
    fn equal(&mut self, a: Symbol, b: Symbol, ty: &Type) -> Step<Term> {
        if let Some(width) = ty.width() {
            let [a, b] = [a, b].map(|value| self.as_term(value, width));
            return Ok(self.terms().binary(BinaryOp::Equal, a, b));
        }
        if !matches!(ty, Type::Array(..) | Type::List(_) | Type::Tuple(_)) {
            let is_equal = self.settle(a, ty)? == self.settle(b, ty)?;
            return Ok(self.terms().boolean(is_equal));
        }
        let a = self.items(a, ty)?;
        let b = self.items(b, ty)?;
        let mut all = self.terms().boolean(a.len() == b.len());
        for (position, (a, b)) in a.into_iter().zip(b).enumerate() {
            let equal = self.equal(a, b, part_type(ty, position))?;
            all = self.terms().binary(BinaryOp::And, all, equal);
        }
        Ok(all)
    }
}

/// The type of the part at a position of an array or a struct.
fn part_type(whole: &Type, position: usize) -> &Type {
    match whole {
        Type::Tuple(fields) => &fields[position],
        _ => whole.element().unwrap_or(whole),
    }
}
