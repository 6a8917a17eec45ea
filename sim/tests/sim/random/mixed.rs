//! Random designs in which compiled logic, interpreted logic, latches and threads all feed one another.
//!
//! They may have races, so only our own engines must agree on them. Each process is one line, which the reducer can
//! drop.

use fastrand::Rng;

use super::expr::pick;

const END: u32 = 1201;
const STROBES: [&str; 3] = ["strobe", "strobes[0]", "strobes[1]"];

pub fn design(seed: u64) -> String {
    let bytes = ["count", "noise[7:0]", "noise[31:24]", "poked"].map(String::from).to_vec();
    let mut writer = Writer { rng: Rng::with_seed(seed), bytes, lines: Vec::new() };
    writer.top();
    writer.lines.join("\n") + "\n"
}

struct Writer {
    rng: Rng,
    /// The signals so far, all of eight bits.
    bytes: Vec<String>,
    lines: Vec<String>,
}

impl Writer {
    fn top(&mut self) {
        self.lines.extend([
            "module mixed; bit clk = 0; always #10 clk = ~clk;".into(),
            "bit strobe = 0; bit [1:0] strobes = 0; bit [7:0] count = 0, poked = 0; bit [127:0] one = 1;".into(),
            format!("bit [31:0] noise = {};", self.rng.u32(..)),
            "always @(posedge clk) begin count <= count + 1; noise <= noise * 69069 + 1; one <= one; end".into(),
        ]);
        for n in 0..self.rng.usize(4..14) {
            let name = format!("s{n}");
            let process = self.process(&name);
            self.lines.push(format!("logic [7:0] {name}; bit [15:0] sum_{name} = 0;"));
            self.lines.push(process);
            self.lines.push(format!("always @(posedge clk) sum_{name} <= sum_{name} * 3 + {name};"));
            self.lines.push(format!("initial #{END} $display(\"{name} %h %h\", {name}, sum_{name});"));
            self.bytes.push(name);
        }
        for _ in 0..self.rng.usize(..3) {
            let steps: String = (0..self.rng.usize(2..7)).map(|_| self.step()).collect();
            let pause = *pick(&mut self.rng, &["#7;", "#20;", "@(negedge clk);", "#130;"]);
            self.lines.push(format!("initial forever begin {pause} {steps}end"));
        }
        self.lines.push(format!("initial #{END} $display(\"count %0d\", count);"));
        self.lines.push(format!("initial #{} $finish(0);", END + 2));
        self.lines.push("endmodule".into());
    }

    /// Later signals are likelier, which makes chains.
    fn byte(&mut self) -> String {
        let count = self.bytes.len();
        self.bytes[self.rng.usize(..count).max(self.rng.usize(..count))].clone()
    }

    fn value(&mut self) -> String {
        let operator = *pick(&mut self.rng, &["+", "^", "-", "|"]);
        format!("8'({} {operator} {})", self.byte(), self.byte())
    }

    fn condition(&mut self) -> String {
        format!("({} & 8'd{}) == 0", self.value(), pick(&mut self.rng, &[1, 2, 3, 6]))
    }

    /// Something that drives `name`.
    fn process(&mut self, name: &str) -> String {
        let value = self.value();
        let condition = self.condition();
        match self.rng.u8(..14) {
            0 | 1 => format!("assign {name} = {value};"),
            // No kernel divides so wide, or knows of reals or forces.
            2 => format!("assign {name} = 8'({value} / one);"),
            3 => format!("assign {name} = 8'($rtoi({value} * 1.0));"),
            4 => format!("assign {name} = {value}; initial #{} force {name} = 0;", 2 * END),
            5 | 6 => format!("always_latch if ({condition}) {name} = {value};"),
            7 => format!("always @* if ({condition}) {name} = 8'({value} / one);"),
            // A loop as a whole, though not bit by bit.
            8 => format!("assign {name} = {value} ^ {{{name}[6:0], 1'b0}};"),
            9 => format!(
                "bit on_{name}; bit [7:0] a_{name}; always_comb on_{name} = a_{name}[0]; \
                 always @* begin a_{name} = {value}; if (on_{name}) {name} = {}; end",
                self.byte()
            ),
            10 => format!("always_comb begin {name} = {value}; assert ({name} != 8'd{}); end", self.rng.u8(..16)),
            _ => {
                let edge = *pick(&mut self.rng, &["posedge", "negedge"]);
                let other = *pick(&mut self.rng, &["", "", " or posedge clk", " iff count[0]"]);
                let strobe = *pick(&mut self.rng, &STROBES);
                format!("always @({edge} {strobe}{other}) {name} <= {name} + {value} + 1;")
            }
        }
    }

    /// A statement of a thread. Most that look like waits may not wait at all.
    fn step(&mut self) -> String {
        let strobe = *pick(&mut self.rng, &STROBES);
        match self.rng.u8(..10) {
            0..=3 => format!("{strobe} = !{strobe}; "),
            4 => format!("{strobe} = 1; repeat ({} & 8'd1) @(negedge clk); {strobe} = 0; ", self.byte()),
            5 => format!("{strobe} = 0; wait ({} || count[1]); {strobe} = 1; ", self.condition()),
            6 => format!("while ({} && count[0]) @(posedge clk); ", self.condition()),
            7 => format!("fork {strobe} = 1; {strobe} = 0; join "),
            8 => format!("poked = {}; ", self.value()),
            _ => "#0; ".into(),
        }
    }
}
