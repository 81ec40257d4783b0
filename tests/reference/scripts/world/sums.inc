# Prints the box, and sums over the atoms that change if any one has another id, type, place, image or velocity.
compute     unwrapped all property/atom xu yu zu
variable    place atom sin(id)*(x+2*y+3*z)
variable    image atom cos(id)*(c_unwrapped[1]+2*c_unwrapped[2]+3*c_unwrapped[3])
variable    motion atom sin(id)*(vx+2*vy+3*vz)
variable    kind atom sin(id)*type
compute     sums all reduce sum v_place v_image v_motion v_kind
thermo_style custom atoms bonds angles c_sums[*] xlo xhi ylo yhi zlo zhi xy xz yz
thermo_modify format float %.12g norm no
run         0
thermo_style one
uncompute   sums
uncompute   unwrapped
