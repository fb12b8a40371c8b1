"""The one table from the names in pickles to today's code. When you move or rename a class, edit its row."""

# Each module's classes and functions. `Pickled=Today` is one that has been renamed.
HOMES = {
    "frog_envs.aec": "GameEnv",
    "frog_envs.batch": "Batch",
    "frog_envs.checking.faults": "CheckError CheckReport Fault",
    "frog_envs.errors": "FrogError IllegalMoveError",
    "frog_envs.flip_over_frog_v0": "FlipOverFrogEnv",
    "frog_envs.games.flip_over_frog.game": "FlipOverFrog",
    "frog_envs.games.mosquito_race.game": "MosquitoRace",
    "frog_envs.mosquito_race_v0": "MosquitoRaceEnv",
    "frog_envs.records": "Record",
    "frog_envs.rendering": "Renderer",
    "frog_envs.state": "_replayed",
    "frog_agents": "BoardPolicy",
    "frog_agents.core.agent": "AgentError ForfeitError",
    "frog_agents.naming.external": "Sb3Agent",
    "frog_agents.games.flip_over_frog.features.afterstate_tensors": "AfterstateTensors",
    "frog_agents.games.flip_over_frog.cells": "CellLayers CellNetwork Layout",
    "frog_agents.games.flip_over_frog.features.describer": "FeatureDescriber",
    "frog_agents.games.flip_over_frog.features.feature_tensors": "FeatureTensors",
    "frog_agents.games.flip_over_frog.features.endgame_tensors": "EndgameTensors",
    "frog_agents.games.flip_over_frog.discretion_tensors": "DiscretionTensors",
    "frog_agents.games.flip_over_frog.master.agent": "Master",
    "frog_agents.games.flip_over_frog.network": "Describer=Counts FrogNetwork",
    "frog_agents.games.flip_over_frog.features.reply_tensors": "ReplyTensors",
    "frog_agents.games.mosquito_race.network": "Mix RaceNetwork",
    "frog_agents.gym.games": "LearnerGames",
    "frog_agents.gym.members": "Member",
    "frog_agents.gym.opponents": "Opponents Pool=ViewPool",
    "frog_agents.gym.sb3": "LearnerVecEnv",
    "frog_agents.gym.single": "LearnerEnv",
    "frog_agents.gym.settings": "Terms=ViewSettings",
    "frog_agents.gym.vector": "LearnerVectorEnv",
    "frog_agents.core.lineup": "Lineup",
    "frog_agents.luck.features": "Scaling",
    "frog_agents.luck.values": "ValueFunction",
    "frog_agents.inference.afterstates": "PlainDescriber",
    "frog_agents.networks.afterstate_network": "AfterstateInputs AfterstateMlp",
    "frog_agents.networks.agent": "MemoryAgent Policy PolicyAgent",
    "frog_agents.networks.checkpoint": "Architecture Checkpoint",
    "frog_agents.networks.mlp": "Mlp",
    "frog_agents.networks.sb3_policy": "_Heads",
    "frog_agents.naming.players": "Player=LoadedPlayer",
    "frog_agents.core.random_agent": "RandomAgent",
    "frog_agents.scripts.agents": "ScriptedAgent",
    "frog_agents.search.guided": "SearchAgent",
    "frog_agents.search.ismcts": "IsmctsAgent",
    "frog_agents.solving.information_sets": "InformationSets",
    "frog_agents.solving.solution": "Solution SolutionAgent",
    "frog_train.attacks.best_response": "Attack Exploitation",
    "frog_train.measure.exact": "ExactResult",
    "frog_train.measure.figures": "Evaluation",
    "frog_train.measure.standings": "Pairing Rating Standings",
    "frog_train.runs.recipe": "Recipe",
    "frog_train.runs.settings": "TrainSettings",
    "frog_train.selfplay.outcome": "Run",
    # Objects that are thrown away or taken apart once loaded come as plain bags of attributes.
    "argparse": "Tables=Namespace CompiledMlp=Namespace CompiledFrogNetwork=Namespace "
    "CompiledRaceNetwork=Namespace",
}

# The releases' pickles name these modules, which are gone. Each serves the names above.
FORMER_MODULES = {
    "frog_agents": "flip_over_frog flip_over_frog.afterstate_tensors flip_over_frog.describer "
    "flip_over_frog.network guided_search gym.tables gym.terms ismcts mosquito_race mosquito_race.network "
    "policy scripted agent external lineup player neural neural.agent neural.checkpoint neural.mlp "
    "neural.sb3_policy",
    "frog_agents.games.flip_over_frog": "afterstate_tensors describer endgame_tensors reply_tensors",
    "frog_train": "evaluation sb3_vec_env",
}

# By class, the attributes that have another name today.
RENAMED = {
    "Batch": {"_positions": "positions"},
    "LearnerEnv": {"_terms": "_settings"},
    "LearnerGames": {"terms": "settings"},
}

# By class, the attributes that came later, and their values in an object that is older.
ADDED: dict[str, dict[str, object]] = {
    "AfterstateTensors": {"head_start": 0, "rematches": 0},
    "Evaluation": {"by_seat_intervals": [], "by_game": None, "return_by_seat": []},
    "FrogNetwork": {"discretion": None},
    "GameEnv": {"max_cycles": None, "_moves": 0},
    "ScriptedAgent": {"_idle": []},
    "Sb3Agent": {"normalizer": None, "_lacks_statistics": False},
}

# A class and an attribute that only an earlier layout of it has, and what brings such an object up to date.
UPGRADES = {
    ("Describer", "board"): "frog_agents.old_pickles:counts",
    ("LearnerEnv", "_tables"): "frog_agents.old_pickles:single_view",
    ("LearnerVecEnv", "_tables"): "frog_agents.old_pickles:sb3_view",
    ("LearnerVectorEnv", "_tables"): "frog_agents.old_pickles:vector_view",
    ("PolicyAgent", "network"): "frog_agents.old_pickles:policy_agent",
    ("SearchAgent", "network"): "frog_agents.old_pickles:policy_agent",
}
