//! Appending frames to a file, which other programs can read after each one.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use flate2::write::GzEncoder;
use glam::DVec3;
use xxhash_rust::xxh3::xxh3_64;

use super::{Frames, Trajectory};
use crate::base::error::{Error, Result};
use crate::formats::backup::{Backups, has_content};
use crate::formats::continuation::{Continuation, Mark, Past};
use crate::formats::output::{write_failed, write_file};
use crate::formats::recognition::Format;
use crate::formats::snapshot::Snapshot;
use crate::formats::text::{is_gzipped, open_file, unreadable};
use crate::formats::{gsd, lammps_dump, xyz};
use crate::system::System;

pub(crate) struct Writer {
    path: PathBuf,
    sink: Sink,
    /// That of the last frame.
    pub step: Option<u64>,
}

enum Sink {
    Text(Format, Continuation),
    Gsd(File, Box<gsd::Appender>),
    /// Nothing has been written yet, since each frame so far was there already.
    OldGsd {
        old: Box<Trajectory>,
        frames: usize,
        backups: Backups,
    },
}

/// Where a run begins to write.
pub(crate) enum Start {
    Anew,
    At(Mark),
    /// After so many bytes of this unpacked copy, which may be no border in the gzipped file.
    Unpacked(File, Mark),
}

impl Start {
    /// Where a resumed run goes on in `path`. This only reads. `present` is given where the file's
    /// frame of that step must show it.
    pub fn find(path: &Path, past: &Past, present: Option<&Snapshot>) -> Result<Self> {
        if !has_content(path) {
            return Ok(Self::Anew);
        }
        let (format, marks) = (format_of(path), past.marks.as_deref().unwrap_or_default());
        if format != Format::Gsd {
            let mut file = open_file(path)?;
            let is_there = |mark: &&Mark| {
                Mark::of_bytes(&mut file, mark.length, mark.step).is_ok_and(|found| found == **mark)
            };
            if let Some(mark) = marks.iter().filter(is_there).max_by_key(|mark| mark.length) {
                return Ok(Self::At(*mark));
            }
        }
        let search = || {
            let mut old = Trajectory::scan(path, format, usize::MAX)?;
            let is_there = |mark: &&Mark| {
                let frames = mark.length as usize;
                format == Format::Gsd
                    && (1..=old.len()).contains(&frames)
                    && gsd_mark(&old, frames) == Ok(**mark)
            };
            if let Some(mark) = marks.iter().filter(is_there).max_by_key(|mark| mark.length) {
                return Ok(Self::At(*mark));
            }
            let damage = old.damage.take();
            match (old.len(), damage) {
                (0, None) => Ok(Self::Anew),
                (0, Some(damage)) => Err(damage),
                _ if step_of(&old, 0)? >= Some(past.step) => Ok(Self::Anew),
                (_, damage) if past.marks.is_none() => Self::by_steps(old, damage, past.step, present),
                (_, damage) => Err(damage.unwrap_or_else(|| Error::in_file(path, Past::FOREIGN))),
            }
        };
        search().map_err(Past::refusal)
    }

    /// Without marks, the frames before `step` are taken for the run's unless something speaks against it.
    fn by_steps(
        old: Trajectory,
        damage: Option<Error>,
        step: u64,
        present: Option<&Snapshot>,
    ) -> Result<Self> {
        let (mut frames, mut last) = (0, 0);
        while frames < old.len()
            && let Some(own) = step_of(&old, frames)?.filter(|&own| own <= step)
        {
            (frames, last) = (frames + 1, own);
        }
        let foreign = || Error::in_file(&old.path, Past::FOREIGN);
        let system = old.frame(frames.checked_sub(1).ok_or_else(foreign)?, &[])?.system;
        if let Some(damage) = damage.filter(|_| last < step && frames == old.len()) {
            return Err(damage);
        } else if last == step && present.is_some_and(|present| !is_alike(&system, &present.system)) {
            return Err(foreign());
        }
        let Frames::Text(spans) = &old.frames else { return gsd_mark(&old, frames).map(Self::At) };
        let mark = Mark { length: spans[frames - 1].bytes.end, hash: 0, step: last };
        Ok(match is_gzipped(&old.path) {
            true => Self::Unpacked(old.file.into_inner().unwrap_or_else(PoisonError::into_inner), mark),
            false => Self::At(mark),
        })
    }
}

impl Writer {
    /// Whether a file of this name can hold several frames.
    pub fn takes(path: &Path) -> bool {
        Format::named(path).is_some_and(|format| format != Format::Data)
    }

    pub fn begin(path: &Path, start: Start, backups: &Backups) -> Result<Self> {
        let (format, failed) = (format_of(path), |error| write_failed(path, error));
        let text = |at| Continuation::from(path, at, backups).map(|file| Sink::Text(format, file));
        let (sink, step) = match start {
            Start::Anew if format == Format::Gsd => {
                Continuation::anew(path, backups)?;
                let mut file = for_writing(path)?;
                let appender = gsd::Appender::begin(&mut file).map_err(failed)?;
                (Sink::Gsd(file, appender.into()), None)
            }
            Start::Anew => (Sink::Text(format, Continuation::anew(path, backups)?), None),
            Start::At(Mark { length, step, .. }) if format == Format::Gsd => {
                let old = Trajectory::scan(path, format, usize::MAX)?.into();
                (Sink::OldGsd { old, frames: length as usize, backups: backups.clone() }, Some(step))
            }
            Start::At(mark) => (text(mark.length)?, Some(mark.step)),
            Start::Unpacked(mut plain, mark) => {
                let kept = |out: &mut dyn Write| {
                    plain.rewind().and_then(|()| io::copy(&mut plain.take(mark.length), out)).map(drop)
                };
                backups.replace(path, || write_file(path, kept))?;
                (text(path.metadata().map_err(failed)?.len())?, Some(mark.step))
            }
        };
        Ok(Self { path: path.to_owned(), sink, step })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A frame that cannot be written whole, as on a full disk, is left out.
    pub fn append(&mut self, snapshot: &Snapshot) -> Result<()> {
        match &mut self.sink {
            Sink::Text(format, file) => {
                file.append(|out| append_text(out, *format, is_gzipped(&self.path), snapshot))?;
            }
            Sink::Gsd(file, appender) => {
                appender.append(file, snapshot).map_err(|error| write_failed(&self.path, error))?;
            }
            Sink::OldGsd { old, frames, .. } => {
                if *frames == old.len() || !is_stored_as(snapshot, old, *frames) {
                    return self.cut().and_then(|()| self.append(snapshot));
                }
                *frames += 1;
            }
        }
        self.step = Some(snapshot.step);
        Ok(())
    }

    /// Ends the file at the last frame of this run.
    pub fn cut(&mut self) -> Result<()> {
        match &mut self.sink {
            Sink::Text(_, file) => file.cut()?,
            Sink::Gsd(..) => {}
            Sink::OldGsd { old, frames, backups } => {
                let Frames::Gsd(index) = &old.frames else { unreachable!("it was scanned as GSD") };
                if *frames < old.len() {
                    backups.copy(&self.path)?;
                }
                let (mut file, next) = (for_writing(&self.path)?, self.step.map_or(0, |step| step + 1));
                let appender = gsd::Appender::resume(&self.path, &mut file, index, next)?;
                self.sink = Sink::Gsd(file, appender.into());
            }
        }
        Ok(())
    }

    /// For a checkpoint, once the disk has the frames. Nothing if there is none.
    pub fn mark(&mut self) -> Result<Option<Mark>> {
        let Some(step) = self.step else { return Ok(None) };
        match &mut self.sink {
            Sink::Text(_, file) => file.sync().and_then(|()| file.mark(step)),
            Sink::Gsd(file, _) => {
                file.sync_data().map_err(|error| write_failed(&self.path, error))?;
                let written = Trajectory::scan(&self.path, Format::Gsd, usize::MAX)?;
                gsd_mark(&written, written.len())
            }
            Sink::OldGsd { old, frames, .. } => gsd_mark(old, *frames),
        }
        .map(Some)
    }
}

/// Nothing unless the file begins with a whole frame; then whether that is all that it holds.
pub(crate) fn is_one_frame(path: &Path, format: Format) -> Option<bool> {
    let start = Trajectory::scan(path, format, 2).ok().filter(|start| start.len() > 0)?;
    Some(start.len() == 1 && start.damage.is_none())
}

fn format_of(path: &Path) -> Format {
    Format::named(path).expect("`Writer::takes` has been asked")
}

fn for_writing(path: &Path) -> Result<File> {
    File::options().write(true).read(true).open(path).map_err(|error| write_failed(path, error))
}

fn append_text(target: &mut dyn Write, format: Format, gzipped: bool, snapshot: &Snapshot) -> io::Result<()> {
    let write = if format == Format::Dump { lammps_dump::write } else { xyz::write };
    let buffered = |target: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(1 << 20, target);
        write(&mut out, snapshot).and_then(|()| out.flush())
    };
    if !gzipped {
        return buffered(target);
    }
    // Gzipped pieces end to end are one gzipped file.
    let mut encoder = GzEncoder::new(target, flate2::Compression::fast());
    buffered(&mut encoder).and_then(|()| encoder.try_finish())
}

fn step_of(file: &Trajectory, frame: usize) -> Result<Option<u64>> {
    match &file.frames {
        Frames::Text(spans) => Ok(spans[frame].step),
        Frames::Gsd(_) => Ok(file.frame(frame, &[])?.step),
    }
}

/// Of the first `frames`. It goes by the last one's content, since a GSD file's index changes in place.
fn gsd_mark(file: &Trajectory, frames: usize) -> Result<Mark> {
    let last = frames.checked_sub(1).ok_or_else(|| unreadable(&file.path, "it has lost its frames"))?;
    let frame = file.frame(last, &[])?;
    let particles = frame.system.particles.iter().flat_map(|particle| [particle.position, particle.velocity]);
    let numbers: Vec<DVec3> = particles.chain([frame.system.size]).collect();
    let hash = xxh3_64(bytemuck::cast_slice(&numbers));
    Ok(Mark { length: frames as u64, hash, step: frame.step.unwrap_or(0) })
}

/// Whether writing `snapshot` would give the frame that `old` has at this place.
fn is_stored_as(snapshot: &Snapshot, old: &Trajectory, frame: usize) -> bool {
    let compare = || {
        let mut trial = tempfile::NamedTempFile::new().ok()?;
        gsd::write(&mut trial, snapshot).ok()?;
        let new = gsd_mark(&Trajectory::scan(trial.path(), Format::Gsd, 1).ok()?, 1).ok()?;
        Some(Mark { length: 1, ..gsd_mark(old, frame + 1).ok()? } == new)
    };
    compare() == Some(true)
}

/// The same places to single precision, wherever the box lies and in whichever image.
fn is_alike(one: &System, other: &System) -> bool {
    let mut shifts =
        (one.particles.iter().zip(&other.particles)).map(|(a, b)| (a.position - b.position) / other.size);
    let first = shifts.next().unwrap_or_default();
    one.particles.len() == other.particles.len()
        && shifts.all(|shift| (shift - first - (shift - first).round()).abs().max_element() < 1e-4)
}
