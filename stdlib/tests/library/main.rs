//! The library as the evaluator sees it: its types, its routes and its commands. No tool runs.

mod commands;
mod reference;
mod routes;

use std::path::Path;

use fud3_evaluator::{Error, Goal, Input, Library, Request, Setting, Wanted, Workspace};
use fud3_executor::Artifact;

fn workspace() -> Workspace {
    let mut library = Library::new();
    for (name, text) in fud3_stdlib::FILES {
        library.add_file(name, text);
    }
    for native in fud3_stdlib::natives() {
        library.add_native(native.name(), native.signature());
    }
    Workspace::new("/project", library)
}

/// Reads `FILE STATE [OP]... [KEY=VALUE]...`: the input, what is wanted, `--through` and `--set`.
fn request(workspace: &mut Workspace, line: &str) -> Goal {
    let words: Vec<_> = line.split_whitespace().collect();
    let mut request = Request::default();
    request.inputs.push(Input { artifact: Artifact::Source(Path::new(words[0]).into()), state: None });
    request.outputs.push(Wanted { path: None, state: Some(words[1].into()) });
    request.through = words[2..].iter().filter(|word| !word.contains('=')).map(|&op| op.into()).collect();
    let options = words[2..].iter().filter_map(|word| word.split_once('='));
    workspace.set_options(options.map(|(key, value)| (key, Setting::from(value))));
    Goal::Request(request)
}

fn rendered(error: &Error) -> String {
    error.diagnostics().iter().map(|diagnostic| fud3_lang::render(diagnostic, false)).collect()
}

#[test]
fn the_library_has_no_mistakes() {
    let mistakes: String =
        workspace().check_library().iter().map(|mistake| fud3_lang::render(mistake, false)).collect();
    assert!(mistakes.is_empty(), "{mistakes}");
}

#[test]
fn the_library_is_formatted() {
    for (name, text) in fud3_stdlib::FILES.iter().filter(|(name, _)| name.ends_with(".fud")) {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("library").join(name);
        expect_test::expect_file![path].assert_eq(&fud3_lang::format(text).unwrap());
    }
}
