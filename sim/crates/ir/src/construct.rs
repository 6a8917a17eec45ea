//! Constructors that work out the type of an expression or a place. None of them simplifies.

use crate::{
    Argument, BinaryOp, Bits, Builtin, Call, Expr, ExprKind, LocalId, Location, Logic, Place, PlaceKind, Stmt, Type,
    UnaryOp, Value, VarId,
};

impl Expr {
    pub fn new(ty: Type, kind: ExprKind) -> Self {
        Self { ty, kind }
    }

    pub fn constant(ty: Type, value: Value) -> Self {
        Self::new(ty, ExprKind::Const(value))
    }

    pub fn bits(bits: Bits) -> Self {
        Self::constant(Type::Bits(bits.width()), Value::Bits(bits))
    }

    pub fn logic(logic: Logic) -> Self {
        Self::constant(Type::Logic(logic.width()), Value::Logic(logic))
    }

    /// An operator on vectors, which has the states of its operands.
    pub fn vector(width: u32, kind: ExprKind) -> Self {
        let mut expr = Self::new(Type::Bits(width), kind);
        expr.follow_operands();
        expr
    }

    pub fn number(width: u32, value: u64) -> Self {
        Self::bits(Bits::from_u64(width, value))
    }

    pub fn real(value: f64) -> Self {
        Self::constant(Type::Real, Value::Real(value))
    }

    pub fn text(text: impl Into<Vec<u8>>) -> Self {
        Self::constant(Type::Text, Value::Text(text.into()))
    }

    pub fn var(var: VarId, ty: Type) -> Self {
        Self::new(ty, ExprKind::Var(var))
    }

    pub fn local(local: LocalId, ty: Type) -> Self {
        Self::new(ty, ExprKind::Local(local))
    }

    pub fn unary(op: UnaryOp, operand: Self) -> Self {
        Self::vector(op.result_width(operand.width()), ExprKind::Unary(op, operand.into()))
    }

    pub fn binary(op: BinaryOp, left: Self, right: Self) -> Self {
        Self::vector(op.result_width(left.width()), ExprKind::Binary(op, left.into(), right.into()))
    }

    pub fn concat(parts: Vec<Self>) -> Self {
        Self::vector(parts.iter().map(Self::width).fold(0, u32::saturating_add), ExprKind::Concat(parts))
    }

    pub fn choose(condition: Self, then: Self, otherwise: Self) -> Self {
        Self::choice(vec![(condition, then)], otherwise)
    }

    pub fn choice(arms: Vec<(Self, Self)>, otherwise: Self) -> Self {
        let mut choice = Self::new(otherwise.ty.clone(), ExprKind::Choose(arms, otherwise.into()));
        choice.follow_operands();
        choice
    }

    /// A call whose arguments are all [`Argument::In`].
    pub fn builtin(ty: Type, callee: Builtin, arguments: impl IntoIterator<Item = Self>, location: Location) -> Self {
        let arguments = arguments.into_iter().map(Argument::In).collect();
        Self::new(ty, ExprKind::Builtin(Box::new(Call { callee, arguments, location })))
    }

    pub fn element(self, index: Self) -> Self {
        Self::new(element_type(&self.ty), ExprKind::Element(self.into(), index.into()))
    }

    pub fn field(self, field: u32) -> Self {
        Self::new(field_type(&self.ty, field), ExprKind::Field(self.into(), field))
    }

    pub fn slice(self, offset: u32, width: u32) -> Self {
        Self::vector(width, ExprKind::Slice(self.into(), offset))
    }

    pub fn select(self, offset: Self, width: u32) -> Self {
        Self::vector(width, ExprKind::Select(self.into(), offset.into()))
    }

    /// Cuts or extends to `width`, if it has another.
    pub fn resize(self, width: u32, signed: bool) -> Self {
        match width.cmp(&self.width()) {
            std::cmp::Ordering::Equal => self,
            std::cmp::Ordering::Less => self.slice(0, width),
            _ if signed => Self::vector(width, ExprKind::SignExtend(self.into())),
            _ => Self::vector(width, ExprKind::ZeroExtend(self.into())),
        }
    }

    /// Zero, unless it is a vector.
    #[inline]
    pub fn width(&self) -> u32 {
        self.ty.width().unwrap_or(0)
    }

    /// The value of a constant vector without X or Z.
    pub fn as_bits(&self) -> Option<&Bits> {
        match &self.kind {
            ExprKind::Const(value) => value.as_bits(),
            _ => None,
        }
    }
}

impl Place {
    pub fn new(ty: Type, kind: PlaceKind) -> Self {
        Self { ty, kind }
    }

    pub fn var(var: VarId, ty: Type) -> Self {
        Self::new(ty, PlaceKind::Var(var))
    }

    pub fn local(local: LocalId, ty: Type) -> Self {
        Self::new(ty, PlaceKind::Local(local))
    }

    pub fn concat(parts: Vec<Self>) -> Self {
        let width = parts.iter().map(Self::width).fold(0, u32::saturating_add);
        Self::new(Type::vector(width, parts.iter().any(|part| part.ty.is_logic())), PlaceKind::Concat(parts))
    }

    pub fn element(self, index: Expr) -> Self {
        Self::new(element_type(&self.ty), PlaceKind::Element(self.into(), index.into()))
    }

    pub fn field(self, field: u32) -> Self {
        Self::new(field_type(&self.ty, field), PlaceKind::Field(self.into(), field))
    }

    pub fn slice(self, offset: u32, width: u32) -> Self {
        Self::new(Type::vector(width, self.ty.is_logic()), PlaceKind::Slice(self.into(), offset))
    }

    pub fn select(self, offset: Expr, width: u32) -> Self {
        Self::new(Type::vector(width, self.ty.is_logic()), PlaceKind::Select(self.into(), offset.into()))
    }

    /// Zero, unless it is a vector.
    #[inline]
    pub fn width(&self) -> u32 {
        self.ty.width().unwrap_or(0)
    }

    /// The expression that reads it.
    pub fn to_expr(&self) -> Expr {
        let kind = match &self.kind {
            PlaceKind::Var(var) => ExprKind::Var(*var),
            PlaceKind::Local(local) => ExprKind::Local(*local),
            PlaceKind::Member(member) => ExprKind::Member(member.clone()),
            PlaceKind::Choose(arms, otherwise) => {
                let arms = arms.iter().map(|(condition, place)| (condition.clone(), place.to_expr()));
                ExprKind::Choose(arms.collect(), otherwise.to_expr().into())
            }
            PlaceKind::Element(base, index) => ExprKind::Element(base.to_expr().into(), index.clone()),
            PlaceKind::Field(base, field) => ExprKind::Field(base.to_expr().into(), *field),
            PlaceKind::Slice(base, offset) => ExprKind::Slice(base.to_expr().into(), *offset),
            PlaceKind::Select(base, offset) => ExprKind::Select(base.to_expr().into(), offset.clone()),
            PlaceKind::Concat(parts) => ExprKind::Concat(parts.iter().map(Self::to_expr).collect()),
        };
        Expr::new(self.ty.clone(), kind)
    }
}

impl Stmt {
    pub fn non_blocking(place: Place, value: Expr) -> Self {
        Self::NonBlocking { place, value, delay: None }
    }

    pub fn forever(body: Vec<Self>, location: Location) -> Self {
        Self::While { condition: Expr::number(1, 1), body, location }
    }

    pub fn if_else(condition: Expr, then: Vec<Self>, otherwise: Vec<Self>) -> Self {
        Self::If { arms: vec![(condition, then)], otherwise }
    }

    /// A call of a builtin that has no result, whose arguments are all [`Argument::In`].
    pub fn builtin(callee: Builtin, arguments: impl IntoIterator<Item = Expr>, location: Location) -> Self {
        Self::Eval(Expr::builtin(Type::unit(), callee, arguments, location))
    }
}

// A wrong base gives the unit type, and is left for the verifier to report.
fn element_type(base: &Type) -> Type {
    base.element().cloned().unwrap_or_else(Type::unit)
}

fn field_type(base: &Type, field: u32) -> Type {
    match base {
        Type::Tuple(fields) if let Some(ty) = fields.get(field as usize) => ty.clone(),
        _ => Type::unit(),
    }
}
