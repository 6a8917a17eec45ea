//! The planner joins the crate's op to those of the standard library.

use std::process::Command;

#[test]
fn a_program_becomes_a_header() {
    let home = tempfile::tempdir().unwrap();
    // `cargo test` builds examples beside the folder of the tests.
    let output = Command::new(std::env::current_exe().unwrap().with_file_name("../examples/c-header"))
        .args(["../dot-product.futil", "--to", "c-header", "-s", "c-header.name=vectors"])
        .env_clear()
        .env("HOME", home.path())
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "#include <stdint.h>\n\nstruct vectors {\n  uint32_t a[8];\n  uint32_t b[8];\n  uint32_t dot[1];\n};\n"
    );
}
