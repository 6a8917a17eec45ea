//! Modules, packages and what they hold.

use fud3_source::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::{
    Arg, DataType, Decl, Declarator, Dimension, Direction, Expr, Ident, Import, Lifetime, NetKind, ParamDecl, PortDecl,
    Stmt, Subroutine,
};
use crate::Symbol;

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub span: Span,
}

/// The items of a `generate … endgenerate` region are spliced into the list around it.
#[derive(Clone, Debug)]
pub enum ItemKind {
    /// A module, an interface, a program or a package.
    Module(Box<Module>),
    Decl(Box<Decl>),
    Net(Box<NetDecl>),
    Genvar(Vec<Ident>),
    Subroutine(Box<Subroutine>),
    Class(Box<super::Class>),
    OutOfBlock(Box<super::OutOfBlock>),
    /// `export package::name`; empty for `export *::*`.
    Export(Vec<Import>),
    DpiExport(super::DpiExport),
    Assign(Box<ContinuousAssign>),
    /// A deferred assertion among the items is an `always_comb` around it.
    Process(ProcessKind, Box<Stmt>),
    Instances(Box<Instances>),
    Gates(Box<Gates>),
    Path(Box<super::ModulePath>),
    TimingCheck(Box<super::TimingCheck>),
    /// `alias a = b = c;`.
    Alias(Vec<Expr>),
    /// Each parameter's hierarchical name, and its value.
    Defparam(Vec<(Expr, Expr)>),
    Modport(Vec<Modport>),
    GenerateIf(Box<GenerateIf>),
    GenerateCase(Box<GenerateCase>),
    GenerateFor(Box<GenerateFor>),
    /// A `begin … end` that no generate construct owns.
    GenerateBlock(Box<GenerateBlock>),
    /// `$error(…);` and its family among the items: an [`ExprKind::SystemCall`](super::ExprKind).
    ElaborationTask(Box<Expr>),
    /// The value of an attribute of the next item, unless it is a literal.
    Attribute(Box<Expr>),
    Verification(Box<super::VerificationItem>),
    /// `bind target instances;`.
    Bind(Box<Expr>, Box<Instances>),
}

#[derive(Clone, Debug)]
pub struct Module {
    pub kind: ModuleKind,
    pub name: Ident,
    pub lifetime: Option<Lifetime>,
    /// From `timeunit` and `timeprecision`, or else the `` `timescale`` in force.
    pub timescale: Option<Timescale>,
    /// The `` `default_nettype`` in force; `None` for `none`.
    pub default_net: Option<NetKind>,
    /// The value of an unconnected input, under `` `unconnected_drive``.
    pub unconnected_drive: Option<bool>,
    /// It came from a library (`-y`, `-v`), and so is never a top by default.
    pub library: bool,
    pub imports: Vec<Import>,
    pub params: Vec<ParamDecl>,
    pub ports: Ports,
    pub items: Vec<Item>,
    /// Every name in the text of a package. It imports with `*`, and so can export, only what it mentions.
    pub mentioned: FxHashSet<Symbol>,
    /// The names in its `specify` blocks, and in the assertions that a flag has dropped.
    pub skipped: FxHashSet<Symbol>,
    /// Why the module cannot be elaborated: its first syntax error, or a feature that is not supported, which is an
    /// error only if the module is used. Ports, parameters and items may then be missing.
    pub refusal: Option<Box<Diagnostic>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleKind {
    Module,
    Interface,
    Program,
    Package,
}

/// Powers of ten of a second: `1ns/10ps` is -9 and -11.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timescale {
    pub unit: i8,
    pub precision: i8,
}

#[derive(Clone, Debug)]
pub enum Ports {
    /// Declared in the header. A module without ports has an empty list of these.
    Ansi(Vec<AnsiPort>),
    /// Listed in the header, and declared among the items.
    Listed(Vec<ListedPort>),
}

#[derive(Clone, Debug)]
pub enum AnsiPort {
    /// `name port`, with no direction of its own, lands here with a `Named` type and the
    /// inherited direction; it is an interface port if the name turns out to be an interface's.
    Data(PortDecl),
    /// `bus.modport port`, `interface port` or `interface.modport port`.
    Interface { interface: Option<Ident>, modport: Option<Ident>, names: Vec<Declarator> },
}

/// `a`, `a[3:0]`, `{a, b}`, `.name(a)`, or nothing at all.
#[derive(Clone, Debug)]
pub struct ListedPort {
    /// The name seen from outside: the explicit one, or that of a plain identifier.
    pub name: Option<Ident>,
    pub expr: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct NetDecl {
    pub kind: NetKind,
    pub strengths: Strengths,
    pub ty: DataType,
    /// No delay, one, or those for rising, falling and turning off.
    pub delays: Vec<Expr>,
    pub names: Vec<Declarator>,
}

#[derive(Clone, Debug)]
pub struct ContinuousAssign {
    pub strengths: Strengths,
    pub delays: Vec<Expr>,
    /// Each target and its value.
    pub assigns: Vec<(Expr, Expr)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProcessKind {
    Initial,
    Final,
    Always,
    AlwaysComb,
    AlwaysFf,
    AlwaysLatch,
}

#[derive(Clone, Debug)]
pub struct Instances {
    pub module: Ident,
    pub params: Vec<Arg>,
    pub instances: Vec<Instance>,
}

#[derive(Clone, Debug)]
pub struct Instance {
    pub name: Ident,
    pub dimensions: Vec<Dimension>,
    /// All named or all positional. `.name` has been spelled out as `.name(name)`.
    pub connections: Vec<Arg>,
    /// Where `.*` is written.
    pub wildcard: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Gates {
    pub kind: GateKind,
    pub strengths: Strengths,
    pub delays: Vec<Expr>,
    pub gates: Vec<Gate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GateKind {
    And,
    Nand,
    Or,
    Nor,
    Xor,
    Xnor,
    Buf,
    Not,
    /// `bufif` and `notif`, which drive while their control is at the `active` level.
    Enabled {
        inverts: bool,
        active: bool,
    },
    Mos {
        active: bool,
        resists: bool,
    },
    Cmos {
        resists: bool,
    },
    /// Without an `active` level, it always conducts.
    Tran {
        active: Option<bool>,
        resists: bool,
    },
    /// To 1 or to 0.
    Pull(bool),
}

/// How strongly a 0 and a 1 are driven, from 0 for high impedance to 7 for a supply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strengths {
    pub zero: u8,
    pub one: u8,
}

impl Strengths {
    pub const SUPPLY: u8 = 7;
    pub const STRONG: u8 = 6;
    pub const PULL: u8 = 5;
    pub const LARGE: u8 = 4;
    pub const WEAK: u8 = 3;
    pub const MEDIUM: u8 = 2;
    pub const SMALL: u8 = 1;
    pub const USUAL: Self = Self { zero: Self::STRONG, one: Self::STRONG };
}

#[derive(Clone, Debug)]
pub struct Gate {
    pub name: Option<Ident>,
    pub dimensions: Vec<Dimension>,
    /// As many as its kind takes.
    pub terminals: Vec<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Modport {
    pub name: Ident,
    pub ports: Vec<ModportPort>,
}

#[derive(Clone, Debug)]
pub struct ModportPort {
    /// `None` for an imported function or task, and for a clocking block.
    pub direction: Option<Direction>,
    pub name: Ident,
    /// The expression of `.name(expression)`.
    pub expr: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct GenerateBlock {
    pub name: Option<Ident>,
    /// One item without `begin`. A conditional there (`else if`) opens no scope of its own.
    pub bare: bool,
    pub items: Vec<Item>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct GenerateIf {
    pub condition: Expr,
    pub then: GenerateBlock,
    pub otherwise: Option<GenerateBlock>,
}

#[derive(Clone, Debug)]
pub struct GenerateCase {
    pub subject: Expr,
    pub items: Vec<(Vec<Expr>, GenerateBlock)>,
    pub default: Option<GenerateBlock>,
}

#[derive(Clone, Debug)]
pub struct GenerateFor {
    pub genvar: Ident,
    /// The header says `genvar`.
    pub declares: bool,
    pub init: Expr,
    pub condition: Expr,
    /// The genvar's next value: `i++` and `i += 1` are both spelled out as `i + 1`.
    pub next: Expr,
    pub body: GenerateBlock,
}
