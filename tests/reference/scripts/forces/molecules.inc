atom_style molecular
read_data branched.data
pair_style lj/cut 2.2
pair_coeff * * 0.5 0.8
velocity all create 1 5
neigh_modify delay 0
timestep 0.002
fix 1 all nve
thermo_style custom step epair ebond eangle edihed eimp ke press pxy
thermo_modify format float %.12g
