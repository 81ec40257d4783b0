// What decides between two passes, as in src/nematic/control.rs, which explains it.
#pragma once
#include "common/real.cuh"

enum Halt : u32 { RUNNING, CONVERGED, STALLED, HAND_OVER, DIVERGED };
enum Method : u32 { FIRE, NESTEROV, LBFGS, MODEL_A };

constexpr double FIRST_MIXING = 0.15, MIXING_DECAY = 0.99, LEAST_MIXING = 0.002;
constexpr float LONG_WAY = 1500;
constexpr u32 PATIENCE = 200, PATIENCE_AT_EDGE = 2000;

struct Sums {
    double power, force2, move2, clamped, max_force, max_move;
};

struct Control {
    double target, hand_over, resolution, plain_reach;
    double momentum, reach, pace, mixing, lowest_force;
    u64 step, clamped;
    u32 clamping_steps, held, downhill, idle, halt, current;

    // Counts the step whose pass gave `sums` and plans the next, unless its state is to stay.
    DEVICE void conclude(u32 method, const Sums& sums) {
        if (!isfinite(sums.force2)) {
            halt = DIVERGED;
        } else if (target > 0 && sums.max_force <= target) {
            halt = CONVERGED;
        } else {
            current ^= 1;
            step += 1;
            clamped += u64(sums.clamped);
            clamping_steps += sums.clamped > 0 && clamping_steps != 0xffffffffu;
            if (target > 0) watch(sums);
            if (method == FIRE || method == NESTEROV) steer(method, sums);
        }
    }

    DEVICE void watch(const Sums& sums) {
        const bool lower = sums.max_force < 0.9 * lowest_force;
        if (lower) lowest_force = sums.max_force;
        idle = lower || sums.max_move > resolution ? 0 : idle + 1;
        held = lower ? 0 : held + (sums.clamped > 0);
        if (sums.max_force <= hand_over) {
            halt = HAND_OVER;
        } else if (idle >= PATIENCE || held >= PATIENCE_AT_EDGE) {
            halt = STALLED;
        }
    }

    DEVICE void steer(u32 method, const Sums& sums) {
        if (momentum > 0 && sums.power < 0) {
            momentum = 0;
            reach = plain_reach;
            downhill = 0;
            pace = fmax(0.5 * pace, 0.01);
            mixing = FIRST_MIXING;
            return;
        }
        downhill += downhill != 0xffffffffu;
        if (method == NESTEROV) {
            momentum = downhill / (downhill + 3.0);
            return;
        }
        if (downhill < 2) return;
        pace = fmin(1.21 * pace, 1.0);
        // With a division in double precision here, the compiler schedules the five-constant pass 7% slower.
        mixing = fmax(mixing * MIXING_DECAY, LEAST_MIXING * fmin(1.0f, __fdividef(LONG_WAY, downhill)));
        momentum = 1 - mixing;
        const double limit = 1.96 * (1 + momentum) * plain_reach;
        const double turned = sums.force2 > 0 ? mixing * sqrt(sums.move2 / sums.force2) : 0;
        reach = fmin(pace * limit + turned, limit);
    }
};
