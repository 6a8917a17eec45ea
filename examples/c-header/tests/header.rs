//! The planner joins the crate's op to those of the standard library.

use std::process::Command;

#[test]
fn a_program_becomes_a_header() {
    let home = tempfile::tempdir().unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_fud3-c-header"))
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
