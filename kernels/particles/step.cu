// Molecular dynamics as one persistent kernel.
//
// All blocks stay resident and meet at barriers, so a launch takes many steps and decides by itself
// when to find neighbours again: no launch and no word with the host in between. The stages of a
// step are in stages/, and their order is printed from the list in src/particles/stages.rs.
//
// A rung of the ladder is a policy of two functions:
//
//   find_neighbours(context)     renews what the rung keeps between steps, after a sort by cell if SORTED
//   sum_pairs(context, finish)   calls finish(slot, position, sum) once for every particle
//
// With SLICED one step would take too long. The kernel `slice` then runs both, a part in each launch.
#if FAMILY == 0
#include "particles/rungs/all_pairs.cuh"
#elif FAMILY == 1
#include "particles/rungs/verlet.cuh"
#elif FAMILY == 2
#include "particles/rungs/cell_pairs.cuh"
#else
#include "particles/rungs/tuned.cuh"
#endif

#include "particles/stages/constraints.cuh"
#include "particles/stages/control.cuh"
#if ROUTINE
#include "particles/stages/routine.cuh"
#else
DEVICE void fetch_values(const Args&) {}
DEVICE void leave_values(const Args&) {}
DEVICE void renew_registers() {}
#endif

// The numbers of the globals that are in use.
constexpr u32 GLOBALS = (sizeof(globals) - sizeof(globals.bodies) + BODIES * sizeof(globals.bodies[0]) -
                         (BODIES > 0 ? 0 : sizeof(globals.baths) - METHODS * sizeof(globals.baths[0]))) / sizeof(double);

DEVICE Context enter(const Args& a) {
    if (threadIdx.x == 0) team = {{a.launch.barrier[0], a.launch.barrier[1]}, a.launch.barrier_turn};
    for (u32 k = threadIdx.x; k < GLOBALS; k += BLOCK) numbers_of(globals)[k] = reinterpret_cast<const double*>(&a.launch.globals)[k];
    for (u32 k = threadIdx.x; k < BODIES * TALLIED; k += BLOCK) tallies[k] = 0;
    for (u32 k = threadIdx.x; k < METHODS * SUMS; k += BLOCK) numbers_of(totals)[k] = 0;
    stage_tables(a);
    fetch_values(a);
    __syncthreads();
    Context c = {a, a.launch.progress, real(a.launch.globals.kick), a.launch.globals.scale};
    if (RESHAPES) c.take_on_frame();
    return c;
}

// The first warp copies them.
DEVICE void record_globals(const Context& c) {
    if (thread_index() >= 32) return;
    __syncwarp();
    for (u32 k = threadIdx.x; k < GLOBALS; k += 32) numbers_of(c.a.report->globals[c.at.now])[k] = numbers_of(globals)[k];
    __syncwarp();
}

DEVICE u32 take_step(Context& c) {
    const Args& a = c.a;
    Step<Detail(STEP_DETAIL)> s = {c};
    if (ALWAYS_CONTROLLED || removes_drift(c)) controlled_step(s);
    else plain_step(s);
    if (s.status != DONE) {
        record_globals(c);
        return s.status;
    }
    if (s.votes & TROUBLE) return FAULT;
    renew_registers();

    const double kick = MINIMISING ? 0 : a.dynamics.fire.dt / 2;
    c.kick = kick;
    const u64 step = c.at.step + 1, every = a.search.rebuild_every;
    c.at = {step, free_copy(c.at), c.at.now, every > 0 ? step % every == 0 : s.votes & STRAYED, DONE};
    if (threadIdx.x == 0) globals.kick = kick;
    record_globals(c);
    return (BAROSTAT || RESHAPES) && (c.scale < a.search.scales[0] || c.scale > a.search.scales[1]) ? RESIZED : DONE;
}

// Votes for trouble if the host must make room first.
DEVICE void renew_neighbours(Context& c) {
    if (!SORTED) {
        drop_anchors(c);
    } else if (bin_by_cell(c)) {
        rank_in_cells(c);
        c.at.now = free_copy(c.at);
        barrier(c.a);
    } else {
        if (threadIdx.x == 0) vote(TROUBLE);
        return;
    }
    find_neighbours(c);
}

// Takes steps up to `until`, and leaves lists that are valid for the last positions.
KERNEL __launch_bounds__(BLOCK, 1) advance(const __grid_constant__ Args a) {
    Context c = enter(a);
    record_globals(c);
    u32 status = DONE;
    while (status == DONE) {
        if (c.at.stale) {
            if (SLICED) break;
            if (threadIdx.x == 0) globals.built_scale = globals.scale;
            renew_neighbours(c);
            record_globals(c);
            if (barrier(a) & TROUBLE) {
                status = OVERFLOW;
                break;
            }
            c.at.stale = false;
        }
        if (c.at.step == a.launch.until) break;
        status = take_step(c);
    }
    leave_values(a);
    if (FRICTION) {
        const i64 heat = warp_reduce(c.friction_heat);
        if (threadIdx.x % 32 == 0) atomicAdd(&a.report->friction_heat, u64(heat));
    }
    if (thread_index() == 0) {
        c.at.status = status;
        a.report->progress = c.at;
        a.report->barrier_turn = team.turn;
    }
}

// Forces, energies and all sums of the present step. Whole velocities go to the free copy.
KERNEL __launch_bounds__(BLOCK, 1) measure(const __grid_constant__ Args a) {
    Context c = enter(a);
    Step<TENSOR> s = {c};
    measurement(s);
    leave_values(a);
    __syncthreads();  // thread 0 may just have cleared the flow of a method
    if (thread_index() < METHODS) a.report->sums[threadIdx.x] = totals[threadIdx.x];
    if (thread_index() == 0) a.report->barrier_turn = team.turn;
}

#if SLICED
template <Detail DETAIL> DEVICE void keep_pairs(const Context& c) {
    sum_pairs<DETAIL>(c, [&](u32 slot, const Position&, const PairSum<DETAIL>& sum) {
        static_cast<PairSum<DETAIL>*>(c.a.launch.pair_sums)[slot] = sum;
    });
}

KERNEL __launch_bounds__(BLOCK, 1) slice(const __grid_constant__ Args a) {
    const Context c = enter(a);
    if (a.launch.task == BIN && SORTED) bin_by_cell(c);
    if (a.launch.task == BIN && !SORTED) drop_anchors(c);
    if (a.launch.task == RANK && SORTED) rank_in_cells(c);
    if (a.launch.task == LIST) find_neighbours(c);
    if (a.launch.task == STEP_PAIRS) keep_pairs<Detail(STEP_DETAIL)>(c);
    if (a.launch.task == MEASURED_PAIRS) keep_pairs<TENSOR>(c);
    if (thread_index() == 0) a.report->barrier_turn = team.turn;
}
#endif
