//! Running the real program in a folder of its own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A scene that saves a trajectory, checkpoints and a data file.
pub const JOB: &str = "# my notes\n[particles]\ncells = [4, 4, 4]\n[run]\nsteps = 100\nsave = [
    { file = 'traj.dump', every = 10 },
    { file = 'run.ckpt', every = 50 },
    { file = 'at_{step}.ckpt', every = 20 },
    { file = 'final.data' },
]";

/// An empty folder that the program runs in.
pub struct Desk(pub TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub output: String,
    pub errors: String,
}

impl Desk {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// By name, hidden ones too. A folder counts as an empty file.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let file = |entry: std::fs::DirEntry| {
            (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap_or_default())
        };
        self.path("").read_dir().unwrap().flatten().map(file).collect()
    }

    /// The program with these arguments, which are separated by single spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let program = std::env::var_os("MESOSCOPE_BIN").unwrap_or(env!("CARGO_BIN_EXE_mesoscope").into());
        let mut command = Command::new(std::path::absolute(Path::new(&program)).unwrap());
        command.current_dir(self.0.path()).args(arguments.split(' '));
        command
    }

    pub fn call(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// `mesoscope run` on the CPU.
    pub fn run(&self, arguments: &str) -> Outcome {
        self.call(&format!("run --backend cpu {arguments}"))
    }

    #[track_caller]
    pub fn summary(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).json()
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        Self::from(command.output().unwrap())
    }

    pub fn from(done: std::process::Output) -> Self {
        let [output, errors] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: done.status.code(), output, errors }
    }

    /// The standard output of a success, which must be one object and nothing else.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.status, Some(0), "{}", self.errors);
        serde_json::from_str(&self.output).unwrap_or_else(|error| panic!("{error}: {}", self.output))
    }

    #[track_caller]
    pub fn assert_fails(&self, status: i32, words: &str) {
        let as_expected =
            self.status == Some(status) && self.errors.contains(words) && self.output.is_empty();
        assert!(as_expected, "expected status {status} and `{words}`, but got {self:#?}");
    }
}

#[track_caller]
pub fn number(summary: &Value, name: &str) -> f64 {
    summary[name].as_f64().unwrap_or_else(|| panic!("no number {name} in {summary}"))
}

/// The names and texts of the files of a case that LAMMPS has computed, without gzip.
pub fn reference_files(case: &str) -> Vec<(String, String)> {
    let file = |entry: std::io::Result<std::fs::DirEntry>| {
        let path = entry.unwrap().path();
        let (name, file) = (path.file_name().unwrap().to_str().unwrap(), std::fs::File::open(&path).unwrap());
        match name.strip_suffix(".gz") {
            Some(name) => (name.into(), std::io::read_to_string(flate2::read::GzDecoder::new(file)).unwrap()),
            None => (name.into(), std::io::read_to_string(file).unwrap()),
        }
    };
    Path::new("tests/reference/particles").join(case).read_dir().unwrap().map(file).collect()
}

/// The numbers on each line that is no comment.
pub fn rows(text: &str) -> Vec<Vec<f64>> {
    let row = |line: &str| line.split_whitespace().map(|word| word.parse().unwrap()).collect();
    text.lines().filter(|line| !line.starts_with('#')).map(row).collect()
}

/// What a run that only evaluates its start prints as notes.
#[track_caller]
pub fn notes(desk: &Desk, arguments: &str) -> String {
    let outcome = desk.run(&format!("{arguments} --steps 0 --json"));
    outcome.json();
    outcome.errors.lines().filter(|line| line.starts_with("note:")).collect::<Vec<_>>().join("\n")
}

#[track_caller]
pub fn assert_notes(desk: &Desk, arguments: &str, words: &str) {
    let notes = notes(desk, arguments);
    assert!(notes.contains(words), "expected `{words}` in `{notes}`");
}

#[track_caller]
pub fn energy(desk: &Desk, arguments: &str) -> f64 {
    number(&desk.summary(&format!("{arguments} --steps 0 --precision double")), "potential_energy")
}
