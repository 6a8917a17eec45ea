//! Turns values into text, as `$display` does.

use std::slice;

use crate::{BinaryOp, Bits, Format, Key, Logic, Piece, Plane, Spec, StrengthOp, Value};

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
    out: Vec<u8>,
}

impl Format {
    pub fn print(&self, values: &[Value], time: &TimeFormat) -> Vec<u8> {
        Printer { format: self, time, out: Vec::with_capacity(128) }.print(values)
    }
}

impl TimeFormat {
    pub fn new(precision: i8) -> Self {
        Self { unit: precision, decimals: 0, suffix: Vec::new(), width: 20 }
    }
}

impl Printer<'_> {
    fn print(mut self, values: &[Value]) -> Vec<u8> {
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
        self.out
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
            (_, Value::Bits(bits)) => self.bits(spec, bits),
            (_, Value::Logic(logic)) => self.logic(spec, logic),
        }
    }

    fn logic(&mut self, spec: Spec, logic: &Logic) {
        let Some(unknown) = logic.unknown_digit() else { return self.bits(spec, logic.ones()) };
        let natural = if spec.zero { 0 } else { decimal_width(logic.width(), spec.signed) };
        match spec.conversion.to_ascii_lowercase() {
            'b' => self.digits(spec, logic.to_digits(1)),
            'o' => self.digits(spec, logic.to_digits(3)),
            'h' | 'x' => self.digits(spec, logic.to_digits(4)),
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

    fn bits(&mut self, spec: Spec, bits: &Bits) {
        let natural = |width: u32| if spec.zero { 0 } else { width };
        match spec.conversion.to_ascii_lowercase() {
            'b' => self.digits(spec, all_digits(bits, 1)),
            'o' => self.digits(spec, all_digits(bits, 3)),
            'h' | 'x' => self.digits(spec, all_digits(bits, 4)),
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
    fn digits(&mut self, spec: Spec, digits: String) {
        let is_trimmed = spec.zero && (spec.width.is_none() || spec.left);
        let first = if is_trimmed { digits.find(|digit| digit != '0').unwrap_or(digits.len() - 1) } else { 0 };
        self.zero_filled(spec, 0, &digits.as_bytes()[first..]);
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
        let (before, after) = if spec.left { (0, padding) } else { (padding, 0) };
        self.out.extend(std::iter::repeat_n(fill, before));
        self.out.extend_from_slice(text);
        self.out.extend(std::iter::repeat_n(fill, after));
    }
}

/// In a radix with this many bits to a digit.
fn all_digits(bits: &Bits, size: u32) -> String {
    let digit = |at: u32| char::from(b"0123456789abcdef"[bits.slice(at, size).low_word() as usize]);
    (0..bits.width()).step_by(size as usize).rev().map(digit).collect()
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
