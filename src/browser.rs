//! `--open`, and keeping pages off the terminal.

use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use fud3_evaluator::Goal;
use fud3_executor::Artifact;

use crate::args::BuildArgs;
use crate::project::Project;
use crate::{files, report, request};

/// What a browser shows.
const EXTENSIONS: [&str; 3] = ["html", "htm", "svg"];
/// A sweep must not open a tab for each of its points.
const MOST_TABS: usize = 8;
/// A program that hands the page on ends sooner. One that goes on is the browser itself.
const HANDOVER: Duration = Duration::from_secs(2);

/// The pages of a build that have yet to be shown.
pub(crate) struct Pages {
    opens: bool,
    /// The pages that a request names by state, each with its modification time before the build.
    asked: Vec<(PathBuf, Option<SystemTime>)>,
    /// The asked pages that have no `-o`. Each stands in a temporary folder.
    temporary: Vec<PathBuf>,
    /// The report's path, and its modification time before the build.
    report: Option<(PathBuf, Option<SystemTime>)>,
    is_report_open: bool,
    is_shown: bool,
}

impl Pages {
    /// Gives a file to each page that would go to standard output, if it is to be opened or that is a terminal.
    pub fn place(project: &Project, goal: &mut Goal, args: &BuildArgs) -> Result<Self> {
        let report = args.run.report.clone().map(|path| (path.clone(), modified(&path)));
        let mut pages = Self {
            opens: args.open,
            asked: Vec::new(),
            temporary: Vec::new(),
            report,
            is_report_open: false,
            is_shown: false,
        };
        let Goal::Request(request) = goal else { return Ok(pages) };
        if !args.open && !io::stdout().is_terminal() {
            return Ok(pages);
        }
        let stem = match request.inputs.first().map(|input| &input.artifact) {
            Some(Artifact::Source(path)) => path.file_stem().unwrap_or_default().to_string_lossy(),
            _ => "page".into(),
        };
        for wanted in &mut request.outputs {
            let extension = wanted.state.as_ref().and_then(|state| request::extension_of(project, state));
            let Some(extension) = extension.filter(|it| it == "html" || args.open && EXTENSIONS.contains(&&**it))
            else {
                continue;
            };
            if wanted.path.is_none() {
                let folder =
                    tempfile::Builder::new().prefix("fud3-").tempdir().context("cannot make a temporary folder")?;
                wanted.path = Some(folder.keep().join(format!("{stem}.{extension}")));
                pages.temporary.extend(wanted.path.clone());
            }
            let path = wanted.path.iter().map(|path| project.folder.join(path));
            pages.asked.extend(path.map(|path| (path.clone(), modified(&path))));
        }
        Ok(pages)
    }

    /// Shows what a build has made, but nothing twice, and passes on how the build went.
    pub fn show(&mut self, project: &Project, goal: &Goal, built: Result<()>) -> Result<()> {
        let mut pages = Vec::new();
        // The waveform of a run that failed is a page all the same.
        let is_made = built.is_ok() || self.asked.iter().any(|(path, before)| modified(path) != *before);
        if is_made && !std::mem::replace(&mut self.is_shown, true) {
            self.temporary.iter().for_each(|path| report::line(format_args!("wrote {}", path.display())));
            if self.opens && !matches!(goal, Goal::Tests(_)) {
                pages = self.made(project, goal)?;
            }
        }
        if self.opens
            && !self.is_report_open
            && let Some((path, before)) = &self.report
        {
            let is_interrupted = built.as_ref().is_err_and(crate::build::is_interrupted);
            self.is_report_open = !is_interrupted && !files::is_stream(path) && modified(path) != *before;
            pages.extend(self.is_report_open.then(|| path.clone()));
        }
        report::both(built, pages.iter().try_for_each(|page| open(page)))
    }

    fn made(&self, project: &Project, goal: &Goal) -> Result<Vec<PathBuf>> {
        let is_page = |path: &PathBuf| {
            self.asked.iter().any(|(asked, _)| asked == path)
                || path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it == *known))
        };
        let build = project.workspace.lower(goal)?;
        let destinations = build.outputs.iter().filter_map(|output| output.destination.clone());
        let mut pages: Vec<_> = destinations.map(|path| project.folder.join(path)).filter(is_page).collect();
        pages.retain(|path| !files::is_stream(path));
        if pages.is_empty() && self.report.is_none() {
            report::warning("there is nothing to open: no result is a page, and there is no `--report`");
        } else if pages.len() > MOST_TABS {
            report::warning(format_args!("only {MOST_TABS} of the {} pages are opened", pages.len()));
            pages.truncate(MOST_TABS);
        }
        Ok(pages)
    }
}

impl Drop for Pages {
    /// Only the folder of a page that was never made is empty, and so can be removed.
    fn drop(&mut self) {
        self.temporary.iter().filter_map(|page| page.parent()).for_each(|folder| drop(std::fs::remove_dir(folder)));
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// Tries each command in `BROWSER`, which colons separate, or else the desktop's own opener.
fn open(page: &Path) -> Result<()> {
    let page = std::path::absolute(page)?;
    let chosen = std::env::var("BROWSER").ok().filter(|list| !list.trim().is_empty());
    let list = chosen.as_deref().unwrap_or(if cfg!(target_os = "macos") { "open" } else { "xdg-open" });
    let mut problems = Vec::new();
    for browser in list.split(':').filter(|browser| !browser.trim().is_empty()) {
        match start(browser, &page) {
            Ok(()) => return Ok(()),
            Err(problem) => problems.push(format!("`{browser}`: {problem}")),
        }
    }
    bail!("cannot open {} ({}); `BROWSER` names the program to use", page.display(), problems.join("; "))
}

/// The page stands in for `%s`, or else comes last.
fn start(browser: &str, page: &Path) -> Result<()> {
    let words = if Path::new(browser).is_file() { Some(vec![browser.to_owned()]) } else { shlex::split(browser) };
    let (program, arguments) = words.as_deref().and_then(<[_]>::split_first).context("it is not a command")?;
    let mut command = Command::new(program);
    command.args(arguments.iter().map(|word| word.replace("%s", &page.to_string_lossy())));
    if !arguments.iter().any(|word| word.contains("%s")) {
        command.arg(page);
    }
    // In a process group of its own, the browser outlives a Ctrl-C that ends `--watch`.
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn()?;
    let started = Instant::now();
    while started.elapsed() < HANDOVER {
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "{status}");
            break;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}
