//! Checkpoints on the command line: resuming, overriding, old files and damaged ones.

use std::path::Path;

use serde_json::Value;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::stored::summary_matches;
use crate::{Desk, SMALL};

#[test]
fn steps_count_from_the_checkpoint_and_a_finished_run_stays_finished() {
    let desk = Desk::new().with("small.toml", SMALL);
    desk.summary("small.toml --steps 50 --save straight.dump");
    desk.summary("small.toml --steps 20 --save a.ckpt");
    std::fs::rename(desk.path("a.ckpt"), desk.path("état")).unwrap();
    std::fs::remove_file(desk.path("small.toml")).unwrap();
    let summary = desk.summary("état --steps 30 --save resumed.dump");
    assert!(summary["steps"] == 50 && summary["resumed_at"] == 20);
    assert!(desk.read("resumed.dump") == desk.read("straight.dump"));
    let again = desk.run("état --json");
    assert!(again.json()["steps"] == 20 && again.errors.contains("has ended at step 20"), "{again:?}");
}

#[test]
fn keys_set_on_a_checkpoint_act_like_an_event() {
    let event = "[[event]]\nstep = 20\nset = { pair.cutoff = 2, box.density = 0.7 }";
    let desk = Desk::new().with("small.toml", SMALL).with("event.toml", format!("{SMALL}{event}"));
    desk.summary("event.toml --steps 40 --save straight.dump");
    desk.summary("small.toml --steps 20 --save a.ckpt");
    desk.summary("a.ckpt --set pair.cutoff=2 --set box.density=0.7 --steps 20 --save resumed.dump");
    assert!(desk.read("resumed.dump") == desk.read("straight.dump"));
    desk.run("a.ckpt --set particles.cells=[5,5,5]").assert_fails(2, "describes the start");
    desk.run("a.ckpt --save a.toml").assert_fails(2, "cannot hold a run that resumes from a.ckpt");
    assert_eq!(desk.summary("a.ckpt --precision double")["precision"], "double");
    assert_eq!(desk.summary("a.ckpt --steps 30 --diagnose")["steps"], 50);
}

/// Each file there was written by a released version, and must open for ever. Beside it lie the
/// readings that the same version had 20 steps later.
#[test]
fn checkpoints_of_every_release_still_resume() {
    let files = glob::glob("tests/reference/checkpoints/*.ckpt").unwrap().flatten();
    let files: Vec<_> = files.collect();
    assert!(files.len() >= 3);
    for file in files {
        let desk = Desk::new().with("old.ckpt", std::fs::read(&file).unwrap());
        let summary = desk.summary("old.ckpt --steps 20");
        let expected: Value =
            serde_json::from_slice(&std::fs::read(file.with_extension("json")).unwrap()).unwrap();
        summary_matches(&summary, &expected, &file.to_string_lossy());
    }
}

/// A checkpoint taken apart as docs/checkpoints.md describes it.
#[derive(Clone)]
pub struct Parts {
    version: u64,
    pub header: Value,
    sections: Vec<Vec<u8>>,
}

fn record_bytes(section: &Value) -> usize {
    let bits: usize = section["type"].as_str().unwrap()[1..].parse().unwrap();
    bits / 8 * section["width"].as_u64().unwrap() as usize
}

impl Parts {
    pub fn read(path: &Path) -> Self {
        let bytes = std::fs::read(path).unwrap();
        let (header, mut rest) =
            bytes[32..].split_at(u64::from_le_bytes(bytes[16..24].try_into().unwrap()) as usize);
        let header: Value = serde_json::from_slice(header).unwrap();
        let take = |section: &Value| {
            rest.split_off(..record_bytes(section) * section["records"].as_u64().unwrap() as usize)
                .unwrap()
                .to_vec()
        };
        let version = u64::from_le_bytes(bytes[8..16].try_into().unwrap());
        Self { version, sections: header["sections"].as_array().unwrap().iter().map(take).collect(), header }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let header = self.header.to_string().into_bytes();
        let sum = |(section, bytes): (&Value, &Vec<u8>)| {
            let runs = bytes.chunks(record_bytes(section) * section["run"].as_u64().unwrap() as usize);
            runs.zip(0..)
                .map(|(run, index)| xxh3_64_with_seed(run, index))
                .fold(0, u64::wrapping_add)
                .to_le_bytes()
        };
        let sums =
            self.header["sections"].as_array().unwrap().iter().zip(&self.sections).flat_map(sum).collect();
        let preamble = [self.version, header.len() as u64, xxh3_64(&header)].map(u64::to_le_bytes).concat();
        [b"MESOCKPT".to_vec(), preamble, header, self.sections.concat(), sums].concat()
    }
}

#[test]
fn a_damaged_checkpoint_is_refused_with_the_cause() {
    let desk = Desk::new().with("small.toml", SMALL);
    desk.summary("small.toml --steps 5 --save a.ckpt");
    let whole = std::fs::read(desk.path("a.ckpt")).unwrap();
    assert!(Parts::read(&desk.path("a.ckpt")).bytes() == whole);
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 4;
    let mut later = Parts::read(&desk.path("a.ckpt"));
    later.header["run"]["scene"]["version"] = 2.into();
    for (bytes, cause) in [
        (&whole[..whole.len() / 2], "b.ckpt: the checkpoint is cut short"),
        (&flipped[..], "has the wrong checksum"),
        (SMALL.as_bytes(), "b.ckpt: this is no Mesoscope checkpoint"),
        (&later.bytes()[..], "b.ckpt: version: this program reads scenes of version 1, not 2"),
    ] {
        std::fs::write(desk.path("b.ckpt"), bytes).unwrap();
        desk.run("b.ckpt").assert_fails(2, cause);
    }
}

fn numbers_in<'a>(value: &'a mut Value, found: &mut Vec<&'a mut Value>) {
    match value {
        Value::Number(_) => found.push(value),
        Value::Array(items) => items.iter_mut().for_each(|item| numbers_in(item, found)),
        Value::Object(items) => items.values_mut().for_each(|item| numbers_in(item, found)),
        _ => {}
    }
}

/// Checksums catch accidents. A file that another program has written badly passes them.
#[test]
fn wrong_content_under_right_checksums_is_no_panic() {
    let mut seed = 0u64;
    let mut random = |below: usize| {
        seed += 1;
        xxh3_64(&seed.to_le_bytes()) as usize % below
    };
    let (desk, mut options) = (Desk::new(), mesoscope::Options::default());
    options.backend = mesoscope::Backend::Cpu;
    for file in glob::glob("tests/reference/checkpoints/*.ckpt").unwrap().flatten() {
        let (original, mut refused) = (Parts::read(&file), 0);
        for round in 0..120 {
            let mut parts = original.clone();
            if round % 2 == 0 {
                let mut numbers = Vec::new();
                numbers_in(&mut parts.header["model"], &mut numbers);
                let at = random(numbers.len());
                *numbers[at] = [0.into(), (-1).into(), 1e300.into(), u32::MAX.into(), u64::MAX.into()]
                    .map(Some)[random(5)]
                .take()
                .unwrap();
            } else {
                let section = &mut parts.sections[random(original.sections.len())];
                let at = random(section.len().max(1));
                section
                    .iter_mut()
                    .skip(at)
                    .take(1 + random(8))
                    .for_each(|byte| *byte = [0, 127, 255][random(3)]);
            }
            std::fs::write(desk.path("a.ckpt"), parts.bytes()).unwrap();
            let run = mesoscope::Scene::load(desk.path("a.ckpt")).and_then(|scene| {
                let mut simulation = mesoscope::Simulation::new(&scene, &options)?;
                simulation.advance(2).and_then(|()| simulation.sample())
            });
            refused += usize::from(run.is_err());
        }
        assert!(refused > 0, "{}", file.display());
    }
}
