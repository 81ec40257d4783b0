//! `mesoscope info`: what this machine and this build offer.

use serde_json::json;

use super::print;
use crate::base::error::Result;
use crate::compute::cpu_name;
use crate::device::{Card, Gpu, Nvrtc, card, device_count, installed_nvrtcs};
use crate::scene::particles::Rung;
use crate::scene::{Scene, builtin_names};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Print one object on standard output
    #[arg(long)]
    json: bool,
}

/// The card that the kernels are compiled for in tests without a GPU.
const H100: u32 = 90;

pub(super) fn info(arguments: &Arguments) -> Result<()> {
    let (mut gpus, mut missing, mut wheels) = (Vec::new(), Vec::new(), Vec::new());
    let count = device_count().map_err(|error| missing.push(error.to_string())).unwrap_or(0);
    for ordinal in 0..count {
        match Gpu::open(ordinal) {
            Ok(gpu) => {
                missing.extend(gpu.remark().map(String::from));
                gpus.push(gpu);
            }
            Err(error) => {
                missing.push(format!("CUDA device {ordinal}: {error}"));
                // The error names the wheel if it is the compiler that fails.
                wheels.extend(
                    card(ordinal)
                        .ok()
                        .and_then(Card::wheel)
                        .filter(|wheel| error.to_string().contains(wheel)),
                );
            }
        }
    }
    missing.dedup();
    wheels.dedup();
    // Where a device waits for a compiler, those that are here do not count.
    let nvrtc = match gpus.first() {
        Some(gpu) => Some(gpu.nvrtc()),
        None if !wheels.is_empty() => None,
        None => Card::imagined(H100)
            .choose(installed_nvrtcs(), |_| Ok(()))
            .map_err(|error| missing.push(error.to_string()))
            .ok()
            .map(|choice| choice.nvrtc),
    };
    let backends = if gpus.is_empty() { &["cpu"][..] } else { &["cuda", "cpu"] };

    if arguments.json {
        let devices = gpus.iter().map(|gpu| {
            json!({
                "device": gpu.ordinal(),
                "name": gpu.name(),
                "architecture": gpu.architecture(),
                "nvrtc": gpu.nvrtc().version.to_string(),
                "nvrtc_path": gpu.nvrtc().path.to_string_lossy(),
            })
        });
        print(json!({
            "version": env!("CARGO_PKG_VERSION"),
            "backends": backends,
            "cpu": cpu_name(),
            "devices": devices.collect::<Vec<_>>(),
            "nvrtc": nvrtc.map(|nvrtc| nvrtc.version.to_string()),
            "nvrtc_to_fetch": wheels,
            "window": cfg!(feature = "gui"),
            "missing": missing,
            "kernels": Rung::ALL.map(Rung::name),
            "scenes": builtin_names().collect::<Vec<_>>(),
        }));
        return Ok(());
    }

    print(format_args!("Mesoscope {}\n\nBackends: {}", env!("CARGO_PKG_VERSION"), backends.join(", ")));
    print(format_args!("  CPU      {}", cpu_name()));
    let print_nvrtc =
        |nvrtc: &Nvrtc| print(format_args!("  NVRTC    {}, {}", nvrtc.version, nvrtc.path.display()));
    for gpu in &gpus {
        let free = indicatif::HumanBytes(gpu.free_memory()? as u64);
        print(format_args!(
            "  CUDA {}   {}, sm_{}, {free} free",
            gpu.ordinal(),
            gpu.name(),
            gpu.architecture()
        ));
        print_nvrtc(gpu.nvrtc());
    }
    nvrtc.filter(|_| gpus.is_empty()).into_iter().for_each(print_nvrtc);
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
