//! The types of particles as species: each with a name, a mass, a size and an attraction.

use eframe::egui::{Button, Ui};

use crate::app::session::Session;
use crate::app::tools::chip;
use crate::app::units::Dimension;
use crate::app::widgets::{button, counted, linear, logarithmic, row};
use crate::frame::ParticlePicture;
use crate::laws::parameter::{EPSILON, SIGMA};
use crate::scene::Settings;
use crate::scene::particles::{MOST_TYPES, Pair, PairEntry, PairStyle, letter_of, rising};

/// More than so many are chosen from a menu.
const MOST_BUTTONS: usize = 8;

/// All of them, and the controls of the one that is `chosen`.
pub(super) fn show(ui: &mut Ui, session: &mut Session, picture: &ParticlePicture, chosen: &mut u32) {
    let settings = &mut session.draft;
    let types = settings.particles.as_ref().map_or(1, |keys| keys.masses.len().max(1));
    *chosen = (*chosen).clamp(1, types as u32);
    let population = |kind: u32| picture.populations.get(kind as usize - 1).copied().unwrap_or(0);
    if types > MOST_BUTTONS {
        row("Species", "The one to edit and to fill with").custom_menu(
            ui,
            &settings.type_name(*chosen),
            |ui| {
                (1..=types as u32)
                    .for_each(|kind| _ = ui.selectable_value(chosen, kind, settings.type_name(kind)));
            },
        );
    }
    ui.horizontal_wrapped(|ui| {
        for kind in (1..=types as u32).filter(|_| types <= MOST_BUTTONS) {
            let name = settings.type_name(kind);
            let entry = ui.add(chip(ui, kind, &name, kind == *chosen));
            let tip = format!(
                "{} particles. Click to edit it, and to fill with it",
                counted(population(kind) as u64)
            );
            if entry.accessible_name(format!("Species {name}")).on_hover_text(tip).clicked() {
                *chosen = kind;
            }
        }
    });
    ui.horizontal(|ui| {
        if types < MOST_TYPES
            && button(ui, "Add a species", "Another kind of particle, at first like this one")
        {
            *chosen = add(settings, *chosen);
        }
        let is_spare = types > 1 && *chosen as usize == types && population(*chosen) == 0;
        let tip = "The last species can go while it has no particles";
        if ui
            .add_enabled(is_spare, Button::new("Remove it"))
            .on_hover_text(tip)
            .on_disabled_hover_text(tip)
            .clicked()
        {
            *chosen = remove_last(settings);
        }
    });
    ui.push_id(*chosen, |ui| properties(ui, settings, *chosen));
}

fn properties(ui: &mut Ui, settings: &mut Settings, kind: u32) {
    let (index, types) = (kind as usize - 1, settings.particles.as_ref().map_or(1, |keys| keys.masses.len()));
    let renamed = row("Name", "Shown in the picture's key and in plots. Press Enter")
        .text(ui, &settings.type_name(kind));
    let Some(keys) = settings.particles.as_mut().filter(|_| index < types) else { return };
    if let Some(name) = renamed {
        keys.name_type(kind, name.trim());
    }
    let mass = row("Mass", "Velocities stay as they are").unit(Dimension::Mass);
    mass.slider(ui, &mut keys.masses[index], logarithmic(0.1, 100.0));

    let pair = &mut settings.pair;
    let old = pair.like_entries(kind as usize).swap_remove(index);
    let (mut own, style) = (old.clone(), pair.style_of(&old));
    let mut diameter = own.values.get(&SIGMA);
    let size = row("Diameter", "σ of its pair potential. Grow it slowly where it is crowded")
        .unit(Dimension::Length);
    if style.keys().any(|key| key.key == SIGMA.key) && size.slider(ui, &mut diameter, logarithmic(0.5, 5.0)) {
        own.cutoff = own.cutoff.map(|cutoff| cutoff * diameter / own.values.get(&SIGMA));
        own.values.set(&SIGMA, diameter);
    }
    if matches!(style, PairStyle::Lj | PairStyle::Wca) {
        let mut depth = if style == PairStyle::Wca { 0.0 } else { own.epsilon() };
        let tip = "The depth ε of its well. At 0 it only repels, its like and all others";
        if row("Attraction", tip).unit(Dimension::Energy).slider(ui, &mut depth, linear(0.0, 3.0)) {
            let (style, epsilon) = if depth > 0.0 { (PairStyle::Lj, depth) } else { (PairStyle::Wca, 1.0) };
            own.style = Some(style).filter(|&style| style != pair.style);
            own.values.set(&EPSILON, epsilon);
        }
    }
    if own != old {
        set_like_entry(pair, own, types);
    }
}

/// Returns the new type, which is like `model`.
fn add(settings: &mut Settings, model: u32) -> u32 {
    let Some(keys) = &mut settings.particles else { return model };
    keys.masses.push(keys.masses[model as usize - 1]);
    let kind = keys.masses.len() as u32;
    keys.name_type(kind, &letter_of(kind as usize - 1).map_or(format!("Type {kind}"), String::from));
    let like = settings.pair.like_entries(model as usize).swap_remove(model as usize - 1);
    settings.pair.coefficients.push(PairEntry { types: [kind; 2], ..like.clone() });
    let all = settings.pair.like_entries(kind as usize);
    let unlike: Vec<_> =
        all.iter().filter_map(|other| repelling(&settings.pair, other, &all[all.len() - 1])).collect();
    settings.pair.coefficients.extend(unlike);
    kind
}

/// Returns the type that is then the last.
fn remove_last(settings: &mut Settings) -> u32 {
    let Some(keys) = &mut settings.particles else { return 1 };
    let gone = keys.masses.len() as u32;
    keys.masses.pop();
    keys.names.truncate(keys.masses.len());
    settings.observe.cluster_types.retain(|&kind| kind != gone);
    settings.pair.keep_types(gone - 1);
    settings.dynamics.groups.retain(|group| group.types != [gone]);
    settings.dynamics.groups.iter_mut().for_each(|group| group.types.retain(|&kind| kind != gone));
    gone - 1
}

/// The entry that two types need if one only repels, and the mixing rule would have them attract.
fn repelling(pair: &Pair, a: &PairEntry, b: &PairEntry) -> Option<PairEntry> {
    let (mixed, repels) = (pair.mixed([a, b]), |entry: &PairEntry| pair.style_of(entry) == PairStyle::Wca);
    let types = rising(mixed.types);
    ((repels(a) || repels(b)) && !repels(&mixed)).then_some(PairEntry {
        types,
        style: Some(PairStyle::Wca),
        ..mixed
    })
}

/// Its pairs with other types follow, unless the user has given them constants of their own.
fn set_like_entry(pair: &mut Pair, new: PairEntry, types: usize) {
    let (before, kind) = (pair.like_entries(types), new.types[0]);
    let put = |pair: &mut Pair, types: [u32; 2], entry: Option<PairEntry>| {
        let all = &mut pair.coefficients;
        let place = all.iter().position(|own| rising(own.types) == rising(types));
        all.splice(place.map_or(all.len()..all.len(), |place| place..place + 1), entry);
    };
    for other in before.iter().filter(|other| other.types != new.types) {
        let types = rising([kind, other.types[0]]);
        let stated = pair.coefficients.iter().find(|own| rising(own.types) == types);
        if stated.is_none() || stated == repelling(pair, other, &before[kind as usize - 1]).as_ref() {
            put(pair, types, repelling(pair, other, &new));
        }
    }
    put(pair, new.types, Some(new));
}
