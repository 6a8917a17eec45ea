//! The questions that fud3 asks on a terminal.

use std::fs::File;
use std::io::Write;
use std::os::fd::FromRawFd;
use std::ptr::null_mut;

use super::texts;
use crate::space::Space;

#[expect(unsafe_code, reason = "the standard library cannot open a pseudoterminal")]
pub fn pseudoterminal() -> (File, File) {
    let mut keyboard = 0;
    let mut terminal = 0;
    // SAFETY: both pointers are valid, the optional ones are null, and the descriptors are new.
    unsafe {
        assert_eq!(libc::openpty(&mut keyboard, &mut terminal, null_mut(), null_mut(), null_mut()), 0);
        (File::from_raw_fd(keyboard), File::from_raw_fd(terminal))
    }
}

/// Runs fud3 on a terminal at which `answers` are typed.
fn answer(space: &Space, arguments: &str, answers: &str) {
    let (mut keyboard, terminal) = pseudoterminal();
    keyboard.write_all(answers.as_bytes()).unwrap();
    let status = space.fud3(arguments).stdin(terminal.try_clone().unwrap()).stderr(terminal).status().unwrap();
    assert!(status.success());
}

#[test]
fn it_asks_which_file_feeds_a_port() {
    let space = texts();
    answer(&space, "a.txt b.txt -o r.loud -o r.count", "7\n2\n");
    assert_eq!(space.read("r.loud"), "X\nZ\nY\n");
}

#[test]
fn it_asks_for_the_state_of_a_file_that_no_state_claims() {
    let space = texts();
    space.write("notes", "q\n");
    answer(&space, "notes -o result --no-std", "text\nloud\n");
    assert_eq!(space.read("result"), "Q\n");
}
