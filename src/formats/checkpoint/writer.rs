//! Writing a checkpoint, from one process or from many.

use std::cell::RefCell;
use std::fs::File;
use std::os::unix::fs::FileExt as _;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::{Header, MAGIC, Number, PREAMBLE, PROGRAM, Section, Tally, VERSION, offsets};
use crate::base::error::Result;
use crate::formats::attachment::{Attachment, PIECE};
use crate::formats::output::{Replacement, write_failed};

/// The engine's part of a checkpoint, waiting for the model's.
pub(crate) struct Draft<'a> {
    pub path: &'a Path,
    pub run: Value,
    /// Above 1, only every so many sites of a lattice are kept along each axis.
    pub stride: u32,
    /// Files that become sections of bytes, under these names.
    pub files: Vec<(String, &'a Attachment)>,
    /// Takes the bytes in place of the file at `path`.
    pub memory: Option<Rc<RefCell<Vec<u8>>>>,
}

impl Draft<'_> {
    /// Starts the file under a scratch name. The old one stays until [`Writer::finish`].
    pub fn create(&self, model: Value, mut sections: Vec<Section>) -> Result<Writer> {
        let path = self.path;
        sections.extend(self.files.iter().map(|(name, file)| Section::new(name, Number::U8, 1, file.len())));
        let header = Header { program: PROGRAM.into(), run: self.run.clone(), model, sections };
        let text = serde_json::to_vec(&header).map_err(|error| write_failed(path, error))?;
        let replacement = self.memory.is_none().then(|| Replacement::of(path)).transpose()?;
        let plan = Plan {
            scratch: replacement.as_ref().map(|file| file.scratch().to_owned()).unwrap_or_default(),
            offsets: offsets(PREAMBLE + text.len() as u64, &header.sections).expect("the sections exist"),
            sections: header.sections,
        };
        let target = match &self.memory {
            Some(bytes) => {
                bytes.replace(vec![0; plan.offsets[plan.sections.len()] as usize + 8 * plan.sections.len()]);
                Target::Memory(bytes.clone())
            }
            None => Target::file(path, &plan, replacement)?,
        };
        let mut writer = Writer::new(path, plan, target);
        let preamble = [u64::from_le_bytes(MAGIC), VERSION, text.len() as u64, xxh3_64(&text)];
        writer.put(0, &[bytemuck::cast_slice(&preamble), &text[..]].concat())?;
        for (name, file) in &self.files {
            for first in (0..file.len()).step_by(PIECE) {
                writer.write(name, first as u64, &file.piece(first)?)?;
            }
        }
        Ok(writer)
    }
}

#[derive(Serialize, Deserialize)]
struct Plan {
    scratch: PathBuf,
    sections: Vec<Section>,
    offsets: Vec<u64>,
}

enum Target {
    /// Only the process that created the file has its replacement.
    File(File, Option<Replacement>),
    Memory(Rc<RefCell<Vec<u8>>>),
}

impl Target {
    fn file(path: &Path, plan: &Plan, replacement: Option<Replacement>) -> Result<Self> {
        let file = File::options().write(true).open(&plan.scratch);
        Ok(Self::File(file.map_err(|error| write_failed(path, error))?, replacement))
    }
}

/// A checkpoint being written. Dropping it leaves the previous file as it was.
pub(crate) struct Writer {
    path: PathBuf,
    target: Target,
    plan: Plan,
    tallies: Vec<Tally>,
}

impl Writer {
    fn new(path: &Path, plan: Plan, target: Target) -> Self {
        let tallies = vec![Tally::default(); plan.sections.len()];
        Self { path: path.to_owned(), target, plan, tallies }
    }

    /// Writes records of a section from the `first` on: whole runs, or up to its end.
    pub fn write(&mut self, name: &str, first: u64, bytes: &[u8]) -> Result<()> {
        let index = self.plan.sections.iter().position(|section| section.name == name);
        let index = index.expect("the section was announced");
        let section = &self.plan.sections[index];
        self.tallies[index] += section.tally(first, bytes);
        self.put(self.plan.offsets[index] + first * section.record_bytes(), bytes)
    }

    /// Takes the place of the old file, once every record has been written.
    pub fn finish(self) -> Result<()> {
        let mut sections = self.plan.sections.iter().zip(&self.tallies);
        if let Some((section, tally)) = sections.find(|(section, tally)| section.records != tally.records) {
            let cause = format!("`{}` got {} of {} records", section.name, tally.records, section.records);
            return Err(write_failed(&self.path, cause));
        }
        let sums: Vec<u64> = self.tallies.iter().map(|tally| tally.sum).collect();
        self.put(self.plan.offsets[sums.len()], bytemuck::cast_slice(&sums))?;
        match self.target {
            Target::File(_, replacement) => {
                replacement.expect("a process that joined leaves instead").commit()
            }
            Target::Memory(_) => Ok(()),
        }
    }

    fn put(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        match &self.target {
            Target::File(file, _) => {
                file.write_all_at(bytes, offset).map_err(|error| write_failed(&self.path, error))
            }
            Target::Memory(all) => {
                all.borrow_mut()[offset as usize..][..bytes.len()].copy_from_slice(bytes);
                Ok(())
            }
        }
    }
}

/// Writing from several processes, which must share the file system.
impl Writer {
    /// What the others need to [`Self::join`].
    pub fn invitation(&self) -> Result<Vec<u8>> {
        serde_json::to_vec(&self.plan).map_err(|error| write_failed(&self.path, error))
    }

    pub fn join(path: &Path, invitation: &[u8]) -> Result<Self> {
        let plan = serde_json::from_slice(invitation).map_err(|error| write_failed(path, error))?;
        Target::file(path, &plan, None).map(|target| Self::new(path, plan, target))
    }

    /// Waits until this process's records are on the disk. The creator must [`Self::add`] the result.
    pub fn leave(self) -> Result<Vec<Tally>> {
        if let Target::File(file, _) = &self.target {
            file.sync_all().map_err(|error| write_failed(&self.path, error))?;
        }
        Ok(self.tallies)
    }

    pub fn add(&mut self, tallies: &[Tally]) {
        self.tallies.iter_mut().zip(tallies).for_each(|(own, other)| *own += *other);
    }
}
