//! Turns values into text, as `$display` does.

use std::slice;

use smallvec::SmallVec;

use crate::words::{mask, window};
use crate::{BinaryOp, Bits, Format, Key, Logic, Piece, Plane, Spec, StrengthOp, Value};

const DIGITS: &[u8; 16] = b"0123456789abcdef";

/// How `%t` prints.
#[derive(Clone, Debug)]
pub struct TimeFormat {
    /// A power of ten, in seconds.
    pub unit: i8,
    pub decimals: u32,
    pub suffix: Vec<u8>,
    pub width: u32,
}

struct Printer<'a> {
    format: &'a Format,
    time: &'a TimeFormat,
    out: &'a mut Vec<u8>,
}

impl Format {
    pub fn print(&self, values: &[Value], time: &TimeFormat) -> Vec<u8> {
        let mut out = Vec::new();
        self.print_to(&mut out, values, time);
        out
    }

    /// Whether [`print_words`](Self::print_words) can print it.
    pub fn takes_words(&self) -> bool {
        self.pieces.iter().all(|piece| match piece {
            Piece::Value(spec) => !spec.conversion.eq_ignore_ascii_case(&'p'),
            _ => matches!(piece, Piece::Text(_)),
        })
    }

    /// The same for known vectors of at most 64 bits, each given with its width. No values need be made of those.
    pub fn print_words(&self, out: &mut Vec<u8>, words: &[(u64, u32)], time: &TimeFormat) {
        let mut printer = Printer { format: self, time, out };
        let mut words = words.iter();
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => printer.out.extend_from_slice(text),
                Piece::Value(spec) if let Some(&(word, width)) = words.next() => printer.word(*spec, word, width),
                _ => {}
            }
        }
    }

    pub fn print_to(&self, out: &mut Vec<u8>, values: &[Value], time: &TimeFormat) {
        Printer { format: self, time, out }.print(values);
    }
}

impl TimeFormat {
    pub fn new(precision: i8) -> Self {
        Self { unit: precision, decimals: 0, suffix: Vec::new(), width: 20 }
    }
}

impl Printer<'_> {
    fn print(mut self, values: &[Value]) {
        let mut values = values.iter();
        for piece in &self.format.pieces {
            match piece {
                Piece::Text(text) => self.out.extend_from_slice(text),
                Piece::Value(spec) => values.next().into_iter().for_each(|value| self.value(*spec, value)),
                Piece::Field(field) => {
                    if let Some(bits) = values.next().and_then(Value::as_bits) {
                        self.out.extend(field.print(bits));
                    }
                }
                Piece::RunTime { signed, bare } => self.run_time(&mut values, signed, *bare),
            }
        }
    }

    fn run_time(&mut self, values: &mut slice::Iter<'_, Value>, signed: &[bool], bare: char) {
        let mut values = std::iter::once(&false).chain(signed).zip(values);
        while let Some((&signed, value)) = values.next() {
            let Value::Text(text) = value else {
                self.value(Spec { conversion: bare, bare: true, signed, ..Spec::default() }, value);
                continue;
            };
            for piece in Format::parse(text, &self.format.scope).unwrap_or_else(|_| vec![Piece::Text(text.clone())]) {
                match piece {
                    Piece::Value(spec) if let Some((&signed, value)) = values.next() => {
                        self.value(Spec { signed, ..spec }, value)
                    }
                    Piece::Value(spec) => self.out.extend(spec.missing().bytes()),
                    Piece::Text(text) => self.out.extend(text),
                    Piece::Field(_) | Piece::RunTime { .. } => {}
                }
            }
        }
    }

    fn value(&mut self, spec: Spec, value: &Value) {
        match (spec.conversion.to_ascii_lowercase(), value) {
            ('p', _) | (_, Value::Items(_) | Value::Map(_) | Value::Handle(_)) => {
                self.field(spec, 0, &pattern(value, spec.signed))
            }
            (_, Value::Text(text)) if spec.bare => self.out.extend_from_slice(text),
            (_, Value::Real(real)) if spec.bare => self.out.extend(general(*real, 6, true).bytes()),
            ('s' | 'v', Value::Text(text)) => self.field(spec, 0, text),
            (_, Value::Text(text)) => self.bits(spec, &Bits::from_bytes(8 * text.len().max(1) as u32, text)),
            ('t', Value::Real(real)) => self.real_time(spec, *real),
            ('e' | 'f' | 'g', Value::Real(real)) => self.real(spec, *real),
            ('d', Value::Real(real)) => self.number(spec, 0, &fixed(real.round() + 0.0, 0)),
            (_, Value::Real(real)) => {
                self.bits(Spec { zero: spec.zero || spec.width.is_none(), ..spec }, &Bits::from_f64(64, *real))
            }
            (_, Value::Bits(bits)) if matches!(bits.width(), 1..=64) => self.word(spec, bits.low_word(), bits.width()),
            (_, Value::Bits(bits)) => self.bits(spec, bits),
            (_, Value::Logic(logic)) => self.logic(spec, logic),
        }
    }

    fn logic(&mut self, spec: Spec, logic: &Logic) {
        let Some(unknown) = logic.unknown_digit() else { return self.bits(spec, logic.ones()) };
        let natural = if spec.zero { 0 } else { decimal_width(logic.width(), spec.signed) };
        match spec.conversion.to_ascii_lowercase() {
            'b' => self.digits(spec, logic.to_digits(1).as_bytes()),
            'o' => self.digits(spec, logic.to_digits(3).as_bytes()),
            'h' | 'x' => self.digits(spec, logic.to_digits(4).as_bytes()),
            'd' => self.number(spec, natural, &unknown.to_string()),
            't' => self.time_field(spec, unknown.to_string()),
            'z' => {
                let unknown = logic.plane(Plane::Unknown);
                let value = BinaryOp::Or.apply(logic.ones(), &logic.x_mask());
                self.out.extend(halves(&value).zip(halves(&unknown)).flat_map(<[_; 2]>::from).flatten());
            }
            'v' => self.strengths(spec, logic.clone().into()),
            _ => self.bits(spec, logic.ones()),
        }
    }

    /// Those of a vector that is no net, and so is strong.
    fn strengths(&mut self, spec: Spec, vector: Value) {
        let spelt = StrengthOp::Of.apply(&[vector]).and_then(|strengths| StrengthOp::Spell.apply(&[strengths]));
        if let Some(Value::Text(text)) = spelt {
            self.field(spec, 0, &text);
        }
    }

    /// As [`bits`](Self::bits), with no allocation for the commonest conversions.
    fn word(&mut self, spec: Spec, word: u64, width: u32) {
        let mut buffer = [0; 20];
        let is_negative = spec.signed && word >> (width - 1) == 1;
        match spec.conversion {
            'h' | 'x' => {
                let digits = &mut buffer[..width.div_ceil(4) as usize];
                for (n, digit) in digits.iter_mut().rev().enumerate() {
                    *digit = DIGITS[(word >> (4 * n) & 15) as usize];
                }
                self.digits(spec, digits);
            }
            'd' if !is_negative && !spec.plus && (!spec.zero || spec.width.is_none()) => {
                let digits = &mut buffer[..word.checked_ilog10().unwrap_or(0) as usize + 1];
                let mut rest = word;
                for digit in digits.iter_mut().rev() {
                    *digit = DIGITS[(rest % 10) as usize];
                    rest /= 10;
                }
                let is_natural = !spec.zero && spec.width.is_none();
                self.field(spec, if is_natural { decimal_width(width, spec.signed) } else { 0 }, digits);
            }
            _ => self.bits(spec, &Bits::from_u64(width, word)),
        }
    }

    fn bits(&mut self, spec: Spec, bits: &Bits) {
        let natural = |width: u32| if spec.zero { 0 } else { width };
        match spec.conversion.to_ascii_lowercase() {
            'b' => self.digits(spec, &all_digits(bits, 1)),
            'o' => self.digits(spec, &all_digits(bits, 3)),
            'h' | 'x' => self.digits(spec, &all_digits(bits, 4)),
            'd' => self.number(spec, natural(decimal_width(bits.width(), spec.signed)), &bits.to_decimal(spec.signed)),
            'c' => self.zero_filled(spec, 0, &[bits.low_word() as u8]),
            's' => {
                let bytes = bits.to_bytes().into_iter().skip_while(|&byte| byte == 0);
                let text: Vec<u8> = bytes.map(|byte| if byte == 0 { b' ' } else { byte }).collect();
                self.field(spec, natural(bits.width().div_ceil(8)), &text);
            }
            't' => self.whole_time(spec, bits),
            'u' => self.out.extend(halves(bits).flatten()),
            'z' => self.out.extend(halves(bits).flat_map(|half| [half, [0; 4]]).flatten()),
            'v' => self.strengths(spec, bits.clone().into()),
            _ => self.real(spec, bits.to_f64(spec.signed)),
        }
    }

    /// Leading zeros are printed, unless a `0` asks for none.
    fn digits(&mut self, spec: Spec, digits: &[u8]) {
        let is_trimmed = spec.zero && (spec.width.is_none() || spec.left);
        let first =
            if is_trimmed { digits.iter().position(|&digit| digit != b'0').unwrap_or(digits.len() - 1) } else { 0 };
        self.zero_filled(spec, 0, &digits[first..]);
    }

    fn real(&mut self, spec: Spec, real: f64) {
        let precision = spec.precision.unwrap_or(6) as usize;
        let mut text = match spec.conversion.to_ascii_lowercase() {
            'e' => scientific(real, precision),
            'g' => general(real, precision, false),
            _ => fixed(real, precision),
        };
        if matches!(spec.conversion, 'E' | 'G') {
            text.make_ascii_uppercase();
        }
        self.number(Spec { zero: spec.zero && real.is_finite(), ..spec }, 0, &text);
    }

    /// An integer time is scaled by moving its decimal point, and cut off rather than rounded.
    fn whole_time(&mut self, spec: Spec, bits: &Bits) {
        let decimals = spec.precision.unwrap_or(self.time.decimals) as usize;
        let text = bits.to_decimal(spec.signed);
        let (sign, digits) = text.split_at(text.starts_with('-').into());
        let shift = i64::from(self.format.time_unit) - i64::from(self.time.unit) + decimals as i64;
        let mut digits = digits.to_owned() + &"0".repeat(shift.max(0) as usize);
        digits.truncate(digits.len().saturating_sub((-shift).max(0) as usize));
        let digits = digits.trim_start_matches('0');
        let mut digits = "0".repeat((decimals + 1).saturating_sub(digits.len())) + digits;
        if decimals > 0 {
            digits.insert(digits.len() - decimals, '.');
        }
        self.time_field(spec, format!("{sign}{digits}"));
    }

    fn real_time(&mut self, spec: Spec, real: f64) {
        let shift = i32::from(self.format.time_unit) - i32::from(self.time.unit);
        let scaled = if shift >= 0 { real * 10f64.powi(shift) } else { real / 10f64.powi(-shift) };
        self.time_field(spec, fixed(scaled, spec.precision.unwrap_or(self.time.decimals) as usize));
    }

    fn time_field(&mut self, spec: Spec, number: String) {
        let natural = if spec.zero { 0 } else { self.time.width };
        self.zero_filled(spec, natural, &[number.as_bytes(), &self.time.suffix].concat());
    }

    /// Zeros go between the sign and the digits.
    fn number(&mut self, spec: Spec, natural: u32, text: &str) {
        if !spec.plus && !spec.zero {
            return self.field(spec, natural, text.as_bytes());
        }
        let (sign, digits) = match text.strip_prefix('-') {
            Some(digits) => ("-", digits),
            None => (if spec.plus { "+" } else { "" }, text),
        };
        let width = if spec.zero && !spec.left { spec.width.unwrap_or(0) as usize } else { 0 };
        let zeros = "0".repeat(width.saturating_sub(sign.len() + digits.len()));
        self.field(spec, natural, [sign, &zeros, digits].concat().as_bytes());
    }

    fn zero_filled(&mut self, spec: Spec, natural: u32, text: &[u8]) {
        self.padded(spec, natural, text, if spec.zero && !spec.left { b'0' } else { b' ' });
    }

    /// `natural` is the width if the format gives none.
    fn field(&mut self, spec: Spec, natural: u32, text: &[u8]) {
        self.padded(spec, natural, text, b' ');
    }

    fn padded(&mut self, spec: Spec, natural: u32, text: &[u8], fill: u8) {
        let padding = (spec.width.unwrap_or(natural) as usize).saturating_sub(text.len());
        if padding == 0 {
            return self.out.extend_from_slice(text);
        }
        let (before, after) = if spec.left { (0, padding) } else { (padding, 0) };
        self.out.extend(std::iter::repeat_n(fill, before));
        self.out.extend_from_slice(text);
        self.out.extend(std::iter::repeat_n(fill, after));
    }
}

/// In a radix with this many bits to a digit.
fn all_digits(bits: &Bits, size: u32) -> SmallVec<[u8; 64]> {
    let mut digits = SmallVec::from_elem(0, bits.width().div_ceil(size) as usize);
    for (digit, n) in digits.iter_mut().rev().zip(0..) {
        *digit = DIGITS[(window(bits.words(), n * i64::from(size)) & mask(size)) as usize];
    }
    digits
}

/// Room for the largest value, and for a sign.
fn decimal_width(bits: u32, signed: bool) -> u32 {
    let sign = u32::from(signed);
    (f64::from(bits - sign) * std::f64::consts::LOG10_2).ceil() as u32 + sign
}

/// The 32-bit parts, least significant first.
fn halves(bits: &Bits) -> impl Iterator<Item = [u8; 4]> {
    (0..bits.width()).step_by(32).map(|at| (bits.slice(at, 32).low_word() as u32).to_le_bytes())
}

/// Past this many decimals, those of any real are zero.
const EXACT_DECIMALS: usize = 1100;

/// As C's `%f`.
fn fixed(real: f64, decimals: usize) -> String {
    match real {
        _ if real.is_nan() => "nan".into(),
        _ if real.is_infinite() => real.to_string(),
        _ => format!("{real:.*}", decimals.min(EXACT_DECIMALS)) + &"0".repeat(decimals.saturating_sub(EXACT_DECIMALS)),
    }
}

/// As C's `%e`.
fn scientific(real: f64, decimals: usize) -> String {
    match split_exponent(real, decimals) {
        Some((mantissa, exponent)) => format!("{mantissa}e{exponent:+03}"),
        None => fixed(real, 0),
    }
}

/// As C's `%g`, or with `keep_zeros` its `%#g`.
fn general(real: f64, digits: usize, keep_zeros: bool) -> String {
    let digits = digits.clamp(1, EXACT_DECIMALS);
    let Some((mantissa, exponent)) = split_exponent(real, digits - 1) else { return fixed(real, 0) };
    let (number, suffix) = match (-4..digits as i32).contains(&exponent) {
        true => (fixed(real, (digits as i32 - 1 - exponent) as usize), String::new()),
        false => (mantissa, format!("e{exponent:+03}")),
    };
    match (keep_zeros, number.contains('.')) {
        (true, false) => format!("{number}.{suffix}"),
        (false, true) => format!("{}{suffix}", number.trim_end_matches('0').trim_end_matches('.')),
        _ => number + &suffix,
    }
}

fn split_exponent(real: f64, decimals: usize) -> Option<(String, i32)> {
    let text = format!("{real:.*e}", decimals.min(EXACT_DECIMALS));
    let (mantissa, exponent) = text.split_once('e')?;
    Some((mantissa.into(), exponent.parse().ok()?))
}

/// As `%p`.
fn pattern(value: &Value, signed: bool) -> Vec<u8> {
    let list = |items: Vec<Vec<u8>>| [b"'{", &items.join(&b", "[..])[..], b"}"].concat();
    match value {
        Value::Bits(bits) => bits.to_decimal(signed).into(),
        Value::Logic(logic) => logic.to_decimal(signed).into(),
        Value::Real(real) => general(*real, 6, false).into(),
        Value::Text(text) => [b"\"", &text[..], b"\""].concat(),
        Value::Items(items) => list(items.iter().map(|item| pattern(item, signed)).collect()),
        Value::Handle(handle) if handle.is_null() => b"null".to_vec(),
        Value::Handle(handle) => format!("@{}", handle.serial()).into_bytes(),
        Value::Map(entries) => list(
            (entries.iter().filter(|(key, _)| **key != Key::DEFAULT))
                .map(|(key, value)| [pattern(&key.0, false), pattern(value, signed)].join(&b':'))
                .collect(),
        ),
    }
}
