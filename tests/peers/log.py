"""Prints the columns of each run in a LAMMPS log, as lammps-logfile reads them."""

import json
import sys

import lammps_logfile

if __name__ == "__main__":
    runs = lammps_logfile.read_log(sys.argv[1]).groupby("run_num")
    print(json.dumps([run.dropna(axis=1).to_dict("list") for _, run in runs]))
