//! Whether the items of a `case` cover every value of its subject.

use fud3_sim_verilog::typed::{Case, CaseKind, Expr, Label, Node, Qualifier, Stmt, StmtKind};
use fud3_sim_verilog_syntax::Lint;
use fud3_source::Diagnostic;

/// The patterns that the search for a missing value may look at, which can otherwise be exponentially many.
const SEARCH_STEPS: usize = 1 << 22;

pub(crate) enum Coverage {
    Full,
    /// No item has this value, as a message spells it.
    Lacks(String),
    /// The labels are not constants, or are too intricate.
    Unknown,
}

/// The values whose bits under `care` are those of `value`.
#[derive(Clone, Copy)]
struct Pattern {
    value: u64,
    care: u64,
}

pub(crate) fn check(node: Node) -> Option<Diagnostic> {
    let Node::Stmt(Stmt { kind: StmtKind::Case(case), .. }) = node else { return None };
    // A qualifier says which values are expected, and the run checks that. A forgotten member of an enum is known now.
    let is_excused = match case.qualifier {
        None => false,
        Some(Qualifier::Unique0) => true,
        Some(Qualifier::Unique | Qualifier::Priority) => case.subject.ty.enumeration().is_none(),
    };
    match coverage(case) {
        Coverage::Lacks(value) if !is_excused => {
            let message = format!("this `case` has no item for `{value}`, and no `default`");
            Some(Lint::CaseIncomplete.at(case.subject.span, message))
        }
        _ => None,
    }
}

/// An enum is covered by its members.
pub(crate) fn coverage(case: &Case) -> Coverage {
    if case.default.is_some() || case.is_full {
        return Coverage::Full;
    }
    let Some(patterns) = patterns(case) else { return Coverage::Unknown };
    if let Some(enumeration) = case.subject.ty.enumeration() {
        if enumeration.members.len() * patterns.len() > SEARCH_STEPS {
            return Coverage::Unknown;
        }
        let is_covered = |value: u64| patterns.iter().any(|pattern| value & pattern.care == pattern.value);
        let mut members = enumeration.members.iter();
        let missing = members.find(|(_, value)| value.known().is_some_and(|bits| !is_covered(bits.low_word())));
        return missing.map_or(Coverage::Full, |(name, _)| Coverage::Lacks(name.clone()));
    }
    let mut steps = 0;
    match uncovered(&patterns, &mut steps) {
        _ if steps > SEARCH_STEPS => Coverage::Unknown,
        Some(value) => Coverage::Lacks(format!("{}'h{value:x}", case.subject.ty.width())),
        None => Coverage::Full,
    }
}

/// The labels at the width of the subject, if they are constants and the subject is not.
fn patterns(case: &Case) -> Option<Vec<Pattern>> {
    let subject = &case.subject;
    let width = subject.ty.packed()?.width;
    // The operands of `a + 1` do not reach every value of its type.
    let is_widened = subject.is_sized_by_context() && width >= 32;
    if width > 64 || is_widened || subject.as_constant().is_some() {
        return None;
    }
    let all = u64::MAX >> (64 - width);
    let mut patterns = Vec::new();
    for label in case.items.iter().flat_map(|(labels, _)| labels) {
        match label {
            Label::Value(value) => {
                let Some(Pattern { value, care }) = pattern(value, case)? else { continue };
                if value <= all || subject.ty.is_signed() {
                    patterns.push(Pattern { value: value & all, care: care & all });
                }
            }
            Label::Range(..) if subject.ty.is_signed() => return None,
            Label::Range(low, high) => {
                let bound = |bound: &Option<Expr>, open: u64| match bound {
                    Some(bound) => u64::try_from(bound.as_integer()?).ok(),
                    None => Some(open),
                };
                add_range(bound(low, 0)?, bound(high, all)?.min(all), all, &mut patterns);
            }
        }
    }
    Some(patterns)
}

/// The inner option is empty for a label that has an X or a Z where that matches no value.
fn pattern(label: &Expr, case: &Case) -> Option<Option<Pattern>> {
    let subject = &case.subject.ty;
    let bits = label
        .as_constant()?
        .extended(label.ty.width().max(subject.width()), label.ty.is_signed() && subject.is_signed())?;
    let x = bits.x_mask().low_word();
    let z = bits.z_mask().low_word();
    let wildcards = match case.kind {
        CaseKind::Exact => 0,
        CaseKind::Z => z,
        CaseKind::X | CaseKind::Inside => x | z,
    };
    Some((wildcards == x | z).then(|| Pattern { value: bits.ones().low_word(), care: !wildcards }))
}

/// Cuts a range into aligned blocks whose sizes are powers of two.
fn add_range(mut low: u64, high: u64, all: u64, patterns: &mut Vec<Pattern>) {
    while low <= high {
        let mut free = low.wrapping_sub(1) & !low;
        while low | free > high {
            free >>= 1;
        }
        patterns.push(Pattern { value: low, care: all & !free });
        let Some(next) = (low | free).checked_add(1) else { return };
        low = next;
    }
}

/// A value that no pattern matches. Each step fixes the highest bit that some pattern cares about.
fn uncovered(patterns: &[Pattern], steps: &mut usize) -> Option<u64> {
    *steps += patterns.len();
    if *steps > SEARCH_STEPS || patterns.iter().any(|pattern| pattern.care == 0) {
        return None;
    }
    let Some(cared) = patterns.iter().map(|pattern| pattern.care).max() else { return Some(0) };
    let bit = 1 << cared.ilog2();
    [0, bit].into_iter().find_map(|chosen| {
        let matching = patterns.iter().filter(|pattern| (pattern.value ^ chosen) & pattern.care & bit == 0);
        let rest: Vec<_> = matching.map(|pattern| Pattern { care: pattern.care & !bit, ..*pattern }).collect();
        Some(uncovered(&rest, steps)? | chosen)
    })
}
