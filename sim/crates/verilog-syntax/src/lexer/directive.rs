//! The directives that outlive preprocessing, and the settings that they leave for modules.

use super::Edition;
use super::cursor::Cursor;
use crate::ast::{NetKind, Strengths, Timescale};
use crate::preprocess::scan::continues_name;
use crate::waivers::end_of_config;

pub(crate) const DIRECTIVES: &[&str] = &[
    "timescale",
    "default_nettype",
    "resetall",
    "unconnected_drive",
    "nounconnected_drive",
    "begin_keywords",
    "end_keywords",
    "verilator_config",
    "verilog",
];

/// Carries over from one file to the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct Directives {
    pub(super) settings: Settings,
    /// The open `` `begin_keywords``.
    pub(super) editions: Vec<Edition>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub timescale: Option<Timescale>,
    pub default_net: Option<NetKind>,
    pub unconnected_drive: Option<bool>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { timescale: None, default_net: Some(NetKind::Wire), unconnected_drive: None }
    }
}

/// The power of ten of a second that a unit stands for.
pub(super) fn unit_exponent(unit: &str) -> Option<i8> {
    let index = ["s", "ms", "us", "ns", "ps", "fs"].iter().position(|&known| known == unit)?;
    Some(-3 * index as i8)
}

/// The power of ten of a second that 1, 10 or 100 of a unit make.
pub(crate) fn time_exponent(count: f64, unit: i8) -> Option<i8> {
    Some(unit + [1.0, 10.0, 100.0].iter().position(|&known| known == count)? as i8)
}

impl Directives {
    /// Obeys the directive at the cursor.
    pub(super) fn read(&mut self, cursor: &mut Cursor<'_>, in_module: bool) -> Result<(), String> {
        cursor.at += 1;
        match cursor.take_while(continues_name) {
            name @ ("resetall" | "unconnected_drive" | "nounconnected_drive") if in_module => {
                return Err(format!("`{name} cannot stand inside a module"));
            }
            "verilator_config" => cursor.at = end_of_config(cursor.text, cursor.at),
            "verilog" => {}
            "timescale" => self.settings.timescale = Some(timescale(cursor)?),
            "default_nettype" => self.settings.default_net = default_net(cursor)?,
            "resetall" => self.settings = Settings::default(),
            "nounconnected_drive" => {
                self.settings.unconnected_drive = None;
                cursor.skip_trivia();
                if matches!(cursor.rest(), [b'p', b'u', b'l', b'l', b'0' | b'1', ..]) {
                    cursor.take_while(continues_name);
                    return Err("`nounconnected_drive takes no strength".into());
                }
            }
            "unconnected_drive" => {
                self.settings.unconnected_drive = match cursor.operand(continues_name) {
                    "pull0" => Some(false),
                    "pull1" => Some(true),
                    _ => return Err("expected `pull0` or `pull1`".into()),
                };
            }
            "begin_keywords" => {
                let edition = edition(cursor)?;
                self.editions.push(edition);
            }
            "end_keywords" => drop(self.editions.pop().ok_or("this has no `begin_keywords")?),
            _ => return Err("this directive has no meaning here".into()),
        }
        Ok(())
    }
}

fn timescale(cursor: &mut Cursor<'_>) -> Result<Timescale, String> {
    let unit = time(cursor);
    let slash = cursor.operand(|byte| byte == b'/');
    match (unit, slash, time(cursor)) {
        (Some(unit), "/", Some(precision)) if precision <= unit => Ok(Timescale { unit, precision }),
        (Some(_), "/", Some(_)) => Err("the precision is coarser than the unit".into()),
        _ => Err("expected a unit and a precision, as in `timescale 1ns / 10ps".into()),
    }
}

fn time(cursor: &mut Cursor<'_>) -> Option<i8> {
    let count = cursor.operand(|byte| byte.is_ascii_digit()).parse().ok()?;
    time_exponent(count, unit_exponent(cursor.operand(continues_name))?)
}

fn default_net(cursor: &mut Cursor<'_>) -> Result<Option<NetKind>, String> {
    Ok(Some(match cursor.operand(continues_name) {
        "none" => return Ok(None),
        "wire" | "tri" => NetKind::Wire,
        "uwire" => NetKind::Uwire,
        "wand" | "triand" => NetKind::Wand,
        "wor" | "trior" => NetKind::Wor,
        "tri0" => NetKind::Tri0,
        "tri1" => NetKind::Tri1,
        "trireg" => NetKind::Trireg(Strengths::MEDIUM),
        other => return Err(format!("`{other}` cannot be the default kind of net")),
    }))
}

fn edition(cursor: &mut Cursor<'_>) -> Result<Edition, String> {
    match cursor.operand(|byte| continues_name(byte) || matches!(byte, b'"' | b'-' | b'.')).trim_matches('"') {
        "1364-1995" => Ok(Edition::Verilog1995),
        "1364-2001" | "1364-2001-noconfig" => Ok(Edition::Verilog2001),
        "1364-2005" => Ok(Edition::Verilog),
        "1800-2005" | "1800-2009" | "1800-2012" | "1800-2017" | "1800-2023" => Ok(Edition::SystemVerilog),
        other => Err(format!("\"{other}\" is not a version of the language")),
    }
}
