//! Going back and going on gives the same bits.

use pollster::block_on;

use super::*;
use crate::compute::{Backend, Compute, Options, Precision};
use crate::engine::twin::{Twin, Variation};
use crate::frame::{Picture, Sample};
use crate::scene::Scene;

const MELT: &str = "[particles]\ncells = [5, 5, 5]\ndensity = 0.8442\ntemperature = 1.44\n";
const COLLOID: &str =
    "[nematic]\nsize = [14, 12, 12]\nstart = 'random'\n[[object]]\nshape = 'sphere'\nradius = 3\n";

/// Four runs in a loop, with files.
const SCRIPT: &str =
    "lattice fcc 0.8442\nregion box block 0 4 0 4 0 4\ncreate_box 1 box\ncreate_atoms 1 box\nmass 1 1
pair_style lj/cut 2.5\npair_coeff * * 1 1\nfix 1 all nve\nfix 2 all langevin 1 2 0.5 7\nthermo_style multi
thermo 5\ndump 1 all atom 4 run.dump\nvariable i loop 4\nlabel again\nrun 12\nprint $(pe) file last.txt
displace_atoms all move 0.01 0 0\nnext i\njump SELF again";

fn compute(backend: Backend) -> Compute {
    Compute::select(&Options { backend, ..Options::default() }).unwrap()
}

fn timeline(compute: &Compute, scene: &str) -> Timeline {
    Timeline::new(Simulation::on(&Scene::parse(scene).unwrap(), compute, None).unwrap(), true)
}

fn set(key: &str, value: &str) -> Command {
    Command::set(key, value).unwrap()
}

/// All readings, and the saved state to its last digit.
fn state(simulation: &mut Simulation) -> (Sample, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(if simulation.settings().particles.is_some() { "s.dump" } else { "s.txt" });
    simulation.save(&path).unwrap();
    (simulation.sample().unwrap(), std::fs::read_to_string(path).unwrap())
}

impl Timeline {
    fn run_to(&mut self, step: u64) -> std::result::Result<(), Stop> {
        while self.present.step() < step {
            block_on(self.advance_until(step))?;
        }
        Ok(())
    }

    fn seek(&mut self, step: u64) {
        block_on(self.jump_towards(step)).unwrap();
        block_on(self.catch_up(step)).unwrap();
    }
}

/// Scenes, each with two commands for it.
fn stories() -> Vec<(String, [Command; 2])> {
    let melts = [
        "[[event]]\nstep = 33\nset = { pair.skin = 0.2 }",
        "[dynamics]\nintegrator = 'langevin'\n[observe]\nmsd = true",
        "[dynamics]\nintegrator = 'rescale'\ntemperature = '1 + t'\n[[event]]\nstep = 1\nset.formula_every = 10\nset.pair.cutoff = '2.5 - t'",
        "[dynamics]\nintegrator = 'nose_hoover'\npressure = 3\n[pair]\nkernel = 'pseudo-verlet'",
    ];
    let lattices =
        ["fire", "lbfgs", "nesterov"].map(|method| format!("{COLLOID}[relax]\nmethod = '{method}'"));
    let for_melts = [set("pair.cutoff", "2.2"), Command::action("{ delete_particle = { id = 7 } }").unwrap()];
    let for_lattices =
        [set("object.1.velocity", "[0.2, 0, 0]"), set("nematic.elastic", "{ L1 = 4.0, L2 = 1.0 }")];
    let melts = melts.into_iter().map(|more| (format!("{MELT}{more}"), for_melts.clone()));
    let script = format!("[script]\ntext = '''{SCRIPT}'''");
    let commands =
        [Command::action("{ lammps = 'fix 3 all addforce 0.2 0 0' }").unwrap(), for_melts[1].clone()];
    let melts = melts.chain([(script, commands.clone()), (MELT.into(), commands)]);
    melts.chain(lattices.into_iter().map(|scene| (scene, for_lattices.clone()))).collect()
}

fn rewinds_and_recordings_give_the_same_bits(compute: &Compute) {
    for (scene, [first, second]) in stories() {
        let (mut timeline, mut states) = (timeline(compute, &scene), Vec::new());
        for (step, command) in [(5, None), (20, Some(&first)), (27, None), (41, Some(&second)), (60, None)] {
            timeline.run_to(step - 2).unwrap();
            timeline.keyframes.keep(&timeline.present, timeline.applied);
            timeline.run_to(step).unwrap();
            command.iter().for_each(|command| block_on(timeline.apply(command)).unwrap());
            states.push((step, state(timeline.look())));
        }
        for index in [2, 0, 4, 1, 3, 4] {
            timeline.seek(states[index].0);
            assert!(state(timeline.look()) == states[index].1, "{scene}: step {}", states[index].0);
        }
        // From the very start, and playing on through the commands.
        timeline.seek(0);
        timeline.run_to(60).unwrap();
        assert!(state(timeline.look()) == states[4].1, "{scene}: from the start");
        assert!(state(&mut block_on(timeline.copy_at(27)).unwrap()) == states[2].1, "{scene}: a copy");

        let file = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
        timeline.save_recording(file.path()).unwrap();
        let mut replay = Simulation::on(&Scene::load(file.path()).unwrap(), compute, None).unwrap();
        let steps = replay.settings().run.steps.unwrap();
        replay.advance(steps).unwrap();
        assert!(state(&mut replay) == states[4].1, "{scene}: the recording");
    }
}

#[test]
fn rewinds_and_recordings_on_the_cpu() {
    rewinds_and_recordings_give_the_same_bits(&compute(Backend::Cpu));
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_rewinds_and_recordings() {
    rewinds_and_recordings_give_the_same_bits(&compute(Backend::Cuda));
}

#[test]
#[cfg(feature = "wgpu")]
#[ignore = "needs a GPU, or a software adapter"]
fn wgpu_rewinds_and_recordings() {
    rewinds_and_recordings_give_the_same_bits(&compute(Backend::Wgpu));
}

#[test]
fn a_change_in_the_past_replaces_the_future_but_a_look_does_not() {
    let cpu = compute(Backend::Cpu);
    let mut branched = timeline(&cpu, MELT);
    branched.run_to(30).unwrap();
    block_on(branched.apply(&set("dynamics.dt", "0.002"))).unwrap();
    branched.run_to(40).unwrap();
    branched.keyframes.keep(&branched.present, 1);
    block_on(branched.apply(&set("view.colour", "energy"))).unwrap();
    let view = branched.look().settings().view;
    branched.seek(10);
    assert_eq!(branched.look().settings().view, view);
    block_on(branched.apply(&set("view.colour", "type"))).unwrap();
    assert_eq!((branched.end(), branched.marks().len()), (40, 1));

    block_on(branched.apply(&set("pair.cutoff", "2"))).unwrap();
    assert_eq!((branched.end(), branched.marks()), (10, vec![(10, set("pair.cutoff", "2"))]));
    branched.seek(50);
    let mut straight = timeline(&cpu, &format!("{MELT}[[event]]\nstep = 10\nset = {{ pair.cutoff = 2 }}"));
    straight.run_to(50).unwrap();
    assert!(state(branched.look()) == state(straight.look()));
}

/// The first step whose sample `breaches`, found by looking at every one.
fn first_step(scene: &str, mut breaches: impl FnMut(&Sample) -> bool) -> u64 {
    let mut simulation = Simulation::on(&Scene::parse(scene).unwrap(), &compute(Backend::Cpu), None).unwrap();
    while !breaches(&simulation.sample().unwrap()) {
        assert!(simulation.step() < 2000);
        simulation.advance(1).unwrap();
    }
    simulation.step()
}

#[test]
fn a_force_stops_the_run_one_step_before_and_names_the_particle() {
    let breach = first_step(MELT, |sample| sample.number("max_force").unwrap() > 100.0);
    let mut timeline =
        timeline(&compute(Backend::Cpu), &format!("{MELT}[breakpoints]\nforce = 100\nevery = 1"));
    let stop = timeline.run_to(2000).unwrap_err();
    assert_eq!((stop.failed, timeline.present.step()), (false, breach - 1));
    timeline.run_to(breach).unwrap();
    assert_eq!(stop.culprit, block_on(timeline.look().of_particles().unwrap().most_strained()).ok());
    assert!(stop.error.to_string().contains(&stop.culprit.unwrap().name));
}

#[test]
fn stale_lists_make_an_energy_jump_but_a_command_does_not() {
    let fault = "[pair]\nshift = 'force'\nskin = 0.05\n[[event]]\nstep = 15\nset = { pair.cutoff = 2.2 }\n\
                 [[event]]\nstep = 44\nset = { pair.stale_lists = 75 }\n[dynamics]\ndt = 0.002\n";
    let scene = format!("{MELT}{fault}[breakpoints]\nenergy_jump = 1e-3\nevery = 7");
    let mut timeline = timeline(&compute(Backend::Cpu), &scene);
    let stop = timeline.run_to(400).unwrap_err();
    assert!(stop.error.to_string().contains("energy jumps"), "{}", stop.error);
    assert_eq!(timeline.present.step() % 75, 74);
}

#[test]
fn a_change_in_the_defects_is_found_to_the_step() {
    let scene = "[nematic]\nsize = [24, 24, 1]\nstart = 'random'\n[relax]\nmethod = 'model_a'\n";
    let mut count = None;
    let breach = first_step(scene, |sample| {
        let now = sample.number("defects");
        sample.step() >= 100 && now != *count.get_or_insert(now)
    });
    let mut timeline = timeline(&compute(Backend::Cpu), scene);
    timeline.run_to(100).unwrap();
    block_on(timeline.apply(&set("breakpoints.defects", "true"))).unwrap();
    let stop = timeline.run_to(2000).unwrap_err();
    assert_eq!(timeline.present.step(), breach - 1);
    let culprit = glam::Vec3::from(stop.culprit.unwrap().position).as_dvec3();
    let mut places = block_on(timeline.look().of_lattice().unwrap().defect_positions()).unwrap();
    timeline.run_to(breach).unwrap();
    places.extend(block_on(timeline.look().of_lattice().unwrap().defect_positions()).unwrap());
    assert!(places.iter().any(|place| place.distance(culprit) < 1e-3));
}

#[test]
fn a_run_that_blew_up_goes_on_as_its_recording_does() {
    let cpu = compute(Backend::Cpu);
    let mut timeline = timeline(&cpu, &format!("{MELT}[[event]]\nstep = 30\nset = {{ dynamics.dt = 0.05 }}"));
    let stop = timeline.run_to(500).unwrap_err();
    assert!(stop.failed && stop.culprit.is_some());
    let step = timeline.present.step();
    block_on(timeline.apply(&set("dynamics.dt", "1e-5"))).unwrap();
    timeline.run_to(step + 20).unwrap();
    let steered = state(timeline.look());
    timeline.seek(0);
    timeline.seek(step + 20);
    assert!(state(timeline.look()) == steered);
}

#[test]
fn the_culprit_of_a_blow_up_is_the_particle_that_its_message_names() {
    let chains = "[particles]\ncount = 200\ndensity = 0.4\ntemperature = 1\nchain_length = 10
        [pair]\nstyle = 'wca'\n[bonded]\nbonds = [{ style = 'fene', k = 30.0, r0 = 1.5 }]";
    for (scene, dt) in [(MELT, "0.05"), (MELT, "0.2"), (chains, "0.03"), (chains, "0.08")] {
        let mut timeline = timeline(&compute(Backend::Cpu), scene);
        timeline.run_to(20).unwrap();
        block_on(timeline.apply(&set("dynamics.dt", dt))).unwrap();
        let stop = timeline.run_to(500).unwrap_err();
        let (message, culprit) = (stop.error.to_string(), stop.culprit.unwrap());
        let id: usize = message.split_once("particle").unwrap().1.split(' ').nth(1).unwrap().parse().unwrap();
        assert_eq!(culprit.name, format!("particle {id}"), "{message}");
        let drawn = glam::Vec3::from(timeline.look().beads_by_id().unwrap()[id - 1].position);
        assert!(drawn.distance(culprit.position.into()) < 1e-4, "{message}");
    }
}

#[test]
fn a_recording_reads_the_files_beside_it_wherever_it_is_moved() {
    let (root, cpu) = (tempfile::tempdir().unwrap(), compute(Backend::Cpu));
    let at = |name: &str| root.path().join(name);
    ["inputs", "first"].iter().for_each(|name| std::fs::create_dir(at(name)).unwrap());
    let mut source = timeline(&cpu, MELT);
    source.look().save(at("inputs/start.data")).unwrap();
    source.run_to(9).unwrap();
    source.look().save(at("first/start.data")).unwrap();
    let other = std::fs::read(at("first/start.data")).unwrap();

    let open = |name: &str| Simulation::on(&Scene::load(at(name)).unwrap(), &cpu, None).unwrap();
    let mut run = Timeline::new(open("inputs/start.data"), true);
    block_on(run.apply(&set("pair.cutoff", "2.2"))).unwrap();
    run.run_to(5).unwrap();
    assert!(run.save_recording(&at("inputs/run.toml")).unwrap().is_empty());
    for name in ["first/run.toml", "first/again.toml"] {
        assert_eq!(run.save_recording(&at(name)).unwrap(), ["2-start.data"]);
    }
    assert_eq!(std::fs::read(at("first/start.data")).unwrap(), other);

    for (old, new) in [("inputs", "moved"), ("first", "second")] {
        std::fs::rename(at(old), at(new)).unwrap();
        std::fs::create_dir(at(old)).unwrap();
        ["start.data", "2-start.data"]
            .iter()
            .for_each(|name| std::fs::write(at(old).join(name), &other).unwrap());
        let mut replay = open(&format!("{new}/run.toml"));
        replay.advance(5).unwrap();
        assert!(state(&mut replay) == state(run.look()), "{new}");
    }

    // The run's own input has just been replaced, so nothing may replay from it.
    for refusal in [run.save_recording(&at("late.toml")).err(), block_on(run.jump_towards(0)).err()] {
        assert!(refusal.unwrap().to_string().contains("start.data: has changed since the run began"));
    }
}

#[test]
fn twins_part_from_rounding_to_chaos() {
    let mut original = timeline(&compute(Backend::Cpu), MELT).present;
    original.advance(100).unwrap();
    let variations = [
        Variation::Command(set("view.colour", "type")),
        Variation::Precision(Precision::Double),
        Variation::Command(set("pair.cutoff", "2")),
    ];
    let mut twins = variations.map(|variation| block_on(Twin::of(&original, variation)).unwrap());
    let mut distances_at = |step: u64| {
        original.advance(step - original.step()).unwrap();
        twins.each_mut().map(|twin| {
            block_on(twin.catch_up(step))
                .and_then(|()| block_on(twin.compare(&mut original)))
                .unwrap()
                .distance
        })
    };
    let (soon, late) = (distances_at(120), distances_at(1500));
    assert_eq!((soon[0], late[0]), (0.0, 0.0));
    assert!((1e-10..1e-6).contains(&soon[1]) && soon[2] > 1e-4 && late[1] > 0.1, "{soon:?} {late:?}");
}

fn a_twin_is_coloured_by_each_particles_own_distance(compute: &Compute) {
    let mut original = timeline(compute, MELT).present;
    let mut twin = block_on(Twin::of(&original, Variation::Command(set("pair.cutoff", "2")))).unwrap();
    original.advance(40).unwrap();
    block_on(twin.catch_up(40)).unwrap();
    let [ours, theirs] =
        block_on(twin.compare(&mut original)).unwrap().pictures.map(|picture| match &*picture {
            Picture::Particles(picture) => (picture.beads.on_host().into_owned(), picture.extent[0]),
            Picture::Lattice(_) => unreachable!("a melt"),
        });
    assert_eq!(ours.0.len(), 500);
    for (bead, other) in ours.0.iter().zip(&theirs.0) {
        let apart = glam::Vec3::from(bead.position) - glam::Vec3::from(other.position);
        let distance = (apart - (apart / ours.1).round() * ours.1).length();
        assert!((10f32.powf(bead.value) - distance).abs() < 5e-6, "{bead:?} {other:?}");
    }
}

#[test]
fn twin_colours_on_the_cpu() {
    a_twin_is_coloured_by_each_particles_own_distance(&compute(Backend::Cpu));
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_twin_colours() {
    a_twin_is_coloured_by_each_particles_own_distance(&compute(Backend::Cuda));
}

#[test]
#[cfg(feature = "wgpu")]
#[ignore = "needs a GPU, or a software adapter"]
fn wgpu_twin_colours() {
    a_twin_is_coloured_by_each_particles_own_distance(&compute(Backend::Wgpu));
}

#[test]
#[cfg(feature = "wgpu")]
#[ignore = "needs a GPU, or a software adapter"]
fn wgpu_hands_a_twin_and_the_doctors_trial_in_double_precision_to_the_cpu() {
    let mut original =
        timeline(&compute(Backend::Wgpu), &format!("{MELT}[pair]\nshift = 'force'\n[dynamics]\ndt = 0.012"))
            .present;
    original.advance(40).unwrap();
    let mut twin = block_on(Twin::of(&original, Variation::Precision(Precision::Double))).unwrap();
    original.advance(20).unwrap();
    block_on(twin.catch_up(60)).unwrap();
    let distance = block_on(twin.compare(&mut original)).unwrap().distance;
    assert!((1e-10..1e-5).contains(&distance), "{distance}");

    use crate::engine::doctor::{Cause, Diagnosis, Doctor};
    let mut doctor = block_on(Doctor::new(original, 50)).unwrap();
    while block_on(doctor.work()).unwrap() {}
    let Diagnosis { cause, trials, .. } = doctor.diagnosis();
    let rounding = trials.iter().find(|trial| trial.without == Cause::Rounding).unwrap();
    assert!(
        *cause == Some(Cause::TimeStep) && (rounding.error / trials[0].error - 1.0).abs() < 0.05,
        "{trials:?}"
    );
}

#[test]
fn a_scripts_files_wait_for_consent_and_follow_the_timeline() {
    let (compute, names) = (compute(Backend::Cpu), ["last.txt", "run.dump", "run.log"]);
    let open = || {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("in.loop"), SCRIPT).unwrap();
        let mut scene = Scene::load(folder.path().join("in.loop")).unwrap();
        scene.set("script.log", "run.log").unwrap();
        (Timeline::new(Simulation::on(&scene, &compute, None).unwrap().holding_files(), true), folder)
    };
    let read =
        |folder: &tempfile::TempDir| names.map(|name| std::fs::read(folder.path().join(name)).unwrap());
    let (mut timeline, folder) = open();
    for step in [3, 14, 30] {
        timeline.run_to(step).unwrap();
        timeline.keep_present();
    }
    timeline.seek(5);
    timeline.run_to(26).unwrap();
    assert_eq!(timeline.present.held_files(), names.map(|name| folder.path().join(name)));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    timeline.present.allow_files().unwrap();
    timeline.run_to(48).unwrap();
    let whole = read(&folder);
    assert_eq!(String::from_utf8_lossy(&whole[1]).matches("TIMESTEP").count(), 13);

    // A replay and a copy change nothing, and another future keeps the first.
    timeline.seek(5);
    timeline.present.fork().unwrap().advance(50).unwrap();
    timeline.run_to(30).unwrap();
    assert!(read(&folder) == whole && !folder.path().join("#run.log.1#").exists());
    let (mut straight, other) = open();
    straight.present.allow_files().unwrap();
    for timeline in [&mut timeline, &mut straight] {
        timeline.run_to(30).unwrap();
        block_on(timeline.apply(&set("pair.cutoff", "2.2"))).unwrap();
        timeline.run_to(48).unwrap();
    }
    assert!(read(&folder)[..2] == read(&other)[..2] && read(&folder)[1] != whole[1]);
    assert!(std::fs::read(folder.path().join("#run.dump.1#")).unwrap() == whole[1]);
}
