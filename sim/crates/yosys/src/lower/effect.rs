//! Cells that print or check.

use std::cmp::Reverse;

use fud3_sim_ir::{Builtin, Expr, Format, Piece, ProcessKind, Severity, Spec, Stmt, Type, When};
use fud3_sim_link::structural::gates::{and, not};
use fud3_sim_link::structural::{edge, when};

use super::{Cell, Lowering};
use crate::Result;

impl Lowering<'_> {
    /// Of those that act at once, the one of higher priority goes first.
    pub(super) fn effects(&mut self, mut cells: Vec<&Cell>) -> Result<()> {
        cells.sort_by_key(|cell| Reverse(cell.optional("PRIORITY").to_u32().unwrap_or(0) as i32));
        for cell in cells {
            self.wiring.at(cell.span);
            let body = self.effect(cell)?;
            if !cell.flag("TRG_ENABLE") {
                self.wiring.add_process(ProcessKind::Comb, body);
                continue;
            }
            let (bits, levels) = (cell.port("TRG")?, cell.optional("TRG_POLARITY"));
            let triggers = bits.chunks(1).enumerate().map(|(at, bit)| edge(self.homes.read(bit), levels.bit(at)));
            match bits {
                [] => self.wiring.add_process(ProcessKind::Thread, body),
                _ => self.wiring.on_edges(triggers.collect(), body),
            }
        }
        Ok(())
    }

    fn effect(&self, cell: &Cell) -> Result<Vec<Stmt>> {
        let (location, enable) = (self.wiring.location, self.input(cell, "EN", 1)?);
        let (mut format, values) = self.format(cell)?;
        if cell.ty == "$print" {
            let print = Builtin::Print { format: format.into(), to_file: false, when: When::Now };
            return Ok(when(enable, vec![Stmt::builtin(print, values, location)]));
        }
        if cell.ty == "$check" && !matches!(&*cell.text("FLAVOR")?, "assert" | "assume") {
            return Ok(Vec::new());
        }
        match format.pieces.last_mut() {
            Some(Piece::Text(last)) => drop(last.pop_if(|byte| *byte == b'\n')),
            Some(_) => {}
            None => {
                format.push_text(b"assertion failed");
                cell.attributes.src.iter().for_each(|place| format.push_text(&[b" at ", &*place.to_text()].concat()));
            }
        }
        let report = Stmt::builtin(Builtin::Report(Severity::Error, format.into()), values, location);
        Ok(when(and(enable, not(self.input(cell, "A", 1)?)), vec![report]))
    }

    /// `FORMAT` is text with fields such as `{8:> 3du}`, each of which takes the next bits of `ARGS`.
    fn format(&self, cell: &Cell) -> Result<(Format, Vec<Expr>)> {
        let mut format = Format { scope: self.wiring.design.scope_path(self.wiring.scope), ..Format::default() };
        let (text, mut values) = (cell.optional("FORMAT").to_text(), Vec::new());
        let (mut rest, mut arguments) = (&text[..], if text.is_empty() { &[][..] } else { cell.port("ARGS")? });
        while let Some(byte) = rest.split_off_first() {
            if *byte != b'{' || rest.first() == Some(byte) {
                format.push_text(&[*byte]);
                rest = if b"{}".contains(byte) { rest.strip_prefix(&[*byte]).unwrap_or(rest) } else { rest };
                continue;
            }
            let field = String::from_utf8_lossy(rest.split(|&byte| byte == b'}').next().unwrap_or_default());
            let parsed = parse_field(&field).and_then(|(width, spec)| Some((arguments.split_off(..width)?, spec)));
            let (Some((bits, spec)), Some(after)) = (parsed, rest.get(field.len() + 1..)) else {
                return cell.fail(format!("has the field `{{{field:.40}}}` in its `FORMAT`, which is not supported"));
            };
            let is_time = spec.conversion == 't';
            format.pieces.push(Piece::Value(if is_time { Spec { conversion: 'd', ..spec } } else { spec }));
            values.push(match is_time {
                true => Expr::builtin(Type::Bits(64), Builtin::Time, [], self.wiring.location),
                false => self.homes.read_all(bits),
            });
            rest = after;
        }
        Ok((format, values))
    }
}

/// The bits that it takes, and how they print.
fn parse_field(field: &str) -> Option<(usize, Spec)> {
    let (bits, rest) = field.split_once(':')?;
    let ([justify @ (b'<' | b'>' | b'='), padding @ (b' ' | b'0'), ..], rest) = (rest.as_bytes(), rest.get(2..)?)
    else {
        return None;
    };
    let (width, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    let width = if width.is_empty() { 0 } else { width.parse().ok().filter(|&width| width <= Format::MAX_FIELD)? };
    let (conversion, plus, signed) = match rest.as_bytes() {
        b"c" => ('s', false, false),
        b"t" | b"r" => ('t', false, false),
        [base @ (b'b' | b'o' | b'd' | b'h'), sign @ .., signed @ (b'u' | b's')]
            if matches!(sign, b"" | b"-" | b"+") =>
        {
            (char::from(*base), sign == b"+", *signed == b's')
        }
        _ => return None,
    };
    let (left, zero, width) = (*justify == b'<', *padding == b'0' || width == 0, (width > 0).then_some(width));
    Some((bits.parse().ok()?, Spec { conversion, left, plus, zero, width, signed, ..Spec::default() }))
}
