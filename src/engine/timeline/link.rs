//! A run as an experiment for others: its scene, with the user's changes made at the start.

use std::sync::Arc;

use super::Timeline;
use crate::base::error::Result;
use crate::engine::Simulation;
use crate::scene::{Change, Command, Event, Scene};

impl Timeline {
    /// The fragment of an address. It has been opened once, so that no class gets a link that fails.
    pub async fn link(&self) -> Result<String> {
        let mut commands: Vec<&Command> =
            self.journal[..self.applied].iter().rev().map(|(_, it)| it).collect();
        // Of a slider's drag, only the end.
        commands.dedup_by(|earlier, later| match (&earlier.0, &later.0) {
            (Change::Set(earlier), Change::Set(later)) => earlier.keys().eq(later.keys()),
            _ => false,
        });
        let mut settings = self.present.scene().settings.clone();
        Arc::make_mut(&mut settings.event).extend(commands.into_iter().rev().map(|it| Event::of(0, it)));
        settings.view = self.present.settings().view;
        settings.plot = self.present.settings().plot;
        settings.plot.iter_mut().for_each(|plot| plot.since = 0);
        let link = self.present.scene().link_to(&settings)?;
        let trial = Simulation::request_start(&Scene::from_link(&link)?, self.present.compute(), None).await;
        trial.map(|_| link).map_err(|error| error.within("these changes cannot all be made at the start"))
    }
}

#[cfg(test)]
mod tests {
    use pollster::block_on;

    use super::*;
    use crate::compute::Compute;

    fn start(scene: &Scene) -> Simulation {
        Simulation::on(scene, &Compute::Cpu { instead_of_cuda: None }, None).unwrap()
    }

    #[test]
    fn a_link_starts_as_if_the_changes_had_been_made_first_also_from_a_checkpoint() {
        let scene =
            Scene::parse("title = 'Ours'\nparticles = { cells = [4, 4, 4], temperature = 1 }").unwrap();
        let cutoff = |value: f64| Command::set("pair.cutoff", &value.to_string()).unwrap();
        let removal = Command::action("{ delete_particles = { id = 7 } }").unwrap();
        let mut timeline = Timeline::new(start(&scene), false);
        for command in [cutoff(2.4), cutoff(2.2), cutoff(2.0), removal.clone()] {
            block_on(timeline.advance_until(timeline.end() + 3)).unwrap();
            block_on(timeline.apply(&command)).unwrap();
        }
        let linked = Scene::from_link(&block_on(timeline.link()).unwrap()).unwrap();
        assert_eq!((linked.settings.title.as_str(), linked.settings.event.len()), ("Ours", 2));
        let mut by_hand = start(&scene);
        [cutoff(2.0), removal].iter().for_each(|command| by_hand.apply(command).unwrap());
        assert_eq!(start(&linked).sample().unwrap(), by_hand.sample().unwrap());

        let folder = tempfile::tempdir().unwrap();
        timeline.look().save(folder.path().join("run.ckpt")).unwrap();
        let resumed = Timeline::new(start(&Scene::load(folder.path().join("run.ckpt")).unwrap()), false);
        let run = start(&Scene::from_link(&block_on(resumed.link()).unwrap()).unwrap());
        assert_eq!((run.step(), run.settings().pair.cutoff), (0, Some(2.0)));
    }
}
