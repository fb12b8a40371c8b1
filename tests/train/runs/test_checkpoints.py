import shutil

from frog_train.runs import run_folder
from frog_train.selfplay.training import resume, train
from training_support import small_recipe, weights


def test_a_different_policy_is_kept_at_each_multiple_and_changes_nothing(tmp_path):
    run = train(small_recipe(steps=4000, keep_steps=1000, evaluations=0), tmp_path / "a")
    assert [steps // 1000 for steps in run.checkpoints] == [1, 2, 3, 4]
    assert len({path.read_bytes() for path in run.checkpoints.values()}) == 4
    assert run.checkpoints[run.steps] == run.out / "checkpoints" / f"{run.steps}.safetensors"
    plain = train(small_recipe(steps=4000, evaluations=0), tmp_path / "b")
    assert (plain.checkpoints, weights(plain.out)) == ({}, weights(run.out, run.checkpoints[run.steps]))


def test_a_resume_drops_the_policies_whose_training_was_lost(tmp_path):
    first = train(small_recipe(keep_steps=1000, evaluations=0), tmp_path / "run")
    early = {steps: path.read_bytes() for steps, path in first.checkpoints.items()}
    shutil.copy(first.out / run_folder.STATE, tmp_path)
    shutil.copy(first.checkpoints[first.steps], mine := first.out / "checkpoints" / "best.safetensors")
    resume(first.out, steps=4000)
    shutil.copy(tmp_path / run_folder.STATE, first.out)  # as if it had been killed before it saved again
    kept = resume(first.out, steps=1000).checkpoints
    assert [steps // 1000 for steps in kept] == [1, 2, 3]
    assert {steps: kept[steps].read_bytes() for steps in early} == early
    assert mine.exists()
