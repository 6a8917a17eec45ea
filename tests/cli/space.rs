//! An empty project folder with a home, a config and a cache of its own, to run fud3 in.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const FUD3: &str = env!("CARGO_BIN_EXE_fud3");
pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

pub struct Space {
    root: tempfile::TempDir,
    /// The `PATH` that fud3 sees.
    pub path: OsString,
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Space {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        for folder in ["project", "home", "config", "cache"] {
            std::fs::create_dir(root.path().join(folder)).unwrap();
        }
        Self { root, path: std::env::var_os("PATH").unwrap_or_default() }
    }

    /// A space whose `build.fud` is `description`.
    pub fn with(description: &str) -> Self {
        let space = Self::new();
        space.write("build.fud", description);
        space
    }

    /// A path in the project. The other folders are `../home`, `../config` and `../cache`.
    pub fn file(&self, name: &str) -> PathBuf {
        self.root.path().join("project").join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.file(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.file(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// A program, set up to run in the project with all three streams piped.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.file("")).env_clear().env("PATH", &self.path).env("NO_COLOR", "1");
        for (variable, folder) in [("HOME", "home"), ("XDG_CONFIG_HOME", "config"), ("XDG_CACHE_HOME", "cache")] {
            command.env(variable, self.root.path().join(folder));
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// fud3 with these arguments, which are split as a shell would.
    pub fn fud3(&self, arguments: &str) -> Command {
        let mut command = self.command(FUD3);
        command.args(shlex::split(arguments).expect("balanced quotes"));
        command
    }

    /// Runs fud3 with `stdin` as its standard input. A panic or a signal fails the test.
    #[track_caller]
    pub fn pipe(&self, stdin: &str, arguments: &str) -> Run {
        let mut child = self.fud3(arguments).spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // fud3 may end without reading it.
            scope.spawn(move || pipe.write_all(stdin.as_bytes()).ok());
            child.wait_with_output().unwrap()
        });
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(
            output.status.code().is_some() && !stderr.contains("panicked at"),
            "fud3 {arguments} crashed:\n{stderr}"
        );
        Run { code: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> Run {
        self.pipe("", arguments)
    }

    /// The standard output of a run that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert_eq!(run.code, 0, "fud3 {arguments} failed:\n{}", run.stderr);
        run.stdout
    }

    /// The standard error of a run that must fail, with each of `naming` in its message.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, naming: &[&str]) -> String {
        let run = self.run(arguments);
        assert_eq!(run.code, 1, "fud3 {arguments} gave:\n{}{}", run.stdout, run.stderr);
        assert_names(&run.stderr, naming);
        run.stderr
    }
}

#[track_caller]
pub fn assert_names(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is not in:\n{text}");
    }
}

/// Whether a tool is on `PATH`. A test skips without it and says so, except in CI.
pub fn have(tool: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&path).any(|folder| Path::is_file(&folder.join(tool)));
    if !found {
        skip(&format!("`{tool}` is not on PATH"));
    }
    found
}

/// Says why a test does not run. In CI it fails instead.
pub fn skip(reason: &str) {
    assert!(std::env::var_os("CI").is_none(), "no test may skip in CI, but {reason}");
    // Unlike `eprintln!`, this is shown for a test that passes.
    std::io::stderr().write_all(format!("skipped: {reason}\n").as_bytes()).unwrap();
}
