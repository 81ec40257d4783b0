//! The container of a checkpoint: a JSON header, and named arrays of little-endian numbers.
//!
//! | Bytes | Content |
//! |---|---|
//! | 8 | `MESOCKPT` |
//! | 8 | The version of this layout |
//! | 8, 8 | The length of the header, and its XXH3 hash |
//! | | The header, which lists the sections |
//! | | The sections' records, end to end in that order |
//! | 8 for each section | Its checksum |
//!
//! Every offset follows from the header, and a checksum is a sum over runs of records. So several
//! processes can each write or check their own part of a section, in any order, and add up.

mod reader;
#[cfg(test)]
mod tests;
mod writer;

pub(crate) use reader::Reader;
pub(crate) use writer::{Target, Writer};

use bytemuck::Pod;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const _: () = assert!(cfg!(target_endian = "little"), "records are stored as they lie in memory");

pub(crate) const EXTENSION: &str = "ckpt";
/// As the files that this program stores name it.
pub(crate) const PROGRAM: &str = concat!("mesoscope ", env!("CARGO_PKG_VERSION"));
pub(crate) const MAGIC: [u8; 8] = *b"MESOCKPT";
/// The version that this program writes, and the newest that it reads. It rises only for a change
/// that an older program would misread; new keys and sections that it may ignore need none.
const VERSION: u64 = 2;
/// The bytes of a file within a checkpoint that are handled at once.
pub(crate) const PIECE: usize = 16 << 20;
/// The bytes before the header.
const PREAMBLE: u64 = 32;

#[derive(Serialize, Deserialize)]
struct Header {
    program: String,
    /// What the engine and the model keep beside their sections.
    run: Value,
    model: Value,
    sections: Vec<Section>,
}

/// An array of records, each `width` numbers of one type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Section {
    pub name: String,
    #[serde(rename = "type")]
    pub number: Number,
    pub width: u32,
    pub records: u64,
    /// The records that are hashed together. Every read or write starts at a multiple of this.
    pub run: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Number {
    U8,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Number {
    fn bytes(self) -> u64 {
        match self {
            Self::U8 => 1,
            Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

impl Section {
    /// A section that one process writes, whole or in multiples of its `run`.
    pub fn new(name: &str, number: Number, width: u32, records: usize) -> Self {
        Self { name: name.to_owned(), number, width, records: records as u64, run: 4096 }
    }

    fn record_bytes(&self) -> u64 {
        self.number.bytes() * u64::from(self.width)
    }

    /// What `bytes`, which hold the records from `first` on, add to the checksum.
    fn tally(&self, first: u64, bytes: &[u8]) -> Tally {
        let (run, records) = (u64::from(self.run), bytes.len() as u64 / self.record_bytes());
        assert!(
            first.is_multiple_of(run)
                && records * self.record_bytes() == bytes.len() as u64
                && (first + records == self.records
                    || (first + records < self.records && records.is_multiple_of(run))),
            "records {first} to {} are no whole runs of `{}`",
            first + records,
            self.name
        );
        let runs = bytes.chunks((run * self.record_bytes()) as usize).zip(first / run..);
        let sum = runs.fold(0, |sum: u64, (run, index)| sum.wrapping_add(xxh3_64_with_seed(run, index)));
        Tally { sum, records }
    }
}

/// The checksum of some of a section's records, and their number. Both are wrapping sums.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Tally {
    sum: u64,
    records: u64,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.sum = self.sum.wrapping_add(other.sum);
        self.records = self.records.wrapping_add(other.records);
    }
}

/// Where each section starts, and where the last ends. `None` if a size is absurd.
fn offsets(start: u64, sections: &[Section]) -> Option<Vec<u64>> {
    let mut offsets = vec![start];
    for section in sections {
        section.record_bytes().checked_mul(section.run.into()).filter(|&bytes| bytes > 0)?;
        let bytes = section.record_bytes().checked_mul(section.records)?;
        offsets.push(offsets.last()?.checked_add(bytes)?);
    }
    Some(offsets)
}
