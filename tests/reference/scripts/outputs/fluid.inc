# 108 atoms of two types, which no face of a bin cuts through at the start.
atom_modify sort 0 0
lattice fcc 0.8442 origin 0.13 0.17 0.21
region box block 0 3 0 3 0 3
create_box 2 box
create_atoms 1 box
group odd id 1:108:2
group few id 3:100:19
set group odd type 2
mass 1 1.0
mass 2 2.5
velocity all create 3.0 87287 loop geom
pair_style lj/cut 2.2
pair_coeff * * 1.0 1.0
pair_coeff 2 2 0.8 0.95
neigh_modify every 1 delay 0 check no
region slab block 0.4 2.1 INF INF INF INF
fix move all nve
