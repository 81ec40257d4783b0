//! What kind of file lies under a name, so that none is replaced by one of another kind.

use std::path::Path;

use super::input::{first_bytes, is_one_frame};
use crate::formats::qmin_text;
use crate::formats::recognition::{Format, Opening};
use crate::formats::text::format_extension;

/// As a message names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kind(pub &'static str);

/// Extensions, with what such a file has in its first bytes.
const SIGNED: [(&str, &[u8], Kind); 8] = [
    ("ckpt", b"MESOCKPT", Kind::CHECKPOINT),
    ("npy", b"\x93NUMPY", Kind("a NumPy array")),
    ("vti", b"<VTKFile", Kind("a VTK image")),
    ("vtk", b"# vtk", Kind("a VTK file")),
    ("png", b"\x89PNG", Kind("a picture")),
    ("svg", b"<svg", Kind("a plot")),
    ("gif", b"GIF8", Kind("a GIF")),
    ("mp4", b"ftyp", Kind("a film")),
];

impl Kind {
    pub const CHECKPOINT: Self = Self("a checkpoint");
    pub const LOG: Self = Self("a log");
    pub const SWEEP: Self = Self("a sweep's table");
    pub const DEFECTS: Self = Self("a table of defect lines");
    pub const STATE: Self = Self("a lattice's state");
    const BOUNDARY: Self = Self("a boundary file");
    const SCENE: Self = Self("a scene");

    /// What `--save` writes under this name.
    pub fn named(path: &Path) -> Option<Self> {
        Format::named(path).map(Self::of_particles).or_else(|| match format_extension(path).as_str() {
            "toml" => Some(Self::SCENE),
            "txt" => Some(Self::STATE),
            "boundary" => Some(Self::BOUNDARY),
            "csv" => Some(Self::DEFECTS),
            other => SIGNED.iter().find(|(extension, ..)| *extension == other).map(|(.., kind)| *kind),
        })
    }

    /// What the file clearly is.
    pub fn found(path: &Path) -> Option<Self> {
        let start = first_bytes(path).ok()?;
        let has = |sign: &[u8]| start.windows(sign.len()).take(32).any(|bytes| bytes == sign);
        if let Some((.., kind)) = SIGNED.iter().find(|(_, sign, _)| has(sign)) {
            return Some(*kind);
        }
        let Opening { text, format, .. } = Opening::of(path, start);
        let is_scene = |table: toml::Table| table.contains_key("particles") || table.contains_key("nematic");
        let header: Vec<&str> = text.lines().next()?.text.split(',').collect();
        match header[..] {
            ["step", _, ..] => return Some(Self::LOG),
            [_, "samples", ..] => return Some(Self::SWEEP),
            ["defect", _, ..] => return Some(Self::DEFECTS),
            _ if text.text().parse().is_ok_and(is_scene) => return Some(Self::SCENE),
            _ => {}
        }
        // Any table of numbers has the columns of one of open-Qmin's files, but not a site in front.
        let lists_sites = qmin_text::site_lines(&text)
            .nth(2)
            .is_some_and(|line| line.words().take(3).filter(|word| word.parse::<i32>().is_ok()).count() == 3);
        match format {
            Some(Format::Data) => Some(Self::of_particles(Format::Data)),
            Some(format) => is_one_frame(path, format).is_some().then(|| Self::of_particles(format)),
            None => qmin_text::recognise(&text).filter(|_| lists_sites).map(|kind| match kind {
                qmin_text::Kind::Tensors | qmin_text::Kind::Spins => Self::STATE,
                qmin_text::Kind::Boundary => Self::BOUNDARY,
                qmin_text::Kind::Field => Self("a field file"),
            }),
        }
    }

    fn of_particles(format: Format) -> Self {
        Self(match format {
            Format::Data => "a LAMMPS data file",
            Format::Dump => "a LAMMPS dump",
            Format::Xyz => "an XYZ file",
            Format::Gsd => "a GSD file",
        })
    }
}
