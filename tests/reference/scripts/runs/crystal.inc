lattice fcc 0.8442
region box block 0 3 0 3 0 3
create_box 1 box
create_atoms 1 box
mass 1 1
velocity all create 1.44 5 loop geom
pair_style lj/smooth/linear 2.0
pair_coeff * * 1 1
neigh_modify delay 0
thermo_style custom step elapsed elaplong time temp pe press
thermo_modify format float %.12g
thermo 4
