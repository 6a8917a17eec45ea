//! The built-in methods of strings, enums, events and arrays (IEEE 1800-2017 6.16, 6.19.5 and 7.5 to 7.12).

use fud3_sim_ir::Builtin;
use fud3_sim_verilog_syntax::ast::{self, Ident};
use fud3_source::Span;

use super::{Plain, print};
use crate::check::context::Bound;
use crate::check::declare::variable;
use crate::check::expr::target::{self, Writer};
use crate::check::expr::{self, constant, convert, operator, select};
use crate::check::{Context, class};
use crate::error::{Result, Rule, unsupported};
use crate::typed::{
    BinaryOp, End, Enum, Expr, ExprKind, Method, MethodCall, Notation, Search, Type, VariableKind, With,
};

pub fn call<'a>(
    cx: Context<'a>,
    object: Expr,
    name: Ident,
    args: &'a [ast::Arg],
    with: Option<&'a ast::Expr>,
    span: Span,
) -> Result<Expr> {
    let object = class::event::plain(object);
    let call = Plain { name: cx.name(name.name), args, span };
    let ty = object.ty.clone();
    if let (Some(_), Some(method)) = (ty.element(), iterating(call.name)) {
        return over_elements(cx, call, object, method, with);
    }
    if let Some(with) = with {
        return Rule::Argument.fail(with.span, format!("`{}` takes no `with` clause", call.name));
    }
    let value = match &ty {
        Type::Text => of_text(cx, call, object),
        Type::Event if call.name == "triggered" => {
            Ok(make(call, Type::BIT, Method::Triggered, object, call.values(cx, &[])?))
        }
        _ if let Some(enumeration) = ty.enumeration() => of_enum(cx, call, object, enumeration),
        _ if let Some(element) = ty.element() => of_array(cx, call, object, element),
        _ if object.notation() == Some(Notation::Text) => of_text(cx, call, convert::implicit(cx, object, &Type::Text)),
        _ => unknown(call, &ty),
    };
    value.map(|value| constant::fold(cx, value))
}

fn unknown<T>(call: Plain, ty: &Type) -> Result<T> {
    Rule::Type.fail(call.span, format!("a {ty} has no field or method `{}`", call.name))
}

fn make(call: Plain, ty: Type, method: Method, object: Expr, arguments: Vec<Expr>) -> Expr {
    Expr::new(ty, ExprKind::Method(Box::new(MethodCall { method, object, arguments, with: None })), call.span)
}

/// The length of a string or an array.
pub fn size(cx: Context, object: Expr, span: Span) -> Expr {
    match object.ty {
        Type::Array(_, range) => Expr::int(range.size() as i64, span),
        _ => constant::fold(
            cx,
            make(Plain { name: "size", args: &[], span }, Type::int(), Method::Size, object, Vec::new()),
        ),
    }
}

fn of_text<'a>(cx: Context<'a>, call: Plain<'a>, object: Expr) -> Result<Expr> {
    let int = Type::int();
    let parse = |radix| (Builtin::ParseInteger { radix }, Type::integer(), Vec::new());
    let (callee, ty, parameters) = match call.name {
        "len" | "size" => return call.exactly().map(|[]| size(cx, object, call.span)),
        "getc" => return Ok(select::element(cx, object, call.values(cx, &[&int])?.remove(0), call.span)),
        "putc" => {
            let mut values = call.values(cx, &[&int, &Type::byte()])?;
            let byte = select::element(cx, object, values.remove(0), call.span);
            return target::check(cx, &byte, Writer::Statement).map(|()| call.assigns(byte, values.remove(0)));
        }
        "toupper" => (Builtin::ToUpper, Type::Text, Vec::new()),
        "tolower" => (Builtin::ToLower, Type::Text, Vec::new()),
        "atoi" => parse(10),
        "atohex" => parse(16),
        "atooct" => parse(8),
        "atobin" => parse(2),
        "atoreal" => (Builtin::ParseReal, Type::Real, Vec::new()),
        "substr" => (Builtin::Substring, Type::Text, vec![&int, &int]),
        "compare" | "icompare" => {
            (Builtin::Compare { ignore_case: call.name == "icompare" }, Type::int(), vec![&Type::Text])
        }
        _ => return print_into(cx, call, object),
    };
    Ok(call.builtin(ty, callee, [object].into_iter().chain(call.values(cx, &parameters)?)))
}

/// `itoa` and its family.
fn print_into<'a>(cx: Context<'a>, call: Plain<'a>, object: Expr) -> Result<Expr> {
    let (format, ty) = match call.name {
        "itoa" => ("%0d", Type::integer()),
        "hextoa" => ("%0h", Type::integer()),
        "octtoa" => ("%0o", Type::integer()),
        "bintoa" => ("%0b", Type::integer()),
        "realtoa" => ("%g", Type::Real),
        _ => return unknown(call, &Type::Text),
    };
    target::check(cx, &object, Writer::Statement)?;
    let arguments = vec![Some(Expr::string_literal(format.as_bytes(), call.span)), call.values(cx, &[&ty])?.pop()];
    Ok(call.assigns(object, print::text(call, arguments, 'd')?))
}

fn of_enum<'a>(cx: Context<'a>, call: Plain<'a>, object: Expr, enumeration: &Enum) -> Result<Expr> {
    let ty = object.ty.clone();
    let members = &enumeration.members;
    let member = |position: usize| Expr::constant(ty.clone(), members[position].1.clone(), call.span);
    let end = match call.name {
        "first" => return call.exactly().map(|[]| member(0)),
        "last" => return call.exactly().map(|[]| member(members.len() - 1)),
        "num" => return call.exactly().map(|[]| Expr::int(members.len() as i64, call.span)),
        "name" => return call.exactly().map(|[]| make(call, Type::Text, Method::Name, object, Vec::new())),
        "prev" => End::Front,
        "next" => End::Back,
        _ => return unknown(call, &ty),
    };
    let unsigned = Type::int().with_sign(false);
    let steps = if call.args.is_empty() { vec![Expr::int(1, call.span)] } else { call.values(cx, &[&unsigned])? };
    Ok(make(call, ty, Method::Neighbour(end), object, steps))
}

fn of_array<'a>(cx: Context<'a>, call: Plain<'a>, object: Expr, element: &Type) -> Result<Expr> {
    let key = object.ty.key();
    let end = if matches!(call.name, "push_front" | "pop_front" | "first" | "prev") { End::Front } else { End::Back };
    let (method, ty, parameters) = match (call.name, &object.ty) {
        ("size", _) | ("num", Type::Associative(..)) => return call.exactly().map(|[]| size(cx, object, call.span)),
        ("delete", Type::Dynamic(_)) => (Method::Delete, Type::Void, vec![]),
        ("delete", Type::Queue(..) | Type::Associative(..)) if call.args.is_empty() => {
            (Method::Delete, Type::Void, vec![])
        }
        ("delete", Type::Queue(..) | Type::Associative(..)) => (Method::Delete, Type::Void, vec![&key]),
        ("insert", Type::Queue(..)) => (Method::Insert, Type::Void, vec![&key, element]),
        ("push_front" | "push_back", Type::Queue(..)) => (Method::Push(end), Type::Void, vec![element]),
        ("pop_front" | "pop_back", Type::Queue(..)) => (Method::Pop(end), element.clone(), vec![]),
        ("exists", Type::Associative(..)) => (Method::Exists, Type::int(), vec![&key]),
        ("first" | "last" | "prev" | "next", Type::Associative(..)) => {
            let method = if matches!(call.name, "first" | "last") { Method::EndKey(end) } else { Method::NextKey(end) };
            let found = super::inout(cx, call.exactly::<1>()?[0], &key)?.expr().clone();
            return Ok(make(call, Type::int(), method, object, vec![found]));
        }
        ("reverse", Type::Array(..) | Type::Dynamic(_) | Type::Queue(..)) => (Method::Reverse, Type::Void, vec![]),
        ("shuffle", Type::Array(..) | Type::Dynamic(_) | Type::Queue(..)) => (Method::Shuffle, Type::Void, vec![]),
        (_, ty) => return unknown(call, ty),
    };
    if method.changes_object() {
        target::check_reference(cx, &object, &object.ty)?;
    }
    Ok(make(call, ty, method, object, call.values(cx, &parameters)?))
}

/// The methods that may have a `with` clause.
fn iterating(name: &str) -> Option<Method> {
    let (stem, indices) = name.strip_suffix("_index").map_or((name, false), |stem| (stem, true));
    let locate = |search| Method::Locate { search, indices };
    Some(match (stem, indices) {
        ("find", _) => locate(Search::All),
        ("find_first", _) => locate(Search::First),
        ("find_last", _) => locate(Search::Last),
        ("unique", _) => locate(Search::Unique),
        ("min", false) => locate(Search::Min),
        ("max", false) => locate(Search::Max),
        ("sort" | "rsort", false) => Method::Sort { descending: stem == "rsort" },
        ("sum", false) => Method::Reduce(BinaryOp::Add),
        ("product", false) => Method::Reduce(BinaryOp::Mul),
        ("and", false) => Method::Reduce(BinaryOp::And),
        ("or", false) => Method::Reduce(BinaryOp::Or),
        ("xor", false) => Method::Reduce(BinaryOp::Xor),
        _ => return None,
    })
}

fn over_elements<'a>(
    cx: Context<'a>,
    call: Plain<'a>,
    object: Expr,
    method: Method,
    with: Option<&'a ast::Expr>,
) -> Result<Expr> {
    let span = call.span;
    let with = with_clause(cx, call, &object.ty, with)?;
    let whole = MethodCall { method, object, arguments: Vec::new(), with };
    let array = &whole.object.ty;
    let key = whole.key_type();
    let is_ordered = matches!(key, Type::Packed(_) | Type::Real | Type::Text);
    let ty = match method {
        Method::Sort { .. } if matches!(array, Type::Associative(..)) => return unknown(call, array),
        Method::Sort { .. } if !is_ordered && whole.with.is_none() => {
            return Rule::Argument.fail(span, format!("sorting a {array} needs a `with` clause"));
        }
        Method::Sort { .. } | Method::Locate { search: Search::Min | Search::Max, .. } if !is_ordered => {
            return Rule::Type.fail(span, format!("a {key} is neither greater nor less than another"));
        }
        Method::Sort { .. } => target::check_reference(cx, &whole.object, array).map(|()| Type::Void)?,
        Method::Locate { search, indices } => {
            match (search, &whole.with) {
                (Search::Unique, _) if key.holds(&|ty| matches!(ty, Type::Associative(..))) => {
                    return unsupported(span, &format!("`unique` by a {key}"));
                }
                (Search::Unique | Search::Min | Search::Max, _) => {}
                (_, Some(with)) => drop(operator::truth(cx, with.value.clone())?),
                (_, None) => return Rule::Argument.fail(span, format!("`{}` needs a `with` clause", call.name)),
            }
            Type::queue_of(if indices { array.key() } else { array.member(0) })
        }
        Method::Reduce(op) if key.is_packed() || (key.is_real() && crate::operator::real(op).is_some()) => key,
        _ => return Rule::Type.fail(span, format!("`{}` does not work on a {key}", call.name)),
    };
    Ok(Expr::new(ty, ExprKind::Method(whole.into()), span))
}

fn with_clause<'a>(
    cx: Context<'a>,
    call: Plain<'a>,
    array: &Type,
    clause: Option<&'a ast::Expr>,
) -> Result<Option<With>> {
    let name = match call.arguments(0..=1)?.first() {
        Some(ast::Expr { kind: ast::ExprKind::Name(name), .. }) => Some(*name),
        Some(other) => return Rule::Argument.fail(other.span, "this must be a name for each element"),
        None => cx.compilation.names.find("item"),
    };
    let Some(clause) = clause else { return Ok(None) };
    let add = |name, ty| variable::add(cx, name, call.span, ty, VariableKind::Automatic);
    let item = add(name.map_or("item", |name| cx.name(name)), array.member(0));
    let index = add("index", array.key());
    let read = |id| variable::read(cx, None, id, call.span);
    let inside = name.map_or(cx, |name| cx.bind(name, Bound::Iterator(read(item), read(index))));
    Ok(Some(With { item, index, value: expr::alone(inside, clause)? }))
}
