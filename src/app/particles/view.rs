//! What the particles' colours show, and which particles are left out.

use eframe::egui::Ui;

use crate::app::session::Session;
use crate::app::widgets::{button, check, linear, row};
use crate::frame::ParticlePicture;
use crate::render::{COLOURINGS, bar_ends};
use crate::scene::Action;
use crate::scene::view::{Colouring, View};

pub(in crate::app) fn show(ui: &mut Ui, session: &mut Session, picture: &ParticlePicture) {
    let view = &mut session.draft.view;
    let is_offered =
        |choice| choice != Colouring::Molecule || choice == view.colour || !picture.bonds.is_empty();
    let offered: Vec<_> = COLOURINGS.into_iter().filter(|entry| is_offered(entry.0)).collect();
    let before = (view.colour, view.values.clone());
    let own = offered.iter().find(|entry| entry.0 == view.colour).map_or("", |entry| entry.1);
    let current = before.1.as_deref().map_or(own, name_of_values);
    row("Colour by", "What a particle's colour shows").custom_menu(ui, current, |ui| {
        for (colour, name, tip) in offered {
            let item = ui.selectable_label(before == (colour, None), name);
            if item.on_hover_text(tip).clicked() {
                view.colour = colour;
                view.values = None;
            }
        }
        for values in session.status.script.iter().flat_map(|script| &script.colourings) {
            let tip = match values == View::GROUPS {
                true => "The smallest of the script's groups that each particle is in",
                false => "A value of each particle that the script computes",
            };
            let item = ui.selectable_label(before.1.as_ref() == Some(values), name_of_values(values));
            if item.on_hover_text(tip).clicked() {
                view.colour = Colouring::Type;
                view.values = Some(values.clone());
            }
        }
    });
    if before != (view.colour, view.values.clone()) {
        view.colour_range = None;
    } else if let Some(values) = &session.status.frame.settings.view.values
        && picture.quantity.is_none()
        && picture.groups.is_empty()
    {
        ui.weak(format!("There is no {values} at this step."));
    }
    if view.colour == Colouring::Coordination {
        let tip = "Particles nearer than so many diameters are neighbours; put it in the first dip of g(r)";
        row("Neighbour range", tip).slider(ui, &mut view.neighbour_range, linear(1.0, 3.0));
    }
    ui.horizontal(|ui| {
        let view = &mut session.draft.view;
        let tip =
            "Leave out the commonest crystal, so that vacancies, stacking faults and grain boundaries remain";
        check(ui, "Hide the perfect crystal", tip, &mut view.hide_perfect);
        let tip = "Measure displacements from the present positions, and plot their mean square";
        if view.colour == Colouring::Displacement && button(ui, "Start from here", tip) {
            session.draft.observe.msd = true;
            session.act(Action::ResetDisplacement);
        }
    });
}

fn name_of_values(values: &str) -> &str {
    if values == View::GROUPS { "Group" } else { values }
}

pub(super) fn colour_range(ui: &mut Ui, view: &mut View, picture: &ParticlePicture) {
    if matches!(view.colour, Colouring::Type | Colouring::Molecule | Colouring::Structure)
        && picture.quantity.is_none()
    {
        return;
    }
    let mut is_fixed = view.colour_range.is_some();
    let tip = "Keep its ends still, as for a film or to compare pictures";
    if check(ui, "Fixed colour bar", tip, &mut is_fixed) {
        view.colour_range = is_fixed.then(|| bar_ends(picture, view));
    }
    if let Some(ends) = &mut view.colour_range {
        let speed = (ends[1] - ends[0]) / 200.0;
        let tip = "The values at its ends, in the scene's units";
        row("Colour bar", tip).numbers(ui, ends, &["from", "to"], speed);
    }
}
