//! What a run prints at its end.

use serde_json::{Value, json};

use super::{Arguments, cluster};
use crate::base::error::Result;
use crate::cli::{print, remark};
use crate::engine::doctor::Diagnosis;
use crate::engine::job::Job;
use crate::frame::Curve;

pub(super) fn summarise(job: &mut Job, arguments: &Arguments, diagnosis: Option<&Diagnosis>) -> Result<()> {
    let (seconds, simulation) = (job.stepping.as_secs_f64(), job.simulation());
    let sample = simulation.sample()?;
    let mut summary = json!({
        "backend": simulation.place().backend(),
        "device": simulation.place().device(),
        "precision": simulation.precision().to_string(),
        "kernel": simulation.kernel(),
        "steps": simulation.step(),
        "seconds": seconds,
    });
    cluster::add_costs(&mut summary, &simulation.settings());
    let settings = simulation.settings();
    let units = settings.units_of_readings();
    if !units.is_reduced() {
        summary["units"] = json!(units);
    }
    if simulation.scene().resumption.is_some() {
        summary["resumed_at"] = json!(simulation.scene().first_step());
    }
    for (name, reading) in sample.readings() {
        summary[name] = json!(reading);
    }
    let scan = simulation.of_lattice().ok().and_then(|lattice| lattice.scan());
    if arguments.json {
        if let Some(curve) = &scan {
            summary[&curve.name] = curve.columns().map(|(name, values)| (name, json!(values))).collect();
        }
        if let Some(diagnosis) = diagnosis {
            remark(diagnosis);
            summary["cause"] = json!(diagnosis.cause);
            summary["diagnosis"] = json!(diagnosis);
        }
        print(summary);
    } else if arguments.script.is_none() || diagnosis.is_some() {
        for (name, value) in summary.as_object().into_iter().flatten() {
            let dimension = sample.dimension(name).filter(|_| !units.is_reduced());
            let symbol = dimension.map_or("", |of| units.symbol(of, settings.is_flat()));
            print(format!("{name:<20} {} {symbol}", readable(value)).trim_end());
        }
        scan.iter().for_each(print_table);
        diagnosis.iter().for_each(|diagnosis| print(format_args!("\n{diagnosis}")));
    }
    Ok(())
}

/// With all digits, since what counts in a scan are small differences of large energies.
fn print_table(curve: &Curve) {
    let line = |cells: Vec<String>| {
        print(cells.iter().map(|cell| format!("{cell:<23}")).collect::<Vec<_>>().join(" ").trim_end())
    };
    print(format_args!("\n{}", curve.name));
    line(curve.columns().map(|(name, _)| name.to_owned()).collect());
    (0..curve.x.len())
        .for_each(|point| line(curve.columns().map(|(_, values)| format!("{:?}", values[point])).collect()));
}

/// A value of the summary, with numbers cut to nine digits.
fn readable(value: &Value) -> String {
    match (value, value.as_f64()) {
        (_, Some(number)) if number.fract() == 0.0 && number.abs() < 1e15 => (number + 0.0).to_string(),
        (_, Some(number)) => format!("{:?}", format!("{number:.8e}").parse().unwrap_or(number)),
        (Value::Array(items), _) => items.iter().map(readable).collect::<Vec<_>>().join("  "),
        (Value::String(text), _) => text.clone(),
        _ => value.to_string(),
    }
}
