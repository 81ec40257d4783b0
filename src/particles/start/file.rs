//! A start from `particles.file`: a data file, or a frame of a trajectory.

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

use super::assumptions::{self, Stated, Told};
use super::forces::{self, GUESSED_STIFFNESS};
use super::{named_types, size_from, units};
use crate::base::error::{Error, Result, require};
use crate::formats::lammps_data;
use crate::formats::recognition::{Format, Opening};
use crate::formats::snapshot::Physics;
use crate::formats::text::TextFile;
use crate::formats::trajectory::{FileFrame, Trajectory};
use crate::particles::playback::Playback;
use crate::particles::space::Space;
use crate::scene::Settings;
use crate::scene::particles::{Pair, Particles};
use crate::system::System;
use crate::system::columns::PINNED;

/// A file being made into a start.
struct Reading<'a> {
    path: &'a Path,
    keys: &'a mut Particles,
    settings: &'a mut Settings,
    notices: &'a mut Vec<String>,
    told: Told,
}

/// With the system and its playback comes what else the file has told.
pub(super) async fn read(
    path: &Path,
    keys: &mut Particles,
    settings: &mut Settings,
    stated: Stated<'_>,
    notices: &mut Vec<String>,
) -> Result<(System, Option<Playback>, Told)> {
    let told = Told { scene_has_pairs: !settings.pair.coefficients.is_empty(), ..Told::default() };
    let mut reading = Reading { path, keys, settings, notices, told };
    let (mut system, playback) = match Opening::read(path)?.format.unwrap_or(Format::Data) {
        Format::Data => (reading.data().await?, None),
        format => reading.trajectory(format).await?,
    };
    let Reading { keys, settings, notices, told, .. } = reading;
    let saved = told.physics.as_ref().and_then(|physics| physics.keys.get("units")?.as_str());
    let remark = units::adopt(told.units.as_deref().or(saved), settings, stated);
    notices.extend(remark.map(|remark| format!("{} {remark}", path.display())));
    require_scale(&system, &settings.pair, path)?;
    if !keys.play {
        let remarks = assumptions::remarks(&told, &system, keys, settings, stated);
        notices.extend(remarks.into_iter().map(|remark| format!("{} {remark}", path.display())));
    }
    // Most files do not name their dimension, but the plane z = 0 in a thin box is how LAMMPS writes two.
    let flat = system.size.z < 2.0
        && system.origin.z < 0.0
        && is_flat(&system)
        && system.particles[0].position.z.abs() <= rounding(&system)
        && system.particles.iter().all(|particle| particle.velocity.z == 0.0);
    if keys.dimension.is_none() && flat {
        keys.dimension = Some(2);
        notices.push(format!("{} is flat, so it runs in two dimensions", path.display()));
    }
    if keys.play {
        let space = Space::of(&settings.simulation_box, keys.dimension(), &system);
        notices.extend(Playback::fit_cutoff(settings, system.masses.len(), &space));
    }
    if let Some(size) = size_from(&settings.simulation_box, keys.dimension(), system.size.z)? {
        system.stretch_to(size);
    }
    Ok((system, playback, told))
}

/// How far off a coordinate may be that has been through single precision, or printed to six digits.
fn rounding(system: &System) -> f64 {
    (1e-6 * system.size.truncate().max_element()).min(1e-3 * system.size.z)
}

/// Whether all particles lie in one plane of z.
pub(super) fn is_flat(system: &System) -> bool {
    let (all, rounding) = (&system.particles, rounding(system));
    all.iter().all(|particle| (particle.position.z - all[0].position.z).abs() <= rounding)
}

/// Refuses lengths that cannot be in the unit of `sigma`.
fn require_scale(system: &System, pair: &Pair, path: &Path) -> Result<()> {
    let first = system.particles[0].position;
    let reach =
        system.particles.iter().fold(DVec3::ZERO, |reach, other| reach.max((other.position - first).abs()));
    let diameter = pair.diameters(system.masses.len()).into_iter().fold(f64::INFINITY, f64::min);
    match reach.max_element() {
        reach if reach > 0.0 && reach < 1e-4 * diameter => Err(Error::in_file(
            path,
            format!(
                "its particles lie within {reach:.1e} of one another, but their diameter is {diameter}; \
                 if its lengths are in metres, divide them by the diameter"
            ),
        )),
        _ => Ok(()),
    }
}

fn take_names(keys: &mut Particles, names: &[String]) {
    let usable = names.iter().enumerate().all(|(at, name)| !name.is_empty() && !names[..at].contains(name));
    if usable && names.len() > keys.names.len() {
        keys.names = names.to_vec();
    }
}

impl Reading<'_> {
    fn in_file(&self, error: Error) -> Error {
        if error.scene_key().is_some() { error.within(self.path.display()) } else { error }
    }

    /// Takes what a file of ours says beside its format, and gives the keys that it was saved with.
    fn take_physics(&mut self, physics: &Physics, has_pair: bool, system: &mut System) -> Result<Settings> {
        let saved = Settings::saved_with(&physics.keys).map_err(|error| self.in_file(error))?;
        let start = saved.particles.clone().unwrap_or_default();
        take_names(self.keys, &start.names);
        self.keys.dimension = self.keys.dimension.or(start.dimension);
        if self.keys.temperature.is_none() {
            let target = &mut self.settings.dynamics.temperature;
            *target = target.or(saved.dynamics.temperature);
        }
        let pair = &mut self.settings.pair;
        if has_pair && forces::is_open(pair, pair.style == saved.pair.style) {
            forces::take_pair(pair, &saved.pair);
            self.told.gives_pair = true;
            match forces::find_tables(pair, &saved.pair, self.path) {
                Err(lack) if self.keys.play => {
                    *pair = Pair::default();
                    self.notices.push(format!("{lack}; energies are those of Lennard-Jones"));
                }
                found => found.map_err(|lack| Error::input(format!("{lack}; name it with pair.file")))?,
            }
        }
        let walls = Space::upright(&self.settings.simulation_box, self.keys.dimension(), system.size).walls;
        physics.restore_walls(system, walls);
        let had_walls = Space::upright(&saved.simulation_box, 3, system.size).walls;
        self.told.walls = std::array::from_fn(|axis| self.told.walls[axis] || had_walls[axis]);
        if !self.keys.ignore_pins && !self.keys.play {
            let count = system.particles.len();
            system.columns.mark(
                PINNED,
                count,
                (0..count).filter(|&index| physics.is_pinned(system.particles[index].id)),
            );
        }
        self.told.physics = Some(physics.clone());
        Ok(saved)
    }

    async fn data(&mut self) -> Result<System> {
        require(!self.keys.play, "particles.play", "a data file is no trajectory")?;
        require(
            matches!(self.keys.frame, None | Some(1 | -1)),
            "particles.frame",
            "a data file holds one frame",
        )?;
        let file = lammps_data::parse(&TextFile::read_long(self.path).await?, None).await?;
        let (mut system, physics) = (file.system, file.preamble.physics);
        self.notices.extend(file.unended);
        self.told.units = file.preamble.units;
        self.told.names_pair_style = file.names_pair_style;
        self.told.lacks_velocities = !file.has_velocities;
        let has_pair = physics.as_ref().is_some_and(|physics| physics.pair_checksum.is_some());
        let saved = physics.map(|physics| self.take_physics(&physics, has_pair, &mut system)).transpose()?;
        let saved = saved.unwrap_or_default();
        take_names(self.keys, &system.labels[0]);

        let pair = &mut self.settings.pair;
        let is_same_style = file.pairs.iter().flatten().any(|entry| entry.style == Some(pair.style));
        if !has_pair && forces::is_open(pair, is_same_style) {
            pair.coefficients = file.pairs?;
            // What was the common cutoff when the file was saved follows the scene's.
            let follows = |cutoff: &mut f64| pair.cutoff.is_some() && Some(*cutoff) == saved.pair.cutoff;
            pair.coefficients.iter_mut().for_each(|entry| _ = entry.cutoff.take_if(follows));
            if pair.coefficients.iter().any(|entry| entry.cutoff.is_some()) {
                let name = self.path.display();
                self.notices.push(format!("the pair coefficients and their cutoffs are those of {name}"));
            }
        }
        if forces::lacks(&self.settings.bonded, &system).contains(&true) {
            forces::complete(&mut self.settings.bonded, &system, forces::joined(file.bonded?, &saved.bonded));
        }
        self.settings.validate().map_err(|error| self.in_file(error))?;
        Ok(system)
    }

    /// The index of the frame to start from, and that frame.
    async fn chosen_frame(&mut self, trajectory: &Trajectory) -> Result<(usize, FileFrame)> {
        let (frames, name, keys) = (trajectory.len(), self.path.display(), &self.keys);
        let mut index = match (keys.frame, &trajectory.damage) {
            _ if keys.play => 0,
            (None, Some(damage)) => {
                let advice = format!("to start from the last whole frame, set particles.frame={frames}");
                return Err(Error::input(format!("{damage}; {advice}")));
            }
            (None, None) => frames - 1,
            (Some(number), _) => trajectory.index(number).ok_or_else(|| {
                let cause = trajectory.damage.as_ref().map_or(String::new(), |damage| format!(" ({damage})"));
                let message = format!("is {number}, but {name} has {frames} whole frame(s){cause}");
                Error::key("particles.frame", message)
            })?,
        };
        let mut frame = trajectory.frame(index, &keys.names).await?;
        while keys.play && frame.system.particles.is_empty() && index + 1 < frames {
            index += 1;
            frame = trajectory.frame(index, &keys.names).await?;
        }
        if frame.system.particles.is_empty() {
            return Err(Error::in_file(self.path, format!("frame {} has no particles", index + 1)));
        }
        self.notices
            .extend(trajectory.damage.iter().map(|damage| format!("{damage}; {frames} frame(s) are whole")));
        self.notices.extend(trajectory.unended.clone().filter(|_| keys.play || index + 1 == frames));
        if frames > 1 && keys.frame.is_none() && !keys.play {
            let step = frame.step.map_or(String::new(), |step| format!(", that of step {step}"));
            self.notices.push(format!(
                "starting from the last of the {frames} frames{step}; `particles.frame` picks another"
            ));
        }
        Ok((index, frame))
    }

    async fn trajectory(&mut self, format: Format) -> Result<(System, Option<Playback>)> {
        let (trajectory, name) = (Trajectory::open(self.path, format).await?, self.path.display());
        let (index, mut frame) = self.chosen_frame(&trajectory).await?;
        if let Some(line) = frame.first_fixed.filter(|_| !self.keys.play) {
            let advice = "make it T, and hold atoms with the action `pin`";
            let message = format!("`move_mask` fixes this atom, which a start cannot do; {advice}");
            return Err(Error::at_line(self.path, line, message));
        }
        self.told.is_trajectory = true;
        self.told.units = frame.units.clone();
        self.told.walls = frame.walls;
        self.told.lacks_velocities = !frame.has_velocities;
        self.told.lacks_masses = !frame.has_masses;
        self.told.lacks_bonds = format != Format::Gsd;
        if let Some(physics) = &frame.physics {
            let saved = self.take_physics(physics, true, &mut frame.system)?;
            forces::complete(&mut self.settings.bonded, &frame.system, saved.bonded);
            self.settings.validate().map_err(|error| self.in_file(error))?;
        }
        let (keys, settings) = (&mut *self.keys, &mut *self.settings);
        take_names(keys, &frame.names);
        keys.dimension = keys.dimension.or(frame.dimension);
        // Unlike a data file, a frame does not say how many types there are.
        let types = frame.system.masses.len().max(keys.masses.len()).max(named_types(settings));
        frame.system.masses.resize(types, 1.0);
        let space = Space::of(&settings.simulation_box, keys.dimension(), &frame.system);
        self.notices.extend(remarks(&frame, &space).into_iter().map(|remark| format!("{name} {remark}")));
        if forces::lacks(&settings.bonded, &frame.system).contains(&true) {
            forces::complete(&mut settings.bonded, &frame.system, forces::guessed(&frame.system, &space));
            self.notices.push(format!(
                "{name} holds no force constants. Unless [bonded] gives them, bonds are springs of k = \
                 {GUESSED_STIFFNESS} at their mean length, and angles and dihedrals exert no force"
            ));
        }
        let playback =
            if keys.play { Some(Playback::new(Arc::new(trajectory), &frame, index).await?) } else { None };
        Ok((frame.system, playback))
    }
}

/// What a user should know of a frame before trusting what follows from it.
fn remarks(frame: &FileFrame, space: &Space) -> Vec<String> {
    let all = [
        (
            frame.has_sizes,
            "gives its particles sizes of their own, which are not used; a type's size is its `sigma` in `pair.coefficients`",
        ),
        (
            frame.is_rotated,
            "has a cell in a general orientation, so all was rotated to put its first edge along x and its second into the xy plane",
        ),
        (
            frame.has_shapes,
            "gives its particles shapes or orientations, which are not modelled; they are spheres here, and do not turn",
        ),
        (
            (0..space.dimension).any(|axis| frame.walls[axis] && !space.walls[axis]),
            "has sides that are not periodic, but `box.sides` makes them so",
        ),
    ];
    all.into_iter().filter_map(|(holds, remark)| holds.then_some(remark.into())).collect()
}
