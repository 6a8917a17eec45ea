//! Finding tools, and knowing one from another.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::digest::Digest;
use crate::files::{Files, Stamp};
use crate::roots::Roots;
use crate::{Cancel, Error, Tool, disk, lock};

const PROBE_TIMEOUT: Duration = Duration::from_secs(60);

impl Tool {
    /// The [`program`](Self::program) that stands for the one which is running.
    pub const THIS_PROGRAM: &str = "@self";

    /// The executable that this tool stands for, given `PATH` and the project's folder.
    pub fn locate(&self, path: &OsStr, project: &Path) -> Option<PathBuf> {
        if self.program == Self::THIS_PROGRAM {
            std::env::current_exe().ok()
        } else {
            locate(&self.program, path, project)
        }
    }
}

pub(crate) fn locate(program: impl AsRef<Path>, path: &OsStr, project: &Path) -> Option<PathBuf> {
    let runnable = |file: &PathBuf| file.metadata().is_ok_and(|m| m.is_file() && m.permissions().mode() & 0o111 != 0);
    let program = program.as_ref();
    let found = if program.as_os_str().as_encoded_bytes().contains(&b'/') {
        Some(project.join(program)).filter(runnable)
    } else {
        let folders = std::env::split_paths(path).filter(|folder| !folder.as_os_str().is_empty());
        folders.map(|folder| project.join(folder).join(program)).find(runnable)
    };
    found.map(|file| file.components().collect())
}

/// A tool that was found.
pub(crate) struct Installed {
    /// Its executable, and then the interpreter, if that is a script.
    pub files: Vec<(PathBuf, Stamp)>,
    pub identity: Digest,
}

impl Installed {
    pub fn path(&self) -> &Path {
        &self.files[0].0
    }

    pub fn is_shim(&self) -> bool {
        self.files.iter().any(|(path, _)| path.parent().is_some_and(|folder| folder.ends_with("shims")))
    }

    pub fn is_unchanged(&self, files: &Files) -> bool {
        self.files.iter().all(|(path, stamp)| files.stamp(path).is_ok_and(|now| now == *stamp))
    }
}

/// A program, and the arguments and further variables of its version probe.
type Query = (String, Option<Vec<String>>, Vec<Variable>);

pub(crate) type Variable = (OsString, OsString);

/// The tools that a build has asked about.
pub(crate) struct Tools {
    pub path: OsString,
    cancel: Cancel,
    known: Mutex<HashMap<Query, Option<Arc<Installed>>>>,
}

impl Tools {
    pub fn new(path: OsString, cancel: Cancel) -> Self {
        Self { path, cancel, known: Mutex::default() }
    }

    pub fn find(&self, tool: &Tool, passed: &[Variable], files: &Files) -> Result<Option<Arc<Installed>>, Error> {
        let query = (tool.program.clone(), tool.version.clone(), passed.to_vec());
        if let Some(known) = lock(&self.known).get(&query) {
            return Ok(known.clone());
        }
        let found = tool.locate(&self.path, &files.project);
        let found = found.map(|path| self.identify(tool, path, passed, files)).transpose()?.map(Arc::new);
        lock(&self.known).insert(query, found.clone());
        Ok(found)
    }

    pub fn forget(&self) {
        lock(&self.known).clear();
    }

    fn identify(&self, tool: &Tool, path: PathBuf, passed: &[Variable], files: &Files) -> Result<Installed, Error> {
        if path.starts_with(&files.project) {
            files.watch(&path);
        }
        let version = tool.version.as_ref().map(|arguments| self.probe(&path, arguments, passed)).transpose()?;
        // One executable may act as many programs, by the name under which it is called.
        let name = path.file_name().map(OsStr::to_owned);
        let interpreter = interpreter(&path).and_then(|name| locate(name, &self.path, &files.project));
        let executables: Vec<_> = [path].into_iter().chain(interpreter).collect();
        let mut roots = Roots::default();
        executables.iter().for_each(|file| roots.add_executable(file));
        let version = version.map(|text| roots.mask(text));
        let mut stamps = Vec::new();
        let mut contents = Vec::new();
        for file in executables {
            let stamp = files.stamp(&file)?;
            contents.push(roots.digest(&file, &stamp, files)?);
            stamps.push((file, stamp));
        }
        Ok(Installed { files: stamps, identity: Digest::of_value(&(name, contents, version)) })
    }

    /// What a tool prints when asked for its version. Nothing tells when a wrapper's answer
    /// changes, so each build asks anew.
    fn probe(&self, program: &Path, arguments: &[String], passed: &[Variable]) -> Result<Vec<u8>, Error> {
        let (mut child, mut output) = disk::attempt("run", program, || {
            let (output, input) = std::io::pipe()?;
            let mut command = Command::new(program);
            command.args(arguments).env_clear().env("PATH", &self.path).env("LC_ALL", "C").envs(passed.to_vec());
            command.current_dir("/").stdin(Stdio::null()).stdout(input.try_clone()?).stderr(input);
            command.spawn().map(|child| (child, output))
        })?;
        let (sender, answer) = crossbeam_channel::bounded(1);
        std::thread::spawn(move || {
            let mut text = Vec::new();
            let _ = output.by_ref().take(1 << 20).read_to_end(&mut text);
            sender.send(text)
        });
        let start = Instant::now();
        let result = loop {
            match answer.recv_timeout(Duration::from_millis(20)) {
                Ok(text) => break Ok(text),
                Err(_) if self.cancel.is_cancelled() => break Err(Error::Cancelled),
                Err(_) if start.elapsed() < PROBE_TIMEOUT => {}
                Err(_) => {
                    let error = std::io::ErrorKind::TimedOut.into();
                    break Err(Error::Io { doing: "get the version of", path: program.into(), error });
                }
            }
        };
        let _ = child.kill().and_then(|()| child.wait());
        result
    }
}

/// The program that a script's `#!` line names, looking through `env`.
pub(crate) fn interpreter(script: &Path) -> Option<String> {
    let mut head = [0; 256];
    let size = std::fs::File::open(script).ok()?.read(&mut head).ok()?;
    interpreter_in(&head[..size])
}

pub(crate) fn interpreter_in(script: &[u8]) -> Option<String> {
    let line = String::from_utf8_lossy(script[..script.len().min(256)].strip_prefix(b"#!")?);
    let mut words = line.lines().next()?.split_whitespace();
    let program = match words.next()? {
        env if env.ends_with("/env") => words.find(|word| !word.starts_with('-') && !word.contains('='))?,
        program => program,
    };
    Some(program.into())
}
