//! Runs a design's WebAssembly module in wasmi, knowing only what the module says of itself.

use std::collections::BTreeMap;

use fud3_sim_ir::Logic;
use serde_json::Value;
use wasmi::{Caller, Engine, Extern, Linker, Memory, Store, TypedFunc};

pub struct Module {
    pub interface: Value,
    store: Store<String>,
    memory: Memory,
    step: TypedFunc<(), i32>,
    /// Each vector, and each element of an array.
    vectors: BTreeMap<String, Vector>,
}

#[derive(Clone, Copy)]
struct Vector {
    address: usize,
    width: usize,
    four_states: bool,
}

impl Vector {
    fn of(described: &Value) -> Self {
        let four_states = described["four_states"].as_bool().unwrap();
        Self { address: number(&described["address"]), width: number(&described["width"]), four_states }
    }

    fn plane_size(self) -> usize {
        8 * self.width.div_ceil(64)
    }

    fn digits(self, memory: &[u8]) -> String {
        let bit = |address: usize, at: usize| memory[address + at / 8] >> (at % 8) & 1;
        let is_known = |at| !self.four_states || bit(self.address + self.plane_size(), at) == 1;
        let digit = |at| if is_known(at) { ['0', '1'] } else { ['x', 'z'] }[usize::from(bit(self.address, at))];
        (0..self.width).rev().map(digit).collect()
    }
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// It knows `%h`, and takes any other conversion for `%0d`.
fn render(message: &Value, memory: &[u8]) -> String {
    let piece = |piece: &Value| {
        if let Some(text) = piece.as_str() {
            return text.to_owned();
        }
        let vector = Vector::of(&piece["vector"]);
        let value = Logic::parse(vector.width as u32, &vector.digits(memory), 2).unwrap();
        if piece["spec"]["conversion"] == "h" { value.to_digits(4) } else { value.to_decimal(false) }
    };
    let text: String = items(&message["pieces"]).iter().map(piece).collect();
    match message["task"].as_str().unwrap() {
        "write" => text,
        task => format!("{task} at {}: {text}\n", message["place"].as_str().unwrap()),
    }
}

fn vectors(interface: &Value) -> BTreeMap<String, Vector> {
    let mut paths = Vec::<String>::new();
    let mut vectors = BTreeMap::new();
    for scope in items(&interface["scopes"]) {
        let above = scope["parent"].as_u64().map_or("", |parent| &paths[parent as usize]);
        let path = format!("{above}{}.", scope["name"].as_str().unwrap());
        for signal in items(&scope["signals"]) {
            let mut names = vec![format!("{path}{}", signal["name"].as_str().unwrap())];
            for dimension in items(&signal["dimensions"]) {
                let indices = number(&dimension[0])..number(&dimension[0]) + number(&dimension[1]);
                names = names.iter().flat_map(|name| indices.clone().map(move |n| format!("{name}[{n}]"))).collect();
            }
            let first = Vector::of(signal);
            let addresses = (first.address..).step_by(first.plane_size() << usize::from(first.four_states));
            vectors.extend(names.into_iter().zip(addresses.map(|address| Vector { address, ..first })));
        }
        paths.push(path);
    }
    vectors
}

impl Module {
    pub fn new(bytes: &[u8]) -> Self {
        let engine = Engine::default();
        let module = wasmi::Module::new(&engine, bytes).unwrap();
        let section = module.custom_sections().find(|section| section.name() == "fud3").unwrap();
        let interface: Value = serde_json::from_slice(section.data()).unwrap();
        let mut store = Store::new(&engine, String::new());
        let mut linker = Linker::new(&engine);
        let messages = interface["messages"].clone();
        let report = move |mut caller: Caller<'_, String>, number: i32| {
            let memory = caller.get_export("memory").and_then(Extern::into_memory).unwrap();
            let text = render(&messages[number as usize], memory.data(&caller));
            *caller.data_mut() += &text;
        };
        linker.func_wrap("fud3", "report", report).unwrap();
        let instance = linker.instantiate_and_start(&mut store, &module).unwrap();
        let memory = instance.get_memory(&store, "memory");
        let step = instance.get_typed_func(&store, "step");
        Self { vectors: vectors(&interface), interface, store, memory: memory.unwrap(), step: step.unwrap() }
    }

    pub fn top(&self) -> String {
        let is_top = |scope: &&Value| scope["parent"].is_null() && scope["module"].is_string();
        items(&self.interface["scopes"]).iter().find(is_top).map_or("", |top| top["name"].as_str().unwrap()).into()
    }

    /// Those of the top, which start as 0.
    pub fn inputs(&self) -> Vec<String> {
        let top = self.top();
        let scope = items(&self.interface["scopes"]).iter().find(|scope| scope["name"] == *top).unwrap();
        let inputs = items(&scope["signals"]).iter().filter(|signal| signal["kind"] == "input");
        inputs.map(|input| format!("{top}.{}", input["name"].as_str().unwrap())).collect()
    }

    pub fn names(&self) -> Vec<String> {
        self.vectors.keys().cloned().collect()
    }

    pub fn peek_logic(&self, name: &str) -> String {
        self.vectors[name].digits(self.memory.data(&self.store))
    }

    pub fn peek(&self, name: &str) -> u64 {
        u64::from_str_radix(&self.peek_logic(name), 2).unwrap()
    }

    /// Returns the outcome of the time step.
    pub fn poke(&mut self, name: &str, value: u64) -> i32 {
        self.memory.write(&mut self.store, self.vectors[name].address, &value.to_le_bytes()).unwrap();
        self.step.call(&mut self.store, ()).unwrap()
    }

    pub fn take_printed(&mut self) -> String {
        std::mem::take(self.store.data_mut())
    }

    /// The reports that combinational logic reaches just now.
    pub fn failed_checks(&self) -> String {
        let memory = self.memory.data(&self.store);
        let failed = items(&self.interface["checks"]).iter().filter(|check| memory[number(&check["address"])] != 0);
        failed.map(|check| render(&check["message"], memory)).collect()
    }
}
