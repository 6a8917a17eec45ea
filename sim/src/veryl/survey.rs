//! Finds the tests of a file, the files that it includes, and what must be amended in its SystemVerilog.

use std::path::PathBuf;

use fud3_source::{Diagnostic, Span};
use rustc_hash::FxHashSet;
use veryl_metadata::Metadata;
use veryl_parser::ParolError;
use veryl_parser::veryl_grammar_trait::{self as ast, VerylGrammarTrait};
use veryl_parser::veryl_token::Token;
use veryl_parser::veryl_walker::{Handler, HandlerPoint, VerylWalker};

use super::bench::name;
use super::emit::{Edits, span, tokens};
use super::project::{Role, Source, prefix};
use crate::sources::translation::Test;

type Visited = Result<(), ParolError>;

#[derive(Default)]
pub(super) struct Survey {
    pub tests: Vec<Test>,
    pub included: Vec<PathBuf>,
    pub edits: Edits,
}

pub(super) fn of(tree: &ast::Veryl, source: &Source, metadata: &Metadata) -> Survey {
    let (survey, components, timeless) = Default::default();
    let mut walker =
        Walker(Surveyor { source, metadata, survey, components, timeless, is_entering: true, may_wait: false });
    walker.veryl(tree);
    walker.0.survey
}

struct Walker<'a>(Surveyor<'a>);

impl VerylWalker for Walker<'_> {
    fn get_handlers(&mut self) -> Option<Vec<&mut dyn Handler>> {
        Some(vec![&mut self.0])
    }
}

struct Surveyor<'a> {
    source: &'a Source,
    metadata: &'a Metadata,
    survey: Survey,
    /// The names of the current module's `$tb` components.
    components: FxHashSet<String>,
    /// The names that it uses where no time may pass.
    timeless: FxHashSet<String>,
    is_entering: bool,
    /// Whether this is a test's `initial` block, or a function that only those call.
    may_wait: bool,
}

impl Handler for Surveyor<'_> {
    fn set_point(&mut self, point: HandlerPoint) {
        self.is_entering = matches!(point, HandlerPoint::Before);
    }
}

fn spells(tokens: &[Token], words: &[&str]) -> bool {
    tokens.len() >= words.len() && tokens.iter().zip(words).all(|(token, word)| token.to_string() == *word)
}

impl Surveyor<'_> {
    fn is_in_test(&self, token: &Token) -> bool {
        self.survey.tests.last().is_some_and(|test| test.span.contains(span(self.source.file, token)))
    }

    fn refusal(&self, tokens: &[Token]) -> Option<Diagnostic> {
        let lacking: [(&[&str], _); 3] = [
            (&["embed", "(", "cocotb"], "a cocotb test"),
            (&["include", "(", "cocotb"], "a cocotb test"),
            (&["$comp"], "a `$comp` component"),
        ];
        lacking.iter().find_map(|(words, what)| {
            let found = tokens.windows(words.len()).find(|window| spells(window, words))?;
            let refusal = Diagnostic::error(span(self.source.file, &found[0]), format!("{what} is not supported"));
            Some(refusal.help("`veryl test` runs it; `#[ignore]` leaves it out here"))
        })
    }

    fn declare_components(&mut self, module: &ast::ModuleDeclaration) {
        let tokens = tokens(|it| it.module_declaration(module));
        let declarations = tokens.windows(3).filter(|window| spells(&window[1..], &[":", "$tb"]));
        self.components = declarations.map(|window| name(&window[0])).collect();
        self.timeless = Timeless::of(module);
    }
}

impl VerylGrammarTrait for Surveyor<'_> {
    fn description_group(&mut self, group: &ast::DescriptionGroup) -> Visited {
        let attributes = group.description_group_list.iter().map(|it| tokens(|to| to.attribute(&it.attribute)));
        let attributes: Vec<_> = attributes.collect();
        let test = attributes.iter().find(|it| spells(it, &["#[", "test", "("])).and_then(|it| it.get(3));
        let Some(test) = test else { return Ok(()) };
        if !self.is_entering || self.source.role == Role::Dependency {
            return Ok(());
        }
        let tokens = tokens(|it| it.description_group(group));
        let [first, last] = [&tokens[0], &tokens[tokens.len() - 1]].map(|token| span(self.source.file, token));
        let define = format!("__veryl_test_{}_{test}__", self.metadata.project.name);
        self.survey.tests.push(Test {
            name: name(test),
            span: Span { end: last.end, ..first },
            defines: self.metadata.test.defines.iter().cloned().chain([define]).collect(),
            is_ignored: self.source.role != Role::Named || attributes.iter().any(|it| spells(it, &["#[", "ignore"])),
            refusal: self.refusal(&tokens),
        });
        Ok(())
    }

    fn include_declaration(&mut self, include: &ast::IncludeDeclaration) -> Visited {
        if self.is_entering && include.identifier.identifier_token.to_string() == "inline" {
            let path = include.string_literal.string_literal_token.to_string();
            self.survey.included.extend(self.source.path.parent().map(|folder| folder.join(path.trim_matches('"'))));
        }
        Ok(())
    }

    fn module_declaration(&mut self, module: &ast::ModuleDeclaration) -> Visited {
        self.components.clear();
        if self.is_entering && self.is_in_test(&module.module.module_token.token) {
            self.declare_components(module);
        }
        Ok(())
    }

    fn component_instantiation(&mut self, instance: &ast::ComponentInstantiation) -> Visited {
        let module = tokens(|it| it.scoped_identifier(&instance.scoped_identifier));
        if self.is_entering && spells(&module, &["$tb", "::", "clock_gen"]) {
            self.survey.edits.clock(instance, &self.metadata.build);
        } else if self.is_entering && spells(&module, &["$tb", "::", "reset_gen"]) {
            self.survey.edits.reset(instance, &self.metadata.build);
        }
        Ok(())
    }

    fn var_declaration(&mut self, declaration: &ast::VarDeclaration) -> Visited {
        let tokens = tokens(|it| it.var_declaration(declaration));
        if self.is_entering && spells(&tokens[2..], &[":", "$tb", "::", "file"]) {
            self.survey.edits.file(&tokens[1], &tokens[3]);
        } else if self.is_entering && spells(&tokens[2..], &[":", "$tb", "::", "random", "::<"]) {
            self.survey.edits.random(&tokens[1], &tokens[3], &tokens[7..tokens.len() - 2], &prefix(self.metadata));
        }
        Ok(())
    }

    fn expression_identifier(&mut self, identifier: &ast::ExpressionIdentifier) -> Visited {
        if let [member] = &identifier.expression_identifier_list0[..]
            && self.is_entering
            && self.components.contains(&name(&identifier.scoped_identifier.identifier().token))
        {
            self.survey.edits.method(&member.dot.dot_token.token);
        }
        Ok(())
    }

    fn initial_declaration(&mut self, block: &ast::InitialDeclaration) -> Visited {
        let keyword = &block.initial.initial_token.token;
        self.may_wait = self.is_entering && self.is_in_test(keyword);
        if self.may_wait {
            self.survey.edits.replace(keyword, "initial", "initial #0");
        }
        Ok(())
    }

    fn function_declaration(&mut self, function: &ast::FunctionDeclaration) -> Visited {
        let token = &function.identifier.identifier_token.token;
        self.may_wait = self.is_entering && self.is_in_test(token) && !self.timeless.contains(&name(token));
        if self.may_wait {
            self.survey.edits.task(function);
        }
        Ok(())
    }

    fn identifier_statement(&mut self, statement: &ast::IdentifierStatement) -> Visited {
        if !self.is_entering {
            return Ok(());
        }
        let edits = &mut self.survey.edits;
        let target = tokens(|it| it.expression_identifier(&statement.expression_identifier));
        if let ast::IdentifierStatementGroup::FunctionCall(call) = &*statement.identifier_statement_group {
            match &target[..] {
                [callee] if matches!(&*name(callee), "$assert" | "$assert_continue") => {
                    edits.assertion(callee, &call.function_call);
                }
                [object, dot, method] if self.components.contains(&name(object)) && name(method) == "write" => {
                    edits.write([object, dot, method], &call.function_call);
                }
                _ => {}
            }
        }
        if self.may_wait {
            edits.settle(&target[0], &statement.semicolon.semicolon_token.token);
        }
        Ok(())
    }

    fn concatenation_assignment(&mut self, statement: &ast::ConcatenationAssignment) -> Visited {
        if self.is_entering && self.may_wait {
            let first = &statement.l_brace.l_brace_token;
            let last = &statement.semicolon.semicolon_token;
            self.survey.edits.settle(&first.token, &last.token);
        }
        Ok(())
    }
}

/// Finds the functions of a module that must stay functions: those with a result, and those that logic calls.
#[derive(Default)]
struct Timeless {
    pending: Vec<String>,
    /// Each function, with the words in it.
    functions: Vec<(String, Vec<String>)>,
}

impl Timeless {
    fn of(module: &ast::ModuleDeclaration) -> FxHashSet<String> {
        let mut this = Self::default();
        let mut names = FxHashSet::default();
        this.module_declaration(module);
        while let Some(name) = this.pending.pop() {
            if names.insert(name.clone()) {
                this.pending.extend(this.functions.iter().filter(|it| it.0 == name).flat_map(|it| it.1.clone()));
            }
        }
        names
    }
}

impl VerylWalker for Timeless {
    fn identifier(&mut self, identifier: &ast::Identifier) {
        self.pending.push(name(&identifier.identifier_token.token));
    }

    fn initial_declaration(&mut self, _: &ast::InitialDeclaration) {}

    fn function_declaration(&mut self, function: &ast::FunctionDeclaration) {
        let own = name(&function.identifier.identifier_token.token);
        self.pending.extend(function.function_declaration_opt1.as_ref().map(|_| own.clone()));
        self.functions
            .push((own, tokens(|it| it.statement_block(&function.statement_block)).iter().map(name).collect()));
    }
}
