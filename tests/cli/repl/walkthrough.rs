//! Types the session of `docs/debugging.md`, and makes the README's picture of it.

use std::io::{BufRead, BufReader, Lines, PipeReader, Write};
use std::process::Child;

use super::picture;
use crate::docs::blocks;
use crate::space::{REPOSITORY, Space};

/// A REPL that answers one line at a time.
pub struct Talk {
    child: Child,
    answers: Lines<BufReader<PipeReader>>,
}

impl Talk {
    pub fn start(space: &Space) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let child = space.fud3("repl").stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        Self { child, answers: BufReader::new(reader).lines() }
    }

    /// What it prints on both streams, less the line numbers that a terminal does not get.
    pub fn ask(&mut self, line: &str) -> String {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}\n:type 0").unwrap();
        let unnumbered = |line: String| match line.strip_prefix("error: line ").and_then(|rest| rest.split_once(": ")) {
            Some((_, message)) => format!("error: {message}\n"),
            None => line + "\n",
        };
        self.answers.by_ref().map(Result::unwrap).take_while(|line| line != "Int").map(unnumbered).collect()
    }
}

impl Drop for Talk {
    fn drop(&mut self) {
        self.child.wait().unwrap();
    }
}

/// The prompt and what is typed at it.
pub fn typed(line: &str) -> Option<(&str, &str)> {
    line.split_once("> ").filter(|(prompt, _)| *prompt == "fud" || prompt.contains(" @"))
}

/// `UPDATE_EXPECT=1` writes the picture anew.
#[test]
fn the_walk_through_finds_and_mends_the_bug() {
    let space = Space::new();
    let page = include_str!("../../../docs/debugging.md");
    space.write("examples/fifo.sv", include_str!("../../../examples/fifo.sv"));
    let mut talk = Talk::start(&space);
    let mut screens = Vec::new();
    for block in blocks(page) {
        block.write_into(&space);
        if block.info != "repl" {
            continue;
        }
        let lines = block.lines;
        let mut screen = String::new();
        for (prompt, command) in lines.iter().filter_map(|line| typed(line)) {
            if let Some((_, cycle)) = prompt.split_once('@') {
                assert_eq!(talk.ask("peek cycle"), format!("cycle = {cycle}\n"), "before `{command}`");
            }
            screen += &format!("{prompt}> {command}\n{}", talk.ask(command));
        }
        assert_eq!(screen, lines.join("\n") + "\n");
        screens.push(screen);
    }
    let drawn = picture::draw(&screens[..2].concat());
    let path = format!("{REPOSITORY}/docs/repl.svg");
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        std::fs::write(&path, &drawn).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == drawn, "docs/repl.svg is out of date");
}
