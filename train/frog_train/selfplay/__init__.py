"""Training by self-play. `loop.py` runs one of three algorithms: `ppo.py`, `sarsa.py` or `maskable_ppo.py`.

Each is a `Learner`, which holds the network and takes its gradient steps. `actor.py` plays the games.
`training.py` starts and resumes a run, and `calls.py` offers that to users.
"""
