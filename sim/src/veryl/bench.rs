//! Spells Veryl's native test benches in SystemVerilog.
//!
//! Veryl runs those in a simulator of its own, and its emitter leaves them out. Here they are emitted as plain
//! modules would be, and what has no meaning in SystemVerilog is then replaced: `$tb`, `$assert`, and the rule that
//! logic has settled before each statement.

use veryl_metadata::{Build, ClockType, ResetType};
use veryl_parser::veryl_grammar_trait::{ComponentInstantiation, FunctionCall, FunctionDeclaration, InstPortItem};
use veryl_parser::veryl_token::Token;
use veryl_parser::veryl_walker::VerylWalker;

use super::emit::{Edits, tokens};
use crate::sources::translation::Generated;

/// Holds the parameters of a clock or a reset, with Veryl's defaults.
const GENERATOR: &str = "module __veryl_generator #(period = 2, cycles = 3) (input clk = 0); endmodule";

pub(super) fn generator() -> Generated {
    Generated { name: "$tb".into(), text: GENERATOR.into(), stems: Vec::new(), is_library: true }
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
        self.generator(instance, &format!("logic {clock} = {idle}; {next}"));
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
        self.generator(instance, &format!("logic {reset} = {idle}; {head} {body} endtask"));
    }

    fn generator(&mut self, instance: &ComponentInstantiation, declarations: &str) {
        let token = &instance.identifier.identifier_token.token;
        let module = instance.scoped_identifier.identifier();
        self.instead(&module.token, format!("{declarations} __veryl_generator"));
        self.replace(token, &name(token), format!("{}__generator", name(token)));
    }

    /// `var log: $tb::file;` becomes a descriptor.
    pub fn file(&mut self, variable: &Token, ty: &Token) {
        let file = name(variable);
        let open =
            |method, mode| format!("task {file}__{method}(string name); {file} = $fopen(name, \"{mode}\"); endtask");
        let pass = |method| format!("task {file}__{method}(); $f{method}({file}); endtask");
        self.instead(
            ty,
            [open("open", 'w'), open("append", 'a'), pass("flush"), pass("close"), "int".into()].join(" "),
        );
    }

    /// `var r: $tb::random::<T>;` becomes the state of a SplitMix64, which the simulator's seed starts.
    pub fn random(&mut self, variable: &Token, ty: &Token, element: &[Token], prefix: &str) {
        let r = name(variable);
        let element = element.iter().map(name).collect::<String>();
        let t = match element.split_at_checked(1) {
            Some(("u" | "p", bits @ ("8" | "16" | "32" | "64"))) => format!("bit [{bits}-1:0]"),
            Some(("i", bits @ ("8" | "16" | "32" | "64"))) => format!("bit signed [{bits}-1:0]"),
            _ if element == "bbool" || element == "lbool" => "bit".to_owned(),
            _ if element.contains("::") => format!("{prefix}{element}"),
            _ => element,
        };
        let word = "bit [63:0]";
        let methods = format!(
            "{word} {r}__first = {{$urandom, $urandom}};
            function void {r}__seed({word} seed); {r}__first = seed; {r} = 0; endfunction
            function {word} {r}__get_seed(); return {r}__first; endfunction
            function automatic {word} {r}__word();
                {word} z = {r}__first + 64'h9e3779b97f4a7c15 * ++{r};
                z = (z ^ z >> 30) * 64'hbf58476d1ce4e5b9; z = (z ^ z >> 27) * 64'h94d049bb133111eb; return z ^ z >> 31;
            endfunction
            function {t} {r}__get(); return {r}__word(); endfunction
            function automatic {t} {r}__get_range({t} a, b);
                {word} low = a < b ? a : b, high = a < b ? b : a, count = high - low + 1;
                return low + (count == 0 ? {r}__word() : {r}__word() % count);
            endfunction"
        );
        self.instead(ty, format!("{methods} {word}"));
    }

    /// `clk.next` becomes the name of that task.
    pub fn method(&mut self, dot: &Token) {
        self.replace(dot, ".", "__");
    }

    /// `log.write(…)` takes any arguments, as no task can.
    pub fn write(&mut self, [file, dot, method]: [&Token; 3], call: &FunctionCall) {
        self.instead(file, "$fwrite");
        [dot, method].into_iter().for_each(|token| self.instead(token, ""));
        let comma = if call.function_call_opt.is_some() { "," } else { "" };
        self.replace(&call.l_paren.l_paren_token.token, "(", format!("({}{comma}", name(file)));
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
