//! The window on a virtual screen.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use crate::{NO_DRIVERS, assert_fails, program};

const WIDTH: usize = 1440;
const HEIGHT: usize = 900;

/// Ends with the test, however that ends.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Screen {
    _server: Process,
    display: String,
    folder: tempfile::TempDir,
}

impl Screen {
    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("Xvfb");
        command.args([
            "-displayfd",
            "1",
            "-noreset",
            "-nolisten",
            "tcp",
            "-screen",
            "0",
            &format!("{WIDTH}x{HEIGHT}x24"),
        ]);
        let mut server =
            Process(command.arg("-fbdir").arg(folder.path()).stdout(Stdio::piped()).spawn().unwrap());
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { _server: server, display: format!(":{number}"), folder }
    }

    fn xdotool(&self, words: &str) {
        assert!(
            Command::new("xdotool")
                .env("DISPLAY", &self.display)
                .args(words.split(' '))
                .status()
                .unwrap()
                .success()
        );
    }

    /// The middle row of the picture, as blue, green, red and padding. The rows end Xvfb's file.
    fn middle_row(&self) -> Vec<u8> {
        let file = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        file[file.len() - 4 * WIDTH * HEIGHT / 2..][4 * 600..4 * 900].to_vec()
    }

    fn is_moving(&self) -> bool {
        let before = self.middle_row();
        std::thread::sleep(Duration::from_secs(1));
        before != self.middle_row()
    }
}

fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed().as_secs() < 90, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn xvfb_the_window_opens_moving_and_answers_to_keys_and_mouse() {
    let screen = Screen::start();
    let mut window = Process(program().env("DISPLAY", &screen.display).spawn().unwrap());
    wait_until("particles are drawn", || {
        assert_eq!(window.0.try_wait().unwrap(), None);
        screen.middle_row().chunks(4).filter(|pixel| pixel[0].max(pixel[2]) > 100).count() > 150
    });
    wait_until("they move", || screen.is_moving());

    // Without a window manager, nothing else gives a window the keyboard.
    screen.xdotool("mousemove 750 450 search --name ^Mesoscope$ windowfocus --sync");
    screen.xdotool("sleep 0.5 key space");
    wait_until("they pause", || !screen.is_moving() && !screen.is_moving());
    let paused = screen.middle_row();
    screen.xdotool("mousedown 1 sleep 0.5 mousemove 800 470 sleep 0.5 mousemove 850 490 sleep 0.5 mouseup 1");
    wait_until("the box has turned", || {
        screen.middle_row().iter().zip(&paused).filter(|(now, then)| now.abs_diff(**then) > 40).count() > 150
    });

    screen.xdotool("key ctrl+q");
    wait_until("it quits", || window.0.try_wait().unwrap().is_some());
    assert!(window.0.wait().unwrap().success());
}

#[test]
#[ignore = "needs Xvfb"]
fn xvfb_without_an_adapter_it_says_what_to_install() {
    let screen = Screen::start();
    let mut command = program();
    command.env("DISPLAY", &screen.display).envs(NO_DRIVERS).stderr(Stdio::piped());
    let mut window = Process(command.spawn().unwrap());
    wait_until("it gives up", || window.0.try_wait().unwrap().is_some());
    let stderr = std::io::read_to_string(window.0.stderr.take().unwrap()).unwrap().into();
    assert_fails(
        Output { status: window.0.wait().unwrap(), stdout: Vec::new(), stderr },
        1,
        "mesa-vulkan-drivers",
    );
}

#[test]
fn without_a_display_it_names_the_headless_commands() {
    assert_fails(program().output().unwrap(), 1, "mesoscope render SCENE");
}

#[test]
fn bad_input_is_refused_before_a_window_opens() {
    assert_fails(program().arg("meltt").output().unwrap(), 2, "did you mean `melt`");
    assert_fails(program().args(["--set", "pair.cutof=2"]).output().unwrap(), 2, "did you mean `cutoff`");
}
