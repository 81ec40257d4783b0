//! LAMMPS dumps of the style `custom`.

use std::path::Path;

use glam::DVec3;

use super::output::write_file;
use super::system::System;
use crate::error::Result;

/// One snapshot, with the shortest digits that read back exactly.
pub(crate) fn write(
    path: &Path,
    step: u64,
    system: &System,
    walls: [bool; 3],
    forces: &[DVec3],
) -> Result<()> {
    write_file(path, |out| {
        writeln!(out, "ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{}", system.particles.len())?;
        writeln!(out, "ITEM: BOX BOUNDS {}", walls.map(|wall| if wall { "ff" } else { "pp" }).join(" "))?;
        for axis in 0..3 {
            writeln!(out, "{:e} {:e}", system.origin[axis], system.origin[axis] + system.size[axis])?;
        }
        writeln!(out, "ITEM: ATOMS id type xu yu zu vx vy vz fx fy fz")?;
        for (particle, force) in system.particles.iter().zip(forces) {
            write!(out, "{} {}", particle.id, particle.kind + 1)?;
            for value in [particle.position, particle.velocity, *force].iter().flat_map(DVec3::to_array) {
                write!(out, " {value:?}")?;
            }
            writeln!(out)?;
        }
        Ok(())
    })
}
