//! Restart files: checkpoints that hold what LAMMPS keeps in its own.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::base::error::{Error, Result, write_failed};
use crate::base::platform::files;
use crate::formats::checkpoint::{MAGIC, Number, Reader, Section};
use crate::lammps::{Forces, Look, Origin, Script, Value, Words, World};
use crate::particles::routine::Registers;
use crate::scene::RESTART;
use crate::storage::checkpoint::Draft;
use crate::storage::input::open_input;

const OF_LAMMPS: &[u8] = b"LammpS RestartT";

/// What `restart` asks for: files that are numbered by the step, and two that take turns.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Restarts([Option<Series>; 2]);

#[derive(Clone, Serialize, Deserialize)]
struct Series {
    origin: Origin,
    every: Value,
    next: u64,
    /// The next one comes first.
    names: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Restart {
    pub world: World,
    pub forces: Forces,
    pub registers: Registers,
    pub step: u64,
    pub dt: f64,
}

pub(super) fn encode(value: &impl Serialize, path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).map(|()| bytes).map_err(|error| write_failed(path, error))
}

pub(super) fn decode<T: DeserializeOwned>(reader: &Reader, section: &str) -> Result<T> {
    ciborium::from_reader(&reader.read_all::<u8>(section, Number::U8, 1)?[..]).map_err(|error| {
        Error::in_file(reader.path(), format!("this program cannot read the script that it holds: {error}"))
    })
}

impl Restarts {
    pub fn next(&self) -> u64 {
        self.0.iter().flatten().map(|series| series.next).fold(u64::MAX, u64::min)
    }
}

impl Script {
    pub(super) fn restart(&mut self, words: &mut Words) -> Result<()> {
        let every = match words.peek().is_some_and(|word| word.starts_with("v_")) {
            true => words.value("the interval")?,
            false => Value::Number(words.whole::<u32>("the interval")?.into()),
        };
        if every == Value::Number(0.0) {
            self.runs.restarts = Restarts::default();
            words.skip();
            return Ok(());
        }
        let mut names = vec![one_file(words)?];
        match words.peek().filter(|word| !["nfile", "fileper"].contains(word)) {
            Some(_) => names.push(one_file(words)?),
            None if !names[0].contains('*') => names[0] += ".*",
            None => {}
        }
        let place = names.len() - 1;
        self.runs.restarts.0[place] = Some(Series { origin: words.origin(), every, next: u64::MAX, names });
        Ok(())
    }

    /// Writes those that are due, and finds when the next ones are. None is due at the first step.
    pub(super) fn serve_restarts(&mut self, look: &Look, is_first: bool) -> Result<()> {
        let step = self.clock.step;
        for place in 0..2 {
            let due = self.runs.restarts.0[place].clone().filter(|series| is_first || series.next <= step);
            let Some(mut series) = due else { continue };
            series.next = match series.every {
                Value::Number(every) => (step + 1).next_multiple_of(every as u64),
                _ => self.number(&series.every, look).map_err(|error| series.origin.locate(error))? as u64,
            };
            if series.next <= step {
                return Err(series.origin.error(format!("the variable gives no step after {step}")));
            } else if !is_first {
                let mut world = self.world.clone();
                world.system.clone_from(&look.atoms()?.system);
                self.save_restart(&series.names[0], world).map_err(|error| series.origin.locate(error))?;
                series.names.rotate_left(1);
            }
            self.runs.restarts.0[place] = Some(series);
        }
        Ok(())
    }

    pub(super) fn write_restart(&mut self, words: &mut Words) -> Result<()> {
        self.world.require_box(words)?;
        let name = one_file(words)?;
        words.take("noinit");
        self.save_restart(&name, self.world.clone()).map_err(|error| words.error(error))
    }

    pub(super) fn restart_with(&self, world: World) -> Restart {
        let (forces, registers) = (self.forces.clone(), self.registers.clone());
        Restart { world: world.restarted(), forces, registers, step: self.clock.step, dt: self.clock.dt }
    }

    fn save_restart(&mut self, name: &str, world: World) -> Result<()> {
        let name = name.replacen('*', &self.clock.step.to_string(), 1);
        let (path, memory) = (Path::new(&name), Rc::default());
        let bytes = encode(&self.restart_with(world), path)?;
        let draft =
            Draft { path, run: json!({}), stride: 1, files: Vec::new(), memory: Some(Rc::clone(&memory)) };
        let mut writer = draft.create(json!({}), vec![Section::new(RESTART, Number::U8, 1, bytes.len())])?;
        writer.write(RESTART, 0, &bytes)?;
        writer.finish()?;
        self.outbox.save(&name, memory.take())
    }

    /// `of_run` reads the checkpoint of a whole run.
    pub(super) async fn read_restart(
        &mut self,
        words: &mut Words<'_>,
        of_run: impl AsyncFnOnce(&Path) -> Result<Restart>,
    ) -> Result<()> {
        words.require(!self.world.has_box, "there is a box already; `clear` removes it")?;
        let name = self.latest(&one_file(words)?);
        let _ = words.take("remap") || words.take("noremap");
        let read = async {
            let path = self.find_file(&name)?;
            let start = open_input(&path).and_then(|file| file.bytes(0, file.length.min(16)))?;
            if start.starts_with(OF_LAMMPS) {
                let way = "`lmp -restart2data` turns it into a data file for `read_data`";
                return Err(Error::in_file(
                    &path,
                    format!("is a binary restart file of LAMMPS, which only LAMMPS reads; {way}"),
                ));
            } else if !start.starts_with(&MAGIC) {
                return Err(Error::in_file(&path, "is no restart file"));
            }
            let reader = Reader::open(&path)?;
            if reader.section(RESTART).is_some() { decode(&reader, RESTART) } else { of_run(&path).await }
        };
        let Restart { world, forces, registers, step, dt } =
            read.await.map_err(|error| words.error(error))?;
        self.world.restart_from(world);
        self.forces.restore(forces);
        self.registers = registers;
        self.clock.set_dt(dt);
        self.reset_step(step).map_err(|error| words.error(error))?;
        self.say(&format!("Reading restart file ...\n  {} atoms\n", self.world.system.particles.len()));
        Ok(())
    }

    /// Of the files that a name with `*` stands for, the one with the highest step.
    fn latest(&self, pattern: &str) -> String {
        let Some((before, after)) = pattern.split_once('*') else { return pattern.into() };
        let sample = PathBuf::from(format!("{before}0"));
        let folders = [PathBuf::new(), self.control.folder().to_owned()];
        let listed = folders.into_iter().flat_map(|root| files::list(files::folder_of(&root.join(&sample))));
        let listed =
            listed.filter_map(|path| Some(sample.with_file_name(path.file_name()?).to_str()?.to_owned()));
        let step = |name: String| name.strip_prefix(before)?.strip_suffix(after)?.parse::<u64>().ok();
        // The script's own files come first, since those of an earlier run may have gone further.
        let own = self.outbox.saved().filter_map(step).max();
        own.or_else(|| listed.filter_map(step).max())
            .map_or(pattern.into(), |step| format!("{before}{step}{after}"))
    }
}

fn one_file(words: &mut Words) -> Result<String> {
    let name = words.word("the file")?;
    words.require(!name.contains('%'), "a file for each process, with `%`, is not supported")?;
    Ok(name.into())
}
