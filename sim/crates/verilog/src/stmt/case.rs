//! `case`, `casez`, `casex` and `case … inside`.

use fud3_sim_ir::{self as ir, BinaryOp, Bits, Pattern, Stmt};
use fud3_sim_verilog_syntax::ast::{self, CaseKind, ValueRange};
use fud3_source::Span;

use crate::build;
use crate::elaborator::Elaborator;
use crate::error::Result;
use crate::expr::{Context, Operand, Wildcards};
use crate::types::Type;

/// A sized label, with the bits of it that must match.
type Label = (ir::Expr, Bits);

impl<'a> Elaborator<'a> {
    pub(super) fn case(&mut self, case: &'a ast::Case, span: Span, out: &mut Vec<Stmt>) -> Result<()> {
        if matches!(case.subject.kind, ast::ExprKind::Type(_)) {
            let conditions = case
                .items
                .iter()
                .map(|(labels, _)| self.is_type_among(&case.subject, labels))
                .collect::<Result<_>>()?;
            return self.case_as_if(case, conditions, span, out);
        }
        let subject = self.repeatable(&case.subject, out)?;
        let wildcards = match case.kind {
            CaseKind::Exact => Wildcards::None,
            CaseKind::Z => Wildcards::Z,
            CaseKind::X => Wildcards::Both,
            CaseKind::Inside => Wildcards::Label,
        };
        let labels = self.case_labels(case)?;
        let context = labels.as_ref().and_then(|labels| Context::of(labels.iter().flatten().chain([&subject])));
        let conditions = match (labels, context) {
            (Some(labels), Some(context)) => {
                let size =
                    |label: Operand| context.care(&subject, &label, wildcards).map(|care| (context.size(label), care));
                let labels = labels.into_iter().map(|labels| labels.into_iter().filter_map(size).collect()).collect();
                return self.integral_case(case, context.size(subject), labels, span, out);
            }
            (Some(labels), None) if case.kind != CaseKind::Inside => {
                // One real label makes them all real.
                let subject = if labels.iter().flatten().any(|label| label.ty.is_real()) {
                    Operand::new(Type::Real, self.convert(subject, &Type::Real, case.subject.span)?)
                } else {
                    subject
                };
                let mut any = |labels: Vec<Operand>| {
                    let tests = labels
                        .into_iter()
                        .map(|label| self.equality(subject.clone(), label, wildcards, case.subject.span));
                    tests.collect::<Result<_>>().map(any_of)
                };
                labels.into_iter().map(&mut any).collect::<Result<Vec<_>>>()?
            }
            _ => case.items.iter().map(|(set, _)| self.is_among(&subject, set)).collect::<Result<_>>()?,
        };
        self.case_as_if(case, conditions, span, out)
    }

    fn is_type_among(&mut self, subject: &ast::Expr, labels: &[ValueRange]) -> Result<ir::Expr> {
        let subject = self.type_of(subject)?;
        for label in labels {
            if let ValueRange::Value(label) = label
                && self.type_of(label)? == subject
            {
                return Ok(build::boolean(true));
            }
        }
        Ok(build::boolean(false))
    }

    /// The labels of each item, unless one of them is a range.
    fn case_labels(&mut self, case: &ast::Case) -> Result<Option<Vec<Vec<Operand>>>> {
        let mut label = |label: &ValueRange| match label {
            ValueRange::Value(value) => Some(self.operand(value)),
            ValueRange::Range(..) => None,
        };
        let labels = case.items.iter().map(|(labels, _)| labels.iter().map(&mut label).collect::<Option<Result<_>>>());
        labels.collect::<Option<Result<_>>>().transpose()
    }

    fn integral_case(
        &mut self,
        case: &'a ast::Case,
        subject: ir::Expr,
        labels: Vec<Vec<Label>>,
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let is_table =
            !build::is_constant(&subject) && labels.iter().flatten().all(|(label, _)| build::is_constant(label));
        if !is_table || self.checked(case.qualifier).is_some() {
            let subject = self.frame.shared(subject, out);
            let test = |(label, care)| Context::matches(subject.clone(), label, Some(care));
            let conditions = labels.into_iter().map(|labels| any_of(labels.into_iter().map(test).collect())).collect();
            return self.case_as_if(case, conditions, span, out);
        }
        // An unsized label has made the subject 32 bits wide, which it need not be.
        let subject = match subject.kind {
            ir::ExprKind::ZeroExtend(narrow) => *narrow,
            _ => subject,
        };
        let pattern = |(label, care): Label| {
            let (value, width) = (BinaryOp::And.apply(label.as_bits()?, &care), subject.width());
            (value.significant_bits() <= width)
                .then(|| Pattern { value: value.slice(0, width), care: care.slice(0, width) })
        };
        let mut arms = Vec::with_capacity(labels.len());
        for (labels, (_, arm)) in labels.into_iter().zip(&case.items) {
            let (patterns, body): (Vec<_>, _) = (labels.into_iter().filter_map(pattern).collect(), self.body(arm)?);
            if !patterns.is_empty() {
                arms.push((patterns, body));
            }
        }
        let otherwise = self.body(case.default.as_ref())?;
        out.push(Stmt::Case { subject, arms, otherwise });
        Ok(())
    }

    fn case_as_if(
        &mut self,
        case: &'a ast::Case,
        mut conditions: Vec<ir::Expr>,
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        if let Some(qualifier) = self.checked(case.qualifier) {
            conditions = self.check_branches(qualifier, conditions, case.default.is_some(), span, out);
        }
        self.first_holding(&case.items, conditions, case.default.as_ref(), out)
    }
}

fn any_of(tests: Vec<ir::Expr>) -> ir::Expr {
    if tests.is_empty() { build::boolean(false) } else { build::chain(BinaryOp::Or, tests) }
}
