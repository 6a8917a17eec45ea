//! Turns the syntax of a data type into a [`Type`].

use std::cell::OnceCell;
use std::rc::Rc;

use fud3_sim_verilog_syntax::ast::{self, DimensionKind, TypeKind};
use fud3_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::enumeration;
use crate::check::expr::name::{self, Meaning};
use crate::check::expr::{self, constant};
use crate::check::{Context, class, lookup};
use crate::error::{Result, Rule, declared_twice, unsupported};
use crate::limits;
use crate::typed::{Field, Packed, Range, Record, Shape, Type};

const TOO_LARGE: &str = "this is too large";

/// The type of one declared name, which is named if the type is too large.
pub fn declared<'a>(cx: Context<'a>, ty: &'a ast::DataType, declarator: &'a ast::Declarator) -> Result<Type> {
    data_type(cx, ty).and_then(|ty| unpacked(cx, ty, &declarator.unpacked)).map_err(|error| {
        let Some(reason) = error.message.strip_prefix(TOO_LARGE) else { return error };
        let message = format!("`{}` is too large{reason}", cx.name(declarator.name.name));
        Diagnostic { message, ..Diagnostic::clone(&error) }.into()
    })
}

/// A struct or an enum takes the name of its `typedef`, where something may ask for that.
pub fn defined<'a>(cx: Context<'a>, syntax: &'a ast::DataType, declarator: &'a ast::Declarator) -> Result<Type> {
    let ty = declared(cx, syntax, declarator)?;
    let name = ty.record().map(|record| &record.name).or(ty.enumeration().map(|enumeration| &enumeration.name));
    if let Some(name) = name
        && cx.compilation.names.find("$typename").is_some()
    {
        let joint = if cx.scope.body.definition.is_package() && !cx.scope.is_procedural() { "::" } else { "." };
        name.get_or_init(|| format!("{}{joint}{}", cx.scope.path(), cx.name(declarator.name.name)));
    }
    Ok(ty)
}

pub fn data_type<'a>(cx: Context<'a>, syntax: &'a ast::DataType) -> Result<Type> {
    let mut ty = match &syntax.kind {
        TypeKind::Implicit | TypeKind::Logic => Type::BIT,
        TypeKind::Bit => Type::BIT.with_two_states(true),
        TypeKind::Byte => Type::byte(),
        TypeKind::ShortInt => Type::vector(16, true).with_two_states(true),
        TypeKind::Int => Type::int(),
        TypeKind::Integer => Type::integer(),
        TypeKind::LongInt => Type::vector(64, true).with_two_states(true),
        TypeKind::Time => Type::vector(64, false),
        TypeKind::Real | TypeKind::ShortReal => Type::Real,
        TypeKind::String => Type::Text,
        TypeKind::Event if cx.compilation.has_event_handles.get() => Type::EVENT_HANDLE,
        TypeKind::Event => Type::Event,
        TypeKind::Virtual(interface) => class::interface::virtual_type(cx, interface)?,
        TypeKind::Path(path) => match as_type(cx, path)? {
            Some(ty) => ty,
            None => return Rule::Kind.fail(path.span, format!("`{}` is not a type", cx.text(path.span))),
        },
        TypeKind::Chandle => Type::CHANDLE,
        TypeKind::Void => Type::Void,
        TypeKind::Named(package, name) => named(cx, *package, *name)?,
        TypeKind::InInterface(interface, name) => {
            expect_type(cx, name::member(cx, name::prefix(cx, interface)?, *name, name.span)?, *name)?
        }
        TypeKind::Struct(record) => {
            once(cx, &**record, || record_type(cx, record, syntax.span))?.with_sign(syntax.signed == Some(true))
        }
        TypeKind::Enum(enumeration) => enumeration::enum_type(cx, enumeration)?,
        TypeKind::TypeOf(expr) => type_of(cx, expr)?,
    };
    for dimension in syntax.packed.iter().rev() {
        let DimensionKind::Range(left, right) = &dimension.kind else {
            return Rule::Range.fail(dimension.span, "a packed dimension needs both its bounds, as in `[7:0]`");
        };
        ty = packed_array(ty, range(cx, left, right)?, dimension.span)?;
    }
    Ok(match syntax.signed {
        Some(signed) => ty.with_sign(signed),
        None => ty,
    })
}

/// The type that this syntax has made in the current scope, or else a new one.
pub(super) fn once<T>(cx: Context, syntax: &T, make: impl FnOnce() -> Result<Type>) -> Result<Type> {
    let key = std::ptr::from_ref(syntax).addr();
    if let Some(ty) = cx.scope.types.borrow().get(&key) {
        return Ok(ty.clone());
    }
    let ty = make()?;
    cx.scope.types.borrow_mut().insert(key, ty.clone());
    Ok(ty)
}

/// Whether it has neither a name nor dimensions.
pub fn is_untyped(syntax: &ast::DataType) -> bool {
    matches!(syntax.kind, TypeKind::Implicit) && syntax.packed.is_empty()
}

/// The type that an expression names, or that its value has.
pub fn type_of<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Type> {
    match name::meaning(cx, syntax)? {
        Meaning::Type(ty) => Ok(ty),
        other => Ok(name::value_of(cx, other, syntax.span)?.ty),
    }
}

/// The type that an expression names, if it names one.
pub fn as_type<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Option<Type>> {
    use ast::ExprKind::{InClass, Member, Name, Scoped, Slice, Specialized};
    if !matches!(
        syntax.kind,
        Name(_) | Scoped(..) | InClass(..) | Specialized(..) | Member(..) | Slice(_) | ast::ExprKind::Type(_)
    ) {
        return Ok(None);
    }
    Ok(match name::meaning(cx, syntax)? {
        Meaning::Type(ty) => Some(ty),
        _ => None,
    })
}

fn named(cx: Context, package: Option<ast::Ident>, name: ast::Ident) -> Result<Type> {
    let meaning = match package {
        Some(package) => Some(name::in_package(cx, package, name, name.span)?),
        None => name::lookup(cx, name)?,
    };
    match (meaning, cx.name(name.name)) {
        (Some(meaning), _) => expect_type(cx, meaning, name),

        (None, text) if cx.compilation.survey.modules.contains_key(&name.name) => Rule::Kind
            .fail(name.span, format!("`{text}` is not a type: an instance of it needs parentheses after its name")),
        (None, _) => lookup::undeclared(cx, name, Rule::Undeclared),
    }
}

fn expect_type(cx: Context, meaning: Meaning, name: ast::Ident) -> Result<Type> {
    match meaning {
        Meaning::Type(ty) => Ok(ty),
        _ => Rule::Kind.fail(name.span, format!("`{}` is not a type", cx.name(name.name))),
    }
}

pub fn range<'a>(cx: Context<'a>, left: &'a ast::Expr, right: &'a ast::Expr) -> Result<Range> {
    cx.both(bound(cx, left), bound(cx, right)).map(|(left, right)| Range { left, right })
}

fn bound<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<i32> {
    as_bound(constant::integer(cx, syntax)?, syntax.span)
}

pub fn as_bound(value: i64, span: Span) -> Result<i32> {
    // `[N-1:0]` with an unsigned `N` of zero means -1, as it does in other simulators.
    match i32::try_from(value).or(u32::try_from(value).map(u32::cast_signed)) {
        Ok(bound) if value < 1 << 31 || bound > -(1 << 16) => Ok(bound),
        _ => Rule::Limit.fail(span, format!("{TOO_LARGE}: the bound {value} does not fit in an `int`")),
    }
}

/// The range of `[left:right]` or `[size]`.
pub fn fixed_range<'a>(cx: Context<'a>, dimension: &'a ast::Dimension) -> Result<Range> {
    match &dimension.kind {
        DimensionKind::Range(left, right) => range(cx, left, right),
        DimensionKind::Size(size) => match bound(cx, size)? {
            size @ 1.. => Ok(Range { left: 0, right: size - 1 }),
            size => Rule::Range.fail(dimension.span, format!("an array cannot have {size} elements")),
        },
        _ => Rule::Range.fail(dimension.span, "this dimension must have a fixed size"),
    }
}

pub fn unpacked<'a>(cx: Context<'a>, mut ty: Type, dimensions: &'a [ast::Dimension]) -> Result<Type> {
    for dimension in dimensions.iter().rev() {
        if ty == Type::Void {
            return Rule::Type.fail(dimension.span, "an array cannot hold `void`");
        }
        let element = Rc::new(ty);
        ty = match &dimension.kind {
            DimensionKind::Dynamic => Type::Dynamic(element),
            DimensionKind::Queue(None) => Type::Queue(element, None),
            DimensionKind::Queue(Some(last)) => match bound(cx, last)? {
                last @ 0.. => Type::Queue(element, Some(last as u32 + 1)),
                bound => return Rule::Range.fail(last.span, format!("the last index of a queue cannot be {bound}")),
            },
            DimensionKind::Wildcard => Type::Associative(element, Rc::new(Type::vector(64, false))),
            DimensionKind::Size(key) if let Some(key) = as_type(cx, key)? => {
                if key.holds(&|ty| matches!(ty, Type::Associative(..) | Type::Event | Type::Void)) {
                    return unsupported(dimension.span, &format!("an associative array whose key is a {key}"));
                }
                Type::Associative(element, Rc::new(key))
            }
            DimensionKind::Range(..) | DimensionKind::Size(_) => Type::Array(element, fixed_range(cx, dimension)?),
        };
        if ty.words() > limits::VARIABLE_WORDS {
            let limit = limits::VARIABLE_WORDS >> 27;
            return Rule::Limit.fail(dimension.span, format!("{TOO_LARGE}: an array may take at most {limit} GiB"));
        }
    }
    Ok(ty)
}

fn record_type<'a>(cx: Context<'a>, syntax: &'a ast::Struct, span: Span) -> Result<Type> {
    let members: Vec<_> = syntax.members.iter().flat_map(|(ty, names)| names.iter().map(move |it| (ty, it))).collect();
    let mut first_places = FxHashMap::default();
    for (_, ast::Declarator { name, .. }) in &members {
        if let Some(first) = first_places.insert(name.name, name.span) {
            return Err(declared_twice(cx.name(name.name), name.span, first).into());
        }
    }
    let fields = (0..).zip(members).map(|(offset, (ty, declarator))| field(cx, syntax, offset, ty, declarator));
    let mut fields = cx.all(fields)?;
    let randomness =
        syntax.members.iter().zip(&syntax.randomness).flat_map(|((_, names), it)| names.iter().map(move |_| *it));
    fields.iter_mut().zip(randomness).for_each(|(field, randomness)| field.randomness = randomness);
    if syntax.tagged {
        return tagged_union(fields, syntax.packed, span);
    }
    let record = |fields| Rc::new(Record { fields, is_union: syntax.union, tags: Vec::new(), name: OnceCell::new() });
    // An unpacked union of vectors behaves as a packed one does.
    if !syntax.packed && !syntax.union {
        return Ok(Type::Record(record(fields)));
    }
    if syntax.union
        && syntax.packed
        && !syntax.soft
        && let Some([a, b]) = fields.array_windows().find(|[a, b]| a.ty.width() != b.ty.width())
    {
        let message = format!(
            "the members of a packed union must be equally wide, but `{}` has {} bits and `{}` {}",
            a.name,
            a.ty.width(),
            b.name,
            b.ty.width()
        );
        return Err(Rule::Type.at(span, message).help("a `union soft` may have members of several widths").into());
    }
    let mut width = 0;
    for field in fields.iter_mut().rev() {
        field.offset = if syntax.union { 0 } else { width };
        width = check_width(u64::from(field.offset) + u64::from(field.ty.width()), span)?.max(width);
    }
    if width == 0 {
        return Rule::Declaration.fail(span, "a packed struct needs a member");
    }
    let two_state = fields.iter().all(|field| field.ty.is_two_state());
    Ok(Type::Packed(Packed { width, signed: false, two_state, shape: Shape::Record(record(fields)) }))
}

/// Unless it is packed, each member is kept apart, as in a struct (IEEE 1800-2017 7.3.2).
fn tagged_union(mut fields: Vec<Field>, is_packed: bool, span: Span) -> Result<Type> {
    let tags: Vec<_> = fields.iter().map(|field| field.name.clone()).collect();
    fields.retain(|field| field.ty != Type::Void);
    (0..).zip(&mut fields).for_each(|(position, field)| field.offset = if is_packed { 0 } else { position });
    let widest = fields.iter().map(|field| field.ty.width()).max().unwrap_or(0);
    let two_state = is_packed && fields.iter().all(|field| field.ty.is_two_state());
    let ty = Type::vector(tags.len().next_power_of_two().ilog2().max(1), false).with_two_states(two_state);
    let width = check_width(u64::from(widest) + u64::from(ty.width()), span)?;
    let offset = if is_packed { widest } else { fields.len() as u32 };
    fields.push(Field { name: String::new(), ty, offset, default: None, randomness: None });
    let record = Rc::new(Record { fields, is_union: true, tags, name: OnceCell::new() });
    if !is_packed {
        return Ok(Type::Record(record));
    }
    Ok(Type::Packed(Packed { width, signed: false, two_state, shape: Shape::Record(record) }))
}

fn field<'a>(
    cx: Context<'a>,
    record: &ast::Struct,
    offset: u32,
    ty: &'a ast::DataType,
    declarator: &'a ast::Declarator,
) -> Result<Field> {
    let name = declarator.name;
    let ty = declared(cx, ty, declarator)?;
    match &ty {
        Type::Packed(_) => {}
        _ if record.tagged && (ty == Type::Void || !record.packed) => {}
        _ if record.packed => {
            return Rule::Type.fail(name.span, format!("a packed struct or union cannot hold a {ty}"));
        }
        _ if record.union => return unsupported(name.span, &format!("a union that holds a {ty}")),
        Type::Void => return Rule::Type.fail(name.span, "a member of a struct cannot be `void`"),
        _ => {}
    }
    let default = match &declarator.init {
        Some(init) if record.packed || record.union => {
            return Rule::Declaration.fail(init.span, "a member of a packed struct cannot have a default value");
        }
        Some(init) => Some(constant::value(cx, &expr::assigned(cx, init, &ty)?)?),
        None => None,
    };
    Ok(Field { name: cx.name(name.name).to_owned(), ty, offset, default, randomness: None })
}

pub fn check_width(width: u64, span: Span) -> Result<u32> {
    if width > limits::WIDTH {
        let message = format!("{TOO_LARGE}: it has {width} bits, and a vector may have {}", limits::WIDTH);
        return Rule::Limit.fail(span, message);
    }
    Ok(width as u32)
}

pub fn packed_array(element: Type, range: Range, span: Span) -> Result<Type> {
    if !element.is_packed() {
        return Rule::Type.fail(span, format!("a packed array cannot hold a {element}"));
    }
    check_width(u64::from(element.width()) * range.size(), span)?;
    Ok(Type::Packed(Packed::array(element, range)))
}
