//! The units of a start, and the defaults that follow from them.

use super::Stated;
use crate::base::units::Units;
use crate::scene::Settings;
use crate::scene::particles::Wall;
use crate::system::System;

/// Takes the units that a file names, unless the scene has its own. Gives a remark to follow the file's name.
pub(super) fn adopt(named: Option<&str>, settings: &mut Settings, stated: Stated) -> Option<String> {
    let (name, own) = (named.filter(|name| *name != settings.units.name())?, settings.units.name());
    let is_open = settings.units.is_reduced() && !stated("units");
    let Some(units) = Units::named(name).filter(|_| is_open) else {
        return Some(format!("is in `{name}` units, but its numbers are taken as `{own}` ones"));
    };
    settings.units = units;
    Some(format!("is in `{name}` units, and so is the run"))
}

/// What stands for σ in a default: the largest diameter, and in reduced units 1.
pub(super) fn length(settings: &Settings, types: usize) -> f64 {
    match settings.units {
        Units::Lj => 1.0,
        _ => settings.pair.diameters(types).into_iter().fold(0.0, f64::max),
    }
}

/// The defaults are in reduced units. In others a time stays the same number of steps, and a length of diameters.
pub(super) fn scale_defaults(settings: &mut Settings, system: &System, dimension: usize, stated: Stated) {
    let (units, usual) = (settings.units, Settings::default());
    if units.is_reduced() {
        return;
    }
    let scale = |key: &str, value: &mut f64, usual: f64, factor: f64| {
        if *value == usual && !stated(key) {
            *value = format!("{:.2e}", usual * factor).parse().unwrap_or(usual);
        }
    };
    let length = length(settings, system.masses.len());
    let Settings { dynamics, observe, simulation_box, wall, .. } = settings;
    scale("dynamics.dt", &mut dynamics.dt, usual.dynamics.dt, units.dt() / usual.dynamics.dt);
    let time = dynamics.dt / usual.dynamics.dt;
    scale("dynamics.damping", &mut dynamics.damping, usual.dynamics.damping, time);
    scale("dynamics.pressure_damping", &mut dynamics.pressure_damping, usual.dynamics.pressure_damping, time);
    scale("observe.correlation_time", &mut observe.correlation_time, usual.observe.correlation_time, time);
    let thermal =
        dynamics.temperature.filter(|temperature| *temperature > 0.0).unwrap_or(1.0) * units.boltz();
    let per_pressure = length.powi(dimension as i32) / (thermal * units.nktv2p());
    scale(
        "dynamics.compressibility",
        &mut dynamics.compressibility,
        usual.dynamics.compressibility,
        per_pressure,
    );
    let stiffness = system.inertias().into_iter().fold(f64::INFINITY, f64::min) / (time * time);
    scale(
        "box.wall_stiffness",
        &mut simulation_box.wall_stiffness,
        usual.simulation_box.wall_stiffness,
        stiffness,
    );
    let usual = Wall::default();
    for (number, wall) in (1..).zip(wall) {
        let key = |name: &str| format!("wall.{number}.{name}");
        scale(&key("thickness"), &mut wall.thickness, usual.thickness, length);
        scale(&key("radius"), &mut wall.radius, usual.radius, length);
        scale(&key("damping"), &mut wall.damping, usual.damping, time);
        scale(&key("averaging"), &mut wall.averaging, usual.averaging, time);
        scale(&key("speed"), &mut wall.speed, usual.speed, 0.2 * length / time);
    }
}
