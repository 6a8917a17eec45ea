//! Turns terms into expressions. One that is read twice or nested deeply gets a variable.

use fud3_sim_ir::{Argument, Builtin, Call, Expr, ExprKind, ProcessKind, Stmt, Type, UnaryOp};
use fud3_sim_link::structural::{Net, edge, gates, when};

use super::Emitter;
use super::plan::Plan;
use crate::ground::{Module, Op, Query, Term, TermId};
use crate::types::Kind;

const MAX_DEPTH: u32 = 64;

/// Those of the terms of one instance.
#[derive(Default)]
pub(super) struct Values {
    first: usize,
    entries: Vec<Entry>,
}

#[derive(Default)]
struct Entry {
    value: Option<Expr>,
    depth: u32,
    is_shared: bool,
}

/// A value that may have no bits.
#[derive(Clone)]
pub(super) struct Operand {
    pub value: Option<Expr>,
    pub signed: bool,
}

impl Operand {
    pub fn width(&self) -> u32 {
        self.value.as_ref().map_or(0, Expr::width)
    }

    /// Cut or extended to a width of one at least.
    pub fn to(self, width: u32) -> Expr {
        self.value.map_or_else(|| gates::zero(width), |value| gates::resize(value, width, self.signed))
    }

    /// As it is, or one bit if it has none.
    pub fn whole(self) -> Expr {
        self.value.unwrap_or_else(|| gates::zero(1))
    }

    /// Some of its bits, after it is extended to have them.
    pub fn field(self, offset: u32, width: u32) -> Expr {
        let whole = self.width().max(offset + width);
        gates::slice(self.to(whole), offset, width)
    }
}

impl Emitter<'_> {
    /// It may be called as often as the plan says that the term is read.
    pub(super) fn operand(&mut self, term: TermId) -> Operand {
        let entry = &mut self.values.entries[term.index() - self.values.first];
        let value = if entry.is_shared { entry.value.clone() } else { entry.value.take() };
        Operand { value, signed: self.circuit.terms[term].kind == Kind::SInt }
    }

    pub(super) fn compute(&mut self, module: &Module, plan: &Plan) {
        self.values = Values { first: module.terms.start, entries: Vec::with_capacity(module.terms.len()) };
        for (at, &uses) in module.terms.clone().zip(&plan.uses) {
            let term = &self.circuit.terms.all[at];
            let width = self.inferred.width(TermId(at as u32));
            if uses == 0 || width == 0 {
                self.values.entries.push(Entry::default());
                continue;
            }
            let depths = term.inputs().iter().map(|input| self.values.entries[input.index() - self.values.first].depth);
            let depth = 1 + depths.max().unwrap_or(0);
            self.wiring.at(term.span);
            let value = self.term(term, width);
            let entry = match uses > 1 || depth > MAX_DEPTH {
                true => Entry { value: Some(self.wiring.share(value)), depth: 0, is_shared: true },
                false => Entry { value: Some(value), depth, is_shared: false },
            };
            self.values.entries.push(entry);
        }
    }

    fn term(&mut self, term: &Term, width: u32) -> Expr {
        let inputs: Vec<Operand> = term.inputs().iter().map(|&input| self.operand(input)).collect();
        let mut inputs = inputs.into_iter();
        let mut next = || inputs.next().expect("a term has the operands of its operator");
        let bits = |net: &Option<Net>| net.as_ref().expect("what has bits has a variable").read();
        match &term.op {
            Op::Declared(_) => unreachable!("nothing reads a declaration"),
            Op::Constant(value, _) => gates::resize(Expr::bits(value.clone()), width, term.kind == Kind::SInt),
            Op::Net(net) => bits(&self.nets[*net]),
            Op::Primitive(primitive) => self.primitive(*primitive, inputs.collect(), width),
            Op::Bit => next().to(1),
            Op::Field { offset, .. } => next().field(*offset, width),
            Op::Mux => gates::mux(next().to(1), next().to(width), next().to(width)),
            Op::Pick => {
                let index = next().whole();
                gates::pick(inputs.map(|element| element.to(width)).collect(), index)
            }
            Op::Read(array) => bits(&self.arrays[*array]).element(next().whole()),
            Op::Delay => {
                let net = self.wiring.add_net("(delay)", Type::Bits(width));
                let clock = next().to(1);
                let body = when(next().to(1), vec![Stmt::non_blocking(net.place(), next().to(width))]);
                self.wiring.on_edges(vec![edge(clock, true)], body);
                net.read()
            }
            Op::Latch => {
                let net = self.wiring.add_net("(latch)", Type::Bits(width));
                let body = when(next().to(1), vec![Stmt::Assign(net.place(), next().to(width))]);
                self.wiring.add_process(ProcessKind::Comb, body);
                net.read()
            }
            Op::SizeOf => {
                Expr::number(32, term.operands.iter().map(|&leaf| u64::from(self.inferred.width(leaf))).sum())
            }
            Op::PlusArg(query, format) => self.plusarg(*query, format, width),
        }
    }

    fn plusarg(&mut self, query: Query, format: &[u8], width: u32) -> Expr {
        let value = self.wiring.add_net("(plusarg)", Type::Bits(width));
        let found = self.wiring.add_net("(found)", Type::INT);
        let mut arguments = vec![Argument::In(Expr::text(format))];
        arguments.extend((query != Query::IsPresent).then(|| Argument::Ref(value.place())));
        let callee = if query == Query::IsPresent { Builtin::TestPlusArg } else { Builtin::ValuePlusArg };
        let call = Call { callee, arguments, location: self.wiring.location };
        self.wiring.initialize(&value, gates::zero(width));
        self.wiring.initialize(&found, Expr::new(Type::INT, ExprKind::Builtin(call.into())));
        if query == Query::Value { value.read() } else { gates::unary(UnaryOp::Any, found.read()).resize(width, false) }
    }
}
