//! The methods that every class has for randomization, and `std::randomize` (IEEE 1800-2017 18.6 to 18.13).

use fud3_sim_ir::{Builtin, RandomOp};
use fud3_sim_verilog_syntax::Symbol;
use fud3_sim_verilog_syntax::ast::{self, Ident};
use fud3_source::Span;

use super::{class_of, find, inheritance, method, object, qualifiers};
use crate::check::Context;
use crate::check::context::Bound;
use crate::check::declare::variable;
use crate::check::draft::Scope;
use crate::check::expr::name::{self, Meaning};
use crate::check::expr::target::{self, Writer};
use crate::check::expr::{self, convert, operator};
use crate::check::lookup::{self, Found, Seeking};
use crate::check::stmt::{self, build};
use crate::error::{Result, Rule};
use crate::typed::{
    Argument, Expr, ExprKind, Mode, ObjectExpr, Print, Randomize, Randomness, Sink, SystemCall, Type, UnaryOp,
    VariableKind,
};

/// No class may declare these.
pub(super) const RESERVED: [&str; 3] = ["randomize", "rand_mode", "constraint_mode"];
const OVERRIDABLE: [&str; 3] = ["srandom", "get_randstate", "set_randstate"];

/// Where the constraints after `with` stand.
pub struct Inline<'a> {
    object: Expr,
    /// The scope of the call. What is declared inside that, by a `foreach`, hides the members of the object.
    scope: &'a Scope<'a>,
    /// If there is a list, only these are looked up in the object.
    names: Option<&'a [Ident]>,
}

fn inline<'a>(cx: Context<'a>) -> Option<&'a Inline<'a>> {
    cx.bindings().find_map(|binding| if let Bound::Inline(inline) = &binding.bound { Some(inline) } else { None })
}

/// What `this` means among the constraints after `with`.
pub fn inline_object(cx: Context) -> Option<Expr> {
    inline(cx).map(|inline| inline.object.clone())
}

/// What a name means there, if it is a member of the object.
pub fn inline_member(cx: Context<'_>, name: Ident) -> Result<Option<Meaning<'_>>> {
    let Some(Inline { object, scope, names }) = inline(cx) else { return Ok(None) };
    let class = cx.compilation.classes.scope(object.ty.class().expect("only an object has members"));
    let mut inner = cx.scope.outward().take_while(|inner| !std::ptr::eq(*inner, *scope));
    let is_hidden = inner.any(|inner| Found::in_scope(inner, name.name).is_some())
        || names.is_some_and(|names| names.iter().all(|it| it.name != name.name));
    match find(cx.compilation, class, name.name) {
        Some(found) if !is_hidden => {
            let is_another = object::check_access(cx, found, name.span).is_err()
                && lookup::find(cx, name, Seeking::Anything)?.is_some();
            if is_another {
                Ok(None)
            } else {
                object::unprotected(cx, Expr { span: name.span, ..object.clone() }, found, name, name.span).map(Some)
            }
        }
        _ => Ok(None),
    }
}

/// `local::name`, which is looked up around the call.
pub fn local(cx: Context<'_>, name: Ident, span: Span) -> Result<Meaning<'_>> {
    let marker = cx.bindings().find(|binding| matches!(binding.bound, Bound::Inline(_)));
    let around = Context { bindings: marker.map_or(cx.bindings, |marker| marker.outer), ..cx };
    if cx.name(name.name) == "this" {
        object::this(around, span).map(Meaning::Value)
    } else {
        name::simple(around, name)
    }
}

/// How a variable or a property has been declared, if it is one of a class.
pub(super) fn randomness(cx: Context, value: &Expr) -> Option<Randomness> {
    let (body, id) = match (&value.kind, value.as_object()) {
        (_, Some(ObjectExpr::Property { class, variable, .. })) => {
            (cx.compilation.classes.at(class.index())?.body, *variable)
        }
        (ExprKind::Variable(variable), _) => (cx.body(variable.route), variable.id),
        _ => return None,
    };
    let variable = &body.typed.borrow()[id];
    let scope = body.scopes.borrow()[variable.scope.index()];
    qualifiers(Found::in_scope(scope, cx.compilation.names.find(&variable.name)?)?).randomness
}

/// The bit that is set while a constraint of an object is switched off. An override has that of the original.
pub(super) fn is_off<'a>(cx: Context<'a>, object: Expr, class: &'a Scope<'a>, name: Symbol) -> Expr {
    let span = object.span;
    let declarations = inheritance::lineage(cx.compilation, class).filter_map(|class| Found::in_scope(class, name));
    let original =
        declarations.filter(|&found| qualifiers(found).is_constraint).last().expect("the class has the constraint");
    let is_static = qualifiers(original).is_static;
    let variable = *class_of(original.scope).switches.borrow_mut().entry(name).or_insert_with(|| {
        let kind = if is_static { VariableKind::Static } else { VariableKind::Property };
        variable::add(
            Context::new(cx.compilation, original.scope),
            &format!("{} is off", cx.name(name)),
            span,
            build::boolean(),
            kind,
        )
    });
    if is_static {
        return variable::read(cx, lookup::reach_root(cx, original.scope).route, variable, span);
    }
    ObjectExpr::Property { object, class: class_of(original.scope).ty.id, variable }.typed(build::boolean(), span)
}

pub fn constrained<'a>(cx: Context<'a>, syntax: &'a ast::Constrained, span: Span) -> Result<Expr> {
    call(cx, &syntax.call.callee, &syntax.call.args, Some(syntax), span)?
        .map_or_else(|| Rule::Kind.fail(span, "only an object can be randomized"), Ok)
}

/// `None` unless the callee is one of these methods.
pub fn call<'a>(
    cx: Context<'a>,
    callee: &'a ast::Expr,
    args: &'a [ast::Arg],
    with: Option<&'a ast::Constrained>,
    span: Span,
) -> Result<Option<Expr>> {
    let (base, name) = match &callee.kind {
        &ast::ExprKind::Name(name) => (None, Ident { name, span: callee.span }),
        ast::ExprKind::Member(base, name) => (Some(&**base), *name),
        ast::ExprKind::Scoped(package, name) if cx.name(package.name) == "std" && cx.name(name.name) == "randomize" => {
            return randomize(cx, None, args, with, span).map(Some);
        }
        _ => return Ok(None),
    };
    let text = cx.name(name.name);
    if !RESERVED.contains(&text) && !OVERRIDABLE.contains(&text) {
        return Ok(None);
    }
    let subject = match base {
        Some(base) if object::is_super(cx, base) => Meaning::Value(object::this(cx, base.span)?),
        Some(base) => name::prefix(cx, base)?,
        None if lookup::find(cx, name, Seeking::Anything)?.is_some() => return Ok(None),
        None if let Ok(this) = object::this(cx, span) => Meaning::Value(this),
        None if text == "randomize" => return randomize(cx, None, args, with, span).map(Some),
        None => return Ok(None),
    };
    let call = Call { cx, name: text, args, span };
    let subject = match subject {
        Meaning::Method(block)
            if method::routine(block.callee.scope).qualifiers.is_some_and(|it| it.is_constraint)
                && text == "constraint_mode" =>
        {
            return call.constraint_mode(*block).map(Some);
        }
        Meaning::Value(_) | Meaning::Method(_) => name::value_of(cx, subject, span)?,
        Meaning::Scope(function) if function.scope.routine().is_some() => name::value_of(cx, subject, span)?,
        _ => return Ok(None),
    };
    let root = std::iter::successors(Some(&subject), |part| part.base()).last();
    if text == "rand_mode" && root.is_some_and(|root| randomness(cx, root).is_some()) {
        return call.rand_mode(subject).map(Some);
    }
    match subject.ty.class() {
        Some(class) if find(cx.compilation, cx.compilation.classes.scope(class), name.name).is_some() => Ok(None),
        Some(_) if text == "randomize" => randomize(cx, Some(subject), args, with, span).map(Some),
        Some(_) => call.of_object(subject).map(Some),
        None if text == "rand_mode" => Rule::Class
            .fail(span, format!("`{}` is neither `rand` nor `randc`, so it has no mode", cx.text(subject.span))),
        None => Ok(None),
    }
}

fn randomize<'a>(
    cx: Context<'a>,
    object: Option<Expr>,
    args: &'a [ast::Arg],
    with: Option<&'a ast::Constrained>,
    span: Span,
) -> Result<Expr> {
    let object = object.map(|object| {
        let holder = variable::add(cx, "", span, object.ty.clone(), VariableKind::Automatic);
        (object, holder)
    });
    let seeing = |names| match &object {
        Some((_, holder)) => {
            let inline = Inline { object: variable::read(cx, None, *holder, span), scope: cx.scope, names };
            cx.bind(cx.compilation.names.find("with").expect("a keyword is always interned"), Bound::Inline(inline))
        }
        None => cx,
    };
    let variable = |arg: &'a ast::Arg| match &arg.value {
        Some(syntax) => {
            let variable = target::target(seeing(None), syntax, Writer::Statement)?;
            check_random_type(&variable.ty, variable.span).map(|()| variable)
        }
        None => Rule::Argument.fail(arg.span, "`randomize` needs a variable here"),
    };
    let variables = match args {
        [] if object.is_some() => None,
        [ast::Arg { value: Some(ast::Expr { kind: ast::ExprKind::Null, .. }), .. }] => Some(Vec::new()),
        _ => Some(cx.all(args.iter().map(variable))?),
    };
    let inside = seeing(with.and_then(|with| with.names.as_deref()));
    let constraints =
        with.iter().flat_map(|with| &with.constraints).map(|constraint| stmt::check(inside, constraint)).collect();
    Ok(ObjectExpr::Randomize(Randomize { object, variables, constraints }).typed(Type::int(), span))
}

pub(super) fn check_random_type(ty: &Type, span: Span) -> Result<()> {
    match ty {
        _ if let Some(element) = ty.element() => check_random_type(element, span),
        Type::Record(_) | Type::Real => Ok(()),
        _ if ty.class().is_some() || ty.is_packed() && *ty != Type::CHANDLE => Ok(()),
        _ => Rule::Type.fail(span, format!("a {ty} cannot be random")),
    }
}

#[derive(Clone, Copy)]
struct Call<'a> {
    cx: Context<'a>,
    name: &'a str,
    args: &'a [ast::Arg],
    span: Span,
}

impl<'a> Call<'a> {
    fn optional(self) -> Result<Option<&'a ast::Expr>> {
        match self.args {
            [] => Ok(None),
            [ast::Arg { value: Some(value), .. }] => Ok(Some(value)),
            _ => Rule::Argument.fail(self.span, format!("`{}` takes at most one argument", self.name)),
        }
    }

    fn only(self) -> Result<&'a ast::Expr> {
        self.optional()?
            .map_or_else(|| Rule::Argument.fail(self.span, format!("`{}` needs an argument here", self.name)), Ok)
    }

    fn not(self, value: Expr) -> Result<Expr> {
        Ok(convert::implicit(
            self.cx,
            operator::unary(self.cx, UnaryOp::LogicalNot, value, self.span)?,
            &build::boolean(),
        ))
    }

    /// One bit: whether an argument is other than zero.
    fn is_on(self, syntax: &'a ast::Expr) -> Result<Expr> {
        self.not(self.not(expr::integral(self.cx, syntax)?)?)
    }

    fn builtin(self, ty: Type, callee: Builtin, arguments: Vec<Argument>) -> Expr {
        Expr::new(ty, ExprKind::Builtin(callee.into(), arguments), self.span)
    }

    fn void(self, call: Expr) -> Expr {
        Expr::new(Type::Void, ExprKind::Cast(call.into()), self.span)
    }

    fn rand_mode(self, variable: Expr) -> Result<Expr> {
        let is_on = self.optional()?.map(|syntax| self.is_on(syntax)).transpose()?;
        let ty = variable.ty.clone();
        let arguments = [Argument::Inout(variable, ty)].into_iter().chain(is_on.map(Argument::Input)).collect();
        let call = self.builtin(Type::int(), Builtin::Randomize(RandomOp::Mode), arguments);
        Ok(if self.args.is_empty() { call } else { self.void(call) })
    }

    fn constraint_mode(self, block: method::Bound<'a>) -> Result<Expr> {
        let scope = block.callee.scope;
        let is_off =
            is_off(self.cx, block.object, scope.outer.unwrap_or(scope), method::routine(scope).syntax.name.name);
        Ok(match self.optional()? {
            Some(syntax) => self.void(target::as_operand(is_off, self.not(self.is_on(syntax)?)?, false, self.span)),
            None => convert::implicit(self.cx, self.not(is_off)?, &Type::int()),
        })
    }

    fn of_object(self, object: Expr) -> Result<Expr> {
        let long = Type::vector(64, false).with_two_states(true);
        let state = |object, new: Option<Expr>| {
            self.builtin(
                long.clone(),
                Builtin::Randomize(RandomOp::State),
                [object].into_iter().chain(new).map(Argument::Input).collect(),
            )
        };
        let new = match self.name {
            "rand_mode" | "constraint_mode" => {
                let mode = if self.name == "rand_mode" { Mode::Variables } else { Mode::Constraints };
                return Ok(
                    ObjectExpr::SetMode { object, mode, is_on: self.is_on(self.only()?)? }.typed(Type::Void, self.span)
                );
            }
            "get_randstate" => {
                let arguments = vec![Some(Expr::string_literal(b"%h", self.span)), Some(state(object, None))];
                return Ok(Expr::new(
                    Type::Text,
                    ExprKind::System(SystemCall::Print(Print { sink: Sink::Text, arguments, bare: 'd' }).into()),
                    self.span,
                ));
            }
            "srandom" => {
                convert::implicit(self.cx, expr::assigned(self.cx, self.only()?, &Type::int().with_sign(false))?, &long)
            }
            _ => self.builtin(
                long.clone(),
                Builtin::ParseInteger { radix: 16 },
                vec![Argument::Input(expr::assigned(self.cx, self.only()?, &Type::Text)?)],
            ),
        };
        Ok(self.void(state(object, Some(new))))
    }
}
