//! CHARMM's binary trajectories, which are Fortran records.

use glam::DVec3;

use super::Dump;
use crate::base::error::{Error, Result};
use crate::lammps::{Look, Script};

fn record(bytes: &mut Vec<u8>, content: impl IntoIterator<Item = u8>) {
    let content: Vec<u8> = content.into_iter().collect();
    let length = (content.len() as u32).to_le_bytes();
    bytes.extend([&length[..], &content, &length].concat());
}

/// The first has the file's heading before it. That counts no frames, so readers go by the file's length.
pub(super) fn frame(
    dump: &Dump,
    script: &Script,
    look: &Look,
    columns: &[Vec<f64>],
    rows: &[usize],
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if dump.frames == 0 || !dump.is_open {
        let mut control = [0u32; 20];
        control[1] = script.clock.step as u32;
        control[2] = dump.every.after(0) as u32;
        control[9] = (script.clock.dt as f32).to_bits();
        // Frames have a cell, and the version of CHARMM is 24.
        control[10] = 1;
        control[19] = 24;
        record(&mut bytes, (*b"CORD").into_iter().chain(control.into_iter().flat_map(u32::to_le_bytes)));
        record(
            &mut bytes,
            2u32.to_le_bytes().into_iter().chain(format!("{:160}", "Written by Mesoscope").bytes()),
        );
        record(&mut bytes, (rows.len() as u32).to_le_bytes());
    } else if rows.len() != dump.atoms {
        return Err(Error::input("the frames of a DCD file must all have the same number of atoms"));
    }
    let [a, b, c] = DVec3::AXES.map(|axis| look.totals.cell.along_edges(axis));
    let cosine = |first: DVec3, second: DVec3| first.normalize().dot(second.normalize());
    let cell = [a.length(), cosine(a, b), b.length(), cosine(a, c), cosine(b, c), c.length()];
    record(&mut bytes, cell.into_iter().flat_map(f64::to_le_bytes));
    for column in columns {
        record(&mut bytes, rows.iter().flat_map(|&row| (column[row] as f32).to_le_bytes()));
    }
    Ok(bytes)
}
