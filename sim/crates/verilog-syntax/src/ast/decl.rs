//! Data types, and the declarations that modules, packages and blocks share.

use fud3_source::Span;

use super::{Expr, Ident, Stmt};

#[derive(Clone, Debug)]
pub struct DataType {
    pub kind: TypeKind,
    /// `Some(true)` for `signed`, `Some(false)` for `unsigned`.
    pub signed: Option<bool>,
    /// The packed dimensions, outermost first.
    pub packed: Vec<Dimension>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    /// No type's name, though perhaps a sign and dimensions.
    Implicit,
    Bit,
    /// `logic` and `reg`.
    Logic,
    Byte,
    ShortInt,
    Int,
    LongInt,
    Integer,
    Time,
    /// `real` and `realtime`.
    Real,
    ShortReal,
    String,
    Event,
    Chandle,
    Void,
    /// `name` or `package::name`.
    Named(Option<Ident>, Ident),
    /// A name with `#(…)` in it, or with more than one `::`.
    Path(Box<Expr>),
    Virtual(Box<super::VirtualInterface>),
    /// `port.name`: a type inside an interface, which only a `typedef` may name.
    InInterface(Box<Expr>, Ident),
    Struct(Box<Struct>),
    Enum(Box<Enum>),
    /// `type(expression)`.
    TypeOf(Box<Expr>),
}

/// A `struct` or a `union`.
#[derive(Clone, Debug)]
pub struct Struct {
    pub union: bool,
    pub packed: bool,
    /// A packed union whose members may differ in width.
    pub soft: bool,
    pub tagged: bool,
    pub members: Vec<(DataType, Vec<Declarator>)>,
    /// One for each of those.
    pub randomness: Vec<Option<super::Randomness>>,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub base: Option<DataType>,
    pub members: Vec<EnumMember>,
}

#[derive(Clone, Debug)]
pub struct EnumMember {
    pub name: Ident,
    /// `name[count]` or `name[first:last]`.
    pub range: Option<Dimension>,
    pub value: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Dimension {
    pub kind: DimensionKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum DimensionKind {
    /// `[left:right]`.
    Range(Expr, Expr),
    /// `[size]`, or the key of an associative array if the expression turns out to be a type.
    Size(Expr),
    /// `[]`.
    Dynamic,
    /// `[$]` or `[$:last]`.
    Queue(Option<Expr>),
    /// `[*]`.
    Wildcard,
}

/// One name of a declaration: `name [unpacked] = init`.
#[derive(Clone, Debug)]
pub struct Declarator {
    pub name: Ident,
    pub unpacked: Vec<Dimension>,
    pub init: Option<Expr>,
}

/// What may be declared in any scope.
#[derive(Clone, Debug)]
pub enum Decl {
    Var(VarDecl),
    Param(ParamDecl),
    Typedef(DataType, Declarator),
    Nettype(Box<Nettype>),
    /// `typedef name;`, perhaps with the sort of type that is promised.
    ForwardTypedef(Option<ForwardKind>, Ident),
    Import(Vec<Import>),
    /// A port declared in the body of a module, a function or a task.
    Port(PortDecl),
    Let(Let),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForwardKind {
    Enum,
    Struct,
    Union,
    Class,
}

/// `nettype type name with resolver;`
#[derive(Clone, Debug)]
pub struct Nettype {
    pub ty: DataType,
    pub declarator: Declarator,
    pub resolver: Option<Expr>,
}

/// `let name(formals) = value;`
#[derive(Clone, Debug)]
pub struct Let {
    pub name: Ident,
    /// The type of one that is `untyped`, or has none, is `Implicit`.
    pub formals: Vec<PortDecl>,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct VarDecl {
    pub constant: bool,
    pub lifetime: Option<Lifetime>,
    pub ty: DataType,
    pub names: Vec<Declarator>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    Static,
    Automatic,
}

/// `parameter`, `localparam` or `specparam`.
#[derive(Clone, Debug)]
pub struct ParamDecl {
    /// Also set for a `parameter` in the body of a module whose header has a parameter list.
    pub local: bool,
    pub specparam: bool,
    /// `None` for `parameter type`; each `init` is then a type, or an expression that names one.
    pub ty: Option<DataType>,
    pub names: Vec<Declarator>,
}

/// `package::name`, or `package::*` without a name.
#[derive(Clone, Debug)]
pub struct Import {
    pub package: Ident,
    pub name: Option<Ident>,
}

/// Ports that share a direction and a type. What a port inherits from the one before it is filled in.
#[derive(Clone, Debug)]
pub struct PortDecl {
    pub direction: Direction,
    pub net: Option<NetKind>,
    /// The keyword `var` or `reg` was written.
    pub var: bool,
    /// The keyword `var` itself was written.
    pub explicit_var: bool,
    /// `const ref`.
    pub constant: bool,
    pub ty: DataType,
    pub names: Vec<Declarator>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Input,
    Output,
    Inout,
    Ref,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NetKind {
    /// `wire` and `tri`.
    Wire,
    Uwire,
    /// It only joins ports.
    Interconnect,
    /// `wand` and `triand`.
    Wand,
    /// `wor` and `trior`.
    Wor,
    Tri0,
    Tri1,
    Supply0,
    Supply1,
    /// With the strength of its charge.
    Trireg(u8),
}

/// A function or a task.
#[derive(Clone, Debug)]
pub struct Subroutine {
    pub name: Ident,
    pub lifetime: Option<Lifetime>,
    /// `None` for a task.
    pub returns: Option<DataType>,
    /// The ports of the header. Those of the older style are among `decls`.
    pub ports: Vec<PortDecl>,
    pub decls: Vec<Decl>,
    pub body: Vec<Stmt>,
    /// An imported one has no declarations and no body.
    pub import: Option<DpiImport>,
}

/// What `import "DPI-C"` says of a subroutine.
#[derive(Clone, Copy, Debug)]
pub struct DpiImport {
    pub c_name: Ident,
    pub is_pure: bool,
    pub is_context: bool,
}

/// `export "DPI-C" c_name = function name;`
#[derive(Clone, Copy, Debug)]
pub struct DpiExport {
    pub name: Ident,
    pub c_name: Ident,
    pub is_task: bool,
}
