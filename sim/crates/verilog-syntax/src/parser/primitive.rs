//! User-defined primitives. Each is rewritten as a module, so that later phases need not know of them.
//!
//! The rows that mention only X never match in a two-state simulation, and an output of X is 0.

use std::fmt::Write;

use super::Parser;
use crate::ast::{AnsiPort, Decl, Declarator, Expr, ExprKind, Fill, Ident, IntBits, ItemKind, PortDecl, Ports};
use crate::lexer::{Directives, Edition, Lexer};
use crate::preprocess::Expanded;
use crate::preprocess::scan::end_of_trivia;
use crate::token::Kind;
use crate::{Result, fail};

const MAX_INPUTS: usize = 64;

impl Parser<'_> {
    pub(super) fn primitive(&mut self) -> Result<ItemKind> {
        let keyword = self.bump();
        let name = self.name()?;
        let (ports, initial) = self.primitive_ports()?;
        let table = self.token;
        self.expect(Kind::Table)?;
        self.expect(Kind::Endprimitive)?;
        self.end_label(Some(name))?;
        if !(2..=MAX_INPUTS + 1).contains(&ports.len()) {
            return fail(name.span, format!("a primitive has an output and from 1 to {MAX_INPUTS} inputs"));
        }
        let spell = |name: &Ident| format!("\\{} ", &self.lexer.names[name.name]);
        let ports: Vec<String> = ports.iter().map(spell).collect();
        let rows =
            rows(self.lexer.tables[table.value as usize], ports.len() - 1).or_else(|why| fail(table.span, why))?;
        let text = Expanded::standing_for(name.span, &as_module(&spell(&name), &ports, &rows, initial));

        let mut directives = Directives::default();
        let lexer = Lexer::new(&text, self.lexer.names, &mut directives, Edition::SystemVerilog);
        let mut module = Parser::new(lexer, self.sources, self.unit).module()?;
        module.timescale = self.lexer.settings[keyword.value as usize].timescale;
        module.library = true;
        Ok(ItemKind::Module(module.into()))
    }

    /// The ports, output first, and the output's initial value.
    fn primitive_ports(&mut self) -> Result<(Vec<Ident>, bool)> {
        let mut declared: Vec<Declarator> = Vec::new();
        let mut ports = Vec::new();
        match self.before(Kind::Semicolon, Self::ports)? {
            Ports::Listed(listed) => ports.extend(listed.iter().filter_map(|port| port.name)),
            Ports::Ansi(ansi) => {
                for port in ansi {
                    let (AnsiPort::Data(PortDecl { names, .. }) | AnsiPort::Interface { names, .. }) = port;
                    declared.extend(names);
                }
                ports.extend(declared.iter().map(|port| port.name));
            }
        }
        while self.at_decl() {
            match self.decl()? {
                Some(Decl::Port(port)) => declared.extend(port.names),
                Some(Decl::Var(var)) => declared.extend(var.names),
                _ => return fail(self.previous, "a primitive declares only its ports"),
            }
        }
        let assigned = self.after(Kind::Initial, |this| this.before(Kind::Semicolon, Self::target_and_value))?;
        let initial = assigned.map(|(_, value)| value).or(declared.into_iter().find_map(|port| port.init));
        Ok((ports, initial.is_some_and(|value| is_one(&value))))
    }
}

fn is_one(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Int(literal) => matches!(literal.bits, IntBits::Small(1)),
        other => matches!(other, ExprKind::Fill(Fill::One)),
    }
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
    let (mut levels, mut edge) = (Vec::new(), None);
    let mut symbols = input_symbols.chars();
    while let Some(symbol) = symbols.next() {
        let (from, to) = match symbol {
            '(' => (symbols.next()?, symbols.next().filter(|_| symbols.next() == Some(')'))?),
            'r' | 'p' => ('0', '1'),
            'f' | 'n' => ('1', '0'),
            '*' => ('?', '?'),
            _ => {
                levels.push(level(symbol)?);
                continue;
            }
        };
        let (from, to) = (level(from)?, level(to)?);
        state.filter(|_| edge.replace(levels.len()).is_none())?;
        levels.push([from[1] && to[0], from[0] && to[1]]);
    }
    (levels.len() == inputs).then_some(())?;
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
    let (output, inputs) = (&ports[0], &ports[1..]);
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
