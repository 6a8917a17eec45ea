//! Random test benches, full of races: several clocks, threads with tasks and forks, queues, arrays and random numbers.

use fastrand::Rng;

const REGISTERS: usize = 4;
const VARIABLES: usize = 4;

struct Generator {
    rng: Rng,
    clocks: usize,
    /// The tasks that have been declared, which later code may call.
    tasks: usize,
    /// Whether the present code has the locals `a` and `b`, and whether it may wait.
    has_locals: bool,
    may_wait: bool,
}

pub fn design(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let clocks = rng.choice([1, 1, 2, 3]).unwrap();
    let mut it = Generator { rng, clocks, tasks: 0, has_locals: false, may_wait: false };
    let kind = it.pick(&["bit", "logic"]);
    let mut items =
        vec![format!("{kind} [7:0] q[$], m[4], r0 = 1, r1 = 2, r2 = 3, r3 = 4, v0 = 5, v1 = 6, v2 = 7, v3;")];
    items.push(
        "int sum = 0, seed = 1; logic rst = 0; logic [7:0] held; wire [7:0] w0 = r0 ^ v0, w1 = m[v1[1:0]] + r1;".into(),
    );
    items.push("always_latch if (v2[0]) held = w0;".into());
    let assign = it.pick(&["=", "=", "<="]);
    (0..clocks).for_each(|n| items.push(it.clock(n, assign)));
    (0..REGISTERS).for_each(|n| items.push(it.register(n)));
    (0..2).for_each(|_| items.push(it.task()));
    for n in 0..it.rng.usize(2..5) {
        items.push(it.process());
        items.push(format!(r#"always @({}) if (r{n} % 16 == 0) $display("r{n}");"#, it.edge()));
    }
    let shown = "sum, r0, r1, r2, r3, v0, v1, v2, v3, m[0], m[3], held, q.size(), $urandom, $random";
    items.push(format!(r#"initial begin repeat (4) #397 $display({shown}); $display("done"); $finish(0); end"#));
    format!("module t;\n{}\nendmodule\n", items.join("\n"))
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn clock(&mut self, n: usize, assign: &str) -> String {
        let [first, second] = [(); 2].map(|()| self.rng.u32(2..9));
        let driver = match self.rng.u32(..4) {
            0 => format!(
                "initial begin #{second}; forever begin c{n} {assign} 1; #{first} c{n} {assign} 0; #{second}; end end"
            ),
            1 => format!("initial #{} forever #{first} c{n} {assign} !c{n};", 40 * second),
            _ => format!("always #{first} c{n} {assign} !c{n};"),
        };
        format!("logic c{n} = {}; {driver}", self.rng.u32(..2))
    }

    fn edge(&mut self) -> String {
        format!("{} c{}", self.pick(&["posedge", "posedge", "negedge"]), self.rng.usize(..self.clocks))
    }

    fn register(&mut self, n: usize) -> String {
        let [edge, value] = [self.edge(), self.pure(2)];
        match self.rng.u32(..4) {
            0 => format!("always @({edge} or posedge rst) if (rst) r{n} <= 0; else r{n} <= {value};"),
            _ => format!("always @({edge}) r{n} <= {value};"),
        }
    }

    fn task(&mut self) -> String {
        self.has_locals = true;
        self.may_wait = true;
        let body = [self.block(1), self.wait(), self.block(1)].join(" ");
        self.tasks += 1;
        let direction = self.pick(&["output", "inout"]);
        format!("task automatic t{}(input [7:0] a, {direction} [7:0] b); {body} b = a + 1; endtask", self.tasks - 1)
    }

    fn process(&mut self) -> String {
        self.has_locals = true;
        self.may_wait = self.rng.u32(..4) > 0;
        let locals = "static logic [7:0] a = 1, b = 2;";
        if !self.may_wait {
            return format!("always @({}) begin {locals} {} end", self.edge(), self.block(2));
        }
        let locals = self.pick(&[locals, "automatic logic [7:0] a = 1, b = 2;"]);
        match self.rng.u32(..8) {
            0 => format!("initial begin {locals} fork {} {} join end", self.endless(), self.endless()),
            1 => format!("initial forever begin wait ({}); sum += $time; @({}); end", self.shared_test(), self.edge()),
            _ => format!("initial begin {locals} {} end", self.endless()),
        }
    }

    fn shared_test(&mut self) -> String {
        let subject = self.pick(&["v0", "r1", "w0", "w1", "q.size()"]);
        format!("{subject} % 32 == 3")
    }

    fn endless(&mut self) -> String {
        format!("forever begin {} {} end", self.wait(), self.block(2))
    }

    fn wait(&mut self) -> String {
        match self.rng.u32(..12) {
            0 => format!("@({} iff {});", self.edge(), self.test()),
            1 => format!("@(c{});", self.rng.usize(..self.clocks)),
            2 => format!("@({} or posedge rst);", self.edge()),
            _ => format!("@({});", self.edge()),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        let statements: Vec<String> = (0..self.rng.usize(1..4)).map(|_| self.statement(depth)).collect();
        format!("begin {} end", statements.join(" "))
    }

    fn statement(&mut self, depth: u32) -> String {
        let variable = format!("v{}", self.rng.usize(..VARIABLES));
        match self.rng.u32(..if depth == 0 { 9 } else { 17 }) {
            0 => format!("{variable} = {};", self.value()),
            1 => format!("{variable} <= {};", self.value()),
            2 => format!("{} = {};", self.pick(&["a", "b"]), self.value()),
            3 => format!("m[{} % 5] {} {};", self.pure(0), self.pick(&["=", "<="]), self.pure(1)),
            4 => format!("q.push_back({});", self.value()),
            5 => format!("if (q.size() > {}) sum ^= q.pop_front();", self.pick(&["0", "2", "140"])),
            6 | 7 => format!("sum = sum * 3 + int'({});", self.value()),
            8 => format!("if (sum % 29 == 0) {}", self.rare()),
            9 | 10 => format!("if ({}) {} else {}", self.test(), self.block(depth - 1), self.block(depth - 1)),
            11 => format!("repeat ({} % 3) {}", self.pure(0), self.block(depth - 1)),
            12 => {
                format!("for (int i = 0; i < 3; i++) begin {} if ({}) break; end", self.block(depth - 1), self.test())
            }
            13 | 14 if self.may_wait && self.tasks > 0 => {
                format!("t{}({}, {});", self.rng.usize(..self.tasks), self.pure(1), self.pick(&["b", "v3"]))
            }
            _ if self.may_wait => self.wait(),
            _ => format!("{variable} += {};", self.pure(1)),
        }
    }

    /// Something that needs the scheduler.
    fn rare(&mut self) -> &'static str {
        match self.rng.u32(..6) {
            0 if self.may_wait => "#3;",
            1 => "begin rst = 1; rst = 0; end",
            2 => "rst <= !rst;",
            3 => "q.push_front(9);",
            _ => "$display($time, sum, v0);",
        }
    }

    fn test(&mut self) -> String {
        format!("({} & 3) !== 0", self.pure(1))
    }

    fn value(&mut self) -> String {
        match self.rng.u32(..12) {
            0 => "$urandom".into(),
            1 => format!("$urandom_range({} & 7, 2)", self.pure(0)),
            2 => self.pick(&["$random", "$random(seed)", "$time"]).into(),
            3 => "(q.size() > 1 ? q[1] : 8'd0)".into(),
            _ => self.pure(2),
        }
    }

    fn pure(&mut self, depth: u32) -> String {
        match self.rng.u32(..if depth == 0 { 5 } else { 9 }) {
            0 => format!("r{}", self.rng.usize(..REGISTERS)),
            1 => format!("v{}", self.rng.usize(..VARIABLES - 1)),
            2 if self.has_locals => self.pick(&["a", "b"]).into(),
            3 => format!("byte'({})", self.pick(&["w0", "w1", "held", "m[r0[1:0]]", "m[2]", "v3"])),
            2 | 4 => format!("8'd{}", self.rng.u8(..)),
            _ => format!("({} {} {})", self.pure(depth - 1), self.pick(&["+", "^", "-"]), self.pure(depth - 1)),
        }
    }
}
