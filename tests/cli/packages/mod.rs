//! Packages, the lock, the manifests of other tools, and pinned tools: with real git, curl, micromamba and uv.

mod bender;
mod channel;
mod environments;
mod fusesoc;
mod git;
mod server;
mod urls;

use sha2::{Digest, Sha256};

use crate::space::Space;

/// Runs a script in the project's folder, and gives what it printed.
#[track_caller]
fn shell(space: &Space, script: &str) -> String {
    let output = space.command("bash").args(["-e", "-c", script]).output().unwrap();
    assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().into()
}

/// Commits files to the repository `name` beside the project, which it makes if need be, and gives the commit.
#[track_caller]
fn commit(space: &Space, name: &str, files: &[(&str, &str)]) -> String {
    space.write("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n");
    files.iter().for_each(|(file, text)| space.write(&format!("../{name}/{file}"), text));
    shell(space, &format!("cd ../{name}; git init -q; git add -A; git commit -qm change; git rev-parse HEAD"))
}

fn url(space: &Space, name: &str) -> String {
    format!("file://{}", space.file("..").canonicalize().unwrap().join(name).display())
}

fn sha256(space: &Space, file: &str) -> String {
    Sha256::digest(std::fs::read(space.file(file)).unwrap()).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// What the store holds, by kind, such as `package package.state`.
fn stored(space: &Space) -> String {
    let entries = std::fs::read_dir(space.file("../cache/fud3/packages/v1")).into_iter().flatten();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let kind = |name: String| {
        let state = if name.ends_with(".state") { ".state" } else { "" };
        format!("{}{state}", name.split(['-', '.']).next().unwrap())
    };
    let mut kinds: Vec<_> = names.map(kind).filter(|kind| !kind.starts_with("downloads")).collect();
    kinds.sort();
    kinds.join(" ")
}
