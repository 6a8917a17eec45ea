//! The steps that make a library of a design's C, for `fud3 sim`. The ops of `foreign.fud` do the same.
//!
//! These steps name the user's files by their own paths, since nothing declares the headers that they include. They
//! run without the sandbox's limits, and depend on all that they are seen to read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fud3_executor::{
    Action, Artifact, Command, Context, File, Graph, NativeResult, Output, Piece, Rule, Tool, Value, Word,
};
use fud3_sim::foreign;

use super::designs;

const SCRIPT: &str = include_str!("../../library/cc.sh");
const DEPFILE: &str = "out.d";

/// The variables by which a compiler finds headers and libraries.
const SEARCH_PATHS: [&str; 4] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"];

/// What goes into a library. Every path is absolute.
#[derive(Clone, Debug, Default)]
pub struct CLibrary {
    pub files: Vec<PathBuf>,
    pub compiler_flags: Vec<String>,
    /// With any objects and archives.
    pub linker_flags: Vec<String>,
    /// That of a harness, all of whose files are C++.
    pub class: Option<String>,
}

impl CLibrary {
    /// The op of each step that runs a compiler.
    pub const OP: &str = "compile-c";

    /// Adds the step that writes the headers of a compiled bench, in a folder.
    fn add_headers(&self, graph: &mut Graph, bench: Artifact) -> Artifact {
        let mut fields = vec![("bench", Value::File(File::input(0))), ("out", Value::File(File::output(0)))];
        fields.extend(self.class.clone().map(|class| ("class", Value::String(class))));
        let mut rule = super::steps::native_rule("c-headers", "sim-headers", fields);
        rule.outputs = vec![Output::folder("out", "include")];
        Artifact::Output(graph.add(Action { rule: Arc::new(rule), inputs: vec![bench] }), 0)
    }

    /// Adds the steps that compile and link for a bench, and gives the library, unless it would be empty.
    pub fn add(&self, graph: &mut Graph, bench: Artifact) -> Option<Artifact> {
        if self.files.is_empty() && self.linker_flags.is_empty() {
            return None;
        }
        let headers = self.add_headers(graph, bench);
        let mut compile = |file: &PathBuf| Artifact::Output(graph.add(self.compile(file, headers.clone())), 0);
        let objects: Vec<_> = self.files.iter().map(&mut compile).collect();
        let mut words: Vec<Word> = (0..objects.len()).map(|input| vec![Piece::Input(input)]).collect();
        words.extend(self.linker_flags.iter().map(text));
        let rule = rule("link", words, Output::file("out", "library.so"));
        Some(Artifact::Output(graph.add(Action { rule: Arc::new(rule), inputs: objects }), 0))
    }

    fn compile(&self, file: &Path, headers: Artifact) -> Action {
        let is_c = self.class.is_none() && file.extension().is_some_and(|extension| extension == "c");
        let mut words = vec![vec![Piece::Text("-I".into()), Piece::Input(0)]];
        words.extend(self.compiler_flags.iter().map(text));
        words.extend(["-MD", "-MF", DEPFILE, &file.to_string_lossy()].map(text));
        let mut rule = rule(if is_c { "c" } else { "c++" }, words, Output::file("out", "out.o"));
        rule.depfile = Some(DEPFILE.to_owned());
        Action { rule: Arc::new(rule), inputs: vec![headers] }
    }
}

fn text(word: impl AsRef<str>) -> Word {
    vec![Piece::Text(word.as_ref().to_owned())]
}

fn rule(mode: &str, words: Vec<Word>, output: Output) -> Rule {
    let compiler = |variable, usual: &str, required| {
        let mut tool = Tool::new(std::env::var(variable).ok().filter(|it| !it.is_empty()).unwrap_or(usual.to_owned()));
        tool.install = Some("install a C and C++ compiler, such as the package `g++`".to_owned());
        tool.required = required;
        tool
    };
    let mut rule = Rule::new(CLibrary::OP);
    rule.tools = vec![compiler("CC", "cc", mode == "c"), compiler("CXX", "c++", mode == "c++")];
    let start = [mode, &rule.tools[0].program, &rule.tools[1].program].map(text);
    let parameters = [start.into(), vec![text("-o"), vec![Piece::Output(0)]], words].concat();
    rule.commands.push(Command::Shell { script: SCRIPT.to_owned(), parameters });
    rule.outputs.push(output);
    rule.env = SEARCH_PATHS.iter().filter_map(|&name| Some((name.to_owned(), std::env::var(name).ok()?))).collect();
    rule
}

/// Whether the bytes of a compiled bench are those of a design that calls C.
pub fn calls_c(bench: &[u8]) -> bool {
    designs::load("", bench).is_ok_and(|design| foreign::is_needed(&design))
}

pub(super) fn write_headers(argument: &Value, context: &Context<'_>) -> NativeResult {
    let bench = argument.field("bench")?.file()?;
    let design = designs::load(&context.name(bench), &context.read(bench)?)?;
    let class = argument.get("class").map(Value::string).transpose()?;
    for (name, text) in foreign::headers(&design, class)? {
        context.write(&argument.field("out")?.file()?.join(name), text)?;
    }
    Ok(())
}
