//! Runs each design under `tests/cases` on both engines.
//!
//! A design states what it prints in `// > ` lines. One that must be refused, or must fail as it runs, has a
//! `// error: ` line for each piece of text that the error holds. A `// flags: ` line says how to compile it.
//! `CASE=name` runs those with that in their paths.

use std::path::{Path, PathBuf};

use fud3_sim::Sources;

use crate::{Run, run_on_both};

pub fn designs(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| if path.is_dir() { designs(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "sv" || extension == "v")).collect()
}

fn check(path: &Path) {
    let text = std::fs::read_to_string(path).unwrap();
    let stated = |prefix| text.lines().filter_map(move |line| line.trim_start().strip_prefix(prefix));
    let printed: Vec<_> = stated("// >").map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    let errors: Vec<_> = stated("// error: ").collect();
    assert!(!printed.is_empty() || !errors.is_empty(), "it states no result");

    let mut sources = Sources::new().file(path);
    let flags: Vec<String> = stated("// flags: ").flat_map(str::split_whitespace).map(String::from).collect();
    sources.read_flags(&flags, &fud3_sim::Disk, &|_| None).unwrap();
    let run = match sources.compile() {
        Ok(design) => run_on_both(&design),
        Err(error) => Run { printed: String::new(), error: Some(error.to_string()) },
    };
    let error = run.error.unwrap_or_default();
    assert!(errors.is_empty() == error.is_empty(), "expected the errors {errors:?}, but got:\n{error}");
    assert!(errors.iter().all(|piece| error.contains(piece)), "{errors:?} are not all in:\n{error}");
    if errors.is_empty() || !printed.is_empty() {
        // A report names its file by the whole path.
        let actual = run.printed.replace(&format!("{}/", path.parent().unwrap().display()), "");
        assert_eq!(actual.lines().collect::<Vec<_>>(), printed);
    }
}

#[test]
fn each_design_prints_what_it_states() {
    let filter = std::env::var("CASE").unwrap_or_default();
    let mut paths = designs(Path::new("tests/cases"));
    paths.retain(|path| path.to_string_lossy().contains(&filter));
    assert!(!paths.is_empty(), "no case matches");
    paths.retain(|path| std::panic::catch_unwind(|| check(path)).inspect_err(|_| eprintln!("in {path:?}\n")).is_err());
    assert!(paths.is_empty(), "failed: {paths:#?}");
}
