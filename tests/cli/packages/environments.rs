//! Pinned tools.

use std::os::unix::process::CommandExt;

use super::channel::Mirror;
use super::server::LOGIN;
use super::{shell, stored};
use crate::remote::farm::{self, Farm};
use crate::space::{Space, assert_names, have};

const INSTALLED: &str = "environment environment.state";

/// A description whose target holds what `command` prints.
fn description(environment: &str, command: &str) -> String {
    format!(
        r#"environment kit {{ {environment} }}
        tool greet {{ environment = environments.kit; }}
        tool python {{ environment = environments.kit; }}
        state text {{ extensions = ["txt"]; }}
        op ask () -> (out : text) {{ run = `{command} > ${{out}}`; }}
        target answer = (ops.ask {{}}).out;"#
    )
}

fn greeting() -> String {
    description("conda = [\"greet\"];", "${tools.greet}")
}

#[track_caller]
fn answer(space: &Space, more: &str) -> String {
    space.ok(&format!("build {more}"));
    space.read("out/answer.txt").trim().into()
}

#[test]
fn a_tool_is_locked_for_each_platform_and_installed_once() {
    let Some(mut mirror) = Mirror::start() else { return };
    let mut space = mirror.machine(&description("conda = [\"greet\"];", "(${tools.greet}; sh -c greet)"));
    space.write("decoy/greet", "#!/bin/sh\necho decoy\n");
    shell(&space, "chmod +x decoy/greet");
    space.path = format!("{}:{}", space.file("decoy").display(), space.path.display()).into();
    space.refuses("build --locked", &["`kit`", "--locked"]);
    assert_names(&space.run("fetch").stderr, &[&format!("`kit` is not locked for {}", Mirror::lacking())]);
    assert_eq!(answer(&space, ""), "hello 1.0\nhello 1.0");
    let lock = space.read("fud3.lock");
    assert_eq!(lock.matches("[environment.on.").count(), 3, "{lock}");
    let row = "{ name = \"words\", version = \"1.0\", build = \"0\", channel = \"conda-forge\", subdir = \"noarch\"";
    assert!(lock.contains(row) && !lock.contains("127.0.0.1") && !lock.contains(Mirror::lacking()), "{lock}");

    // Another project has the same lock, and needs neither the mirror nor micromamba.
    mirror.greet("2.0");
    shell(&space, "mkdir ../second; cp fud3.lock ../second");
    space.write("../second/build.fud", greeting());
    let run = space.fud3("-C ../second build --locked").env("PATH", "").output().unwrap();
    assert_eq!((run.status.code(), &*String::from_utf8_lossy(&run.stderr)), (Some(0), ""));
    assert_eq!(stored(&space), INSTALLED);

    assert_names(&space.ok("cache gc --max-size 0"), &["removed 0 packages and 1 environment"]);
    assert_eq!(stored(&space), "");
    assert_eq!(answer(&space, "--locked"), "hello 1.0\nhello 1.0");
    assert_eq!(space.ok("update kit"), "kit/greet: 1.0 0 -> 2.0 0\n");
    assert_eq!(answer(&space, "--locked"), "hello 2.0\nhello 2.0");
}

#[test]
fn a_package_that_is_added_moves_no_other() {
    let Some(mut mirror) = Mirror::start() else { return };
    let space = mirror.machine(&greeting());
    space.ok("fetch");
    mirror.greet("2.0");
    mirror.conda("noarch", "extra", "1", &[], &[("share/extra", "")]);
    space.write("build.fud", description("conda = [\"greet\", \"extra\"];", "${tools.greet}"));
    assert_eq!(answer(&space, ""), "hello 1.0");
    assert_eq!(space.read("fud3.lock").matches("[[environment]]").count(), 1);
}

#[test]
fn two_environments_may_hold_one_program() {
    let Some(mut mirror) = Mirror::start() else { return };
    mirror.greet("2.0");
    let old =
        "environment old { conda = [\"greet 1.*\"]; } tool old { exe = \"greet\"; environment = environments.old; }";
    let space = mirror.machine(&(description("conda = [\"greet\"];", "(${tools.greet}; ${tools.old})") + old));
    assert_eq!(answer(&space, ""), "hello 2.0\nhello 1.0");
}

#[test]
fn what_cannot_be_had_is_explained_and_leaves_nothing() {
    let Some(mirror) = Mirror::start() else { return };
    let space = mirror.machine("");
    let lacking = "conda = [\"greet\"]; platforms = [\"linux-64\", \"linux-aarch64\", \"osx-64\", \"osx-arm64\"];";
    for (environment, problem) in [
        ("conda = [\"greet 9\"];", "greet"),
        ("conda = [\"--help\"];", "a package's name"),
        ("conda = [\"other::greet\"];", "channels and URLs"),
        ("conda = [\"greet\"]; platforms = [\"vax\"];", "no platform `vax`"),
        (lacking, Mirror::lacking()),
        ("", "names no package"),
    ] {
        space.write("build.fud", description(environment, "${tools.greet}"));
        space.refuses("build", &["`kit`", "build.fud:1", problem]);
        assert_eq!((&*stored(&space), &*shell(&space, "ls -A")), ("", "build.fud"));
    }
    space.write("build.fud", greeting());
    let without = space.fud3("build").env("PATH", "").output().unwrap();
    assert_names(&String::from_utf8_lossy(&without.stderr), &["`micromamba`", "not on PATH"]);
    space.write("build.fud", description("conda = [\"words\"];", "${tools.greet}"));
    space.refuses("build", &["`kit` has no program `greet`"]);
}

#[test]
fn a_mirror_may_need_a_password_but_cannot_change_a_package() {
    let Some(mut mirror) = Mirror::start() else { return };
    let first = mirror.machine(&greeting());
    first.ok("fetch");
    let address = mirror.server.address.clone();
    let machine = |mirror: &Mirror, login: &str| {
        let space = mirror.machine(&greeting());
        space.write("fud3.lock", first.read("fud3.lock"));
        if !login.is_empty() {
            space.write("../home/.condarc", format!("channel_alias: http://{login}@{address}/private"));
        }
        space
    };
    let private = machine(&mirror, LOGIN);
    assert_eq!(answer(&private, "--locked"), "hello 1.0");
    shell(&private, "rm fud3.lock");
    private.ok("fetch");
    assert_eq!(private.read("fud3.lock"), first.read("fud3.lock"));

    mirror.conda("noarch", "words", "1.0", &[], &[("share/words.txt", "changed")]);
    for login in ["", LOGIN] {
        let space = machine(&mirror, login);
        let error = space.refuses("build", &["cannot install the environment `kit`", "words", "fud3 update kit"]);
        assert!(!error.contains("hunter2"), "{error}");
        assert_eq!(stored(&space), "");
    }
}

#[test]
fn an_install_that_is_interrupted_or_killed_is_never_used() {
    let Some(mirror) = Mirror::start() else { return };
    let space = mirror.machine(&greeting());
    for signal in ["INT", "KILL"] {
        mirror.server.stall(Some("words-1.0"));
        let mut child = space.fud3("build").process_group(0).spawn().unwrap();
        mirror.server.wait_for_stall(&mut child);
        shell(&space, &format!("kill -{signal} -- -{}", child.id()));
        assert!(!child.wait().unwrap().success());
        assert_eq!(stored(&space).is_empty(), signal == "INT");
    }
    mirror.server.stall(None);
    assert_eq!(answer(&space, ""), "hello 1.0");
    assert_eq!(stored(&space), INSTALLED);
}

#[test]
fn python_packages_are_locked_with_their_hashes() {
    let Some(mut mirror) = Mirror::start() else { return };
    if !have("uv") || !have("python3") {
        return;
    }
    mirror.python();
    mirror.wheel("base", "1.0", "", "n = 1");
    mirror.wheel("model", "1.0", "Requires-Dist: base\n", "import base; print(base.n)");
    // The mirror's Python only leads to this machine's, which may lie outside the system's folders.
    let needs = shell(&mirror.files, "python3 -c 'import os, sys; print(os.path.relpath(sys.base_prefix))'");
    let description = description("pypi = [\"model\"];", "${tools.python} -c 'import model'")
        .replace("tool python {", &format!("tool python {{ needs = [{needs}];"));
    let space = mirror.machine(&description);
    assert_eq!(answer(&space, ""), "1");
    let lock = space.read("fud3.lock");
    assert_eq!(lock.matches("{ name = \"base\", version = \"1.0\", sha256 = [\"").count(), 4, "{lock}");
    assert!(!lock.contains("127.0.0.1"));

    mirror.wheel("base", "2.0", "", "n = 2");
    let other = mirror.machine(&description);
    other.write("fud3.lock", &lock);
    assert_eq!(answer(&other, "--locked"), "1");
    assert_eq!(other.ok("update"), "kit/base: 1.0 -> 2.0\n");
    assert_eq!(answer(&other, ""), "2");

    mirror.wheel("base", "1.0", "", "n = 'changed'");
    space.ok("cache clear");
    space.refuses("build", &["cannot install", "base"]);
    assert_eq!(stored(&space), "");
}

#[test]
fn one_key_pins_the_tools_of_the_library_and_the_doctor_offers_it() {
    let Some(mut mirror) = Mirror::start() else { return };
    mirror.conda("noarch", "yosys", "0.1", &[], &[("bin/yosys", "#!/bin/sh\necho pinned yosys")]);
    let space = mirror.machine(&description("", "${tools.yosys} -V"));
    assert_names(&space.ok("doctor"), &["tools.pinned = [", "\"iverilog\", \"jq\"", "\"verilator\", \"yosys\"]"]);
    space.write("fud3.toml", "tools.pinned = [\"yosys 0.1\", \"verilator\"]");
    assert_names(&space.ok("doctor"), &["not locked yet", "\"make\", \"python\"]"]);
    assert!(!space.file("fud3.lock").exists());
    assert_eq!(answer(&space, ""), "pinned yosys");
    assert_names(&space.ok("doctor"), &["pinned in the environment yosys", "(pinned yosys)"]);
    assert_eq!(answer(&space, "-s yosys.exe=/bin/echo"), "-V");
}

#[test]
fn machines_share_results_and_a_worker_needs_nothing_installed() {
    let Some(mirror) = Mirror::start() else { return };
    let Some(farm) = farm::TOOLS.into_iter().all(have).then(Farm::start) else { return };
    let description = description("conda = [\"greet\"];", "echo $(${tools.greet}) ${tools.greet}");
    let space = mirror.machine(&description);
    space.ok("fetch");
    let run = space.run(&format!("build {} -s remote.execute=true", farm.flags));
    assert_eq!((run.code, &*run.stderr), (0, ""));
    let remote = space.read("out/answer.txt");
    assert!(remote.starts_with("hello 1.0 ") && remote.contains("/scratch/0_"), "{remote}");

    let other = mirror.machine(&description);
    other.write("fud3.lock", space.read("fud3.lock"));
    assert_eq!(answer(&other, &farm.flags), remote.trim());
}

#[test]
fn a_step_gets_the_variables_of_activation_and_none_of_the_users() {
    let Some(mut mirror) = Mirror::start() else { return };
    let script = "echo noise; export KIT_WORDS=$CONDA_PREFIX/share/words.txt KIT_FLAGS=-O2$KIT_FLAGS KIT_OWN=theirs";
    let files = [("etc/conda/activate.d/kit.sh", script), ("etc/conda/env_vars.d/kit.json", r#"{"KIT_MODE": "fast"}"#)];
    mirror.conda("noarch", "flags", "1", &[], &files);
    let command = "(${tools.greet}; cat $KIT_WORDS; echo $KIT_FLAGS $KIT_MODE $KIT_OWN)";
    let description = description("conda = [\"greet\", \"flags\"];", command);
    let space = mirror.machine(&description.replace("{ run =", "{ env = { KIT_OWN = \"ours\"; }; run ="));
    assert!(space.fud3("build").env("KIT_FLAGS", "-g").output().unwrap().status.success());
    assert_eq!(answer(&space, ""), "hello 1.0\nhello\n-O2 fast ours");
}

#[test]
fn a_program_that_names_its_environment_is_not_shared_with_another_machine() {
    let Some(mirror) = Mirror::start() else { return };
    let description = description("conda = [\"greet\"];", "touch ${out}; chmod +x ${out}; echo ${tools.greet}");
    let first = mirror.machine(&description);
    let theirs = answer(&first, "");
    let other = mirror.machine(&description);
    shell(&other, &format!("mkdir -p ../cache/fud3; cp -a {} ../cache/fud3", first.file("../cache/fud3/v1").display()));
    let ours = answer(&other, "");
    assert!(ours != theirs && ours.ends_with("/bin/greet"), "{ours}");
}
