//! Finding all that keeps a script from running, before it has written anything.
//!
//! A copy of the script is rehearsed: its commands are executed, but its runs are only checked. What a run would
//! have changed is then a guess. An `if` on a guess is followed both ways, and so is any `if` on a loop's variables
//! once the loop has gone on for too long. An error that may merely follow from a guess or from an earlier error
//! is left out, unless it is about something that is not supported.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::path::Path;
use std::sync::Arc;

use super::dispatch::require_known;
use crate::base::error::{Error, Result};
use crate::base::turns;
use crate::lammps::{Origin, Script, Words};

/// How many commands may be repeated before loops are cut short. Each also counts for its atoms, by hundreds.
const PATIENCE: usize = 10_000;
/// Before the search ends.
const MOST_REPEATS: usize = 100_000;
/// A script that is known to be refused gets no more work done on so many atoms.
const MANY_ATOMS: usize = 5000;
/// Each has a copy of the atoms.
const MOST_WAYS: usize = 16;
const MOST_BLOCKERS: usize = 50;

const RUNS: [&str; 3] = ["run", "minimize", "rerun"];
/// Their first word names what they define.
const NAMING: [&str; 7] = ["variable", "fix", "compute", "dump", "group", "region", "molecule"];
/// No later command fails for the lack of one of these, unless it is a run.
#[rustfmt::skip]
const HARMLESS: [&str; 20] = [
    "print", "echo", "info", "log", "thermo", "thermo_style", "thermo_modify", "dump_modify", "undump", "fix_modify",
    "compute_modify", "timestep", "neighbor", "neigh_modify", "min_style", "min_modify", "restart", "run", "minimize",
    "rerun",
];
/// Whether these succeed can depend on where the atoms are, and on how fast.
#[rustfmt::skip]
const MOVED: [&str; 11] = [
    "velocity", "set", "create_atoms", "delete_atoms", "displace_atoms", "create_bonds", "delete_bonds", "change_box",
    "replicate", "read_dump", "reset_atom_ids",
];

/// A command's place in its file, and those of the commands that have included it.
type Place = Vec<(Arc<str>, usize, usize)>;

/// One way through the script.
#[derive(Clone, Default)]
struct Way {
    script: Script,
    /// Whether any command may fail for a reason that the real run would not have.
    is_unsure: bool,
    has_failed: bool,
    /// The names of what failed commands would have defined.
    lost: BTreeSet<String>,
    /// The files that runs would have written, up to their wildcards.
    unwritten: BTreeSet<String>,
    /// The variables that the next run will evaluate, by the command and the ID that use them.
    used: BTreeMap<[String; 2], (Origin, Vec<String>)>,
    /// The latest command that has defined each variable, and those variables that have changed in a loop.
    definitions: BTreeMap<String, String>,
    counters: BTreeSet<String>,
    /// Once loops are being cut short, how often each command has come since.
    hurry: Option<BTreeMap<Place, usize>>,
}

#[derive(Default)]
struct Search {
    blockers: Vec<(Origin, String)>,
    waiting: Vec<Way>,
    /// How often each line has been executed, and each `if` has met a guess.
    visits: BTreeMap<(String, usize, String), usize>,
    forks: BTreeMap<Place, usize>,
    repeats: usize,
    work: usize,
}

impl Script {
    /// Fails with one line for each blocker.
    pub async fn blockers(&self) -> Result<()> {
        let mut script = self.clone();
        script.control.is_rehearsal = true;
        script.control.set_echo(false, false);
        let mut search = Search { waiting: vec![Way { script, ..Way::default() }], ..Search::default() };
        while let Some(mut way) = search.waiting.pop() {
            while search.repeats < MOST_REPEATS
                && search.blockers.len() < MOST_BLOCKERS
                && search.step(&mut way).await
            {
                turns::tick().await;
            }
        }
        let files: Vec<_> = search.blockers.iter().map(|(origin, _)| origin.file.clone()).collect();
        search
            .blockers
            .sort_by_key(|(origin, _)| (files.iter().position(|file| *file == origin.file), origin.line));
        let lines: Vec<String> = search.blockers.into_iter().map(|(_, message)| message).collect();
        if lines.is_empty() { Ok(()) } else { Err(Error::input(lines.join("\n"))) }
    }
}

impl Search {
    /// Rehearses one command. False at the end of the way.
    async fn step(&mut self, way: &mut Way) -> bool {
        if way.has_failed && way.script.world.system.particles.len() > MANY_ATOMS {
            way.script.control.passed_over = &MOVED;
            way.is_unsure = true;
        }
        let outcome = way.script.next_command().await;
        let Some(origin) = way.script.control.line().filter(|_| outcome != Ok(false)) else { return false };
        let (text, has_guessed) = (take(&mut way.script.control.latest), way.script.variables.take_guess());
        if text.is_empty() {
            return true;
        }
        let words = Words::new(Path::new(&origin.file), origin.line, &text);
        let visits =
            self.visits.entry((origin.file.clone(), origin.line, origin.command.clone())).or_default();
        *visits += 1;
        let is_repeated = *visits > 1;
        if is_repeated {
            let is_light = ["variable", "if", "print", "jump", "next"].contains(&words.command);
            self.repeats += 1;
            self.work += 1 + if is_light { 0 } else { way.script.world.system.particles.len() / 100 };
        }
        way.is_unsure |= way.reads_unwritten(&words);
        match outcome {
            Ok(_) => way.note(&words, has_guessed),
            Err(error) => {
                self.judge(way, &words, &error, has_guessed);
                way.note_failure(&words);
                if error.to_string().contains("include each other") {
                    return false;
                }
            }
        }
        way.note_counters(&words, is_repeated);
        if RUNS.contains(&words.command) {
            way.script.variables.is_guessing = true;
            self.check_variables(way);
        }
        self.fork(way, origin.line);
        way.goes_on(&words, self.work > PATIENCE)
    }

    fn judge(&mut self, way: &Way, words: &Words, error: &Error, has_guessed: bool) {
        let (command, message) = (words.command, error.to_string());
        let may_follow = way.is_unsure
            || has_guessed
            || way.misses(&message)
            || way.has_failed && RUNS.contains(&command)
            || way.script.variables.is_guessing && MOVED.contains(&command);
        // Coefficients mean nothing without their style.
        let is_unsupported = message.contains(" not supported") && !command.ends_with("_coeff");
        match require_known(words) {
            Err(unknown) if !is_unsupported => self.report(words.origin(), unknown.to_string()),
            _ if is_unsupported || !may_follow => self.report(words.origin(), message),
            _ => {}
        }
    }

    /// One for a line, and one for a variable that is missing.
    fn report(&mut self, origin: Origin, message: String) {
        let missing = message.find("--var ").map(|at| &message[at..]);
        let is_same = |(other, known): &(Origin, String)| {
            *other == origin || missing.is_some_and(|missing| known.ends_with(missing))
        };
        if !self.blockers.iter().any(is_same) {
            self.blockers.push((origin, message));
        }
    }

    fn check_variables(&mut self, way: &mut Way) {
        for (origin, names) in take(&mut way.used).into_values() {
            let Some(error) = names.iter().find_map(|name| way.script.check_variable(name).err()) else {
                continue;
            };
            let message = origin.locate(error).to_string();
            let may_follow = way.is_unsure || way.misses(&message) || !way.script.world.has_box;
            if !may_follow || message.contains(" not supported") {
                self.report(origin, message);
            }
        }
        way.script.variables.take_guess();
    }

    /// Takes the last choice of an `if` on a guess, and the first time keeps the others for later.
    fn fork(&mut self, way: &mut Way, line: usize) {
        let mut choices = take(&mut way.script.control.choices);
        let Some(last) = choices.pop() else { return };
        let forks = self.forks.entry(way.place()).or_default();
        *forks += 1;
        way.is_unsure = true;
        if *forks > 2 {
            way.hurry.get_or_insert_default();
        }
        for commands in choices.into_iter().filter(|_| *forks == 1) {
            if self.waiting.len() < MOST_WAYS {
                let mut other = way.clone();
                other.script.control.queue(line, commands);
                self.waiting.push(other);
            }
        }
        way.script.control.queue(line, last);
    }
}

impl Way {
    fn place(&self) -> Place {
        self.script.control.sources.iter().map(|source| source.place()).collect()
    }

    fn misses(&self, message: &str) -> bool {
        self.lost
            .iter()
            .any(|name| message.contains(&format!("`{name}`")) || message.contains(&format!("`{name}_")))
    }

    fn reads_unwritten(&self, words: &Words) -> bool {
        let is_unwritten = |word: &&str| self.unwritten.iter().any(|start| word.starts_with(start));
        self.script.variables.is_guessing
            && written(words).is_empty()
            && words.command != "print"
            && words.remaining().iter().any(is_unwritten)
    }

    /// After a command that has succeeded.
    fn note(&mut self, words: &Words, has_guessed: bool) {
        let (command, name) = (words.command, words.peek().unwrap_or_default());
        let starts = written(words).into_iter().filter_map(|file| file.split(['*', '%']).next());
        self.unwritten.extend(starts.map(String::from));
        match command {
            "variable" if has_guessed => _ = self.script.variables.guessed.insert(name.into()),
            "variable" => _ = self.script.variables.guessed.remove(name),
            "fix" | "dump" | "thermo_style" => {
                let id = if command == "thermo_style" { "" } else { name };
                self.used.insert([command.into(), id.into()], (words.origin(), used(words)));
            }
            "unfix" | "undump" => _ = self.used.remove(&[command[2..].into(), name.into()]),
            "clear" => self.used.clear(),
            _ => {}
        }
        self.is_unsure |= has_guessed && !["variable", "print"].contains(&command);
    }

    fn note_counters(&mut self, words: &Words, is_repeated: bool) {
        match (words.command, words.remaining()) {
            ("next", names) => self.counters.extend(names.iter().map(|name| (*name).into())),
            ("variable", [name, ..]) => {
                let old = self.definitions.insert((*name).into(), words.line.text.into());
                if is_repeated && old.is_some_and(|old| old != words.line.text) {
                    self.counters.insert((*name).into());
                }
            }
            _ => {}
        }
    }

    fn note_failure(&mut self, words: &Words) {
        self.has_failed = true;
        match words.peek() {
            Some(name) if NAMING.contains(&words.command) => {
                self.lost.insert(name.into());
                if words.command == "variable" {
                    self.script.variables.make_up(name);
                }
            }
            _ => self.is_unsure |= !HARMLESS.contains(&words.command),
        }
    }

    /// Cuts loops short once it is time: they get one more round, in which their variables are guesses.
    fn goes_on(&mut self, words: &Words, is_late: bool) -> bool {
        if !is_late && self.hurry.is_none() {
            return true;
        }
        let place = self.place();
        let visits = self.hurry.get_or_insert_default().entry(place).or_default();
        *visits += 1;
        let variables = &mut self.script.variables;
        variables.guessed.extend(self.counters.iter().cloned());
        if words.command == "next" && *visits > 1 {
            words.remaining().iter().for_each(|name| variables.remove(name));
            self.script.control.skips_jump = true;
            self.is_unsure = true;
        }
        *visits <= 8
    }
}

/// The files that a command has runs write.
fn written<'a>(words: &Words<'a>) -> Vec<&'a str> {
    let all = words.remaining();
    match words.command {
        "dump" => all.get(4).copied().into_iter().collect(),
        "restart" => all.iter().skip(1).copied().collect(),
        "fix" => {
            all.windows(2).filter(|pair| ["file", "append"].contains(&pair[0])).map(|pair| pair[1]).collect()
        }
        _ => Vec::new(),
    }
}

/// The variables that a command names as `v_name`, or as `${name}` within quotes.
fn used(words: &Words) -> Vec<String> {
    let is_name = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let plain =
        words.remaining().iter().skip(1).filter_map(|word| word.strip_prefix("v_")?.split('[').next());
    let quoted = words.line.text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    plain.filter(is_name).chain(quoted).map(String::from).collect()
}
