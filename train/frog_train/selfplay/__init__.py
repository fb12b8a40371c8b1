"""Training by self-play. `loop.py` runs one of three algorithms: `ppo.py`, `sarsa.py` or `maskable_ppo.py`.

Each is a `Learner`, which holds the network, takes its targets from `advantages.py`, and draws on:

    starting/       the first network, and imitation
    playing/        the games, and the pool of opponents
    fitting/        the gradient steps
    processes/      one run in several processes

A call goes from `calls.py`, which users see, through `training.py`, which makes or opens the run's folder, to
`stages.py`, which starts the loop. `outcome.py` has what comes back.
"""
