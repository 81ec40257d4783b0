//! The switches of `[observe]`.

use eframe::egui::{RichText, Ui};

use super::dimension;
use crate::app::session::Session;
use crate::app::theme;
use crate::app::units::{Dimension, Units};
use crate::app::widgets::{button, check, group, linear, logarithmic, row, strong};
use crate::frame::{Frame, ParticlePicture};
use crate::scene::Action;
use crate::scene::particles::{Integrator, Observe};
use crate::scene::view::Axis;

pub(super) fn show(ui: &mut Ui, session: &mut Session, picture: &ParticlePicture) {
    let (frame, dimension) = (session.status.frame.clone(), dimension(&session.draft));
    let observe = &mut session.draft.observe;
    ui.weak("Each adds a plot, and costs some speed.");
    if picture.populations.len() > 1 || observe.by_species {
        let tip = "Also for each species: g(r), structure factor, density, displacement and diffusion";
        check(ui, "By species", tip, &mut observe.by_species);
    }
    let tip = "Smooth profiles, g(r), structure factor and cluster sizes, with error bars";
    check(ui, "Average over time", tip, &mut observe.average);
    let tip = "Forget what has been gathered. Any change of the physics does so too";
    let gathers = observe.accumulates() && has_time(&frame);
    if ui.add_enabled_ui(gathers, |ui| button(ui, "Start averages afresh", tip)).inner {
        session.act(Action::ResetAverages);
    }
    group(ui, "Motion", |ui| motion(ui, session, &frame));
    group(ui, "Structure", |ui| structure(ui, &mut session.draft.observe, &frame, picture));
    group(ui, "Along an axis", |ui| profiles(ui, &mut session.draft.observe, &frame, dimension));
}

fn motion(ui: &mut Ui, session: &mut Session, frame: &Frame) {
    let observe = &mut session.draft.observe;
    check(ui, "Speed distribution", "Beside Maxwell's at the same temperature", &mut observe.speeds);
    let tip = "Levels off in a solid, and grows steadily in a fluid";
    check(ui, "Mean-square displacement", tip, &mut observe.msd);
    let tip = "Take the present positions as the origin of the displacement";
    if observe.msd && button(ui, "Measure from here", tip) {
        session.act(Action::ResetDisplacement);
    }
    let observe = &mut session.draft.observe;
    let tip = "The integral of the velocity autocorrelation, after Green and Kubo";
    check(ui, "Diffusion constant", tip, &mut observe.diffusion);
    if observe.diffusion {
        result(ui, frame, "diffusion");
    }
    let tip = "The integral of the stress autocorrelation in a fluid at rest, after Green and Kubo";
    check(ui, "Viscosity", tip, &mut observe.viscosity);
    if observe.viscosity {
        result(ui, frame, "viscosity");
    }
    if observe.correlates() {
        let tip =
            "How far the autocorrelations are followed: just long enough for their integrals to level off";
        let time = row("Correlation time", tip).unit(Dimension::Time);
        time.slider(ui, &mut observe.correlation_time, logarithmic(0.5, 100.0));
    }
    let tip = "Its six components, which differ under shear or across a surface";
    check(ui, "Pressure tensor", tip, &mut observe.pressure_tensor);
}

fn structure(ui: &mut Ui, observe: &mut Observe, frame: &Frame, picture: &ParticlePicture) {
    let tip = "How likely two particles are to be r apart, relative to a gas";
    check(ui, "Radial distribution g(r)", tip, &mut observe.rdf);
    if observe.rdf {
        let range = row("Range of g(r)", "In σ; at most half the box is used").unit(Dimension::Length);
        let usual = 4.0 * Units::of(ui).natural(Dimension::Length);
        range.slider_or(ui, &mut observe.rdf_range, usual, linear(1.0, 10.0));
    }
    let tip = "What X-rays would see: sharp peaks from a crystal, and broad ones from a liquid";
    check(ui, "Structure factor S(k)", tip, &mut observe.structure_factor);
    let tip = "How much is crystal, and which; in two dimensions, 5- and 7-fold sites";
    check(ui, "Shares of each structure", tip, &mut observe.structure);
    if !picture.bonds.is_empty() || observe.gyration {
        check(ui, "Radius of gyration", "The size of the molecules", &mut observe.gyration);
    }
    let tip = "Drops, micelles and grains: how many there are, and of how many molecules";
    check(ui, "Cluster sizes", tip, &mut observe.clusters);
    if !observe.clusters {
        return;
    }
    let tip = "Particles nearer than so many diameters are in one cluster; put it in the first dip of g(r)";
    row("Contact range", tip).slider(ui, &mut observe.cluster_range, linear(1.0, 3.0));
    if picture.populations.len() > 1 {
        let (chosen, name) = (&mut observe.cluster_types, |kind| frame.settings.type_name(kind));
        let names: Vec<_> = chosen.iter().map(|&kind| name(kind)).collect();
        let current = if chosen.is_empty() { "All species".into() } else { names.join(", ") };
        row("Contacts of", "Such as only the tails of a soap").custom_menu(ui, &current, |ui| {
            for kind in 1..=picture.populations.len() as u32 {
                let mut is_chosen = chosen.contains(&kind);
                if ui.checkbox(&mut is_chosen, name(kind)).changed() {
                    chosen.retain(|&other| other != kind);
                    chosen.extend(is_chosen.then_some(kind));
                }
            }
        });
    }
}

fn profiles(ui: &mut Ui, observe: &mut Observe, frame: &Frame, dimension: usize) {
    check(ui, "Density profile", "The density in slices of the box", &mut observe.profile);
    let had_motion = observe.profiles_motion();
    check(ui, "Velocity profile", "The flow in each slice", &mut observe.velocity_profile);
    check(ui, "Temperature profile", "In each slice, without its flow", &mut observe.temperature_profile);
    // At one instant these are mostly noise.
    observe.average |= observe.profiles_motion() && !had_motion;
    let tip = "Of a slab of liquid with two faces across the axis, from the pressure tensor";
    check(ui, "Surface tension", tip, &mut observe.surface_tension);
    if observe.surface_tension {
        result(ui, frame, "surface_tension");
    }
    if observe.has_profile() || observe.surface_tension {
        let axes = [(None, "Longest"), (Some(Axis::X), "x"), (Some(Axis::Y), "y"), (Some(Axis::Z), "z")];
        row("Axis", "The slices lie across it").switch(ui, &mut observe.profile_axis, &axes[..=dimension]);
    }
    if observe.has_profile() {
        let tip = "Fewer are less noisy, and more show finer layers";
        row("Slices", tip).slider(ui, &mut observe.profile_slices, logarithmic(8.0, 512.0));
        let tip = "Shift a periodic axis so that a slab or a drop stays in the middle";
        check(ui, "Keep centred", tip, &mut observe.profile_centered);
    }
}

/// A minimisation and a trajectory have none to average over.
fn has_time(frame: &Frame) -> bool {
    let plays = frame.settings.particles.as_ref().is_some_and(|keys| keys.play);
    !plays && frame.settings.dynamics.integrator != Integrator::Fire
}

/// An average with its error, and a warning if it is the end of an integral that has not levelled off.
fn result(ui: &mut Ui, frame: &Frame, name: &str) {
    let error_name = format!("{name}_error");
    let (Some(value), Some(error)) = (frame.sample.number(name), frame.sample.number(&error_name)) else {
        ui.weak(if has_time(frame) {
            "Gathering samples while the run plays…"
        } else {
            "Only dynamics has one."
        });
        return;
    };
    let unit = Units::of(ui).unit(frame.sample.dimension(name));
    let decimals = (1.0 - (error * unit.factor).log10().floor()).clamp(0.0, 9.0) as usize;
    let text =
        format!("{:.decimals$} ± {:.decimals$} {}", unit.shown(value), error * unit.factor, unit.symbol);
    ui.label(strong(&text)).on_hover_text("One standard error: two times in three, the truth lies within it");
    let integral = frame.curves.iter().find_map(|curve| curve.column(name));
    let late_gain = integral.and_then(|integral| Some(value - integral.get(2 * integral.len() / 3)?));
    if late_gain.is_some_and(|gain| gain.abs() > (2.0 * error).max(0.05 * value.abs())) {
        let warning = "Its integral has not levelled off: lengthen the correlation time.";
        ui.label(RichText::new(warning).color(theme::of(ui).warning));
    }
}
