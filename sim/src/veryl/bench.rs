//! Spells Veryl's native test benches in SystemVerilog.
//!
//! Veryl runs those in a simulator of its own, and its emitter leaves them out. Here they are emitted as plain
//! modules would be, and what has no meaning in SystemVerilog is then replaced: `$tb`, `$assert`, and the rule that
//! logic has settled before each statement.

use veryl_analyzer::symbol::{Symbol, SymbolKind};
use veryl_analyzer::symbol_table;
use veryl_metadata::{Build, ClockType, ResetType};
use veryl_parser::veryl_grammar_trait::{ComponentInstantiation, FunctionCall, FunctionDeclaration, InstPortItem};
use veryl_parser::veryl_token::Token;
use veryl_parser::veryl_walker::VerylWalker;

use super::emit::{Edits, span, tokens};
use super::project::Project;
use crate::sources::translation::{Generated, Test};

/// Holds the parameters of a clock or a reset, with Veryl's defaults.
const GENERATOR: &str = "module __veryl_generator #(period = 2, cycles = 3) (input clk); endmodule";

pub(super) fn generator() -> Generated {
    Generated { name: "$tb".into(), text: GENERATOR.into(), stems: Vec::new(), is_library: true }
}

/// Makes the emitter take the tests that can run for plain modules, and `$tb`'s components for foreign ones.
pub(super) fn expose_tests(tests: &[Test], project: &Project, symbols: Vec<Symbol>) {
    let can_run = |token: &Token| {
        let mut files =
            project.sources.iter().filter(|source| token.source.to_string() == source.path.to_string_lossy());
        files.any(|it| tests.iter().any(|test| test.refusal.is_none() && test.span.contains(span(it.file, token))))
    };
    for mut symbol in symbols {
        match &mut symbol.kind {
            SymbolKind::Module(module) if module.test.is_some() && can_run(&symbol.token) => module.test = None,
            SymbolKind::TbComponent(_) => symbol.kind = SymbolKind::SystemVerilog,
            _ => continue,
        }
        symbol_table::update(symbol);
    }
}

pub(super) fn name(token: &Token) -> String {
    token.to_string().trim_start_matches("r#").to_owned()
}

impl Edits {
    /// `inst clk: $tb::clock_gen;` becomes a variable, with a task for its method.
    pub fn clock(&mut self, instance: &ComponentInstantiation, build: &Build) {
        let clock = name(&instance.identifier.identifier_token.token);
        let idle = u8::from(build.clock_type == ClockType::NegEdge);
        let period = format!("({clock}__generator.period < 2 ? 2 : {clock}__generator.period)");
        let cycle = format!("#0 {clock} = !{idle}; #(({period} + 1) / 2) {clock} = {idle}; #({period} / 2);");
        let next =
            format!("task automatic {clock}__next(longint unsigned n = 1); repeat (n) begin {cycle} end endtask");
        self.generator(instance, "$tb_clock_gen", &format!("logic {clock} = {idle}; {next}"));
    }

    pub fn reset(&mut self, instance: &ComponentInstantiation, build: &Build) {
        let reset = name(&instance.identifier.identifier_token.token);
        let ports = instance.component_instantiation_opt2.as_ref().and_then(|it| it.inst_port.inst_port_opt.as_ref());
        let ports: Vec<&InstPortItem> = ports.map(|it| it.inst_port_list.as_ref().into()).unwrap_or_default();
        // The analyzer has made sure of `clk`, or `clk: name`.
        let Some(clock) = ports.first().and_then(|port| tokens(|it| it.inst_port_item(port)).last().map(name)) else {
            return;
        };
        let idle = u8::from(matches!(build.reset_type, ResetType::AsyncLow | ResetType::SyncLow));
        let head = format!("task automatic {reset}__assert(longint unsigned n = {reset}__generator.cycles);");
        let body = format!("{reset} = !{idle}; {clock}__next(n > 1 ? n : 1); {reset} = {idle};");
        self.generator(instance, "$tb_reset_gen", &format!("logic {reset} = {idle}; {head} {body} endtask"));
    }

    fn generator(&mut self, instance: &ComponentInstantiation, component: &str, declarations: &str) {
        let (token, module) = (&instance.identifier.identifier_token.token, instance.scoped_identifier.identifier());
        self.replace(&module.token, component, format!("{declarations} __veryl_generator"));
        self.replace(token, &name(token), format!("{}__generator", name(token)));
    }

    /// `var log: $tb::file;` becomes a descriptor.
    pub fn file(&mut self, variable: &Token, ty: &Token) {
        let file = name(variable);
        let open =
            |method, mode| format!("task {file}__{method}(string name); {file} = $fopen(name, \"{mode}\"); endtask");
        let pass = |method| format!("task {file}__{method}(); $f{method}({file}); endtask");
        self.replace(
            ty,
            "$tb_file",
            [open("open", 'w'), open("append", 'a'), pass("flush"), pass("close"), "int".into()].join(" "),
        );
    }

    /// `clk.next(…)` becomes a call of that task.
    pub fn method(&mut self, [object, dot, method]: [&Token; 3], call: &FunctionCall) {
        self.replace(dot, ".", "__");
        if method.to_string() == "write" {
            self.replace(object, &name(object), "$fwrite");
            self.replace(dot, "__", "");
            self.replace(method, "write", "");
            let comma = if call.function_call_opt.is_some() { "," } else { "" };
            self.replace(&call.l_paren.l_paren_token.token, "(", format!("({}{comma}", name(object)));
        }
    }

    /// `$assert(condition, message…)` ends the test if it fails, and `$assert_continue` goes on.
    pub fn assertion(&mut self, callee: &Token, call: &FunctionCall) {
        let report = if name(callee) == "$assert" { "$fatal(1, " } else { "$error(" };
        self.replace(callee, &name(callee), "assert");
        match call.function_call_opt.as_ref().and_then(|it| it.argument_list.argument_list_list.first()) {
            Some(message) => self.replace(&message.comma.comma_token.token, ",", format!(") else {report}")),
            None => {
                self.replace(&call.r_paren.r_paren_token.token, ")", format!(") else {report}\"assertion failed\")"))
            }
        }
    }

    /// Lets logic settle after the statement from `first` to `semicolon`.
    pub fn settle(&mut self, first: &Token, semicolon: &Token) {
        self.prefix(first, "begin ");
        self.replace(semicolon, ";", "; #0; end");
    }

    /// A function that may let time pass is a task.
    pub fn task(&mut self, function: &FunctionDeclaration) {
        self.replace(&function.function.function_token.token, "function automatic void", "task automatic");
        self.replace(&function.statement_block.r_brace.r_brace_token.token, "endfunction", "endtask");
    }
}
