"""The Gymnasium views, in which one learner plays against agents. `frog_envs` registers them by name."""
