//! Generic traversal of statements, expressions and places.

use crate::{Argument, Call, Expr, ExprKind, Place, PlaceKind, Stmt, Trigger};

/// Defines a kind of reference to any node, so that the shared and the mutable walk cannot drift apart.
macro_rules! node {
    ($(#[$meta:meta])* $Node:ident $($mut:ident)?) => {
        $(#[$meta])*
        pub enum $Node<'a> {
            Stmt(&'a $($mut)? Stmt),
            Expr(&'a $($mut)? Expr),
            Place(&'a $($mut)? Place),
        }

        impl<'a> $Node<'a> {
            /// Visits the direct children, in the order of their fields. It does not enter called routines.
            pub fn for_each_child(self, f: &mut impl FnMut(Self)) {
                match self {
                    Self::Stmt(stmt) => Self::stmt_children(stmt, f),
                    Self::Expr(expr) => Self::expr_children(expr, f),
                    Self::Place(place) => Self::place_children(place, f),
                }
            }

            fn stmt_children(stmt: &'a $($mut)? Stmt, f: &mut impl FnMut(Self)) {
                match stmt {
                    Stmt::Assign(place, value) | Stmt::Force(place, value, _) => {
                        f(Self::Place(place));
                        f(Self::Expr(value));
                    }
                    Stmt::NonBlocking { place, value, delay } => {
                        f(Self::Place(place));
                        f(Self::Expr(value));
                        if let Some(delay) = delay {
                            f(Self::Expr(delay));
                        }
                    }
                    Stmt::Inertial { place, value, delay } => {
                        f(Self::Place(place));
                        f(Self::Expr(value));
                        f(Self::Expr(delay));
                    }
                    Stmt::Eval(expr) | Stmt::Delay(expr) | Stmt::Wait(expr) => f(Self::Expr(expr)),
                    Stmt::If { arms, otherwise } => {
                        for (condition, body) in arms {
                            f(Self::Expr(condition));
                            Self::body(body, f);
                        }
                        Self::body(otherwise, f);
                    }
                    Stmt::Case { subject, arms, otherwise } => {
                        f(Self::Expr(subject));
                        for (_, body) in arms {
                            Self::body(body, f);
                        }
                        Self::body(otherwise, f);
                    }
                    Stmt::While { condition, body, .. } => {
                        f(Self::Expr(condition));
                        Self::body(body, f);
                    }
                    Stmt::Block(_, body) => Self::body(body, f),
                    Stmt::Call(call) | Stmt::Spawn(call) => Self::arguments(call, f),
                    Stmt::Await(triggers) => {
                        for Trigger { value, guard, .. } in triggers {
                            f(Self::Expr(value));
                            if let Some(guard) = guard {
                                f(Self::Expr(guard));
                            }
                        }
                    }
                    Stmt::Fork(branches, ..) => {
                        for branch in branches {
                            Self::body(branch, f);
                        }
                    }
                    Stmt::Release(place, _) => f(Self::Place(place)),
                    Stmt::Exit(_) | Stmt::Disable(_) | Stmt::WaitFork | Stmt::DisableFork => {}
                }
            }

            fn expr_children(expr: &'a $($mut)? Expr, f: &mut impl FnMut(Self)) {
                match &$($mut)? expr.kind {
                    ExprKind::Const(_) | ExprKind::Var(_) | ExprKind::Local(_) => {}
                    ExprKind::Member(member) => f(Self::Expr(&$($mut)? member.object)),
                    ExprKind::Field(a, _)
                    | ExprKind::Slice(a, _)
                    | ExprKind::Repeat(a)
                    | ExprKind::ZeroExtend(a)
                    | ExprKind::SignExtend(a)
                    | ExprKind::FourState(a)
                    | ExprKind::Plane(_, a)
                    | ExprKind::Unary(_, a) => f(Self::Expr(a)),
                    ExprKind::Element(a, b)
                    | ExprKind::Select(a, b)
                    | ExprKind::Binary(_, a, b)
                    | ExprKind::Identical(a, b)
                    | ExprKind::Resolve(_, a, b) => {
                        f(Self::Expr(a));
                        f(Self::Expr(b));
                    }
                    ExprKind::Concat(parts) | ExprKind::Items(parts) => {
                        for part in parts {
                            f(Self::Expr(part));
                        }
                    }
                    ExprKind::Choose(arms, otherwise) => {
                        for (condition, value) in arms {
                            f(Self::Expr(condition));
                            f(Self::Expr(value));
                        }
                        f(Self::Expr(otherwise));
                    }
                    ExprKind::Call(call) => Self::arguments(call, f),
                    ExprKind::Builtin(call) => Self::arguments(call, f),
                    ExprKind::After(body, value) => {
                        Self::body(body, f);
                        f(Self::Expr(value));
                    }
                }
            }

            fn place_children(place: &'a $($mut)? Place, f: &mut impl FnMut(Self)) {
                match &$($mut)? place.kind {
                    PlaceKind::Var(_) | PlaceKind::Local(_) => {}
                    PlaceKind::Member(member) => f(Self::Expr(&$($mut)? member.object)),
                    PlaceKind::Choose(arms, otherwise) => {
                        for (condition, place) in arms {
                            f(Self::Expr(condition));
                            f(Self::Place(place));
                        }
                        f(Self::Place(otherwise));
                    }
                    PlaceKind::Field(base, _) | PlaceKind::Slice(base, _) => f(Self::Place(base)),
                    PlaceKind::Element(base, index) | PlaceKind::Select(base, index) => {
                        f(Self::Place(base));
                        f(Self::Expr(index));
                    }
                    PlaceKind::Concat(parts) => {
                        for part in parts {
                            f(Self::Place(part));
                        }
                    }
                }
            }

            fn body(body: &'a $($mut)? [Stmt], f: &mut impl FnMut(Self)) {
                for stmt in body {
                    f(Self::Stmt(stmt));
                }
            }

            fn arguments<Callee>(call: &'a $($mut)? Call<Callee>, f: &mut impl FnMut(Self)) {
                for argument in &$($mut)? call.arguments {
                    f(match argument {
                        Argument::In(value) => Self::Expr(value),
                        Argument::Out(place) | Argument::InOut(place) | Argument::Ref(place) => Self::Place(place),
                    });
                }
            }
        }
    };
}

node! {
    /// Any part of a body.
    #[derive(Clone, Copy)]
    Node
}

node! {
    /// Any part of a body, to be changed.
    NodeMut mut
}

impl<'a> Node<'a> {
    /// Visits this node and all below it, parents first.
    pub fn walk(self, f: &mut impl FnMut(Self)) {
        f(self);
        self.for_each_child(&mut |child| child.walk(f));
    }

    /// Whether this node or any below it passes the test.
    pub fn any(self, test: &mut impl FnMut(Self) -> bool) -> bool {
        let mut found = test(self);
        if !found {
            self.for_each_child(&mut |child| found = found || child.any(test));
        }
        found
    }
}

impl NodeMut<'_> {
    /// Visits this node and all below it, children first.
    pub fn rewrite(mut self, f: &mut impl FnMut(NodeMut<'_>)) {
        let again = match &mut self {
            Self::Stmt(stmt) => NodeMut::Stmt(stmt),
            Self::Expr(expr) => NodeMut::Expr(expr),
            Self::Place(place) => NodeMut::Place(place),
        };
        again.for_each_child(&mut |child| child.rewrite(f));
        f(self);
    }
}

/// Visits every node of a body, parents first.
pub fn walk<'a>(body: &'a [Stmt], f: &mut impl FnMut(Node<'a>)) {
    for stmt in body {
        Node::Stmt(stmt).walk(f);
    }
}
