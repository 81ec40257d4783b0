// What the passes of a routine call. They are printed by src/particles/routine/print.rs.
#pragma once
#include "particles/stages/drift.cuh"

// Each block has its own copy, and reaches the same decisions. Passes read the narrow one.
__shared__ double values[VALUES];
__shared__ real narrow_values[VALUES];

struct Common {
    const Context& c;
};

struct Own {
    const Context& c;
    const Particle& p;
};

DEVICE double value(const Common&, u32 slot) { return values[slot]; }
DEVICE double pending_kick(const Common&) { return globals.kick; }
DEVICE double force_sum(const Common&, u32 k) { return numbers_of(totals[0])[k]; }

DEVICE void keep(const Common&, u32 slot, double number) {
    values[slot] = number;
    narrow_values[slot] = number;
}

// The first value counts the steps.
template <class T> DEVICE Array<T, 4> drawn(const Args& a, u32 stream, u32 index) {
    const uint4 w = random_words(a.routine.seed, ROUTINE_STREAM + stream, __double_as_longlong(values[0]), index);
    return {{uniform_of<T>(w.x), uniform_of<T>(w.y), uniform_of<T>(w.z), uniform_of<T>(w.w)}};
}

DEVICE Array<double, 4> common_uniform(const Common& all, u32 stream) { return drawn<double>(all.c.a, stream, 0); }
DEVICE Array<real, 4> own_uniform(const Own& own, u32 stream) { return drawn<real>(own.c.a, stream, index_of(own.p.position)); }

// The second value says which copy of the memories is the present one.
DEVICE real& memory(const Own& own, u32 number, u32 turn) {
    return own.c.a.routine.memories[u64(turn * MEMORIES + number) * own.c.a.count + index_of(own.p.position)];
}

DEVICE real narrow_value(const Own&, u32 slot) { return narrow_values[slot]; }
DEVICE Vec own_place(const Own& own) { return fractions<real>(own.p.position) * real(1 / SPAN); }
DEVICE Vec own_velocity(const Own& own) { return own.c.velocities()[own.p.slot].xyz; }
DEVICE Vec own_constrained(const Own& own) { return own.p.velocity.xyz; }
DEVICE Vec own_force(const Own& own) { return own.p.force.xyz; }
DEVICE real own_inverse_mass(const Own& own) { return own.p.velocity.w; }
DEVICE real own_type(const Own& own) { return type_of(own.p.position); }
DEVICE real own_index(const Own& own) { return index_of(own.p.position); }
DEVICE real own_column(const Own& own, u32 number) { return own.c.a.routine.columns[u64(number) * own.c.a.count + index_of(own.p.position)]; }
DEVICE real own_memory(const Own& own, u32 number) { return memory(own, number, narrow_values[1] != 0); }

DEVICE Vec own_image(const Own& own) {
    return (own.c.a.images[index_of(own.p.position)] + crossings(own.p.position, own.c.a.anchors[own.p.slot])).as<real>();
}

DEVICE const Conclusion<double>& conclusion() { return reinterpret_cast<const Conclusion<double>&>(values[2 * REGISTER_COUNT]); }
DEVICE const Conclusion<real>& narrow_conclusion() { return reinterpret_cast<const Conclusion<real>&>(narrow_values[2 * REGISTER_COUNT]); }

DEVICE void fetch_values(const Args& a) {
    for (u32 k = threadIdx.x; k < VALUES; k += BLOCK) narrow_values[k] = values[k] = a.routine.values[k];
}

DEVICE void leave_values(const Args& a) {
    __syncthreads();
    for (u32 k = thread_index(); k < VALUES && blockIdx.x == 0; k += BLOCK) a.routine.values[k] = values[k];
}

// After a step that has succeeded.
DEVICE void renew_registers() {
    for (u32 k = threadIdx.x; k < REGISTER_COUNT; k += BLOCK) narrow_values[k] = values[k] = values[REGISTER_COUNT + k];
    __syncthreads();
}

template <class S, class Decision> DEVICE void decide_once(S& s, bool may_halt, Decision decision) {
    if (threadIdx.x == 0) decision(Common{s.c});
    __syncthreads();
    if (may_halt && conclusion().halts != 0) s.status = CONVERGED;
}

template <class S> DEVICE void total_forces(S& s) { total<STEP_SUMS>(s.c.a, 0, {s.sums}); }

// The first `sums` terms are added up, and of the others the largest is taken.
template <class S, class Terms> DEVICE void reduce_terms(S& s, u32 sums, u32 first, u32 due, Terms terms) {
    if (values[due] == 0) return;
    constexpr u32 COUNT = sizeof(terms(*static_cast<const Own*>(nullptr))) / sizeof(real), WARPS = BLOCK / 32;
    const auto neutral = [&](u32 k) { return k < sums ? 0.0 : -1e30; };
    const auto join = [&](u32 k, double x, double y) { return k < sums ? x + y : fmax(x, y); };
    const auto join_warp = [&](u32 k, double x) { return warp_reduce(x, [&](double a, double b) { return join(k, a, b); }); };
    double own[COUNT];
#pragma unroll
    for (u32 k = 0; k < COUNT; ++k) own[k] = neutral(k);
    each_particle(s, [&](const Particle& p) {
        const auto found = terms(Own{s.c, p});
#pragma unroll
        for (u32 k = 0; k < COUNT; ++k) own[k] = join(k, own[k], found[k]);
    });
    double* of_block = s.c.a.routine.block_sums + first * gridDim.x;
#pragma unroll
    for (u32 start = 0; start < COUNT; start += SUMS) {
#pragma unroll
        for (u32 k = start; k < COUNT && k < start + SUMS; ++k) {
            const double sum = join_warp(k, own[k]);
            if (threadIdx.x % 32 == 0) of_warp[k - start][threadIdx.x / 32] = sum;
        }
        __syncthreads();
        for (u32 k = start + threadIdx.x / 32; k < COUNT && k < start + SUMS; k += WARPS) {
            const double sum = join_warp(k, threadIdx.x % 32 < WARPS ? of_warp[k - start][threadIdx.x % 32] : neutral(k));
            if (threadIdx.x % 32 == 0) of_block[k * gridDim.x + blockIdx.x] = sum;
        }
        if (start + SUMS < COUNT) __syncthreads();
    }
    barrier(s.c.a);
    for (u32 k = threadIdx.x / 32; k < COUNT; k += WARPS) {
        double sum = neutral(k);
        for (u32 block = threadIdx.x % 32; block < gridDim.x; block += 32) sum = join(k, sum, of_block[k * gridDim.x + block]);
        sum = join_warp(k, sum);
        if (threadIdx.x % 32 == 0) keep(Common{s.c}, first + k, sum);
    }
    __syncthreads();
}

template <class Results> DEVICE Vec vector_at(const Results& out, u32 first) { return {out[first], out[first + 1], out[first + 2]}; }

template <class S, class Formulas> DEVICE void set_velocity(S& s, Particle& p, Formulas formulas) {
    p.velocity.xyz = vector_at(formulas(Own{s.c, p}), 0);
}

// Gives the particle its velocity, and returns its new position.
template <class Results> DEVICE Position carry_out(Particle& p, const Results& out) {
    const Position next = moved(p.position, vector_at(out, WAY) * real(SPAN));
    p.velocity.xyz = vector_at(out, 0);
    const Vector<int> turns = crossings(next, p.position);
    for (int axis = 0; axis < 3 && RESHAPES; ++axis) {
        if (turns[axis] != 0) p.velocity.xyz = p.velocity.xyz - narrow_conclusion().image_velocities[axis] * real(turns[axis]);
    }
    return next;
}

// Ends a look.
template <class S, class Formulas> DEVICE void show(S& s, Particle& p, Formulas formulas) {
    const auto out = formulas(Own{s.c, p});
    s.c.next_positions()[p.slot] = carry_out(p, out);
    p.force.xyz = vector_at(out, FORCE);
}

// Ends a step.
template <class S, class Formulas> DEVICE void go_on(S& s, Particle& p, Formulas formulas) {
    Context& c = s.c;
    const auto out = formulas(Own{c, p});
#pragma unroll
    for (int k = 0; k < MEMORIES; ++k) memory(Own{c, p}, k, narrow_values[1] == 0) = out[FIRST_MEMORY + k];
    const Position next = carry_out(p, out);
    c.next_velocities()[p.slot] = p.velocity;
    c.friction_heat += llrint(out[WORK] * real(c.a.dynamics.per_heat));
    if (out[FAILS] != 0 || is_lost(c.a, to_lengths(c.cell(), vector_at(out, WAY) * real(SPAN)), next)) blame(c.a, index_of(p.position));
    arrive(c, p.slot, next, narrow_conclusion().frame.stretch);
}

template <class S> DEVICE void reshape(S& s) {
    if (threadIdx.x == 0) globals.frame = conclusion().frame;
    __syncthreads();
    s.c.take_on_frame();
}
