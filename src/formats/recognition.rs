//! Telling a file of particles by its first lines, since users' names for them follow no rule.

use std::path::Path;

use super::lammps_data::Preamble;
use super::text::{TextFile, first_bytes, format_extension};
use super::{gsd, lammps_dump, xyz};
use crate::base::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Data,
    Dump,
    Xyz,
    Gsd,
}

impl Format {
    /// The extensions of the files that can be written.
    pub const EXTENSIONS: [&str; 6] = ["data", "dump", "lammpstrj", "xyz", "extxyz", "gsd"];

    pub fn named(path: &Path) -> Option<Self> {
        match format_extension(path).as_str() {
            "data" => Some(Self::Data),
            "dump" | "lammpstrj" => Some(Self::Dump),
            "xyz" | "extxyz" => Some(Self::Xyz),
            "gsd" => Some(Self::Gsd),
            _ => None,
        }
    }
}

/// The start of a file.
pub(crate) struct Opening {
    pub text: TextFile,
    /// What the content clearly is; else what the name says, if that is a trajectory.
    pub format: Option<Format>,
    /// Whether a trajectory's first frame is not periodic along each axis.
    pub walls: [bool; 3],
}

impl Opening {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = first_bytes(path)?;
        let is_gsd = gsd::recognises(&bytes);
        let text = TextFile::decoded(path, bytes, 0);
        let is_data = text.lines().take(100).any(|line| {
            let text = line.text.to_lowercase();
            match text.split_whitespace().collect::<Vec<_>>()[..] {
                [number, "atoms"] | [number, _, "xlo", "xhi"] => number.parse::<f64>().is_ok(),
                _ => false,
            }
        });
        let format = match Format::named(path).filter(|format| *format != Format::Data) {
            _ if is_gsd => Some(Format::Gsd),
            _ if lammps_dump::recognises(&text) => Some(Format::Dump),
            _ if xyz::recognises(&text) => Some(Format::Xyz),
            _ if is_data || Preamble::is_ours(&text) => Some(Format::Data),
            named => named,
        };
        let walls = match format {
            Some(Format::Dump) => text.lines().find_map(|line| lammps_dump::walls(&line)),
            Some(Format::Xyz) => xyz::walls(&text),
            _ => None,
        };
        Ok(Self { text, format, walls: walls.unwrap_or_default() })
    }
}
