//! User-defined primitives. Each is rewritten as a module, so that later phases need not know of them.
//!
//! The rows that mention only X never match in a two-state simulation, and an output of X is 0.

mod header;

use std::fmt::Write;

use self::header::{Header, primitive_header};
use super::label::end_label;
use super::module::module;
use crate::ast::{Ident, ItemKind};
use crate::parser::Parser;
use crate::parser::recovery::enclosed;
use crate::preprocess::Expanded;
use crate::preprocess::scan::end_of_trivia;
use crate::token::Kind;
use crate::{Result, fail};

pub(super) fn primitive(p: &mut Parser<'_>) -> Result<ItemKind> {
    let keyword = p.bump();
    let (name, header, table) = enclosed(p, Kind::Endprimitive, |p| {
        let name = p.name()?;
        let header = primitive_header(p)?;
        let table = p.token;
        p.expect(Kind::Table).map(|()| (name, header, table))
    })?;
    end_label(p, Some(name))?;
    let Header { ports, is_sequential, initial } = header;
    let spell = |name: &Ident| format!("\\{} ", &p.names()[name.name]);
    let ports: Vec<String> = ports.iter().map(spell).collect();
    let rows = rows(p.table(table), ports.len() - 1).or_else(|why| fail(table.span, why))?;
    if rows.is_empty() {
        return fail(table.span, "this table has no rows");
    }
    if rows.iter().any(|row| (row.levels.len() == ports.len()) != is_sequential) {
        return fail(table.span, "each row has a state if the output is a `reg`, and otherwise none has");
    }
    let text = Expanded::standing_for(name.span, &as_module(&spell(&name), &ports, &rows, initial));

    let mut module = p.parse_instead(&text, module)?;
    module.timescale = p.settings(keyword).timescale;
    module.library = true;
    Ok(ItemKind::Module(module.into()))
}

struct Row {
    /// For each input, and then for the state, whether 0 and whether 1 matches it now.
    levels: Vec<[bool; 2]>,
    /// The input that must have just changed.
    edge: Option<usize>,
    /// `None` keeps the state.
    output: Option<bool>,
}

fn level(symbol: char) -> Option<[bool; 2]> {
    match symbol {
        '0' => Some([true, false]),
        '1' => Some([false, true]),
        '?' | 'b' => Some([true, true]),
        'x' => Some([false, false]),
        _ => None,
    }
}

fn rows(table: &str, inputs: usize) -> std::result::Result<Vec<Row>, String> {
    let mut symbols = String::new();
    let mut at = end_of_trivia(table, 0);
    while let Some(symbol) = table[at..].chars().next() {
        symbols.push(symbol.to_ascii_lowercase());
        at = end_of_trivia(table, at + symbol.len_utf8());
    }
    let rows = symbols.split_terminator(';');
    rows.map(|text| row(text, inputs).ok_or_else(|| format!("`{text}` is not a row for {inputs} input(s)"))).collect()
}

fn row(text: &str, inputs: usize) -> Option<Row> {
    let (conditions, output) = text.rsplit_once(':')?;
    let (input_symbols, state) = conditions.split_once(':').map_or((conditions, None), |(a, b)| (a, Some(b)));
    let mut levels = Vec::new();
    let mut edge = None;
    let mut symbols = input_symbols.chars();
    while let Some(symbol) = symbols.next() {
        let (from, to) = match symbol {
            '(' => match [symbols.next()?, symbols.next()?, symbols.next()?] {
                [from, to, ')'] => (from, to),
                _ => return None,
            },
            'r' | 'p' => ('0', '1'),
            'f' | 'n' => ('1', '0'),
            '*' => ('?', '?'),
            _ => {
                levels.push(level(symbol)?);
                continue;
            }
        };
        let from = level(from)?;
        let to = level(to)?;
        // Only a sequential row has an edge, and only one.
        if state.is_none() || edge.is_some() {
            return None;
        }
        edge = Some(levels.len());
        levels.push([from[1] && to[0], from[0] && to[1]]);
    }
    if levels.len() != inputs {
        return None;
    }
    if let Some(state) = state {
        levels.push(level(state.parse().ok()?)?);
    }
    let output = match output {
        "0" | "x" => Some(false),
        "1" => Some(true),
        "-" if state.is_some() => None,
        _ => return None,
    };
    Some(Row { levels, edge, output })
}

impl Row {
    /// When the row matches `values`, which name the inputs and the state.
    fn condition(&self, values: &[String]) -> String {
        let tests = self.levels.iter().zip(values).map(|(level, value)| match level {
            [true, true] => String::new(),
            [true, false] => format!(" && !{value}"),
            [false, true] => format!(" && {value}"),
            [false, false] => " && 1'b0".to_owned(),
        });
        format!("(1'b1{})", tests.collect::<String>())
    }
}

/// The delays of an instance become the module's parameters.
fn as_module(name: &str, ports: &[String], rows: &[Row], initial: bool) -> String {
    let output = &ports[0];
    let inputs = &ports[1..];
    let value = if rows.iter().any(|row| row.levels.len() > inputs.len()) {
        sequential(inputs, rows, initial)
    } else {
        let ones = rows.iter().filter(|row| row.output == Some(true));
        let ones: String = ones.map(|row| format!(" || {}", row.condition(inputs))).collect();
        format!("wire \\$value = 1'b0{ones};")
    };
    format!(
        "module {name} #(parameter \\$rise = 0, parameter \\$fall = \\$rise ) (output {output}, input {});
            {value}
            if (\\$rise == 0 && \\$fall == 0) assign {output} = \\$value ;
            else assign #(\\$rise , \\$fall ) {output} = \\$value ;
        endmodule",
        inputs.join(",")
    )
}

/// Takes the inputs that have changed one at a time. Rows without an edge come first.
fn sequential(inputs: &[String], rows: &[Row], initial: bool) -> String {
    let mut seen: Vec<String> = (0..inputs.len()).map(|index| format!("\\$seen{index} ")).collect();
    let mut text = format!("reg {}, \\$state = {1}, \\$value = {1};", seen.join(","), u8::from(initial));
    seen.push("\\$state ".to_owned());
    let arms = |edge| -> String {
        let arm = |row: &Row| match row.output {
            Some(output) => format!("if {} \\$state = {}; else ", row.condition(&seen), u8::from(output)),
            None => format!("if {}; else ", row.condition(&seen)),
        };
        rows.iter().filter(|row| row.edge == edge).map(arm).collect()
    };
    let _ =
        write!(text, "initial begin {}; \\$value <= \\$state ; end always @({}) begin ", arms(None), inputs.join(","));
    for (index, (input, seen)) in inputs.iter().zip(&seen).enumerate() {
        let _ =
            write!(text, "if ({seen} != {input}) begin {seen} = {input}; {}{}; end ", arms(None), arms(Some(index)));
    }
    text + "\\$value <= \\$state ; end"
}
