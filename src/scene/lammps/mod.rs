//! LAMMPS input scripts, translated to a scene.
//!
//! Commands change a picture of LAMMPS's state. The first run makes the scene's keys of it, and each
//! later one an event. What has no translation is an error, unless it cannot change the physics.

mod fixes;
mod forces;
mod runs;
mod shake;
mod source;
mod space;
mod system;
mod variables;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Settings;
use crate::base::error::{Error, Result, suggest};
use crate::base::platform::files;
use crate::formats::text::{TextFile, format_extension, shortened};
use source::Words;
use variables::Variables;

type Handler = fn(&mut Script, &mut Words) -> Result<()>;

const TRANSLATED: [(&str, Handler); 30] = [
    ("units", |script, words| script.units(words)),
    ("dimension", |script, words| script.dimension(words)),
    ("boundary", |_, words| (0..3).try_for_each(|_| words.choice("the boundary", &["p", "pp"]).map(drop))),
    ("atom_style", |script, words| script.atom_style(words)),
    ("lattice", |script, words| script.space.lattice(words, script.system.dimension)),
    ("region", |script, words| script.space.region(words, script.system.corners)),
    ("create_box", |script, words| script.create_box(words)),
    ("mass", |script, words| script.mass(words)),
    ("velocity", |script, words| script.velocity(words)),
    ("pair_style", |script, words| script.pair_style(words)),
    ("suffix", |script, words| script.forces.suffix(words)),
    ("pair_coeff", |script, words| script.pair_coeff(words, 2)),
    ("pair_modify", |script, words| script.pair_modify(words)),
    ("bond_style", |script, words| script.forces.bonds.style(words)),
    ("bond_coeff", |script, words| script.forces.bonds.coeff(words, &script.system.types[1])),
    ("angle_style", |script, words| script.forces.angles.style(words)),
    ("angle_coeff", |script, words| script.forces.angles.coeff(words, &script.system.types[2])),
    ("dihedral_style", |script, words| script.forces.dihedrals.style(words)),
    ("dihedral_coeff", |script, words| script.forces.dihedrals.coeff(words, &script.system.types[3])),
    ("improper_style", |_, words| words.choice("the style", &["none"]).map(drop)),
    ("special_bonds", |script, words| script.forces.special_bonds(words)),
    ("neighbor", |script, words| script.forces.neighbor(words)),
    ("neigh_modify", |script, words| script.neigh_modify(words)),
    ("fix", |script, words| script.fix(words)),
    ("unfix", |script, words| script.unfix(words)),
    ("timestep", |script, words| words.positive("the time step").map(|dt| script.runs.dt = dt)),
    ("run_style", |_, words| words.choice("the style", &["verlet"]).map(drop)),
    ("run", |script, words| script.run(words)),
    ("min_style", |script, words| script.runs.min_style(words)),
    ("minimize", |script, words| script.minimize(words)),
];

/// These are translated too, but go through every atom.
const LONG: [&str; 2] = ["create_atoms", "read_data"];

/// These produce output, or numbers that only output can use.
#[rustfmt::skip]
const OUTPUTS: [&str; 20] = [
    "compute", "compute_modify", "uncompute", "dump", "dump_modify", "undump", "thermo", "thermo_modify",
    "thermo_style", "echo", "info", "log", "print", "timer",
    "restart", "write_coeff", "write_data", "write_dump", "write_restart", "pair_write",
];

/// These say how LAMMPS is to do the work, and not what it is.
const TUNING: [&str; 7] =
    ["atom_modify", "balance", "comm_modify", "comm_style", "newton", "package", "processors"];

const CONTROL: [&str; 7] = ["if", "jump", "label", "next", "include", "clear", "shell"];

/// What a translated scene remembers of its script.
#[derive(Debug, Default)]
pub(super) struct Origin {
    pub notices: Vec<String>,
    lines: Lines,
}

/// The line that each dotted key comes from, and with it the keys below.
#[derive(Clone, Debug, Default)]
struct Lines(HashMap<String, usize>);

impl Lines {
    fn of(&self, mut key: &str) -> Option<usize> {
        while !self.0.contains_key(key) {
            key = key.rsplit_once('.')?.0;
        }
        self.0.get(key).copied()
    }

    fn note(&mut self, key: impl Into<String>, line: usize) {
        self.0.insert(key.into(), line);
    }
}

impl Origin {
    pub fn line_of(&self, key: &str) -> Option<usize> {
        self.lines.of(key)
    }
}

#[derive(Default)]
struct Script {
    path: PathBuf,
    variables: Variables,
    space: space::Space,
    system: system::System,
    forces: forces::Forces,
    fixes: fixes::Fixes,
    runs: runs::Runs,
    lines: Lines,
    skipped: Vec<String>,
    /// The files that a skipped `pair_write` would have written.
    unwritten: Vec<String>,
    notices: Vec<String>,
}

/// Whether a file that is of no other format begins or is named like a script.
pub(super) fn recognises(path: &Path, start: &TextFile) -> bool {
    let is_command = |word: &str| {
        let translated = TRANSLATED.iter().map(|(name, _)| name);
        translated.chain(&LONG).chain(&OUTPUTS).chain(&TUNING).chain(&CONTROL).any(|name| *name == word)
            || word == "variable"
    };
    let is_named = ["in", "lammps", "lmp"].contains(&format_extension(path).as_str())
        || path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("in."));
    let commands = start.lines().take(100).filter(|line| line.words().next().is_some_and(is_command)).count();
    commands >= if is_named { 1 } else { 2 }
}

/// `given` are variables from the command line.
pub(super) async fn translate(
    path: &Path,
    file: &TextFile,
    given: &[(String, String)],
) -> Result<(Settings, Origin)> {
    let mut script = Script { path: path.into(), variables: Variables::given(given), ..Script::default() };
    for (number, command) in
        source::commands(file).take_while(|(_, command)| command.split_whitespace().next() != Some("quit"))
    {
        script.execute(path, number, &command).await?;
    }
    let (mut settings, lines) = script.finish(path, file.text().lines().count().max(1))?;
    settings.title = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let first = file.raw_lines().find(|line| !line.text.is_empty());
    let comment = first.and_then(|line| line.text.strip_prefix('#')).unwrap_or_default();
    settings.about = comment.trim_matches(['#', ' ']).into();
    if !script.skipped.is_empty() {
        let skipped = script.skipped.join(", ");
        let notice = format!("the script's output is skipped ({skipped}); --log and --save write results");
        script.notices.insert(0, notice);
    }
    Ok((settings, Origin { notices: script.notices, lines }))
}

impl Script {
    async fn execute(&mut self, path: &Path, number: usize, command: &str) -> Result<()> {
        // An output may name what only a run can tell, and so may a variable that serves one.
        let (text, failure) = match self.variables.substituted(command, &|name| self.fact(name)) {
            Ok(text) => (text, None),
            Err(cause) => (command.to_owned(), Some(cause)),
        };
        let words = &mut Words::new(path, number, &text);
        match (words.command, failure) {
            (name, _) if OUTPUTS.contains(&name) => self.output(name, words)?,
            (name, _) if TUNING.contains(&name) => words.skip(),
            ("fix", _) if fixes::is_output(words) => self.fix(words)?,
            ("variable", failure) => self.variables.define(words, failure)?,
            (name, _) if CONTROL.contains(&name) => {
                return Err(words.error("only a straight line of commands in one file can be translated"));
            }
            (_, Some(cause)) => return Err(words.line.error(cause)),
            ("reset_timestep", _) => self.runs.clock = Some(words.whole("the step")?),
            (name, _) => {
                self.runs.has_news |= name != "unfix";
                match TRANSLATED.iter().find(|(other, _)| *other == name) {
                    Some((_, translate)) => translate(self, words)?,
                    None if name == "create_atoms" => self.create_atoms(words).await?,
                    None if name == "read_data" => self.read_data(words).await?,
                    None => return Err(unknown(words)),
                }
            }
        }
        words.end()
    }

    /// Skips a command of [`OUTPUTS`], minding the few ways in which one can reach a run.
    fn output(&mut self, name: &str, words: &mut Words) -> Result<()> {
        match (name, words.remaining()) {
            ("compute_modify" | "uncompute", [compute, ..]) => {
                self.fixes.require_unsteered(words, compute)?
            }
            ("pair_write", [_, _, _, _, _, _, file, ..]) => self.unwritten.push((*file).to_owned()),
            ("timer", all) if all.contains(&"timeout") => self.notice("`timer timeout` ends no run here"),
            _ => {}
        }
        self.skip(name, words);
        Ok(())
    }

    fn skip(&mut self, name: &str, words: &mut Words) {
        if !self.skipped.iter().any(|other| other == name) {
            self.skipped.push(name.to_owned());
        }
        words.skip();
    }

    fn notice(&mut self, notice: &str) {
        if !self.notices.iter().any(|other| other == notice) {
            self.notices.push(notice.to_owned());
        }
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// A file of the script, as a path from its folder. LAMMPS looks in the working directory only.
    fn find(&mut self, name: &str) -> PathBuf {
        let [here, beside] = [name.into(), self.folder().join(name)]
            .map(|path: PathBuf| files::canonicalize(path).ok().filter(|path| files::is_file(path)));
        if here.is_none() || here == beside {
            return name.into();
        }
        if beside.is_some() {
            self.notice(&format!(
                "{name} is that of the working directory, as in LAMMPS, and not the one beside the script"
            ));
        }
        files::absolute(name).ok().filter(|path| path.to_str().is_some()).unwrap_or(name.into())
    }

    /// The keywords of formulas whose values need no run.
    fn fact(&self, name: &str) -> Option<f64> {
        let corners = self.system.corners.filter(|_| !self.runs.has_resized);
        let axis = name.chars().find_map(|letter| "xyz".find(letter));
        let (size, dimension) = (corners.map(|[low, high]| high - low), self.system.dimension);
        match name {
            "dt" => Some(self.runs.dt),
            "step" => self.runs.clock.map(|step| step as f64),
            "atoms" | "count(all)" => Some(self.system.count as f64),
            "vol" => Some(size?.to_array().iter().take(dimension).product()),
            "lx" | "ly" | "lz" => Some(size?[axis?]),
            "xlo" | "ylo" | "zlo" => Some(corners?[0][axis?]),
            "xhi" | "yhi" | "zhi" => Some(corners?[1][axis?]),
            "xlat" | "ylat" | "zlat" => Some(self.space.spacings[axis?]),
            _ => None,
        }
    }
}

fn unknown(words: &Words) -> Error {
    let name = words.command.to_lowercase();
    let is_near = |other: &&str| strsim::damerau_levenshtein(&name, other) <= 1;
    let near =
        TRANSLATED.iter().map(|(name, _)| *name).chain(LONG).chain(OUTPUTS).chain(["variable"]).find(is_near);
    let hint = near.map_or("docs/scripts.md lists those that are".into(), |near| suggest(&name, [near]));
    words.line.error(format!("the command `{}` is not supported; {hint}", shortened(words.command)))
}
