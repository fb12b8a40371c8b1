"""Reports: one self-contained HTML page about runs, sweeps and tournaments."""
