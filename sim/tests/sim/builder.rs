//! Designs that are built from Rust.

use fud3_sim::{Builder, Settings, Sources};

use crate::{ENGINES, compile, run_on_both};

#[test]
fn operators_agree_with_those_of_rust() {
    type Model = fn(u8, u8) -> u64;
    let builder = Builder::new("alu");
    let a = builder.input("a", 8);
    let b = builder.input("b", 8);
    let outputs: [(_, Model); 20] = [
        (a + b, |a, b| a.wrapping_add(b).into()),
        (a - b, |a, b| a.wrapping_sub(b).into()),
        (a * b, |a, b| a.wrapping_mul(b).into()),
        (a / b, |a, b| a.checked_div(b).unwrap_or(0).into()),
        (a % b, |a, b| a.checked_rem(b).unwrap_or(0).into()),
        (a & b, |a, b| (a & b).into()),
        (a | 3, |a, _| (a | 3).into()),
        (!a ^ b, |a, b| (!a ^ b).into()),
        (a << b, |a, b| a.unbounded_shl(b.into()).into()),
        (a >> 300, |_, _| 0),
        (a.signed_shr(b), |a, b| ((a as i8).unbounded_shr(b.into()) as u8).into()),
        (a.equals(b), |a, b| (a == b).into()),
        (a.less(b), |a, b| (a < b).into()),
        (a.signed_less(b), |a, b| ((a as i8) < b as i8).into()),
        (a.count_ones(), |a, _| a.count_ones().into()),
        (a.concat(b).slice(4..12), |a, b| (a << 4 | b >> 4).into()),
        (a.zero_extend(16), |a, _| a.into()),
        (a.sign_extend(16), |a, _| (a as i8 as u16).into()),
        (a.slice(0..1).choose(9, b), |a, b| if a & 1 == 1 { 9 } else { b.into() }),
        (builder.constant(8, 1) - a, |a, _| 1u8.wrapping_sub(a).into()),
    ];
    outputs.iter().enumerate().for_each(|(index, (net, _))| builder.output(&format!("y{index}"), *net));
    let design = builder.finish().unwrap();
    for engine in ENGINES {
        let mut simulation = design.start(Settings::new().engine(engine)).unwrap();
        for (a, b) in [(0, 0), (7, 7), (200, 3), (3, 200), (255, 0), (129, 9)] {
            simulation.poke("alu.a", a.into()).unwrap();
            simulation.poke("alu.b", b.into()).unwrap();
            simulation.run_for(1).unwrap();
            for (index, (_, model)) in outputs.iter().enumerate() {
                assert_eq!(simulation.peek(&format!("alu.y{index}")), Ok(model(a, b)), "y{index} of {a} and {b}");
            }
        }
    }
}

/// Stores the Fibonacci numbers.
fn fibonacci() -> Builder {
    let builder = Builder::new("fib");
    let clock = builder.input("clock", 1);
    let [a, b, at] = [("a", 0), ("b", 1), ("at", 0)].map(|(name, first)| builder.register(name, 16, clock, first));
    let sum = builder.wire("sum", 16);
    a.drive(b);
    b.drive(sum);
    sum.drive(a + b);
    at.drive(at + 1);
    let table = builder.memory("table", 16, 12);
    table.write(clock, 1, at, a);
    table.write(clock, at.equals(2), at, 99);
    builder.output("word", table.read(builder.input("address", 4)));
    builder
}

#[test]
fn registers_and_memories_follow_a_poked_clock_into_a_waveform() {
    let folder = tempfile::tempdir().unwrap();
    for engine in ENGINES {
        let wave = folder.path().join(format!("{engine:?}.vcd"));
        let mut simulation =
            fibonacci().finish().unwrap().start(Settings::new().engine(engine).waveform(&wave)).unwrap();
        for level in [1, 0].repeat(20) {
            simulation.run_for(1).unwrap();
            simulation.poke("fib.clock", level).unwrap();
        }
        for (address, word) in [(2, 99), (11, 89), (12, 0)] {
            simulation.poke("fib.address", address).unwrap();
            assert_eq!(simulation.peek("fib.word"), Ok(word));
        }
        assert_eq!((simulation.peek("fib.a"), simulation.peek("fib.table[10]")), (Ok(6765), Ok(55)));
        simulation.end().unwrap();
        let wave = std::fs::read_to_string(wave).unwrap();
        assert!(wave.contains("sum [15:0]") && wave.contains("#39\n") && wave.contains("1101001101101 "), "{wave}");
    }
}

#[test]
fn a_bench_drives_a_built_module() {
    let bench = "module tb; logic clock = 0; wire [15:0] word; fib dut (.address(4'd7), .*);
        initial begin repeat (30) #1 clock = !clock; $display(\"%0d\", word); end endmodule";
    let sources = Sources::new().text("tb.sv", bench).text("fib.ir", fibonacci().finish().unwrap().to_ir());
    assert_eq!(run_on_both(&sources.compile().unwrap()).printed, "13\n");
}

#[test]
fn a_pass_reads_a_compiled_design_and_cannot_drive_it() {
    let design = compile("module top (input bit [3:0] a); wire [3:0] b = ~a; logic m [2]; event e; endmodule").unwrap();
    let builder = Builder::extend(&design, "check");
    let [(first, a), (second, b)] = &builder.signals()[..] else { panic!("there are two vectors") };
    assert_eq!([first, second], ["top.a", "top.b"]);
    builder.output("sum", *a + *b);
    assert_eq!(builder.finish().unwrap().start(Settings::new()).unwrap().peek("check.sum"), Ok(15));

    b.drive(0);
    assert!(builder.finish().unwrap_err().to_string().contains("`top.b` cannot be driven"));
    assert!(Builder::extend(&design, "top").finish().unwrap_err().to_string().contains("the name `top` is taken"));
}

#[test]
fn a_mistake_is_an_error_at_its_line_of_rust() {
    macro_rules! refused {
        (|$builder:ident| $steps:expr, $wanted:literal) => {
            let $builder = Builder::new("m");
            let _ = $steps;
            let error = $builder.finish().unwrap_err().to_string();
            assert!(error.starts_with(&format!("{}:{}: ", file!(), line!())) && error.contains($wanted), "{error}");
        };
    }
    let other = Builder::new("other");
    refused!(|b| b.input("a", 8) + b.input("b", 4), "the second operand must be 8 wide here, but it is 4 wide");
    refused!(|b| b.input("a", 8) + 256, "256 does not fit in 8 bits");
    refused!(|b| b.input("a", 8) & other.input("a", 8), "this net belongs to another builder");
    refused!(|b| b.output("y", other.input("b", 8)), "this net belongs to another builder");
    refused!(|b| b.wire("w", 8), "nothing drives `m.w`");
    refused!(|b| b.register("r", 8, b.clock("c", 1), 0), "nothing drives `m.r`");
    refused!(|b| [b.wire("w", 1); 2].map(|wire| wire.drive(0)), "`m.w` has two drivers; the first is at");
    refused!(|b| b.input("a", 1).drive(0), "`m.a` cannot be driven");
    refused!(|b| [b.input("a", 1), b.input("a", 1)], "the name `a` is taken");
    refused!(|b| b.input("a b", 1), "cannot be a name");
    refused!(|b| b.input("a", 0), "a net may have 1 to 16777216 bits, not 0");
    refused!(|b| b.input("a", 1).sign_extend(u32::MAX), "a net may have 1 to");
    refused!(|b| b.input("a", 8).zero_extend(4), "8 bits cannot be extended to 4");
    refused!(|b| b.input("a", 8).slice(4..9), "4..9 is not a range of bits");
    refused!(|b| b.input("a", 2).choose(b.input("b", 1), 0), "a condition must be 1 wide");
    refused!(|b| b.input("a", 1).choose(1, 0), "two numbers have no width");
    refused!(|b| b.register("r", 8, b.input("c", 2), 0), "a clock must be 1 wide");
    refused!(|b| b.clock("c", 0), "at least one tick");
    refused!(|b| b.memory("m", 8, 0), "has no words");
    refused!(|b| b.memory("m", 1 << 20, u32::MAX), "too large to simulate");
}

#[test]
fn logic_that_never_settles_is_an_error() {
    let builder = Builder::new("m");
    let ring = builder.wire("ring", 1);
    ring.drive(!ring);
    let error = builder.finish().unwrap().start(Settings::new()).err().unwrap().to_string();
    assert!(error.contains(file!()), "{error}");
}
