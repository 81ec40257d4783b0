# 144 atoms of two masses, off their lattice sites. The variables set the sides, the tilt and the room round them.
clear
boundary ${sides}
lattice fcc 0.8
region atoms block -0.1 3.9 -0.1 2.9 -0.1 2.9
if "${tilt} == 0" then "region box block 0 4 0 3 $(-v_room) $(3+v_room)" else "region box prism 0 4 0 3 0 3 ${tilt} 0 0"
create_box 2 box
create_atoms 1 box basis 2 2
if "${room} > 0" then "region beyond block -0.1 3.9 -0.1 2.9 -0.1 2.9 side out" "delete_atoms region beyond"
mass 1 1.0
mass 2 2.5
velocity all create 1.2 4928 loop geom
displace_atoms all move 0.011 0.013 0.017
pair_style lj/cut 2.0
pair_coeff * * 1.0 1.0
neigh_modify delay 0
region left block INF 1.8 INF INF INF INF
region low block INF INF INF INF 0 1.2
group left region left
group right subtract all left
group heavy type 2
thermo 20
