//! A memory is an array. A read port is logic, with flip-flops behind it if it has a clock.

use fud3_sim_ir::{BinaryOp, Bits, Expr, Signal, SignalKind, Stmt, Type, UnaryOp, Value};
use fud3_sim_link::structural::gates::{self, and, binary, equal, mux, not, or};
use fud3_sim_link::structural::{Net, edge, when};

use super::Lowering;
use super::flop::Flop;
use super::memory_cells::{Memory, WritePort};
use crate::constant::Bit;
use crate::{Result, fail};

/// The 64-bit words of a memory that starts with contents, which the design spells out.
const MAX_INITIAL_WORDS: usize = 1 << 24;

impl<'a> Lowering<'a> {
    /// The variable that each read port's logic drives.
    pub(super) fn place_reads(&mut self, memory: &Memory<'_>, flops: &mut Vec<Flop>) -> Result<Vec<Net>> {
        let mut nets = Vec::new();
        for port in &memory.reads {
            self.wiring.at(port.span);
            let net = self.wiring.add_net("(read)", Type::Bits(memory.width as u32));
            let controls = port.controls;
            let span = port.span;
            if controls.clock.is_none() {
                self.homes.settle(port.data, &net, span)?;
            } else {
                let (read, [initial, loaded, reset]) = (self.homes.add_bits(memory.width), &port.values);
                self.homes.settle(&read, &net, span)?;
                for ((&q, d), at) in port.data.iter().zip(read).zip(0..).filter(|((q, _), _)| !q.is_constant()) {
                    self.homes.initial.extend(initial.bit(at).then_some((q, true)));
                    flops.push(Flop {
                        controls,
                        q,
                        d,
                        loaded: loaded.bit(at).into(),
                        reset_value: reset.bit(at).into(),
                        span,
                    });
                }
            }
            nets.push(net);
        }
        Ok(nets)
    }

    pub(super) fn memory(&mut self, memory: &Memory<'a>, read_data: Vec<Net>) -> Result<()> {
        self.wiring.at(memory.span);
        let array = self.wiring.add_net(memory.name, Type::array(Type::Bits(memory.width as u32), memory.size as u32));
        if !memory.contents.is_empty() {
            self.wiring.initialize(&array, Expr::constant(array.ty.clone(), contents(memory)?));
        }
        if !memory.name.starts_with('$') {
            let (scope, name) = self.scope_of(memory.name);
            let signal = Signal { first_indices: vec![memory.offset], ..array.signal(name, SignalKind::Variable) };
            self.wiring.show(scope, signal);
        }
        for (port, net) in memory.reads.iter().zip(read_data) {
            let mut word = array.read().element(self.index(memory, &port.address));
            let seen = memory
                .writes
                .iter()
                .filter(|write| port.controls.clock == Some(write.clock) && (port.sees)(write.number));
            for write in seen {
                let bits = port.address.len().max(write.address.len()).max(1);
                let is_same = equal(
                    self.homes.read_as(&port.address, bits, false),
                    self.homes.read_as(&write.address, bits, false),
                );
                let written =
                    self.wiring.share(mux(is_same, self.homes.read(write.enables), gates::zero(word.width())));
                word =
                    self.wiring.share(or(and(word, not(written.clone())), and(self.homes.read(write.data), written)));
            }
            self.wiring.assign(&net, word);
        }
        for write in memory.writes.iter().filter(|write| !write.clock.0.is_constant()) {
            let trigger = edge(self.homes.read(&[write.clock.0]), write.clock.1);
            self.wiring.on_edges(vec![trigger], self.write(memory, &array, write));
        }
        Ok(())
    }

    /// Each bit has an enable, but neighbours mostly share theirs.
    fn write(&self, memory: &Memory<'_>, array: &Net, port: &WritePort<'_>) -> Vec<Stmt> {
        let word = array.place().element(self.index(memory, &port.address));
        let mut offset = 0;
        let mut body = Vec::new();
        for run in port.enables.chunk_by(|low, high| low == high) {
            let place = if run.len() == memory.width {
                word.clone()
            } else {
                word.clone().slice(offset as u32, run.len() as u32)
            };
            let store = Stmt::non_blocking(place, self.homes.read(&port.data[offset..][..run.len()]));
            body.extend(when(self.homes.read(&run[..1]), vec![store]));
            offset += run.len();
        }
        body
    }

    /// Negative addresses wrap around at the width of the port.
    fn index(&self, memory: &Memory<'_>, address: &[Bit]) -> Expr {
        let width = if memory.offset > 0 { address.len().max(32) } else { address.len().max(1) };
        let first = Expr::bits(Bits::from_i64(width as u32, memory.offset.into()));
        binary(BinaryOp::Sub, self.homes.read_as(address, width, false), first)
    }
}

fn contents(memory: &Memory<'_>) -> Result<Value> {
    if memory.size * memory.width.div_ceil(64) > MAX_INITIAL_WORDS {
        return fail(memory.span, format!("a memory with contents may take at most {} MiB", MAX_INITIAL_WORDS >> 17));
    }
    let mut words = vec![Bits::zero(memory.width as u32); memory.size];
    for (index, value, given) in &memory.contents {
        let kept = BinaryOp::And.apply(&words[*index], &UnaryOp::Not.apply(given));
        words[*index] = BinaryOp::Or.apply(&kept, &BinaryOp::And.apply(value, given));
    }
    Ok(Value::Items(words.into_iter().map(Value::Bits).collect()))
}
