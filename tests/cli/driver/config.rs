//! Config files, and the subcommands that change them.

use super::texts;
use crate::space::{Space, assert_names};

const LETTER: &str = "b.txt --to letter -s letter.from=me";

#[test]
fn each_layer_overrides_those_below_it() {
    let space = texts();
    for (file, name) in [("../config/fud2.toml", "old"), ("../config/fud3.toml", "user"), ("fud3.toml", "project")] {
        space.write(file, format!("[letter]\nto = \"{name}\"\n"));
        assert_eq!(space.ok(LETTER), format!("{name} me\nx\n"));
    }
    assert_eq!(space.ok(&format!("{LETTER} -s letter.to=first -s letter.to=a=b")), "a=b me\nx\n");
}

#[test]
fn a_value_need_not_be_a_string_but_may_be() {
    let space = texts();
    for lines in ["2", "\"2\""] {
        space.write("fud3.toml", format!("letter = {{ to = \"you\", lines = {lines} }}"));
        assert_eq!(space.ok(LETTER), "you me\nx\nz\n");
    }
}

#[test]
fn a_file_saved_on_windows_is_read() {
    let space = texts();
    let text = "\u{feff}[letter]\r\nto = \"é\"\r\n";
    for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        space.write("fud3.toml", bytes);
        assert_eq!(space.ok(LETTER), "é me\nx\n");
    }
}

#[test]
fn a_mistake_is_shown_with_its_line() {
    let space = texts();
    for (line, word) in [("to = ", "TOML"), ("verbose = 3", "true or false"), ("letter.lines = \"two\"", "Int")] {
        space.write("fud3.toml", format!("letter.to = \"you\"\n{line}\n"));
        space.refuses(LETTER, &["fud3.toml:2:", word]);
    }
}

#[test]
fn an_unknown_key_gets_a_warning_with_the_nearest_name() {
    let space = texts();
    space.write("fud3.toml", "\nverbos = true");
    let run = space.run("a.txt --to loud -s letter.line=2");
    assert_eq!(run.code, 0);
    assert_names(&run.stderr, &["`letter.lines`", "`verbose`", "fud3.toml:2:"]);
    assert_eq!(space.run("a.txt --to loud --log error").stderr, "");
}

#[test]
fn a_key_that_is_a_tools_name_says_where_the_tool_is() {
    let space = texts();
    space.write("more.fud", "tool say { } op say (src : text) -> (out : pair) { run = `${tools.say} hi > ${out}`; }");
    space.write("../config/fud2.toml", "say = \"echo\"");
    assert_eq!(space.ok("a.txt --to pair --load more.fud"), "hi\n");
    assert_eq!(space.ok("a.txt --to pair --load more.fud -s say=printf"), "hi");
}

#[test]
fn any_op_can_be_the_preferred_one() {
    let space = texts();
    space.ok("config key plan.prefer stamp");
    assert!(space.ok("a.txt --to loud -m plan").starts_with("stamp:"));
    assert!(space.ok("a.txt --to loud --through shout -m plan").starts_with("shout:"));
}

#[test]
fn keys_are_set_shown_and_deleted() {
    let space = Space::new();
    space.write("../config/fud2.toml", "[a]\nb = 1\n");
    space.write("../config/fud3.toml", "# Mine.\nc = 2 # Why.\n");
    assert_eq!(space.ok("config key a.b"), " 1\n");
    space.ok("config key a.b '-p x'");
    space.ok("config key c 3");
    assert_eq!(space.read("../config/fud3.toml"), "# Mine.\nc = \"3\" # Why.\n\n[a]\nb = \"-p x\"\n");
    assert_eq!(space.ok("config key a.b"), " \"-p x\"\n");
    space.refuses("config key c.d 1", &["`c`"]);
    space.refuses("config key a 1", &["table"]);
    space.ok("config key -d a.b");
    assert_eq!(space.ok("config key a.b"), "");
}

#[test]
fn the_editor_opens_the_file_that_print_path_names() {
    let space = Space::new();
    assert_eq!(space.ok("config edit -e 'ls -d'"), space.ok("config print-path"));
    space.refuses("config edit", &["EDITOR"]);
}

#[test]
fn a_registered_description_is_loaded_from_then_on() {
    let space = Space::new();
    space.write("my ops.fud", "let answer = 42;");
    for _ in 0..2 {
        assert!(space.ok("register 'my ops.fud'").starts_with("Registering /"));
    }
    assert_eq!(space.read("../config/fud3.toml").matches("my ops.fud").count(), 1);
    assert_eq!(space.ok("eval answer"), "42\n");
    space.refuses("register absent.fud", &["absent.fud"]);
}

#[test]
fn a_rhai_plug_in_is_pointed_to_the_migration_page() {
    let space = texts();
    space.write("old.rhai", "");
    space.refuses("register old.rhai", &["from-fud2.md"]);
    space.refuses("list --load old.rhai", &["from-fud2.md"]);
    space.write("../config/fud2.toml", "plugins = [\"/somewhere/old.rhai\"]");
    let run = space.run("a.txt --to loud");
    assert_eq!(run.stdout, "B\nA\n");
    assert_names(&run.stderr, &["old.rhai", "from-fud2.md"]);
}

#[test]
fn the_python_environment_is_activated_once_it_exists() {
    let space = Space::new();
    space.refuses("env activate", &["env init"]);
    space.refuses("env init", &["calyx.base"]);
    space.write("../home/.local/share/fud2/venv/bin/activate", "");
    assert!(space.ok("env activate").ends_with("fud2/venv/bin/activate\n"));
}
