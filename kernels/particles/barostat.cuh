// The barostat. src/particles/barostat.rs has the same formulas, and the reasons.
#pragma once
#include "particles/state.cuh"

DEVICE void add(Fit& fit, double pressure, double strain, double weight, double forgotten) {
    fit.product += weight * pressure * strain - forgotten * fit.product;
    fit.strain_squared += weight * strain * strain - forgotten * fit.strain_squared;
}

DEVICE double modulus_of(const Fit& fit) { return fmax(-fit.product / fit.strain_squared, 0.0); }

DEVICE void learn(Barostat& b, const Method& m, double pressure, double volume) {
    constexpr double MEMORY = 32;
    const double jump = b.strain == 0 ? 0 : pressure - b.pressure;
    add(b.instant, jump, b.strain, 1 / MEMORY, 1 / MEMORY);
    b.pressure_squared += (jump * jump - b.pressure_squared) / MEMORY;
    const double instant = modulus_of(b.instant);
    const double scatter = fmax(b.pressure_squared / b.instant.strain_squared - instant * instant, 0.0);
    const double stiffest = instant + 3 * sqrt(scatter / (2 * MEMORY));

    const double rate = fmin(4 * m.piston, 0.125);
    for (int k = 0; k < 2; ++k) {
        b.high[k] += (k == 0 ? jump : b.strain) - rate * b.high[k];
        b.band[k] += rate * (b.high[k] - b.band[k]);
    }
    const double noise = m.temperature * m.piston / (2 * rate * b.modulus * volume);
    const double signal = b.band[1] * b.band[1], share = signal / (signal + 25 * noise);
    const double travelling = fmax(share * share, 0.0);
    b.calm += rate * (1 - travelling * b.calm);
    add(b.relaxed, b.band[0], b.band[1], rate, rate * fmax(travelling, 3 / (3 + b.calm)));
    const double thinning = exp(-travelling * b.strain);
    b.relaxed.product *= thinning, b.high[0] *= thinning, b.band[0] *= thinning;

    const double measured = fmax(fmin(modulus_of(b.relaxed), stiffest), 0.25 * fabs(m.pressure));
    const double paced = b.steps >= MEMORY && measured > 0 ? measured / (1 + 2 * travelling) : 1 / m.compressibility;
    b.modulus = fmax(paced, 2 * m.piston * instant);
    b.guess = m.compressibility;
    b.steps += 1;
    b.pressure = pressure;
}

// The factor on every side, given a standard normal number.
DEVICE double stretch(Barostat& b, const Method& m, double pressure, double volume, double normal) {
    constexpr double LARGEST_STRAIN = 0.003;
    learn(b, m, pressure, volume);
    const double gain = m.piston / b.modulus, spread = sqrt(2 * m.temperature * gain / volume);
    const double limit = fmin(m.dimension * LARGEST_STRAIN + 5 * spread, 1.0);
    b.strain = fmin(fmax(gain * (pressure - m.pressure) + spread * normal, -limit), limit);
    return exp(b.strain / m.dimension);
}
