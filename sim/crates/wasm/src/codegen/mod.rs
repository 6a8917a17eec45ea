//! From kernels to a module.

mod map;
mod scheduler;
mod step;
mod value;

use fud3_sim_netlist::Kernel;
use wasm_encoder::{
    CodeSection, ConstExpr, CustomSection, DataSection, EntityType, ExportKind, ExportSection, Function,
    FunctionSection, GlobalSection, GlobalType, ImportSection, MemorySection, MemoryType, Module, StartSection,
    TypeSection, ValType,
};

pub(crate) use map::{Map, WORD};

use crate::logic::Logic;
use scheduler::Scheduler;
use step::{Emitter, Stores};

/// The numbers of the signatures.
const PROCEDURE: u32 = 0;
const QUERY: u32 = 1;
const HANDLER: u32 = 2;

/// The one imported function, which comes before the module's own.
const REPORT: u32 = 0;
/// The one global: the address at which the next logged write goes.
const LOG_END: u32 = 0;

const PAGE: u64 = 1 << 16;
/// In words. With this, the largest state makes fewer segments than the 100,000 that browsers take.
const SEGMENT: usize = 512;

#[derive(Default)]
struct Functions {
    signatures: FunctionSection,
    code: CodeSection,
}

impl Functions {
    fn next(&self) -> u32 {
        REPORT + 1 + self.code.len()
    }

    fn add(&mut self, signature: u32, function: &Function) -> u32 {
        let number = self.next();
        self.signatures.function(signature);
        self.code.function(function);
        number
    }

    /// Returns its entry.
    fn add_kernel(&mut self, kernel: &Kernel, stores: Stores, map: &mut Map) -> u32 {
        let entry = self.next();
        for part in &kernel.parts {
            self.add(PROCEDURE, &Emitter::part(part, entry, stores, map));
        }
        entry
    }
}

pub(crate) fn module(logic: &Logic, state: &[u64], mut map: Map, interface: &[u8]) -> Vec<u8> {
    let mut functions = Functions::default();
    let settle = functions.add_kernel(&logic.settle, Stores::AsScheduled, &mut map);
    let trigger = functions.add_kernel(&logic.trigger, Stores::AsScheduled, &mut map);
    let loops = logic.loops.iter().map(|kernel| functions.add_kernel(kernel, Stores::Logged, &mut map)).collect();
    let commit = functions.add(QUERY, &scheduler::commit(&map));
    let scheduler = Scheduler { map: &map, effects: &logic.effects, settle, trigger, loops, commit };
    let start = functions.add(PROCEDURE, &scheduler.start());
    let step = functions.add(QUERY, &scheduler.step());

    let mut types = TypeSection::new();
    types.ty().function([], []);
    types.ty().function([], [ValType::I32]);
    types.ty().function([ValType::I32], []);
    let pages = u64::from(map.end()).div_ceil(PAGE);
    let memory =
        MemoryType { minimum: pages, maximum: Some(pages), memory64: false, shared: false, page_size_log2: None };
    let log_end = GlobalType { val_type: ValType::I32, mutable: true, shared: false };
    let mut data = DataSection::new();
    add_data(&mut data, 0, state);
    add_data(&mut data, map.constants_start(), map.constants());

    let mut module = Module::new();
    module
        .section(&types)
        .section(ImportSection::new().import("fud3", "report", EntityType::Function(HANDLER)))
        .section(&functions.signatures)
        .section(MemorySection::new().memory(memory))
        .section(GlobalSection::new().global(log_end, &ConstExpr::i32_const(map.log_start() as i32)))
        .section(ExportSection::new().export("memory", ExportKind::Memory, 0).export("step", ExportKind::Func, step))
        .section(&StartSection { function_index: start })
        .section(&functions.code)
        .section(&data)
        .section(&CustomSection { name: "fud3".into(), data: interface.into() });
    module.finish()
}

/// Memory starts as zeros, so those are left out.
fn add_data(data: &mut DataSection, start: u32, words: &[u64]) {
    for (n, segment) in words.chunks(SEGMENT).enumerate() {
        if let Some(last) = segment.iter().rposition(|&word| word != 0) {
            let address = ConstExpr::i32_const((start + (n * SEGMENT) as u32 * WORD) as i32);
            let bytes: Vec<u8> = segment[..=last].iter().flat_map(|word| word.to_le_bytes()).collect();
            data.active(0, &address, bytes);
        }
    }
}
