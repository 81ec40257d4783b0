//! `[[wall]]`: adding, shaping, heating and moving inner walls.

use eframe::egui::{Button, Ui};
use glam::DVec3;

use crate::app::session::Session;
use crate::app::units::{Dimension, Units};
use crate::app::widgets::{button, check, linear, logarithmic, row};
use crate::frame::{Frame, ParticlePicture, Picture};
use crate::scene::Settings;
use crate::scene::particles::{MOST_BODIES, Side, Wall, WallShape};
use crate::scene::touch::Point;
use crate::scene::view::Axis;

const AXES: [(Axis, &str); 3] = [(Axis::X, "x"), (Axis::Y, "y"), (Axis::Z, "z")];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Partition,
    Piston,
    HotPlate,
    Sphere,
    Cylinder,
}

const KINDS: [(Kind, &str, &str); 5] = [
    (Kind::Partition, "Partition", "A plane across the middle of the box"),
    (Kind::Piston, "Piston", "A plane at the top of the box, to push down by hand or with a load"),
    (Kind::HotPlate, "Hot plate", "A plane at the bottom of the box, with a temperature of its own"),
    (Kind::Sphere, "Sphere", "A round obstacle, or hollow, a container"),
    (Kind::Cylinder, "Cylinder", "A post, or hollow, a pipe"),
];

#[derive(Clone, Copy, PartialEq)]
enum Motion {
    ByHand,
    Free,
}

pub(super) fn name(wall: &Wall) -> &'static str {
    match wall.shape {
        WallShape::Plane if wall.free || wall.goal.is_some() => "Piston",
        WallShape::Plane => "Plane",
        WallShape::Sphere => "Sphere",
        WallShape::Cylinder => "Cylinder",
    }
}

/// The wall that the panel edits, which its handle chooses too.
pub(super) fn selected(ui: &Ui, new: Option<usize>) -> usize {
    ui.data_mut(|data| {
        let selected = data.get_temp_mut_or_default(eframe::egui::Id::unique("selected wall"));
        *selected = new.unwrap_or(*selected);
        *selected
    })
}

pub(in crate::app) fn show(ui: &mut Ui, session: &mut Session) {
    let (frame, settings) = (&session.status.frame, &mut session.draft);
    let Picture::Particles(picture) = &*frame.picture else { return };
    let dimension = super::dimension(settings);
    let mut at = selected(ui, None).min(settings.wall.len().saturating_sub(1));
    ui.horizontal_wrapped(|ui| {
        for (index, wall) in settings.wall.iter().enumerate() {
            if ui.add(Button::new(format!("{}  {}", index + 1, name(wall))).selected(index == at)).clicked() {
                at = index;
            }
        }
        ui.add_enabled_ui(settings.wall.len() < MOST_BODIES, |ui| {
            ui.menu_button("Add a wall", |ui| {
                for (kind, name, tip) in
                    KINDS.into_iter().filter(|kind| dimension == 3 || kind.0 != Kind::Cylinder)
                {
                    if ui.button(name).on_hover_text(tip).clicked() {
                        at = settings.wall.len();
                        add(kind, settings, picture, Units::of(ui));
                    }
                }
            })
        });
    });
    let Some(mut wall) = settings.wall.get(selected(ui, Some(at))).cloned() else { return };
    ui.push_id(at, |ui| {
        motion(ui, &mut wall, frame, at + 1, dimension);
        readings(ui, frame, at + 1, dimension);
        surface(ui, &mut wall, settings, picture.types);
        shape(ui, &mut wall, picture, dimension);
    });
    settings.wall[at] = wall;
    if button(ui, "Delete this wall", "The particles are left to fill its place") {
        settings.wall.remove(at);
    }
}

fn add(kind: Kind, settings: &mut Settings, picture: &ParticlePicture, units: Units) {
    let (low, size) = (DVec3::from(picture.origin), DVec3::from(picture.extent.map(f64::from)));
    let (dimension, mut usual) = (super::dimension(settings), Wall::default());
    usual.thickness *= units.natural(Dimension::Length);
    usual.speed *= units.natural(Dimension::Speed);
    usual.damping *= units.natural(Dimension::Time);
    usual.averaging *= units.natural(Dimension::Time);
    let (up, axis) = (dimension - 1, Some(Axis::ALL[dimension - 1]));
    let at = |height: f64| Some(Point(low + 0.5 * size + DVec3::AXES[up] * height));
    // Against a wall of the box, with a little of it showing.
    let end = 0.5 * size[up] + if settings.simulation_box.sides[up] == Side::Wall { -0.01 } else { 0.0 };
    let radius =
        (0.15 * size.to_array()[..dimension].iter().copied().fold(f64::INFINITY, f64::min)).round().max(1.0);
    let temperature = Some(2.0 * settings.dynamics.temperature.unwrap_or(1.0));
    settings.dynamics.pressure = None;
    settings.wall.push(match kind {
        Kind::Partition => usual,
        Kind::Piston => Wall { axis, center: at(end), goal: at(end), ..usual },
        Kind::HotPlate => Wall { axis, center: at(-end), temperature, ..usual },
        Kind::Sphere => Wall { shape: WallShape::Sphere, radius, ..usual },
        Kind::Cylinder => Wall { shape: WallShape::Cylinder, radius, ..usual },
    });
}

fn motion(ui: &mut Ui, wall: &mut Wall, frame: &Frame, number: usize, dimension: usize) {
    let reading = |name: &str| format!("wall_{number}_{name}");
    let now = DVec3::from(frame.sample.vector(&reading("position")).unwrap_or_default());
    let mut motion = if wall.free { Motion::Free } else { Motion::ByHand };
    let tip = "By hand it stays where you take it. Free, it is moved by the particles, its load and gravity";
    if row("Moves", tip).switch(ui, &mut motion, &[(Motion::ByHand, "By hand"), (Motion::Free, "Freely")]) {
        wall.free = motion == Motion::Free;
        wall.goal = Some(Point(now));
        // So that it starts in balance.
        let [below, above] = ["pressure", "pressure_above"].map(|name| frame.sample.number(&reading(name)));
        if let Some((below, above)) = below.zip(above).filter(|_| wall.free && wall.load == 0.0) {
            wall.load = format!("{:.1e}", below - above).parse().unwrap_or(0.0);
        }
    }
    if wall.free {
        if wall.shape == WallShape::Plane {
            // Far more than an ideal gas in the whole box would bear is a blow, which no step can follow.
            let density = frame.settings.simulation_box.density.unwrap_or(0.0).max(0.001);
            let units = frame.settings.units;
            let thermal = frame.settings.dynamics.temperature.unwrap_or(1.0).max(0.1) * units.boltz();
            let usual = density * thermal * units.nktv2p();
            row("Load", "A pressure that pushes it towards the low end of its axis")
                .unit(Dimension::Pressure)
                .slider(ui, &mut wall.load, logarithmic(0.1 * usual, 12.0 * usual).unscaled());
        }
        let mass = row("Mass", "A lighter wall trembles more").unit(Dimension::Mass);
        let usual = 100.0 * Units::of(ui).natural(Dimension::Mass);
        return mass.optional(
            ui,
            &mut wall.mass,
            "As heavy as a sheet of particles",
            usual,
            logarithmic(10.0, 1e4),
        );
    }
    let (mut goal, across) = (wall.goal.map_or(now, |goal| goal.0).to_array(), wall.across(dimension));
    let go_to = row(
        "Goes to",
        "Or drag its handle in the picture; while the run is paused, that puts it there at once",
    );
    let go_to = go_to.unit(Dimension::Length);
    let changed = match wall.shape {
        WallShape::Plane => go_to.number(ui, &mut goal[across.max_position()], 0.1),
        _ => go_to.vector(ui, &mut goal[..dimension], 0.1),
    };
    wall.goal = if changed { Some(Point(goal.into())) } else { wall.goal };
    let tip = "Far below the particles' speeds, a stroke can be undone; a fast one leaves heat";
    row("Speed", tip).unit(Dimension::Speed).slider(ui, &mut wall.speed, logarithmic(0.01, 5.0));
}

fn readings(ui: &mut Ui, frame: &Frame, number: usize, dimension: usize) {
    let Some(force) = frame.sample.vector(&format!("wall_{number}_force")) else { return };
    let unit = Units::of(ui).unit(Some(Dimension::Force));
    let parts: Vec<_> = force[..dimension].iter().map(|&part| format!("{:.2}", unit.shown(part))).collect();
    let tip = "That of the particles on the wall, averaged over a short time. The plots have its pressure, work and heat";
    row("Force on it", tip).with(ui, |ui| ui.label(format!("{}  {}", parts.join(",  "), unit.symbol)));
}

fn surface(ui: &mut Ui, wall: &mut Wall, settings: &Settings, types: usize) {
    let name =
        |kind: Option<u32>| kind.map_or("Smooth".into(), |kind| format!("Of {}", settings.type_name(kind)));
    let tip = "A smooth wall only pushes. One of particles is rough, and they are tied to it by springs";
    row("Surface", tip).custom_menu(ui, &name(wall.kind), |ui| {
        for kind in [None].into_iter().chain((1..=types as u32).map(Some)) {
            ui.selectable_value(&mut wall.kind, kind, name(kind));
        }
    });
    let usual = settings.dynamics.temperature.unwrap_or(1.0);
    let temperature =
        row("Wall temperature", "It heats or cools the particles next to it").unit(Dimension::Temperature);
    temperature.optional(ui, &mut wall.temperature, "Insulating", usual, linear(0.0, 5.0));
    let dimension = super::dimension(settings);
    let (across, mut slide) = (wall.across(dimension), wall.slide.0.to_array());
    if across.element_sum() < dimension as f64 {
        let tip =
            "The velocity of its surface along itself, as of a belt. A smooth wall then also takes up heat";
        row("Slides at", tip).unit(Dimension::Speed).vector(ui, &mut slide[..dimension], 0.01);
    }
    wall.slide = Point(DVec3::from(slide) * (1.0 - across));
    if wall.shape != WallShape::Plane && wall.kind.is_none() {
        row("Spin", "Of its surface, in radians per τ").slider(ui, &mut wall.spin, linear(-1.0, 1.0));
    } else {
        wall.spin = 0.0;
    }
}

fn shape(ui: &mut Ui, wall: &mut Wall, picture: &ParticlePicture, dimension: usize) {
    let (mut axis, is_plane) = (wall.axis(), wall.shape == WallShape::Plane);
    let label = if is_plane { "Normal" } else { "Axis" };
    if (is_plane || dimension == 3)
        && row(label, "It lies along the box").switch(ui, &mut axis, &AXES[..dimension])
    {
        *wall = Wall { axis: Some(axis), goal: None, slide: Point(DVec3::ZERO), ..wall.clone() };
    }
    let half = 0.5 * f64::from(picture.extent[..dimension].iter().copied().fold(f32::INFINITY, f32::min));
    if is_plane {
        let tip = "Particles feel each other through a wall that is thinner than their cutoff";
        row("Thickness", tip).unit(Dimension::Length).slider(ui, &mut wall.thickness, linear(1.0, 6.0));
        return;
    }
    row("Radius", "As far as the centres of particles come").unit(Dimension::Length).slider(
        ui,
        &mut wall.radius,
        linear(1.0, (0.95 * half).max(2.0)).unscaled(),
    );
    if check(ui, "Hollow", "Keep the particles inside. Those outside are removed", &mut wall.hollow) {
        wall.radius = (if wall.hollow { 0.9 } else { 0.3 } * half).floor().max(1.0);
    }
}
