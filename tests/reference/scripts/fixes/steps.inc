thermo_style custom step temp pe press ${columns}
thermo_modify format float %.12g
run 40
