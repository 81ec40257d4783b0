//! Saying what a run takes for granted where neither its file nor its scene speaks.

use std::fmt::Debug;

use crate::formats::snapshot::Physics;
use crate::scene::Settings;
use crate::scene::particles::{PairEntry, Particles, Style};
use crate::system::System;
use crate::system::columns::PINNED;

/// Whether the user has chosen the value of a dotted key, as opposed to leaving it to its default.
pub(crate) type Stated<'a> = &'a dyn Fn(&str) -> bool;

/// What a file has told of its run.
#[derive(Default)]
pub(super) struct Told {
    pub units: Option<String>,
    pub walls: [bool; 3],
    pub physics: Option<Physics>,
    /// Whether the whole pair potential is the one that the file was saved with.
    pub gives_pair: bool,
    pub names_pair_style: bool,
    /// Whether the scene has pair coefficients of its own, and so owes the file none.
    pub scene_has_pairs: bool,
    pub is_trajectory: bool,
    pub lacks_velocities: bool,
    pub lacks_masses: bool,
    /// Whether its format has no room for them.
    pub lacks_bonds: bool,
}

impl Told {
    fn gives(&self, key: &str) -> bool {
        self.physics.as_ref().is_some_and(|physics| physics.keys.contains_key(key))
    }
}

/// Remarks to follow the file's name. `settings` hold the file's coefficients by now.
pub(super) fn remarks(
    told: &Told,
    system: &System,
    keys: &Particles,
    settings: &Settings,
    stated: Stated,
) -> Vec<String> {
    let mut remarks = Vec::new();
    // A script or a scene around the file is the place for what the file cannot hold.
    let is_alone = !stated("particles.file");
    let is_still = || system.particles.iter().all(|particle| particle.velocity == glam::DVec3::ZERO);
    let only_scales = settings.dynamics.integrator.scales_velocities();
    if (told.lacks_velocities || (only_scales && is_still()))
        && keys.temperature.is_none()
        && !stated("particles.temperature")
    {
        remarks.push(
            "has no velocities, so the particles start at rest; `particles.temperature` draws some".into(),
        );
    }
    let assumed = assumed(told, system, settings, stated).join(", ");
    if !assumed.is_empty() {
        remarks.push(format!("does not give all of the forces; assumed are {assumed}. --set changes them"));
    }
    match &told.physics {
        Some(physics) => {
            let is_heeded = |key: &str| stated(key) || (told.scene_has_pairs && key.starts_with("pair."));
            let unheeded = settings.differences_from(&physics.keys, is_heeded).join(", ");
            if !unheeded.is_empty() {
                remarks.push(format!("was saved with {unheeded}, which the scene does not set"));
            }
            if !physics.lacks.is_empty() && (is_alone || told.lacks_bonds) {
                remarks.push(format!("was saved without {}", physics.lacks.join(" and ")));
            }
        }
        None if is_alone && told.is_trajectory => {
            let masses =
                if told.lacks_masses && keys.masses.is_empty() { ", and all masses are 1" } else { "" };
            let first = if told.lacks_bonds { "bonds" } else { "walls" };
            remarks.push(format!("holds no {first}, pins, gravity, time step or thermostat{masses}"));
        }
        None => {}
    }
    if let pinned @ 1.. = system.columns.marked(PINNED).count() {
        remarks.push(format!("pins {pinned} particle(s); `particles.ignore_pins` frees them"));
    }
    if told.lacks_bonds && !settings.bonded.bonds.is_empty() {
        remarks.push("holds no bonds, so [bonded] has no effect".into());
    }
    remarks
}

/// The keys of the forces that were left to their defaults.
fn assumed(told: &Told, system: &System, settings: &Settings, stated: Stated) -> Vec<String> {
    let (pair, mut assumed) = (&settings.pair, Vec::new());
    let mut assume = |is_open: bool, key: &str, value: &dyn Debug| {
        let shown = || format!("{key}={value:?}").to_lowercase().replace(' ', "");
        assumed.extend((is_open && !stated(key)).then(shown));
    };
    let (entries, types) = (&pair.coefficients, system.masses.len());
    let lacks_pair = !told.scene_has_pairs && !told.gives_pair;
    if lacks_pair {
        let (is_cut, is_bare) = (!pair.style.law().ends_itself, entries.is_empty());
        let lacks_commands = is_cut && (is_bare || !told.gives("pair.cutoff"));
        let mut open = entries.iter().filter(|entry| entry.cutoff.is_none()).peekable();
        let lacks_cutoff = lacks_commands && (is_bare || open.peek().is_some());
        assume(is_bare || !told.names_pair_style, "pair.style", &pair.style);
        let common = pair.common_cutoff();
        let factor = pair.usual_cutoff(&PairEntry::default());
        let cutoffs: Vec<f64> = open.clone().map(|entry| pair.usual_cutoff(entry)).collect();
        if cutoffs.iter().all(|&cutoff| cutoff == common) {
            assume(lacks_cutoff, "pair.cutoff", &common);
        } else if open.all(|entry| pair.usual_cutoff(entry) == factor * pair.diameter(entry)) {
            assume(lacks_cutoff, "pair.cutoff", &format_args!("{factor}*sigma"));
        } else {
            assume(lacks_cutoff, "pair.cutoff", &format_args!("{cutoffs:.3?}"));
        }
        assume(lacks_commands, "pair.shift", &pair.shift);
        assume(!is_bare && entries.len() < types * (types + 1) / 2, "pair.mix", &pair.mix);
    }
    let lacks_scale = !system.topology.bonds.is_empty() && told.physics.is_none();
    assume(lacks_scale, "bonded.pair_scale", &settings.bonded.pair_scale());
    if lacks_pair && entries.is_empty() && !stated("pair.style") {
        assumed.push("epsilon = sigma = 1 for every type".into());
    }
    assumed
}
