//! What the symbols of reduced units stand for.

pub(super) const SYMBOLS: [(char, &str); 3] = [
    ('σ', "the unit of length: a particle's diameter, 0.34 nm for argon"),
    (
        'ε',
        "the unit of energy: the depth of two particles' attraction. As a temperature, ε/k is 120 K for argon",
    ),
    (
        'τ',
        "the unit of time, σ√(m/ε): a particle at a temperature of 1 flies about its diameter in it. 2.2 ps for argon",
    ),
];

/// `text`, and a line on each symbol that it or the `unit` uses.
pub(super) fn explained(text: &str, unit: &str) -> String {
    let used = SYMBOLS.iter().filter(|(symbol, _)| text.contains(*symbol) || unit.contains(*symbol));
    let lines: Vec<_> = used.map(|(symbol, meaning)| format!("{symbol} is {meaning}.")).collect();
    format!("{text}\n\n{}", lines.join("\n")).trim().to_owned()
}
