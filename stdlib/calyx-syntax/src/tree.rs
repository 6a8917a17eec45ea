//! A Calyx file as it is written. Each `at` is the offset at which its thing starts.

use std::num::NonZeroU64;

use calyx_utils::Id;

/// A name, a string without its quotes, or a number as it is spelled.
#[derive(Clone, Copy)]
pub struct Word {
    pub id: Id,
    pub at: usize,
}

pub enum Item {
    Import(Word),
    Component(Component),
    /// Primitives whose Verilog is in a file.
    Extern(Word, Vec<Header>),
    /// A primitive and its Verilog.
    Inline(Header, String),
    Metadata(String),
    /// Places in the source of a front end. The table itself is not kept.
    SourceInfo,
}

/// `@name`, `@name(1)` or `"name"=1`. A set such as `@pos{1, 2}` has no value.
pub struct Attribute {
    pub name: Word,
    pub value: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    Dynamic,
    Comb,
    Static(NonZeroU64),
}

impl Timing {
    pub fn latency(self) -> Option<NonZeroU64> {
        match self {
            Timing::Static(latency) => Some(latency),
            Timing::Dynamic | Timing::Comb => None,
        }
    }
}

/// What a component or a primitive shows to its users.
pub struct Header {
    pub timing: Timing,
    pub name: Word,
    pub attributes: Vec<Attribute>,
    pub parameters: Vec<Word>,
    pub inputs: Vec<PortDefinition>,
    pub outputs: Vec<PortDefinition>,
}

pub struct PortDefinition {
    pub attributes: Vec<Attribute>,
    pub name: Word,
    pub width: Width,
}

pub enum Width {
    Bits(u64),
    Parameter(Word),
}

pub struct Component {
    pub header: Header,
    pub cells: Vec<Cell>,
    pub wires: Vec<Wire>,
    pub control: Option<Statement>,
}

pub struct Cell {
    pub at: usize,
    pub attributes: Vec<Attribute>,
    pub is_ref: bool,
    pub name: Word,
    pub prototype: Word,
    pub arguments: Vec<Word>,
}

/// A member of the section `wires`.
pub enum Wire {
    Continuous(Assignment),
    Group(Group),
    Fsm(Fsm),
}

pub struct Group {
    pub at: usize,
    pub timing: Timing,
    pub name: Word,
    pub attributes: Vec<Attribute>,
    pub assignments: Vec<Assignment>,
}

pub struct Fsm {
    pub name: Word,
    pub attributes: Vec<Attribute>,
    pub states: Vec<State>,
}

pub struct State {
    pub at: usize,
    pub number: u64,
    pub assignments: Vec<Assignment>,
    /// In order of priority.
    pub transitions: Vec<Transition>,
}

pub struct Transition {
    pub at: usize,
    /// None for `default`, and for a bare number.
    pub guard: Option<Guard>,
    pub target: u64,
}

pub struct Assignment {
    pub at: usize,
    pub attributes: Vec<Attribute>,
    pub destination: Port,
    pub guard: Option<Guard>,
    pub source: Atom,
}

#[derive(Clone, Copy)]
pub enum Port {
    /// A port of the component itself.
    Own(Word),
    /// `cell.port`
    Cell(Word, Word),
    /// `group[done]`
    Hole(Word, Word),
}

impl Port {
    pub fn at(self) -> usize {
        let (Port::Own(first) | Port::Cell(first, _) | Port::Hole(first, _)) = self;
        first.at
    }
}

#[derive(Clone, Copy)]
pub struct Literal {
    pub width: u64,
    pub value: u64,
}

#[derive(Clone, Copy)]
pub enum Atom {
    Port(Port),
    Literal(usize, Literal),
}

impl Atom {
    pub fn at(self) -> usize {
        match self {
            Atom::Port(port) => port.at(),
            Atom::Literal(at, _) => at,
        }
    }
}

pub enum Guard {
    Or(Box<Guard>, Box<Guard>),
    And(Box<Guard>, Box<Guard>),
    Not(Box<Guard>),
    Compare(Atom, Comparison, Atom),
    Atom(Atom),
    /// `%[start:end]`: these cycles of a static group, without the last.
    Cycles {
        at: usize,
        start: u64,
        end: u64,
    },
}

#[derive(Clone, Copy)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    Greater,
    AtMost,
    AtLeast,
}

pub struct Statement {
    pub at: usize,
    pub attributes: Vec<Attribute>,
    /// Whether `static` stands before the statement.
    pub is_static: bool,
    /// The number in `static<3>`.
    pub latency: Option<NonZeroU64>,
    pub action: Action,
}

impl Statement {
    pub(crate) fn plain(at: usize, attributes: Vec<Attribute>, action: Action) -> Statement {
        Statement { at, attributes, is_static: false, latency: None, action }
    }
}

pub enum Action {
    Empty,
    Enable(Word),
    Invoke(Box<Invoke>),
    /// Braces around no statement or several: a `seq` that is as static as its surroundings.
    Block(Vec<Statement>),
    Seq(Vec<Statement>),
    Par(Vec<Statement>),
    If(Box<Condition>, Box<Statement>, Option<Box<Statement>>),
    While(Box<Condition>, Box<Statement>),
    Repeat(u64, Box<Statement>),
}

pub struct Condition {
    pub port: Port,
    pub with: Option<Word>,
}

pub struct Invoke {
    pub cell: Word,
    /// Each `ref` cell of the invoked component, and the cell that is passed for it.
    pub references: Vec<(Word, Word)>,
    pub inputs: Vec<(Word, Atom)>,
    pub outputs: Vec<(Word, Atom)>,
    pub with: Option<Word>,
}
