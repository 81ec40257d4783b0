//! `[bonded]`: the constants of bonds, angles and dihedrals.

use eframe::egui::Ui;

use crate::app::units::Dimension;
use crate::app::widgets::{check, group, linear, logarithmic, row};
use crate::scene::particles::{BondStyle, BondType, Bonded};

pub(super) fn show(ui: &mut Ui, bonded: &mut Bonded) {
    for (number, bond) in (1..).zip(&mut bonded.bonds) {
        group(ui, &format!("Bond type {number}"), |ui| bond_type(ui, bond));
    }
    for (number, angle) in (1..).zip(&mut bonded.angles) {
        group(ui, &format!("Angle type {number}"), |ui| {
            if !angle.rigid {
                row("Angle stiffness", "k in k (θ − θ₀)², per radian²").unit(Dimension::Energy).slider(
                    ui,
                    &mut angle.k,
                    linear(0.0, 100.0),
                );
            }
            row("Rest angle", "θ₀ in degrees").slider(ui, &mut angle.theta0, linear(0.0, 180.0));
            check(
                ui,
                "Rigid angle",
                "Hold the angle by a constraint; both its bonds must be rigid",
                &mut angle.rigid,
            );
        });
    }
    for (number, dihedral) in (1..).zip(&mut bonded.dihedrals) {
        group(ui, &format!("Dihedral type {number}"), |ui| {
            row("Barrier", "k in k (1 + cos(n φ − phase))").unit(Dimension::Energy).slider(
                ui,
                &mut dihedral.k,
                linear(0.0, 10.0),
            );
            row("Multiplicity", "n: the minima in one turn").slider(ui, &mut dihedral.n, linear(0.0, 6.0));
            row("Phase", "In degrees; trans is at φ = 180").slider(
                ui,
                &mut dihedral.phase,
                linear(-180.0, 180.0),
            );
        });
    }
    let mut scale = bonded.pair_scale();
    let tip = "Factors on the pair potential of particles one, two and three bonds apart";
    if row("Pair scaling", tip).numbers(ui, &mut scale, &["1-2", "1-3", "1-4"], 0.005) {
        bonded.pair_scale = Some(scale);
    }
}

fn bond_type(ui: &mut Ui, bond: &mut BondType) {
    let styles = [(BondStyle::Harmonic, "Harmonic"), (BondStyle::Fene, "FENE")];
    if row("Spring", "k (r − r₀)², or a spring that cannot stretch past r₀").switch(
        ui,
        &mut bond.style,
        &styles,
    ) {
        // `r0` changes its meaning. A FENE bond rests at about this share of its limit.
        const REST: f64 = 0.65;
        bond.r0 *= if bond.style == BondStyle::Fene { 1.0 / REST } else { REST };
        bond.rigid = false;
    }
    if !bond.rigid {
        row("Bond stiffness", "k, in ε/σ²").unit(Dimension::Stiffness).slider(
            ui,
            &mut bond.k,
            logarithmic(1.0, 1000.0),
        );
    }
    if bond.style == BondStyle::Fene {
        row("Longest length", "r₀, in σ").unit(Dimension::Length).slider(ui, &mut bond.r0, linear(1.1, 3.0));
        row("Core ε", "The strength of the bond's own repulsion").unit(Dimension::Energy).slider(
            ui,
            &mut bond.epsilon,
            linear(0.0, 3.0),
        );
        row("Core σ", "Its range").unit(Dimension::Length).slider(ui, &mut bond.sigma, linear(0.5, 1.5));
    } else {
        row("Rest length", "r₀, in σ").unit(Dimension::Length).slider(ui, &mut bond.r0, linear(0.3, 2.0));
        check(ui, "Rigid bond", "Hold the length by a constraint (RATTLE)", &mut bond.rigid);
    }
}
