//! Which backend runs, and what `info` says of them.

use crate::{Desk, Outcome, SMALL, number};

/// Where there is a driver, this hides its devices.
fn without_a_gpu(arguments: &str) -> Outcome {
    Outcome::of(Desk::new().with("small.toml", SMALL).command(arguments).env("CUDA_VISIBLE_DEVICES", "-1"))
}

#[test]
fn without_a_gpu_auto_says_why_in_one_line_and_runs_on_the_cpu() {
    let outcome = without_a_gpu("run small.toml --steps 1 --json");
    assert_eq!(outcome.json()["backend"], "cpu");
    let says_why =
        outcome.errors.starts_with("Running on the CPU") && outcome.errors.contains("NVIDIA driver");
    assert!(says_why && outcome.errors.lines().count() == 1, "{}", outcome.errors);
}

#[test]
fn without_a_gpu_asking_for_one_is_an_error() {
    without_a_gpu("run small.toml --backend cuda").assert_fails(1, "NVIDIA driver");
    without_a_gpu("run small.toml --device 1").assert_fails(1, "NVIDIA driver");
}

#[test]
fn info_lists_what_there_is_and_what_is_missing() {
    let (info, text) = (without_a_gpu("info --json").json(), without_a_gpu("info").output);
    assert!(
        info["backends"] == serde_json::json!(["cpu"])
            && info["missing"][0].as_str().unwrap().contains("NVIDIA driver")
    );
    assert_eq!(info["kernels"].as_array().unwrap().len(), 15);
    assert!(
        ["melt", "saturn-ring"]
            .iter()
            .all(|name| info["scenes"].as_array().unwrap().contains(&(*name).into()))
    );
    for name in ["scenes", "kernels", "missing"].iter().flat_map(|list| info[list].as_array().unwrap()) {
        assert!(text.contains(name.as_str().unwrap()), "{name}");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_is_taken_by_auto_and_agrees_with_the_cpu() {
    let desk = Desk::new().with("small.toml", SMALL);
    let outcome = desk.call("run small.toml --steps 50 --precision double --json");
    let (gpu, cpu) = (outcome.json(), desk.summary("small.toml --steps 50 --precision double"));
    assert!(gpu["backend"] == "cuda" && outcome.errors.starts_with("Running on CUDA device 0"));
    assert!((number(&gpu, "potential_energy") - number(&cpu, "potential_energy")).abs() < 1e-8);
    assert_eq!(desk.call("info --json").json()["devices"][0]["name"], gpu["device"]);
    desk.call("run small.toml --device 99").assert_fails(2, "there is no CUDA device 99");
}
