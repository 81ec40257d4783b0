//! Files of many frames: LAMMPS dumps, extended XYZ and GSD.
//!
//! Opening one finds where its frames lie. A frame is read when it is asked for, so a trajectory
//! may be larger than the memory.

mod scanner;
mod writer;

pub(super) use scanner::Scanner;
pub(crate) use writer::*;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::recognition::Format;
use super::snapshot::Physics;
use super::text::{self, Line, TextFile, first_bytes, is_gzipped, open_file, unreadable};
use super::{gsd, lammps_dump, xyz};
use crate::base::error::{Error, Result};
use crate::force_field::MOST_PARTICLES;
use crate::system::System;

/// One frame of a file.
#[derive(Clone, Default)]
pub(crate) struct FileFrame {
    /// Masses that the file lacks are 1, and velocities 0.
    pub system: System,
    pub step: Option<u64>,
    pub time: Option<f64>,
    pub dimension: Option<usize>,
    pub walls: [bool; 3],
    /// One for each type; empty for a type that has none.
    pub names: Vec<String>,
    pub units: Option<String>,
    pub has_velocities: bool,
    pub has_masses: bool,
    /// Whether it gives radii or diameters.
    pub has_sizes: bool,
    /// Whether it gives shapes, orientations, spins or dipoles.
    pub has_shapes: bool,
    /// The line of the first particle that is not to move.
    pub first_fixed: Option<usize>,
    /// False if particles may jump when they cross a periodic side.
    pub unwrapped: bool,
    /// Only in an XYZ or GSD file of ours.
    pub physics: Option<Physics>,
}

pub(crate) struct Trajectory {
    path: PathBuf,
    format: Format,
    /// The file itself, or a plain copy of it.
    file: Mutex<File>,
    frames: Frames,
    /// What is wrong after the last whole frame, as in the file of a run that was killed.
    pub damage: Option<Error>,
    /// A notice, if the last frame may have lost digits.
    pub unended: Option<String>,
}

enum Frames {
    Text(Vec<Span>),
    Gsd(Box<gsd::Index>),
}

/// Where a frame of text lies.
struct Span {
    bytes: std::ops::Range<u64>,
    lines_before: usize,
    step: Option<u64>,
}

impl Trajectory {
    /// Fails unless there is at least one whole frame.
    pub fn open(path: &Path, format: Format) -> Result<Self> {
        let mut trajectory = Self::scan(path, format, usize::MAX)?;
        if trajectory.len() == 0 {
            return Err(trajectory
                .damage
                .take()
                .unwrap_or_else(|| Error::at_line(path, 1, "there is no frame")));
        }
        Ok(trajectory)
    }

    pub fn has_several_frames(path: &Path, format: Format) -> bool {
        Self::scan(path, format, 2).is_ok_and(|start| start.len() > 1)
    }

    /// Of a text file, only the first `most` frames are looked for.
    fn scan(path: &Path, format: Format, most: usize) -> Result<Self> {
        let (mut file, mut damage) = plain_file(path, format)?;
        let mut unended = None;
        let frames = if format == Format::Gsd {
            let (index, cut) = gsd::Index::read(path, &mut file)?;
            damage = damage.or(cut);
            Frames::Gsd(index.into())
        } else {
            let (mut scanner, mut spans) = (Scanner::new(path, &file), Vec::new());
            let skip = if format == Format::Dump { lammps_dump::skip } else { xyz::skip };
            let outcome = loop {
                match scanner.span(skip) {
                    Ok(Some(span)) if spans.len() < most => spans.push(span),
                    end => break end,
                }
            };
            damage = outcome.err().or(damage);
            unended = scanner.unended;
            Frames::Text(spans)
        };
        Ok(Self { path: path.to_owned(), format, file: Mutex::new(file), frames, damage, unended })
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
    pub fn frame(&self, index: usize, names: &[String]) -> Result<FileFrame> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let span = match &self.frames {
            Frames::Gsd(chunks) => return gsd::read(&self.path, &mut file, chunks, index),
            Frames::Text(spans) => &spans[index],
        };
        let bytes = read_at(&mut file, span.bytes.start, span.bytes.end - span.bytes.start);
        let bytes = bytes.map_err(|error| unreadable(&self.path, error))?;
        let text = TextFile::decoded(&self.path, bytes, span.lines_before);
        (if self.format == Format::Dump { lammps_dump::read } else { xyz::read })(&text, names)
    }
}

/// `length` must be known to lie within the file.
pub(super) fn read_at(file: &mut File, offset: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length as usize];
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(&mut bytes).map(|()| bytes)
}

/// A line that holds the number of particles.
pub(super) fn particle_count(line: &Line) -> Result<usize> {
    match line.integer(line.text, "the number of particles")? {
        count if count <= MOST_PARTICLES => Ok(count),
        count => Err(line.error(format!("{count} particles are more than the limit of {MOST_PARTICLES}"))),
    }
}

/// The file, or a temporary copy without gzip, UTF-16 or the line ends of old Macs, in which frames
/// can be sought. With it comes the error that cut the copy short.
fn plain_file(path: &Path, format: Format) -> Result<(File, Option<Error>)> {
    let start = first_bytes(path)?;
    let is_wide = start.starts_with(b"\xff\xfe") || start.starts_with(b"\xfe\xff");
    let is_odd = format != Format::Gsd && (is_wide || (start.contains(&b'\r') && !start.contains(&b'\n')));
    if !is_odd && !is_gzipped(path) {
        return Ok((open_file(path)?, None));
    }
    let no_room = |error| Error::run(format!("{}: no temporary copy could be made: {error}", path.display()));
    let (mut copy, mut damage) = (tempfile::tempfile().map_err(no_room)?, None);
    if is_odd {
        copy.write_all(TextFile::read(path)?.text().as_bytes()).map_err(no_room)?;
    } else {
        let (mut source, mut buffer) = (text::open(path)?, vec![0; 1 << 16]);
        while damage.is_none() {
            match source.read(&mut buffer) {
                Ok(0) => break,
                Ok(length) => copy.write_all(&buffer[..length]).map_err(no_room)?,
                Err(error) => damage = Some(unreadable(path, error)),
            }
        }
    }
    copy.rewind().map_err(no_room)?;
    Ok((copy, damage))
}
