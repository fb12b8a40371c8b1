"""The learner: MaskablePPO, changed where turn-based play needs it."""
