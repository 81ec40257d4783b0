//! Writing a checkpoint, from one process or from many.

use std::io::SeekFrom;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::{Header, MAGIC, PREAMBLE, PROGRAM, Section, Tally, VERSION, offsets};
use crate::base::error::{Result, write_failed};
use crate::formats::stream::Sink;

/// Where the bytes of a checkpoint go.
pub(crate) trait Target {
    fn sink(&mut self) -> &mut dyn Sink;

    /// Returns once they are safe.
    fn close(self: Box<Self>, name: &Path) -> Result<()>;
}

#[derive(Serialize, Deserialize)]
struct Plan {
    /// Where other processes find the target.
    address: PathBuf,
    sections: Vec<Section>,
    offsets: Vec<u64>,
}

/// A checkpoint being written. Dropping it leaves the previous file as it was.
pub(crate) struct Writer {
    name: PathBuf,
    target: Box<dyn Target>,
    plan: Plan,
    tallies: Vec<Tally>,
}

impl Writer {
    pub fn begin(
        name: &Path,
        (target, address): (Box<dyn Target>, PathBuf),
        [run, model]: [Value; 2],
        sections: Vec<Section>,
    ) -> Result<Self> {
        let header = Header { program: PROGRAM.into(), run, model, sections };
        let text = serde_json::to_vec(&header).map_err(|error| write_failed(name, error))?;
        let offsets = offsets(PREAMBLE + text.len() as u64, &header.sections).expect("the sections exist");
        let mut writer = Self::new(name, target, Plan { address, sections: header.sections, offsets });
        // With the end first, a target in memory takes its room at once, and no more than it needs.
        writer.put_sums()?;
        let preamble = [u64::from_le_bytes(MAGIC), VERSION, text.len() as u64, xxh3_64(&text)];
        writer.put(0, &[bytemuck::cast_slice(&preamble), &text[..]].concat())?;
        Ok(writer)
    }

    fn new(name: &Path, target: Box<dyn Target>, plan: Plan) -> Self {
        Self { name: name.to_owned(), target, tallies: vec![Tally::default(); plan.sections.len()], plan }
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
    pub fn finish(mut self) -> Result<()> {
        let mut sections = self.plan.sections.iter().zip(&self.tallies);
        if let Some((section, tally)) = sections.find(|(section, tally)| section.records != tally.records) {
            let cause = format!("`{}` got {} of {} records", section.name, tally.records, section.records);
            return Err(write_failed(&self.name, cause));
        }
        self.put_sums()?;
        self.target.close(&self.name)
    }

    fn put_sums(&mut self) -> Result<()> {
        let sums: Vec<u64> = self.tallies.iter().map(|tally| tally.sum).collect();
        self.put(self.plan.offsets[sums.len()], bytemuck::cast_slice(&sums))
    }

    fn put(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        let sink = self.target.sink();
        let written = sink.seek(SeekFrom::Start(offset)).and_then(|_| sink.write_all(bytes));
        written.map_err(|error| write_failed(&self.name, error))
    }
}

/// Writing from several processes, which must share the file system.
impl Writer {
    /// What the others need to [`Self::accept`].
    pub fn invitation(&self) -> Result<Vec<u8>> {
        serde_json::to_vec(&self.plan).map_err(|error| write_failed(&self.name, error))
    }

    /// `open` gets the target's address.
    pub fn accept(
        name: &Path,
        invitation: &[u8],
        open: impl FnOnce(&Path) -> Result<Box<dyn Target>>,
    ) -> Result<Self> {
        let plan: Plan = serde_json::from_slice(invitation).map_err(|error| write_failed(name, error))?;
        Ok(Self::new(name, open(&plan.address)?, plan))
    }

    /// Waits until this process's records are on the disk. The creator must [`Self::add`] the result.
    pub fn leave(self) -> Result<Vec<Tally>> {
        self.target.close(&self.name).map(|()| self.tallies)
    }

    pub fn add(&mut self, tallies: &[Tally]) {
        self.tallies.iter_mut().zip(tallies).for_each(|(own, other)| *own += *other);
    }
}
