//! Typed expressions.

use std::rc::Rc;

pub use fud3_sim_ir::End;
use fud3_sim_ir::{Bits, Builtin};
use fud3_source::Span;

use super::{BinaryOp, Logic, Node, Reference, SubroutineId, SystemCall, Type, UnaryOp, Value, VariableId};

/// An expression with its self-determined type.
///
/// The operators that are [sized by their context](Expr::is_sized_by_context) are worked out at the width of what
/// stands around them (IEEE 1800-2017 11.6): a conversion, a comparison or a wider operator. Operands that are not
/// integral have been converted to one type.
///
/// A target of an assignment is an expression too: a variable, a part of one, or a [`Concat`](ExprKind::Concat),
/// [`Items`](ExprKind::Items) or [`Stream`](ExprKind::Stream) of targets.
#[derive(Clone, Debug)]
pub struct Expr {
    pub ty: Type,
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A literal, a parameter, a member of an enum, or what has been folded from those.
    Constant(Rc<Constant>),
    Variable(Reference<VariableId>),
    /// What the target of the enclosing assignment holds: `a += b` is `a = Current + b`.
    Current,
    /// An element of a vector, an array of any kind or a string, by its declared index or its key.
    Element(Box<Expr>, Box<Expr>),
    Slice(Box<Slice>),
    /// The elements of a queue or a dynamic array from the first index to the last.
    Sublist(Box<[Expr; 3]>),
    /// A member of a struct or a union, by its position among the fields.
    Member(Box<Expr>, usize),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `a ? b : c ? d : e`, as the conditions with their values, and the last value.
    Conditional(Vec<(Expr, Expr)>, Box<Expr>),
    Inside(Box<Expr>, Vec<Label>),
    /// Joins vectors, strings, or the queues that an unpacked array is made of.
    Concat(Vec<Expr>),
    /// The count, and the vector or the string to repeat. A count of zero makes a `void`, inside a `Concat`.
    Replicate(Box<Expr>, Box<Expr>),
    /// The conversion that an assignment makes by itself.
    Convert(Box<Expr>),
    /// The same conversion, written out. An input of a modport is a cast too, and so is never a target.
    Cast(Box<Expr>),
    /// Fills a value of any shape, from the left, with the bits of another: a cast, or a stream that is assigned.
    BitCast(Box<Expr>),
    /// `{<< n {…}}`: a vector, or a queue of bits if its length is not fixed.
    Stream(Box<Stream>),
    /// The members of a struct or the elements of an array, from left to right.
    Items(Vec<Expr>),
    /// An array of fixed size whose elements all have this value.
    Uniform(Box<Expr>),
    /// An associative array: its keys with their values, and what other keys read as.
    Entries(Vec<(Expr, Expr)>, Option<Box<Expr>>),
    /// `new[size](first)`. The latter is an array, or a value for each element.
    NewArray(Box<Expr>, Option<Box<Expr>>),
    Call(Box<Call>),
    Method(Box<MethodCall>),
    /// A system function or a method that is one operation of the IR.
    Builtin(Box<Builtin>, Vec<Argument>),
    System(Box<SystemCall>),
    Assign(Box<AssignExpr>),
    Object(Box<super::ObjectExpr>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub value: Value,
    pub notation: Notation,
}

/// What a constant remembers of how it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Notation {
    Sized,
    /// A number without a size. An X or a Z at its top fills any width.
    Unsized,
    /// `'0`, `'1`, `'x` or `'z`, which fills any width.
    Fill,
    /// `$`, as the value of a parameter.
    Unbounded,
    /// A string literal, which can be a format.
    Text,
}

/// Neighbouring elements of a vector or of an array of fixed size.
#[derive(Clone, Debug)]
pub struct Slice {
    pub base: Expr,
    pub index: Expr,
    /// The lowest index that is selected, less `index`. Only `[index -: count]` makes it other than 0.
    pub first: i64,
    pub count: u32,
}

/// A member of an `inside` set, or a label of a case item.
#[derive(Clone, Debug)]
pub enum Label {
    /// An array stands for its elements.
    Value(Expr),
    /// A bound that is `$` is absent.
    Range(Option<Expr>, Option<Expr>),
}

#[derive(Clone, Debug)]
pub struct Stream {
    /// The size of the slices that `<<` reverses. It is absent for `>>`.
    pub reversed: Option<u32>,
    pub items: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub subroutine: Reference<SubroutineId>,
    /// One for each formal, with the defaults filled in.
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug)]
pub enum Argument {
    /// A value of the formal's type.
    Input(Expr),
    /// A target, and the formal's type.
    Output(Expr, Type),
    Inout(Expr, Type),
    Ref(Expr),
    /// A `const ref`, which may be given what cannot be assigned.
    ConstRef(Expr),
}

/// A built-in method of an array, an enum, a string or an event.
#[derive(Clone, Debug)]
pub struct MethodCall {
    pub method: Method,
    pub object: Expr,
    pub arguments: Vec<Expr>,
    pub with: Option<With>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Of a string, or of an array whose size can change.
    Size,
    /// Removes one element, or with no argument all.
    Delete,
    Insert,
    Push(End),
    Pop(End),
    Exists,
    /// `first` and `last` of an associative array. The argument is a target.
    EndKey(End),
    /// `prev` and `next` of an associative array. The argument is a target.
    NextKey(End),
    Reverse,
    Shuffle,
    Sort {
        descending: bool,
    },
    /// `sum`, `product`, `and`, `or` and `xor`.
    Reduce(BinaryOp),
    /// Gives a queue of some elements, or of their indices.
    Locate {
        search: Search,
        indices: bool,
    },
    /// `name` of an enum.
    Name,
    /// `prev` and `next` of an enum.
    Neighbour(End),
    Triggered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    All,
    First,
    Last,
    Min,
    Max,
    Unique,
}

/// A `with` clause, and the automatic variables that it reads.
#[derive(Clone, Debug)]
pub struct With {
    pub item: VariableId,
    pub index: VariableId,
    pub value: Expr,
}

/// An assignment that is an operand.
#[derive(Clone, Debug)]
pub struct AssignExpr {
    pub target: Expr,
    pub value: Expr,
    /// Its value is that of the target before the assignment, as in `i++`.
    pub is_postfix: bool,
}

impl Expr {
    pub fn new(ty: Type, kind: ExprKind, span: Span) -> Self {
        Self { ty, kind, span }
    }

    pub fn constant(ty: Type, value: impl Into<Value>, span: Span) -> Self {
        Self::literal(ty, value, Notation::Sized, span)
    }

    pub fn literal(ty: Type, value: impl Into<Value>, notation: Notation, span: Span) -> Self {
        Self::new(ty, ExprKind::Constant(Rc::new(Constant { value: value.into(), notation })), span)
    }

    pub fn string_literal(text: &[u8], span: Span) -> Self {
        let width = 8 * text.len().max(1) as u32;
        Self::literal(Type::vector(width, false), Bits::from_bytes(width, text), Notation::Text, span)
    }

    pub fn int(value: i64, span: Span) -> Self {
        Self::constant(Type::int(), Logic::from_i64(32, value), span)
    }

    pub fn as_constant(&self) -> Option<&Constant> {
        match &self.kind {
            ExprKind::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// The bits of an integral constant.
    pub fn as_logic(&self) -> Option<&Logic> {
        self.as_constant()?.value.as_logic()
    }

    /// The value of an integral constant, if it has no X or Z and fits.
    pub fn as_integer(&self) -> Option<i64> {
        self.as_logic()?.to_i64(self.ty.is_signed())
    }

    pub fn notation(&self) -> Option<Notation> {
        self.as_constant().map(|constant| constant.notation)
    }

    /// The characters of a string literal, or of a parameter that holds one.
    pub fn as_literal_text(&self) -> Option<Vec<u8>> {
        if self.notation() != Some(Notation::Text) {
            return None;
        }
        let bytes = self.as_logic()?.ones().to_bytes();
        Some(if bytes == [0] { Vec::new() } else { bytes })
    }

    /// Whether it is an integral operator that takes its width and its sign from what stands around it.
    pub fn is_sized_by_context(&self) -> bool {
        use BinaryOp::*;
        self.ty.is_packed()
            && match &self.kind {
                ExprKind::Unary(op, _) => matches!(op, UnaryOp::Plus | UnaryOp::Minus | UnaryOp::Not),
                ExprKind::Binary(op, ..) => {
                    matches!(op, Add | Sub | Mul | Div | Rem | Pow | And | Or | Xor | Xnor | Shl | Shr | ArithShr)
                }
                ExprKind::Conditional(..) => true,
                _ => false,
            }
    }

    /// What it is an element, a slice or a member of.
    pub fn base(&self) -> Option<&Self> {
        match &self.kind {
            ExprKind::Element(base, _) | ExprKind::Member(base, _) => Some(base),
            ExprKind::Slice(slice) => Some(&slice.base),
            ExprKind::Sublist(parts) => Some(&parts[0]),
            _ => None,
        }
    }

    /// The variable that it is, or is a part of.
    pub fn variable(&self) -> Option<Reference<VariableId>> {
        match &self.kind {
            ExprKind::Variable(variable) => Some(*variable),
            _ => self.base()?.variable(),
        }
    }

    /// Visits the parts of a target, each of which lies in one variable.
    pub fn for_each_part<'e>(&'e self, visit: &mut impl FnMut(&'e Self)) {
        match &self.kind {
            ExprKind::Concat(parts) | ExprKind::Items(parts) => parts.iter().for_each(|it| it.for_each_part(visit)),
            ExprKind::Stream(stream) => stream.items.iter().for_each(|item| item.for_each_part(visit)),
            _ => match self.base() {
                Some(base) if self.variable().is_none() => base.for_each_part(visit),
                _ => visit(self),
            },
        }
    }

    /// Whether it is only wiring: a variable, a part of one, or a concatenation of those.
    pub fn is_signal(&self) -> bool {
        let mut is_signal = !matches!(self.kind, ExprKind::Stream(_));
        self.for_each_part(&mut |part| is_signal &= part.variable().is_some());
        is_signal
    }

    /// Whether it is the value of an assignment such as `a += b`, and so starts with [`ExprKind::Current`].
    pub fn is_update(&self) -> bool {
        match &self.kind {
            ExprKind::Current => true,
            ExprKind::Convert(first) | ExprKind::Binary(_, first, _) => first.is_update(),
            _ => false,
        }
    }

    /// Whether it may call a subroutine, assign something or deal with the world outside.
    pub fn has_side_effects(&self) -> bool {
        Node::Expr(self).any(&mut |node| match node {
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Call(_) | ExprKind::Assign(_) => true,
                ExprKind::Object(object) => !object.is_pure(),
                ExprKind::Method(call) => call.method.changes_object() || call.method.finds_key(),
                ExprKind::Builtin(callee, _) => !callee.is_pure() || matches!(**callee, Builtin::Distribution(_)),
                ExprKind::System(call) => matches!(**call, SystemCall::Cast { .. } | SystemCall::Scan(_)),
                _ => false,
            },
            Node::Target(_) | Node::Stmt(_) => false,
        })
    }
}

impl Constant {
    /// Its bits in a context at least as wide as it is.
    pub fn extended(&self, width: u32, signed: bool) -> Option<Logic> {
        let bits = self.value.as_logic()?;
        let fills = match self.notation {
            Notation::Fill => true,
            Notation::Unsized => bits.unknown_mask().is_some_and(|mask| mask.is_negative()),
            Notation::Sized | Notation::Unbounded | Notation::Text => false,
        };
        Some(bits.resize(width, signed || fills))
    }
}

impl Argument {
    pub fn expr(&self) -> &Expr {
        match self {
            Self::Input(expr) | Self::Ref(expr) | Self::ConstRef(expr) => expr,
            Self::Output(expr, _) | Self::Inout(expr, _) => expr,
        }
    }
}

impl Method {
    pub fn changes_object(self) -> bool {
        use Method::*;
        matches!(self, Delete | Insert | Push(_) | Pop(_) | Reverse | Shuffle | Sort { .. })
    }

    /// Whether it writes a key to its argument.
    pub fn finds_key(self) -> bool {
        matches!(self, Self::EndKey(_) | Self::NextKey(_))
    }
}

impl Label {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let exprs = match self {
            Self::Value(value) => [Some(value), None],
            Self::Range(low, high) => [low.as_ref(), high.as_ref()],
        };
        exprs.into_iter().flatten()
    }
}

impl MethodCall {
    /// The type of what a search, a sort or a reduction looks at: the `with` clause, or else the element.
    pub fn key_type(&self) -> Type {
        self.with.as_ref().map_or_else(|| self.object.ty.member(0), |with| with.value.ty.clone())
    }
}
