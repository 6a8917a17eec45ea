//! What the operators of the language come to, for both the evaluator and the lowering.

use fud3_sim_ir::{self as ir, Bits, RealBinary};

use crate::typed::{BinaryOp, Case, CaseKind, Label, Logic, Type, UnaryOp};

/// The width and the sign at which an integral operand is worked out.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub width: u32,
    pub signed: bool,
}

impl Size {
    pub fn of(ty: &Type) -> Self {
        Self { width: ty.width(), signed: ty.is_signed() }
    }

    /// That at which operands are compared, if all are integral.
    pub fn common<'t>(types: impl IntoIterator<Item = &'t Type>) -> Option<Self> {
        types.into_iter().try_fold(Self { width: 1, signed: true }, |size, ty| {
            let packed = ty.packed()?;
            Some(Self { width: size.width.max(packed.width), signed: size.signed && packed.signed })
        })
    }

    /// That of a subject and all its labels, unless one is a range or is not integral.
    pub fn of_case(case: &Case) -> Option<Self> {
        let labels = case.items.iter().flat_map(|(labels, _)| labels).map(|label| match label {
            Label::Value(value) => &value.ty,
            Label::Range(..) => &Type::Void,
        });
        Self::common(labels.chain([&case.subject.ty]))
    }

    /// That of a value that is assigned to a vector of this width.
    pub fn assigned(value: &Type, width: u32) -> Self {
        Self { width: value.width().max(width), signed: value.is_signed() }
    }
}

/// An arithmetic, bitwise or shift operator. `Xnor` is left to be inverted.
pub(crate) fn integral(op: BinaryOp, signed: bool, right: &Type) -> ir::BinaryOp {
    use ir::BinaryOp::*;
    match op {
        BinaryOp::Add => Add,
        BinaryOp::Sub => Sub,
        BinaryOp::Mul => Mul,
        BinaryOp::Div if signed => SignedDiv,
        BinaryOp::Div => Div,
        BinaryOp::Rem if signed => SignedRem,
        BinaryOp::Rem => Rem,
        BinaryOp::Pow => Pow { signed_base: signed, signed_exponent: right.is_signed() },
        BinaryOp::And => And,
        BinaryOp::Or => Or,
        BinaryOp::Xor | BinaryOp::Xnor => Xor,
        BinaryOp::Shl => ShiftLeft,
        BinaryOp::ArithShr if signed => SignedShiftRight,
        BinaryOp::Shr | BinaryOp::ArithShr => ShiftRight,
        _ => unreachable!("{op:?} gives a truth value"),
    }
}

/// The operator on reals, if there is one.
pub(crate) fn real(op: BinaryOp) -> Option<RealBinary> {
    Some(match op {
        BinaryOp::Add => RealBinary::Add,
        BinaryOp::Sub => RealBinary::Sub,
        BinaryOp::Mul => RealBinary::Mul,
        BinaryOp::Div => RealBinary::Div,
        BinaryOp::Rem => RealBinary::Rem,
        BinaryOp::Pow => RealBinary::Pow,
        _ => return None,
    })
}

/// A reduction, and whether its result is inverted.
pub(crate) fn reduction(op: UnaryOp) -> (ir::UnaryOp, bool) {
    let reduction = match op {
        UnaryOp::And | UnaryOp::Nand => ir::UnaryOp::All,
        UnaryOp::Xor | UnaryOp::Xnor => ir::UnaryOp::Parity,
        _ => ir::UnaryOp::Any,
    };
    (reduction, matches!(op, UnaryOp::Nand | UnaryOp::Nor | UnaryOp::Xnor))
}

pub(crate) fn less(signed: bool) -> ir::BinaryOp {
    if signed { ir::BinaryOp::SignedLess } else { ir::BinaryOp::Less }
}

/// A test of two values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal(Matching),
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    /// The test of a relational or an equality operator, and whether its result is inverted.
    pub fn of(op: BinaryOp) -> Option<(Self, bool)> {
        let comparison = match op {
            BinaryOp::Eq | BinaryOp::Ne => Self::Equal(Matching::Logical),
            BinaryOp::CaseEq | BinaryOp::CaseNe => Self::Equal(Matching::Exact),
            BinaryOp::WildEq | BinaryOp::WildNe => Self::Equal(Matching::Label),
            BinaryOp::Lt => Self::Less,
            BinaryOp::Le => Self::LessOrEqual,
            BinaryOp::Gt => Self::Greater,
            BinaryOp::Ge => Self::GreaterOrEqual,
            _ => return None,
        };
        Some((comparison, matches!(op, BinaryOp::Ne | BinaryOp::CaseNe | BinaryOp::WildNe)))
    }
}

/// What X and Z mean in a test for equality.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Matching {
    /// `==`: they may leave the result unknown.
    Logical,
    /// `===` and `case`: each matches only itself.
    Exact,
    /// `casez`: a Z matches anything.
    Z,
    /// `casex`: both match anything.
    X,
    /// `==?` and `inside`: both match anything, but only on the right.
    Label,
}

impl Matching {
    pub fn of(kind: CaseKind) -> Self {
        match kind {
            CaseKind::Exact => Self::Exact,
            CaseKind::Z => Self::Z,
            CaseKind::X => Self::X,
            CaseKind::Inside => Self::Label,
        }
    }

    /// The bits that are not compared.
    pub fn wildcards(self, subject: &Logic, label: &Logic) -> Bits {
        let masks = match self {
            Self::Logical | Self::Exact => Vec::new(),
            Self::Z => vec![subject.z_mask(), label.z_mask()],
            Self::X => subject.unknown_mask().into_iter().chain(label.unknown_mask()).collect(),
            Self::Label => label.unknown_mask().into_iter().collect(),
        };
        masks.iter().fold(Bits::zero(label.width()), |all, mask| ir::BinaryOp::Or.apply(&all, mask))
    }

    /// Whether two vectors of one width match, unless that is unknown.
    pub fn test(self, subject: &Logic, label: &Logic) -> Option<bool> {
        if let (Some(subject), Some(label)) = (subject.known(), label.known()) {
            return Some(subject == label);
        }
        let wildcards = self.wildcards(subject, label);
        let subject = subject.without(&wildcards);
        let label = label.without(&wildcards);
        match self {
            Self::Logical | Self::Label => subject.binary(ir::BinaryOp::Equal, &label).truth(),
            Self::Exact | Self::Z | Self::X => Some(subject == label),
        }
    }
}

/// What the reduction of an empty array gives.
pub(crate) fn neutral(op: BinaryOp) -> i64 {
    match op {
        BinaryOp::And => -1,
        BinaryOp::Mul => 1,
        _ => 0,
    }
}
