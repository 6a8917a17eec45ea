//! The functions that call the kernels, one region of a time step after another.

use fud3_sim_ir::Region;
use fud3_sim_netlist::scratch::{FAILING, STATUS};
use fud3_sim_netlist::{EffectSite, Slot};
use wasm_encoder::BlockType::Empty;
use wasm_encoder::{Function, InstructionSink, ValType};

use super::map::{Map, entry, word};
use super::{LOG_END, REPORT};

/// How often one time step may settle its logic.
const MAX_ROUNDS: i32 = 100_000;

/// What `step` returns.
enum Outcome {
    Settled = 0,
    /// Combinational logic has called a function in which a check fails.
    Failing = 1,
    /// Logic, or a clock that a register drives, keeps changing.
    Endless = 2,
}

/// The locals of `step`.
const ROUNDS: u32 = 0;
const CHANGED: u32 = 1;
const ENDED: u32 = 2;

pub(super) struct Scheduler<'a> {
    pub map: &'a Map,
    pub effects: &'a [EffectSite],
    /// The numbers of functions.
    pub settle: u32,
    pub trigger: u32,
    pub loops: Vec<u32>,
    pub commit: u32,
}

impl Scheduler<'_> {
    /// Triggering makes it see the signals as they are. What that sets off was done at time 0.
    pub fn start(&self) -> Function {
        let mut function = Function::new([]);
        let code = &mut function.instructions();
        code.call(self.settle).call(self.commit).drop();
        code.call(self.trigger).i32_const(self.map.log_start() as i32).global_set(LOG_END);
        self.effects.iter().for_each(|site| self.clear(code, site.reached));
        code.end();
        function
    }

    pub fn step(&self) -> Function {
        let mut function = Function::new([(3, ValType::I32)]);
        let code = &mut function.instructions();
        code.loop_(Empty);
        code.local_get(ROUNDS).i32_const(1).i32_add().local_tee(ROUNDS).i32_const(MAX_ROUNDS).i32_gt_u();
        code.if_(Empty).i32_const(Outcome::Endless as i32).return_().end();

        for region in Region::ORDER {
            match region {
                // A module has no threads and no delays.
                Region::Threads | Region::Inactive | Region::Observed | Region::Reactive => {}
                Region::Logic => self.settle_logic(code),
                Region::Edges => self.run_edges(code),
                Region::NonBlocking => _ = code.call(self.commit).br_if(0),
            }
        }
        code.end();

        self.if_set(code, FAILING);
        code.i32_const(Outcome::Failing as i32).return_().end();
        code.i32_const(Outcome::Settled as i32).end();
        function
    }

    /// Starts the round again if a combinational loop has changed anything.
    fn settle_logic(&self, code: &mut InstructionSink) {
        code.call(self.settle).call(self.commit).drop();
        code.i32_const(0).local_set(CHANGED);
        for &kernel in &self.loops {
            code.call(kernel).call(self.commit).local_get(CHANGED).i32_or().local_set(CHANGED);
            self.merge_failing(code);
        }
        code.local_get(CHANGED).br_if(0);
    }

    fn run_edges(&self, code: &mut InstructionSink) {
        code.call(self.trigger);
        self.if_set(code, STATUS);
        self.clear(code, STATUS);
        self.report_effects(code);
        code.end();
    }

    /// The kernel of a loop has a scratch of its own.
    fn merge_failing(&self, code: &mut InstructionSink) {
        let failing = Slot::Scratch(FAILING);
        let all = word(self.map.address(failing));
        let own = word(self.map.loop_address(failing));
        code.i32_const(0).i32_const(0).i64_load(all).i32_const(0).i64_load(own).i64_or().i64_store(all);
    }

    fn report_effects(&self, code: &mut InstructionSink) {
        let mut numbers = 0..;
        for process in self.effects.chunk_by(|a, b| a.process == b.process) {
            code.i32_const(0).local_set(ENDED);
            for (site, number) in process.iter().zip(&mut numbers) {
                self.if_set(code, site.reached);
                self.clear(code, site.reached);
                code.local_get(ENDED).i32_eqz().if_(Empty);
                code.i32_const(number).call(REPORT).i32_const(site.ends_process.into()).local_set(ENDED);
                code.end().end();
            }
        }
    }

    /// Opens a block that runs unless a word of the scratch is 0.
    fn if_set(&self, code: &mut InstructionSink, scratch: u32) {
        code.i32_const(0).i64_load(word(self.map.address(Slot::Scratch(scratch)))).i32_wrap_i64().if_(Empty);
    }

    fn clear(&self, code: &mut InstructionSink, scratch: u32) {
        code.i32_const(0).i64_const(0).i64_store(word(self.map.address(Slot::Scratch(scratch))));
    }
}

/// Does the writes in the log, and empties it. Returns whether one changed anything.
pub(super) fn commit(map: &Map) -> Function {
    let [next, target, old, new, flipped] = [0, 1, 2, 3, 4];
    let mut function = Function::new([(2, ValType::I32), (3, ValType::I64)]);
    let code = &mut function.instructions();
    code.i32_const(map.log_start() as i32).local_set(next);
    code.loop_(Empty).local_get(next).global_get(LOG_END).i32_lt_u().if_(Empty);

    code.local_get(next).i64_load(word(entry::ADDRESS)).i32_wrap_i64().local_tee(target);
    code.local_get(target).i64_load(word(0)).local_tee(old);
    code.local_get(next).i64_load(word(entry::BITS)).i64_const(-1).i64_xor().i64_and();
    code.local_get(next).i64_load(word(entry::VALUE)).i64_or().local_tee(new).i64_store(word(0));
    code.local_get(old).local_get(new).i64_xor().local_get(flipped).i64_or().local_set(flipped);

    code.local_get(next).i32_const(entry::SIZE as i32).i32_add().local_set(next).br(1).end().end();
    code.i32_const(map.log_start() as i32).global_set(LOG_END);
    code.local_get(flipped).i64_const(0).i64_ne().end();
    function
}
