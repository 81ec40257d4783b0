lattice fcc 0.8442
region box block 0 ${n} 0 4 0 4
create_box ${types} box
create_atoms 1 box
variable kind atom 1+(id*id+floor(id/7))%${types}
set group all type v_kind
mass * 1
variable dx atom 0.04*sin(id)
variable dy atom 0.04*sin(3*id)
displace_atoms all move v_dx v_dy 0 units box
velocity all create 1 5 loop geom
neigh_modify delay 0
fix 1 all nve
thermo_style custom step pe ke press pxy
thermo_modify format float %.12g
