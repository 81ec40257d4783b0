# Fixes in units whose constants are not 1, in two dimensions.
units metal
atom_style charge
dimension 2
lattice hex 3.8
region box block 0 8 0 5 -0.1 0.1
create_box 1 box
create_atoms 1 box
mass 1 39.9
set group all charge 0.1
velocity all create 60 771 loop geom
displace_atoms all move 0.011 0.013 0
pair_style lj/cut 7.5
pair_coeff 1 1 0.0104 3.4
neigh_modify delay 0
timestep 0.005
group half id 1:40
fix 1 all npt temp 60 50 0.2 iso 10 20 1.0
fix 2 half gravity 0.0001 spherical 0 120
fix 3 half efield 0.02 0 0
fix 4 half heat 5 0.02
fix 6 all thermal/conductivity 10 y 4
fix 7 half temp/berendsen 70 70 0.5
fix 8 all enforce2d
thermo 20
variable columns string "vol ecouple econserve f_1 f_3[1] f_4 f_6 f_7"
include steps.inc
