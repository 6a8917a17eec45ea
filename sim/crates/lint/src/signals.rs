//! Signals that nothing reads, and signals that nothing drives.

use fud3_sim_verilog::typed::{Body, BodyKind, Node, Part, Shape, Stmt, StmtKind, Variable};
use fud3_sim_verilog_syntax::Lint;
use fud3_source::Diagnostic;

use crate::bit_set::BitSet;
use crate::usage::Uses;
use crate::walk;

/// The runs of bits that a message lists.
const LISTED_RUNS: usize = 6;

pub(crate) fn check(body: &Body, uses: &[Uses], found: &mut Vec<Diagnostic>) {
    // A package offers more than any one design needs.
    if matches!(body.kind, BodyKind::Package) {
        return;
    }
    let mut declared: Vec<_> = body.scopes.iter().flat_map(|scope| &scope.variables).collect();
    declared.extend(body.subroutines.iter().filter(|it| it.import.is_none()).flat_map(|it| &it.formals));
    let mut has_unchecked = false;
    walk::roots(body, &mut |root| {
        root.walk(&mut |node| match node {
            Node::Stmt(Stmt { kind: StmtKind::Block(block), .. }) => declared.extend(&block.variables),
            Node::Stmt(Stmt { kind: StmtKind::Invalid(_), .. }) => has_unchecked = true,
            _ => {}
        });
    });
    // A statement that could not be checked may use anything.
    if !has_unchecked {
        declared.into_iter().for_each(|&id| check_variable(body, &body[id], &uses[id.index()], found));
    }
}

fn check_variable(body: &Body, variable: &Variable, uses: &Uses, found: &mut Vec<Diagnostic>) {
    let whole = BitSet::from(0..Part::size(&variable.ty));
    // As in Verilator, a name can say that a signal is left unused on purpose.
    if !variable.name.contains("unused") && !body.skipped.contains(&variable.name) {
        if uses.read.is_empty() {
            found.push(Lint::UnusedSignal.at(variable.span, format!("nothing reads `{}`", variable.name)));
        } else if let Some(bits) = spell(variable, &whole.without(&uses.read)) {
            found.push(Lint::UnusedSignal.at(variable.span, format!("nothing reads {bits}")));
        }
    }
    if uses.written.is_empty() && !uses.read.is_empty() {
        found.push(Lint::Undriven.at(variable.span, format!("nothing drives `{}`", variable.name)));
    } else if let Some(bits) = spell(variable, &uses.read.without(&uses.written)) {
        found.push(Lint::Undriven.at(variable.span, format!("nothing drives {bits}")));
    }
}

/// Names some bits of a vector. An unpacked array often has spare elements, so it is judged only as a whole.
fn spell(variable: &Variable, bits: &BitSet) -> Option<String> {
    let packed = variable.ty.packed()?;
    let index = |offset: u64| match packed.shape {
        Shape::Vector(range) => range.index((range.size() - 1 - offset) as usize),
        _ => offset as i64,
    };
    let mut runs = Vec::new();
    for run in bits.runs().rev() {
        if runs.len() == LISTED_RUNS {
            runs.push("…".to_owned());
            break;
        }
        let left = index(run.end - 1);
        let right = index(run.start);
        runs.push(if left == right { left.to_string() } else { format!("{left}:{right}") });
    }
    if runs.is_empty() { None } else { Some(format!("the bits [{}] of `{}`", runs.join(", "), variable.name)) }
}
