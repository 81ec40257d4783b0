//! A driver or a display that fails under the real program.
#![cfg(target_os = "linux")]

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use crate::screen::{Process, SMALL, Screen, wait_until};
use crate::{assert_fails, program};

/// Has `command` draw through `faulty_driver.c`, which looks for its faults in `folder`.
fn with_faulty_driver<'a>(command: &'a mut Command, folder: &Path) -> &'a mut Command {
    fs::write(folder.join("driver.c"), include_str!("faulty_driver.c")).unwrap();
    let flags = ["-shared", "-fPIC", "driver.c", "-o", "driver.so", "-ldl"];
    assert!(Command::new("cc").current_dir(folder).args(flags).status().unwrap().success());
    let manifest = folder.join("driver.json");
    let text =
        r#"{"file_format_version": "1.0.0", "ICD": {"library_path": "./driver.so", "api_version": "1.1.0"}}"#;
    fs::write(&manifest, text).unwrap();
    let names = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES"];
    command.current_dir(folder).envs(names.map(|name| (name, &manifest))).env("WGPU_BACKEND", "vulkan")
}

fn running_window() -> (Screen, Process) {
    let screen = Screen::start();
    let window = screen.open(with_faulty_driver(screen.program().args(SMALL), screen.folder.path()));
    screen.wait_for_motion();
    (screen, window)
}

/// The checkpoint that the message names holds the very run that a headless one is at that step.
#[track_caller]
fn assert_rescued(output: Output, cause: &str) {
    let errors = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_fails(output, 1, cause);
    let between =
        |from, to| errors.split_once(from).and_then(|(_, rest)| rest.split_once(to)).expect(&errors).0;
    let (step, path) = (between("step ", " ").replace(',', ""), between("`mesoscope ", "`"));
    let energy = |words: &[&str], steps: &str| {
        let output = program().arg("run").args(words).args(["--json", "--steps", steps]).output().unwrap();
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["kinetic_energy"]
            .as_f64()
            .unwrap()
    };
    assert_ne!(step, "0");
    assert_eq!(energy(&[path, "--backend", "cpu"], "0"), energy(&SMALL, &step));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn xvfb_the_window_goes_on_after_a_lost_surface_or_a_lack_of_memory() {
    let (screen, window) = running_window();
    let strikes = |fault: &str, provocation: Option<&str>| {
        let file = screen.folder.path().join(fault);
        fs::write(&file, "").unwrap();
        provocation.into_iter().for_each(|keys| screen.xdotool(keys));
        wait_until(fault, || !file.exists());
        screen.wait_for_motion();
    };
    strikes("lose-surface-once", None);
    // A picture of another size needs new textures.
    strikes("no-memory-once", Some("key ctrl+minus"));
    screen.quit(window);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn xvfb_the_run_is_saved_when_the_device_or_the_surface_is_gone_for_good() {
    for (fault, cause) in
        [("lose-device", "the graphics device was lost"), ("lose-surface", "its surface was lost")]
    {
        let (screen, window) = running_window();
        fs::write(screen.folder.path().join(fault), "").unwrap();
        assert_rescued(window.wait_for_end(), cause);
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn xvfb_the_run_is_saved_when_the_display_goes() {
    for paused in [false, true] {
        let (mut screen, window) = running_window();
        if paused {
            screen.pause();
        }
        screen.server.0.kill().unwrap();
        assert_rescued(window.wait_for_end(), "the window cannot go on");
    }
}

#[test]
#[ignore = "needs Mesa's software driver"]
fn xvfb_render_saves_the_state_though_drawing_fails() {
    for fault in ["lose-device", "no-memory"] {
        let (folder, mut command) = (tempfile::tempdir().unwrap(), program());
        fs::write(folder.path().join(fault), "").unwrap();
        command.arg("render").args(SMALL).args(["--steps", "5", "--save", "x.png", "--save", "x.ckpt"]);
        assert_fails(with_faulty_driver(&mut command, folder.path()).output().unwrap(), 1, "drawing failed");
        assert!(folder.path().join("x.ckpt").exists() && !folder.path().join("x.png").exists());
    }
}
