//! Packages from git, and the lock.

use super::server::{LOGIN, Server};
use super::{commit, shell, stored, url};
use crate::space::{Space, assert_names, have};

/// The hash of a package whose width is 8. Users' locks hold such hashes, so it may never change.
const CONTENT: &str = "9bf1ac81518987af47fb40ab4ffc32f839fee002e59a5cd641c5f62794958c98";

fn width(space: &Space, bits: u32) -> String {
    commit(space, "lib", &[("build.fud", &format!("let width = {bits};"))])
}

fn declare(space: &Space, fields: &str) {
    space.write(
        "build.fud",
        format!("package lib {{ git = {:?}; {fields} }} import packages.lib as lib;", url(space, "lib")),
    );
}

/// A project whose package `lib` has a width of 8, at the commit that is given too.
fn project() -> Option<(Space, String)> {
    let space = have("git").then(Space::new)?;
    let first = width(&space, 8);
    declare(&space, "branch = \"main\";");
    Some((space, first))
}

#[test]
fn a_package_stays_where_it_is_locked_until_an_update() {
    let Some((space, first)) = project() else { return };
    space.refuses("eval lib.width --locked", &["`lib`", "--locked", "build.fud:1"]);
    assert!(!space.file("fud3.lock").exists());
    assert_eq!(space.ok("eval lib.width"), "8\n");
    let lock = space.read("fud3.lock");
    let expected = format!(
        "# fud3 writes this file, and `fud3 update` moves it. Commit it.\nversion = 1\n\n[[package]]\nname = \"lib\"\n\
         file = \"build.fud\"\ngit = {:?}\nbranch = \"main\"\ncommit = \"{first}\"\ncontent = \"blake3:{CONTENT}\"\n",
        url(&space, "lib")
    );
    assert_eq!(lock, expected);

    let second = width(&space, 16);
    shell(&space, "mv ../lib ../away");
    let offline = space.run("eval lib.width --locked");
    assert_eq!((&*offline.stdout, &*offline.stderr), ("8\n", ""));
    space.refuses("update", &["`lib`", "git"]);
    shell(&space, "mv ../away ../lib; rm -r ../cache/* .packages");
    assert_eq!(space.ok("eval lib.width --locked"), "8\n", "another machine gets the locked commit");
    space.refuses("update --locked", &["--locked"]);
    space.refuses("update lbi", &["`lbi`", "lib"]);
    assert_eq!(space.read("fud3.lock"), lock);

    assert_eq!(space.ok("update"), format!("lib: {} -> {}\n", &first[..10], &second[..10]));
    assert_eq!(space.ok("eval lib.width --locked"), "16\n");
    assert_eq!(space.ok("update lib"), "nothing has moved\n");
    assert_eq!(shell(&space, "git init -q; git status --porcelain"), "?? build.fud\n?? fud3.lock");
}

#[test]
fn a_branch_a_tag_or_a_commit_is_taken_and_a_new_declaration_replaces_its_entry() {
    let Some((space, first)) = project() else { return };
    width(&space, 16);
    shell(&space, "git -C ../lib tag -a v1 -m release");
    width(&space, 32);
    let whole = format!("rev = {first:?};");
    let short = format!("rev = {:?};", &first[..8]);
    for (fields, width) in [("", "32\n"), ("tag = \"v1\";", "16\n"), (&whole, "8\n"), (&short, "8\n")] {
        declare(&space, fields);
        assert_eq!(space.ok("eval lib.width"), width, "{fields}");
        assert_eq!(space.read("fud3.lock").matches("[[package]]").count(), 1);
    }
    let lock = space.read("fud3.lock");
    for (fields, problem) in [
        ("branch = \"v1\";", "refs/heads/v1"),
        ("rev = \"0123abc\";", "no commit 0123abc"),
        ("rev = \"--upload-pack=x\";", "not the name"),
        ("tag = \"v1\"; rev = \"a\";", "only one of"),
        ("url = \"https://example.com\";", "both `git` and `url`"),
        ("path = ./here;", "both `path` and `git`"),
    ] {
        declare(&space, fields);
        space.refuses("eval lib.width", &[problem]);
    }
    assert_eq!(space.read("fud3.lock"), lock);
    assert!(!stored(&space).contains("scratch"));
}

#[test]
fn packages_have_packages_and_an_update_moves_only_what_it_names() {
    let Some((space, _)) = project() else { return };
    let package = |name: &str, repository| {
        format!("package {name} {{ git = {:?}; }} import packages.{name} as {name};", url(&space, repository))
    };
    commit(&space, "bus", &[("build.fud", &(package("lib", "lib") + "let bytes = lib.width / 8;"))]);
    commit(&space, "other", &[("build.fud", "let size = 1;")]);
    space.write("build.fud", package("other", "other") + &package("bus", "bus"));
    assert_eq!(space.ok("eval '[bus.bytes, other.size]'"), "[1, 1]\n");
    let lock = space.read("fud3.lock");
    let names: Vec<_> = lock.lines().filter_map(|line| line.strip_prefix("name = ")).collect();
    assert_eq!(names, ["\"bus\"", "\"lib\"", "\"other\""]);

    width(&space, 16);
    commit(&space, "other", &[("build.fud", "let size = 2;")]);
    assert_eq!(space.ok("update lib").lines().count(), 1);
    assert_eq!(space.ok("eval --locked '[bus.bytes, other.size]'"), "[2, 1]\n");
    space.write("build.fud", package("other", "other"));
    assert_names(&space.ok("update"), &["bus: removed", "lib: removed", "other: "]);
}

#[test]
fn a_package_is_fetched_only_when_it_is_used_and_its_files_have_one_path_on_every_machine() {
    let Some((space, _)) = project() else { return };
    commit(
        &space,
        "lib",
        &[("rtl/a.txt", "a\r\n$Format:%H$"), (".gitattributes", "*.txt -text export-ignore export-subst")],
    );
    let description = format!(
        r#"package lib {{ git = {:?}; }} package unused {{ git = "../nowhere"; }} state text {{ extensions = ["txt"]; }}
        op show (src : text) -> (out : text) {{ run = `(echo ${{src}}; cat ${{src}}) > ${{out}}`; }}
        target shown = (ops.show {{ src = text (packages.lib + "/rtl/a.txt"); }}).out;"#,
        url(&space, "lib")
    );
    let other = Space::with(&description);
    other.write("../home/.gitconfig", "[core]\nautocrlf = true\n");
    space.write("build.fud", description);
    for machine in [&space, &other] {
        machine.ok("build");
    }
    let shown = space.read("out/shown.txt");
    assert!(shown.starts_with(".packages/lib-") && shown.ends_with("/rtl/a.txt\na\r\n$Format:%H$"), "{shown}");
    assert_eq!(shown, other.read("out/shown.txt"));
    assert_eq!(space.read("fud3.lock"), other.read("fud3.lock"));
    space.refuses("fetch", &["`unused`", "nowhere"]);
}

#[test]
fn content_that_differs_from_the_lock_is_refused() {
    let Some((space, _)) = project() else { return };
    space.ok("fetch");
    shell(&space, "touch .packages/lib-*/build.fud");
    assert_eq!(space.ok("eval lib.width"), "8\n");
    shell(&space, "chmod u+w .packages/lib-*/build.fud; echo 'let width = 9;' | tee .packages/lib-*/build.fud");
    space.refuses("eval lib.width", &["have been changed", "fud3 cache verify", "packages.lib"]);
    assert_names(&space.ok("cache verify"), &["1 package and 0 environments"]);
    assert_eq!(space.ok("eval lib.width"), "8\n");

    assert_names(&space.ok("cache stats"), &["1 package"]);
    assert!(!space.ok("cache gc").contains("package"));
    assert_names(&space.ok("cache gc --max-size 0"), &["removed 1 package"]);
    let lock = space.read("fud3.lock");
    let (head, _) = lock.split_once("blake3:").unwrap();
    space.write("fud3.lock", format!("{head}blake3:{}\"\n", "0".repeat(64)));
    space.refuses("eval lib.width", &["differs from what the lock holds", "fud3 update lib"]);
    assert_eq!(stored(&space), "");
}

#[test]
fn a_damaged_lock_is_named_with_its_line_and_left_alone() {
    let Some((space, _)) = project() else { return };
    space.ok("fetch");
    let lock = space.read("fud3.lock");
    for (text, problem) in [
        (lock.replace("commit =", "<<<<<<< HEAD\ncommit ="), "fud3.lock:9"),
        (lock.replace("blake3:", "blake3:../"), "fud3.lock:4: in this entry, `content` is damaged"),
        (lock.replace("version = 1", "version = 2"), "newer fud3"),
        (String::new(), "`version`"),
    ] {
        space.write("fud3.lock", &text);
        space.refuses("eval lib.width", &[problem]);
        space.refuses("update", &[problem]);
        assert_eq!(space.read("fud3.lock"), text);
    }
    space.write("fud3.lock", format!("\u{feff}{}", lock.replace('\n', "\r\n")));
    assert_eq!(space.ok("eval lib.width --locked"), "8\n");
}

#[test]
fn a_checkout_stands_in_for_a_package_and_leaves_the_lock_alone() {
    let Some((space, _)) = project() else { return };
    space.write("../work/build.fud", "let width = 64;");
    assert_eq!(space.run("eval lib.width -s packages.lib=../work").stderr, "");
    assert!(!space.file("fud3.lock").exists());
    space.write("sub/keep", "");
    assert_eq!(space.ok("-C sub eval lib.width -s packages.lib=../../work"), "64\n");
    space.write("fud3.toml", "[packages]\nlib = \"../work\"\n");
    space.ok("update");
    assert_eq!(space.ok("-C sub eval lib.width"), "64\n");
    assert_eq!(space.ok("eval lib.width --locked -s packages.lib="), "8\n");
    assert_names(&space.run("eval lib.width -s packages.libs=../work").stderr, &["`packages.libs`", "mean `lib`"]);
    space.refuses("eval lib.width -s packages.lib=../absent", &["../absent", "no folder"]);
}

#[test]
fn a_package_finds_a_repository_beside_its_own() {
    let Some((space, _)) = project() else { return };
    let inner = "package lib { git = \"../../lib\"; } import packages.lib as lib; let bytes = lib.width / 8;";
    commit(&space, "bus", &[("build.fud", "import ./sub/inner.fud;"), ("sub/inner.fud", inner)]);
    let remote = format!("git = {:?}", url(&space, "bus"));
    for (field, locked) in [(&*remote, &*url(&space, "lib")), ("path = ../bus", "../bus/sub/../../lib")] {
        space.write("build.fud", format!("package bus {{ {field}; }} import packages.bus as bus;"));
        assert_eq!(space.ok("eval bus.bytes"), "1\n");
        assert_names(&space.read("fud3.lock"), &[&format!("git = {locked:?}")]);
    }
}

#[test]
fn submodules_come_along() {
    let Some((space, _)) = project() else { return };
    commit(&space, "inner", &[("n.fud", "let n = 3;")]);
    shell(&space, "cd ../lib; git -c protocol.file.allow=always submodule add -q ../inner deps/inner");
    commit(&space, "lib", &[("build.fud", "import ./deps/inner/n.fud; let width = n;")]);
    commit(&space, "inner", &[("n.fud", "let n = 4;")]);
    assert_eq!(space.ok("eval lib.width"), "3\n");
}

#[test]
fn files_in_lfs_are_warned_of() {
    let Some((space, _)) = project() else { return };
    commit(&space, "lib", &[(".gitattributes", "*.bin filter=lfs")]);
    assert_names(&space.run("fetch").stderr, &["Git LFS", "packages.lib"]);
}

#[test]
fn builds_that_start_together_agree() {
    let Some((space, _)) = project() else { return };
    let children: Vec<_> = (0..4).map(|_| space.fud3("eval lib.width").spawn().unwrap()).collect();
    for child in children {
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.stdout, b"8\n", "{}", String::from_utf8_lossy(&output.stderr));
    }
    assert_eq!(stored(&space), "package package.state");
    assert_eq!(space.read("fud3.lock").matches("[[package]]").count(), 1);
}

#[test]
fn credentials_reach_the_server_and_nothing_else() {
    let Some((space, _)) = project() else { return };
    shell(
        &space,
        "git clone -q --bare ../lib ../www/private/lib.git; git -C ../www/private/lib.git update-server-info",
    );
    let server = Server::start(space.file("../www"));
    let declare = |login: &str, more: &str| {
        let url = format!("http://{login}@{}/private/lib.git", server.address);
        let target = r#"state t { extensions = ["t"]; } target copy = t (packages.lib + "/build.fud");"#;
        space.write(
            "build.fud",
            format!("package lib {{ git = {url:?}; {more} }} import packages.lib as lib; {target}"),
        );
    };
    for (login, more) in
        [("reader:hunter2-old", ""), (LOGIN, "branch = \"absent\";"), (LOGIN, "brnach = 1;"), (LOGIN, "=")]
    {
        declare(login, more);
        let error = space.refuses("build", &[]);
        assert!(!error.contains("hunter2"), "{error}");
    }
    declare(LOGIN, "");
    let run = space.run("build -v --report report.html");
    assert_eq!(run.code, 0, "{}", run.stderr);
    assert!(!(run.stderr + &space.ok("list")).contains("hunter2"));
    assert_eq!(shell(&space, "grep -rl hunter2 . ../cache"), "./build.fud");
}
