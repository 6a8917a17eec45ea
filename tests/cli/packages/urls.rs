//! Packages that are downloaded.

use std::os::unix::process::ExitStatusExt;

use super::server::{LOGIN, Server};
use super::{sha256, shell, stored};
use crate::space::{Space, assert_names, have};

fn project() -> Option<(Space, Server)> {
    let space = ["curl", "tar", "git"].into_iter().all(have).then(Space::new)?;
    space.write("../lib-1.0/build.fud", "let width = 8;");
    shell(&space, "mkdir -p ../www/private; tar -C .. -czf ../www/lib.tar.gz lib-1.0");
    let server = Server::start(space.file("../www"));
    Some((space, server))
}

fn declare_at(space: &Space, url: &str, hash: &str) {
    space.write(
        "build.fud",
        format!("package lib {{ url = {url:?}; hash = \"sha256:{hash}\"; }} import packages.lib as lib;"),
    );
}

fn declare(space: &Space, server: &Server, file: &str) {
    declare_at(space, &format!("http://{}/{file}", server.address), &sha256(space, &format!("../www/{file}")));
}

/// Writes a tar archive, as no tar would. Each entry is its kind, its name, and its text or its link's target.
fn archive(space: &Space, entries: &[(tar::EntryType, &str, &str)]) {
    let mut builder = tar::Builder::new(Vec::new());
    for &(kind, name, text) in entries {
        let mut header = tar::Header::new_ustar();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        let content = if kind.is_file() { text } else { "" };
        if !kind.is_file() {
            header.set_link_name_literal(text).unwrap();
        }
        header.set_entry_type(kind);
        header.set_size(content.len() as u64);
        header.set_cksum();
        builder.append(&header, content.as_bytes()).unwrap();
    }
    space.write("../www/odd.tar", builder.into_inner().unwrap());
}

#[test]
fn an_archive_of_any_kind_or_a_single_file_gives_the_same_package() {
    let Some((space, server)) = project() else { return };
    shell(&space, "cd ../lib-1.0; tar -cf ../www/lib.tar .; cp build.fud ../www");
    super::commit(&space, "zipped", &[("build.fud", "let width = 8;")]);
    shell(&space, "git -C ../zipped archive --prefix=lib/ -o ../www/lib.zip HEAD");
    for file in ["lib.tar.gz", "lib.tar", "lib.zip", "build.fud"] {
        declare(&space, &server, file);
        assert_eq!(space.ok("eval lib.width"), "8\n");
        assert_eq!(stored(&space), "package package.state", "{file}");
    }
    shell(&space, "rm -r ../www");
    assert_eq!(space.ok("eval lib.width --locked"), "8\n");
}

#[test]
fn a_failed_download_leaves_nothing_and_shows_no_credentials() {
    let Some((space, server)) = project() else { return };
    shell(&space, "cd ../www; cp lib.tar.gz private; head -c 60 lib.tar.gz > private/cut.tar.gz");
    let hash = sha256(&space, "../www/lib.tar.gz");
    let url = |file: &str| format!("http://{LOGIN}@{}/private/{file}?token=hunter2", server.address);
    for (file, declared, problem) in [
        ("lib.tar.gz", &"0".repeat(64), &*hash),
        ("lib.tar.gz", &"abc".to_owned(), "64 digits"),
        ("absent.tar.gz", &hash, "404"),
        ("absent.tar.gz", &hash, "set `packages.lib` to a checkout"),
        ("cut.tar.gz", &sha256(&space, "../www/private/cut.tar.gz"), "cannot unpack"),
    ] {
        declare_at(&space, &url(file), declared);
        let error = space.refuses("eval lib.width", &["`lib`", problem]);
        assert!(!error.contains("hunter2"), "{error}");
        assert_eq!((&*stored(&space), &*shell(&space, "ls -A")), ("", "build.fud"));
    }
    declare_at(&space, &url("lib.tar.gz"), &hash);
    space.ok("fetch");
    assert_eq!(shell(&space, "grep -rl hunter2 . ../cache"), "./build.fud");
    space.write("build.fud", "package lib { url = \"https://example.com/a.zip\"; }");
    space.refuses("fetch", &["needs a `hash`"]);
}

#[test]
fn an_interrupted_download_leaves_nothing() {
    let Some((space, server)) = project() else { return };
    declare(&space, &server, "lib.tar.gz");
    server.stall(Some("lib"));
    let mut child = space.fud3("eval lib.width").spawn().unwrap();
    server.wait_for_stall(&mut child);
    shell(&space, &format!("kill -TERM {}", child.id()));
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM));
    assert_eq!((&*stored(&space), &*shell(&space, "ls -A")), ("", "build.fud"));
    server.stall(None);
    assert_eq!(space.ok("eval lib.width"), "8\n");
}

#[test]
fn an_archive_cannot_write_or_lead_outside_its_folder() {
    use tar::EntryType::{Fifo, Link, Regular, Symlink};
    let Some((space, server)) = project() else { return };
    space.write("../home/own", "mine");
    let home = space.file("../home").canonicalize().unwrap().display().to_string();
    let description = (Regular, "build.fud", "let width = 8;");
    for (entries, problem) in [
        (&[(Regular, "../../../../../../home/new", "x")][..], "outside its folder"),
        (&[(Regular, &format!("{home}/new"), "x")], "outside its folder"),
        (&[(Link, "copy", &format!("{home}/own"))], "outside its folder"),
        (&[(Symlink, "a/here", ".."), (Symlink, "a/here/b/up", "../../..")], "under another link"),
        (&[(Fifo, "pipe", "")], "no file, folder or link"),
    ] {
        archive(&space, &[&[description], entries].concat());
        declare(&space, &server, "odd.tar");
        space.refuses("eval lib.width", &[problem]);
        assert_eq!(stored(&space), "");
    }

    let links =
        [(Symlink, "home", &*home), (Symlink, "up", ".."), (Symlink, "self", "."), (Symlink, "round", "self/..")];
    let others = [description, (Regular, "home/new", "x"), (Symlink, "sub/link", "../build.fud")];
    archive(&space, &[&links[..], &others].concat());
    declare(&space, &server, "odd.tar");
    assert_names(&space.run("eval lib.width").stderr, &["\"home\" is left out", "\"up\"", "\"round\""]);
    assert_eq!(shell(&space, "cd .packages/lib-*; find . -type l | sort"), "./self\n./sub/link");
    assert_eq!(shell(&space, "ls ../home"), "own");
}

#[test]
fn an_archive_may_be_compressed_by_another_program() {
    for program in ["xz", "bzip2", "zstd"].into_iter().filter(|program| have(program)) {
        let Some((space, server)) = project() else { return };
        shell(&space, &format!("cd ../www; gzip -dc lib.tar.gz | {program} > whole; head -c 40 whole > cut"));
        declare(&space, &server, "cut");
        space.refuses("eval lib.width", &["cannot unpack"]);
        assert_eq!(stored(&space), "");
        declare(&space, &server, "whole");
        assert_eq!(space.ok("eval lib.width"), "8\n");
    }
}

#[test]
fn a_package_is_built_only_by_name_and_never_written() {
    let Some((space, server)) = project() else { return };
    let run = "derive { from = verilog ./tb.sv; to = bench-log; }";
    space.write("../lib-1.0/build.fud", format!("test theirs = {run}; target demo = {run};"));
    space.write("../lib-1.0/tb.sv", "module tb; initial $fatal; endmodule");
    shell(&space, "tar -C .. -czf ../www/lib.tar.gz lib-1.0");
    declare(&space, &server, "lib.tar.gz");
    space.write("build.fud", space.read("build.fud") + &format!("test ours = {run}; target log = {run};"));
    space.write("tb.sv", "module tb; endmodule");
    assert_eq!(space.ok("test --list"), "ours\n");
    space.ok("build");
    assert_eq!(space.ok("query affected build.fud"), "ours\nlog\n");
    space.refuses("test lib.theirs", &["0 passed, 1 failed"]);
    let inside = shell(&space, "echo .packages/lib-*/new.log");
    space.refuses(&format!("tb.sv --to bench-log -o {inside}"), &["would change a fetched package"]);
    space.refuses("tb.sv --to bench-log -o fud3.lock", &["would replace the input fud3.lock"]);
    let reads = space.ok("query reads lib.theirs");
    assert!(reads.lines().any(|path| path.starts_with(".packages/lib-") && path.ends_with("/tb.sv")), "{reads}");
}
