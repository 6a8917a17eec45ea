//! The command line itself, on a small description of text files.

mod commands;
mod config;
mod export;
mod fud2;
mod guard;
mod plans;
mod requests;
mod root;
mod running;
pub mod terminal;

use crate::space::Space;

const TEXTS: &str = r#"
## Plain text.
state text { extensions = ["txt"]; tags = { sorted = false; }; }
state loud { extensions = ["loud"]; }
state pair { extensions = ["pair"]; }
state letter { extensions = ["letter"]; }
state count { extensions = ["count"]; tags = { lines = 0; }; }
state verdict { extensions = ["verdict"]; }

option letter.to : String;
option letter.from : String;
## How many lines a letter quotes.
option letter.lines : Int = 1;

## Sorts the lines.
op sort (src : text) -> (out : text { sorted = true; }) { run = `sort ${src} > ${out}`; }
op reverse (src : text) -> (out : text { sorted = false; }) { run = `tac ${src} > ${out}`; }
op shout (src : text) -> (out : loud) { run = `tr a-z A-Z < ${src} > ${out}`; }
op stamp (src : text) -> (out : loud) { cost = 2; run = `date +%s%N | cat ${src} - > ${out}`; }
op fail (src : text) -> (out : loud) { cost = 2; run = `echo part > ${out}; echo out of order >&2; cat ${src} | false`; }
op join (left : loud, right : loud) -> (out : pair) { run = `cat ${left} ${right} > ${out}`; }
op address (src : text) -> (out : letter) {
  run = `echo ${config.letter.to} ${config.letter.from} > ${out}; head -n ${config.letter.lines} ${src} >> ${out}`;
}
op count (src : text) -> (out : count { lines = toInt (trim (readFile out)); }) { run = `wc -l < ${src} > ${out}`; }
op short (src : count) -> (out : verdict) { when = src.lines < 3; run = `echo short > ${out}`; }
op long (src : count) -> (out : verdict) { when = src.lines >= 3; run = `echo long > ${out}`; }

## Both texts, in capitals.
target both = map (file: derive { from = text file; to = loud; }) [./a.txt, ./b.txt];
"#;

pub fn texts() -> Space {
    let space = Space::with(TEXTS);
    space.write("a.txt", "b\na\n");
    space.write("b.txt", "x\nz\ny\n");
    space
}

/// The names in the project's folder.
fn listing(space: &Space) -> Vec<std::ffi::OsString> {
    let mut names: Vec<_> =
        std::fs::read_dir(space.file("")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    names
}
