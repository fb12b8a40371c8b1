"""Runs tasks on this machine's cores or on a Dask cluster.

Either way, a thread (ours, or a Dask worker's) hands each task to a child process. So a task owns its
process: torch's global settings, signals, and a crash that harms no other.
"""
