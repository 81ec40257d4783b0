//! LAMMPS scripts in the window, and scenes in physical units.

use eframe::egui::Key;
use tempfile::TempDir;

use super::Driver;
use super::particles::MELT;
use crate::base::units::Units;
use crate::engine::live::Request;

const SCRIPT: &str = "lattice fcc 0.8
region box block 0 4 0 4 0 4
create_box 1 box
create_atoms 1 box
mass 1 1
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
group few id 1:10
compute energy all pe/atom
compute shift all msd
variable twice atom 2*id
variable push equal 0.5
fix move all nve
fix push few addforce 1 v_push 0
fix note all print 5 \"step $(step)\" file notes.txt screen no
thermo_style custom step pe c_shift[4]
run 10
run 10
write_data last.data
";

impl Driver {
    /// Paused at its start.
    fn with_script(text: &str) -> (Self, TempDir) {
        let (mut driver, folder) = (Self::open(MELT), tempfile::tempdir().unwrap());
        std::fs::write(folder.path().join("in.test"), text).unwrap();
        driver.drop_files(&[folder.path().join("in.test")]);
        driver.request(Request::Pause);
        driver.request(Request::Reset);
        (driver, folder)
    }

    fn fixes(&self) -> Vec<String> {
        self.status().script.iter().flat_map(|script| &script.fixes).map(|words| words.join(" ")).collect()
    }

    /// The script's fixes are all that changes it.
    #[track_caller]
    fn assert_gains_momentum(&mut self, force: [f64; 2]) {
        let momentum = |driver: &Self| driver.status().frame.sample.vector("momentum").unwrap();
        self.go_on_for(1);
        let before = momentum(self);
        self.go_on_for(2);
        for (axis, force) in force.into_iter().enumerate() {
            let found = (momentum(self)[axis] - before[axis]) / (2.0 * 0.005);
            assert!((found - force).abs() < 1e-6, "{found} is not {force}");
        }
    }
}

#[test]
fn a_script_shows_its_line_and_its_thermo_and_writes_nothing_until_asked() {
    let (mut driver, folder) = Driver::with_script(SCRIPT);
    assert!(driver.shows("in.test:17") && driver.shows("Thermo: pe") && driver.shows("Thermo: c_shift_4"));
    assert!((driver.reading("thermo_pe") * 256.0 / driver.reading("potential_energy") - 1.0).abs() < 1e-12);
    driver.go_on_for(12);
    assert!(
        driver.shows("in.test:18")
            && driver.shows("step 12 of 20")
            && driver.reading("thermo_c_shift_4") > 0.0
    );
    assert!(driver.shows("This script writes files") && driver.shows("last.data  log.lammps  notes.txt"));
    driver.click("Not now");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);

    driver.click("Write the files");
    driver.request(Request::Play);
    driver.until(|status| !status.playing);
    driver.settle();
    assert!(driver.shows("the script has ended") && !driver.shows("Write the files"));
    assert_eq!(driver.status().frame.sample.step(), 20);
    assert!(folder.path().join("last.data").is_file());
    let notes = std::fs::read_to_string(folder.path().join("notes.txt")).unwrap();
    assert_eq!(
        notes.lines().skip(1).collect::<Vec<_>>(),
        ["step 0", "step 5", "step 10", "step 10", "step 15", "step 20"]
    );
}

#[test]
fn per_atom_values_and_groups_are_colourings() {
    let (mut driver, _folder) = Driver::with_script(SCRIPT);
    let values = |driver: &Driver| {
        driver.particles().beads.on_host().iter().map(|bead| bead.value).collect::<Vec<_>>()
    };
    driver.choose("Colour by", "v_twice");
    assert!(values(&driver).into_iter().eq((1..=256).map(|id| 2.0 * id as f32)));
    driver.choose("Colour by", "c_energy");
    let energy: f32 = values(&driver).into_iter().sum();
    assert!((f64::from(energy) / driver.reading("potential_energy") - 1.0).abs() < 1e-4);
    driver.choose("Colour by", "Group");
    assert_eq!(driver.particles().groups, ["others", "few"]);
    assert!(values(&driver).into_iter().eq((1..=256).map(|id| if id <= 10 { 2.0 } else { 1.0 })));
    driver.choose("Colour by", "c_energy");
    driver.type_text("LAMMPS command", "uncompute energy");
    assert!(driver.shows("There is no c_energy") && driver.status().stop.is_none());
}

#[test]
fn the_numbers_of_fixes_and_variables_steer_a_run() {
    let (mut driver, _folder) = Driver::with_script(SCRIPT);
    driver.assert_gains_momentum([10.0, 5.0]);
    driver.set("fix push number 1", -2.0);
    driver.set("variable push number 1", 3.0);
    driver.assert_gains_momentum([-20.0, 30.0]);
    driver.click("unfix push");
    driver.assert_gains_momentum([0.0, 0.0]);
    driver.shortcut(Key::Z);
    driver.until(|status| status.seeking.is_none());
    assert!(driver.fixes().contains(&"push few addforce -2 v_push 0".into()));
    driver.set("fix note number 1", 2.0);
    assert!(driver.fixes().contains(&"note all print 2 step $(step) file notes.txt screen no".into()));
}

#[test]
fn a_scene_takes_commands_from_the_console() {
    let mut driver = Driver::open(MELT);
    driver.click("LAMMPS commands");
    driver.type_text("LAMMPS command", "fix push all addforce 0.5 0");
    assert!(driver.shows("Not changed") && driver.fixes().is_empty());
    driver.press(Key::ArrowUp);
    driver.0.event(eframe::egui::Event::Text(" 0".into()));
    driver.press(Key::Enter);
    driver.assert_gains_momentum([128.0, 0.0]);
    driver.type_text("LAMMPS command", "print \"There are $(atoms)\"");
    assert!(driver.shows("There are 256"));
}

#[test]
fn all_blockers_of_a_dropped_script_stay_in_sight() {
    let (mut driver, folder) = Driver::with_script(
        &SCRIPT.replace("group few id 1:10", "group few id 1:10\nshell ls\nkspace_style pppm 1e-4"),
    );
    assert!(["because of 2 lines", "in.test:9", "in.test:10"].iter().all(|text| driver.shows(text)));
    assert!(driver.status().script.is_none() && folder.path().read_dir().unwrap().count() == 1);
    driver.click("Close");
    assert!(!driver.shows("Not opened"));
}

#[test]
fn a_new_experiment_in_real_units_is_of_argon() {
    let mut driver = Driver::open(MELT);
    driver.shortcut(Key::N);
    driver.click("Units real");
    driver.click("Create");
    driver.click("Fill everything");
    driver.go_on_for(20);
    assert!(driver.settings().units == Units::Real && driver.shows("real units") && driver.shows(" atm Å"));
    assert!((20.0..300.0).contains(&driver.reading("temperature")), "{}", driver.reading("temperature"));
    driver.click("Controls");
    driver.sets_keys(&[("Heat or cool to", "dynamics.temperature", 87.0), ("Time step", "dynamics.dt", 4.0)]);
}
