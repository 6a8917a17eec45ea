//! Just enough of an RV32I assembler for `kernels.s`.

use std::collections::HashMap;

/// Where every core starts.
const START: u32 = 0x80;
pub const MEMORY_WORDS: usize = 4096;

const REGISTERS: &str = "zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3";

/// The names of each kind of instruction, by `funct3`.
const ARITHMETIC: &str = "add sll slt sltu xor srl or and";
const IMMEDIATE: &str = "addi slli slti sltiu xori srli ori andi";
const BRANCHES: &str = "beq bne - - blt bge bltu bgeu";
const LOADS: &str = "lb lh lw - lbu lhu";
const STORES: &str = "sb sh sw";

/// Returns the whole memory.
pub fn assemble(source: &str) -> Vec<u32> {
    let mut labels = HashMap::new();
    let mut instructions = Vec::new();
    for line in source.lines() {
        let code = line.split('#').next().unwrap_or_default();
        let words: Vec<_> = code.split([' ', ',', '(', ')']).filter(|word| !word.is_empty()).collect();
        let address = START + 4 * instructions.len() as u32;
        match words[..] {
            [] => {}
            [label] => assert!(labels.insert(label.trim_end_matches(':'), address).is_none(), "{label} is there twice"),
            _ => instructions.push((address, words)),
        }
    }
    let mut memory = vec![0; MEMORY_WORDS];
    for (address, words) in instructions {
        memory[address as usize / 4] = encode(words[0], &words[1..], |label| labels[label].wrapping_sub(address));
    }
    memory
}

fn encode(name: &str, operands: &[&str], distance: impl Fn(&str) -> u32) -> u32 {
    let position = |names: &str, name: &str| names.split(' ').position(|known| known == name).map(|at| at as u32);
    let register = |at: usize| position(REGISTERS, operands[at]).expect("not a register");
    let number = |at: usize| match operands[at].strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).unwrap(),
        None => operands[at].parse::<i32>().unwrap() as u32,
    };
    let field = |value: u32, high: u32, low: u32| value >> low & ((2 << (high - low)) - 1);
    // Three instructions are others with bit 30 set.
    let (name, variant) = match name {
        "sub" => ("add", 1 << 30),
        "sra" => ("srl", 1 << 30),
        "srai" => ("srli", 1 << 30),
        _ => (name, 0),
    };
    let funct3 = |names| position(names, name).map(|code| code << 12 | variant);
    match name {
        "lui" => number(1) << 12 | register(0) << 7 | 0x37,
        "jalr" => number(1) << 20 | register(2) << 15 | register(0) << 7 | 0x67,
        "jal" => {
            let by = distance(operands[1]);
            let offset =
                field(by, 20, 20) << 31 | field(by, 10, 1) << 21 | field(by, 11, 11) << 20 | field(by, 19, 12) << 12;
            offset | register(0) << 7 | 0x6f
        }
        _ if let Some(code) = funct3(ARITHMETIC) => {
            register(2) << 20 | register(1) << 15 | code | register(0) << 7 | 0x33
        }
        _ if let Some(code) = funct3(IMMEDIATE) => number(2) << 20 | register(1) << 15 | code | register(0) << 7 | 0x13,
        _ if let Some(code) = funct3(LOADS) => number(1) << 20 | register(2) << 15 | code | register(0) << 7 | 0x03,
        _ if let Some(code) = funct3(STORES) => {
            field(number(1), 11, 5) << 25
                | register(0) << 20
                | register(2) << 15
                | code
                | field(number(1), 4, 0) << 7
                | 0x23
        }
        _ if let Some(code) = funct3(BRANCHES) => {
            let by = distance(operands[2]);
            let offset =
                field(by, 12, 12) << 31 | field(by, 10, 5) << 25 | field(by, 4, 1) << 8 | field(by, 11, 11) << 7;
            offset | register(1) << 20 | register(0) << 15 | code | 0x63
        }
        _ => panic!("`{name}` is not an instruction"),
    }
}
