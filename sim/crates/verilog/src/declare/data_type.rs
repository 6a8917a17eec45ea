//! Turns the syntax of a data type into a [`Type`].

use std::cell::OnceCell;
use std::rc::Rc;

use fud3_sim_verilog_syntax::ast::{self, DimensionKind, TypeKind};
use fud3_source::Span;

use crate::elaborator::Elaborator;
use crate::error::{Result, error, unsupported};
use crate::expr::Meaning;
use crate::frame::Mode;
use crate::limits;
use crate::scope::{Entity, ScopeKind};
use crate::types::{Field, Packed, Range, Record, Shape, Type};

impl Elaborator<'_> {
    /// The type of one declared name, which is named if the type is too large.
    pub fn declared_type(&mut self, ty: &ast::DataType, declarator: &ast::Declarator) -> Result<Type> {
        let declared = self.data_type(ty).and_then(|ty| self.unpacked(ty, &declarator.unpacked));
        declared.map_err(|mut diagnostic| {
            if let Some(reason) = diagnostic.message.strip_prefix(TOO_LARGE) {
                diagnostic.message = format!("`{}` is too large{reason}", &self.names[declarator.name.name]);
            }
            diagnostic
        })
    }

    /// A struct or an enum takes the name of its `typedef`, where something may ask for that.
    pub(super) fn defined_type(&mut self, syntax: &ast::DataType, declarator: &ast::Declarator) -> Result<Type> {
        let ty = self.declared_type(syntax, declarator)?;
        let name = ty.record().map(|record| &record.name).or(ty.enumeration().map(|enumeration| &enumeration.name));
        if let Some(name) = name.filter(|_| self.names.find("$typename").is_some()) {
            let joint = if matches!(self[self.scope].kind, ScopeKind::Package) { "::" } else { "." };
            name.get_or_init(|| format!("{}{joint}{}", self.path(self.scope), &self.names[declarator.name.name]));
        }
        Ok(ty)
    }

    pub fn data_type(&mut self, syntax: &ast::DataType) -> Result<Type> {
        let mut ty = match &syntax.kind {
            TypeKind::Implicit | TypeKind::Logic => Type::BIT,
            TypeKind::Bit => Type::BIT.two_state(),
            TypeKind::Byte => Type::vector(8, true).two_state(),
            TypeKind::ShortInt => Type::vector(16, true).two_state(),
            TypeKind::Int => Type::int().two_state(),
            TypeKind::Integer => Type::int(),
            TypeKind::LongInt => Type::vector(64, true).two_state(),
            TypeKind::Time => Type::vector(64, false),
            TypeKind::Real | TypeKind::ShortReal => Type::Real,
            TypeKind::String => Type::Text,
            TypeKind::Event => Type::Event,
            TypeKind::Void => Type::Void,
            TypeKind::Named(package, name) => self.named_type(*package, *name)?,
            TypeKind::InInterface(interface, name) => match self.meaning(interface)? {
                Meaning::Scope(scope) if let Entity::Type(ty) = self.lookup_member(scope, *name)? => ty,
                _ => return error(name.span, format!("`{}` is not a type", &self.names[name.name])),
            },
            TypeKind::Struct(record) => self.record_type(record, syntax.span)?.with_sign(syntax.signed == Some(true)),
            TypeKind::Enum(enumeration) => self.enum_type(enumeration)?,
            TypeKind::TypeOf(expr) => self.type_of(expr)?,
        };
        for dimension in syntax.packed.iter().rev() {
            let DimensionKind::Range(left, right) = &dimension.kind else {
                return error(dimension.span, "a packed dimension needs both its bounds, as in `[7:0]`");
            };
            let range = self.range(left, right)?;
            ty = packed_array(ty, range, dimension.span)?;
        }
        Ok(match syntax.signed {
            Some(signed) => ty.with_sign(signed),
            None => ty,
        })
    }

    /// The type that an expression names, or that its value has.
    pub fn type_of(&mut self, expr: &ast::Expr) -> Result<Type> {
        let (meaning, _) = self.framed(Mode::TypeOnly, |this| match this.meaning(expr)? {
            Meaning::Type(ty) => Ok(ty),
            other => Ok(this.value_of(other, expr.span)?.ty),
        })?;
        Ok(meaning)
    }

    /// The type that an expression names, if it names one.
    pub fn as_type(&mut self, expr: &ast::Expr) -> Result<Option<Type>> {
        use ast::ExprKind::{Index, Member, Name, Scoped, Slice};
        if !matches!(expr.kind, Name(_) | Scoped(..) | Member(..) | Index(..) | Slice(_) | ast::ExprKind::Type(_)) {
            return Ok(None);
        }
        Ok(match self.framed(Mode::TypeOnly, |this| this.meaning(expr))?.0 {
            Meaning::Type(ty) => Some(ty),
            _ => None,
        })
    }

    fn named_type(&mut self, package: Option<ast::Ident>, name: ast::Ident) -> Result<Type> {
        let entity = match package {
            Some(package) => Some(self.lookup_in_package(package, name)?),
            None => self.lookup(name)?,
        };
        match (entity, &self.names[name.name]) {
            (Some(Entity::Type(ty)), _) => Ok(ty),
            (Some(_), text) => error(name.span, format!("`{text}` is not a type")),
            (None, text @ ("mailbox" | "semaphore" | "process")) => {
                unsupported(name.span, &format!("the class `{text}`"))
            }
            (None, text) if self.survey.modules.contains_key(&name.name) => {
                error(name.span, format!("`{text}` is not a type: an instance of it needs parentheses after its name"))
            }
            (None, _) => self.undeclared(name),
        }
    }

    pub fn range(&mut self, left: &ast::Expr, right: &ast::Expr) -> Result<Range> {
        Ok(Range { left: self.bound(left)?, right: self.bound(right)? })
    }

    fn bound(&mut self, expr: &ast::Expr) -> Result<i32> {
        let value = self.constant_integer(expr)?;
        // `[N-1:0]` with an unsigned `N` of zero means -1, as it does in other simulators.
        match i32::try_from(value).or(u32::try_from(value).map(u32::cast_signed)) {
            Ok(bound) if value < 1 << 31 || bound > -(1 << 16) => Ok(bound),
            _ => error(expr.span, format!("{TOO_LARGE}: the bound {value} does not fit in an `int`")),
        }
    }

    /// The range of `[left:right]` or `[size]`.
    pub fn fixed_range(&mut self, dimension: &ast::Dimension) -> Result<Range> {
        match &dimension.kind {
            DimensionKind::Range(left, right) => self.range(left, right),
            DimensionKind::Size(size) => match self.bound(size)? {
                size @ 1.. => Ok(Range { left: 0, right: size - 1 }),
                size => error(dimension.span, format!("an array cannot have {size} elements")),
            },
            _ => error(dimension.span, "this dimension must have a fixed size"),
        }
    }

    pub fn unpacked(&mut self, mut ty: Type, dimensions: &[ast::Dimension]) -> Result<Type> {
        for dimension in dimensions.iter().rev() {
            let element = Rc::new(ty);
            ty = match &dimension.kind {
                DimensionKind::Dynamic => Type::Dynamic(element),
                DimensionKind::Queue(None) => Type::Queue(element, None),
                DimensionKind::Queue(Some(last)) => Type::Queue(element, Some(self.bound(last)?.max(0) as u32 + 1)),
                DimensionKind::Wildcard => Type::Associative(element, Rc::new(Type::vector(64, false))),
                DimensionKind::Size(key) if let Some(key) = self.as_type(key)? => {
                    if !key.is_packed() && !key.is_text() {
                        return unsupported(dimension.span, &format!("an associative array whose key is a {key}"));
                    }
                    Type::Associative(element, Rc::new(key))
                }
                DimensionKind::Range(..) | DimensionKind::Size(_) => Type::Array(element, self.fixed_range(dimension)?),
            };
            if ty.words() > limits::VARIABLE_WORDS {
                let limit = limits::VARIABLE_WORDS >> 27;
                return error(dimension.span, format!("{TOO_LARGE}: an array may take at most {limit} GiB"));
            }
        }
        Ok(ty)
    }

    fn record_type(&mut self, syntax: &ast::Struct, span: Span) -> Result<Type> {
        // An unpacked union of vectors behaves as a packed one does.
        let packed = syntax.packed || syntax.union;
        let mut fields: Vec<Field> = Vec::new();
        for (ty, declarator) in syntax.members.iter().flat_map(|(ty, names)| names.iter().map(move |it| (ty, it))) {
            let (name, ty) = (declarator.name, self.declared_type(ty, declarator)?);
            if fields.iter().any(|field| field.name == name.name) {
                return error(name.span, format!("`{}` is declared twice", &self.names[name.name]));
            }
            match (ty.is_packed(), syntax.packed) {
                (false, true) => return error(name.span, format!("a packed struct or union cannot hold a {ty}")),
                (false, false) if packed => return unsupported(name.span, &format!("a union that holds a {ty}")),
                _ => {}
            }
            let default = match &declarator.init {
                Some(init) if !packed => Some(self.constant_of(init, &ty)?.value),
                Some(init) => return error(init.span, "a member of a packed struct cannot have a default value"),
                None => None,
            };
            fields.push(Field { name: name.name, ty, offset: fields.len() as u32, default });
        }
        let record = |fields| Rc::new(Record { fields, is_union: syntax.union, name: OnceCell::new() });
        if !packed {
            return Ok(Type::Record(record(fields)));
        }
        let mut width = 0;
        for field in fields.iter_mut().rev() {
            field.offset = if syntax.union { 0 } else { width };
            width = check_width(u64::from(field.offset) + u64::from(field.ty.width()), span)?.max(width);
        }
        if width == 0 {
            return error(span, "a packed struct needs a member");
        }
        let two_state = fields.iter().all(|field| field.ty.is_two_state());
        Ok(Type::Packed(Packed { width, signed: false, two_state, shape: Shape::Record(record(fields)) }))
    }
}

const TOO_LARGE: &str = "this is too large";

pub(crate) fn check_width(width: u64, span: Span) -> Result<u32> {
    if width > limits::WIDTH {
        return error(span, format!("{TOO_LARGE}: it has {width} bits, and a vector may have {}", limits::WIDTH));
    }
    Ok(width as u32)
}

pub(crate) fn packed_array(element: Type, range: Range, span: Span) -> Result<Type> {
    if !element.is_packed() {
        return error(span, format!("a packed array cannot hold a {element}"));
    }
    check_width(u64::from(element.width()) * range.len(), span)?;
    Ok(Type::Packed(Packed::array(element, range)))
}
