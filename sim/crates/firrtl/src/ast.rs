//! A circuit as it is written. What has no bearing on a simulation, such as a class, is left out.

use fud3_sim_ir::Bits;
use fud3_sim_link::Literal;
use fud3_sim_link::structural::json::Json;
use fud3_source::Span;

use crate::types::{Kind, Ty};

pub(crate) struct Circuit<'a> {
    pub name: Name<'a>,
    pub text: &'a str,
    /// The major version of the specification, or 0 if none is stated.
    pub version: u64,
    /// Calyx leaves the ports that it does not use unconnected, and declares some clocks as `UInt<1>`.
    pub is_from_calyx: bool,
    pub annotations: Option<Json<'a>>,
    pub modules: Vec<Module<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub(crate) struct Module<'a> {
    pub name: Name<'a>,
    pub ports: Vec<Port<'a>>,
    pub body: Body<'a>,
}

pub(crate) struct Port<'a> {
    pub name: Name<'a>,
    pub is_input: bool,
    pub ty: Ty<'a>,
}

pub(crate) enum Body<'a> {
    Statements(Vec<Stmt<'a>>),
    External(Reference<'a>),
    /// An `intmodule`, whose inputs are the operands and whose outputs are the result.
    Intrinsic(Reference<'a>),
}

/// Names what is defined elsewhere: a Verilog module or an intrinsic.
pub(crate) struct Reference<'a> {
    pub name: Name<'a>,
    pub parameters: Vec<Parameter<'a>>,
}

pub(crate) struct Parameter<'a> {
    pub name: &'a str,
    pub value: Literal,
    /// The value as it is written, without its quotes.
    pub written: &'a str,
}

pub(crate) struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    /// Its first token.
    pub span: Span,
}

pub(crate) enum StmtKind<'a> {
    Wire(Name<'a>, Ty<'a>),
    Node(Name<'a>, Expr<'a>),
    /// The reset is a signal and a value.
    Register {
        name: Name<'a>,
        ty: Ty<'a>,
        clock: Expr<'a>,
        reset: Option<Box<(Expr<'a>, Expr<'a>)>>,
    },
    Instance {
        name: Name<'a>,
        module: Name<'a>,
    },
    Memory(Memory<'a>),
    /// An `mport`.
    MemoryPort {
        name: Name<'a>,
        memory: Name<'a>,
        address: Expr<'a>,
        clock: Expr<'a>,
        may_write: bool,
    },
    /// A partial connect, `<-`, joins the fields and elements that both sides have.
    Connect {
        sink: Expr<'a>,
        source: Expr<'a>,
        is_partial: bool,
    },
    Invalidate(Expr<'a>),
    Define(Expr<'a>, Expr<'a>),
    When(Expr<'a>, Vec<Stmt<'a>>, Vec<Stmt<'a>>),
    Match(Expr<'a>, Vec<Arm<'a>>),
    /// A layer block. All layers are enabled.
    Block(Vec<Stmt<'a>>),
    /// `printf`, `stop`, `force` and their like.
    Command(Name<'a>, Vec<Expr<'a>>),
    Intrinsic(Intrinsic<'a>),
    Skip,
}

pub(crate) struct Memory<'a> {
    pub name: Name<'a>,
    pub ty: Ty<'a>,
    pub depth: u64,
    pub read_latency: u64,
    pub write_latency: u64,
    /// Whether a read gives what was stored when it began.
    pub reads_old: bool,
    /// `None` for a `cmem` or an `smem`, whose ports are statements.
    pub ports: Option<Vec<(Name<'a>, Access)>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
    ReadWrite,
}

pub(crate) struct Arm<'a> {
    pub variant: Name<'a>,
    pub binder: Option<Name<'a>>,
    pub body: Vec<Stmt<'a>>,
}

pub(crate) struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
}

pub(crate) enum ExprKind<'a> {
    Name(&'a str),
    Field(Box<Expr<'a>>, Name<'a>),
    Element(Box<Expr<'a>>, Box<Expr<'a>>),
    /// The value is in as few bits as hold it, but one at least.
    Literal {
        kind: Kind,
        width: u32,
        value: Bits,
    },
    Variant(Ty<'a>, Name<'a>, Option<Box<Expr<'a>>>),
    /// A primitive operation, `mux`, `probe` and their like.
    Call(Name<'a>, Vec<Expr<'a>>),
    Intrinsic(Box<Intrinsic<'a>>),
    /// A parameter of a call, or a static index.
    Number(i64),
    /// What is between the quotes, with its escapes.
    Text(&'a str),
}

pub(crate) struct Intrinsic<'a> {
    pub callee: Reference<'a>,
    pub result: Option<Ty<'a>>,
    pub operands: Vec<Expr<'a>>,
}
