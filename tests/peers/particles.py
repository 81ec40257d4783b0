"""Reads and writes particles with ASE and gsd.

`read FORMAT FILE` prints each frame. `write FORMAT FILE` makes three frames, and prints those.
"""

import json
import sys
from typing import Any

import ase
import ase.io
import gsd.hoomd
import numpy as np

Frame = dict[str, Any]
COUNT = 64
SIDES = [6.0, 7.0, 8.0]
SLOPES = [0.25, -0.125, 0.1875]


def of_atoms(atoms: Any, in_lammps_units: bool = False) -> Frame:
    # ASE has no reduced units, and converts LAMMPS's numbers as if they were in `metal` ones.
    unit = 1000 * ase.units.fs if in_lammps_units else 1.0
    types = atoms.arrays.get("type", atoms.numbers)
    return {
        "rows": np.column_stack([types, atoms.positions, atoms.get_velocities() * unit]).tolist(),
        "masses": atoms.get_masses().tolist(),
        "sides": atoms.cell.lengths().tolist(),
        "edges": atoms.cell.tolist(),
        "periodic": atoms.pbc.tolist(),
        "symbols": atoms.get_chemical_symbols(),
        "forces": atoms.get_forces().tolist() if atoms.calc else None,
        "step": int(atoms.info.get("step", atoms.info.get("timestep", -1))),
    }


def shear_of(frame: Any) -> Any:
    xy, xz, yz = frame.configuration.box[3:]
    return np.array([[1, 0, 0], [xy, 1, 0], [xz, yz, 1]], dtype=float)


def of_frame(frame: Any) -> Frame:
    frame.validate()
    particles, sides = frame.particles, np.array(frame.configuration.box[:3], dtype=float)
    shear = shear_of(frame)
    upright, edges = particles.position @ np.linalg.inv(shear), sides[:, None] * shear
    inside = (upright >= -sides / 2) & ((upright < sides / 2) | (sides == 0))
    unwrapped = particles.position + particles.image @ edges
    groups = {name: getattr(frame, name) for name in ["bonds", "angles", "dihedrals"]}
    return {
        "rows": np.column_stack([particles.typeid + 1, unwrapped, particles.velocity]).tolist(),
        "masses": particles.mass.tolist(),
        "sides": sides.tolist(),
        "edges": edges.tolist(),
        "inside": bool(inside.all()),
        "dimension": int(frame.configuration.dimensions),
        "names": list(particles.types),
        "step": int(frame.configuration.step),
    } | {name: (np.column_stack([own.typeid, own.group]) + 1).tolist() for name, own in groups.items()}


def read(form: str, path: str) -> list[Frame]:
    if form == "gsd":
        with gsd.hoomd.open(path) as file:
            return [of_frame(frame) for frame in file]
    return [of_atoms(atoms, form != "extxyz") for atoms in ase.io.read(path, ":", format=form)]


def scattered(random: Any) -> Any:
    sites = np.array(list(np.ndindex(4, 4, 4))) + 0.5
    return (sites + random.uniform(-0.1, 0.1, sites.shape)) * SIDES / 4


def turned(atoms: Any) -> Any:
    copy = atoms.copy()
    copy.rotate(50, (1, 2, 3), rotate_cell=True)
    copy.set_momenta(atoms.get_momenta() @ np.linalg.solve(atoms.cell, copy.cell))
    return copy


def write_gsd(form: str, path: str, random: Any) -> None:
    options: dict[str, Any] = {"precision": "double"} if form == "gsd-double" else {}
    with gsd.hoomd.open(path, "w", **options) as file:
        for step in [0, 50, 100]:
            frame = gsd.hoomd.Frame()
            frame.configuration.step = step
            frame.configuration.box = [*SIDES, *(SLOPES if form == "gsd-tilted" else [0, 0, 0])]
            frame.particles.N = COUNT
            frame.particles.types = ["solvent", "tracer"]
            frame.particles.typeid = np.arange(COUNT) % 2
            frame.particles.mass = 1 + 2 * (np.arange(COUNT) % 2)
            frame.particles.charge = np.full(COUNT, float(form == "gsd-charged"))
            frame.particles.position = (scattered(random) - np.array(SIDES) / 2) @ shear_of(frame)
            frame.particles.image = random.integers(-2, 3, (COUNT, 3))
            frame.particles.velocity = random.normal(size=(COUNT, 3))
            frame.bonds.N, frame.bonds.types, frame.bonds.typeid = 2, ["short", "long"], [1, 0]
            frame.bonds.group = [[0, 1], [1, 2]]
            frame.angles.N, frame.angles.types, frame.angles.group = 1, ["bend"], [[0, 1, 2]]
            file.append(frame)


def write(form: str, path: str) -> list[Frame]:
    random = np.random.default_rng(1)
    if form.startswith("gsd"):
        write_gsd(form, path, random)
        return read("gsd", path)
    frames = []
    for _ in range(3):
        atoms = ase.Atoms("ArNe" * (COUNT // 2), scattered(random), cell=SIDES, pbc=True)
        atoms.info["note"] = 'a "quoted" # remark with Lattice=1'
        if form == "masses":
            atoms.set_masses([1, 3] * (COUNT // 2))
        elif form == "cluster":
            atoms.cell, atoms.pbc = None, False
        elif form == "tilted":
            atoms.set_cell([*SIDES, 80, 105, 70], scale_atoms=True)
        elif form == "charged":
            atoms.set_initial_charges(np.ones(COUNT))
        atoms.set_velocities(random.normal(size=(COUNT, 3)))
        frames.append(atoms)
    # The file has a tilted cell in a general orientation, and what is printed has it in the standard one.
    written = [turned(atoms) for atoms in frames] if form == "tilted" else frames
    if form == "data":
        ase.io.write(path, frames[-1], format="lammps-data", specorder=["Ar", "Ne"], atom_type_labels=True)
    else:
        ase.io.write(path, written)
    for atoms in frames:
        atoms.arrays["type"] = np.arange(COUNT) % 2 + 1
    return [of_atoms(atoms) for atoms in frames]


if __name__ == "__main__":
    print(json.dumps({"read": read, "write": write}[sys.argv[1]](*sys.argv[2:])))
