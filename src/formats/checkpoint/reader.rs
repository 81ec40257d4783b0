//! Reading a checkpoint, whole sections or parts of them.

use std::fmt::Display;
use std::path::Path;

use bytemuck::Pod;
use serde::de::DeserializeOwned;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::{Header, MAGIC, Number, PIECE, PREAMBLE, Section, Tally, VERSION, offsets};
use crate::base::error::{Error, Result};
use crate::formats::stream::Input;
use crate::formats::text::{is_gzipped, shortened};

/// An open checkpoint. It stays readable when a newer one takes its name.
pub(crate) struct Reader {
    input: Input,
    header: Header,
    offsets: Vec<u64>,
    sums: Vec<u64>,
}

impl Reader {
    /// Checks the header, and that the file is as long as its sections. Their records are checked
    /// as they are read.
    pub fn new(input: Input) -> Result<Self> {
        let (path, length) = (&input.name, input.length);
        let cut_short = |needed: u64| {
            Error::in_file(path, format!("the checkpoint is cut short: it has {length} of {needed} bytes"))
        };
        let bytes_at = |offset: u64, count: u64| {
            if offset.saturating_add(count) > length {
                return Err(cut_short(offset.saturating_add(count)));
            }
            input.bytes(offset, count)
        };
        let words_at = |offset, count: usize| {
            bytes_at(offset, 8 * count as u64).map(|bytes| bytemuck::pod_collect_to_vec::<u8, u64>(&bytes))
        };
        if !MAGIC.starts_with(&bytes_at(0, length.min(8))?) {
            let hint = if is_gzipped(path) { "; unpack it with gunzip first" } else { "" };
            return Err(Error::in_file(path, format!("this is no Mesoscope checkpoint{hint}")));
        }
        let [_, version, header_bytes, hash] = words_at(0, 4)?[..] else { unreachable!("four were read") };
        if !(1..=VERSION).contains(&version) {
            let cause = format!("this program reads checkpoints up to version {VERSION}, not {version}");
            return Err(Error::in_file(path, cause));
        }
        let text = bytes_at(PREAMBLE, header_bytes)?;
        if xxh3_64(&text) != hash {
            return Err(damaged(path, "its header has the wrong checksum"));
        }
        let header: Header = serde_json::from_slice(&text).map_err(|error| damaged(path, error))?;
        let count = header.sections.len();
        let offsets = offsets(PREAMBLE + header_bytes, &header.sections);
        let offsets = offsets.ok_or_else(|| damaged(path, "a section has an impossible size"))?;
        let sums = words_at(offsets[count], count)?;
        match length - offsets[count] - 8 * count as u64 {
            0 => Ok(Self { input, header, offsets, sums }),
            extra => Err(damaged(path, format_args!("{extra} byte(s) follow its end"))),
        }
    }

    pub fn path(&self) -> &Path {
        &self.input.name
    }

    /// The engine's part of the header.
    pub fn run<T: DeserializeOwned>(&self) -> Result<T> {
        self.parse(&self.header.run)
    }

    /// The model's part of the header.
    pub fn model<T: DeserializeOwned>(&self) -> Result<T> {
        self.parse(&self.header.model)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.header.sections.iter().map(|section| section.name.as_str())
    }

    pub fn section(&self, name: &str) -> Option<&Section> {
        self.header.sections.iter().find(|section| section.name == name)
    }

    /// A section that must be there, with records of this kind.
    pub fn require(&self, name: &str, number: Number, width: u32) -> Result<&Section> {
        let section = self.section(name).filter(|found| (found.number, found.width) == (number, width));
        section.ok_or_else(|| self.damaged(format_args!("it lacks the section `{}`", shortened(name))))
    }

    /// A whole section, checked. `T` is one record, or one of its numbers.
    pub fn read_all<T: Pod>(&self, name: &str, number: Number, width: u32) -> Result<Vec<T>> {
        let section = self.require(name, number, width)?;
        let bytes = (section.records * section.record_bytes()) as usize;
        let mut values = bytemuck::zeroed_vec(bytes / size_of::<T>());
        self.verify(section, self.read(section, 0, bytemuck::cast_slice_mut(&mut values))?)?;
        Ok(values)
    }

    /// Fills `bytes` with records from the `first` on: whole runs, or up to the section's end. They
    /// are unchecked until the tallies of all its records have been added up for [`Self::verify`].
    pub fn read(&self, section: &Section, first: u64, bytes: &mut [u8]) -> Result<Tally> {
        self.input.fill(self.offsets[self.index(section)] + first * section.record_bytes(), bytes)?;
        Ok(section.tally(first, bytes))
    }

    pub fn verify(&self, section: &Section, total: Tally) -> Result<()> {
        if total == (Tally { sum: self.sums[self.index(section)], records: section.records }) {
            return Ok(());
        }
        Err(self.damaged(format_args!("the section `{}` has the wrong checksum", shortened(&section.name))))
    }

    /// Hands a section of bytes to `take`, piece by piece.
    pub fn read_pieces(&self, name: &str, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let section = self.require(name, Number::U8, 1)?;
        let (length, piece) = (section.records as usize, PIECE.next_multiple_of(section.run as usize));
        let mut total = Tally::default();
        for first in (0..length).step_by(piece) {
            let mut bytes = vec![0; piece.min(length - first)];
            total += self.read(section, first as u64, &mut bytes)?;
            take(&bytes)?;
        }
        self.verify(section, total)
    }

    /// The error for content that no Mesoscope writes.
    pub fn damaged(&self, cause: impl Display) -> Error {
        damaged(self.path(), cause)
    }

    fn index(&self, section: &Section) -> usize {
        let index = self.header.sections.iter().position(|own| own.name == section.name);
        index.expect("the section is of this file")
    }

    fn parse<T: DeserializeOwned>(&self, part: &Value) -> Result<T> {
        T::deserialize(part).map_err(|error| {
            let program = shortened(&self.header.program);
            Error::in_file(self.path(), format!("this program cannot read what {program} stored: {error}"))
        })
    }
}

fn damaged(path: &Path, cause: impl Display) -> Error {
    Error::in_file(path, format!("the checkpoint is damaged: {cause}"))
}
