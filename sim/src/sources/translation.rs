//! What a front end gives that translates its language into SystemVerilog.

use std::path::PathBuf;

use fud3_sim_verilog_syntax::ast::{ItemKind, SyntaxTree};
use fud3_sim_verilog_syntax::{Files, Options};
use fud3_source::{Diagnostic, Sources, Span};

/// Translates all the sources of its language together.
pub(crate) type Translate = fn(&[Given], &dyn Files, &mut Sources) -> Result<Translation, Vec<Diagnostic>>;

#[cfg_attr(not(feature = "veryl"), allow(dead_code))]
pub(crate) struct Given {
    pub path: PathBuf,
    pub text: String,
    /// Otherwise it is a text, and nothing lies beside it.
    pub is_file: bool,
    pub is_library: bool,
}

#[derive(Default)]
pub(crate) struct Translation {
    pub texts: Vec<Generated>,
    /// The name of each module in its own language, and in SystemVerilog.
    pub modules: Vec<(String, String)>,
    pub tests: Vec<Test>,
    pub warnings: Vec<Diagnostic>,
}

pub(crate) struct Generated {
    pub name: String,
    pub text: String,
    /// As for [`Sources::stem_from`].
    pub stems: Vec<(u32, Span)>,
    pub is_library: bool,
}

/// A bench that is part of the sources, and is simulated by itself.
#[derive(Clone)]
pub(crate) struct Test {
    pub name: String,
    /// The modules that stem from this are its tops.
    pub span: Span,
    /// The macros that bring it in.
    pub defines: Vec<String>,
    /// Whether it runs only when it is named.
    pub is_ignored: bool,
    /// Why it cannot run here.
    pub refusal: Option<Diagnostic>,
}

impl Translation {
    pub fn add_to(&self, options: &mut Options, test: Option<&Test>) {
        options.texts.extend(self.texts.iter().map(|generated| (generated.name.clone(), generated.text.clone())));
        options.defines.extend(test.iter().flat_map(|test| &test.defines).map(|name| (name.clone(), "1".into())));
    }

    /// The name in SystemVerilog of what the user calls `module`.
    pub fn module<'a>(&'a self, module: &'a str) -> &'a str {
        self.modules.iter().find(|(own, _)| own == module).map_or(module, |(_, translated)| translated)
    }

    /// Has places in its texts, once they are among the sources, reported where they stem from.
    pub fn trace_back(&self, sources: &mut Sources) {
        for generated in &self.texts {
            if let Some(file) = sources.files.iter().position(|file| file.name == generated.name) {
                sources.stem_from(file as u32, generated.stems.clone());
            }
        }
    }

    /// Keeps libraries from being tops, and in a test all but the test itself.
    pub fn choose_tops(&self, tree: &mut SyntaxTree, test: Option<&Test>, sources: &Sources) {
        for item in &mut tree.items {
            let ItemKind::Module(module) = &mut item.kind else { continue };
            module.library |= match test {
                Some(test) => !sources.stems_from(module.name.span, test.span),
                None => sources.files.get(module.name.span.file as usize).is_some_and(|file| {
                    self.texts.iter().any(|generated| generated.is_library && generated.name == file.name)
                }),
            };
        }
    }
}
