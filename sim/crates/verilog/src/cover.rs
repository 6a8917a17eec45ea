//! Adds what counts coverage to the typed bodies. It works before lowering, so that code which nothing reaches is a
//! point that is missed, and not one that is missing.

mod lines;
mod machines;
mod toggles;

use std::ops::Range;
use std::rc::Rc;

use fud3_source::{Sources, Span};

pub(crate) use self::lines::abridged;
use crate::typed::{
    Body, BodyKind, Design, Expr, ExprKind, Node, ProcessKind, ScopeId, Stmt, StmtKind, Subroutine, Type,
};

/// The kinds of coverage that are counted, in Verilator's groups.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Covered {
    /// Lines and branches.
    pub lines: bool,
    pub toggles: bool,
    /// The states and the transitions of state machines.
    pub machines: bool,
    /// Assertions and `cover` statements. Cover groups always count.
    pub user: bool,
}

/// The text between the comments `verilator coverage_off` and `verilator coverage_on`, by file.
struct Exclusions<'s> {
    sources: &'s Sources,
    ranges: Vec<Vec<Range<usize>>>,
}

pub fn instrument(design: &mut Design, sources: &Sources, covered: Covered) {
    if covered == Covered::default() {
        return;
    }
    let exclusions = Exclusions::of(sources);
    for body in design.bodies.iter_mut().filter(|body| !matches!(body.kind, BodyKind::BlackBox(_))) {
        let mut watches = Vec::new();
        if covered.toggles {
            watches.extend(toggles::of(body));
        }
        if covered.machines {
            watches.extend(machines::of(body, sources));
        }
        watches.retain(|watch| !exclusions.has(watch.span));
        body.coverage.watches = watches;
        count_statements(body, &exclusions, covered);
    }
}

fn count_statements(body: &mut Body, exclusions: &Exclusions, covered: Covered) {
    let blocks = &mut body.coverage.blocks;
    for (scope, processes) in (0..).map(ScopeId).zip(body.scopes.iter_mut().map(|scope| &mut scope.processes)) {
        for process in processes {
            if let ProcessKind::Procedure(kind, stmt) = &mut process.kind {
                lines::Counter::new(blocks, exclusions, covered, scope).procedure(*kind, stmt);
            }
        }
    }
    for subroutine in body.subroutines.iter_mut().filter_map(Rc::get_mut).filter(|it| is_counted(it)) {
        let scope = body.scopes[subroutine.scope.index()].parent.unwrap_or(ScopeId::ROOT);
        if body.scopes[scope.index()].kind != crate::typed::ScopeKind::Block {
            lines::Counter::new(blocks, exclusions, covered, scope).arm(&mut subroutine.body, None);
        }
    }
}

/// Each process gets its own copy of a subroutine that counts, and a block that `disable` names cannot be copied.
/// Classes are a bench's, and not the design's.
pub(crate) fn is_counted(subroutine: &Subroutine) -> bool {
    let disables = &mut |node| matches!(node, Node::Stmt(Stmt { kind: StmtKind::Disable(_), .. }));
    !subroutine.has_this && subroutine.import.is_none() && !Node::Stmt(&subroutine.body).any(disables)
}

/// The bits of a vector that are 1, and not X or Z.
fn known_ones(value: Expr) -> Expr {
    let span = value.span;
    Expr::new(Type::vector(value.ty.width(), false).with_two_states(true), ExprKind::Cast(value.into()), span)
}

impl<'s> Exclusions<'s> {
    fn of(sources: &'s Sources) -> Self {
        let ranges = |text: &str| {
            let end =
                |start: usize| text[start..].find("verilator coverage_on").map_or(text.len(), |length| start + length);
            text.match_indices("verilator coverage_off").map(|(start, _)| start..end(start)).collect()
        };
        Self { sources, ranges: sources.files.iter().map(|file| ranges(&file.text)).collect() }
    }

    fn has(&self, span: Span) -> bool {
        let Span { file, start, .. } = self.sources.origin(span);
        self.ranges.get(file as usize).into_iter().flatten().any(|range| range.contains(&(start as usize)))
    }
}
