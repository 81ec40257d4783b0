// Sorted cell pairs, after Gonnet (J. Comput. Chem. 28, 570, 2007).
//
// Cells are at least a cutoff wide, so a particle's partners are in its own cell and the 26 around.
// Most of those are too far away all the same. So a warp takes a pair of cells from a queue and
// sorts both along the line between their centres; each particle then meets the other cell's from
// the nearest on, and stops at the first that is a cutoff away along that line.
//
// With KEEP_ORDERS (pseudo-Verlet), cells are a skin wider and the sorted orders are kept until a
// particle has moved half the skin: a few indices per particle in place of a list.
//
// A task writes to a place of its own for each particle and direction, so that the sum does not
// depend on which warp came first. CELL_ROOM is the fullest cell, rounded up to 32.
#pragma once
#include "particles/pairs.cuh"
#include "particles/sort.cuh"

// Direction d is (d % 3, d / 3 % 3, d / 9) - 1, less the last in two dimensions. Its opposite is
// DIRECTIONS - 1 - d, and the middle one is the cell itself.
constexpr u32 OWN_CELL = DIRECTIONS / 2;

// A cell as a warp holds it in shared memory, by rising key.
struct Staged {
    Position particles[CELL_ROOM];
    float keys[CELL_ROOM];
    u32 slots[CELL_ROOM];
};

struct Workspace {
    Staged cells[2];
    float unsorted_keys[CELL_ROOM];
};
static_assert(sizeof(Workspace) == WORKSPACE_BYTES, "src/particles/gpu/shape.rs sizes the launch for this");

// Workspaces that are too large for shared memory lie in global memory.
DEVICE Workspace& own_workspace(const Args& a) {
    if (!WORKSPACES_SHARED) return static_cast<Workspace*>(a.search.workspaces)[thread_index() / 32];
    return reinterpret_cast<Workspace*>(dynamic_shared + (TABLES_SHARED ? a.table_words : 0))[threadIdx.x / 32];
}

DEVICE Vector<int> coordinates(const Args& a, u32 cell) {
    return {int(cell % a.search.grid.cells[0]), int(cell / a.search.grid.cells[0] % a.search.grid.cells[1]), int(cell / a.search.grid.cells[0] / a.search.grid.cells[1])};
}

struct Task {
    u32 direction, cells[2];
    Vector<int> step;
    bool touching;       // not through a wall, and not a cell's own image
    Vector<float> axis;  // of length 1
    float gap;           // between the centres

    DEVICE Task(const Context& c, u32 cell, u32 direction) : direction(direction), touching(true) {
        const Args& a = c.a;
        step = {int(direction % 3) - 1, int(direction / 3 % 3) - 1, DIRECTIONS == 27 ? int(direction / 9) - 1 : 0};
        const Vector<int> to = coordinates(a, cell) + step;
        const auto wrapped = [&](int at, int axis) {
            const int n = a.search.grid.cells[axis];
            if ((at < 0 || at >= n) && (a.search.grid.walls[axis] || n == 1)) touching = false;
            return u32((at + n) % n);
        };
        cells[0] = cell;
        cells[1] = wrapped(to.x, 0) + a.search.grid.cells[0] * (wrapped(to.y, 1) + a.search.grid.cells[1] * wrapped(to.z, 2));
        const Wide width = c.wide_cell().size * by_axis([&](int axis) { return 1.0 / a.search.grid.cells[axis]; });
        axis = (step.as<double>() * width).as<float>();
        gap = sqrtf(squared(axis));
        axis = axis * (gap > 0 ? 1 / gap : 0);
    }

    // Where along the axis a particle was when it was last sorted, from the centre of its cell.
    DEVICE float key(const Context& c, int side, u32 slot) const {
        const Args& a = c.a;
        const Vector<int> at = coordinates(a, cells[side]);
        const Wide centre = by_axis([&](int axis) { return (at[axis] + 0.5) / a.search.grid.cells[axis] - 0.5; });
        const Position anchor = a.anchors[slot];
        return dot((fractions<double>(anchor) * c.wide_cell().unit - centre * c.wide_cell().size).as<float>(), axis);
    }
};

// Ranks the particles of a cell along the task's axis by counting, and calls place(rank, slot, key).
template <class Place> DEVICE void sort_along(const Context& c, const Task& task, int side, Place place) {
    float* keys = own_workspace(c.a).unsorted_keys;
    const u32 start = c.a.search.cell_starts[task.cells[side]], size = c.a.search.cell_starts[task.cells[side] + 1] - start;
    __syncwarp();
    for (u32 k = threadIdx.x % 32; k < size; k += 32) keys[k] = task.key(c, side, start + k);
    __syncwarp();
    for (u32 k = threadIdx.x % 32; k < size; k += 32) {
        u32 rank = 0;
        for (u32 other = 0; other < size; ++other) rank += keys[other] < keys[k] || (keys[other] == keys[k] && other < k);
        place(rank, start + k, keys[k]);
    }
}

// Brings one of a task's cells to the warp's workspace in sorted order, and returns its size.
DEVICE u32 stage(const Context& c, const Task& task, int side) {
    Staged& staged = own_workspace(c.a).cells[side];
    const u32 start = c.a.search.cell_starts[task.cells[side]], size = c.a.search.cell_starts[task.cells[side] + 1] - start;
    const auto place = [&](u32 rank, u32 slot, float key) {
        staged.particles[rank] = c.positions()[slot], staged.keys[rank] = key, staged.slots[rank] = slot;
    };
    if (task.direction == OWN_CELL || !task.touching) {
        for (u32 k = threadIdx.x % 32; k < size; k += 32) place(k, start + k, 0);
    } else if (KEEP_ORDERS) {
        const uint2* order = reinterpret_cast<const uint2*>(c.a.search.neighbours) + u64(task.direction) * c.a.pitch + start;
        const float stretch = BAROSTAT ? c.scale / globals.built_scale : 1;
        for (u32 k = threadIdx.x % 32; k < size; k += 32) place(k, order[k].x, __uint_as_float(order[k].y) * stretch);
    } else {
        sort_along(c, task, side, place);
    }
    return size;
}

// The forces on the particles of one side of a task, from those of side `from`.
template <Detail DETAIL> DEVICE void sweep(const Context& c, const Task& task, int side, int from, u32 size, u32 partners) {
    const Args& a = c.a;
    const Staged &own_cell = own_workspace(a).cells[side], &other_cell = own_workspace(a).cells[from];
    const int sign = side == 0 ? 1 : -1;
    const float reach = float(a.search.reach) * (KEEP_ORDERS && BAROSTAT ? c.scale / globals.built_scale : 1) + 1e-5f * task.gap;
    // With two cells along a periodic axis, the other one lies both ways; a pair counts the shorter.
    const auto watched = [&](int step, int axis) { return a.search.grid.cells[axis] == 2 && !a.search.grid.walls[axis] ? sign * step : 0; };
    const Vector<int> way = {watched(task.step.x, 0), watched(task.step.y, 1), watched(task.step.z, 2)};

    for (u32 k = threadIdx.x % 32; k < size; k += 32) {
        const Position own = own_cell.particles[k];
        const Relatives relatives(a, own);
        PairSum<DETAIL> sum = {};
        for (u32 met = 0; met < partners && task.touching; ++met) {
            const u32 other = side == 0 ? met : partners - 1 - met;
            if (sign * (other_cell.keys[other] - own_cell.keys[k]) + task.gap >= reach) break;
            if (way.x | way.y | way.z) {
                const Vec ahead = since<real>(a.anchors[other_cell.slots[other]], a.anchors[own_cell.slots[k]]) * way.as<real>();
                if (ahead.x < 0 || ahead.y < 0 || ahead.z < 0) continue;
            }
            add_pair<DETAIL>(c, own, relatives, other_cell.particles[other], sum);
        }
        const u64 place = u64(side == 0 ? task.direction : DIRECTIONS - 1 - task.direction) * a.pitch + own_cell.slots[k];
        a.search.partial_forces[place] = {{sum.x, sum.y, sum.z}, sum.energy};
#pragma unroll
        for (int k = 0; k < (DETAIL == FORCES ? 0 : PairSum<DETAIL>::VIRIALS); ++k) a.search.partial_virials[place * PairSum<DETAIL>::VIRIALS + k] = sum.virial[k];
    }
}

constexpr bool SORTED = true;

DEVICE void find_neighbours(const Context& c) {
    const Args& a = c.a;
    for (u32 cell = slice_start(a) + thread_index() / 32; cell < slice_end(a, cell_count(a.search.grid)); cell += gridDim.x * (BLOCK / 32)) {
        const u32 start = a.search.cell_starts[cell], size = a.search.cell_starts[cell + 1] - start;
        if (size > CELL_ROOM) {
            overflow(a, size);
            continue;
        }
        for (u32 direction = 0; direction < OWN_CELL && KEEP_ORDERS; ++direction) {
            uint2* order = reinterpret_cast<uint2*>(a.search.neighbours) + u64(direction) * a.pitch + start;
            sort_along(c, Task(c, cell, direction), 0, [&](u32 rank, u32 slot, float key) {
                order[rank] = make_uint2(slot, __float_as_uint(key));
            });
        }
    }
}

template <Detail DETAIL, class Finish> DEVICE void sum_pairs(const Context& c, Finish finish) {
    const Args& a = c.a;
    const u32 tasks = cell_count(a.search.grid) * (OWN_CELL + 1);
    for (;;) {
        u32 number;
        if (threadIdx.x % 32 == 0) number = atomicAdd(&a.report->queue, 1u);
        number = slice_start(a) + __shfl_sync(ALL_LANES, number, 0);
        if (number >= slice_end(a, tasks)) break;
        const Task task(c, number / (OWN_CELL + 1), number % (OWN_CELL + 1));
        const bool paired = task.direction != OWN_CELL;
        const u32 first = stage(c, task, 0), second = paired ? stage(c, task, 1) : first;
        __syncwarp();
        sweep<DETAIL>(c, task, 0, paired, first, second);
        if (paired) sweep<DETAIL>(c, task, 1, 0, second, first);
        __syncwarp();
    }
    barrier(a);
    if (thread_index() == 0) a.report->queue = 0;
    if (slice_end(a, tasks) < tasks) return;
    FOR_EACH(slot, a.count) {
        PairSum<DETAIL> sum = {};
        for (u32 direction = 0; direction < DIRECTIONS; ++direction) {
            const u64 place = u64(direction) * a.pitch + slot;
            const Quad part = a.search.partial_forces[place];
            sum.x += part.xyz.x, sum.y += part.xyz.y, sum.z += part.xyz.z, sum.energy += part.w;
#pragma unroll
            for (int k = 0; k < (DETAIL == FORCES ? 0 : PairSum<DETAIL>::VIRIALS); ++k) sum.virial[k] += a.search.partial_virials[place * PairSum<DETAIL>::VIRIALS + k];
        }
        finish(slot, c.positions()[slot], sum);
    }
}
