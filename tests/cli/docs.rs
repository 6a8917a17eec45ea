//! Runs the examples of the README and of each page in `docs/`.
//!
//! A page has a scratch folder, with a copy of `examples/` in it. A fenced block marked
//! `title="NAME"` is written there, and a diff marked `patch="NAME"` is applied to that file.
//! In a `console` block each `$ command` is run by bash, and what it prints on both streams is compared with the
//! lines below it. A line of `...` matches any lines, and `...` within a line any text. A block marked `needs="TOOL"`
//! is skipped where that tool is missing, one marked `env="NAME"` where that variable is not set, and one marked
//! `feature="veryl"` in a build without that.

use std::path::{Path, PathBuf};

use crate::space::{FUD3, REPOSITORY, Space, have};

pub struct Block<'a> {
    line: usize,
    pub info: &'a str,
    pub lines: Vec<&'a str>,
}

impl Block<'_> {
    fn attribute(&self, name: &str) -> Option<&str> {
        self.info.split_once(&format!(" {name}=\""))?.1.split('"').next()
    }

    /// Writes or edits the file that it names, if it names one.
    pub fn write_into(&self, space: &Space) {
        if let Some(name) = self.attribute("title") {
            space.write(name, self.lines.join("\n") + "\n");
        }
        if let Some(name) = self.attribute("patch") {
            let side =
                |sign| self.lines.iter().filter_map(|line| line.strip_prefix(sign)).collect::<Vec<_>>().join("\n");
            let text = space.read(name);
            assert!(text.contains(&side('-')), "{name} lacks what the diff at line {} removes", self.line);
            space.write(name, text.replace(&side('-'), &side('+')));
        }
    }

    fn can_run(&self) -> bool {
        let has_variable = self.attribute("env").is_none_or(|name| std::env::var_os(name).is_some());
        has_variable
            && (cfg!(feature = "veryl") || self.attribute("feature").is_none())
            && self.attribute("needs").is_none_or(have)
    }
}

pub fn blocks(page: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut lines = page.lines().zip(1..);
    while let Some((opening, line)) = lines.find(|(text, _)| text.starts_with("```")) {
        let info = opening.trim_start_matches('`');
        let fence = &opening[..opening.len() - info.len()];
        let lines = lines.by_ref().map(|(text, _)| text).take_while(|&text| text != fence).collect();
        blocks.push(Block { line, info, lines });
    }
    blocks
}

fn line_matches(pattern: &str, line: &str) -> bool {
    match pattern.split_once("...") {
        None => pattern.trim_end() == line.trim_end(),
        Some((head, tail)) => line.strip_prefix(head).is_some_and(|rest| {
            (0..=rest.len()).any(|skip| rest.get(skip..).is_some_and(|rest| line_matches(tail, rest)))
        }),
    }
}

fn matches(patterns: &[&str], lines: &[&str]) -> bool {
    match patterns.split_first() {
        None => lines.is_empty(),
        Some((first, rest)) if first.trim() == "..." => (0..=lines.len()).any(|skip| matches(rest, &lines[skip..])),
        Some((first, rest)) => {
            lines.first().is_some_and(|line| line_matches(first, line)) && matches(rest, &lines[1..])
        }
    }
}

fn run_session(space: &Space, block: &Block) -> Result<(), String> {
    for session in block.lines.chunk_by(|_, next| !next.starts_with("$ ")) {
        let length = 1 + session.iter().take_while(|line| line.ends_with('\\')).count();
        let command = session[..length].join("\n");
        let expected = session[length..].join("\n");
        let command = command.strip_prefix("$ ").ok_or("a console block starts with `$ `")?;
        let variable = block.attribute("env").and_then(|name| Some((name, std::env::var_os(name)?)));
        let output =
            space.command("bash").envs(variable).arg("-c").arg(format!("exec 2>&1\n{command}")).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        let [patterns, lines] = [&*expected, &printed].map(|text| text.trim_end().lines().collect::<Vec<_>>());
        if !matches(&patterns, &lines) {
            return Err(format!("$ {command}\n--- the page has\n{expected}\n--- but it printed\n{printed}"));
        }
    }
    Ok(())
}

pub fn copy_folder(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).into_iter().flatten().map(Result::unwrap) {
        if entry.path().is_file() {
            std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        } else if entry.file_name() != "target" && entry.file_name() != "out" {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        }
    }
}

fn run_page(path: &Path) -> Result<(), String> {
    let mut space = Space::new();
    let folders = Path::new(FUD3).parent().map(PathBuf::from).into_iter();
    space.path = std::env::join_paths(folders.chain(std::env::split_paths(&space.path))).unwrap();
    copy_folder(&Path::new(REPOSITORY).join("examples"), &space.file("examples"));
    for block in blocks(&std::fs::read_to_string(path).unwrap()) {
        block.write_into(&space);
        if block.info.starts_with("console") && block.can_run() {
            run_session(&space, &block).map_err(|error| format!("{}:{}: {error}", path.display(), block.line))?;
        }
    }
    Ok(())
}

/// `PAGE=cli cargo test --test cli every_example` runs only the pages with that in their names.
#[test]
fn every_example_prints_what_its_page_says() {
    let root = Path::new(REPOSITORY);
    let only = std::env::var("PAGE").unwrap_or_default();
    let docs = std::fs::read_dir(root.join("docs")).into_iter().flatten().map(|entry| entry.unwrap().path());
    let pages = docs.chain([root.join("README.md")]).filter(|page| {
        let name = page.file_name().unwrap().to_string_lossy();
        page.is_file() && name.ends_with(".md") && name.contains(&only)
    });
    let failures: Vec<_> = std::thread::scope(|scope| {
        let runs: Vec<_> = pages.map(|page| scope.spawn(move || run_page(&page))).collect();
        runs.into_iter().filter_map(|run| run.join().unwrap().err()).collect()
    });
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn dots_match_any_lines_or_any_text() {
    assert!(matches(&["a", "...", "took ... ms"], &["a", "b", "c", "took 12 ms"]));
    assert!(!matches(&["a", "..."], &["b"]));
    assert!(!matches(&["took ... ms"], &["took 12 s"]));
    assert!(!matches(&["a"], &["a", "b"]));
}
