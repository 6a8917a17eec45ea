//! Random designs that have no races, so that every simulator must print the same lines for them.
//!
//! Each declaration and process is one line, which the reducer can drop.

use fastrand::Rng;

use super::expr::{Scope, Signal, constant, pick, unknown_constant};

/// No clock has an edge at this time.
const END: u32 = 1601;
const ZERO: &str = "logic signed zero = 0;";
/// How the writer spells a non-blocking assignment, to tell it from a comparison.
const UPDATE: &str = "<=#";

/// The module `d<seed>` and its submodules. Each line that it prints starts with the seed.
pub fn design(seed: u64) -> String {
    draft(seed).replace(UPDATE, "<=")
}

/// The same, with a delay in some or all of its non-blocking assignments. It may have races.
pub fn with_delays(seed: u64) -> String {
    let mut rng = Rng::with_seed(!seed);
    let usual = *pick(&mut rng, &[1, 1, 1, 3, 9, 10, 25]);
    let percent = *pick(&mut rng, &[100, 100, 90, 50, 10]);
    let mut operator = || match rng.u32(..100) {
        0 => "<= #2".to_owned(),
        roll if roll < percent => format!("<= #{usual}"),
        _ => "<=".to_owned(),
    };
    draft(seed).split(UPDATE).map(str::to_owned).reduce(|text, part| text + &operator() + &part).unwrap()
}

fn draft(seed: u64) -> String {
    let mut writer =
        Writer { rng: Rng::with_seed(seed), seed, has_four_states: !seed.is_multiple_of(3), ..Writer::default() };
    writer.top();
    // The macro also turns Z into X, so where there may be one it must do so for both simulators.
    let known = if writer.has_four_states { "| zero" } else { "`ifndef FUD3 | zero `endif" };
    [vec![format!("`define KNOWN {known}")], writer.submodules, writer.lines].concat().join("\n") + "\n"
}

/// In a continuous assignment, Icarus 13 gives 0 for some values of over 64 bits divided by 1.
fn drive(wire: &str, value: &str) -> String {
    let divides = value.ends_with("`KNOWN") && (value.contains(" / ") || value.contains(" % "));
    format!("{} {wire} = {value};", if divides { "always_comb" } else { "assign" })
}

#[derive(Default)]
struct Writer {
    rng: Rng,
    seed: u64,
    has_four_states: bool,
    names: u32,
    lines: Vec<String>,
    submodules: Vec<String>,
}

/// When some registers are written.
struct Domain {
    event: String,
    /// The clock is a register's output, so wires may be changing at its edges.
    derived: bool,
}

impl Writer {
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn signal(&mut self, prefix: &str) -> Signal {
        let name = self.name(prefix);
        Signal { is_logic: self.has_four_states, ..Signal::random(&mut self.rng, name) }
    }

    fn wire(&mut self) -> Signal {
        let wire = self.signal("w");
        self.lines.push(format!("{};", wire.declaration()));
        wire
    }

    fn register(&mut self) -> Signal {
        let register = self.signal("r");
        let is_set = !register.is_logic || self.rng.u8(..4) > 0;
        let first = if is_set { format!(" = {}", constant(&mut self.rng, register.width)) } else { String::new() };
        self.lines.push(format!("{}{first};", register.declaration()));
        register
    }

    fn top(&mut self) {
        self.lines.push(format!("module d{}; {ZERO}", self.seed));
        self.lines.push("bit clk = 0; always #10 clk = ~clk;".into());
        let mut state = self.stimulus();
        let domains = self.domains(&state);
        let registers: Vec<_> = (0..self.rng.usize(1..10)).map(|_| self.register()).collect();
        state.signals.extend(registers.iter().cloned());
        state.memories = (0..self.rng.usize(..3)).map(|_| self.memory()).collect();
        state.functions = (0..self.rng.usize(..3)).map(|_| self.function()).collect();

        let mut all = state.clone();
        for _ in 0..self.rng.usize(1..14) {
            let wires = self.logic(&all, &state);
            all.signals.extend(wires);
        }
        let scope = |domain: &Domain| if domain.derived { &state } else { &all };
        for group in registers.chunks(self.rng.usize(1..4)) {
            let domain = pick(&mut self.rng, &domains);
            self.clocked(domain, group, scope(domain));
        }
        for memory in &state.memories {
            let domain = pick(&mut self.rng, &domains);
            self.memory_writes(domain, memory, scope(domain));
        }
        self.observe(&all, &state);
        self.lines.push("endmodule".into());
    }

    /// Noise, a counter, a small state machine and a reset.
    fn stimulus(&mut self) -> Scope {
        let signal = |name: &str, width| Signal { name: name.into(), width, signed: false, is_logic: false };
        let mut scope = Scope { signals: vec![signal("count", 8), signal("noise", 64)], ..Scope::default() };
        let noise = self.rng.u64(..);
        self.lines.push(format!("bit [63:0] noise = 64'd{noise}; bit [7:0] count; bit [2:0] phase; bit rst;"));
        self.lines.push(
            "always @(posedge clk) noise <=# {noise[40:0], noise[63:41]} * 64'd2685821657736338717 + 64'd1;".into(),
        );
        self.lines.push("always @(posedge clk) begin count <=# count + 8'd1; rst <=# noise[12:9] == 4'd0; end".into());
        let arm = |phase| {
            format!(
                "3'd{phase}: if ({}) phase <=# 3'd{};",
                scope.condition(&mut self.rng, 0),
                (phase + self.rng.u8(1..3)) % 6
            )
        };
        let arms: Vec<_> = (0..6).map(arm).collect();
        self.lines.push(format!("always @(posedge clk) case (phase) {} endcase", arms.join(" ")));
        scope.signals.push(signal("phase", 3));
        scope
    }

    fn domains(&mut self, state: &Scope) -> Vec<Domain> {
        let domain = |event: &str, derived| Domain { event: event.into(), derived };
        let mut domains = vec![domain("posedge clk", false), domain("posedge clk", false)];
        for _ in 0..self.rng.usize(..5).saturating_sub(2) {
            let clock = self.name("clk");
            let rise = format!("posedge {clock}");
            match self.rng.u8(..4) {
                0 => domains.push(domain("negedge clk", false)),
                1 => {
                    let half = pick(&mut self.rng, &[6, 10, 14, 20, 30]);
                    self.lines.push(format!("bit {clock} = 0; always #{half} {clock} = ~{clock};"));
                    domains.push(domain(&rise, false));
                }
                2 => {
                    self.lines.push(format!("bit {clock} = 0; always @(posedge clk) {clock} <=# ~{clock};"));
                    domains.push(domain(&rise, true));
                }
                _ => {
                    let enable = state.condition(&mut self.rng, 0);
                    self.lines.push(format!("bit on_{clock}; always @(negedge clk) on_{clock} <=# {enable};"));
                    self.lines.push(format!("bit {clock}; assign {clock} = clk & on_{clock};"));
                    domains.push(domain(&rise, false));
                }
            }
        }
        domains
    }

    fn memory(&mut self) -> (String, u32) {
        let memory = self.signal("m");
        let words = self.rng.u32(1..20);
        self.lines.push(format!("{} [0:{}];", memory.declaration(), words - 1));
        (memory.name, words)
    }

    fn function(&mut self) -> String {
        let [result, a, b, local] = ["f", "a", "b", "t"].map(|prefix| self.signal(prefix));
        let header = format!("{} (input {}, input {})", result.declaration(), a.declaration(), b.declaration());
        let mut scope = Scope { signals: vec![a, b], ..Scope::default() };
        let first = format!("{}; {} = {};", local.declaration(), local.name, scope.value(&mut self.rng));
        scope.signals.push(local.clone());
        let body = self.stmt(&[local], "=", &scope, 2);
        let last = format!("{} = {};", result.name, scope.value(&mut self.rng));
        self.lines.push(format!("function automatic {header}; {first} {body} {last} endfunction"));
        result.name
    }

    /// Some combinational logic, and the wires that it drives.
    fn logic(&mut self, scope: &Scope, state: &Scope) -> Vec<Signal> {
        let wire = self.wire();
        let name = &wire.name;
        let line = match self.rng.u8(..14) {
            12 | 13 if self.has_four_states => self.bus(&wire, scope),
            0..=2 => {
                let wires = vec![wire, self.wire()];
                self.always_comb(&wires, scope);
                return wires;
            }
            3 => self.instance(&wire, scope),
            4 if wire.width > 1 => {
                // A loop as a whole, though not bit by bit.
                let split = self.rng.u32(1..wire.width);
                let top = wire.width - 1;
                let low = format!("part_{name}[{}:0]", split - 1);
                let mask = scope.expr(&mut self.rng, 1);
                let parts = format!(
                    "assign part_{name}[{top}:{split}] = {low} + {mask}, {low} = {};",
                    scope.expr(&mut self.rng, 2)
                );
                format!("wire [{top}:0] part_{name}; {parts} assign {name} = part_{name};")
            }
            5 if self.rng.bool() => format!("always @(noise or phase) if (phase[0]) {name} = noise;"),
            6 => {
                let choice = |_| format!("{} ? {} : ", state.condition(&mut self.rng, 1), scope.expr(&mut self.rng, 1));
                format!("assign {name} = {}1'b0;", (0..5).map(choice).collect::<String>())
            }
            _ => drive(name, &scope.value(&mut self.rng)),
        };
        self.lines.push(line);
        vec![wire]
    }

    /// A net with several drivers, each of which is off at times.
    fn bus(&mut self, output: &Signal, scope: &Scope) -> String {
        let Signal { name, width, .. } = output;
        let kind = pick(&mut self.rng, &["wire", "wire", "tri", "wand", "wor", "tri0", "tri1"]);
        let mut line = format!("{kind} [{}:0] bus_{name}; ", width - 1);
        for _ in 0..self.rng.usize(1..4) {
            let on = scope.condition(&mut self.rng, 1);
            let off =
                if self.rng.u8(..8) == 0 { unknown_constant(&mut self.rng, *width) } else { format!("{width}'bz") };
            // Under an unknown condition Icarus merges two Z into Z, and the standard into X. The `~` leaves no Z.
            line += &format!("assign bus_{name} = {on} ? ~({}) : {off}; ", scope.expr(&mut self.rng, 1));
        }
        line + &format!("assign {name} = bus_{name};")
    }

    fn always_comb(&mut self, wires: &[Signal], scope: &Scope) {
        let mut scope = scope.clone();
        let mut body = String::new();
        for wire in wires {
            body += &format!("{} = {}; ", wire.name, scope.value(&mut self.rng));
            scope.signals.push(wire.clone());
        }
        let rest = self.stmt(wires, "=", &scope, 3);
        self.lines.push(format!("always_comb begin {body}{rest} end"));
    }

    /// An instance of a new module, whose ports differ in width and sign from what they connect to.
    fn instance(&mut self, output: &Signal, outer: &Scope) -> String {
        let module = self.name(&format!("d{}_sub", self.seed));
        let [a, b, y, held] = ["a", "b", "y", "r"].map(|prefix| self.signal(prefix));
        let ports = format!("input {}, input {}, output {}", a.declaration(), b.declaration(), y.declaration());
        let scope = Scope { signals: vec![held.clone(), a, b], ..Scope::default() };
        let update = self.stmt(std::slice::from_ref(&held), "<=#", &scope, 2);
        self.submodules.extend([
            format!("module {module} (input bit clk, {ports}); {ZERO}"),
            format!("{};", held.declaration()),
            format!("always @(posedge clk) {update}"),
            drive(&y.name, &scope.value(&mut self.rng)),
            "endmodule".into(),
        ]);
        let [a, b] = [(); 2].map(|()| &pick(&mut self.rng, &outer.signals).name);
        format!("{module} u_{0} (clk, {a}, {b}, {0});", output.name)
    }

    fn clocked(&mut self, domain: &Domain, registers: &[Signal], scope: &Scope) {
        let mut scope = scope.clone();
        let mut body = String::new();
        if self.rng.u8(..4) == 0 {
            let temporary = self.wire();
            body = format!("{} = {}; ", temporary.name, scope.value(&mut self.rng));
            scope.signals.push(temporary);
        }
        for _ in 0..=registers.len() {
            body += &self.stmt(registers, "<=#", &scope, 2);
        }
        let reset = format!("if (rst) {} <=# {}; else", registers[0].name, constant(&mut self.rng, 8));
        let event = &domain.event;
        self.lines.push(match self.rng.u8(..8) {
            0 => format!("always @({event} or posedge rst) {reset} begin {body} end"),
            1 => format!("always @({event}) {reset} begin {body} end"),
            _ => format!("always @({event}) begin {body} end"),
        });
    }

    fn memory_writes(&mut self, domain: &Domain, (name, words): &(String, u32), scope: &Scope) {
        let count = self.rng.usize(1..4);
        let rng = &mut self.rng;
        let write = |_| {
            let index = if rng.bool() { scope.index(rng) } else { format!("{} % 32'd{words}", scope.small(rng, 6)) };
            let part = if rng.u8(..4) == 0 { format!("[{} +: 1]", scope.small(rng, 4)) } else { String::new() };
            format!("if ({}) {name}[{index}]{part} <=# {}; ", scope.condition(rng, 1), scope.expr(rng, 2))
        };
        let writes: String = (0..count).map(write).collect();
        self.lines.push(format!("always @({}) begin {writes}end", domain.event));
    }

    fn stmt(&mut self, targets: &[Signal], assign: &str, scope: &Scope, depth: u32) -> String {
        let inner = |this: &mut Self| this.stmt(targets, assign, scope, depth - 1);
        let target = pick(&mut self.rng, targets);
        match if depth == 0 { self.rng.u8(6..14) } else { self.rng.u8(..14) } {
            0 | 1 => format!("begin if ({}) {} end ", scope.condition(&mut self.rng, 2), inner(self)),
            2 => format!("if ({}) {}else {}", scope.condition(&mut self.rng, 2), inner(self), inner(self)),
            3 => format!("begin {}{}end ", inner(self), inner(self)),
            4 | 5 => {
                let (keyword, digits) = *pick(&mut self.rng, &[("case", "01"), ("casez", "01?"), ("casex", "0101x?")]);
                let mut text = format!("{keyword} ({}) ", scope.small(&mut self.rng, 4));
                for _ in 0..self.rng.usize(1..6) {
                    let label: String =
                        (0..3).filter_map(|_| self.rng.choice(digits.as_bytes()).map(|&d| char::from(d))).collect();
                    text += &format!("4'b0{label}: {}", inner(self));
                }
                format!("{text}default: {}endcase ", if self.rng.bool() { inner(self) } else { "; ".into() })
            }
            6 => format!("{} {assign} {}; ", target.part(&mut self.rng), scope.expr(&mut self.rng, 2)),
            7 => {
                let part = format!("[{} +: {}]", scope.index(&mut self.rng), self.rng.u32(1..=target.width));
                format!("{}{part} {assign} {}; ", target.name, scope.expr(&mut self.rng, 2))
            }
            8 => {
                let rounds = target.width.min(self.rng.u32(1..9));
                let bit = scope.expr(&mut self.rng, 1);
                format!("for (int i = 0; i < {rounds}; i++) {}[i] {assign} ^({bit} >> i); ", target.name)
            }
            _ => format!("{} {assign} {}; ", target.name, scope.value(&mut self.rng)),
        }
    }

    /// Prints only some signals and only now and then, which leaves the optimizer free with the rest.
    fn observe(&mut self, all: &Scope, state: &Scope) {
        let seed = self.seed;
        let mut finals = Vec::new();
        for signal in &all.signals[3..] {
            let name = &signal.name;
            match self.rng.u8(..8) {
                0..=3 => {
                    let top = signal.width + 6;
                    let turned = format!("{{sum_{name}[{}:0], sum_{name}[{top}]}}", top - 1);
                    let mut mixed = format!("{turned} + {name}");
                    if signal.is_logic {
                        let states = format!(
                            "s[i] = {name}[i] === 1'b1 || {name}[i] === 1'bz; t[i] = {name}[i] === 1'b0 || {name}[i] === 1'bz;"
                        );
                        self.lines.push(format!("function automatic bit [{top}:0] code_{name}(bit unused); bit [{top}:0] s = 0, t = 0; for (int i = 0; i < {}; i++) begin {states} end return s + 3 * t; endfunction", signal.width.min(16)));
                        mixed = format!("{turned} + code_{name}(0)");
                    }
                    self.lines.push(format!("bit [{top}:0] sum_{name}; always @(posedge clk) sum_{name} <=# {mixed};"));
                    finals.push(format!("sum_{name}"));
                }
                4 => {
                    let when =
                        format!("count[2:0] == 3'd{} && {}", self.rng.u8(..8), state.condition(&mut self.rng, 0));
                    let print = format!("$display(\"{seed} %0d {name} %h\", $time, {name});");
                    self.lines.push(format!("always @(posedge clk) if ({when}) {print}"));
                }
                5 => finals.push(name.clone()),
                _ => {}
            }
        }
        finals.extend(state.memories.iter().map(|(name, words)| format!("{name}[{}]", self.rng.u32(..*words))));
        finals.push("count".into());
        self.lines.extend(finals.iter().map(|name| format!("initial #{END} $display(\"{seed} {name} %h\", {name});")));
        self.lines.push(format!("initial #{} $finish(0);", END + 2));
    }
}
