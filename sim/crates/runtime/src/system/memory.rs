//! `$readmem` and `$writemem`.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};

use fud3_sim_ir::{Bits, Key, Logic, Type, Value};

use super::{Arguments, Context};
use crate::RunError;
use crate::store::Address;

/// How a memory and its file correspond.
#[derive(Clone, Copy)]
pub(super) struct MemoryFormat {
    pub radix: u32,
    /// The address of element 0.
    pub first: i64,
    pub signed_keys: bool,
}

impl MemoryFormat {
    /// Turns an address into the key of a map, or a key into its address.
    fn convert_key(self, mut bits: Bits) -> Bits {
        if self.signed_keys {
            let top = bits.width() - 1;
            bits.set_bit(top, !bits.bit(top));
        }
        bits
    }
}

/// What is wrong with a memory file, as a suffix for its name.
enum Problem {
    /// The file is not the size of the memory, which is common and may be meant.
    Warning(String),
    /// The memory does not hold what the design asked for.
    Failure(String),
}

/// The addresses that a call covers, in the order in which it takes them.
#[derive(Clone, Copy)]
struct Span {
    start: i64,
    finish: i64,
}

impl Span {
    /// Within a memory of `length` entries from `first` on.
    fn new(arguments: &Arguments<'_>, position: usize, first: i64, length: usize) -> Result<Self, String> {
        let last = first + length as i64 - 1;
        let bound = |position, default| match arguments.optional_int(position).map(i64::from) {
            Some(bound) if !(first..=last).contains(&bound) => {
                Err(format!("address {bound} is outside the memory's {first} to {last}"))
            }
            bound => Ok(bound.unwrap_or(default)),
        };
        Ok(Self { start: bound(position, first)?, finish: bound(position + 1, last)? })
    }

    fn contains(self, address: i64) -> bool {
        (self.start.min(self.finish)..=self.start.max(self.finish)).contains(&address)
    }

    fn step(self) -> i64 {
        if self.start <= self.finish { 1 } else { -1 }
    }

    fn addresses(self) -> impl Iterator<Item = i64> {
        (0..=(self.finish - self.start).abs()).map(move |count| self.start + count * self.step())
    }
}

/// The words and addresses of a memory file.
struct Tokens<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        loop {
            let skipped = match self.rest.as_bytes() {
                [] => return None,
                [b'/', b'/', ..] => self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()),
                [b'/', b'*', ..] => self.rest[2..].find("*/").map_or(self.rest.len(), |at| at + 4),
                [byte, ..] if byte.is_ascii_whitespace() => 1,
                [_, tail @ ..] => {
                    let length = tail.iter().position(|byte| byte.is_ascii_whitespace() || b"/@".contains(byte));
                    let token;
                    (token, self.rest) = self.rest.split_at(1 + length.unwrap_or(tail.len()));
                    return Some(token);
                }
            };
            self.line += self.rest.as_bytes()[..skipped].iter().filter(|&&byte| byte == b'\n').count();
            self.rest = &self.rest[skipped..];
        }
    }
}

/// A memory that is being filled.
struct Target<'a> {
    address: &'a Address,
    ty: &'a Type,
    format: MemoryFormat,
    /// The width of a word, and how many words one address holds.
    width: u32,
    words: usize,
}

pub(super) fn read_memory(
    cx: &mut Context<'_>,
    arguments: &Arguments<'_>,
    format: MemoryFormat,
) -> Result<(), RunError> {
    let name = String::from_utf8_lossy(&arguments.text(0)).into_owned();
    let loaded = match fs::read(cx.host.path(&arguments.text(0), false)) {
        Ok(bytes) => fill_memory(cx, arguments, &fud3_source::decode(&bytes), format),
        Err(error) => Err(Problem::Failure(format!(": {error}"))),
    };
    let describe = |problem| format!("reading a memory from {name}{problem}");
    match loaded {
        Ok(()) => Ok(()),
        Err(Problem::Warning(problem)) => cx.warn(arguments.location, &describe(problem)),
        Err(Problem::Failure(problem)) => cx.task_failed(arguments.location, &describe(problem)),
    }
}

fn fill_memory(
    cx: &mut Context<'_>,
    arguments: &Arguments<'_>,
    text: &str,
    format: MemoryFormat,
) -> Result<(), Problem> {
    let MemoryFormat { radix, first, .. } = format;
    let Some((address, ty)) = arguments.places.first() else { return Ok(()) };
    let Some((width, words)) = ty.element().and_then(shape) else {
        return Err(Problem::Failure(": this is not a memory of vectors".into()));
    };
    let length = match ty {
        Type::Array(_, length) => *length as usize,
        Type::List(_) if let Value::Items(items) = cx.store.values.read(address, ty) => items.len(),
        _ => i64::MAX as usize,
    };
    let span = Span::new(arguments, 1, first, length).map_err(|problem| Problem::Failure(format!(": {problem}")))?;
    let target = Target { address, ty, format, width, words };
    let mut tokens = Tokens { rest: text, line: 1 };
    let mut at = span.start;
    let mut word = 0;
    let mut has_address = false;
    let mut is_cut = false;
    while let Some(token) = tokens.next() {
        let problem = |problem: &str| {
            format!(":{}: `{}` {problem}", tokens.line, token.chars().take(40).collect::<String>().escape_debug())
        };
        if let Some(digits) = token.strip_prefix('@') {
            let address = i64::from_str_radix(&digits.replace('_', ""), 16)
                .map_err(|_| Problem::Failure(problem("is not an address")))?;
            at = address;
            word = 0;
            has_address = true;
        }
        if !span.contains(at) || length == 0 {
            let outside = problem(&format!("is outside the addresses {} to {}", span.start, span.finish));
            return Err(if token.starts_with('@') { Problem::Failure(outside) } else { Problem::Warning(outside) });
        }
        if !token.starts_with('@') {
            let bits = parse_word(token, radix)
                .ok_or_else(|| Problem::Failure(problem(&format!("is not a number in base {radix}"))))?;
            is_cut |= bits.ones().significant_bits() > width;
            store_word(cx, &target, at, word, &bits);
            (at, word) = if word + 1 == words { (at + span.step(), 0) } else { (at, word + 1) };
        }
    }
    let problem = if at == span.start && word == 0 && !has_address {
        ": it has no words".into()
    } else if is_cut {
        format!(": some words have more than the memory's {width} bits")
    } else if span.contains(at) && !has_address && arguments.values.len() > 2 {
        ": it has too few words".into()
    } else {
        return Ok(());
    };
    Err(Problem::Warning(problem))
}

fn store_word(cx: &mut Context<'_>, target: &Target<'_>, at: i64, word: usize, bits: &Logic) {
    let bits = bits.resize(target.width, false);
    if let Type::Map(key, element) = target.ty {
        let key = Key(target.format.convert_key(Bits::from_i64(key.width().unwrap_or(64), at)).into());
        return cx.store.modify(cx.program, target.address, |map| {
            let Value::Map(entries) = map else { return false };
            entries.insert(key, Value::Logic(bits).with_states_of(element));
            true
        });
    }
    let mut address = target.address.clone();
    let mut ty = target.ty;
    let mut position = (at - target.format.first) as usize * target.words + word;
    while let Some(element) = ty.element() {
        let stride = shape(element).map_or(1, |(_, words)| words);
        address = address.index(position / stride, element);
        ty = element;
        position %= stride;
    }
    cx.store.write_vector(cx.program, &address, &bits);
}

pub(super) fn write_memory(
    cx: &mut Context<'_>,
    arguments: &Arguments<'_>,
    format: MemoryFormat,
) -> Result<(), RunError> {
    let written = File::create(cx.host.path(&arguments.text(0), true)).and_then(|file| {
        let mut out = BufWriter::new(file);
        write_entries(&mut out, arguments, format)?;
        out.flush()
    });
    let name = String::from_utf8_lossy(&arguments.text(0)).into_owned();
    written.or_else(|error| cx.task_failed(arguments.location, &format!("writing a memory to {name}: {error}")))
}

fn write_entries(out: &mut impl Write, arguments: &Arguments<'_>, format: MemoryFormat) -> io::Result<()> {
    let MemoryFormat { radix, first, .. } = format;
    match arguments.values.get(1) {
        Some(Value::Items(items)) if !items.is_empty() => {
            let span = Span::new(arguments, 2, first, items.len()).map_err(io::Error::other)?;
            for (count, address) in span.addresses().enumerate() {
                if count % 16 == 0 {
                    writeln!(out, "// 0x{count:08x}")?;
                }
                write_words(out, &items[(address - first) as usize], radix)?;
            }
        }
        Some(Value::Map(entries)) => {
            for (key, value) in super::containers::entries_of(entries) {
                writeln!(
                    out,
                    "@{}",
                    key.0.as_bits().map(|key| format.convert_key(key.clone()).to_radix(16)).unwrap_or_default()
                )?;
                write_words(out, value, radix)?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn write_words(out: &mut impl Write, value: &Value, radix: u32) -> io::Result<()> {
    match value {
        Value::Items(items) => items.iter().try_for_each(|item| write_words(out, item, radix)),
        _ => value.to_logic().map_or(Ok(()), |word| writeln!(out, "{}", word.to_digits(radix.ilog2()))),
    }
}

/// The width of the vectors in an array of any depth, and their number.
fn shape(ty: &Type) -> Option<(u32, usize)> {
    match ty {
        Type::Bits(width) | Type::Logic(width) => Some((*width, 1)),
        Type::Array(element, length) => shape(element).map(|(width, count)| (width, count * *length as usize)),
        _ => None,
    }
}

fn parse_word(token: &str, radix: u32) -> Option<Logic> {
    let width = u32::try_from(token.len()).ok().filter(|&length| length <= Bits::MAX_WIDTH)? * radix.ilog2();
    Logic::parse(width, token, radix)
}
