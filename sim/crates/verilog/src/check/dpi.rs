//! Imported and exported subroutines: their types as C sees them, and arguments that are open arrays.

use fud3_sim_ir::foreign::{self, CType, Function};
use fud3_sim_verilog_syntax::ast::{self, Direction, Ident, TypeKind};
use fud3_source::Span;

use super::declare::resolve;
use super::draft::{Entity, Scope};
use super::expr::target::{self, Writer};
use super::lookup::{self, Found, Seeking};
use super::subroutine::{self, Formal, Signature};
use super::{Context, expr};
use crate::error::{Result, Rule};
use crate::scope::Declaration;
use crate::typed::{Argument, Export, Import, Shape, Type};

/// The context is that of the subroutine.
pub(super) fn import<'a>(cx: Context<'a>, syntax: &'a ast::Subroutine, signature: &Signature) -> Option<Import> {
    let import = syntax.import?;
    let function = cx.recover(function(cx, syntax, import.c_name, signature))?;
    let has_outputs = function.formals.iter().any(|formal| formal.direction != foreign::Direction::Input);
    // Other simulators let such a function pass as `pure`, so it only loses what it would gain by that.
    let is_pure = import.is_pure && !has_outputs && function.result.is_some();
    Some(Import { function, is_pure, is_context: import.is_context })
}

pub(super) fn export<'a>(cx: Context<'a>, export: &ast::DpiExport) -> Result<()> {
    let span = export.name.span;
    let name = cx.name(export.name.name);
    let found = Found::in_scope(cx.scope, export.name.name);
    let (scope, syntax) = match found.map(|found| resolve(cx.compilation, found)).transpose()? {
        Some(Entity::Scope(scope, _)) if let Some(routine) = scope.routine() => (scope, routine.syntax),
        _ => return Rule::Undeclared.fail(span, format!("this scope has no function or task `{name}` to export")),
    };
    if syntax.import.is_some() {
        return Rule::Declaration.fail(span, format!("`{name}` is imported, so it cannot be exported"));
    }
    if syntax.returns.is_none() != export.is_task {
        let kind = if export.is_task { "function" } else { "task" };
        return Rule::Kind.fail(span, format!("`{name}` is a {kind}"));
    }
    let signature = subroutine::signature(cx.compilation, scope)?;
    let function = function(cx.inside(scope), syntax, export.c_name, &signature)?;
    if function.formals.iter().any(|formal| matches!(formal.ty, CType::Open(_))) {
        return Rule::Type.fail(span, format!("`{name}` takes a dynamic array, so it cannot be exported"));
    }
    let exports = &mut cx.scope.body.typed.borrow_mut().exports;
    if let Some(first) = exports.iter().find(|it| it.scope == cx.scope.id && it.function.name == function.name) {
        let twice = Rule::Redeclared.at(span, format!("this scope exports `{}` twice", function.name));
        return Err(twice.label(first.span, "the first time").into());
    }
    exports.push(Export { function, subroutine: signature.id, scope: cx.scope.id, span });
    Ok(())
}

fn function<'a>(cx: Context<'a>, syntax: &'a ast::Subroutine, name: Ident, signature: &Signature) -> Result<Function> {
    let c_name = cx.name(name.name);
    let is_letter = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    if !c_name.chars().all(is_letter) || c_name.starts_with(|first: char| first.is_ascii_digit()) {
        let mistake = Rule::Declaration.at(name.span, format!("`{c_name}` is not a name that C allows"));
        return Err(mistake.help("give one before the keyword, as in `c_name = function`").into());
    }
    let formals = cx.all(signature.formals.iter().map(|it| formal(cx, it)))?;
    let result = match (&signature.result, &syntax.returns) {
        (Some((_, ty)), Some(written)) => Some(result(cx, ty, written)?),
        _ => None,
    };
    Ok(Function { name: c_name.to_owned(), formals, result, is_task: syntax.returns.is_none() })
}

fn formal(cx: Context, formal: &Formal) -> Result<foreign::Formal> {
    let entry = Found::in_scope(cx.scope, formal.name).expect("a formal is in its subroutine's scope").entry();
    let written = match entry.declaration {
        Declaration::Variable(syntax) => Some(Written { syntax: syntax.ty, scope: cx.scope }),
        _ => None,
    };
    let Some(ty) = c_type(cx, &formal.ty, written) else {
        return Rule::Type.fail(entry.span, format!("a {} cannot be passed to or from C", formal.ty));
    };
    let direction = match formal.direction {
        Direction::Input => foreign::Direction::Input,
        Direction::Output => foreign::Direction::Output,
        Direction::Inout => foreign::Direction::Inout,
        Direction::Ref => return Rule::Argument.fail(entry.span, "an argument to or from C cannot be a `ref`"),
    };
    let ty = if is_open(&formal.ty) { CType::Open(ty.into()) } else { ty };
    Ok(foreign::Formal { name: cx.name(formal.name).to_owned(), direction, ty })
}

/// Besides the standard's small values, other simulators return one `svBitVecVal`.
fn result<'a>(cx: Context<'a>, ty: &Type, syntax: &'a ast::DataType) -> Result<CType> {
    match c_type(cx, ty, Some(Written { syntax, scope: cx.scope })) {
        Some(small) if small.is_small() => Ok(small),
        Some(word @ CType::Vector { width: ..=32, four_state: false }) => Ok(word),
        _ => {
            let mistake = Rule::Type.at(syntax.span, format!("a `{}` cannot be returned to or from C", ty.spelling()));
            Err(mistake.help("pass it as an `output`").into())
        }
    }
}

/// Where a type is written. `int unsigned` and `bit [31:0]` are one [`Type`], but C passes them differently.
#[derive(Clone, Copy)]
struct Written<'a> {
    syntax: &'a ast::DataType,
    scope: &'a Scope<'a>,
}

impl<'a> Written<'a> {
    /// Follows names to their `typedef`s, and an enum to its base. `None` for a type parameter.
    fn origin(self, cx: Context<'a>) -> Option<Self> {
        match &self.syntax.kind {
            _ if !self.syntax.packed.is_empty() => Some(self),
            &TypeKind::Named(package, name) => {
                let found = match package {
                    Some(package) => lookup::find_in_package(cx.compilation, package, name).ok()?,
                    None => lookup::find(cx.inside(self.scope), name, Seeking::Anything).ok()??,
                };
                let Declaration::Typedef(syntax, _) = found.entry().declaration else { return None };
                Self { syntax, scope: found.scope }.origin(cx)
            }
            TypeKind::Enum(enumeration) => Self { syntax: enumeration.base.as_ref()?, ..self }.origin(cx),
            TypeKind::InInterface(..) | TypeKind::TypeOf(_) => None,
            _ => Some(self),
        }
    }

    /// That of each member of a struct.
    fn members(self) -> Vec<Self> {
        let TypeKind::Struct(record) = &self.syntax.kind else { return Vec::new() };
        record.members.iter().flat_map(|(syntax, names)| names.iter().map(move |_| Self { syntax, ..self })).collect()
    }
}

fn c_type<'a>(cx: Context<'a>, ty: &Type, written: Option<Written<'a>>) -> Option<CType> {
    let origin = written.and_then(|written| written.origin(cx));
    let keyword = origin.map(|origin| &origin.syntax.kind);
    Some(match ty {
        Type::Packed(packed) => {
            let width = packed.width;
            let four_state = !packed.two_state;
            let shape = ty.enumeration().and_then(|it| it.base.packed()).map_or(&packed.shape, |base| &base.shape);
            let is_integer = match keyword {
                Some(kind) => matches!(kind, TypeKind::Byte | TypeKind::ShortInt | TypeKind::Int | TypeKind::LongInt),
                None => packed.signed && packed.two_state && matches!(width, 8 | 16 | 32 | 64),
            };
            match shape {
                Shape::Handle => CType::Pointer,
                Shape::Scalar => CType::Scalar { four_state },
                Shape::Vector(_) if is_integer => CType::Integer { width, signed: packed.signed },
                _ => CType::Vector { width, four_state },
            }
        }
        Type::Real if matches!(keyword, Some(TypeKind::ShortReal)) => CType::Float,
        Type::Real => CType::Double,
        Type::Text => CType::String,
        Type::Array(element, range) => CType::Array(c_type(cx, element, written)?.into(), range.left, range.right),
        Type::Dynamic(element) => CType::Unsized(c_type(cx, element, written)?.into()),
        Type::Record(record) => {
            let written = origin.map(Written::members).unwrap_or_default();
            let members = record.fields.iter().enumerate().map(|(position, field)| {
                let member = c_type(cx, &field.ty, written.get(position).copied())?;
                (!is_open(&field.ty)).then(|| (field.name.clone(), member))
            });
            CType::Struct(members.collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

/// Whether a formal of an import has a dimension without a size.
pub(super) fn is_open(ty: &Type) -> bool {
    std::iter::successors(Some(ty), |ty| ty.element()).any(|ty| matches!(ty, Type::Dynamic(_)))
}

/// An open array is passed with its own type, since C can ask for its bounds (IEEE 1800-2017 35.5.6.1).
pub(super) fn open_argument<'a>(cx: Context<'a>, formal: &Formal, actual: &'a ast::Expr) -> Result<Argument> {
    if formal.direction == Direction::Input {
        let value = expr::operand_for(cx, actual, Some(&formal.ty))?;
        return check_shape(&value.ty, &formal.ty, actual.span).map(|()| Argument::Input(value));
    }
    target::refuse_outside_statement(cx, actual.span);
    let target = target::target(cx, actual, Writer::Statement)?;
    check_shape(&target.ty, &formal.ty, actual.span)?;
    let ty = target.ty.clone();
    Ok(Argument::Inout(target, ty))
}

fn check_shape(actual: &Type, formal: &Type, span: Span) -> Result<()> {
    fn fits(actual: &Type, formal: &Type) -> bool {
        match (actual, formal) {
            (Type::Array(a, _) | Type::Dynamic(a) | Type::Queue(a, _), Type::Dynamic(b)) => fits(a, b),
            (Type::Array(a, x), Type::Array(b, y)) => x.size() == y.size() && fits(a, b),
            (Type::Packed(a), Type::Packed(b)) => a.width == b.width,
            _ => actual == formal,
        }
    }
    if fits(actual, formal) {
        return Ok(());
    }
    Rule::Type.fail(span, format!("a {actual} cannot be passed as the open array `{}`", formal.spelling()))
}
