//! Lowers `if`, and `case` of every kind.

use fud3_sim_ir::{self as ir, BinaryOp, Bits, Pattern, Stmt, UnaryOp};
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
    let mut tests: Vec<_> = branch.arms.iter().map(|(condition, _)| expr::logical_value(f, condition)).collect();
    if let Some(qualifier) = checked(f, branch.qualifier) {
        tests = assertion::check_branches(f, qualifier, tests, None, branch.otherwise.is_some(), span, out);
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
        let test = test.two_state();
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
    let mut selector = None;
    let mut tests = match Size::of_case(case) {
        Some(size) => {
            let mut sized = |labels: &[Label]| -> Vec<_> {
                labels.iter().flat_map(Label::exprs).map(|label| Operand::Typed(label).sized(f, size)).collect()
            };
            let labels: Vec<_> = case.items.iter().map(|(labels, _)| sized(labels)).collect();
            let subject = subject.sized(f, size);
            let patterns = labels.iter().map(|labels| labels.iter().map(|label| pattern(label, matching)).collect());
            // A table takes the first arm that matches, and cannot tell whether another does.
            let must_be_unique = matches!(checked(f, case.qualifier), Some(Qualifier::Unique | Qualifier::Unique0));
            if let Some(patterns) = patterns.collect::<Option<Vec<_>>>()
                && !build::is_constant(&subject)
                && !(must_be_unique && may_overlap(&patterns))
            {
                return table(f, case, subject, patterns, span, out);
            }
            let subject = selector.insert(f.shared(subject, out));
            let mut test = |label| compare::matches(f, subject.clone(), label, matching);
            labels.into_iter().map(|labels| compare::any_of(labels.into_iter().map(&mut test).collect())).collect()
        }
        None => case.items.iter().map(|(set, _)| compare::is_among(f, &subject, set, matching)).collect(),
    };
    if let Some(qualifier) = checked(f, case.qualifier) {
        tests = assertion::check_branches(f, qualifier, tests, selector, case.default.is_some(), span, out);
    }
    // With X or Z in constants, the checker's four states may rule out an arm that two states would take.
    let arms = tests.into_iter().zip(case.items.iter().map(|(_, arm)| arm));
    first_holding(f, arms.filter(|(_, arm)| !matches!(arm.kind, StmtKind::RuledOut(_))), case.default.as_ref(), out);
}

/// `None` unless the label is a constant whose every X and Z is a wildcard.
fn pattern(label: &ir::Expr, matching: Matching) -> Option<Pattern> {
    let ir::ExprKind::Const(label) = &label.kind else { return None };
    let label = label.to_logic()?;
    let wild = matching.wildcards(&Bits::zero(label.width()).into(), &label);
    let value = label.without(&wild).known()?.clone();
    Some(Pattern { value, care: UnaryOp::Not.apply(&wild), wildcards: compare::wildcards(matching) })
}

/// Whether one value could match two arms.
fn may_overlap(arms: &[Vec<Pattern>]) -> bool {
    let cares = arms.iter().flatten().map(|pattern| pattern.care.clone());
    let Some(common) = cares.reduce(|all, care| BinaryOp::And.apply(&all, &care)) else { return false };
    // Labels that differ in a bit which all of them test need no comparing.
    let mut groups: FxHashMap<Bits, Vec<(usize, &Bits, &Bits)>> = FxHashMap::default();
    for (arm, labels) in arms.iter().enumerate() {
        for Pattern { value, care, .. } in labels {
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

fn table(f: &mut Frame, case: &Case, subject: ir::Expr, patterns: Vec<Vec<Pattern>>, span: Span, out: &mut Vec<Stmt>) {
    // An unsized label has made the subject 32 bits wide, which it need not be.
    let mut subject = match subject.kind {
        ir::ExprKind::ZeroExtend(narrow) => *narrow,
        _ => subject,
    };
    let width = subject.width();
    let narrowed = |Pattern { value, care, wildcards }| {
        let wildcards = if subject.ty.is_logic() { wildcards } else { None };
        (value.significant_bits() <= width).then(|| Pattern {
            value: value.slice(0, width),
            care: care.slice(0, width),
            wildcards,
        })
    };
    let mut arms = Vec::with_capacity(patterns.len());
    for (patterns, (_, arm)) in patterns.into_iter().zip(&case.items) {
        let patterns: Vec<_> = patterns.into_iter().filter_map(narrowed).collect();
        if !patterns.is_empty() {
            arms.push((patterns, super::body(f, arm)));
        }
    }
    let otherwise = match checked(f, case.qualifier) {
        Some(qualifier) if case.default.is_none() => {
            if !subject.only_reads() {
                subject = f.shared(subject, out);
            }
            assertion::no_match(f, qualifier, &subject, span)
        }
        _ => super::body(f, &case.default),
    };
    out.push(Stmt::Case { subject, arms, otherwise });
}
