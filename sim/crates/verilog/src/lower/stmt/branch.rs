//! Lowers `if`, and `case` of every kind.

use fud3_sim_ir::{self as ir, BinaryOp, Bits, Pattern, Stmt};
use fud3_source::Span;
use rustc_hash::FxHashMap;

use crate::lower::expr::compare::{self, Operand};
use crate::lower::frame::Frame;
use crate::lower::{assertion, build, expr};
use crate::operator::{Matching, Size};
use crate::typed::{self, Case, If, Label, Qualifier, StmtKind};

/// The qualifier, if what it promises is to be checked.
fn checked(f: &Frame, qualifier: Option<Qualifier>) -> Option<Qualifier> {
    if f.lw.options.checks_qualifiers { qualifier } else { None }
}

pub(super) fn if_else(f: &mut Frame, branch: &If, span: Span, out: &mut Vec<Stmt>) {
    let mut tests: Vec<_> = branch.arms.iter().map(|(condition, _)| expr::condition(f, condition)).collect();
    if let Some(qualifier) = checked(f, branch.qualifier) {
        tests = assertion::check_branches(f, qualifier, tests, branch.otherwise.is_some(), span, out);
    }
    first_holding(f, tests.into_iter().zip(branch.arms.iter().map(|(_, arm)| arm)), branch.otherwise.as_ref(), out);
}

/// Runs the first arm whose test holds.
fn first_holding<'s>(
    f: &mut Frame,
    arms: impl Iterator<Item = (ir::Expr, &'s typed::Stmt)>,
    mut otherwise: Option<&'s typed::Stmt>,
    out: &mut Vec<Stmt>,
) {
    let mut open = Vec::new();
    for (test, arm) in arms {
        match build::truth(&test) {
            Some(true) => {
                otherwise = Some(arm);
                break;
            }
            Some(false) => {}
            None => open.push((test, super::body(f, arm))),
        }
    }
    build::branch(open, super::body(f, otherwise), out);
}

pub(super) fn case(f: &mut Frame, case: &Case, span: Span, out: &mut Vec<Stmt>) {
    let matching = Matching::of(case.kind);
    let subject = Operand::repeatable(f, &case.subject, out);
    let mut tests = match Size::of_case(case) {
        Some(size) => {
            let labels = case.items.iter().map(|(labels, _)| sized_labels(f, &subject, labels, size, matching));
            let labels: Vec<_> = labels.collect();
            let subject = subject.sized(f, size);
            let is_table = !build::is_constant(&subject) && labels.iter().flatten().all(|it| build::is_constant(&it.0));
            // A table takes the first arm that matches, and cannot tell whether another does.
            let must_be_unique = matches!(checked(f, case.qualifier), Some(Qualifier::Unique | Qualifier::Unique0));
            if is_table && !(must_be_unique && may_overlap(&labels)) {
                return out.push(table(f, case, subject, labels, span));
            }
            let subject = f.shared(subject, out);
            let test = |(label, care)| compare::matches(subject.clone(), label, care);
            labels.into_iter().map(|labels| compare::any_of(labels.into_iter().map(test).collect())).collect()
        }
        None => case.items.iter().map(|(set, _)| compare::is_among(f, &subject, set, matching)).collect(),
    };
    if let Some(qualifier) = checked(f, case.qualifier) {
        tests = assertion::check_branches(f, qualifier, tests, case.default.is_some(), span, out);
    }
    // With X or Z in constants, the checker's four states may rule out an arm that two states would take.
    let arms = tests.into_iter().zip(case.items.iter().map(|(_, arm)| arm));
    first_holding(f, arms.filter(|(_, arm)| !matches!(arm.kind, StmtKind::RuledOut(_))), case.default.as_ref(), out);
}

/// The labels that can match, each with the bits of it that must.
fn sized_labels(
    f: &mut Frame,
    subject: &Operand,
    labels: &[Label],
    size: Size,
    matching: Matching,
) -> Vec<(ir::Expr, Bits)> {
    let labels = labels.iter().flat_map(Label::exprs).map(Operand::Typed);
    labels
        .filter_map(|label| compare::care(subject, &label, size, matching).map(|care| (label.sized(f, size), care)))
        .collect()
}

/// Whether one value could match two arms.
fn may_overlap(arms: &[Vec<(ir::Expr, Bits)>]) -> bool {
    let cares = arms.iter().flatten().map(|(_, care)| care.clone());
    let Some(common) = cares.reduce(|all, care| BinaryOp::And.apply(&all, &care)) else { return false };
    // Labels that differ in a bit which all of them test need no comparing.
    let mut groups: FxHashMap<Bits, Vec<(usize, &Bits, &Bits)>> = FxHashMap::default();
    for (arm, labels) in arms.iter().enumerate() {
        for (label, care) in labels {
            let Some(value) = label.as_bits() else { return true };
            let group = groups.entry(BinaryOp::And.apply(value, &common)).or_default();
            for &(other_arm, other_value, other_care) in group.iter() {
                let tested = BinaryOp::And.apply(care, other_care);
                if other_arm != arm && BinaryOp::And.apply(value, &tested) == BinaryOp::And.apply(other_value, &tested)
                {
                    return true;
                }
            }
            group.push((arm, value, care));
        }
    }
    false
}

fn table(f: &mut Frame, case: &Case, subject: ir::Expr, labels: Vec<Vec<(ir::Expr, Bits)>>, span: Span) -> Stmt {
    // An unsized label has made the subject 32 bits wide, which it need not be.
    let subject = match subject.kind {
        ir::ExprKind::ZeroExtend(narrow) => *narrow,
        _ => subject,
    };
    let width = subject.width();
    let pattern = |(label, care): (ir::Expr, Bits)| {
        let value = BinaryOp::And.apply(label.as_bits()?, &care);
        (value.significant_bits() <= width)
            .then(|| Pattern { value: value.slice(0, width), care: care.slice(0, width) })
    };
    let mut arms = Vec::with_capacity(labels.len());
    for (labels, (_, arm)) in labels.into_iter().zip(&case.items) {
        let patterns: Vec<_> = labels.into_iter().filter_map(pattern).collect();
        if !patterns.is_empty() {
            arms.push((patterns, super::body(f, arm)));
        }
    }
    let otherwise = match checked(f, case.qualifier) {
        Some(qualifier) if case.default.is_none() => assertion::no_match(f, qualifier, span),
        _ => super::body(f, &case.default),
    };
    Stmt::Case { subject, arms, otherwise }
}
