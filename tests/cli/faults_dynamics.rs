//! The barostat, displacements and noise across sweeps and checkpoints, and deep overlaps.

use crate::{Desk, number};

#[test]
fn a_sweep_measures_displacements_anew_at_each_point() {
    let free = "[particles]\ncount = 50\ntemperature = 1\n[pair]\ncutoff = 1\ncoefficients = [{ epsilon = 0 }]\n[observe]\nmsd = true";
    let desk = Desk::new().with("free.toml", free);
    let flags = "--key pair.skin --values 0.3,0.4,0.5 --wait 30 --steps 40 --every 10 --backend cpu --json";
    let report = desk.call(&format!("sweep free.toml {flags}")).json();
    // Free flight for 10, 20, 30 and 40 steps, at the mean square speed 3 (N - 1) / N.
    let expected = 2.94 * 0.05f64.powi(2) * (1.0 + 4.0 + 9.0 + 16.0) / 4.0;
    let points = report["points"].as_array().unwrap();
    assert_eq!(points.len(), 3);
    for point in points {
        assert!((number(&point["readings"]["msd"], "mean") / expected - 1.0).abs() < 1e-4, "{point}");
    }
}

#[test]
fn a_checkpoint_goes_on_with_other_noise_under_another_seed() {
    let desk =
        Desk::new().with("bath.toml", "[particles]\ncells = [3, 3, 3]\n[dynamics]\nintegrator = 'langevin'");
    desk.summary("bath.toml --steps 10 --save b.ckpt");
    let energy = |flags: &str| number(&desk.summary(&format!("b.ckpt {flags}")), "kinetic_energy");
    assert!((energy("--steps 0") - energy("--steps 0 --set particles.seed=7")).abs() < 1e-4);
    assert!((energy("--steps 20") - energy("--steps 20 --set particles.seed=7")).abs() > 0.1);
}

/// Saved scenes state every key, and so the first guess. The resume falls among what the barostat has learnt.
#[test]
fn a_stated_compressibility_is_only_a_guess_and_a_resume_keeps_what_was_learnt() {
    let gas = "[particles]\ncount = 100\ndensity = 0.1\n[pair]\ncutoff = 1\ncoefficients = [{ epsilon = 0 }]\n[observe]\nmsd = true\n\
               [dynamics]\nintegrator = 'rescale'\ndamping = 0.1\npressure = 0.001\npressure_damping = 0.5\ncompressibility = 0.1";
    let desk = Desk::new().with("gas.toml", gas);
    let whole = desk.summary("gas.toml --steps 800");
    assert!((0.0007..0.0014).contains(&number(&whole, "density")), "{whole}");
    desk.summary("gas.toml --steps 173 --save gas.ckpt");
    let resumed = desk.summary("gas.ckpt --steps 627");
    for name in ["density", "pressure", "msd"] {
        assert_eq!(number(&resumed, name), number(&whole, name), "{name}");
    }
}

#[test]
fn a_minimisation_parts_particles_whose_force_single_precision_cannot_hold() {
    let pair = "3\nLattice=\"9 0 0 0 9 0 0 0 9\"\nA 4 4 4\nA 4.0001 4 4\nA 1 1 1\n";
    let summary = Desk::new()
        .with("pair.xyz", pair)
        .summary("pair.xyz --set dynamics.integrator=fire --set pair.style=wca");
    assert_eq!(number(&summary, "potential_energy"), 0.0);
}
