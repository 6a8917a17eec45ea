//! Declarations as plain values, without positions or comments.
//!
//! Two declarations that differ only in layout are equal, so whatever is cached on one survives
//! an edit elsewhere in its file. A [`Site`] stands for a position, and the declaration's
//! [`Spans`](crate::Spans) say where it is.

mod expr;

use std::ops::Index;

pub use expr::*;

use crate::Name;

/// A place in a declaration that a message can point at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Site {
    Expr(ExprId),
    /// A name or a type, numbered in the order met.
    Mark(u32),
}

impl From<ExprId> for Site {
    fn from(id: ExprId) -> Self {
        Site::Expr(id)
    }
}

/// A name where it is written. It may be dotted: `sort.key`, or `c.table` after `import … as c`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ident {
    pub text: Name,
    pub site: Site,
}

/// The kinds of name that do not collide with each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Namespace {
    /// States, `let`s, targets, tests and built-in functions.
    Value,
    Op,
    Tool,
    Option,
    Native,
    Package,
    Environment,
}

impl Namespace {
    pub const ALL: [Namespace; 7] = {
        use Namespace::*;
        [Value, Op, Tool, Option, Native, Package, Environment]
    };

    /// The namespace whose declarations are the fields of the built-in record `name`. Unlike `ops`,
    /// such a record is an ordinary value, which a declaration of its name hides.
    pub fn of_record(name: &str) -> Option<Namespace> {
        match name {
            "packages" => Some(Namespace::Package),
            "environments" => Some(Namespace::Environment),
            _ => None,
        }
    }
}

/// One top-level declaration. Index it with an [`ExprId`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Decl {
    /// For an import, the path as written.
    pub name: Ident,
    pub kind: DeclKind,
    /// The names that it uses and does not bind, each once.
    pub references: Vec<Reference>,
    pub(crate) exprs: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DeclKind {
    /// `import ./a.fud as alias;` or `import packages.name as alias;`
    Import {
        alias: Option<Ident>,
        package: Option<Name>,
    },
    /// `let name : annotation = value;`
    Let {
        annotation: Option<Annotation>,
        value: ExprId,
    },
    /// `target name = value;`
    Target {
        value: ExprId,
    },
    /// `test name = value;`
    Test {
        value: ExprId,
    },
    /// `state name { extensions = […]; folder = true; tags = { … }; }`. `tags` is not in `body`.
    State {
        body: Fields,
        tags: Fields,
    },
    /// `state name = base { tag = value; } { extensions = […]; };`, either record optional.
    StateAlias {
        base: Ident,
        tags: Fields,
        body: Fields,
    },
    Op(Op),
    /// `op name = base { tag = value; } { cost = 2; };`, either record optional. The tags fix
    /// those that the base leaves to `any`.
    OpAlias {
        base: Ident,
        tags: Fields,
        body: Fields,
    },
    /// `option a.b : ty = default;`. The type is `Bool`, `Int`, `Float`, `String`, `Path`, or a list.
    Option {
        ty: TypeExpr,
        default: Option<ExprId>,
    },
    /// `tool name { exe = …; version = […]; install = { … }; needs = […]; }`
    Tool {
        body: Fields,
    },
    /// `package name { git = "…"; tag = "…"; }`. Each value is a [literal](Decl::literal).
    Package {
        body: Fields,
    },
    /// `environment name { conda = […]; pypi = […]; }`
    Environment {
        body: Fields,
    },
    /// A declaration that did not parse. Its name still counts, so its users are not blamed.
    Broken(Namespace),
}

/// `op name (inputs) -> (outputs) { body }`.
///
/// The body and the outputs' tags are in one frame: the inputs, the outputs, then the parameters.
/// The inputs' tags and the parameters' defaults are in no frame.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Op {
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub parameters: Vec<Parameter>,
    pub body: Fields,
}

impl Op {
    /// The inputs, then the outputs.
    pub fn ports(&self) -> impl Iterator<Item = &Port> {
        self.inputs.iter().chain(&self.outputs)
    }

    /// The names in the body's frame.
    pub fn names(&self) -> impl Iterator<Item = &Ident> {
        self.ports().map(|port| &port.name).chain(self.parameters.iter().map(|parameter| &parameter.name))
    }
}

/// `name : state { tags }`, or for an input also `name : [state { tags }]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Port {
    pub name: Ident,
    pub state: Ident,
    pub tags: Fields,
    pub is_list: bool,
}

/// `name : ty = default`, among an op's inputs. It has the type that an option could have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub name: Ident,
    pub ty: TypeExpr,
    pub default: Option<ExprId>,
}

/// A use of another declaration's name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    pub namespace: Namespace,
    pub name: Name,
    /// Whether [`infer`](crate::infer) may look it up, and not only [`check_body`](crate::check_body).
    pub in_signature: bool,
}

impl Decl {
    /// The namespace that the name is declared in. An import declares none.
    pub fn namespace(&self) -> Option<Namespace> {
        Some(match self.kind {
            DeclKind::Import { .. } => return None,
            DeclKind::Let { .. }
            | DeclKind::Target { .. }
            | DeclKind::Test { .. }
            | DeclKind::State { .. }
            | DeclKind::StateAlias { .. } => Namespace::Value,
            DeclKind::Op(_) | DeclKind::OpAlias { .. } => Namespace::Op,
            DeclKind::Option { .. } => Namespace::Option,
            DeclKind::Tool { .. } => Namespace::Tool,
            DeclKind::Package { .. } => Namespace::Package,
            DeclKind::Environment { .. } => Namespace::Environment,
            DeclKind::Broken(namespace) => namespace,
        })
    }

    /// The expression of a `let`, a target or a test.
    pub fn value(&self) -> Option<ExprId> {
        match self.kind {
            DeclKind::Let { value, .. } | DeclKind::Target { value } | DeclKind::Test { value } => Some(value),
            _ => None,
        }
    }

    /// The text of a string or a path that has no `${}` in it.
    pub fn literal(&self, id: ExprId) -> Option<&Name> {
        match &self[id] {
            Expr::String(parts) | Expr::Path(parts) if let [Part::Text(text)] = &parts[..] => Some(text),
            _ => None,
        }
    }

    /// Every expression of the declaration, each after those inside it.
    pub fn exprs(&self) -> impl Iterator<Item = (ExprId, &Expr)> {
        (0..).map(ExprId).zip(&self.exprs)
    }
}

impl Index<ExprId> for Decl {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.index()]
    }
}

/// A written type, with its constraints: `Number a => a -> a`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Annotation {
    /// Each is a constraint's name and the variable that it holds for.
    pub constraints: Vec<(Ident, Ident)>,
    pub ty: TypeExpr,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TypeExpr {
    pub kind: TypeExprKind,
    pub site: Site,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeExprKind {
    /// A built-in type, a state, a variable, or a constraint (any type that meets it).
    Named(Name),
    List(Box<TypeExpr>),
    /// `[String : value]`
    Map(Box<TypeExpr>),
    Function(Box<TypeExpr>, Box<TypeExpr>),
    Record(Vec<FieldTypeExpr>, RestTypeExpr),
}

/// `name : ty`, or `name? : ty` if it may be absent.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FieldTypeExpr {
    pub name: Ident,
    pub optional: bool,
    pub ty: TypeExpr,
}

/// How a record type ends: with nothing, `...` or `...r`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RestTypeExpr {
    Closed,
    Open,
    Named(Name),
}
