//! The passes of a routine as code for a GPU. What they call is in `kernels/particles/stages/routine.*`.

use super::compiled::Routine;
use super::schedule::Pass;
use super::tape::{Input, Tape};
use crate::base::scalar::Scalar;
use crate::base::vector::Vector;
use crate::laws::print::{Expr, Language, Listing, read, read_once};

impl Routine {
    /// A function `pass_N` for each. Those of WGSL that are not local are entry points.
    pub(in crate::particles) fn print(&self, listing: &mut Listing) {
        for (number, pass) in self.passes.iter().enumerate() {
            let (name, is_look) = (format!("formulas_{number}"), number >= self.first_of_look);
            match pass {
                Pass::Decide(tape, _) => print(listing, &name, tape, "value"),
                Pass::Reduce { terms: tape, .. } | Pass::Constrain(tape) | Pass::Finish(tape) => {
                    print(listing, &name, tape, "narrow_value")
                }
                Pass::TotalForces => {}
            }
            let is_last = matches!(self.passes.get(number + 1), Some(Pass::Finish(_)));
            let call = if listing.language == Language::Cuda { in_cuda } else { in_wgsl };
            listing.push(&call(pass, number, is_look, is_last && !is_look));
        }
    }
}

fn print(listing: &mut Listing, name: &str, tape: &Tape, value: &str) {
    let along = |function: &str, axis: u8| {
        read_once::<Vector<Expr>>(format!("{function}(own)")).to_array()[usize::from(axis)]
    };
    let one = |function: &str, number: usize| read::<Expr>(&format!("{function}(own, {number}u)"));
    let drawn = |function: &str, stream: usize, k: u8| {
        read_once::<[Expr; 4]>(format!("{function}(own, {stream}u)"))[usize::from(k)]
    };
    let input = |input| match input {
        Input::Place(axis) => along("own_place", axis),
        Input::Image(axis) => along("own_image", axis),
        Input::Velocity(axis) => along("own_velocity", axis),
        Input::Constrained(axis, _) => along("own_constrained", axis),
        Input::Force(axis) => along("own_force", axis),
        Input::InverseMass => read("own_inverse_mass(own)"),
        Input::Kind => read("own_type(own)"),
        Input::Index => read("own_index(own)"),
        Input::Column(number) => one("own_column", number),
        Input::Memory(number) => one("own_memory", number),
        Input::Uniform(stream, k) => drawn("own_uniform", stream, k),
        Input::CommonUniform(stream, k) => drawn("common_uniform", stream, k),
        Input::Register(slot) => one(value, slot),
        Input::Kick => read("pending_kick(own)"),
        Input::ForceSum(number, _) => one("force_sum", number.into()),
        Input::Tensor => Expr::zero(),
    };
    listing.function_of(name, "own", || tape.replay(input, |slot| one(value, slot)));
}

fn stores(slots: &[usize], own: &str) -> String {
    slots.iter().enumerate().map(|(at, slot)| format!("    keep({own}, {slot}u, out[{at}]);\n")).collect()
}

/// After a decision that `may_halt`, the step ends if it has said so.
fn in_cuda(pass: &Pass, number: usize, is_look: bool, may_halt: bool) -> String {
    let (common, local) = (
        format!("template <class Step> DEVICE void pass_{number}(Step& s)"),
        format!("template <class Step, class P> DEVICE void pass_{number}(Step& s, P& p)"),
    );
    let formulas = format!("[](const auto& own) {{ return formulas_{number}<real>(own); }}");
    match pass {
        Pass::Decide(_, slots) => format!(
            "{common} {{ decide_once(s, {may_halt}, [](const auto& own) {{\n    const auto out = formulas_{number}<double>(own);\n{}}}); }}\n\n",
            stores(slots, "own")
        ),
        Pass::Reduce { sums, first, due, .. } => {
            format!("{common} {{ reduce_terms(s, {sums}u, {first}u, {due}u, {formulas}); }}\n\n")
        }
        Pass::TotalForces => format!("{common} {{ total_forces(s); }}\n\n"),
        Pass::Constrain(_) => format!("{local} {{ set_velocity(s, p, {formulas}); }}\n\n"),
        Pass::Finish(_) if is_look => format!("{local} {{ show(s, p, {formulas}); }}\n\n"),
        Pass::Finish(_) => format!("{local} {{ go_on(s, p, {formulas}); }}\n\n"),
    }
}

fn in_wgsl(pass: &Pass, number: usize, is_look: bool, may_halt: bool) -> String {
    const THREADS: &str =
        "(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32)";
    let vector = |first: usize| format!("vec3f(out[{first}], out[{}], out[{}])", first + 1, first + 2);
    let local = |body: String| {
        format!("fn pass_{number}() {{\n    let out = formulas_{number}(0u);\n    {body}\n}}\n\n")
    };
    use super::compiled::result::*;
    match pass {
        Pass::Decide(_, slots) => format!(
            "@compute @workgroup_size(1) fn pass_{number}() {{
    if !is_stepping() {{ return; }}
    enter_step();
    let out = wide_formulas_{number}(0u);\n{}{}}}\n\n",
            stores(slots, "0u"),
            if may_halt { "    halt_if_told();\n" } else { "" }
        ),
        Pass::Reduce { terms, sums, first, due } => format!(
            "@compute @workgroup_size(BLOCK) fn pass_{number}{THREADS} {{
    if !is_stepping() || narrow_value(0u, {due}u) == 0 {{ return; }}
    let counts = take(item_of(group, thread));
    take_up();
    var terms = formulas_{number}(0u);
    for (var k = 0u; k < {}u; k++) {{ leave_term(k, k < {sums}u, counts, terms[k], group, thread); }}
}}

@compute @workgroup_size(BLOCK) fn total_{number}{THREADS} {{ total_term(group.x, group.x < {sums}u, {first}u, {due}u, thread); }}\n\n",
            terms.len()
        ),
        Pass::TotalForces => String::new(),
        Pass::Constrain(_) => local(format!("p.velocity.xyz = {};", vector(0))),
        Pass::Finish(_) if is_look => local(format!("show({}, {}, {});", vector(VELOCITY), vector(WAY), vector(FORCE))),
        Pass::Finish(tape) => {
            let memories = (MEMORIES..tape.len()).map(|at| format!(" remember({}u, out[{at}]);", at - MEMORIES));
            let (velocity, way, memories) = (vector(VELOCITY), vector(WAY), memories.collect::<String>());
            local(format!("go_on({velocity}, {way}, out[{WORK}], out[{FAILS}]);{memories}"))
        }
    }
}
