//! The intrinsics of CIRCT that Chisel's library calls.

use fud3_sim_link::Literal;

use super::Expander;
use super::branch::Driver;
use crate::ast::{Intrinsic, Parameter, Reference};
use crate::ground::{Op, Query, Role, TermId};
use crate::message::Message;
use crate::primitive::Primitive;
use crate::types::Kind;
use crate::{Result, fail};

/// A clock is divided by two at most this often.
const MAX_HALVINGS: u64 = 64;

impl<'a> Expander<'a> {
    /// The leaves of the result.
    pub(super) fn intrinsic_call(&mut self, call: &'a Intrinsic<'a>) -> Result<Vec<TermId>> {
        let mut operands = Vec::new();
        for operand in &call.operands {
            let value = self.value(operand)?;
            operands.extend(self.read_all(&value));
        }
        self.span = call.callee.name.span;
        let declared = call.result.as_ref().map(|ty| self.declarations(ty)).unwrap_or_default();
        let results = self.intrinsic(&call.callee, &operands, &declared)?;
        // Through nets, so that the results have the stated types.
        let convert = |(declared, result)| {
            let net = self.net(call.callee.name.text.into(), Role::Hidden, declared, Driver::Term(result), 0);
            self.constrain(net, result).map(|()| self.module.nets[net].term)
        };
        declared.into_iter().zip(results).map(convert).collect()
    }

    /// Drives the outputs of an instance of an `intmodule`, whose ports are the last nets.
    pub(super) fn intrinsic_instance(&mut self, callee: &Reference<'_>, first_net: usize) -> Result<()> {
        let (inputs, outputs): (Vec<usize>, Vec<usize>) =
            (first_net..self.module.nets.len()).partition(|&net| self.drivers.of(net) == Driver::Missing);
        let terms = |nets: &[usize]| nets.iter().map(|&net| self.module.nets[net].term).collect::<Vec<_>>();
        let operands = terms(&inputs);
        let declared = terms(&outputs);
        for (net, result) in outputs.into_iter().zip(self.intrinsic(callee, &operands, &declared)?) {
            self.constrain(net, result)?;
            self.drivers.fix(net, Driver::Term(result));
        }
        Ok(())
    }

    /// Gives a term for each of `results`, which tell their types.
    fn intrinsic(&mut self, callee: &Reference<'_>, operands: &[TermId], results: &[TermId]) -> Result<Vec<TermId>> {
        let written = callee.name.text;
        let span = callee.name.span;
        let parameter = |name: &str| callee.parameters.iter().find(|parameter| parameter.name == name);
        let plusarg = |this: &mut Self, query, result| match parameter("FORMAT") {
            Some(Parameter { value: Literal::Text(format), .. }) => {
                Ok(this.like(Op::PlusArg(query, format[..].into()), &[result]))
            }
            _ => fail(span, format!("`{written}` needs a string as its `FORMAT`")),
        };
        let name = written.strip_prefix("circt_").unwrap_or_default();
        Ok(match (name, operands, results) {
            (
                "chisel_ifelsefatal" | "chisel_assert" | "chisel_assume",
                &[clock, holds, enable, ref values @ ..],
                [],
            ) => {
                let clock = self.of_kind(Kind::Clock, clock)?;
                let holds = self.bit(holds)?;
                let enable = self.bit(enable)?;
                let format = parameter("format").map_or("", |format| format.written);
                let text = Message::new(format, values, self.circuit.version, span)?;
                let is_violated = self.violation(holds, enable);
                let failure = self.failure(text, name == "chisel_ifelsefatal", span);
                self.add_command(Some(clock), is_violated, failure, span);
                Vec::new()
            }
            ("chisel_cover" | "fpga_probe" | "view", _, []) => Vec::new(),
            (_, _, []) if name.starts_with("debug_") => Vec::new(),
            _ if name.starts_with("ltl_") || name.starts_with("verif_") || name.starts_with("dpi_") => {
                return fail(span, format!("the intrinsic `{written}` is not supported"));
            }
            ("isX", _, [_]) => vec![self.number(1, 0)],
            ("sizeof", _, [_]) => vec![self.term(Op::SizeOf, Kind::UInt, operands)],
            ("plusargs_test", [], &[found]) => vec![plusarg(self, Query::IsPresent, found)?],
            ("plusargs_value", [], &[found, value]) => {
                vec![plusarg(self, Query::HasValue, found)?, plusarg(self, Query::Value, value)?]
            }
            ("mux2cell", &[select, high, low], [_]) => vec![self.pick_alike(select, &[low, high])?],
            ("mux4cell", &[select, v3, v2, v1, v0], [_]) => vec![self.pick_alike(select, &[v0, v1, v2, v3])?],
            ("clock_inv", &[clock], [_]) => {
                vec![self.term(Op::Primitive(Primitive::Not), Kind::Clock, &[self.of_kind(Kind::Clock, clock)?])]
            }
            ("clock_gate", &[clock, enable], [_]) => {
                let clock = self.of_kind(Kind::Clock, clock)?;
                let enable = self.bit(enable)?;
                let is_low = self.logic(Primitive::Not, &[clock]);
                let latched = self.like(Op::Latch, &[is_low, enable]);
                vec![self.term(Op::Primitive(Primitive::And), Kind::Clock, &[clock, latched])]
            }
            ("clock_div", &[clock], [_]) => {
                let halvings = parameter("pow2").and_then(|power| power.written.parse::<u64>().ok());
                let Some(halvings @ ..=MAX_HALVINGS) = halvings else {
                    return fail(span, format!("`{written}` needs a `pow2` from 0 to {MAX_HALVINGS}"));
                };
                vec![(0..halvings).fold(self.of_kind(Kind::Clock, clock)?, |clock, _| self.halve(clock))]
            }
            ("has_been_reset", &[clock, reset], [_]) => {
                let clock = self.of_kind(Kind::Clock, clock)?;
                let reset = self.reset(reset)?;
                let one = self.number(1, 1);
                let flag = self.flag("has_been_reset", clock, Some((reset, one)));
                let is_over = self.logic(Primitive::Not, &[reset]);
                vec![self.logic(Primitive::And, &[self.module.nets[flag].term, is_over])]
            }
            _ => {
                let shape = format!("with {} operands and {} results", operands.len(), results.len());
                return fail(span, format!("the intrinsic `{written}` {shape} is not supported"));
            }
        })
    }

    fn bit(&mut self, term: TermId) -> Result<TermId> {
        self.of_kind(Kind::UInt, term).map(|term| self.term(Op::Bit, Kind::UInt, &[term]))
    }

    fn pick_alike(&mut self, index: TermId, elements: &[TermId]) -> Result<TermId> {
        elements.iter().try_for_each(|&element| self.of_kind(self.kind(elements[0]), element).map(drop))?;
        Ok(self.like(Op::Pick, &[&[self.of_kind(Kind::UInt, index)?], elements].concat()))
    }

    /// A register of one bit.
    fn flag(&mut self, name: &str, clock: TermId, reset: Option<(TermId, TermId)>) -> usize {
        let declared = self.term(Op::Declared(Some(1)), Kind::UInt, &[]);
        let net = self.net(format!("_{name}"), Role::Register, declared, Driver::Missing, 0);
        self.clock_net(net, clock, reset);
        net
    }

    fn halve(&mut self, clock: TermId) -> TermId {
        let net = self.flag("clock_div", clock, None);
        let level = self.module.nets[net].term;
        let toggled = self.logic(Primitive::Not, &[level]);
        self.drivers.fix(net, Driver::Term(toggled));
        self.term(Op::Bit, Kind::Clock, &[level])
    }
}
