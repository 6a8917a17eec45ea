//! `$sscanf` and `$fscanf`.

use fud3_sim_ir::{Bits, Logic, Value};

use super::{Arguments, Context, Datum, TimeFormat};
use crate::RunError;
use crate::host::OpenFile;

/// Bytes that are read one at a time, up to the width of a field.
pub(super) struct Input<'a> {
    source: Source<'a>,
    left: usize,
}

enum Source<'a> {
    Text(&'a [u8]),
    File(&'a mut OpenFile),
}

impl<'a> Input<'a> {
    pub fn text(text: &'a [u8]) -> Self {
        Self { source: Source::Text(text), left: usize::MAX }
    }

    pub fn peek(&mut self) -> Option<u8> {
        match &mut self.source {
            _ if self.left == 0 => None,
            Source::Text(text) => text.first().copied(),
            Source::File(file) => file.peek(),
        }
    }

    fn next_if(&mut self, test: impl FnOnce(u8) -> bool) -> Option<u8> {
        self.peek().filter(|&byte| test(byte))?;
        self.left -= 1;
        match &mut self.source {
            Source::Text(text) => text.split_off_first().copied(),
            Source::File(file) => file.next(),
        }
    }

    fn take_while(&mut self, test: impl Fn(u8) -> bool) -> Vec<u8> {
        std::iter::from_fn(|| self.next_if(&test)).collect()
    }

    fn skip_space(&mut self) {
        let left = std::mem::replace(&mut self.left, usize::MAX);
        while self.next_if(is_space).is_some() {}
        self.left = left;
    }
}

fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0x0b
}

fn is_unknown(byte: u8) -> bool {
    b"xXzZ?".contains(&byte)
}

/// An integer. Only a decimal one may have a sign, and it is unknown as a whole or not at all.
pub(super) fn read_digits(input: &mut Input<'_>, radix: u32) -> Option<Datum> {
    if radix == 10
        && let Some(unknown) = input.next_if(is_unknown)
    {
        return Some(Datum::Digits { digits: char::from(unknown).into(), radix, is_negative: false });
    }
    let is_negative = radix == 10 && input.next_if(|byte| b"+-".contains(&byte)) == Some(b'-');
    let is_digit = |byte: u8| char::from(byte).is_digit(radix) || radix != 10 && is_unknown(byte);
    input.peek().filter(|&byte| is_digit(byte))?;
    let bytes = input.take_while(|byte| is_digit(byte) || byte == b'_');
    let digits = bytes.into_iter().map(char::from).collect();
    Some(Datum::Digits { digits, radix, is_negative })
}

pub(super) fn read_real(input: &mut Input<'_>) -> Option<f64> {
    let mut text = Vec::new();
    let is_sign = |byte| b"+-".contains(&byte);
    let is_digit = |byte: u8| byte.is_ascii_digit();
    text.extend(input.next_if(is_sign));
    text.extend(input.take_while(is_digit));
    text.extend(input.next_if(|byte| byte == b'.'));
    text.extend(input.take_while(is_digit));
    if text.iter().any(u8::is_ascii_digit) && input.next_if(|byte| b"eE".contains(&byte)).is_some() {
        text.push(b'e');
        text.extend(input.next_if(is_sign));
        text.extend(input.take_while(is_digit));
    }
    str::from_utf8(&text).ok()?.parse().ok()
}

/// What a conversion of a number or a string reads.
pub(super) fn read_field(input: &mut Input<'_>, conversion: u8) -> Result<Option<Datum>, String> {
    Ok(match conversion {
        b'b' => read_digits(input, 2),
        b'o' => read_digits(input, 8),
        b'd' => read_digits(input, 10),
        b'h' | b'x' => read_digits(input, 16),
        b'e' | b'f' | b'g' => read_real(input).map(Datum::Real),
        b's' => Some(input.take_while(|byte| !is_space(byte))).filter(|word| !word.is_empty()).map(Datum::Bytes),
        _ => return Err(format!("`%{}` is not a format that can be read", conversion.escape_ascii())),
    })
}

struct Scanner<'a> {
    input: Input<'a>,
    scope: &'a str,
    time_unit: i8,
    time: TimeFormat,
    /// The width of each place to fill.
    widths: Vec<u32>,
    found: Vec<Datum>,
}

impl Scanner<'_> {
    fn scan(&mut self, format: &[u8]) -> Result<(), String> {
        let mut format = Input::text(format);
        while let Some(byte) = format.next_if(|_| true) {
            let is_match = match byte {
                b'%' if format.next_if(|byte| byte == b'%').is_none() => self.conversion(&mut format)?,
                _ if is_space(byte) => {
                    self.input.skip_space();
                    true
                }
                _ => self.input.next_if(|read| read == byte).is_some(),
            };
            if !is_match {
                break;
            }
        }
        Ok(())
    }

    fn conversion(&mut self, format: &mut Input<'_>) -> Result<bool, String> {
        let is_kept = format.next_if(|byte| byte == b'*').is_none();
        let width = String::from_utf8_lossy(&format.take_while(|byte| byte.is_ascii_digit())).parse().ok();
        let conversion = format.next_if(|_| true).unwrap_or(b' ').to_ascii_lowercase();
        if !b"cmuz".contains(&conversion) {
            self.input.skip_space();
        }
        self.input.left = width.filter(|&width| width > 0 && !b"uz".contains(&conversion)).unwrap_or(usize::MAX);
        let datum = match conversion {
            b'c' => self.input.next_if(|_| true).map(|byte| Datum::Bytes(vec![byte])),
            b'm' => Some(Datum::Bytes(self.scope.into())),
            b't' => read_real(&mut self.input).map(|time| Datum::Real(self.scaled(time))),
            b'u' | b'z' => self.raw(
                width.unwrap_or(self.widths.get(self.found.len()).map_or(32, |&width| width as usize)),
                conversion,
            ),
            _ => read_field(&mut self.input, conversion)?,
        };
        self.input.left = usize::MAX;
        let Some(datum) = datum else { return Ok(false) };
        if is_kept && self.found.len() == self.widths.len() {
            return Err("the format has more fields than there are variables to fill".into());
        }
        self.found.extend(is_kept.then_some(datum));
        Ok(true)
    }

    fn scaled(&self, time: f64) -> f64 {
        let step = 10f64.powi(self.time.decimals as i32);
        let rounded = (time * step).round() / step;
        let shift = i32::from(self.time.unit) - i32::from(self.time_unit);
        if shift >= 0 { rounded * 10f64.powi(shift) } else { rounded / 10f64.powi(-shift) }
    }

    /// Little-endian words of 32 bits. With `%z`, each is followed by one that marks its unknown bits.
    fn raw(&mut self, width: usize, conversion: u8) -> Option<Datum> {
        let mut word =
            || (0..4).try_fold(0u32, |word, at| Some(word | u32::from(self.input.next_if(|_| true)?) << (8 * at)));
        let mut parts = Vec::new();
        for _ in 0..width.div_ceil(32) {
            let value = word()?;
            let unknown = if conversion == b'z' { word()? } else { 0 };
            let [value, known] = [value ^ unknown, !unknown].map(|plane| Bits::from_u64(32, plane.into()));
            parts.insert(0, Logic::from_planes(value, &known));
        }
        Some(Datum::Vector(Logic::concat(&parts)))
    }
}

/// Returns how many places it filled, or -1 if there was nothing to read.
pub(super) fn scan(
    cx: &mut Context<'_>,
    arguments: &Arguments<'_>,
    scope: &str,
    time_unit: i8,
) -> Result<i32, RunError> {
    let source = match arguments.values.first() {
        Some(Value::Text(text)) => Source::Text(text),
        _ if let Some(file) = cx.host.files.get(arguments.file(0)) => Source::File(file),
        _ => return Ok(-1),
    };
    let time = cx.state.time_format.clone().unwrap_or(TimeFormat::new(cx.program.design.precision));
    let widths = arguments.places.iter().map(|(_, ty)| ty.width().unwrap_or(32)).collect();
    let mut scanner =
        Scanner { input: Input { source, left: usize::MAX }, scope, time_unit, time, widths, found: Vec::new() };
    if scanner.input.peek().is_none() {
        return Ok(-1);
    }
    let scanned = scanner.scan(&arguments.text(1));
    let found = scanner.found;
    scanned.map_err(|message| cx.error(arguments.location, message))?;
    let count = found.len() as i32;
    arguments.places.iter().zip(found).for_each(|(place, datum)| cx.deliver(place, datum));
    Ok(count)
}
