//! WGSL, in single precision. No backend runs it yet, so only this test prints it.

use super::{Language, Parameter};
use crate::base::scalar::Shape;

pub(super) struct Wgsl;

/// What it needs beyond WGSL's own. A constant that is not finite is an error there, but not such a value.
pub(super) const PRELUDE: &str = "fn reciprocal(x: f32) -> f32 { return 1.0 / x; }
fn sin_pi(x: f32) -> f32 { return sin(3.14159265 * (x - 2.0 * round(0.5 * x))); }
fn cos_pi(x: f32) -> f32 { return sin_pi(x + 0.5); }
fn from_bits(bits: u32) -> f32 { return bitcast<f32>(bits); }
";

fn spelling(shape: &Shape) -> String {
    match shape {
        Shape::Scalar => "f32".into(),
        Shape::Array(element, len) => format!("array<{}, {len}>", spelling(element)),
        Shape::Record(name, _) => name.to_string(),
    }
}

impl Language for Wgsl {
    fn number(&self, x: f64) -> String {
        let x = if x.is_finite() { (x as f32).clamp(f32::MIN, f32::MAX) } else { x as f32 };
        if x.is_finite() { format!("({x:?}f)") } else { format!("from_bits({:#x}u)", x.to_bits()) }
    }

    fn function(&self, method: &'static str) -> &'static str {
        match method {
            "ln" => "log",
            "powf" => "pow",
            "recip" => "reciprocal",
            same => same,
        }
    }

    fn select(&self, condition: &str, yes: &str, no: &str) -> String {
        format!("select({no}, {yes}, ({condition}))")
    }

    fn binding(&self, name: &str, value: &str, _is_condition: bool) -> String {
        format!("let {name} = {value}")
    }

    fn alias(&self, name: &str, value: &str) -> String {
        self.binding(name, value, false)
    }

    fn aggregate(&self, shape: &Shape, parts: &str) -> String {
        format!("{}({parts})", spelling(shape))
    }

    fn record(&self, name: &str, fields: &[(&str, Shape)]) -> String {
        let fields = fields.iter().map(|(name, shape)| format!("    {name}: {},\n", spelling(shape)));
        format!("struct {name} {{\n{}}}\n\n", fields.collect::<String>())
    }

    fn head(&self, name: &str, parameters: &[(&str, Parameter)], result: &Shape) -> String {
        // WGSL has no generic parameters, so an object is a global of the shader's.
        let parameters = parameters.iter().filter_map(|(name, parameter)| match parameter {
            Parameter::Value(shape) => Some(format!("{name}: {}", spelling(shape))),
            Parameter::Object => None,
        });
        format!("fn {name}({}) -> {}", parameters.collect::<Vec<_>>().join(", "), spelling(result))
    }
}

mod tests {
    use wgpu::util::DeviceExt as _;

    use super::super::{Expr, Listing, formula};
    use super::*;
    use crate::base::random::{box_muller, uniform};
    use crate::base::scalar::Scalar;
    use crate::laws::dynamics::{barostat, fire, flow, rattle, sums, thermostat, verlet};
    use crate::laws::{geometry, noise, voronoi};

    /// Every operation, in orders that need brackets.
    fn everything<S: Scalar>([a, b, c, d]: [S; 4]) -> [S; 4] {
        let [first, second] = box_muller(a, b);
        let chosen = (a.below(b) | c.at_most(d)) & !(a - c).floor().equals(S::zero());
        [
            a - (b - c) / (d * (a + S::one())) - -(b + S::of(-2.0)),
            S::select(chosen, S::select(c.above(a), first, -second), (a - d).abs().powf(b)) * c,
            a.acos().min(b.atan2(c - d)).max(-d.exp()) / (c / d),
            noise::try_chi_squared(S::of(4.0) * a, first, d).recip(),
        ]
    }

    /// Runs `main` of a shader once for each record, which it may change.
    fn run(source: &str, records: &[[f32; 4]]) -> Vec<[f32; 4]> {
        let adapter =
            pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let contents = bytemuck::cast_slice(records);
        let buffer =
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }];
        let layout = &pipeline.get_bind_group_layout(0);
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(
            0,
            &device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }),
            &[],
        );
        pass.dispatch_workgroups(records.len() as u32, 1, 1);
        drop(pass);
        queue.submit([encoder.finish()]);
        let (sender, results) = std::sync::mpsc::channel();
        wgpu::util::DownloadBuffer::read_buffer(&device, &queue, &buffer.slice(..), move |bytes| {
            sender.send(bytemuck::pod_collect_to_vec(&bytes.unwrap())).unwrap();
        });
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        results.recv().unwrap()
    }

    #[test]
    fn printed_formulas_are_valid_and_compute_what_rust_does() {
        let mut listing = Listing { language: &Wgsl, text: PRELUDE.into(), records: Vec::new() };
        for print in [barostat::print, fire::print, flow::print, rattle::print, sums::print, voronoi::print] {
            print(&mut listing);
        }
        [thermostat::print, verlet::print, geometry::print]
            .iter()
            .for_each(|print| print(&mut listing, true));
        formula!(listing, everything = |numbers| everything::<Expr>(numbers));
        listing.push(
            "@group(0) @binding(0) var<storage, read_write> records: array<array<f32, 4>>;
            @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
                records[id.x] = everything(records[id.x]);
            }",
        );
        let records: Vec<_> = (0..200).map(|index| uniform(1, 0, 0, index).map(|x| x as f32)).collect();
        for (record, printed) in records.iter().zip(run(listing.text(), &records)) {
            // WGSL promises its sine and arc cosine to about a thousandth.
            let agrees = |(ours, printed): (f32, f32)| (ours - printed).abs() < 2e-3 * (1.0 + ours.abs());
            assert!(everything(*record).into_iter().zip(printed).all(agrees), "{record:?}: {printed:?}");
        }
    }
}
