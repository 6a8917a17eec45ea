//! User-defined primitives. Each is rewritten as a module, so that later phases need not know of them.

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

/// Which of 0, 1 and X match. A Z counts as X.
type Levels = [bool; 3];

struct Row {
    /// For each input, and then for the state, what matches it now.
    levels: Vec<Levels>,
    edge: Option<Edge>,
    /// A digit. `None` keeps the state.
    output: Option<char>,
}

/// A change of one input.
struct Edge {
    input: usize,
    from: Levels,
}

fn level(symbol: char) -> Option<Levels> {
    match symbol {
        '0' => Some([true, false, false]),
        '1' => Some([false, true, false]),
        'x' => Some([false, false, true]),
        'b' => Some([true, true, false]),
        '?' => Some([true, true, true]),
        // Icarus's names for all but 1, and all but 0.
        'l' => Some([true, false, true]),
        'h' => Some([false, true, true]),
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
            'r' => ('0', '1'),
            'f' => ('1', '0'),
            'p' => ('l', 'h'),
            'n' => ('h', 'l'),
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
        edge = Some(Edge { input: levels.len(), from });
        levels.push(to);
    }
    if levels.len() != inputs {
        return None;
    }
    if let Some(state) = state {
        levels.push(level(state.parse().ok()?)?);
    }
    let output = match output {
        "0" | "1" | "x" => output.chars().next(),
        "-" if state.is_some() => None,
        _ => return None,
    };
    Some(Row { levels, edge, output })
}

/// A test of two states, after an `&&`.
fn test(levels: Levels, value: &str) -> String {
    match levels {
        [true, true, true] => String::new(),
        [true, false, false] => format!(" && {value}=== 1'b0"),
        [false, true, false] => format!(" && {value}=== 1'b1"),
        [true, false, true] => format!(" && {value}!== 1'b1"),
        [false, true, true] => format!(" && {value}!== 1'b0"),
        [true, true, false] => format!(" && ({value}=== 1'b0 || {value}=== 1'b1)"),
        [false, false, _] => format!(" && {value}!== 1'b0 && {value}!== 1'b1"),
    }
}

impl Row {
    /// The start of a `?:` that takes the row when it matches `values`, which name the inputs and the state.
    fn arm(&self, values: &[String]) -> String {
        let before = self.edge.iter().map(|edge| test(edge.from, "\\$before "));
        let tests: String =
            before.chain(self.levels.iter().zip(values).map(|(levels, it)| test(*levels, it))).collect();
        let output = self.output.map_or("\\$state ".to_owned(), |digit| format!("1'b{digit}"));
        format!("(1'b1{tests}) ? {output} : ")
    }
}

/// The delays of an instance become the module's parameters.
fn as_module(name: &str, ports: &[String], rows: &[Row], initial: char) -> String {
    let output = &ports[0];
    let inputs = &ports[1..];
    let value = if rows.iter().any(|row| row.levels.len() > inputs.len()) {
        sequential(inputs, rows, initial)
    } else {
        format!("wire \\$value = {}1'bx;", rows.iter().map(|row| row.arm(inputs)).collect::<String>())
    };
    format!(
        "module {name} #(parameter \\$rise = 0, parameter \\$fall = \\$rise ) (output {output}, input {}); {value}
        if (\\$rise == 0 && \\$fall == 0) assign {output} = \\$value ;
        else assign #(\\$rise , \\$fall ) {output} = \\$value ;
        endmodule",
        inputs.join(",")
    )
}

/// Takes the inputs that have changed one at a time. Rows without an edge come first, and a change that no row covers
/// makes the output X.
fn sequential(inputs: &[String], rows: &[Row], initial: char) -> String {
    let mut seen: Vec<String> = (0..inputs.len()).map(|index| format!("\\$seen{index} ")).collect();
    let mut text = format!("reg {}, \\$before , \\$state = 1'b{initial}, \\$value = 1'b{initial};", seen.join(","));
    seen.push("\\$state ".to_owned());
    let arms = |input: Option<usize>| -> String {
        let rows = rows.iter().filter(|row| row.edge.as_ref().map(|edge| edge.input) == input);
        rows.map(|row| row.arm(&seen)).collect()
    };
    let mut update = String::new();
    for (index, (input, seen)) in inputs.iter().zip(&seen).enumerate() {
        let _ = write!(
            update,
            "if ({seen}!== |{input}) begin \\$before = {seen}; {seen}= |{input}; \\$state = {}{}1'bx; end ",
            arms(None),
            arms(Some(index))
        );
    }
    // An input with a first value makes no event.
    let _ = write!(text, "initial begin {update} \\$value <= \\$state ; end ");
    text + &format!("always @({}) begin {update} \\$value <= \\$state ; end", inputs.join(","))
}
