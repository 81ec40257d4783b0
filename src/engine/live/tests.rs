//! The thread and its requests, without a window.

mod polling;
mod rescue;

use super::*;
use crate::scene::Action;
use crate::testing::eventually;

const CPU: Compute = Compute::Cpu { instead_of_cuda: None };

fn melt(more: &str) -> Scene {
    Scene::parse(&format!("[particles]\ncells = [4, 4, 4]\ndensity = 0.8\ntemperature = 1.4\n{more}"))
        .unwrap()
}

fn live(scene: Scene) -> Live {
    Live::new(Start::new(scene, CPU, None).unwrap(), || {})
}

fn set(key: &str, value: &str) -> Request {
    Request::Apply(Command::set(key, value).unwrap())
}

impl Live {
    fn until(&self, holds: impl Fn(&Status) -> bool) -> Status {
        eventually(|| Some(self.status()).filter(|status| self.is_answered_by(status) && holds(status)))
    }

    fn ask(&mut self, request: Request) -> Status {
        self.send(request);
        self.until(|_| true)
    }
}

#[test]
fn a_watched_run_has_the_bits_of_a_headless_one() {
    let scene = melt("[view]\nsteps_per_frame = 0\n[[event]]\nstep = 30\nset = { 'pair.cutoff' = 2.0 }");
    let mut live = live(scene.clone());
    live.send(Request::Play);
    live.until(|status| status.frame.sample.step() > 100);
    assert_eq!(live.status().marks.iter().map(|(step, _)| *step).collect::<Vec<_>>(), [30]);
    let watched = live.ask(Request::Pause).frame.sample;

    let mut headless = Simulation::on(&scene, &CPU, None).unwrap();
    headless.advance(watched.step()).unwrap();
    assert_eq!(watched, headless.sample().unwrap());
}

#[test]
fn it_runs_on_and_keeps_samples_while_nobody_looks() {
    let mut live = live(melt(""));
    live.send(Request::Play);
    eventually(|| live.shared.lock().status.history.rows().get(10).map(drop));
    assert!(live.ask(Request::Pause).frame.sample.step() >= 9);
}

#[test]
fn a_converged_run_rests_until_a_command_disturbs_it() {
    let mut live = live(melt("[dynamics]\nintegrator = 'fire'"));
    live.send(Request::Play);
    let rest = live.until(|status| status.progress == Progress::Converged);
    assert_eq!(rest.steps_per_second, 0.0);
    live.send(set("dynamics.integrator", "langevin"));
    live.until(|status| status.frame.sample.step() > rest.frame.sample.step());
}

#[test]
fn refusals_and_failed_loads_are_told_and_change_nothing() {
    let mut live = live(melt(""));
    live.send(Request::Step);
    live.send(set("pair.cutoff", "50"));
    let status = live.ask(Request::Load(melt("[pair]\ncutoff = -1").into()));
    assert_eq!(
        (status.run, status.frame.sample.step(), status.frame.settings.pair.common_cutoff()),
        (0, 1, 2.5)
    );
    assert!(!status.loading);
    assert!(matches!(&live.take_messages()[..], [Message::Refusal(_), Message::NotOpened(_)]));
}

#[test]
fn a_run_that_blows_up_stops_and_can_be_reset() {
    let mut live = live(melt(""));
    live.send(set("dynamics.dt", "0.2"));
    live.send(Request::Play);
    let stopped = live.until(|status| status.stop.is_some());
    assert!(!stopped.playing && stopped.stop.unwrap().error.to_string().contains("step"));
    live.send(Request::Reset);
    let again = live.until(|status| status.frame.sample.step() > 20);
    assert_eq!((again.run, again.stop.is_some(), again.frame.settings.dynamics.dt), (1, false, 0.005));
}

#[test]
fn a_burst_keeps_the_last_value_of_each_drag_and_every_action() {
    let drift = || Request::Apply(Action::RemoveDrift.into());
    let commands = |requests: Vec<Request>| -> Vec<Command> {
        let commands = requests.into_iter().map(|request| match request {
            Request::Apply(command) => command,
            _ => unreachable!("only commands were sent"),
        });
        commands.collect()
    };
    let burst =
        vec![set("a", "1"), set("a", "2"), set("a", "3"), set("b", "1"), drift(), drift(), set("b", "2")];
    let kept = vec![set("a", "3"), set("b", "1"), drift(), drift(), set("b", "2")];
    assert_eq!(commands(worker::requests::coalesced(burst)), commands(kept));
}
