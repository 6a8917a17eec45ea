//! Designs with C and Python, through a real compiler, cocotb and FuseSoC.

mod c;
mod python;

use std::path::Path;

use crate::docs::copy_folder;
use crate::space::{REPOSITORY, Space};

/// A project with the files of one folder here.
fn project(name: &str) -> Space {
    let space = Space::new();
    copy_folder(&Path::new(REPOSITORY).join("tests/cli/foreign").join(name), &space.file(""));
    space
}

/// Runs another program, and gives its exit code and all that it printed.
fn shell(space: &Space, command: &str) -> (i32, String) {
    let output = space.command("bash").args(["-c", &format!("exec 2>&1; {command}")]).output().unwrap();
    (output.status.code().unwrap_or(-1), String::from_utf8_lossy(&output.stdout).into_owned())
}
