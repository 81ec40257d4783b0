//! What the particles' colours show, and which particles are left out.

use eframe::egui::Ui;

use crate::app::session::Session;
use crate::app::widgets::{button, check, linear, row};
use crate::frame::ParticlePicture;
use crate::render::{COLOURINGS, bar_ends};
use crate::scene::Action;
use crate::scene::view::{Colouring, View};

pub(super) fn show(ui: &mut Ui, session: &mut Session, picture: &ParticlePicture) {
    let view = &mut session.draft.view;
    let is_offered =
        |choice| choice != Colouring::Molecule || choice == view.colour || !picture.bonds.is_empty();
    let offered: Vec<_> = COLOURINGS.into_iter().filter(|entry| is_offered(entry.0)).collect();
    if row("Colour by", "What a particle's colour shows").menu(ui, &mut view.colour, &offered) {
        view.colour_range = None;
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

pub(super) fn colour_range(ui: &mut Ui, view: &mut View, picture: &ParticlePicture) {
    if matches!(view.colour, Colouring::Type | Colouring::Molecule | Colouring::Structure) {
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
