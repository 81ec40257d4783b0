//! A step as a list of stages.
//!
//! The CPU goes through the list. For a GPU it is printed, as calls of the functions of the same names
//! in `kernels/particles/stages`. All fuse the stages that need only one particle into one pass.

use super::routine::{Pass, Routine};
use super::setup::Setup;
use crate::laws::dynamics::sums::Sums;
use crate::laws::print::{Language, Listing};
use crate::scene::particles::Integrator;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stage {
    /// Begins each particle's force, so it comes first.
    Pairs,
    BondedTerms,
    OutsideForces,
    /// Of inner walls. Groups that are moved take up all forces so far.
    BodyForces,
    /// Makes the velocities whole.
    Kick,
    ConstrainVelocities,
    /// Sums over each method's particles.
    Reduce,
    FitFlow,
    /// Thermostats, the barostat and drift removal decide how to scale the velocities.
    Control,
    ScaleVelocity,
    /// The minimiser decides, and may end the step.
    Fire,
    Descend,
    /// Walls heat, cool and drag the particles next to them.
    BodyFriction,
    Drift,
    ConstrainPositions,
    MoveBodies,
    /// The passes of a routine, by their numbers: a decision or a sum, one that changes each particle, and the
    /// last of a step.
    Common(usize),
    Own(usize),
    Move(usize),
    /// The box takes the shape that the routine has given it.
    Reshape,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    PlainStep,
    /// A step that depends on sums over all particles.
    ControlledStep,
    /// Forces, whole velocities and all sums, without moving anything.
    Measurement,
}

impl Purpose {
    pub fn name(self) -> &'static str {
        ["plain_step", "controlled_step", "measurement"][self as usize]
    }
}

impl Stage {
    /// Whether it works on one particle at a time, and needs nothing of the others that this step has made.
    pub fn is_local(self) -> bool {
        use Stage::*;
        !matches!(
            self,
            ConstrainVelocities
                | Reduce
                | FitFlow
                | Control
                | Fire
                | ConstrainPositions
                | MoveBodies
                | Common(_)
                | Reshape
        )
    }

    /// Whether it stores the particle itself.
    fn moves(self) -> bool {
        matches!(self, Self::Drift | Self::Move(_))
    }

    pub fn name(self) -> String {
        if let Self::Common(number) | Self::Own(number) | Self::Move(number) = self {
            return format!("pass_{number}");
        }
        let letters = format!("{self:?}").into_bytes().into_iter().map(char::from).enumerate();
        letters
            .flat_map(|(at, c)| [(at > 0 && c.is_uppercase()).then_some('_'), Some(c.to_ascii_lowercase())])
            .flatten()
            .collect()
    }
}

/// Each run of local stages, and each other stage by itself.
pub(crate) fn passes(stages: &[Stage]) -> impl Iterator<Item = &[Stage]> {
    stages.chunk_by(|first, next| first.is_local() && next.is_local())
}

impl Setup {
    pub fn stages(&self, purpose: Purpose) -> Vec<Stage> {
        let (all, is_rigid) = (&self.integration, self.constraints.is_some());
        let (moves, is_controlled) = (purpose != Purpose::Measurement, purpose == Purpose::ControlledStep);
        let watches = all.methods.iter().any(|method| all.watches(method));
        let stages = [
            (Stage::Pairs, true),
            (Stage::BondedTerms, self.molecules.is_some()),
            (Stage::OutsideForces, self.outside.any()),
            (Stage::BodyForces, self.bodies.any()),
            (Stage::Kick, true),
            (Stage::ConstrainVelocities, is_rigid),
            (Stage::Reduce, purpose != Purpose::PlainStep),
            (Stage::FitFlow, all.fits_flow() && (!moves || is_controlled && watches)),
            (Stage::Control, is_controlled && !all.minimises()),
            (Stage::ScaleVelocity, is_controlled && !all.minimises()),
            (Stage::Fire, is_controlled && all.minimises()),
            (Stage::Descend, is_controlled && all.minimises()),
            (Stage::BodyFriction, moves && self.bodies.have_friction()),
            (Stage::Drift, moves),
            (Stage::ConstrainPositions, moves && is_rigid),
            (Stage::MoveBodies, moves && self.bodies.any()),
        ];
        let stages = stages.into_iter().filter_map(|(stage, is_needed)| is_needed.then_some(stage));
        match &self.routine {
            Some(routine) => with_routine(stages.collect(), routine, moves),
            None => stages.collect(),
        }
    }

    /// Otherwise only the steps that remove the drift are.
    pub fn is_always_controlled(&self) -> bool {
        let all = &self.integration;
        all.minimises() || all.methods.iter().any(|method| all.watches(method))
    }

    /// Not 0 at each sum that the control of a step reads. A GPU totals no others.
    pub fn step_sums(&self) -> Sums<f64> {
        let (all, mut read) = (&self.integration, Sums::default());
        if let Some(routine) = &self.routine {
            return routine.force_sums();
        }
        let motion = &mut read.motion;
        if all.minimises() {
            [motion.power, motion.speed_squared, motion.force_squared, motion.max_force] = [1.0; 4];
            return read;
        }
        motion.kinetic = 1.0;
        motion.momentum = [1.0; 3].into();
        if all.barostat.is_on() {
            motion.force_squared_per_mass = all.uses(Integrator::Langevin).into();
            read.forces.virial[..3].fill(1.0);
            read.forces.constraint_virial[..3].fill(self.constraints.is_some().into());
        }
        read
    }

    /// For dispatches that are queued before their step is known.
    pub fn purpose_of_every_step(&self) -> Purpose {
        let is_controlled = self.is_always_controlled() || self.integration.remove_drift_every > 0;
        if is_controlled { Purpose::ControlledStep } else { Purpose::PlainStep }
    }

    pub fn print_stages(&self, listing: &mut Listing) {
        self.routine.iter().for_each(|routine| routine.print(listing));
        for purpose in [Purpose::PlainStep, Purpose::ControlledStep, Purpose::Measurement] {
            let (name, stages) = (purpose.name(), self.stages(purpose));
            if listing.language == Language::Wgsl {
                let fused = passes(&stages).enumerate().filter(|(_, pass)| pass[0].is_local());
                fused
                    .for_each(|(number, pass)| listing.push(&entry_point(&format!("{name}_{number}"), pass)));
                continue;
            }
            listing.push(&format!("template <class Step> DEVICE void {name}(Step& s) {{\n"));
            passes(&stages).for_each(|pass| listing.push(&printed(pass)));
            listing.push("}\n\n");
        }
    }
}

/// The routine's passes take the place of the kick and the drift. A first decision needs no forces, and goes ahead.
fn with_routine(usual: Vec<Stage>, routine: &Routine, moves: bool) -> Vec<Stage> {
    let numbers = if moves { 0..routine.first_of_look } else { routine.first_of_look..routine.passes.len() };
    let passes = numbers.flat_map(|number| match routine.passes[number] {
        Pass::Constrain(_) => vec![Stage::Own(number), Stage::ConstrainVelocities],
        Pass::Finish(_) if !moves => vec![Stage::Own(number)],
        Pass::Finish(_) if routine.reshapes => vec![Stage::Move(number), Stage::Reshape],
        Pass::Finish(_) => vec![Stage::Move(number)],
        _ => vec![Stage::Common(number)],
    });
    let mut passes = passes.peekable();
    let first = passes.next_if(
        |stage| matches!(*stage, Stage::Common(at) if matches!(routine.passes[at], Pass::Decide(..))),
    );
    let kick = usual.iter().position(|stage| *stage == Stage::Kick).unwrap_or_default();
    let rest = usual[kick..]
        .iter()
        .filter(|stage| matches!(stage, Stage::Reduce | Stage::ConstrainPositions | Stage::MoveBodies));
    first.into_iter().chain(usual[..kick].iter().copied()).chain(passes).chain(rest.copied()).collect()
}

/// Of WGSL, for a pass of local stages.
fn entry_point(name: &str, pass: &[Stage]) -> String {
    let (begins, ends) = (pass[0] == Stage::Pairs, pass.last().is_some_and(|stage| stage.moves()));
    let calls =
        (!begins).then(|| "take_up".to_owned()).into_iter().chain(pass.iter().map(|stage| stage.name()));
    let calls: String = calls.chain((!ends).then(|| "store".to_owned())).map(|name| name + "(); ").collect();
    format!(
        "@compute @workgroup_size(BLOCK) fn {name}(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {{
    if !is_stepping() {{ return; }}
    if take(item_of(group, thread)) {{ {calls}}}
    {}
}}\n\n",
        if ends { "leave_heat(thread);" } else { "leave_force_sums(group, thread);" }
    )
}

/// After a pass that changes particles, all threads wait for each other.
fn printed(pass: &[Stage]) -> String {
    let (each, stages) = match pass {
        [Stage::Pairs, rest @ ..] => ("pairs", rest),
        [first, ..] if first.is_local() => ("each_particle", pass),
        [stage @ (Stage::Fire | Stage::Common(_))] => {
            return format!("    {}(s);\n    if (s.status != DONE) return;\n", stage.name());
        }
        [Stage::ConstrainVelocities | Stage::ConstrainPositions] => {
            return format!("    {}(s);\n    wait(s);\n", pass[0].name());
        }
        _ => return format!("    {}(s);\n", pass[0].name()),
    };
    let store = (!stages.last().is_some_and(|stage| stage.moves())).then(|| "store".to_owned());
    let calls: String = stages
        .iter()
        .map(|stage| stage.name())
        .chain(store)
        .map(|name| format!("        {name}(s, p);\n"))
        .collect();
    format!("    {each}(s, [&](auto& p) {{\n{calls}    }});\n    wait(s);\n")
}
