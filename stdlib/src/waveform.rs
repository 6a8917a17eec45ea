//! A waveform as JSON: an object for each scope, and for each signal its value at each time.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::{self, BufRead, BufReader, BufWriter, Write};

use fud3_executor::{Context, NativeResult, Value};
use num_bigint::BigUint;
use vcd::{Command, IdCode, Parser};

use crate::builtin::Builtin;

pub(crate) const NATIVES: &[Builtin] = &[Builtin {
    name: "vcd-json",
    doc: "Turns a VCD file into JSON: for each signal, the value at each time.",
    signature: "{ src : Readable; out : File; }",
    run,
}];

const MAX_DEPTH: usize = 1000;

fn run(argument: &Value, context: &Context<'_>) -> NativeResult {
    let source = argument.field("src")?.file()?;
    let mut reader = BufReader::new(fs::File::open(context.input_path(source)?)?);
    if reader.fill_buf()?.starts_with(b"\xef\xbb\xbf") {
        reader.consume(3);
    }
    let waveform = Waveform::read(reader).map_err(|error| format!("{}:{error}", context.name(source)))?;
    let mut out = BufWriter::new(fs::File::create(context.output_path(argument.field("out")?.file()?)?)?);
    waveform.write_scope(0, &mut out)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

#[derive(Clone, Copy)]
enum Item {
    Scope(usize),
    Signal(IdCode),
}

struct Waveform {
    /// The first is the root.
    scopes: Vec<BTreeMap<String, Item>>,
    /// The number of each time at which a signal changes, and the JSON of its value from then on.
    changes: HashMap<IdCode, Vec<(usize, String)>>,
    times: usize,
}

impl Waveform {
    fn read(mut reader: impl BufRead) -> Result<Waveform, String> {
        let mut waveform = Waveform { scopes: vec![BTreeMap::new()], changes: HashMap::new(), times: 0 };
        let mut line = 1;
        waveform.declare(&mut reader, &mut line).map_err(|error| format!("{line}: {error}"))?;
        let mut parser = Parser::new(reader);
        while let Some(command) = parser.next() {
            match command.map_err(|error| format!("{}: {}", line + parser.line() - 1, without_line(&error)))? {
                Command::Timestamp(_) => waveform.times += 1,
                Command::ChangeScalar(code, bit) => waveform.change(code, number([bit].into_iter())),
                Command::ChangeVector(code, bits) => waveform.change(code, number(bits.iter())),
                Command::ChangeReal(code, real) => waveform.change(code, serde_json::Value::from(real).to_string()),
                Command::ChangeString(code, text) => waveform.change(code, serde_json::Value::from(text).to_string()),
                _ => {}
            }
        }
        Ok(waveform)
    }

    /// Reads the declarations. The `vcd` crate knows only Verilog's, and not such as `logic` or `[3:0][7:0]`.
    fn declare(&mut self, reader: &mut impl BufRead, line: &mut u64) -> NativeResult {
        let mut open = Vec::new();
        loop {
            let words = declaration(reader, line)?;
            let here = open.last().copied().unwrap_or(0);
            match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                ["$enddefinitions", ..] => return Ok(()),
                ["$scope", ..] if open.len() == MAX_DEPTH => {
                    return Err(format!("scopes are nested more than {MAX_DEPTH} deep").into());
                }
                ["$scope", _, ref name @ ..] => open.push(self.scope(here, name.concat())),
                ["$upscope", ..] => drop(open.pop()),
                ["$var", _, _, code, name, ref indices @ ..] => {
                    let selects = indices.iter().flat_map(|word| word.split_inclusive(']'));
                    let selects: String = selects.filter(|index| !index.contains(':')).collect();
                    self.scopes[here].insert(format!("{name}{selects}"), Item::Signal(code.parse()?));
                }
                ["$var", ..] => return Err("a `$var` has a type, a width, a code and a name".into()),
                _ => {}
            }
        }
    }

    /// A scope may be opened more than once.
    fn scope(&mut self, parent: usize, name: String) -> usize {
        if let Some(&Item::Scope(known)) = self.scopes[parent].get(&name) {
            return known;
        }
        let fresh = self.scopes.len();
        self.scopes[parent].insert(name, Item::Scope(fresh));
        self.scopes.push(BTreeMap::new());
        fresh
    }

    fn change(&mut self, code: IdCode, value: String) {
        self.changes.entry(code).or_default().push((self.times.saturating_sub(1), value));
    }

    fn write_scope(&self, scope: usize, out: &mut impl Write) -> io::Result<()> {
        write!(out, "{{")?;
        for (index, (name, item)) in self.scopes[scope].iter().enumerate() {
            write!(out, "{}{}:", if index == 0 { "" } else { "," }, serde_json::Value::from(name.as_str()))?;
            match *item {
                Item::Scope(inner) => self.write_scope(inner, out)?,
                Item::Signal(code) => self.write_signal(code, out)?,
            }
        }
        write!(out, "}}")
    }

    fn write_signal(&self, code: IdCode, out: &mut impl Write) -> io::Result<()> {
        let mut changes = self.changes.get(&code).into_iter().flatten().peekable();
        let mut value = "null";
        write!(out, "[")?;
        for time in 0..self.times {
            while let Some((_, next)) = changes.next_if(|(at, _)| *at == time) {
                value = next;
            }
            write!(out, "{}{value}", if time == 0 { "" } else { "," })?;
        }
        write!(out, "]")
    }
}

/// The words of the next declaration, up to its `$end`.
fn declaration(reader: &mut impl BufRead, line: &mut u64) -> NativeResult<Vec<String>> {
    let mut words = Vec::new();
    let mut word = Vec::new();
    while let Some(&byte) = reader.fill_buf()?.first() {
        if words.is_empty() && word.is_empty() && byte != b'$' && !byte.is_ascii_whitespace() {
            break;
        }
        if !byte.is_ascii_whitespace() {
            word.push(byte);
        } else if word == b"$end" {
            return Ok(words);
        } else if !word.is_empty() {
            words.push(String::from_utf8_lossy(&std::mem::take(&mut word)).into_owned());
        }
        *line += u64::from(byte == b'\n');
        reader.consume(1);
    }
    if word == b"$end" { Ok(words) } else { Err("`$enddefinitions` is missing".into()) }
}

/// The parser counts its lines from the end of the declarations.
fn without_line(error: &io::Error) -> String {
    let parsing = error.get_ref().and_then(|error| error.downcast_ref::<vcd::ParseError>());
    parsing.map_or_else(|| error.to_string(), |error| error.kind().to_string())
}

/// An unsigned number of any width, or `null` if a bit is unknown.
fn number(bits: impl Iterator<Item = vcd::Value>) -> String {
    let digits = bits.map(|bit| match bit {
        vcd::Value::V0 => Some(0),
        vcd::Value::V1 => Some(1),
        vcd::Value::X | vcd::Value::Z => None,
    });
    let digits: Option<Vec<u8>> = digits.collect();
    digits.and_then(|digits| BigUint::from_radix_be(&digits, 2)).map_or("null".into(), |number| number.to_string())
}

#[cfg(test)]
mod tests {
    use super::Waveform;

    #[test]
    fn each_signal_has_a_value_at_each_time() {
        let vcd = format!(
            "$scope module top $end $var wire 1 ! clk $end $upscope $end
             $scope module top $end $scope module r $end $var wire 65 # out [64:0] $end
             $var wire 1 ! clk $end $upscope $end $upscope $end $enddefinitions $end
             #0 $dumpvars 0! bx # $end #10 1! b1{} # #20 0!\n",
            "0".repeat(64)
        );
        let mut json = Vec::new();
        Waveform::read(vcd.as_bytes()).unwrap().write_scope(0, &mut json).unwrap();
        let out = "[null,18446744073709551616,18446744073709551616]";
        assert_eq!(
            String::from_utf8(json).unwrap(),
            format!(r#"{{"top":{{"clk":[0,1,0],"r":{{"clk":[0,1,0],"out":{out}}}}}}}"#)
        );
    }

    #[test]
    fn scopes_and_variables_may_be_of_any_kind() {
        let vcd = "$scope interface bus $end $attrbegin misc 07 e 1 $end $scope\nstruct s $end $var logic 1 ! a $end
                   $var shortreal 32 # r $end $var bit 4 $ m [-1] [1:0][1:0] $end
                   $upscope $end $upscope $end $enddefinitions $end #0 1! r1.5 # b101 $\n";
        let mut json = Vec::new();
        Waveform::read(vcd.as_bytes()).unwrap().write_scope(0, &mut json).unwrap();
        assert_eq!(String::from_utf8(json).unwrap(), r#"{"bus":{"s":{"a":[1],"m[-1]":[5],"r":[1.5]}}}"#);
    }

    #[test]
    fn other_text_is_refused_with_its_line() {
        assert!(Waveform::read(&b"\n\n{\"cycles\": 2}"[..]).err().unwrap().starts_with("3: "));
        assert!(Waveform::read(&b"\n$enddefinitions $end\n#0\n?\n"[..]).err().unwrap().starts_with("4: "));
        assert!(Waveform::read(&b""[..]).is_err());
    }
}
