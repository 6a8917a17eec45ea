//! Expressions on bit vectors, with the operators of the IR. Equal ones are one term, so a term can be a cache key.

use std::sync::Arc;

use fud3_sim_ir::{BinaryOp, Bits, UnaryOp};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable {
    pub number: u32,
    pub width: u32,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Node<T = Term> {
    Constant(Bits),
    Variable(Variable),
    Unary(UnaryOp, T),
    Binary(BinaryOp, T, T),
    /// The offset and the width.
    Slice(T, u32, u32),
    /// The more significant part first.
    Concat(T, T),
    /// To this width, and whether with its sign.
    Extend(T, u32, bool),
    Choose(T, T, T),
}

#[derive(Default)]
pub struct Terms {
    nodes: Vec<(Node, u32)>,
    numbers: FxHashMap<Node, Term>,
    supports: FxHashMap<Term, Arc<[Variable]>>,
}

impl<T: Copy> Node<T> {
    pub fn map<U>(&self, mut f: impl FnMut(T) -> U) -> Node<U> {
        match *self {
            Self::Constant(ref bits) => Node::Constant(bits.clone()),
            Self::Variable(variable) => Node::Variable(variable),
            Self::Unary(op, a) => Node::Unary(op, f(a)),
            Self::Binary(op, a, b) => Node::Binary(op, f(a), f(b)),
            Self::Slice(a, offset, width) => Node::Slice(f(a), offset, width),
            Self::Concat(a, b) => Node::Concat(f(a), f(b)),
            Self::Extend(a, width, signed) => Node::Extend(f(a), width, signed),
            Self::Choose(a, b, c) => Node::Choose(f(a), f(b), f(c)),
        }
    }

    pub fn operands(&self) -> impl DoubleEndedIterator<Item = T> + use<T> {
        let operands = match *self {
            Self::Constant(_) | Self::Variable(_) => [None; 3],
            Self::Unary(_, a) | Self::Slice(a, ..) | Self::Extend(a, ..) => [Some(a), None, None],
            Self::Binary(_, a, b) | Self::Concat(a, b) => [Some(a), Some(b), None],
            Self::Choose(a, b, c) => [Some(a), Some(b), Some(c)],
        };
        operands.into_iter().flatten()
    }

    /// Its value, given those of its operands. That of a variable is not known here.
    pub fn apply<'v>(&self, value: impl Fn(T) -> Option<&'v Bits>) -> Option<Bits> {
        Some(match *self {
            Self::Constant(ref bits) => bits.clone(),
            Self::Variable(_) => return None,
            Self::Unary(op, a) => op.apply(value(a)?),
            Self::Binary(op, a, b) => op.apply(value(a)?, value(b)?),
            Self::Slice(a, offset, width) => value(a)?.slice(offset, width),
            Self::Concat(a, b) => Bits::concat([value(a)?, value(b)?]),
            Self::Extend(a, width, true) => value(a)?.sign_extend(width),
            Self::Extend(a, width, false) => value(a)?.zero_extend(width),
            Self::Choose(condition, a, b) => value(if value(condition)?.is_zero() { b } else { a })?.clone(),
        })
    }
}

impl Terms {
    pub(crate) fn count(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn node(&self, term: Term) -> &Node {
        &self.nodes[term.0 as usize].0
    }

    pub fn width(&self, term: Term) -> u32 {
        self.nodes[term.0 as usize].1
    }

    pub fn as_constant(&self, term: Term) -> Option<&Bits> {
        match self.node(term) {
            Node::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn constant(&mut self, bits: Bits) -> Term {
        self.add(Node::Constant(bits))
    }

    pub fn boolean(&mut self, value: bool) -> Term {
        self.constant(Bits::from_bool(value))
    }

    pub fn variable(&mut self, variable: Variable) -> Term {
        self.add(Node::Variable(variable))
    }

    pub fn unary(&mut self, op: UnaryOp, a: Term) -> Term {
        self.add(Node::Unary(op, a))
    }

    pub fn binary(&mut self, op: BinaryOp, a: Term, b: Term) -> Term {
        self.add(Node::Binary(op, a, b))
    }

    pub fn slice(&mut self, a: Term, offset: u32, width: u32) -> Term {
        self.add(Node::Slice(a, offset, width))
    }

    pub fn concat(&mut self, high: Term, low: Term) -> Term {
        self.add(Node::Concat(high, low))
    }

    /// Cuts or extends a term.
    pub fn resize(&mut self, a: Term, width: u32, signed: bool) -> Term {
        if width <= self.width(a) { self.slice(a, 0, width) } else { self.add(Node::Extend(a, width, signed)) }
    }

    pub fn choose(&mut self, condition: Term, a: Term, b: Term) -> Term {
        self.add(Node::Choose(condition, a, b))
    }

    pub fn not(&mut self, a: Term) -> Term {
        self.unary(UnaryOp::Not, a)
    }

    pub fn implies(&mut self, condition: Term, consequence: Term) -> Term {
        let unless = self.not(condition);
        self.binary(BinaryOp::Or, unless, consequence)
    }

    pub fn equals(&mut self, a: Term, value: Bits) -> Term {
        let value = self.constant(value);
        self.binary(BinaryOp::Equal, a, value)
    }

    pub fn any_of(&mut self, tests: impl IntoIterator<Item = Term>) -> Term {
        let none = self.boolean(false);
        tests.into_iter().fold(none, |any, test| self.binary(BinaryOp::Or, any, test))
    }

    fn add(&mut self, node: Node) -> Term {
        if let Some(&known) = self.numbers.get(&node) {
            return known;
        }
        if let Some(simpler) = self.simplified(&node) {
            return simpler;
        }
        let width = match node {
            Node::Constant(ref bits) => bits.width(),
            Node::Variable(Variable { width, .. }) | Node::Slice(_, _, width) | Node::Extend(_, width, _) => width,
            Node::Unary(op, a) => op.result_width(self.width(a)),
            Node::Binary(op, a, _) => op.result_width(self.width(a)),
            Node::Concat(a, b) => self.width(a) + self.width(b),
            Node::Choose(_, a, _) => self.width(a),
        };
        let term = Term(self.nodes.len() as u32);
        self.nodes.push((node.clone(), width));
        self.numbers.insert(node, term);
        term
    }

    /// Folds constants, and what a constant decides. Variables that drop out so are no longer tied together.
    fn simplified(&mut self, node: &Node) -> Option<Term> {
        if !matches!(node, Node::Constant(_))
            && let Some(value) = node.apply(|operand| self.as_constant(operand))
        {
            return Some(self.constant(value));
        }
        match *node {
            Node::Unary(UnaryOp::Any | UnaryOp::All, a) if self.width(a) == 1 => Some(a),
            Node::Unary(UnaryOp::Not, a) if let Node::Unary(UnaryOp::Not, inner) = *self.node(a) => Some(inner),
            Node::Slice(a, 0, width) if width == self.width(a) => Some(a),
            Node::Choose(condition, a, b) => self.as_constant(condition).map(|it| if it.is_zero() { b } else { a }),
            Node::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => {
                [(a, b), (b, a)].into_iter().find_map(|(known, other)| {
                    let bits = self.as_constant(known).filter(|bits| bits.is_zero() || bits.is_ones())?;
                    Some(if bits.is_zero() == (op == BinaryOp::And) { known } else { other })
                })
            }
            _ => None,
        }
    }

    /// The terms that these are made of, each once and after its operands. The order follows from their shape alone.
    pub(crate) fn cone(&self, roots: &[Term]) -> Vec<Term> {
        self.cone_without(roots, |_| false)
    }

    /// The same, but for some terms and what only they are made of.
    pub(crate) fn cone_without(&self, roots: &[Term], is_left_out: impl Fn(Term) -> bool) -> Vec<Term> {
        let mut seen = FxHashSet::default();
        let mut order = Vec::new();
        let mut pending: Vec<_> = roots.iter().rev().map(|&root| (root, false)).collect();
        while let Some((term, is_ready)) = pending.pop() {
            if is_ready {
                order.push(term);
            } else if !is_left_out(term) && seen.insert(term) {
                pending.push((term, true));
                pending.extend(self.node(term).operands().rev().map(|operand| (operand, false)));
            }
        }
        order
    }

    /// The variables that a term reads.
    pub fn support(&mut self, term: Term) -> Arc<[Variable]> {
        if let Some(known) = self.supports.get(&term) {
            return Arc::clone(known);
        }
        let variables = self.cone(&[term]).into_iter().filter_map(|term| match *self.node(term) {
            Node::Variable(variable) => Some(variable),
            _ => None,
        });
        let support: Arc<[Variable]> = variables.collect();
        self.supports.insert(term, Arc::clone(&support));
        support
    }

    /// Adds the tests that must all hold for this one to.
    pub(crate) fn split(&self, test: Term, conjuncts: &mut Vec<Term>) {
        let mut pending = vec![test];
        while let Some(test) = pending.pop() {
            match *self.node(test) {
                Node::Binary(BinaryOp::And, a, b) => pending.extend([b, a]),
                Node::Constant(ref bits) if !bits.is_zero() => {}
                _ => conjuncts.push(test),
            }
        }
    }

    /// The same tests, with values in the place of some variables.
    pub(crate) fn substitute(&mut self, tests: &[Term], values: &[(Variable, Bits)]) -> Vec<Term> {
        let constants = values.iter().map(|(variable, value)| (*variable, self.constant(value.clone()))).collect();
        let mut conjuncts = Vec::new();
        self.replace(tests, &constants).into_iter().for_each(|test| self.split(test, &mut conjuncts));
        conjuncts
    }

    /// The same terms, with others in the place of some variables.
    pub(crate) fn replace(&mut self, roots: &[Term], replacements: &FxHashMap<Variable, Term>) -> Vec<Term> {
        let mut new = FxHashMap::default();
        for term in self.cone(roots) {
            let replaced = match self.node(term) {
                Node::Variable(variable) => replacements.get(variable).copied().unwrap_or(term),
                node => self.add(node.map(|operand| new[&operand])),
            };
            new.insert(term, replaced);
        }
        roots.iter().map(|root| new[root]).collect()
    }
}

/// Some tests or other terms, laid out to be evaluated again and again.
#[derive(Default)]
pub(crate) struct Tests {
    nodes: Vec<Node<usize>>,
    roots: Vec<usize>,
}

impl Tests {
    /// A variable is renumbered by its position among `variables`.
    pub fn new(terms: &Terms, tests: &[Term], variables: &[Variable]) -> Self {
        let cone = terms.cone(tests);
        let positions: FxHashMap<_, _> = cone.iter().copied().zip(0..).collect();
        let numbers: FxHashMap<_, _> = variables.iter().zip(0..).collect();
        let node = |&term: &Term| match terms.node(term) {
            Node::Variable(variable) => Node::Variable(Variable { number: numbers[variable], ..*variable }),
            node => node.map(|operand| positions[&operand]),
        };
        Self { nodes: cone.iter().map(node).collect(), roots: tests.iter().map(|test| positions[test]).collect() }
    }

    /// Each is evaluated only when it is asked for.
    pub fn results(&self, values: &[Bits]) -> impl Iterator<Item = Bits> {
        let mut known: Vec<Bits> = Vec::with_capacity(self.nodes.len());
        self.roots.iter().map(move |&root| {
            while known.len() <= root {
                known.push(match &self.nodes[known.len()] {
                    Node::Variable(variable) => values[variable.number as usize].clone(),
                    node => node.apply(|operand| known.get(operand)).expect("operands come first"),
                });
            }
            known[root].clone()
        })
    }

    /// The positions of those that fail.
    pub fn failures(&self, values: &[Bits]) -> impl Iterator<Item = usize> {
        self.results(values).enumerate().filter_map(|(position, result)| result.is_zero().then_some(position))
    }
}
