//! Runs a design's WebAssembly module in wasmi, knowing only what the module says of itself.

use std::collections::BTreeMap;

use serde_json::Value;
use wasmi::{Caller, Engine, Extern, Linker, Memory, Store, TypedFunc};

pub struct Module {
    pub interface: Value,
    store: Store<String>,
    memory: Memory,
    step: TypedFunc<(), i32>,
    /// The address and the width of each vector and each element of an array.
    vectors: BTreeMap<String, (usize, usize)>,
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn words(memory: &[u8], address: usize, width: usize) -> Vec<u64> {
    memory[address..].as_chunks().0[..width.div_ceil(64)].iter().map(|&word| u64::from_le_bytes(word)).collect()
}

/// It knows `%h`, and takes any other conversion for `%0d`.
fn render(message: &Value, memory: &[u8]) -> String {
    let piece = |piece: &Value| {
        if let Some(text) = piece.as_str() {
            return text.to_owned();
        }
        let width = number(&piece["bits"]);
        let words = words(memory, number(&piece["address"]), width);
        if piece["spec"]["conversion"] != "h" {
            return words[0].to_string();
        }
        let digits: String = words.iter().rev().map(|word| format!("{word:016x}")).collect();
        digits[digits.len() - width.div_ceil(4)..].to_owned()
    };
    let text: String = items(&message["pieces"]).iter().map(piece).collect();
    match message["task"].as_str().unwrap() {
        "write" => text,
        task => format!("{task} at {}: {text}\n", message["place"].as_str().unwrap()),
    }
}

fn vectors(interface: &Value) -> BTreeMap<String, (usize, usize)> {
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
            let address = number(&signal["address"]);
            let width = number(&signal["width"]);
            vectors.extend(names.into_iter().zip((address..).step_by(8 * width.div_ceil(64)).map(|at| (at, width))));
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

    pub fn names(&self) -> Vec<String> {
        self.vectors.keys().cloned().collect()
    }

    pub fn peek_wide(&self, name: &str) -> Vec<u64> {
        let (address, width) = self.vectors[name];
        words(self.memory.data(&self.store), address, width)
    }

    pub fn peek(&self, name: &str) -> u64 {
        self.peek_wide(name)[0]
    }

    /// Returns the outcome of the time step.
    pub fn poke(&mut self, name: &str, value: u64) -> i32 {
        self.memory.write(&mut self.store, self.vectors[name].0, &value.to_le_bytes()).unwrap();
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
