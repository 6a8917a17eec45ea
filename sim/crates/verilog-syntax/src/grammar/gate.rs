//! Gates, switches and strengths (IEEE 1800-2017 28.3).

use std::ops::RangeInclusive;

use super::expr::expr;
use super::timing::delays;
use super::types::dimensions;
use crate::ast::{Gate, GateKind, Gates, ItemKind, Strengths};
use crate::parser::Parser;
use crate::token::Kind;
use crate::{Result, fail};

pub(super) fn gate_kind(kind: Kind) -> Option<GateKind> {
    use Kind::*;
    let resists = matches!(kind, Rnmos | Rpmos | Rcmos | Rtran | Rtranif0 | Rtranif1);
    let active = matches!(kind, Bufif1 | Notif1 | Nmos | Rnmos | Tranif1 | Rtranif1);
    Some(match kind {
        And => GateKind::And,
        Nand => GateKind::Nand,
        Or => GateKind::Or,
        Nor => GateKind::Nor,
        Xor => GateKind::Xor,
        Xnor => GateKind::Xnor,
        Buf => GateKind::Buf,
        Not => GateKind::Not,
        Bufif0 | Bufif1 => GateKind::Enabled { inverts: false, active },
        Notif0 | Notif1 => GateKind::Enabled { inverts: true, active },
        Nmos | Pmos | Rnmos | Rpmos => GateKind::Mos { active, resists },
        Cmos | Rcmos => GateKind::Cmos { resists },
        Tran | Rtran => GateKind::Tran { active: None, resists },
        Tranif0 | Tranif1 | Rtranif0 | Rtranif1 => GateKind::Tran { active: Some(active), resists },
        Pullup | Pulldown => GateKind::Pull(kind == Pullup),
        _ => return None,
    })
}

/// The level that a keyword gives a strength to, and that strength.
fn strength(kind: Kind) -> Option<(bool, u8)> {
    use Kind::*;
    let strength = match kind {
        Supply0 | Supply1 => Strengths::SUPPLY,
        Strong0 | Strong1 => Strengths::STRONG,
        Pull0 | Pull1 => Strengths::PULL,
        Weak0 | Weak1 => Strengths::WEAK,
        Highz0 | Highz1 => 0,
        _ => return None,
    };
    Some((matches!(kind, Supply1 | Strong1 | Pull1 | Weak1 | Highz1), strength))
}

fn strength_list(p: &mut Parser<'_>) -> Result<Option<Vec<(bool, u8)>>> {
    if !p.at(Kind::LParen) || strength(p.peek(1)).is_none() {
        return Ok(None);
    }
    p.parenthesized(|p| p.list(|p| p.eat_as(strength).map_or_else(|| p.expected("a strength"), Ok))).map(Some)
}

/// A pair of strengths, if one is next.
pub(super) fn strengths(p: &mut Parser<'_>) -> Result<Option<Strengths>> {
    let start = p.token.span;
    match strength_list(p)?.as_deref() {
        None => Ok(None),
        Some([(_, 0), (_, 0)]) => fail(p.since(start), "only one of two strengths may be `highz`"),
        Some(&[(false, zero), (true, one)] | &[(true, one), (false, zero)]) => Ok(Some(Strengths { zero, one })),
        Some(_) => fail(p.since(start), "this needs one strength for 0 and one for 1"),
    }
}

/// The size of a `trireg`, if one is next.
pub(super) fn charge(p: &mut Parser<'_>) -> Result<Option<u8>> {
    p.after(Kind::LParen, |p| {
        let sizes = [("small", Strengths::SMALL), ("medium", Strengths::MEDIUM), ("large", Strengths::LARGE)];
        match sizes.into_iter().find(|(word, _)| p.eat_word(word)) {
            Some((_, size)) => p.expect(Kind::RParen).map(|()| size),
            None => p.expected("`small`, `medium` or `large`"),
        }
    })
}

/// A pull may name only the strength of its own level.
fn pull_strengths(p: &mut Parser<'_>, is_high: bool) -> Result<Strengths> {
    let start = p.token.span;
    let given = strength_list(p)?.unwrap_or(vec![(is_high, Strengths::PULL)]);
    let own: Vec<_> = given.iter().filter(|(level, _)| *level == is_high).collect();
    match own[..] {
        [&(_, strength)] if given.len() <= 2 && given.iter().all(|(_, strength)| *strength > 0) => {
            Ok(Strengths { zero: strength, one: strength })
        }
        _ => fail(p.since(start), format!("this pull needs one strength for {}, and no `highz`", u8::from(is_high))),
    }
}

/// How many terminals and how many delays a kind of gate takes, and the former in words.
fn shape(kind: GateKind) -> (RangeInclusive<usize>, usize, &'static str) {
    match kind {
        GateKind::Enabled { .. } | GateKind::Mos { .. } => (3..=3, 3, "an output, an input and a control"),
        GateKind::Cmos { .. } => (4..=4, 3, "an output, an input and two controls"),
        GateKind::Tran { active: None, .. } => (2..=2, 0, "two ends"),
        GateKind::Tran { .. } => (3..=3, 2, "two ends and a control"),
        GateKind::Pull(_) => (1..=usize::MAX, 0, "an output"),
        _ => (2..=usize::MAX, 2, "an output and an input"),
    }
}

pub(super) fn gates(p: &mut Parser<'_>, kind: GateKind) -> Result<ItemKind> {
    let start = p.token.span;
    let strengths = match kind {
        GateKind::Pull(is_high) => pull_strengths(p, is_high)?,
        GateKind::Mos { .. } | GateKind::Cmos { .. } | GateKind::Tran { .. } => match strengths(p)? {
            Some(_) => return fail(p.since(start), "a switch passes strengths on, and has none of its own"),
            None => Strengths::USUAL,
        },
        _ => strengths(p)?.unwrap_or(Strengths::USUAL),
    };
    let (terminals, most_delays, wanted) = shape(kind);
    let delays = delays(p)?;
    match (delays.get(most_delays), most_delays) {
        (None, _) => {}
        (Some(delay), 0) => return fail(delay.span, "this gate takes no delay"),
        (Some(third), _) => return fail(third.span, "this gate never turns off, so it takes at most two delays"),
    }
    let gates = p.before(Kind::Semicolon, |p| p.list(gate))?;
    match gates.iter().find(|gate| !terminals.contains(&gate.terminals.len())) {
        Some(gate) => fail(gate.span, format!("this gate needs {wanted}")),
        None => Ok(ItemKind::Gates(Box::new(Gates { kind, strengths, delays, gates }))),
    }
}

fn gate(p: &mut Parser<'_>) -> Result<Gate> {
    let start = p.token.span;
    let name = p.at(Kind::Name).then(|| p.word());
    let dimensions = dimensions(p)?;
    let terminals = p.parenthesized(|p| p.list(expr))?;
    Ok(Gate { name, dimensions, terminals, span: p.since(start) })
}
