//! What is printed for the particle kernels, and the constants that specialise them.

use std::mem::offset_of;

use super::arguments::{Args, NO_COPY, status};
use crate::base::scalar::Value;
use crate::device::{Declarations, Program};
use crate::laws::dynamics::sums::Sums;
use crate::laws::dynamics::{barostat, body, fire, flow, rattle, sums, thermostat, verlet};
use crate::laws::print::{Constant, Expr, Language, Listing, formula, read};
use crate::laws::{geometry, noise};
use crate::particles::grid::Grid;
use crate::particles::methods::constraints::MOST_SWEEPS;
use crate::particles::methods::flow::WATCH_EVERY;
use crate::particles::methods::globals::Globals;
use crate::particles::position::{Coordinate, Position};
use crate::particles::routine::{Conclusion, result};
use crate::particles::setup::Setup;
use crate::particles::stream;
use crate::scene::particles::{Integrator, MOST_BODIES};
use crate::system::columns::{self, ORIGINS, Row};

/// A program with what `kernels/particles/position.cuh` needs, and with all that `more` declares.
/// `columns` is the path to those among its arguments.
pub(super) fn program<R: Coordinate>(
    file: &'static str,
    language: Language,
    setup: &Setup,
    columns: &str,
    more: impl FnOnce(&mut Declarations),
) -> Program {
    let mut printed = Declarations::new(language);
    printed.declare::<Position<R>>().declare::<Grid>();
    let tilts = setup.routine.as_ref().is_some_and(|routine| routine.tilts);
    geometry::print(&mut printed.listing, tilts || setup.space.slopes != glam::DVec3::ZERO);
    noise::print(&mut printed.listing);
    print_row(&mut printed.listing, columns);
    more(&mut printed);
    let program = Program::new(file, R::PRECISION).with(&printed);
    program.define("TYPE_BITS", setup.tags.type_bits).define("ORIGINS", ORIGINS.number() as u32)
}

/// `row_of`, which reads a particle's numbers from the columns.
fn print_row(listing: &mut Listing, path: &str) {
    let numbers = columns::ALL.iter().enumerate().flat_map(|(number, columns::Heading { width, .. })| {
        (0..*width).map(move |k| (number, format!("[{number}][{width} * index + {k}]")))
    });
    if listing.language == Language::Wgsl {
        let numbers: Vec<_> = numbers.map(|(_, place)| format!("{path}{place}")).collect();
        listing.declare(&<Row<f64> as Value<f64>>::shape());
        let numbers = numbers.join(", ");
        return listing.push(&format!(
            "fn row_of(index: u32) -> WideRow {{ return WideRow_of(array({numbers})); }}\n\n"
        ));
    }
    listing.function("row_of", |parameters| {
        parameters.object("columns");
        parameters.object("index");
        let mut numbers =
            numbers.map(|(number, place)| format!("(columns[{number}] ? T(columns{place}) : T(0))"));
        Row::<Expr>::from_fn(&mut || read(&numbers.next().expect("a row has the numbers of its columns")))
    });
}

/// All of `step.cu` or `step.wgsl` that does not depend on the rung.
pub(super) fn step_program<R: Coordinate>(setup: &Setup, language: Language) -> Program {
    let all = &setup.integration;
    let program = program::<R>("particles/step", language, setup, "args.columns", |printed| {
        let listing = &mut printed.declare::<Args<R>>().listing;
        setup.print_forces(listing);
        setup.outside.print(listing);
        verlet::print(listing, setup.has_friction());
        thermostat::print(listing, all.fits_flow());
        for print in [sums::print, barostat::print, body::print, fire::print, flow::print, rattle::print] {
            print(listing);
        }
        formula!(listing, last_kick = |globals: Globals<Expr>| globals.last_kick());
        listing.declare(&<Conclusion<f64> as Value<f64>>::shape());
        setup.print_stages(listing);
    });
    let routine = setup.routine.as_deref();
    let flow_sums = Sums { flow: Value::from_fn(&mut || 1.0), ..Sums::default() };
    let constants: [(_, Constant); _] = [
        ("METHODS", all.methods.len().into()),
        (
            "THERMOSTATS",
            all.methods.iter().fold(0, |bits, method| bits | 1 << method.integrator as u32).into(),
        ),
        ("MINIMISING", all.minimises().into()),
        ("BAROSTAT", all.barostat.is_on().into()),
        ("FLOWS", all.fits_flow().into()),
        ("FRICTION", (setup.has_friction() || routine.is_some()).into()),
        ("STEP_DETAIL", (setup.detail() as u32).into()),
        ("ROUTINE", routine.is_some().into()),
        ("RESHAPES", setup.reshapes().into()),
        ("VALUES", routine.map_or(0, |routine| routine.values.len()).into()),
        ("REGISTER_COUNT", routine.map_or(0, |routine| routine.registers.len()).into()),
        ("MEMORIES", routine.map_or(0, |routine| routine.memories.len()).into()),
        ("WAY", result::WAY.into()),
        ("FORCE", result::FORCE.into()),
        ("WORK", result::WORK.into()),
        ("FAILS", result::FAILS.into()),
        ("FIRST_MEMORY", result::MEMORIES.into()),
        ("ROUTINE_STREAM", stream::ROUTINE.into()),
        ("ALWAYS_CONTROLLED", setup.is_always_controlled().into()),
        ("REMOVES_DRIFT", (all.remove_drift_every > 0).into()),
        ("MOLECULES", setup.molecules.is_some().into()),
        ("CONSTRAINTS", setup.constraints.is_some().into()),
        ("PINS", setup.columns.get(columns::PINNED).is_some().into()),
        ("WALLS", setup.space.has_walls().into()),
        ("BODIES", setup.bodies.all.len().into()),
        ("STEP_SUMS", mask(setup.step_sums()).into()),
        ("FLOW_SUMS", mask(flow_sums).into()),
        ("MAX_FORCE", (offset_of!(Sums<f64>, motion.max_force) / size_of::<f64>()).into()),
        ("LANGEVIN", (Integrator::Langevin as u32).into()),
        ("RESCALE", (Integrator::Rescale as u32).into()),
        ("NOSE_HOOVER", (Integrator::NoseHoover as u32).into()),
        ("LANGEVIN_STREAM", stream::LANGEVIN.into()),
        ("RESCALE_STREAM", stream::RESCALE.into()),
        ("BAROSTAT_STREAM", stream::BAROSTAT.into()),
        ("BODIES_STREAM", stream::BODIES.into()),
        ("MOST_SWEEPS", MOST_SWEEPS.into()),
        ("WATCH_EVERY", WATCH_EVERY.into()),
        ("NO_COPY", NO_COPY.into()),
        ("DONE", status::DONE.into()),
        ("CONVERGED", status::CONVERGED.into()),
        ("STALLED", status::STALLED.into()),
        ("RESIZED", status::RESIZED.into()),
        ("FAULT", status::FAULT.into()),
        ("OVERFLOW", status::OVERFLOW.into()),
    ];
    let number = |offset: usize| (offset / size_of::<f64>()).into();
    let in_turns: [(_, Constant); _] = [
        ("GROUPS", (all.methods.len() > 1).into()),
        ("CHAINS", all.uses(Integrator::NoseHoover).into()),
        ("RESCALES", all.uses(Integrator::Rescale).into()),
        ("DRAGS", setup.outside.effects.drags.into()),
        ("HAS_BODIES", setup.bodies.any().into()),
        ("MOST_BODIES", MOST_BODIES.into()),
        ("TALLIED", number(size_of::<body::Tally<f64>>())),
        ("SUMS", number(size_of::<Sums<f64>>())),
        ("FLOW_TERMS", number(size_of::<flow::FlowEquations<f64>>())),
        (
            "GLOBALS",
            number(
                offset_of!(Globals<f64>, bodies) + setup.bodies.all.len() * size_of::<body::BodyState<f64>>(),
            ),
        ),
        ("FRAME", number(offset_of!(Conclusion<f64>, frame))),
        ("HALTS", number(offset_of!(Conclusion<f64>, halts))),
        ("KICK", number(offset_of!(Globals<f64>, kick))),
        ("BUILT_SCALE", number(offset_of!(Globals<f64>, built_scale))),
    ];
    let in_turns = in_turns.into_iter().filter(|_| language == Language::Wgsl);
    constants.into_iter().chain(in_turns).fold(program, |program, (name, value)| program.define(name, value))
}

/// A bit for each number that is not 0.
pub(super) fn mask(sums: Sums<f64>) -> u64 {
    bytemuck::cast_slice::<_, f64>(&[sums])
        .iter()
        .rev()
        .fold(0, |bits, &sum| bits << 1 | u64::from(sum != 0.0))
}
