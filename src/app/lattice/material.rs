//! The temperature, and the phase and elastic constants.

use eframe::egui::Ui;

use crate::app::units::{Dimension, Units};
use crate::app::widgets::{check, group, linear, logarithmic, row, short};
use crate::frame::{Constants, LatticePicture};
use crate::scene::nematic::{Elastic, Nematic, Phase};

pub(super) fn temperature(ui: &mut Ui, phase: &mut Phase, picture: &LatticePicture) {
    let transition = picture.constants.transition;
    let tip = "The constant a of the free energy, which rises with the temperature. Heat past the transition \
               and cool again to make defects";
    row("Temperature", tip).unit(Dimension::Temperature).slider_or(
        ui,
        &mut phase.a,
        -1.0,
        linear(-2.0, (2.0 * transition).max(1.0)),
    );
    let melting = Units::of(ui).show(Dimension::Temperature, transition);
    let state = match phase.a.is_some_and(|a| a > transition) {
        true => format!("Isotropic; nematic below {melting}"),
        false => format!("Nematic with S = {:.3}; melts at {melting}", picture.bulk_order),
    };
    ui.weak(state);
}

pub(super) fn show(ui: &mut Ui, keys: &mut Nematic, picture: &LatticePicture) {
    if let Some(spins) = &mut keys.spins {
        row("Coupling", "J of the energy (J/2) |s - s'|² on each link").slider(
            ui,
            &mut spins.coupling,
            logarithmic(0.1, 10.0),
        );
        return;
    }
    let (elastic, constants) = (&mut keys.elastic, &picture.constants);
    let mut frank = elastic.k1.is_some();
    let tip = "Frank's splay, twist and bend, or the Landau-de Gennes constants that they come to";
    if row("Elasticity", tip).switch(ui, &mut frank, &[(true, "Frank"), (false, "Landau")]) {
        *elastic = converted(constants, frank);
    }
    if let Some(k1) = elastic.k1 {
        let k2 = elastic.k2.unwrap_or(k1);
        let before = elastic.clone();
        for (label, value, usual) in [
            ("Splay K1", &mut elastic.k1, k1),
            ("Twist K2", &mut elastic.k2, k1),
            ("Bend K3", &mut elastic.k3, k1),
        ] {
            row(label, "A Frank constant, at the order that the scene started with")
                .unit(Dimension::Elasticity)
                .slider_or(ui, value, usual, logarithmic(1.0, 30.0));
        }
        if elastic.k1 != before.k1 {
            // Absent, they would follow K1.
            elastic.k2 = Some(k2);
            elastic.k3 = before.k3.or(Some(k1));
        }
        row("Saddle K24", "Saddle-splay, which acts only at surfaces; it follows K2 until it is set")
            .unit(Dimension::Elasticity)
            .slider_or(ui, &mut elastic.k24, k2, linear(0.0, 30.0));
    } else {
        row("L1", "The only constant of the one-constant model. Larger values widen the defect cores")
            .unit(Dimension::Elasticity)
            .slider_or(ui, &mut elastic.l1, Elastic::USUAL_L1, logarithmic(0.5, 20.0));
        let others = [
            ("L2", "Makes splay and bend stiffer than twist", &mut elastic.l2),
            ("L3", "Like L2 in the bulk, but not at surfaces", &mut elastic.l3),
            ("L6", "Makes bend stiffer than splay", &mut elastic.l6),
        ];
        for (label, tip, value) in others {
            row(label, tip).unit(Dimension::Elasticity).slider_or(ui, value, 0.0, linear(-5.0, 10.0));
        }
        if elastic.pitch.is_none() {
            row("L4", "Chirality; negative twists to the right").slider_or(
                ui,
                &mut elastic.l4,
                0.0,
                linear(-6.0, 6.0),
            );
        }
    }
    pitch(ui, elastic, picture);
    group(ui, "Phase", |ui| {
        row("Cubic b", "The weight of tr Q³/3, which makes the transition one of first order").slider_or(
            ui,
            &mut keys.phase.b,
            -12.0,
            linear(-20.0, 0.0),
        );
        row("Quartic c", "The weight of (tr Q²)²/4, which limits the order").slider_or(
            ui,
            &mut keys.phase.c,
            10.0,
            linear(5.0, 30.0),
        );
    });
}

fn pitch(ui: &mut Ui, elastic: &mut Elastic, picture: &LatticePicture) {
    let mut chiral = elastic.pitch.is_some();
    if check(
        ui,
        "Twist with a pitch",
        "Make it a cholesteric, whose director winds into a helix",
        &mut chiral,
    ) {
        let longest = f64::from(picture.size.into_iter().fold(12, u32::max));
        elastic.pitch = chiral.then(|| pitch_of(&picture.constants).unwrap_or(longest));
        elastic.l4 = None;
    }
    let Some(pitch) = &mut elastic.pitch else { return };
    let (mut length, mut hand) = (pitch.abs(), pitch.signum());
    let tip =
        format!("Sites per whole turn of the director; L4 is now {}", short(picture.constants.landau[3]));
    let resized =
        row("Pitch", &tip).unit(Dimension::Length).slider(ui, &mut length, logarithmic(12.0, 400.0));
    if resized
        | row("Hand", "The sense of the helix").switch(ui, &mut hand, &[(-1.0, "Left"), (1.0, "Right")])
    {
        *pitch = hand * length;
    }
}

/// As the keys would take it.
fn pitch_of(constants: &Constants) -> Option<f64> {
    constants.pitch.filter(|pitch| pitch.abs() > Elastic::TIGHTEST_PITCH)
}

/// The same material in the other kind of constants.
fn converted(constants: &Constants, frank: bool) -> Elastic {
    // Rounding must not turn one constant into five.
    let cleaned = |value: f64| Some(value).filter(|value| value.abs() > 1e-12);
    let ([k1, k2, k3, k24], [l1, l2, l3, _, l6]) = (constants.frank.map(Some), constants.landau.map(cleaned));
    let chiral = Elastic { pitch: pitch_of(constants), ..Elastic::default() };
    if frank {
        Elastic { k1, k2, k3, k24: l3.and(k24), ..chiral }
    } else {
        Elastic { l1, l2, l3, l6, ..chiral }
    }
}
