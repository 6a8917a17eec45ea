//! Where two states meet four.
//!
//! An operator takes vectors of either kind, but a place, a condition or a parameter takes only its own. A front end
//! may leave the conversions out, and have [`Design::convert_states`] put them in.

use crate::verify::{admits_argument, admits_result};
use crate::{
    Argument, BinaryOp, Builtin, Call, Design, Edge, Expr, ExprKind, LocalId, Logic, NodeMut, Place, PlaceKind, Plane,
    RoutineId, Stmt, Trigger, Type, UnaryOp, Value,
};

impl Expr {
    /// A vector with X and Z as 0. Anything else stays as it is.
    pub fn two_state(self) -> Self {
        self.plane(Plane::Ones)
    }

    /// A vector as one that could hold X and Z. Anything else stays as it is.
    pub fn four_state(self) -> Self {
        match (self.kind, self.ty) {
            (ExprKind::Const(Value::Bits(bits)), _) => Self::logic(bits.into()),
            (kind, ty @ Type::Bits(width)) => {
                Self::new(Type::Logic(width), ExprKind::FourState(Self::new(ty, kind).into()))
            }
            (kind, ty) => Self::new(ty, kind),
        }
    }

    /// A vector with the states of a type.
    pub fn with_states_of(self, ty: &Type) -> Self {
        match ty {
            Type::Bits(_) => self.two_state(),
            Type::Logic(_) => self.four_state(),
            _ => self,
        }
    }

    /// A vector, or an array of them, with 0 in every bit, whatever its states.
    pub fn zeros(ty: &Type) -> Self {
        match ty {
            Type::Array(element, length) => {
                Self::new(ty.clone(), ExprKind::Items(vec![Self::zeros(element); *length as usize]))
            }
            _ => Self::number(ty.width().unwrap_or(0), 0).with_states_of(ty),
        }
    }

    /// The mask of a vector's bits that are in some state.
    pub fn plane(self, plane: Plane) -> Self {
        let width = self.width();
        match (self.kind, plane) {
            (kind, Plane::Ones) if !self.ty.is_logic() => Self::new(self.ty, kind),
            (ExprKind::Const(Value::Logic(logic)), _) => Self::bits(logic.plane(plane)),
            (ExprKind::FourState(bits), _) => bits.plane(plane),
            (ExprKind::Unary(UnaryOp::Any, bit), Plane::Ones) if bit.width() == 1 => bit.plane(plane),
            // In two states, a division by zero gives 0 anyway.
            (ExprKind::Binary(op, left, right), Plane::Ones)
                if op.is_division() && matches!(left.kind, ExprKind::FourState(_)) && !right.ty.is_logic() =>
            {
                Self::binary(op, left.two_state(), *right)
            }
            (kind, _) => match Self::new(self.ty, kind) {
                bits if !bits.ty.is_logic() && bits.only_reads() => Self::number(width, 0),
                vector => Self::new(Type::Bits(width), ExprKind::Plane(plane, vector.into())),
            },
        }
    }

    /// Whether its operands make it a vector of four states, if it is an operator on vectors.
    pub(crate) fn states_of_operands(&self) -> Option<bool> {
        let is_logic = |operand: &Self| operand.ty.is_logic();
        self.ty.width()?;
        Some(match &self.kind {
            ExprKind::Slice(a, _) | ExprKind::Select(a, _) | ExprKind::Unary(_, a) | ExprKind::After(_, a) => {
                is_logic(a)
            }
            ExprKind::Repeat(a) | ExprKind::ZeroExtend(a) | ExprKind::SignExtend(a) => is_logic(a),
            ExprKind::Binary(_, a, b) => is_logic(a) || is_logic(b),
            ExprKind::Concat(parts) => parts.iter().any(is_logic),
            ExprKind::Choose(arms, last) => {
                is_logic(last) || arms.iter().any(|(test, arm)| is_logic(test) || is_logic(arm))
            }
            ExprKind::FourState(_) | ExprKind::Resolve(..) => true,
            ExprKind::Plane(..) | ExprKind::Identical(..) => false,
            _ => return None,
        })
    }

    /// Gives an operator the states that its operands have now.
    pub fn follow_operands(&mut self) {
        if let Some(is_logic) = self.states_of_operands() {
            self.ty = Type::vector(self.width(), is_logic);
        }
    }

    /// A call of a builtin, with two states if that is all that the builtin gives.
    pub fn with_own_states(mut self) -> Self {
        if let (ExprKind::Builtin(call), &Type::Logic(width)) = (&self.kind, &self.ty)
            && !admits_result(call, &self.ty)
        {
            self.ty = Type::Bits(width);
        }
        self
    }

    /// Whether it is left to the run, as what stands for X in two states is.
    pub fn is_arbitrary(&self) -> bool {
        matches!(&self.kind, ExprKind::Builtin(call) if call.callee == Builtin::Arbitrary)
    }

    /// Replaces it by what is made of it.
    pub fn update(&mut self, change: impl FnOnce(Self) -> Self) {
        *self = change(std::mem::replace(self, Self::local(LocalId(0), Type::Real)));
    }

    fn convert_to(&mut self, ty: &Type) {
        if self.ty.is_logic() != ty.is_logic() {
            self.update(|value| value.with_states_of(ty));
        }
    }
}

impl Place {
    /// As [`Expr::follow_operands`].
    pub fn follow_operands(&mut self) {
        let is_logic = match &self.kind {
            PlaceKind::Slice(base, _) | PlaceKind::Select(base, _) => base.ty.is_logic(),
            PlaceKind::Concat(parts) => parts.iter().any(|part| part.ty.is_logic()),
            _ => return,
        };
        self.ty = Type::vector(self.width(), is_logic);
    }
}

impl BinaryOp {
    pub fn is_division(self) -> bool {
        matches!(self, Self::Div | Self::SignedDiv | Self::Rem | Self::SignedRem)
    }
}

impl Value {
    /// A vector of either kind.
    pub fn to_logic(&self) -> Option<Logic> {
        match self {
            Self::Bits(bits) => Some(bits.clone().into()),
            Self::Logic(logic) => Some(logic.clone()),
            _ => None,
        }
    }

    /// A vector with the states of a type. Anything else stays as it is.
    #[inline]
    pub fn with_states_of(self, ty: &Type) -> Self {
        match (self, ty) {
            (Self::Bits(bits), Type::Logic(_)) => Self::Logic(bits.into()),
            (Self::Logic(logic), Type::Bits(_)) => Self::Bits(logic.into_ones()),
            (value, _) => value,
        }
    }

    /// The value of `?:` under an unknown condition (IEEE 1800-2017 11.4.11).
    pub fn merge(self, other: Self, ty: &Type) -> Self {
        match (self, other, ty) {
            (a, b, Type::Logic(_)) if let (Some(a), Some(b)) = (a.to_logic(), b.to_logic()) => Self::Logic(a.merge(&b)),
            (Self::Items(a), Self::Items(b), Type::Array(element, _)) => {
                Self::Items(a.into_iter().zip(b).map(|(a, b)| if a == b { a } else { Self::zero(element) }).collect())
            }
            (a, b, _) if a == b => a,
            _ => Self::zero(ty),
        }
    }

    /// Whether two values of one type are equal, unless X or Z leave that open.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Logic(a), Self::Logic(b)) => a.binary(BinaryOp::Equal, b).truth(),
            (Self::Items(a), Self::Items(b)) if a.len() == b.len() => {
                let mut all = Some(true);
                for verdict in a.iter().zip(b).map(|(a, b)| a.equals(b)) {
                    match verdict {
                        Some(true) => {}
                        Some(false) => return verdict,
                        None => all = None,
                    }
                }
                all
            }
            _ => Some(self == other),
        }
    }
}

impl Design {
    /// Converts each vector that has other states than are needed where it stands.
    pub fn convert_states(&mut self) {
        let parameters: Vec<_> = self.routines.iter().map(|routine| routine.locals.clone()).collect();
        self.rewrite(&mut |node| match node {
            NodeMut::Stmt(stmt) => convert_stmt(stmt, &parameters),
            NodeMut::Expr(expr) => convert_expr(expr, &parameters),
            NodeMut::Place(place) => convert_place(place),
        });
        for var in &mut self.vars {
            var.initial.iter_mut().for_each(|initial| initial.convert_to(&var.ty));
        }
        self.processes.iter_mut().for_each(|process| convert_guards(process.kind.triggers_mut()));
    }
}

fn convert_stmt(stmt: &mut Stmt, parameters: &[Vec<Type>]) {
    match stmt {
        Stmt::Assign(place, value)
        | Stmt::NonBlocking { place, value, .. }
        | Stmt::Inertial { place, value, .. }
        | Stmt::Force(place, value, _) => value.convert_to(&place.ty),
        Stmt::If { arms, .. } => arms.iter_mut().for_each(|(test, _)| test.convert_to(&Type::BIT)),
        Stmt::While { condition, .. } | Stmt::Wait(condition) => condition.convert_to(&Type::BIT),
        Stmt::Call(call) | Stmt::Spawn(call) => convert_arguments(call, parameters),
        Stmt::Await(triggers) => convert_guards(triggers),
        _ => {}
    }
}

fn convert_place(place: &mut Place) {
    if let PlaceKind::Choose(arms, _) = &mut place.kind {
        arms.iter_mut().for_each(|(test, _)| test.convert_to(&Type::BIT));
    }
    place.follow_operands();
}

fn convert_guards(triggers: &mut [Trigger]) {
    for trigger in triggers {
        trigger.guard.iter_mut().for_each(|guard| guard.convert_to(&Type::BIT));
        if trigger.edge == Edge::Change && matches!(trigger.value.kind, ExprKind::FourState(_)) {
            trigger.value.convert_to(&Type::BIT);
        }
    }
}

fn convert_expr(expr: &mut Expr, parameters: &[Vec<Type>]) {
    match (&mut expr.kind, &expr.ty) {
        (ExprKind::Items(items), Type::Tuple(fields)) => {
            items.iter_mut().zip(&**fields).for_each(|(item, ty)| item.convert_to(ty));
        }
        (ExprKind::Items(items), ty) if let Some(element) = ty.element() => {
            items.iter_mut().for_each(|item| item.convert_to(element));
        }
        (ExprKind::Call(call), _) => convert_arguments(call, parameters),
        (ExprKind::Builtin(call), ty) => {
            convert_builtin_arguments(call, ty);
            expr.update(Expr::with_own_states);
        }
        _ => expr.follow_operands(),
    }
}

fn convert_arguments(call: &mut Call<RoutineId>, parameters: &[Vec<Type>]) {
    for (argument, ty) in call.arguments.iter_mut().zip(&parameters[call.callee.index()]) {
        if let Argument::In(value) = argument {
            value.convert_to(ty);
        }
    }
}

fn convert_builtin_arguments(call: &mut Call<Builtin>, result: &Type) {
    for position in 0..call.arguments.len() {
        if !admits_argument(call, position, result)
            && let Argument::In(value) = &mut call.arguments[position]
        {
            value.update(|value| if value.ty.is_logic() { value.two_state() } else { value.four_state() });
        }
    }
}
