//! `mesoscope info`: what this machine and this build offer.

use serde_json::json;

use super::print;
use crate::compute::cpu_name;
use crate::cuda::{Gpu, device_count, nvrtc_version};
use crate::error::Result;
use crate::scene::particles::Rung;
use crate::scene::{Scene, builtin_names};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Print one object on standard output
    #[arg(long)]
    json: bool,
}

pub(super) fn info(arguments: &Arguments) -> Result<()> {
    let mut missing = Vec::new();
    let count = device_count().map_err(|error| missing.push(error.to_string())).unwrap_or(0);
    let nvrtc = nvrtc_version()
        .map(|(major, minor)| format!("{major}.{minor}"))
        .map_err(|error| missing.push(error.to_string()))
        .ok();
    let gpus: Vec<Gpu> = (0..count)
        .filter_map(|ordinal| Gpu::open(ordinal).map_err(|error| missing.push(error.to_string())).ok())
        .collect();
    missing.dedup();
    let backends = if gpus.is_empty() { &["cpu"][..] } else { &["cuda", "cpu"] };

    if arguments.json {
        let devices = gpus.iter().map(
            |gpu| json!({ "device": gpu.ordinal(), "name": gpu.name(), "architecture": gpu.architecture() }),
        );
        print(json!({
            "version": env!("CARGO_PKG_VERSION"),
            "backends": backends,
            "cpu": cpu_name(),
            "devices": devices.collect::<Vec<_>>(),
            "nvrtc": nvrtc,
            "window": cfg!(feature = "gui"),
            "missing": missing,
            "kernels": Rung::ALL.map(Rung::name),
            "scenes": builtin_names().collect::<Vec<_>>(),
        }));
        return Ok(());
    }

    print(format_args!("Mesoscope {}\n\nBackends: {}", env!("CARGO_PKG_VERSION"), backends.join(", ")));
    print(format_args!("  CPU      {}", cpu_name()));
    for gpu in &gpus {
        let free = indicatif::HumanBytes(gpu.free_memory()? as u64);
        print(format_args!(
            "  CUDA {}   {}, sm_{}, {free} free",
            gpu.ordinal(),
            gpu.name(),
            gpu.architecture()
        ));
    }
    if let Some(version) = nvrtc {
        print(format_args!("  NVRTC    {version}"));
    }
    for what in missing {
        print(format_args!("  missing  {what}"));
    }
    print("\nParticle kernels (--kernel); * needs CUDA:");
    for rung in Rung::ALL {
        let mark = if rung.runs_on_cpu() { ' ' } else { '*' };
        print(format_args!(" {mark}{:<24}{}", rung.name(), rung.summary()));
    }
    print("\nScenes:");
    for name in builtin_names() {
        print(format_args!("  {name:<24}{}", Scene::load(name)?.settings.title));
    }
    Ok(())
}
