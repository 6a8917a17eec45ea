//! Orders the bits of a diagram, on which its size depends more than on anything else.

use fud3_sim_ir::BinaryOp;
use rustc_hash::FxHashMap;

use crate::diagram::Level;
use crate::search::groups::Partition;
use crate::term::{Node, Term, Terms, Variable};

/// Side by side, each word with a range of its own may double a diagram. More than this many are a long chain.
pub(super) const LONG: usize = 8;

/// The orders to try, the more promising first. The variables are sorted.
///
/// Words that are added or compared have their bits side by side, since a diagram must otherwise remember a whole
/// word. Narrow ones come first, since they tend to choose which tests apply. But a long chain of small words, such
/// as a sorted array, is best read one word at a time.
pub(super) fn candidates(terms: &Terms, tests: &[Term], variables: &[Variable]) -> Vec<Vec<Level>> {
    let mut clusters = clusters(terms, tests, variables);
    clusters.sort_by_key(|cluster| cluster.iter().map(|&position| variables[position].width).sum::<u32>());
    let interleaved = |cluster: &[usize]| -> Vec<Level> {
        let widest = cluster.iter().map(|&position| variables[position].width).max().unwrap_or(0);
        let row = |bit| {
            cluster
                .iter()
                .filter(move |&&position| bit < variables[position].width)
                .map(move |&position| (position as u32, bit))
        };
        (0..widest).rev().flat_map(row).collect()
    };
    let mut orders = vec![clusters.iter().flat_map(|cluster| interleaved(cluster)).collect()];
    if clusters.iter().any(|cluster| cluster.len() > 2) {
        orders.push(clusters.iter().flatten().flat_map(|&position| interleaved(&[position])).collect());
    }
    if clusters.iter().any(|cluster| cluster.len() > LONG) {
        orders.reverse();
    }
    orders
}

/// The positions of the variables, grouped as they meet in operations on words.
fn clusters(terms: &Terms, tests: &[Term], variables: &[Variable]) -> Vec<Vec<usize>> {
    let mut partition = Partition::new(variables.len());
    // One of the variables whose bits flow into each word.
    let mut sources = FxHashMap::default();
    for term in terms.cone(tests) {
        let operands: Vec<Term> = match *terms.node(term) {
            Node::Variable(variable) => {
                sources.extend(variables.binary_search(&variable).map(|position| (term, position)));
                continue;
            }
            Node::Choose(_, a, b) => vec![a, b],
            Node::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight | BinaryOp::SignedShiftRight, a, _) => vec![a],
            ref node => node.operands().collect(),
        };
        let mut flowing = operands
            .iter()
            .filter(|&&operand| terms.width(operand) > 1)
            .filter_map(|operand| sources.get(operand).copied());
        if let Some(first) = flowing.next() {
            flowing.for_each(|other| partition.join(first, other));
            sources.insert(term, first);
        }
    }
    partition.sets(0..variables.len(), |&position| Some(position))
}
