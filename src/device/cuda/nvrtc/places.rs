//! Where NVRTC is looked for.

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use super::{Nvrtc, Outcome};

/// For the system's loader, which knows more folders than are listed here.
const BARE_NAMES: [&str; 2] = if cfg!(windows) {
    ["nvrtc64_130_0.dll", "nvrtc64_120_0.dll"]
} else {
    ["libnvrtc.so.13", "libnvrtc.so.12"]
};

/// A library that is opened when it is first asked for.
pub(crate) struct Candidate {
    pub(super) path: PathBuf,
    /// By `MESOSCOPE_NVRTC`.
    pub(super) is_named: bool,
    pub(super) opened: OnceLock<Outcome<Nvrtc>>,
}

impl Candidate {
    pub(super) fn open(&self) -> Outcome<&Nvrtc> {
        self.opened.get_or_init(|| Nvrtc::open(&self.path)).as_ref().map_err(String::clone)
    }

    /// Whether it is only a name for the loader to try.
    pub(super) fn is_a_guess(&self) -> bool {
        !self.is_named && self.path.is_relative()
    }
}

/// Every NVRTC of this machine, in the order of preference.
pub(crate) fn installed() -> &'static [Candidate] {
    static ALL: LazyLock<Vec<Candidate>> = LazyLock::new(|| {
        let named = env::var_os("MESOSCOPE_NVRTC").filter(|name| !name.is_empty()).map(|name| {
            let path = PathBuf::from(name);
            let within = libraries_in(&path);
            // If it is neither a library nor a folder of one, opening it will say so.
            if within.is_empty() { vec![path.canonicalize().unwrap_or(path)] } else { within }
        });
        let usual = usual_folders().into_iter().flat_map(|folder| libraries_in(&folder));
        let usual = usual.chain(BARE_NAMES.map(PathBuf::from)).map(|path| (path, false));
        let mut seen = HashSet::new();
        let all = named.into_iter().flatten().map(|path| (path, true)).chain(usual);
        all.filter(|(path, _)| seen.insert(path.clone()))
            .map(|(path, is_named)| Candidate { path, is_named, opened: OnceLock::new() })
            .collect()
    });
    &ALL
}

/// The library path, the folder of `scripts/run`, and where pip, conda, toolkits and distributions install.
fn usual_folders() -> Vec<PathBuf> {
    const WHEEL: &str = "nvidia/cu*/lib";
    let mut folders: Vec<_> = env::var_os("LD_LIBRARY_PATH").iter().flat_map(env::split_paths).collect();
    if let Some(fetched) = dirs::data_local_dir().map(|data| data.join("mesoscope/nvrtc")) {
        folders.extend([WHEEL, &format!("*/{WHEEL}")].iter().flat_map(|pattern| matches(&fetched, pattern)));
    }
    let variables = ["VIRTUAL_ENV", "CONDA_PREFIX", "CUDA_HOME", "CUDA_PATH"];
    let mut prefixes: Vec<_> = variables.into_iter().filter_map(env::var_os).map(PathBuf::from).collect();
    prefixes.extend(dirs::home_dir().map(|home| home.join(".local")));
    prefixes.push("/usr/local".into());
    prefixes.extend(matches(Path::new("/usr/local"), "cuda*"));
    prefixes.extend(["/opt/cuda", "/usr"].map(PathBuf::from));
    for prefix in prefixes {
        folders.extend(matches(&prefix, &format!("lib/python3*/*-packages/{WHEEL}")));
        folders.extend(
            ["lib64", "lib", &format!("lib/{}-linux-gnu", env::consts::ARCH)].map(|lib| prefix.join(lib)),
        );
    }
    folders
}

/// The newest first, and without links.
fn libraries_in(folder: &Path) -> Vec<PathBuf> {
    let pattern = if cfg!(windows) { "nvrtc64_*_0.dll" } else { "libnvrtc.so*" };
    matches(folder, pattern).iter().rev().filter_map(|path| path.canonicalize().ok()).collect()
}

fn matches(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy()));
    glob::glob(&pattern).into_iter().flatten().flatten().collect()
}
