//! Keeps a cached run hermetic: what a bench reads becomes a dependency, and what it writes stays in the action.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};

use fud3_executor::{Context, File, NativeResult, Value};
use rustc_hash::FxHashMap;

pub(super) type Locate = Box<dyn Fn(&Path, bool) -> PathBuf + Send>;

struct Request {
    path: PathBuf,
    writes: bool,
    reply: Sender<PathBuf>,
}

/// Gives `run` a hook for the files that the design opens. The path `output` is left as it is.
///
/// A simulation cannot borrow the context, so the hook asks a thread that can.
pub(super) fn serve(
    argument: &Value,
    context: &Context<'_>,
    output: Option<PathBuf>,
    run: impl FnOnce(Locate) -> NativeResult,
) -> NativeResult {
    let given = given_files(argument)?;
    let (ask, requests) = mpsc::channel();
    let locate = move |path: &Path, writes| {
        let (reply, answer) = mpsc::channel();
        // Without an answer, the empty path fails to open and the server's error is reported.
        let _ = ask.send(Request { path: path.to_owned(), writes, reply });
        answer.recv().unwrap_or_default()
    };
    std::thread::scope(|scope| {
        let server = scope.spawn(|| answer(context, &given, output, requests));
        let ran = run(Box::new(locate));
        server.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(ran)
    })
}

/// The files of `sim.files`, each under its name.
pub(super) fn given_files(argument: &Value) -> NativeResult<Vec<(&str, &File)>> {
    let mut given = Vec::new();
    for entry in argument.get("files").map_or(Ok(&[][..]), Value::list)? {
        let name = entry.field("name")?.string()?;
        let file = entry.field("file")?.file()?;
        if given.iter().any(|&(known, other)| known == name && other != file) {
            return Err(format!("`sim.files` has two files called {name}; `named` gives one another name").into());
        }
        given.push((name, file));
    }
    Ok(given)
}

/// What a path stands for: a given file, a file in a given folder, or else the project's.
fn source(given: &[(&str, &File)], path: &Path) -> File {
    let found = given.iter().find_map(|(name, file)| Some(file.join(path.strip_prefix(name).ok()?)));
    found.unwrap_or_else(|| File::project().join(path))
}

fn answer(
    context: &Context<'_>,
    given: &[(&str, &File)],
    output: Option<PathBuf>,
    requests: Receiver<Request>,
) -> NativeResult {
    let mut stand_ins: FxHashMap<_, _> = output.into_iter().map(|path| (path.clone(), path)).collect();
    for Request { path, writes, reply } in requests {
        let path = path.strip_prefix(".").unwrap_or(&path);
        if !stand_ins.contains_key(path) {
            let name = path.file_name().unwrap_or_default().display();
            let stand_in = context.folder()?.join(format!("{}-{name}", stand_ins.len()));
            if !writes && let Some(bytes) = context.find(&source(given, path))? {
                std::fs::write(&stand_in, bytes)?;
            }
            stand_ins.insert(path.to_owned(), stand_in);
        }
        let _ = reply.send(stand_ins[path].clone());
    }
    Ok(())
}
