//! The card with the state of the particle or site that was clicked.

use eframe::egui::{Align, Color32, Label, Layout, Rect, RichText, ScrollArea, Sense, Ui, pos2, vec2};
use glam::{DVec3, Vec3};

use super::bar::{MARGIN, card};
use super::picker::Picker;
use super::{ellipsoid, marks};
use crate::app::session::Session;
use crate::app::units::{Dimension, Units};
use crate::app::widgets::{button, counted, short, strong};
use crate::app::{theme, trajectory};
use crate::engine::live::Request;
use crate::frame::{Content, Inspection, ParticleFacts, SiteFacts};
use crate::render::Camera;
use crate::scene::Action;
use crate::scene::touch::Choice;
use crate::scene::view::Clip;

const WIDTH: f32 = 236.0;

/// At the top right of the picture, unless a tool's options have `taken` its place.
pub(super) fn show(
    ui: &mut Ui,
    picker: &Picker,
    taken: Rect,
    inspection: &Inspection,
    camera: &mut Camera,
    session: &mut Session,
) {
    let area = picker.area.shrink(MARGIN);
    let left = area.right() - WIDTH;
    if left < taken.right() {
        return;
    }
    let (title, point) = match inspection {
        Inspection::Particle(facts) => (format!("Particle {}", facts.id), facts.place),
        Inspection::Site(SiteFacts { site, .. }) => {
            (format!("Site {}, {}, {}", site.x, site.y, site.z), site.as_vec3())
        }
    };
    card(ui, "inspector", Rect::from_min_max(pos2(left, area.top()), area.max), 8, |ui| {
        ui.spacing_mut().item_spacing = vec2(4.0, 2.0);
        ui.spacing_mut().interact_size.y = 16.0;
        ui.spacing_mut().button_padding = vec2(6.0, 2.0);
        ends(ui, Label::new(strong(&title)), "", |ui| {
            if ui.button("×").accessible_name("Close the inspector").on_hover_text("Close (Esc)").clicked() {
                session.send(Request::Inspect(None));
            }
        });
        ScrollArea::vertical().show(ui, |ui| {
            match inspection {
                Inspection::Particle(facts) => {
                    let species = picker.frame.settings.type_name(facts.kind);
                    particle(ui, facts, &species, if picker.bounds.flat { 2 } else { 3 });
                }
                Inspection::Site(facts) => site(ui, facts, picker),
            }
            ui.add_space(3.0);
            ui.horizontal(|ui| buttons(ui, inspection, point, picker, camera, session));
        });
    });
}

/// A label at the left of a line, and something at its right.
fn ends(ui: &mut Ui, label: Label, tip: &str, right: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        let label = ui.add(label);
        if !tip.is_empty() {
            label.on_hover_text(tip);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), right);
    });
}

fn inked(ui: &mut Ui, name: &str, ink: Color32, tip: &str, value: String) {
    let label = Label::new(RichText::new(name).size(12.0).color(ink));
    ends(ui, label, tip, |ui| drop(ui.add(Label::new(RichText::new(value).size(12.0)).truncate())));
}

fn fact(ui: &mut Ui, name: &str, tip: &str, value: String) {
    inked(ui, name, theme::of(ui).faint, tip, value);
}

/// To the same decimals, so that the line holds still.
fn numbers(values: &[f64], digits: f64) -> String {
    let largest = values.iter().fold(1.0, |largest: f64, value| largest.max(value.abs()));
    let decimals = (digits - 1.0 - largest.log10().floor()) as usize;
    let text = |value: &f64| match format!("{value:.decimals$}") {
        _ if largest >= 1e5 => format!("{value:.0e}"),
        text if text.parse() == Ok(0.0) => text.replace('-', ""),
        text => text,
    };
    values.iter().map(text).collect::<Vec<_>>().join("  ")
}

fn particle(ui: &mut Ui, facts: &ParticleFacts, species: &str, dimension: usize) {
    let (units, [inner, outer, _]) = (Units::of(ui), marks::inks(ui));
    let vector = |quantity, vector: DVec3| {
        let unit = units.unit(Some(quantity));
        let parts = vector.to_array().map(|part| unit.shown(part));
        format!("{} {}", numbers(&parts[..dimension], 3.0), unit.symbol)
    };
    let pinned = if facts.pinned { ", pinned" } else { "" };
    let mass = units.show(Dimension::Mass, facts.mass);
    fact(ui, "Species", "And its mass", format!("{species}, mass {mass}{pinned}"));
    fact(ui, "Position", "Wrapped into the box", vector(Dimension::Length, facts.position));
    fact(ui, "Velocity", "Along each axis", vector(Dimension::Speed, facts.velocity));
    let tip = "Of pairs, bonds, walls, gravity and the spring. A pin cancels it";
    fact(ui, "Force", tip, vector(Dimension::Force, facts.force));
    let kinetic =
        0.5 * facts.mass * units.stated().unwrap_or_default().mvv2e() * facts.velocity.length_squared();
    fact(ui, "Kinetic energy", "m v²/2", units.show(Dimension::Energy, kinetic));
    let tip = "Half of each of its pairs, its share of each bond, and all of its wall's or spring's";
    fact(ui, "Potential energy", tip, units.show(Dimension::Energy, facts.energy));
    ui.separator();
    let length = |length| units.show(Dimension::Length, length);
    let within = facts.neighbours.iter().filter(|other| other.interacts).count();
    match facts.cutoff {
        Some(cutoff) => {
            let tip = "The solid sphere, and the neighbours within it, which it feels";
            let count = counted(within as u64);
            inked(ui, &format!("Cutoff {}", length(cutoff)), inner, tip, format!("{count} within"));
            let tip = "The dashed sphere. A neighbour list holds these too, in case they come closer before it is rebuilt";
            let more = counted((facts.neighbours.len() - within) as u64);
            inked(ui, &format!("Skin {}", length(facts.skin)), outer, tip, format!("{more} more"));
        }
        None => inked(ui, "No cutoff", inner, "Only the nearest are marked", "it feels all others".into()),
    }
    let nearest =
        facts.neighbours.first().map(|other| format!("{}, at {}", other.id, length(other.offset.length())));
    fact(ui, "Nearest", "Its id and distance", nearest.unwrap_or("none in reach".into()));
}

fn site(ui: &mut Ui, facts: &SiteFacts, picker: &Picker) {
    if !matches!(facts.content, Content::Solid) {
        let (rect, picture) = ui.allocate_exact_size(vec2(ui.available_width(), 96.0), Sense::hover());
        ellipsoid::paint(&ui.painter_at(rect), &facts.content, picker.axes(), rect.center(), 60.0);
        picture.on_hover_text(
            "As the camera sees it. Each axis of a tensor's ellipsoid is the molecules' mean square along it: a cigar \
             is ordered, a ball isotropic, and a pancake the core of a defect",
        );
    }
    let line = |vector: DVec3| numbers(&vector.to_array(), 4.0);
    match &facts.content {
        Content::Solid => return drop(ui.weak("It is part of an object.")),
        Content::Spin(spin) => fact(ui, "Spin", "A unit vector", line(*spin)),
        Content::Tensor(tensor) => {
            fact(ui, "Order S", "The largest eigenvalue of Q", short(tensor.eigenvalues.x));
            fact(ui, "Director", "Its eigenvector, which has no head", line(tensor.axes.x_axis));
            fact(ui, "Eigenvalues", "They add up to 0", line(tensor.eigenvalues));
            let tip = "0 where two eigenvalues are equal, and at most 1";
            fact(ui, "Biaxiality", tip, format!("{:.3}", tensor.biaxiality));
            for (row, name) in ["Qx", "Qy", "Qz"].into_iter().enumerate() {
                fact(ui, name, "A row of the tensor", line(tensor.matrix.row(row)));
            }
        }
    }
    let turns = facts.turns.map(|turn| turn.map_or("–".into(), |turn| format!("{turn:.1}°")));
    fact(ui, "To neighbours", "How far the field turns to the next site along x, y and z", turns.join("  "));
}

fn buttons(
    ui: &mut Ui,
    inspection: &Inspection,
    point: Vec3,
    picker: &Picker,
    camera: &mut Camera,
    session: &mut Session,
) {
    if button(ui, "Go to", "Turn the camera to it") {
        camera.look_at(picker.drawn(point), &picker.bounds);
    }
    let Inspection::Particle(facts) = inspection else { return };
    let clip = &mut session.draft.view.clip;
    if clip.cuts() {
        if button(ui, "Uncut", "Take all clipping planes away") {
            *clip = Clip::default();
        }
    } else if !picker.bounds.flat && button(ui, "Cut open", "Clip away all that lies in front of it") {
        *clip = picker.bounds.cut_open_to(point, picker.axes().z_axis);
    }
    if trajectory::frame_and_count(&session.status).is_some() {
        return;
    }
    let one = || Choice::one(facts.id);
    if button(ui, if facts.pinned { "Unpin" } else { "Pin" }, "A pinned particle stays where it is") {
        session.act(if facts.pinned { Action::Unpin(one()) } else { Action::Pin(one()) });
    }
    if button(ui, "Delete", "Its bonds go with it") {
        session.act(Action::DeleteParticles(one()));
    }
}
