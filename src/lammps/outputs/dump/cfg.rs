//! AtomEye's extended configurations.

use std::fmt::Write;

use glam::DVec3;

use super::Dump;
use crate::lammps::{Look, general};

/// Unwrapped places are drawn in a box so many times as large, about the same centre.
const ROOM: f64 = 10.0;
/// The mass, the type and the place.
const FIXED: usize = 5;

pub(super) fn has_columns(names: &[&str]) -> bool {
    matches!(names, ["mass", "type", "xs", "ys", "zs", ..] | ["mass", "type", "xsu", "ysu", "zsu", ..])
}

fn is_unwrapped(dump: &Dump) -> bool {
    dump.columns[2].heading == "xsu"
}

pub(super) fn fit(dump: &Dump, columns: &mut [Vec<f64>]) {
    if is_unwrapped(dump) {
        columns[2..FIXED].iter_mut().flatten().for_each(|share| *share = (*share - 0.5) / ROOM + 0.5);
    }
}

pub(super) fn heading(dump: &Dump, look: &Look, count: usize) -> String {
    let scale = if is_unwrapped(dump) { ROOM } else { 1.0 };
    let mut text = format!("Number of particles = {count}\nA = {scale} Angstrom (basic length-scale)\n");
    for (row, axis) in (1..).zip(DVec3::AXES) {
        for (column, part) in (1..).zip(look.totals.cell.along_edges(axis).to_array()) {
            _ = writeln!(
                text,
                "H0({row},{column}) = {} A{}",
                general(part, 6),
                if row == column { "" } else { " " }
            );
        }
    }
    _ = writeln!(text, ".NO_VELOCITY.\nentry_count = {}", dump.columns.len() - 2);
    for (at, column) in dump.columns[FIXED..].iter().enumerate() {
        _ = writeln!(text, "auxiliary[{at}] = {}", column.heading.replace('[', "_").replace(']', ""));
    }
    text
}
