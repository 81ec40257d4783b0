//! The lessons that are LAMMPS scripts.

use super::Class;

lessons!(crack, indentation);

impl Class {
    /// Two of thermo's variables, every 100 steps until the script ends.
    fn curve(&mut self, names: [&str; 2]) -> Vec<[f64; 2]> {
        let mut points = Vec::new();
        while self.run.script_goes_on() == Some(true) {
            self.wait(100);
            points.push(names.map(|name| self.reading(&format!("thermo_v_{name}"))));
        }
        points
    }
}

fn peak(curve: &[[f64; 2]]) -> f64 {
    curve.iter().map(|point| point[1]).fold(0.0, f64::max)
}

fn crack(class: &mut Class) {
    let pull = |class: &mut Class| {
        let curve = class.curve(["strain", "stress"]);
        (peak(&curve), curve[curve.len() - 1][1] / peak(&curve))
    };
    let (strength, left) = pull(class);
    class.claim("the share of the stress that is left", left, -0.25..0.25);
    class.press("A quarter", 0);
    let (shorter, _) = pull(class);
    // Griffith's 2 holds for a cut that is long beside an atom, and short beside the sheet.
    class.claim("the strength with a quarter of the cut, relative", shorter / strength, 1.5..2.2);
    class.press("No cut", 0);
    let (whole, left) = pull(class);
    class.claim("what the whole sheet bears, relative", whole / strength, 2.0..);
    class.claim("the share of that which is left", left, 0.97..);
}

fn indentation(class: &mut Class) {
    // The largest load, and the least depth at which the tip is still loaded on its way back.
    let press = |class: &mut Class| {
        let curve = class.curve(["travel", "load"]);
        let touching = curve[curve.len() / 2..].iter().filter(|point| point[1] > 3.0);
        (peak(&curve), touching.map(|point| point[0]).fold(f64::INFINITY, f64::min))
    };
    let (load, dent) = press(class);
    class.claim("the dent", dent, 0.7..4.0);
    class.press("Press gently", 0);
    let (_, dent) = press(class);
    class.claim("the dent after a gentle press", dent, 0.0..0.45);
    class.press("Take a sharp", 0);
    let (sharp, dent) = press(class);
    class.claim("the load of the sharp tip, relative", sharp / load, 0.3..0.7);
    class.claim("its dent", dent, 0.7..4.0);
}
