//! A project is found from any of its folders.

use super::texts;
use crate::space::{Space, assert_names};

#[test]
fn targets_build_into_the_projects_out_from_any_folder() {
    let space = texts();
    space.write("deep/er/keep", "");
    let built = space.fud3("build").current_dir(space.file("deep/er")).output().unwrap();
    assert!(built.status.success());
    assert_eq!(space.read("out/both/0.loud"), "B\nA\n");
    assert_eq!(space.pipe(":build both", "-C deep repl").stdout, "../out/both/0.loud\n../out/both/1.loud\n");
    space.refuses("-C absent build", &["absent"]);
}

#[test]
fn paths_on_the_command_line_start_from_the_current_folder_and_in_the_config_from_the_project() {
    let space = texts();
    space.write("sub/a.txt", "inner\n");
    space.write(
        "sub/more.fud",
        "option tail : Path; option tails : [Path] = [];
        op append (src : text) -> (out : pair) { run = `cat ${src} ${config.tail} ${config.tails} > ${out}`; }",
    );
    space.write("fud3.toml", "tail = \"b.txt\"\ncache.dir = \"store\"");
    let flags = "-C sub --load more.fud --through append --to pair";
    assert_eq!(space.ok(&format!("{flags} a.txt")), "inner\nx\nz\ny\n");
    assert_eq!(
        space.ok(&format!("{flags} ../a.txt -s tail=a.txt -s 'tails=a.txt ../a.txt'")),
        "b\na\ninner\ninner\nb\na\n"
    );
    space.ok("-C sub a.txt --through sort -o a.loud --trace t.json --dir kept");
    assert_eq!([space.read("sub/a.loud"), space.read("sub/kept/text_1.txt")], ["INNER\n", "inner\n"]);
    assert!(space.file("sub/t.json").exists() && space.file("store").exists() && !space.file("sub/store").exists());
    assert_eq!(space.ok("-C sub eval 'readFile ./a.txt'"), "\"inner\\n\"\n");
    space.refuses("-C sub a.txt --through sort --to text -o a.txt", &["would replace the input"]);
    space.ok("-C sub check more.fud");
}

#[test]
fn the_nearest_project_counts_and_the_users_own_config_makes_none() {
    let space = Space::with("let name = \"outer\";");
    space.write("inner/fud3.toml", "");
    space.refuses("-C inner eval name", &["name"]);
    space.write("../config/fud3.toml", "");
    space.write("../config/other/a.txt", "");
    assert_names(&space.ok("-C ../config/other eval 'toString ./a.txt'"), &["\"a.txt\""]);
}
