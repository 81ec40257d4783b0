//! Files of many frames: LAMMPS dumps, extended XYZ and GSD.
//!
//! Opening one finds where its frames lie. A frame is read when it is asked for, so a trajectory
//! may be larger than the memory.

pub(crate) use super::frame::FileFrame;
pub(crate) use super::lammps_dump::DumpTable;

use super::recognition::Format;
use super::scanner::{Scanner, Span};
use super::stream::Input;
use super::text::TextFile;
use super::{gsd, lammps_dump, xyz};
use crate::base::error::{Error, Result};
use crate::base::turns;

pub(crate) struct Trajectory {
    pub input: Input,
    format: Format,
    pub frames: Frames,
    /// What is wrong after the last whole frame, as in the file of a run that was killed.
    pub damage: Option<Error>,
    /// A notice, if the last frame may have lost digits.
    pub unended: Option<String>,
}

pub(crate) enum Frames {
    Text(Vec<Span>),
    Gsd(Box<gsd::Index>),
}

impl Trajectory {
    /// Of a text, which must be UTF-8, only the first `most` frames are looked for.
    pub async fn scan(mut input: Input, format: Format, most: usize) -> Result<Self> {
        if format == Format::Gsd {
            let (index, damage) = gsd::Index::read(&input)?;
            return Ok(Self { input, format, frames: Frames::Gsd(index.into()), damage, unended: None });
        }
        let name = input.name.clone();
        let (mut scanner, mut spans) = (Scanner::new(&name, input.rewound()?), Vec::new());
        let damage = loop {
            let span = match format {
                Format::Dump => scanner.span(lammps_dump::skip).await,
                _ => scanner.span(xyz::skip).await,
            };
            match span {
                Ok(Some(span)) if spans.len() < most => spans.push(span),
                end => break end.err(),
            }
        };
        Ok(Self { unended: scanner.unended, input, format, frames: Frames::Text(spans), damage })
    }

    /// The number of whole frames.
    pub fn len(&self) -> usize {
        match &self.frames {
            Frames::Text(spans) => spans.len(),
            Frames::Gsd(index) => index.frames(),
        }
    }

    /// The index of the frame with this number, from 1, or from -1 backwards.
    pub fn index(&self, number: i64) -> Option<usize> {
        let index = usize::try_from(if number < 0 { self.len() as i64 + number } else { number - 1 });
        index.ok().filter(|&index| index < self.len())
    }

    /// The frame at `index`, from 0. Types that go by name are numbered as in `names`, and on from there.
    pub async fn frame(&self, index: usize, names: &[String]) -> Result<FileFrame> {
        let span = match &self.frames {
            Frames::Gsd(chunks) => return gsd::read(&self.input, chunks, index).await,
            Frames::Text(spans) => &spans[index],
        };
        let text = self.text(span)?;
        match self.format {
            Format::Dump => lammps_dump::read(&text, names).await,
            _ => xyz::read(&text, names).await,
        }
    }

    fn text(&self, span: &Span) -> Result<TextFile> {
        let bytes = self.input.bytes(span.bytes.start, span.bytes.end - span.bytes.start)?;
        Ok(TextFile::decoded(&self.input.name, bytes, span.lines_before))
    }

    /// Columns of the frame at `index` of a dump. Each is the first of its names that is there.
    pub async fn table<const N: usize>(
        &self,
        index: usize,
        wanted: &[Vec<String>; N],
    ) -> Result<DumpTable<N>> {
        let Frames::Text(spans) = &self.frames else {
            return Err(Error::in_file(&self.input.name, "is no dump"));
        };
        lammps_dump::table(&self.text(&spans[index])?, wanted).await
    }

    pub fn step_of(&self, index: usize) -> Result<Option<u64>> {
        match &self.frames {
            Frames::Text(spans) => Ok(spans[index].step),
            Frames::Gsd(_) => Ok(turns::at_once(self.frame(index, &[]))?.step),
        }
    }
}
