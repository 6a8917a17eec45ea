//! Mirrors of conda-forge and PyPI that hold a few tiny packages.

use serde_json::{Value, json};

use super::server::Server;
use super::{sha256, shell};
use crate::space::{Space, have};

/// What a package has in the place of the folder that it is installed in.
const PREFIX: &str = "/opt/anaconda1anaconda2anaconda3";
const SUBDIRS: [&str; 5] = ["linux-64", "linux-aarch64", "osx-64", "osx-arm64", "noarch"];

pub struct Mirror {
    pub server: Server,
    /// Its project's folder is what is served.
    pub files: Space,
    records: Vec<Value>,
}

impl Mirror {
    /// It has `greet` 1.0, which prints what its dependency `words` holds, under its own version.
    pub fn start() -> Option<Self> {
        let files = ["micromamba", "tar", "bzip2"].into_iter().all(have).then(Space::new)?;
        let mut mirror = Self { server: Server::start(files.file("")), files, records: Vec::new() };
        mirror.conda("noarch", "words", "1.0", &[], &[("share/words.txt", "hello")]);
        mirror.greet("1.0");
        shell(&mirror.files, "mkdir private; ln -s ../conda-forge private/conda-forge");
        Some(mirror)
    }

    /// Publishes `greet` for every platform but one, which is not this machine's.
    pub fn greet(&mut self, version: &str) {
        let script = format!("#!/bin/sh\nread words < {PREFIX}/share/words.txt\necho $words {version}\n");
        for subdir in SUBDIRS[..4].iter().filter(|subdir| **subdir != Self::lacking()) {
            self.conda(subdir, "greet", version, &["words"], &[("bin/greet", &script)]);
        }
    }

    pub fn lacking() -> &'static str {
        if cfg!(target_os = "macos") { "linux-aarch64" } else { "osx-64" }
    }

    pub fn conda(&mut self, subdir: &str, name: &str, version: &str, depends: &[&str], files: &[(&str, &str)]) {
        let mut record = json!({ "name": name, "version": version, "build": "0", "build_number": 0, "subdir": subdir, "depends": depends });
        let mut paths = Vec::new();
        for (file, text) in files {
            self.files.write(&format!("../package/{file}"), format!("{text}\n"));
            let hash = sha256(&self.files, &format!("../package/{file}"));
            paths
                .push(json!({ "_path": file, "path_type": "hardlink", "sha256": hash, "size_in_bytes": text.len() + 1,
                               "prefix_placeholder": PREFIX, "file_mode": "text" }));
        }
        self.files.write("../package/info/index.json", record.to_string());
        self.files.write("../package/info/paths.json", json!({ "paths_version": 1, "paths": paths }).to_string());
        let archive = format!("conda-forge/{subdir}/{name}-{version}-0.tar.bz2");
        let pack = format!("cd ../package; chmod -R +x .; tar -cjf ../project/{archive} *; rm -r ../package");
        shell(&self.files, &format!("mkdir -p conda-forge/{subdir}; {pack}"));
        record["sha256"] = sha256(&self.files, &archive).into();
        record["size"] = self.files.file(&archive).metadata().unwrap().len().into();
        record["fn"] = archive.rsplit('/').next().into();
        self.records.push(record);
        for subdir in SUBDIRS {
            let records = self.records.iter().filter(|record| record["subdir"] == subdir);
            let packages: serde_json::Map<_, _> =
                records.map(|it| (it["fn"].as_str().unwrap().into(), it.clone())).collect();
            let index = json!({ "info": { "subdir": subdir }, "packages": packages, "packages.conda": {} });
            self.files.write(&format!("conda-forge/{subdir}/repodata.json"), index.to_string());
        }
    }

    /// Publishes a `python` that is only a virtual environment of this machine's.
    pub fn python(&mut self) {
        let ask = "python3 -c 'import sys; print(sys._base_executable, *sys.version_info[:3])'";
        let answer = shell(&self.files, ask);
        let (program, version) = answer.split_once(' ').unwrap();
        let launcher = format!("#!/bin/bash\nexec -a {PREFIX}/bin/python {program} \"$@\"");
        let config = format!("home = {}", program.rsplit_once('/').unwrap().0);
        self.conda("noarch", "pip", "1", &[], &[("share/pip", "")]);
        for subdir in &SUBDIRS[..4] {
            self.conda(
                subdir,
                "python",
                &version.replace(' ', "."),
                &[],
                &[("bin/python", &launcher), ("pyvenv.cfg", &config)],
            );
        }
    }

    /// Publishes a wheel whose module is `code`.
    pub fn wheel(&self, name: &str, version: &str, requires: &str, code: &str) {
        let info = format!("../wheel/{name}-{version}.dist-info");
        self.files.write(&format!("../wheel/{name}.py"), code);
        self.files.write(
            &format!("{info}/METADATA"),
            format!("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}"),
        );
        self.files.write(&format!("{info}/WHEEL"), "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
        let record = format!("{name}.py,,\n")
            + &["METADATA", "WHEEL", "RECORD"].map(|file| format!("{}/{file},,\n", &info[9..])).concat();
        self.files.write(&format!("{info}/RECORD"), record);
        let wheel = format!("{name}-{version}-py3-none-any.whl");
        let pack = format!("cd ../wheel; python3 -m zipfile -c ../project/simple/{name}/{wheel} *; rm -r ../wheel");
        shell(&self.files, &format!("mkdir -p simple/{name}; {pack}"));
        let hash = sha256(&self.files, &format!("simple/{name}/{wheel}"));
        shell(
            &self.files,
            &format!("echo '<a href=\"{wheel}#sha256={hash}\">{wheel}</a>' >> simple/{name}/index.html"),
        );
    }

    /// A machine whose micromamba and uv know only this mirror.
    pub fn machine(&self, description: &str) -> Space {
        let space = Space::with(description);
        let address = &self.server.address;
        space.write("../home/.condarc", format!("channel_alias: http://{address}\nlocal_repodata_ttl: 0\n"));
        space.write("../config/uv/uv.toml", format!("index-url = \"http://{address}/simple\"\n"));
        space
    }
}
