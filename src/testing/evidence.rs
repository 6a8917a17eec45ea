//! `out/failed`: the log of each case that failed, and its waveform from a second run.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use fud3_executor::{ActionId, Artifact, Goal, Graph};
use fud3_stdlib::testing::{self, RERUN_LOG, RERUN_WAVEFORM};

use super::{Case, Verdict};
use crate::build::{self, Cause, Runner};
use crate::project::Project;
use crate::{files, guard, report};

const FOLDER: &str = "failed";
/// In that folder, the names of the cases that have left files there.
const CASE_LIST: &str = ".cases";
const LOG: &str = "log";
const WAVEFORM: &str = "fst";

/// A bench that ran out of time is recorded for only this long, since it would fill the disk with the same cycles.
const AFTER_A_TIMEOUT: Duration = Duration::from_secs(2);

fn path(case: &Case, extension: &str) -> PathBuf {
    Path::new(guard::OUT).join(FOLDER).join(format!("{}.{extension}", case.name))
}

/// Removes the files that earlier runs left for these cases. With `are_all`, the files of deleted cases go too.
/// Any other file stays, since it may be a copy that the user keeps.
pub(super) fn clear(project: &Project, cases: &[Case], are_all: bool) -> Result<()> {
    let folder = project.folder.join(guard::OUT).join(FOLDER);
    let Ok(entries) = std::fs::read_dir(&folder) else { return Ok(()) };
    let listed = files::read_if_there(&folder.join(CASE_LIST))?.unwrap_or_default();
    let mut names: HashSet<_> = cases.iter().map(|case| case.name.as_str()).collect();
    if are_all {
        names.extend(listed.lines());
    }
    for entry in entries.flatten() {
        let file = entry.file_name();
        if let Some((name, LOG | WAVEFORM)) = file.to_string_lossy().rsplit_once('.')
            && names.contains(name)
        {
            let path = entry.path();
            std::fs::remove_file(&path).with_context(|| format!("cannot remove {}", project.shown(&path).display()))?;
        }
    }
    if listed.lines().all(|name| names.contains(name)) {
        let _ = std::fs::remove_file(folder.join(CASE_LIST));
    }
    // This fails, as it should, if the folder still holds something.
    let _ = std::fs::remove_dir(folder);
    Ok(())
}

/// Adds to the [`CASE_LIST`], and drops from it the cases whose logs are gone.
fn note(project: &Project, failed: &[&mut Case]) -> Result<()> {
    let folder = project.folder.join(guard::OUT).join(FOLDER);
    let listed = files::read_if_there(&folder.join(CASE_LIST))?.unwrap_or_default();
    let earlier = listed.lines().filter(|name| folder.join(format!("{name}.{LOG}")).exists());
    let names: BTreeSet<_> = earlier.chain(failed.iter().map(|case| case.name.as_str())).collect();
    files::write(&folder.join(CASE_LIST), names.iter().map(|name| format!("{name}\n")).collect::<String>())
}

pub(super) fn gather(runner: &mut Runner<'_>, project: &Project, graph: &Graph, cases: &mut [Case]) -> Result<()> {
    let mut failed: Vec<_> = cases.iter_mut().filter(|case| case.has_failed()).collect();
    if failed.is_empty() {
        return Ok(());
    }
    // The logs come first, so that they are there if the second runs are interrupted.
    failed.iter_mut().for_each(|case| write_log(project, case, b""));
    if let Err(error) = note(project, &failed) {
        report::warning(format_args!("{error:#}"));
    }

    let mut again = graph.clone();
    let mut reruns = HashMap::new();
    let mut goals = Vec::new();
    // Each case that runs again, with the places of its waveform and its log among the goals.
    let mut wanted = Vec::new();
    for case in failed {
        let Verdict::Failed(cause) = &case.verdict else { continue };
        let rerun = reruns.entry(cause.action()).or_insert_with(|| add_rerun(&mut again, cause));
        let Some((action, prints)) = *rerun else { continue };
        let waveform = goals.len();
        let destination = Some(path(case, WAVEFORM));
        goals.push(Goal { artifact: Artifact::Output(action, RERUN_WAVEFORM), destination });
        if prints {
            goals.push(build::unplaced(&Artifact::Output(action, RERUN_LOG)));
        }
        wanted.push((case, waveform, prints.then_some(waveform + 1)));
    }
    if goals.is_empty() {
        return Ok(());
    }

    let files = runner.execute_aside(&again, &goals)?;
    for (case, waveform, printed) in wanted {
        if files[waveform].is_some() {
            case.waveform = Some(project.shown(&path(case, WAVEFORM)));
        }
        if let Some(printed) = printed.and_then(|index| files[index].as_ref()) {
            write_log(project, case, &runner.executor.read(printed)?);
        }
    }
    Ok(())
}

/// Adds the simulation that failed, or whose result did, with every signal recorded. Also says whether it has a log.
fn add_rerun(graph: &mut Graph, cause: &Cause) -> Option<(ActionId, bool)> {
    let Cause::Failed(failure) = cause else { return None };
    let steps = build::ancestry(graph, [&Artifact::Output(failure.action, 0)]);
    let (first, mut rerun) = steps.into_iter().find_map(|id| Some((id, testing::rerun(&graph[id])?)))?;
    if first == failure.action && failure.is_timeout() {
        rerun.timeout = rerun.timeout.map(|timeout| timeout.min(AFTER_A_TIMEOUT));
    }
    let prints = rerun.outputs.len() > RERUN_LOG;
    let action = fud3_executor::Action { rule: rerun.into(), inputs: graph[first].inputs.clone() };
    Some((graph.add(action), prints))
}

/// The log is all that the bench `printed`, and then the failure. A log that cannot be written must not hide that.
fn write_log(project: &Project, case: &mut Case, printed: &[u8]) {
    let path = project.shown(&path(case, LOG));
    let failure = case.failure().unwrap_or_default();
    // A failure quotes the end of what the bench printed.
    let end = String::from_utf8_lossy(&printed[printed.len().saturating_sub(failure.len())..]);
    let quoted: HashSet<_> = end.lines().collect();
    let failure = failure.lines().filter(|line| !quoted.contains(line)).collect::<Vec<_>>().join("\n");
    let gap: &[u8] = if printed.is_empty() { b"" } else { b"\n" };
    match files::write(&path, [printed, gap, failure.trim_end().as_bytes(), b"\n"].concat()) {
        Ok(()) => case.log = Some(path),
        Err(error) => report::warning(format_args!("{error:#}")),
    }
}
