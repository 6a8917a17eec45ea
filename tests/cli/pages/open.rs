//! `--open`, with a script in the place of the browser.

use std::path::Path;

use crate::driver::terminal::pseudoterminal;
use crate::space::{Space, assert_names};

fn space() -> Space {
    let space = Space::new();
    space.write("my wave.vcd", "$var wire 1 ! a $end $enddefinitions $end #0 1!\n");
    space.write("browser", r#"printf '%s\n' "$@" >> opened"#);
    space
}

/// Whether it succeeded, its standard error, and the arguments that the browser got.
fn open(space: &Space, browser: &str, arguments: &str) -> (bool, String, Vec<String>) {
    space.write("opened", "");
    let mut command = space.fud3(&format!("{arguments} --open"));
    let run = command.env("BROWSER", browser).env("TMPDIR", space.file("../home")).output().unwrap();
    assert!(!run.stdout.starts_with(b"<!doctype"));
    (
        run.status.success(),
        String::from_utf8(run.stderr).unwrap(),
        space.read("opened").lines().map(Into::into).collect(),
    )
}

#[test]
fn the_first_browser_that_works_gets_each_page() {
    let space = space();
    let browsers = "no-such-browser:false:sh browser --tab=%s";
    let (is_done, _, opened) = open(&space, browsers, "'my wave.vcd' -o 'a b.html' --report r.html");
    let folder = space.file("").canonicalize().unwrap();
    assert!(is_done);
    assert_eq!(opened, ["a b.html", "r.html"].map(|page| format!("--tab={}", folder.join(page).display())));

    let (is_done, errors, _) = open(&space, "no-such-browser", "'my wave.vcd' -o c.html");
    assert!(!is_done && space.file("c.html").exists());
    assert_names(&errors, &["cannot open", "c.html", "no-such-browser", "BROWSER"]);
}

#[test]
fn a_page_with_no_file_gets_a_temporary_one() {
    let space = space();
    let (_, said, opened) = open(&space, "sh browser", "'my wave.vcd' --to wave-page");
    assert_eq!(said, format!("wrote {}\n", opened[0]));
    assert!(opened[0].ends_with("/my wave.html") && Path::new(&opened[0]).is_file());

    let (_keyboard, terminal) = pseudoterminal();
    let mut command = space.fud3("'my wave.vcd' --to wave-page");
    let said = command.env("TMPDIR", space.file("../home")).stdout(terminal).output().unwrap().stderr;
    let path = String::from_utf8(said).unwrap();
    assert!(space.read(path.trim().strip_prefix("wrote ").unwrap()) == space.ok("'my wave.vcd' --to wave-page"));
}

#[test]
fn after_a_failure_only_the_report_opens() {
    let space = space();
    space.write("bad.vcd", "");
    let (is_done, _, opened) = open(&space, "sh browser", "bad.vcd --to wave-page --report r.html");
    assert!(!is_done && opened.len() == 1 && opened[0].ends_with("/r.html"), "{opened:?}");
    assert_eq!(space.file("../home").read_dir().unwrap().count(), 0);

    let (is_done, warning, opened) = open(&space, "sh browser", "'my wave.vcd' --to dat");
    assert!(is_done && opened.is_empty());
    assert_names(&warning, &["nothing to open"]);
}
