//! Cells of random widths, signs and polarities, against the gates that Yosys maps them to.

use fastrand::Rng;

use super::{assert_same, under_bench, yosys};
use crate::have;

const UNARY: &str = "not pos neg reduce_and reduce_or reduce_xor reduce_xnor reduce_bool logic_not";
const BINARY: &str = "and or xor xnor add sub mul lt le eq ne ge gt logic_and logic_or div mod divfloor modfloor alu";
const SHIFTS: &str = "shl shr sshl sshr shift";
const STORAGE: &str = "sr:SET,CLR dff:CLK dffe:CLK,EN adff:CLK,ARST adffe:CLK,ARST,EN aldff:CLK,ALOAD \
    aldffe:CLK,ALOAD,EN dffsr:CLK,SET,CLR dffsre:CLK,SET,CLR,EN sdff:CLK,SRST sdffe:CLK,SRST,EN sdffce:CLK,SRST,EN \
    dlatch:EN adlatch:EN,ARST dlatchsr:EN,SET,CLR";

/// The bits of `dut`: the clock, the reset, 64 of `in`, and then the outputs.
const FIRST_INPUT: usize = 4;
const FIRST_OUTPUT: usize = FIRST_INPUT + 64;

struct Builder {
    rng: Rng,
    cells: Vec<String>,
    outputs: usize,
    parameters: Vec<String>,
    connections: Vec<String>,
}

impl Builder {
    fn parameter(&mut self, name: &str, value: usize) -> &mut Self {
        self.parameters.push(format!(r#""{name}": {value}"#));
        self
    }

    fn random(&mut self, name: &str, width: usize) -> &mut Self {
        let digits: String = (0..width).map(|_| self.rng.digit(2)).collect();
        self.parameters.push(format!(r#""{name}": "{digits}""#));
        self
    }

    fn connect(&mut self, name: &str, bits: Vec<String>) -> &mut Self {
        self.connections.push(format!(r#""{name}": [{}]"#, bits.join(", ")));
        self
    }

    fn bits(&mut self, width: usize) -> Vec<String> {
        (0..width).map(|_| self.rng.usize(FIRST_INPUT..FIRST_OUTPUT).to_string()).collect()
    }

    fn input(&mut self, name: &str, width: usize) -> &mut Self {
        let bits = self.bits(width);
        self.connect(name, bits)
    }

    fn output(&mut self, name: &str, width: usize) -> &mut Self {
        self.outputs += width;
        self.connect(name, (self.outputs - width..self.outputs).map(|at| (FIRST_OUTPUT + at).to_string()).collect())
    }

    fn finish(&mut self, ty: &str) {
        let number = self.cells.len();
        let parameters = self.parameters.join(", ");
        let connections = self.connections.join(", ");
        self.cells.push(format!(
            r#""${number}": {{"type": "${ty}", "parameters": {{{parameters}}}, "connections": {{{connections}}}}}"#
        ));
        (self.parameters, self.connections) = Default::default();
    }

    fn operator(&mut self, ty: &str, has_b: bool, is_shift: bool) {
        let [a, b, y] = [(); 3].map(|()| self.rng.usize(1..5));
        let [signed, signed_amount] = [(); 2].map(|()| self.rng.usize(..2));
        self.parameter("A_WIDTH", a).parameter("Y_WIDTH", y).parameter("A_SIGNED", signed).input("A", a).output("Y", y);
        if has_b {
            let mut bits = self.bits(b);
            if ty.starts_with("div") || ty.starts_with("mod") {
                bits[0] = "\"1\"".into();
            }
            let signed = if is_shift { signed_amount * usize::from(ty == "shift") } else { signed };
            self.parameter("B_WIDTH", b).parameter("B_SIGNED", signed).connect("B", bits);
        }
        if ty == "alu" {
            self.input("CI", 1).input("BI", 1).output("X", y).output("CO", y);
        }
        self.finish(ty);
    }

    fn storage(&mut self, ty: &str, controls: &str) {
        self.parameter("WIDTH", 2).output("Q", 2);
        if ty != "sr" {
            self.input("D", 2);
        }
        for control in controls.split(',') {
            self.random(&format!("{control}_POLARITY"), 1);
            match control {
                "CLK" => self.connect(control, vec!["2".into()]),
                "SET" | "CLR" => self.input(control, 2),
                "ARST" | "SRST" => self.input(control, 1).random(&format!("{control}_VALUE"), 2),
                "ALOAD" => self.input(control, 1).input("AD", 2),
                _ => self.input(control, 1),
            };
        }
        self.finish(ty);
    }

    /// Two clocked read ports, of which the second is two words wide, and two write ports.
    fn memory(&mut self) {
        for (name, value) in [("SIZE", 4), ("OFFSET", 0), ("ABITS", 2), ("WIDTH", 2), ("RD_PORTS", 3), ("WR_PORTS", 2)]
        {
            self.parameter(name, value);
        }
        // The two halves of the wide port must agree.
        let [sees, gated] = [2, 1].map(|count| {
            let [narrow, wide] = [(); 2].map(|()| (0..count).map(|_| self.rng.digit(2)).collect::<String>());
            format!("{wide}{wide}{narrow}")
        });
        let fixed = format!(
            "MEMID=$ram RD_CLK_ENABLE=111 RD_CLK_POLARITY=111 RD_WIDE_CONTINUATION=100 RD_COLLISION_X_MASK=000000 \
             RD_TRANSPARENCY_MASK={sees} RD_CE_OVER_SRST={gated} WR_CLK_ENABLE=11 WR_CLK_POLARITY=11 \
             WR_WIDE_CONTINUATION=00 WR_PRIORITY_MASK=0100"
        );
        let pairs = fixed.split(' ').filter_map(|pair| pair.split_once('='));
        self.parameters.extend(pairs.map(|(name, value)| format!(r#""{name}": "{value}""#)));
        self.random("INIT", 8).random("RD_INIT_VALUE", 6).random("RD_ARST_VALUE", 6).random("RD_SRST_VALUE", 6);
        // A port may have one kind of reset only.
        let bits = self.bits(3);
        let never = || "\"0\"".to_owned();
        self.connect("RD_EN", [0, 1, 1].map(|at| bits[at].clone()).into());
        self.connect("RD_SRST", vec![never(), bits[2].clone(), bits[2].clone()]);
        self.connect("RD_ARST", vec!["3".into(), never(), never()]);
        let address = [self.bits(3), vec![never(), "\"1\"".into()]].concat();
        self.connect("RD_ADDR", [0, 1, 3, 2, 4, 2].map(|at| address[at].clone()).into()).output("RD_DATA", 6);
        self.connect("RD_CLK", vec!["2".into(); 3]);
        self.connect("WR_CLK", vec!["2".into(); 2]).input("WR_EN", 4).input("WR_ADDR", 4).input("WR_DATA", 4);
        self.finish("mem_v2");
    }

    fn others(&mut self) {
        self.parameter("WIDTH", 2).parameter("S_WIDTH", 2).input("A", 8).input("S", 2).output("Y", 2).finish("bmux");
        self.parameter("WIDTH", 2).parameter("S_WIDTH", 2).input("A", 2).input("S", 2).output("Y", 8).finish("demux");
        self.parameter("WIDTH", 2).input("A", 2).input("B", 2).input("C", 2).output("X", 2).output("Y", 2).finish("fa");
        self.parameter("WIDTH", 4).input("P", 4).input("G", 4).input("CI", 1).output("CO", 4).finish("lcu");
        self.parameter("WIDTH", 7).random("LUT", 128).input("A", 7).output("Y", 1).finish("lut");
        // Two products of three inputs: `A[0] && !A[2]`, and `!A[0] && A[1]`.
        self.parameter("WIDTH", 3).parameter("DEPTH", 2).parameters.push(r#""TABLE": "001001010010""#.into());
        self.input("A", 3).output("Y", 1).finish("sop");
        // With fields of two bits: a signed product of 3 and 2 bits, less an addend of 2.
        self.parameter("A_WIDTH", 7).parameter("B_WIDTH", 2).parameter("Y_WIDTH", 6).parameter("CONFIG_WIDTH", 16);
        self.parameters.push(r#""CONFIG": "0010101011010010""#.into());
        self.input("A", 7).input("B", 2).output("Y", 6).finish("macc");
        self.parameter("A_WIDTH", 1)
            .parameter("B_WIDTH", 2)
            .input("A", 1)
            .input("B", 2)
            .output("Y", 3)
            .finish("concat");
        self.parameter("A_WIDTH", 4)
            .parameter("Y_WIDTH", 2)
            .parameter("OFFSET", 1)
            .input("A", 4)
            .output("Y", 2)
            .finish("slice");
        for (ty, pins) in
            [("NMUX", "ABS"), ("MUX4", "ABCDST"), ("MUX8", "ABCDEFGHSTU"), ("AOI3", "ABC"), ("OAI3", "ABC")]
                .into_iter()
                .chain([("AOI4", "ABCD"), ("OAI4", "ABCD"), ("MUX16", "ABCDEFGHIJKLMNOPSTUV")])
        {
            pins.chars()
                .fold(&mut *self, |cell, pin| cell.input(&pin.to_string(), 1))
                .output("Y", 1)
                .finish(&format!("_{ty}_"));
        }
    }
}

pub fn netlist(seed: u64) -> String {
    let (cells, parameters, connections) = Default::default();
    let mut builder = Builder { rng: Rng::with_seed(seed), cells, outputs: 0, parameters, connections };
    UNARY.split(' ').for_each(|ty| builder.operator(ty, false, false));
    BINARY.split(' ').for_each(|ty| builder.operator(ty, true, false));
    SHIFTS.split(' ').for_each(|ty| builder.operator(ty, true, true));
    STORAGE.split(' ').filter_map(|kind| kind.split_once(':')).for_each(|(ty, controls)| builder.storage(ty, controls));
    builder.memory();
    builder.others();
    assert!(builder.outputs <= 256);
    let port = |name, direction, bits: std::ops::Range<usize>| {
        format!(r#""{name}": {{"direction": "{direction}", "bits": {:?}}}"#, bits.collect::<Vec<_>>())
    };
    let ports = [
        port("clk", "input", 2..3),
        port("rst", "input", 3..4),
        port("in", "input", FIRST_INPUT..FIRST_OUTPUT),
        port("out", "output", FIRST_OUTPUT..FIRST_OUTPUT + 256),
    ];
    format!(
        "{{\"modules\": {{\"dut\": {{\"ports\": {{{}}},\n\"cells\": {{\n{}\n}}}}}}}}",
        ports.join(", "),
        builder.cells.join(",\n")
    )
}

#[test]
fn cells_do_what_their_gates_do() {
    if !have("yosys") {
        return;
    }
    // The gates of many inputs are replaced by their own models.
    let script = "memory_map; techmap; techmap -map +/simcells.v t:$_MUX4_ t:$_MUX8_ t:$_MUX16_ t:$_NMUX_ t:$_AOI* t:$_OAI*; techmap";
    for seed in 0..4 {
        let cells = netlist(seed);
        let [gates, ports] = &yosys("dut.json", &cells, &[script, "memory_unpack"])[..] else { unreachable!() };
        let expected = under_bench("gates.json", gates);
        assert_same(&expected, &under_bench("cells.json", &cells), &format!("seed {seed}"));
        assert_same(&expected, &under_bench("ports.json", ports), &format!("seed {seed}, with a cell for each port"));
    }
}
