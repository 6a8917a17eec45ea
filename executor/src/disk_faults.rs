//! Makes the n-th disk operation of a build fail, for every n.

#[path = "../tests/executor/project.rs"]
#[expect(dead_code, reason = "the other tests use the rest")]
mod project;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use project::{Project, add, goal, named, shell, source, with};

use crate::{Graph, Output, lock};

/// The folder under test, and how many operations in it may still succeed.
static FUSE: Mutex<Option<(PathBuf, usize)>> = Mutex::new(None);

pub(crate) fn inject(path: &Path) -> io::Result<()> {
    let mut fuse = lock(&FUSE);
    match fuse.as_mut().filter(|(root, _)| path.is_relative() || path.starts_with(root)) {
        Some((_, 0)) => {
            *fuse = None;
            return Err(io::Error::new(io::ErrorKind::StorageFull, "the disk is full"));
        }
        Some((_, left)) => *left -= 1,
        None => {}
    }
    Ok(())
}

#[test]
fn a_failed_operation_is_reported_or_harmless_and_the_next_build_is_right() {
    let mut graph = Graph::default();
    let large = add(&mut graph, &shell("printf '%600s' $(<$1) > $2; echo a warning"), vec![source("x")]);
    let split = named("split", 1, "cp $1 $2/large; wc -w < $1 > $2/small");
    let folder =
        add(&mut graph, &with(split, |rule| rule.outputs = vec![Output::folder("out", "out")]), vec![large.clone()]);
    let goals = [goal(large, Some("y")), goal(folder, Some("z"))];
    let old = format!("{:>600}", "one");
    let new = format!("{:>600}", "two");
    let mut reported = 0;
    for n in 0.. {
        let project = Project::new();
        project.write("y", &old);
        project.write("z/large", &old);
        project.write("x", "two");
        *lock(&FUSE) = Some((project.path("").parent().unwrap().into(), n));
        let outcome = project.build(&graph, &goals);
        if lock(&FUSE).take().is_some() {
            break;
        }
        for file in ["y", "z/large"].map(|name| project.read(name)) {
            assert!(file == new || (file == old && outcome.result.is_err()), "operation {n} left {file:?}");
        }
        if outcome.result.is_err() {
            outcome.fails_naming(&["the disk is full"]);
            reported += 1;
        }
        project.build(&graph, &goals).text();
        assert_eq!([project.read("y"), project.read("z/large")], [new.clone(), new.clone()], "after operation {n}");
        let count = |folder| std::fs::read_dir(project.path(folder)).unwrap().count();
        assert_eq!((count(""), count("z")), (3, 2), "operation {n} left a temporary file");
    }
    assert!(reported > 30, "only {reported} failures were reported");
}
