"""Training by self-play. `loop.py` runs one of three algorithms: `ppo.py`, `sarsa.py` or `maskable_ppo.py`.

Each is a `Learner`, which holds the network. `actor.py` plays the games, with `pool.py` for opponents, and
`fitting.py` takes the gradient steps. `imitation.py` is a stage that may come before any of them.
`training.py` starts and resumes a run, and `calls.py` offers that to users.
"""
