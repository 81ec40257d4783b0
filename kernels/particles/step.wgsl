// Molecular dynamics as dispatches in turn: see src/particles/gpu/turns.rs.
//
// The stages of a step are in stages/. Those that need only one particle are fused into passes, which are
// printed from the list in src/particles/stages.rs. A rung of the ladder has:
//
//   find_neighbours   an entry point that renews its LISTS, after a sort by cell if SORTED
//   sum_pairs()       sums the force on the thread's particle
#include "particles/sort.wgsl"
#include "particles/stages/constraints.wgsl"
#include "particles/stages/control.wgsl"
#if ROUTINE
#include "particles/stages/routine.wgsl"
#endif
#if SORTED
#include "particles/rungs/tuned.wgsl"
#else
#if LISTS
#include "particles/rungs/verlet.wgsl"
#else
#include "particles/rungs/all_pairs.wgsl"
#endif
#endif

// Each thread of these three kernels copies one of the globals.
@compute @workgroup_size(GLOBALS) fn enter(@builtin(local_invocation_index) k: u32) {
    let progress = args.launch.progress;
    for (var word = 0; word < 2; word++) {
        args.report[0].globals[progress.now][k][word] = args.launch.globals[k][word];
        args.report[0].globals[free_copy(progress)][k][word] = args.launch.globals[k][word];
    }
    for (var number = k; number < METHODS * SUMS; number += GLOBALS) { args.report[0].sums[0][number] = Wide(); }
    if k == 0 {
        args.report[0].progress = Progress(progress.step, progress.now, progress.before, progress.stale, DONE);
        args.report[0].searches = 0u;
    }
}

// Makes the working globals the present ones, with the number `changed` set to `value`.
fn hand_on(k: u32, old: Progress, now: Progress, changed: u32, value: vec2u) {
    for (var word = 0; word < 2; word++) {
        let bits = select(args.report[0].globals[free_copy(old)][k][word], value[word], k == changed);
        args.report[0].globals[now.now][k][word] = bits;
        args.report[0].globals[free_copy(now)][k][word] = bits;
    }
}

@compute @workgroup_size(GLOBALS) fn end_step(@builtin(local_invocation_index) k: u32) {
    let is_due = is_stepping();
    let old = args.report[0].progress;
    let votes = args.turn.votes[0];
#if RESHAPES
    let scale = args.report[0].globals[free_copy(old)].frame.stretch;
#else
    let scale = args.report[0].globals[free_copy(old)].scale;
#endif
    storageBarrier();
    if !is_due { return; }

    let step = long_sum(old.step, vec2u(1, 0));
    let every = args.search.rebuild_every;
    let stale = select(votes.strayed != 0, is_multiple(step, every), any(every != vec2u(0)));
    let has_resized = (BAROSTAT || RESHAPES) && (below(scale, args.search.scales[0]) || below(args.search.scales[1], scale));
    var now = Progress(step, free_copy(old), old.now, u32(stale), select(u32(DONE), u32(RESIZED), has_resized));
    let culprit = max(votes.culprit, votes.torn);
    if culprit == 0 {
        hand_on(k, old, now, KICK, args.turn.kick);
#if ROUTINE
        renew_registers(k, GLOBALS);
#endif
    } else {
        now = Progress(old.step, old.now, old.before, 0, FAULT);
    }
    if k == 0 {
        args.report[0].progress = now;
        args.report[0].culprit = ~culprit;
        args.report[0].friction_heat = long_sum(args.report[0].friction_heat, votes.heat);
        args.turn.votes[0] = Votes();
    }
}

@compute @workgroup_size(GLOBALS) fn end_search(@builtin(local_invocation_index) k: u32) {
    let is_due = is_searching();
    let old = args.report[0].progress;
    let votes = args.turn.votes[0];
    let scale = vec2u(args.report[0].globals[old.now].scale[0], args.report[0].globals[old.now].scale[1]);
    storageBarrier();
    if !is_due { return; }

    let overflows = votes.needed > 0 || votes.fullest_cell > 0;
    let sorted = select(old.now, free_copy(old), SORTED && votes.fullest_cell == 0);
    let now = Progress(old.step, sorted, old.before, u32(overflows), select(u32(DONE), u32(OVERFLOW), overflows));
    hand_on(k, old, now, BUILT_SCALE, scale);
    if k == 0 {
        args.report[0].progress = now;
        args.report[0].needed = votes.needed;
        args.report[0].fullest_cell = votes.fullest_cell;
        args.report[0].searches = args.report[0].searches + 1;
        args.turn.votes[0] = Votes();
    }
}
