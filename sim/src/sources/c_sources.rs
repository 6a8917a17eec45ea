//! What a command line says about C. None of it is read here: a build compiles and links it.

use std::path::{Path, PathBuf};

/// The C and C++ of a design.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CSources {
    /// Those to compile.
    pub files: Vec<PathBuf>,
    /// Objects and archives to link with them.
    pub objects: Vec<PathBuf>,
    /// The values of `-CFLAGS`, each of which may be several words.
    pub compiler_flags: Vec<String>,
    /// The same of `-LDFLAGS`.
    pub linker_flags: Vec<String>,
    /// Shared libraries and VPI modules, perhaps without their extensions.
    pub libraries: Vec<PathBuf>,
    /// Where else to look for those.
    pub library_folders: Vec<PathBuf>,
    /// What Verilator's flags say.
    pub harness: Harness,
}

/// How to make a program of a design and a C++ harness.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Harness {
    /// `--cc`: there is to be such a program.
    pub is_wanted: bool,
    /// `--build`: it is made now, and not by a makefile later.
    pub builds: bool,
    /// `--Mdir`.
    pub folder: Option<PathBuf>,
    /// `--prefix`: the name of the design's class.
    pub class: Option<String>,
    /// `-o`, from the folder.
    pub program: Option<PathBuf>,
    /// `--trace` or its like.
    pub traces: bool,
    /// `--trace-fst`.
    pub traces_fst: bool,
}

impl CSources {
    /// Whether there is no code.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.objects.is_empty() && self.libraries.is_empty()
    }

    /// The list that a file belongs in, if it is C or made from it.
    pub(super) fn list_for(&mut self, path: &Path) -> Option<&mut Vec<PathBuf>> {
        match path.extension()?.to_str()? {
            "c" | "cc" | "cpp" | "cxx" | "c++" => Some(&mut self.files),
            "o" | "a" => Some(&mut self.objects),
            "so" | "vpi" => Some(&mut self.libraries),
            _ => None,
        }
    }
}
