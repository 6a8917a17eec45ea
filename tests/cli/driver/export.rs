//! Exported Ninja files, built by the real Ninja.

use super::texts;
use crate::space::{Space, assert_names, have};

#[track_caller]
pub fn ninja(space: &Space, folder: &str) -> String {
    let output = space.command("ninja").args(["-C", folder]).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    printed
}

#[test]
fn an_exported_file_builds_and_then_has_nothing_to_do() {
    if !have("ninja") {
        return;
    }
    let space = texts();
    space.write("my $a: b.txt", "q\n");
    space.ok(
        "'my $a: b.txt' -o 'new/r s.letter' -s 'letter.to=$x \"y\"' -s letter.from=\"it's\" -m gen --dir 'my build'",
    );
    ninja(&space, "my build");
    assert_eq!(space.read("new/r s.letter"), "$x \"y\" it's\nq\n");
    assert_names(&ninja(&space, "my build"), &["no work to do"]);
}

#[test]
fn targets_are_exported_too() {
    if !have("ninja") {
        return;
    }
    let space = texts();
    space.write("build.ninja", space.ok("build -m emit"));
    ninja(&space, ".");
    assert_eq!(space.read("out/both/1.loud"), "X\nZ\nY\n");
}

#[test]
fn files_that_a_command_needs_but_does_not_name_are_there() {
    if !have("ninja") {
        return;
    }
    let space = texts();
    let op = "op add (src : text) -> (out : pair) { needs = [./lib]; run = `cat ${src} lib/* > ${out}`; }";
    space.write("more.fud", op);
    space.write("lib/1", "one\n");
    space.pipe("q\n", "--from text -o r.pair --load more.fud -m gen");
    ninja(&space, ".fud2");
    assert_eq!(space.read("r.pair"), "q\none\n");
}

#[test]
fn a_ninja_file_of_the_users_own_is_not_overwritten() {
    let space = texts();
    space.write("build.ninja", "mine");
    space.refuses("a.txt -o a.loud -m gen --dir .", &["build.ninja"]);
    assert_eq!(space.read("build.ninja"), "mine");
}
