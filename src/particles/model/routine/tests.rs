use std::path::Path;

use pollster::block_on;

use super::*;
use crate::base::scalar::Scalar;
use crate::base::vector::Vector;
use crate::compute::Compute;
use crate::device::Gpu;
use crate::laws::geometry::Prism;
use crate::laws::print::{Condition, Expr};
use crate::model::Model as _;
use crate::particles::routine::Trace;
use crate::scene::Scene;

const MELT: &str = "particles = { cells = [4, 4, 4], temperature = 2 }";

fn start(compute: &Compute, scene: &str, recipe: Option<Recipe>) -> ParticleModel {
    let mut settings = Scene::parse(scene).unwrap().settings;
    let (folder, notices) = (Path::new(""), &mut Vec::new());
    let (system, _) =
        block_on(crate::particles::start::build(&mut settings, folder, &|_| true, &|_, _| Ok(()), notices))
            .unwrap();
    let environment = Environment { recipe, ..Environment::new(compute, folder, None) };
    block_on(ParticleModel::hand_over(environment, settings.into(), system, Default::default())).unwrap()
}

/// Velocity Verlet, with `middle` before the look.
fn verlet(middle: impl Fn(&mut Trace) + Send + Sync + 'static) -> Option<Recipe> {
    Some(Arc::new(move |trace: &mut Trace| {
        let dt = Expr::of(trace.given.dt);
        let kick = trace.force * (Expr::of(0.5) * dt * trace.inverse_mass);
        trace.velocity += kick * (!trace.is_setup).number();
        middle(trace);
        trace.close();
        trace.velocity += kick;
        trace.shift(trace.velocity * dt);
        Ok(())
    }))
}

fn after(model: &mut ParticleModel, steps: u64) -> System {
    block_on(model.take_steps(&mut 0, steps)).unwrap();
    block_on(model.take_back()).unwrap().0
}

fn reading(model: &mut ParticleModel, name: &str) -> f64 {
    block_on(model.request_sample(0)).unwrap().number(name).unwrap()
}

fn is_the_usual_step(compute: &Compute) {
    let [mut usual, mut traced] = [None, verlet(|_| ())].map(|recipe| start(compute, MELT, recipe));
    for (one, other) in after(&mut usual, 40).particles.iter().zip(after(&mut traced, 40).particles) {
        assert!(one.position.distance(other.position) < 1e-4 && one.velocity.distance(other.velocity) < 2e-3);
    }
    let errors = [usual, traced].map(|mut model| reading(&mut model, "energy_error"));
    assert!(errors[0].abs() > 0.1 && (errors[0] - errors[1]).abs() < 0.01, "{errors:?}");
}

fn sums_memories_and_halts(compute: &Compute) {
    let mut model = start(
        compute,
        MELT,
        verlet(|trace| {
            let [noise, ..] = trace.normal(7);
            trace.remember("walk", trace.memory("walk") + noise);
            trace.report("spread", trace.sum(trace.memory("walk").squared()) / Expr::of(256.0));
            trace.velocity =
                trace.velocity * (Expr::of(300.0) / trace.sum(trace.velocity.length_squared())).sqrt();
            let fastest = trace.winner(Condition::of(true), Condition::of(true), trace.velocity.x);
            trace.report("fastest", trace.sum(fastest.number() * trace.velocity.x));
            trace.report("energy", trace.potential_energy());
            trace.set("virial", trace.virial()[3]);
            trace.set("count", trace.register("count", 0.0) + Expr::one());
            trace.halt_if(trace.register("count", 0.0).above(Expr::of(25.5)));
        }),
    );
    let (system, readings) = (after(&mut model, 100), block_on(model.reported()).unwrap().readings);
    let fastest = system.particles.iter().map(|one| one.velocity.x).fold(0.0, f64::max);
    assert!(model.progress == Progress::Converged && (model.time() - 25.0 * 0.005).abs() < 1e-12);
    assert!((reading(&mut model, "kinetic_energy") - 150.0).abs() < 1e-3);
    assert!((reading(&mut model, "potential_energy") - readings["energy"]).abs() < 1e-2);
    assert!(
        (readings["fastest"] - fastest).abs() < 1e-6 && (readings["spread"] / 26.0 - 1.0).abs() < 0.3,
        "{readings:?}"
    );
}

/// Lists that had missed a pair, or a flip that had moved a particle, would show in the energy.
fn a_sheared_box_flips(compute: &Compute) {
    let mut model = start(
        compute,
        "particles = { cells = [6, 6, 6], temperature = 2 }",
        verlet(|trace| {
            let (cell, more) = (trace.cell(), (!trace.is_setup).number() * Expr::of(0.1));
            trace.flips_beyond = Some(0.5);
            trace.deform(
                Prism { tilt: cell.tilt + Vector::new(more, Expr::zero(), Expr::zero()), ..cell },
                Condition::of(true),
            );
        }),
    );
    let system = after(&mut model, 70);
    assert!((system.tilt.x - (7.0 - system.size.x)).abs() < 1e-9, "{}", system.tilt);
    // The look's forces are those before its own deformation.
    let mut before = block_on(model.backend.state()).map(|state| model.system_in(&state)).unwrap();
    before.particles.iter_mut().for_each(|particle| particle.velocity = DVec3::ZERO);
    let fresh = ParticleModel::hand_over(
        Environment::new(compute, Path::new(""), None),
        model.settings.clone(),
        before,
        Default::default(),
    );
    let energies = [model, block_on(fresh).unwrap()].map(|mut model| reading(&mut model, "potential_energy"));
    assert!((energies[0] - energies[1]).abs() < 1e-2, "{energies:?}");
}

fn open_sides_let_a_gas_go(compute: &Compute) {
    let scene = "particles = { cells = [2, 2, 2], temperature = 20, density = 0.1 }\nbox.sides = ['open', 'open', 'open']";
    for recipe in [None, verlet(|_| ())] {
        let mut model = start(compute, scene, recipe);
        let (size, energy) = (model.space().size.x, reading(&mut model, "total_energy"));
        let farthest =
            after(&mut model, 500).particles.iter().map(|one| one.position.length()).fold(0.0, f64::max);
        assert!(farthest > 3.0 * size && (reading(&mut model, "total_energy") / energy - 1.0).abs() < 0.01);
    }
}

fn all_on(compute: &Compute) {
    [is_the_usual_step, sums_memories_and_halts, a_sheared_box_flips, open_sides_let_a_gas_go]
        .iter()
        .for_each(|test| test(compute));
}

#[test]
fn routines_run() {
    all_on(&Compute::Cpu { instead_of_cuda: None });
}

#[test]
#[cfg(feature = "wgpu")]
fn so_they_do_on_wgpu() {
    all_on(&Compute::Gpu(block_on(Gpu::open_wgpu(0)).unwrap()));
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn cuda_routines_run() {
    all_on(&Compute::Gpu(Gpu::open(0).unwrap()));
}
