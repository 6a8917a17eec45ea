//! One declaration as it is written, for lowering and for the formatter.
//!
//! Names and operators are spans of the source. Nodes live in an arena, so that building and
//! dropping a tree of any depth takes no stack.

use std::ops::Index;

use crate::Span;

#[derive(Clone, Copy, Debug)]
pub struct NodeId(u32);

#[derive(Default)]
pub struct Tree {
    nodes: Vec<(Node, Span)>,
}

impl Tree {
    pub fn add(&mut self, start: u32, node: Node, end: u32) -> NodeId {
        self.nodes.push((node, Span::new(start, end)));
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub fn span(&self, id: NodeId) -> Span {
        self.nodes[id.0 as usize].1
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
    }
}

impl Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize].0
    }
}

/// A declaration. Its parts are expressions wherever they look like one, and lowering checks
/// their shape, where it can say more than a parser could.
pub enum Root {
    Import { path: NodeId, alias: Option<(Span, Span)> },
    ImportPackage { package: (Span, Span), alias: Option<(Span, Span)> },
    Let(Binding),
    Target { name: Span, value: NodeId },
    Test { name: Span, value: NodeId },
    State { name: Span, body: NodeId },
    StateAlias { name: Span, value: NodeId },
    Op { name: Span, inputs: Ports, outputs: Ports, body: NodeId },
    OpAlias { name: Span, value: NodeId },
    Option { name: Vec<Span>, ty: NodeId, default: Option<NodeId> },
    Tool { name: Span, body: NodeId },
    Package { name: Span, body: NodeId },
    Environment { name: Span, body: NodeId },
    Expression(NodeId),
    Type(NodeId),
}

pub struct Ports {
    pub ports: Vec<Port>,
    pub span: Span,
}

/// A port, or a parameter if its `state` is a basic type.
pub struct Port {
    pub name: Span,
    pub state: Vec<Span>,
    pub tags: Option<NodeId>,
    pub is_list: bool,
    pub default: Option<NodeId>,
    pub span: Span,
}

pub enum Node {
    Name,
    Number,
    /// A string, path or command: its pieces with their delimiters, and an expression after
    /// each but the last.
    Text {
        pieces: Vec<(Span, NodeId)>,
        last: Span,
    },
    Parens(NodeId),
    List(Vec<NodeId>),
    /// Keys and their values.
    Map(Vec<(NodeId, NodeId)>),
    Record {
        recursive: bool,
        bindings: Vec<Binding>,
    },
    Select {
        record: NodeId,
        path: Vec<Span>,
        fallback: Option<NodeId>,
    },
    Has {
        record: NodeId,
        path: Vec<Span>,
    },
    Apply {
        function: NodeId,
        arguments: Vec<NodeId>,
    },
    Unary {
        operator: Span,
        operand: NodeId,
    },
    /// Operands and operators in a row. Precedence is left to lowering.
    Chain {
        first: NodeId,
        rest: Vec<(Span, NodeId)>,
    },
    /// `name: body`, `{ … }: body`, or both with `@`.
    Function {
        name: Option<Span>,
        pattern: Option<Box<Pattern>>,
        body: NodeId,
    },
    Let {
        bindings: Vec<Binding>,
        keyword_in: Span,
        body: NodeId,
    },
    If {
        condition: NodeId,
        then: NodeId,
        otherwise: NodeId,
    },
    Assert {
        condition: NodeId,
        body: NodeId,
    },
    Skipped,
    Type(TypeNode),
}

pub enum TypeNode {
    Named(Vec<Span>),
    Parens(NodeId),
    List(NodeId),
    Map { key: NodeId, value: NodeId },
    Function(NodeId, NodeId),
    Record { fields: Vec<FieldType>, rest: Option<Rest> },
    Constrained { constraints: Vec<(Span, Span)>, ty: NodeId },
}

pub struct FieldType {
    pub name: Span,
    pub optional: bool,
    pub ty: NodeId,
}

/// `...` or `...name`
pub struct Rest {
    pub name: Option<Span>,
    pub span: Span,
}

pub struct Pattern {
    pub fields: Vec<(Span, Option<NodeId>)>,
    pub ellipsis: Option<Span>,
    pub span: Span,
}

pub struct Binding {
    pub kind: BindingKind,
    pub span: Span,
}

pub enum BindingKind {
    Value { path: Vec<Span>, annotation: Option<NodeId>, value: NodeId },
    Inherit { from: Option<NodeId>, names: Vec<Span> },
}

/// `items` with `last` after them.
pub fn push<T>(mut items: Vec<T>, last: T) -> Vec<T> {
    items.push(last);
    items
}
