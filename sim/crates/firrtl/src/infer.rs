//! Finds the least widths that hold all that is connected, and which abstract resets are asynchronous.

use fud3_sim_ir::Bits;
use fud3_sim_link::structural::Order;
use fud3_source::{Diagnostic, Span};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::ground::{Circuit, Op, Term, TermId, Terms};
use crate::types::Kind;
use crate::{Result, fail, limits};

/// By term.
pub(crate) struct Inferred {
    widths: Vec<u32>,
    is_asynchronous: Vec<bool>,
}

impl Inferred {
    pub fn width(&self, term: TermId) -> u32 {
        self.widths[term.index()]
    }

    pub fn is_asynchronous(&self, term: TermId) -> bool {
        self.is_asynchronous[term.index()]
    }
}

pub(crate) fn infer(circuit: &Circuit) -> Result<Inferred> {
    let widths = widths(circuit)?;
    for (term, &width) in circuit.terms.all.iter().zip(&widths) {
        let first = term.operands.first().map_or(0, |operand| widths[operand.index()]);
        match term.op {
            _ if width > Bits::MAX_WIDTH => fail(term.span, format!("this has more than {} bits", Bits::MAX_WIDTH)),
            Op::Bit if first > 1 => fail(term.span, format!("expected one bit, but this has {first}")),
            Op::Primitive(primitive) => primitive.check(first).or_else(|problem| fail(term.span, problem)),
            _ => Ok(()),
        }?;
    }
    Ok(Inferred { widths, is_asynchronous: resets(&circuit.terms)? })
}

/// Open widths start at 0 and only grow, so the first that fit are the least.
fn widths(circuit: &Circuit) -> Result<Vec<u32>> {
    let terms = &circuit.terms.all;
    let mut widths = vec![0; terms.len()];
    let mut is_open = vec![false; terms.len()];
    for (at, term) in terms.iter().enumerate() {
        widths[at] = width(term, &widths, &circuit.terms);
        is_open[at] = match term.op {
            Op::Declared(None) if term.operands.is_empty() => {
                return Err(uninferred(circuit, at, "nothing is connected to it"));
            }
            Op::Declared(None) => true,
            Op::Bit | Op::Field { .. } => false,
            _ => term.operands.iter().any(|operand| is_open[operand.index()]),
        };
    }
    let open_operands = |at: usize| terms[at].operands.iter().map(|operand| operand.index()).filter(|&at| is_open[at]);
    let order = Order::new(terms.len(), (0..terms.len()).filter(|&at| is_open[at]), open_operands).nodes;
    for round in 0.. {
        let mut grown = Vec::new();
        for &at in &order {
            let width = width(&terms[at], &widths, &circuit.terms);
            if std::mem::replace(&mut widths[at], width) != width {
                grown.push(at);
            }
        }
        match grown.iter().find(|&&at| matches!(terms[at].op, Op::Declared(_))) {
            _ if grown.is_empty() => break,
            Some(&at) if round >= limits::INFERENCE_ROUNDS => {
                return Err(uninferred(circuit, at, "it would have to be wider than itself"));
            }
            _ => {}
        }
    }
    Ok(widths)
}

/// It stops just past the greatest width that is allowed.
fn width(term: &Term, widths: &[u32], terms: &Terms) -> u32 {
    match term.op {
        Op::Declared(Some(width)) | Op::Constant(_, width) | Op::Field { width, .. } => width,
        Op::Bit => 1,
        Op::SizeOf => 32,
        Op::Primitive(primitive) => {
            let signed = term.operands.first().is_some_and(|&first| terms[first].kind == Kind::SInt);
            let operands = term.operands.iter().map(|operand| widths[operand.index()].into());
            primitive.width(operands, signed).min(u64::from(Bits::MAX_WIDTH) + 1) as u32
        }
        _ => term.alternatives().iter().map(|operand| widths[operand.index()]).max().unwrap_or(0),
    }
}

fn uninferred(circuit: &Circuit, declared: usize, reason: &str) -> Diagnostic {
    let mut nets = circuit.modules.iter().flat_map(|module| &module.nets);
    let net = nets.find(|net| circuit.terms[net.term].operands[0].index() == declared);
    let name = net.map_or("this".into(), |net| format!("`{}`", net.path));
    Diagnostic::error(circuit.terms.all[declared].span, format!("the width of {name} cannot be inferred: {reason}"))
}

/// Abstract resets that are connected form a network, which takes on the kind of the concrete ones that it touches.
fn resets(terms: &Terms) -> Result<Vec<bool>> {
    let mut networks = UnionFind::new(terms.all.len());
    let is_abstract = |term: TermId| terms[term].kind == Kind::Reset;
    for &(one, other, _) in terms.resets.iter().filter(|&&(one, other, _)| is_abstract(one) && is_abstract(other)) {
        networks.union(one.index(), other.index());
    }
    let mut kinds = FxHashMap::<usize, (Kind, Span)>::default();
    for &(one, other, span) in &terms.resets {
        let (open, concrete) = if is_abstract(one) { (one, terms[other].kind) } else { (other, terms[one].kind) };
        if concrete == Kind::Reset {
            continue;
        }
        let (kind, earlier) = *kinds.entry(networks.find(open.index())).or_insert((concrete, span));
        if kind != concrete {
            let error = Diagnostic::unplaced("a `Reset` is connected to both synchronous and asynchronous resets");
            return Err(error.label(span, format!("to {concrete}")).label(earlier, format!("to {kind}")));
        }
    }
    let kind = |id: TermId| match terms[id].kind {
        Kind::Reset => kinds.get(&networks.find(id.index())).map_or(Kind::UInt, |&(kind, _)| kind),
        kind => kind,
    };
    Ok((0..terms.all.len() as u32).map(TermId).map(kind).map(|kind| kind == Kind::AsyncReset).collect())
}
